#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <set>
#include <utility>

#include <gtest/gtest.h>

#include <pelwave/pelwave.hpp>

// Outside the library's namespace, as a user's code is.
namespace released {

using namespace pelwave;
using ByteVector = std::vector<std::uint8_t>;
using Samples = std::vector<double>;

constexpr Extent size{32, 24};
inline const Shape grey_shape{size, Format()};
inline const Shape rgb_shape{size, Format(SampleType::u8, 3)};

inline const Device& device() {
    // Never destroyed: drivers unload before static objects do.
    static const auto& best = *new Device(Device::best());
    return best;
}

/// The stored files hold this too.
inline std::uint8_t ramp_at(std::size_t x, std::size_t y, std::size_t component) {
    return (3 * x + 5 * y + 40 * component + x * y % 7) % 256;
}

/// An interleaved picture of bytes.
inline HostImage ramp(const Shape& shape = rgb_shape) {
    HostImage picture(shape);
    const std::size_t channels = shape.format.channels();
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        for (std::size_t i = 0; i < shape.row_bytes(); ++i) {
            picture.view().row(y)[i] = std::byte{ramp_at(i / channels, y, i % channels)};
        }
    }
    return picture;
}

inline HostImage blank(const Shape& shape = rgb_shape) {
    HostImage picture(shape);
    std::ranges::fill(picture.bytes(), std::byte{});
    return picture;
}

/// Pixel by pixel, however they lie.
inline Samples samples(const HostView& picture) {
    const Shape& shape = picture.shape();
    Samples all;
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        for (std::size_t x = 0; x < shape.extent.width; ++x) {
            for (int c = 0; c < shape.components(); ++c) all.push_back(picture.sample(x, y, c));
        }
    }
    return all;
}

inline Samples samples(const HostImage& picture) {
    return samples(picture.view());
}

inline Samples samples(const Image& picture) {
    return samples(download(picture));
}

template <typename Function>
Samples mapped(Samples values, Function function) {
    std::ranges::transform(values, values.begin(), function);
    return values;
}

inline Samples component_of(const HostView& picture, int component) {
    const Samples all = samples(picture);
    Samples chosen;
    for (std::size_t i = component; i < all.size(); i += picture.shape().components()) chosen.push_back(all[i]);
    return chosen;
}

inline double peak_error(const Samples& first, const Samples& second) {
    if (first.size() != second.size()) return INFINITY;
    double peak = 0;
    for (std::size_t i = 0; i < first.size(); ++i) peak = std::max(peak, std::abs(first[i] - second[i]));
    return peak;
}

inline ByteVector copy_of(ByteSpan bytes) {
    return {bytes.begin(), bytes.end()};
}

inline ByteVector bytes_of(const HostImage& picture) {
    return copy_of({reinterpret_cast<const std::uint8_t*>(picture.bytes().data()), picture.bytes().size()});
}

template <typename Work>
std::optional<ErrorKind> failure_of(const Work& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.kind();
    }
    return std::nullopt;
}

template <typename... Values>
bool all_differ(Values... values) {
    return std::set{values...}.size() == sizeof...(values);
}

/// A user's sink and source, with only the members that they must have.
struct VectorSink : Sink {
    void write(ByteSpan more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }

    ByteVector bytes;
};

struct VectorSource : Source {
    explicit VectorSource(ByteSpan content) : bytes(copy_of(content)) {}

    [[nodiscard]] std::uint64_t size() const override { return bytes.size(); }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        std::ranges::copy(ByteSpan(bytes).subspan(offset, target.size()), target.begin());
    }

    ByteVector bytes;
};

struct Folder {
    Folder() {
        std::string name = std::filesystem::temp_directory_path() / "pelwave-released-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
        path = name;
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    /// Returns the file's path.
    [[nodiscard]] std::filesystem::path put(const std::string& name, std::string_view content) const {
        std::ofstream(path / name, std::ios::binary) << content;
        return path / name;
    }

    std::filesystem::path path;
};

inline std::string text_of(ByteSpan bytes) {
    return {bytes.begin(), bytes.end()};
}

inline std::string text_in(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace released
