#pragma once

#include "codec/decode/open_file.hpp"
#include "codec/decode/resolved_selection.hpp"
#include "codec/decode/segment_pack.hpp"

namespace pelwave::detail {

/// Throws an argument error that names what is wrong with the selection, if anything is.
void check_selection(const Selection& selection);

/// A selection of a file, whose tiles' headers have been read and found decodable. The file must outlive it.
class OpenRequest {
public:
    OpenRequest(OpenFile& from, const Selection& wanted);

    [[nodiscard]] const ImageSize& size() const { return file.size(); }
    /// What the selection's area is made from, and what a part of it is.
    [[nodiscard]] const DecodeWindow& window() const { return window_; }
    [[nodiscard]] DecodeWindow window_for(const Rect& part) const;
    /// Whether every byte is wanted, or nearly.
    [[nodiscard]] bool is_all_wanted() const;
    [[nodiscard]] std::vector<std::string> warnings() const;
    [[nodiscard]] FileInfo info() const;

    /// A file that lacks nearly all its packets has no bytes to answer for the host's tables, so the budget bounds
    /// them.
    void check_tables_fit(double bytes_per_block, std::uint64_t budget) const;

    /// Finds or makes the layout of precincts and blocks. The calls below follow it.
    void plan_packets(PacketPlans& recent);
    [[nodiscard]] const std::shared_ptr<PacketPlan>& packet_plan() const { return plan_; }

    /// Parses the packet headers at the first call.
    const ParsedPackets& packets();

    /// Adds the blocks that a part of the area is made from, in order.
    void list_blocks(const Rect& part, std::vector<std::uint32_t>& blocks) const;

    /// These have read the bytes already, unless the source is local.
    SegmentPack pack_of(const Rect& part);
    SegmentPack pack_of(std::span<const std::uint32_t> blocks);

    OpenFile& file;
    const ResolvedSelection selection;
    Headers headers;

private:
    void check_tile(std::size_t tile) const;
    [[nodiscard]] double wanted_samples() const;
    void check_packets_are_there();
    std::shared_ptr<ParsedPackets> parse_packets(std::shared_ptr<PacketPlan> plan);
    /// The whole tiles that the window touches, if they have no precincts to pass over.
    [[nodiscard]] std::optional<DecodeWindow> window_of_whole_packets() const;
    SegmentPack fetched(SegmentPack pack) const;

    DeclaredCounts declared_;
    bool is_hollow_ = false;
    bool has_colour_transform_ = false;
    DecodeWindow window_;
    std::shared_ptr<PacketPlan> plan_;
    std::shared_ptr<const ParsedPackets> packets_;
};

}  // namespace pelwave::detail
