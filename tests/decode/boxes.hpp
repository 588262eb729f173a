#pragma once

#include "decode/decoding.hpp"

// Puts files together from boxes, as other writers do.
namespace pelwave::test::boxes {

inline ByteString operator+(ByteString first, const ByteString& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inline ByteString box(const std::string& type, const ByteString& content) {
    return from_hex(fmt::format("{:08x}", content.size() + 8)) + bytes_of(type) + content;
}

inline ByteString box(const std::string& type, const char* hex) {
    return box(type, from_hex(hex));
}

inline ByteString colours(int number) {
    return box("colr", from_hex(fmt::format("010000{:08x}", number)));
}

inline ByteString start_of_file(const ByteString& header) {
    return box("jP  ", "0d0a870a") + box("ftyp", bytes_of("jp2 ") + ByteString(4) + bytes_of("jp2 ")) +
           box("jp2h", header);
}

/// One row of pixels, coded without a colour transform.
template <typename Sample>
ByteString row_stream(const std::vector<Sample>& samples, int channels, int bits = 0) {
    return our_stream(view(samples, {samples.size() / channels, 1}, channels, bits),
                      {.levels = 0, .colour_transform = false});
}

inline ByteString file_of(const ByteString& header, const ByteString& codestream) {
    return start_of_file(header) + box("jp2c", codestream);
}

using Samples = std::vector<double>;

inline Samples decoded_samples(const ByteString& file, const DecodeOptions& options = {}) {
    return samples_of(download(Decoder(device(), options).decode(file)).view());
}

inline Samples finished(const ByteString& header, const ByteString& codestream) {
    return decoded_samples(file_of(header, codestream), {.colours = Colours::srgb});
}

}  // namespace pelwave::test::boxes
