#pragma once

#include "codec/decode/view.hpp"
#include "codestream/packet_reader.hpp"

namespace pelwave::detail {

/// What files with the same parameters share, if the same is wanted of them.
struct PacketPlan {
    PacketPlan(const Parameters& parameters, const ParseLimits& limits, const Wanted& wanted)
        : layout(parameters, limits, wanted), reader(layout) {}

    Layout layout;
    PacketReader reader;
};

/// A file whose wanted headers have been read and found decodable. The source and the options must outlive it.
class OpenFile {
public:
    OpenFile(const Source& from, const DecodeOptions& options);

    [[nodiscard]] const ImageSize& size() const { return headers.parameters.size; }
    [[nodiscard]] Wanted wanted(const Rect& piece) const { return view.wanted(size(), piece, has_colour_transform_); }
    [[nodiscard]] std::uint64_t output_samples() const { return view.area.extent().pixels() * view.outputs.size(); }
    /// Whether every byte is wanted, or nearly.
    [[nodiscard]] bool is_all_wanted() const;
    [[nodiscard]] std::vector<std::string> warnings() const;

    /// Takes `recent` if it fits, and else replaces it.
    const std::shared_ptr<PacketPlan>& packet_plan(std::shared_ptr<PacketPlan>& recent);

    /// Reads the packet headers at the first call. The result lasts until another file with its plan does that.
    const CodedBlocks& coded();

    const Source& source;
    const FileStructure structure;
    Headers headers;
    const View view;

private:
    void check_tile(std::size_t tile) const;

    const DecodeOptions& options_;
    bool has_colour_transform_ = false;
    Wanted wanted_;
    std::shared_ptr<PacketPlan> packets_;
    const CodedBlocks* coded_ = nullptr;
};

}  // namespace pelwave::detail
