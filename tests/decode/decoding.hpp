#pragma once

#include <atomic>

#include <fmt/core.h>

#include "codestream/parameters.hpp"
#include "support/command.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"

#if __has_include(<lcms2.h>)
#include <lcms2.h>
#define NEEDS_LITTLE_CMS()
#else
#define NEEDS_LITTLE_CMS() NEEDS(false, "Little CMS in the build")
#endif

namespace pelwave::test {

using Planes = std::vector<HostImage>;

Planes decode_planes(const Source& source, const DecodeOptions& options = {}, const Device& on = device());

/// The tolerance is for 8 bits, and grows with a wider range as a float's error does.
testing::AssertionResult all_agree(const Planes& expected, const Planes& actual, double tolerance = 0);

/// What opj_decompress or grk_decompress makes of a file; nothing if it fails.
Planes peer_planes(const std::string& program, const fs::path& file, const std::string& flags = "");

/// A Part 1 codestream of an 8-bit grey or RGB picture, from OpenJPEG.
ByteString openjpeg_stream(const HostView& picture, const std::string& flags);

ByteString our_stream(const HostView& picture, const EncodeOptions& options = {});

/// A stream of empty blocks, after `change` has had its way with the parameters of 64x64 RGB in two tiles.
ByteString stream_without_blocks(const std::function<void(detail::Parameters&)>& change);

HostImage drawn(Extent extent, int channels = 3, Content content = Content::smooth);

/// Bytes that are read as those of a file are.
class CountingSource final : public Source {
public:
    explicit CountingSource(ByteSpan bytes) : bytes_(bytes) {}

    [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        bytes_read += target.size();
        bytes_.read(offset, target);
    }

    mutable std::atomic<std::uint64_t> bytes_read = 0;

private:
    MemorySource bytes_;
};

/// Collects a decoder's warnings on one line.
struct Warnings {
    auto listener() {
        return [this](const std::string& warning) { text += warning + "; "; };
    }
    [[nodiscard]] bool say(const std::string& words) const { return text.find(words) != std::string::npos; }

    std::string text;
};

}  // namespace pelwave::test
