#pragma once

#include <algorithm>

#include "decode/decoding.hpp"

// Makes the faults that other writers and broken transfers leave in a codestream.
namespace pelwave::test::faults {

inline ByteString joined(std::initializer_list<ByteString> runs) {
    ByteString all;
    for (const ByteString& run : runs) all.insert(all.end(), run.begin(), run.end());
    return all;
}

inline ByteString without_last(ByteString bytes, std::size_t count) {
    bytes.resize(bytes.size() - count);
    return bytes;
}

inline ByteString with_inserted(ByteString bytes, std::size_t place, const ByteString& more) {
    bytes.insert(bytes.begin() + static_cast<std::ptrdiff_t>(place), more.begin(), more.end());
    return bytes;
}

inline std::vector<std::size_t> places_of(const ByteString& bytes, const ByteString& mark) {
    std::vector<std::size_t> places;
    for (auto at = bytes.begin(); (at = std::search(at, bytes.end(), mark.begin(), mark.end())) != bytes.end(); ++at)
        places.push_back(at - bytes.begin());
    return places;
}

inline std::vector<std::size_t> tile_parts(const ByteString& bytes) {
    return places_of(bytes, from_hex("ff90000a"));
}

/// Adds to the 32-bit length at that place, or with nothing to add makes it 0.
inline ByteString with_length(ByteString bytes, std::size_t place, std::optional<std::int64_t> more) {
    std::int64_t length = 0;
    for (std::size_t i = 0; i < 4; ++i) length = length << 8 | bytes[place + i];
    length = more ? length + *more : 0;
    for (std::size_t i = 0; i < 4; ++i) bytes[place + i] = static_cast<std::uint8_t>(length >> (24 - 8 * i));
    return bytes;
}

inline ByteString with_psot(const ByteString& bytes, std::size_t part, std::optional<std::int64_t> more) {
    return with_length(bytes, part + 6, more);
}

inline const ByteString stray_comment = from_hex("ff64000800016e6f7465");

/// One grey tile, with these bytes for its packets.
inline ByteString declaring(std::int64_t width, std::int64_t height, const detail::ComponentCoding& coding,
                            const ByteString& packets) {
    const ByteString empty = stream_without_blocks([&](detail::Parameters& parameters) {
        parameters.size.area = parameters.size.first_tile = {0, 0, width, height};
        parameters.size.components.resize(1);
        parameters.defaults.components.resize(1);
        parameters.defaults.components[0].coding = coding;
    });
    return with_psot(with_inserted(empty, empty.size() - 2, packets), tile_parts(empty)[0], std::ssize(packets));
}

}  // namespace pelwave::test::faults
