#pragma once

#include <pelwave/stream.hpp>

#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// Bytes that wait on disk, in a file without a name: however the program ends, nothing is left.
class SpillFile final : public Source {
public:
    SpillFile();
    SpillFile(const SpillFile&) = delete;
    SpillFile& operator=(const SpillFile&) = delete;
    ~SpillFile() override;

    void clear() { size_ = 0; }
    void append(ByteSpan bytes);

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override;

private:
    [[noreturn]] void fail_to(const char* action) const;

    std::string folder_;
    int descriptor_ = -1;
    std::uint64_t size_ = 0;
};

/// Writes a range of a source in chunks.
void copy_bytes(const Source& source, ByteRange range, Sink& sink);

}  // namespace pelwave::detail
