#pragma once

#include "decode/decoding.hpp"
#include "encode/encoding.hpp"

namespace pelwave::test {

struct CollectingSink final : Sink {
    void write(ByteSpan more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }

    ByteString bytes;
};

struct FullSink final : Sink {
    void write(ByteSpan) override { throw Error(ErrorKind::file, "the disk is full"); }
};

/// As a file on a server: it counts its reads, and only one thread may be in it.
class RemoteSource final : public Source {
public:
    explicit RemoteSource(ByteSpan bytes) : bytes_(bytes) {}

    [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        EXPECT_EQ(++readers_, 1);
        ++reads;
        bytes_read += target.size();
        bytes_.read(offset, target);
        --readers_;
    }

    mutable std::atomic<int> reads = 0;
    mutable std::atomic<std::uint64_t> bytes_read = 0;

private:
    MemorySource bytes_;
    mutable std::atomic<int> readers_ = 0;
};

/// Counts what is read of a file that passes for a local one, which nothing caches.
class LocalSource final : public Source {
public:
    explicit LocalSource(ByteSpan bytes) : counted(bytes) {}

    [[nodiscard]] std::uint64_t size() const override { return counted.size(); }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override { counted.read(offset, target); }
    [[nodiscard]] bool is_local() const override { return true; }

    CountingSource counted;
};

/// Stages ordinary memory as on a GPU, in chunks so small that pictures take many.
inline const Device& staging_device() {
    static const auto& kept = *new Device(open_device({.limits = {.staging_chunk_bytes = 1000}}));
    return kept;
}

inline testing::AssertionResult shows(const DecodeResult& result, const HostView& expected) {
    if (result.error) return testing::AssertionFailure() << result.error->what();
    return agree(expected, download(result.image.value()).view());
}

inline testing::AssertionResult has_error(const RequestResult& outcome, ErrorKind kind, const std::string& words) {
    return fails(kind, words, [&] { outcome.throw_if_failed(); });
}

inline DecodeRequest window_of(const Reader& reader, const Box& box) {
    return {reader, Selection{.region = box}};
}

}  // namespace pelwave::test
