#pragma once

#include <memory>

#include "openjp2/codec.hpp"
#include "openjp2/planes.hpp"
#include "openjp2/stream.hpp"

namespace pelwave::openjp2 {

/// The file in a caller's stream, with its headers parsed.
class InputFile {
public:
    explicit InputFile(const Stream& stream);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    /// Each call that may read brings the stream anew.
    void use(const Stream& stream) { stream_ = &stream; }
    /// With these flags of `PelwaveInput`. It opens the file again if they change.
    const PelwaveReader* reader(std::uint32_t flags);

    /// These follow the first `reader`.
    [[nodiscard]] const PelwaveInfo& info() const { return *info_; }
    [[nodiscard]] TileGrid tiles() const;
    /// The first of that type, or null.
    [[nodiscard]] const PelwaveBox* find_box(std::string_view type) const;
    [[nodiscard]] std::uint64_t content_of(const PelwaveBox& box) const;

    [[nodiscard]] std::uint64_t length() const { return length_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const;
    /// Big-endian.
    [[nodiscard]] std::uint32_t number_at(std::uint64_t offset, std::size_t bytes) const;

private:
    const Stream* stream_;
    /// All of it if it is short or cannot seek, and else its start, where the headers usually lie.
    std::vector<std::uint8_t> held_;
    std::uint64_t length_;
    std::uint32_t flags_ = 0;
    std::unique_ptr<PelwaveReader, decltype(&pelwave_reader_close)> reader_{nullptr, pelwave_reader_close};
    std::unique_ptr<const PelwaveInfo, decltype(&pelwave_info_free)> info_{nullptr, pelwave_info_free};
};

}  // namespace pelwave::openjp2
