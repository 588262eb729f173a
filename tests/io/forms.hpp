#pragma once

#include <algorithm>

#include "support/command.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"

#define NEEDS_TIFF_AND_EXR() NEEDS(has_tiff_and_exr(), "libtiff and OpenEXR in the build")

namespace pelwave::test {

inline bool has_tiff_and_exr() {
    try {
        for (const PictureForm form : {PictureForm::tiff, PictureForm::exr}) check_writable({{1, 1}, r32f}, form);
        return true;
    } catch (const Error&) {
        return false;
    }
}

struct MemoryFile final : Sink {
    void write(ByteSpan more) override {
        bytes.insert(bytes.end(), more.begin(), more.end());
        ++writes;
    }
    [[nodiscard]] bool can_overwrite() const override { return !is_pipe; }
    void overwrite(std::uint64_t offset, ByteSpan other) override {
        ASSERT_TRUE(!is_pipe && offset + other.size() <= bytes.size());
        std::copy(other.begin(), other.end(), &bytes[offset]);
    }

    ByteString bytes;
    bool is_pipe = false;
    int writes = 0;
};

inline ByteString written(const HostView& picture, PictureForm form, const Metadata& metadata = {}) {
    MemoryFile file;
    write_picture(picture, form, file, metadata);
    return file.bytes;
}

inline LoadedPicture read_back(ByteSpan file, std::size_t page = 0) {
    return read_picture(MemorySource(file), page);
}

inline std::size_t place_of(std::string_view words, const ByteString& file) {
    return std::string(file.begin(), file.end()).find(words);
}

inline bool same_bits(const HostImage& a, const HostImage& b) {
    return a.shape() == b.shape() && std::ranges::equal(a.bytes(), b.bytes());
}

inline testing::AssertionResult mention(const std::vector<std::string>& warnings, const std::string& words) {
    for (const std::string& warning : warnings) {
        if (warning.find(words) != std::string::npos) return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "'" << words << "' is not in " << testing::PrintToString(warnings);
}

/// Floats get any bits at all.
inline HostImage noise_picture(const Shape& shape, Random& random) {
    if (!shape.format.is_float()) return make_picture(shape, Content::noise, random);
    HostImage picture(shape);
    for (std::byte& byte : picture.bytes()) byte = static_cast<std::byte>(random.small(0, 255));
    return picture;
}

}  // namespace pelwave::test
