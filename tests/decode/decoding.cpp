#include "decoding.hpp"

#include <cmath>

#include "codestream/byte_writer.hpp"
#include "codestream/marker_writer.hpp"

namespace pelwave::test {

Planes decode_planes(const Source& source, const DecodeOptions& options, const Device& on) {
    Planes planes;
    for (const Image& image : Decoder(on, options).decode_components(source)) planes.push_back(download(image));
    return planes;
}

testing::AssertionResult all_agree(const Planes& expected, const Planes& actual, double tolerance) {
    if (expected.size() != actual.size())
        return testing::AssertionFailure() << actual.size() << " planes, not " << expected.size();
    for (std::size_t c = 0; c < expected.size(); ++c) {
        const double scale = std::max(1.0, std::ldexp(1, actual[c].shape().format.bits() - 13));
        auto result = agree(expected[c].view(), actual[c].view(), tolerance * scale);
        if (!result) return result << " in plane " << c;
    }
    return testing::AssertionSuccess();
}

Planes peer_planes(const std::string& program, const fs::path& file, const std::string& flags) {
    const TemporaryFolder folder;
    Planes planes;
    if (shell({"sh", "-c", program + R"( -i "$0" -o "$1" )" + flags, file, folder / "out.pgx"}).status != 0)
        return planes;
    // Grok numbers its files only if there are several.
    if (fs::exists(folder / "out.pgx")) fs::rename(folder / "out.pgx", folder / "out_0.pgx");
    while (fs::exists(folder / fmt::format("out_{}.pgx", planes.size()))) {
        planes.push_back(parse_pgx(read_file(folder / fmt::format("out_{}.pgx", planes.size()))));
    }
    return planes;
}

ByteString openjpeg_stream(const HostView& picture, const std::string& flags) {
    const TemporaryFolder folder;
    const std::string input = folder / (picture.shape().components() == 1 ? "in.pgm" : "in.ppm");
    save(picture, input);
    EXPECT_TRUE(succeeds({"sh", "-c", R"(set -f; opj_compress -i "$0" -o "$1" )" + flags, input, folder / "out.j2k"}));
    return read_file(folder / "out.j2k");
}

ByteString our_stream(const HostView& picture, const EncodeOptions& options) {
    const Codestream bytes = Encoder(device(), options).encode(picture);
    return {bytes.data(), bytes.data() + bytes.size()};
}

ByteString stream_without_blocks(const std::function<void(detail::Parameters&)>& change) {
    using namespace detail;
    const ComponentParameters component{{.levels = 2},
                                        {Quantisation::Style::none, 2, std::vector<QuantiserStep>(97, {10, 0})}};
    Parameters parameters{.size = {0, {0, 0, 64, 64}, {0, 0, 32, 64}, {3, ComponentSize()}},
                          .defaults = {.components = {3, component}, .volumes = {}},
                          .tile_overrides = {}};
    change(parameters);
    ByteString bytes;
    put_main_header(bytes, parameters);
    // The packets are left out, which makes them empty.
    for (std::size_t tile = 0; tile < parameters.size.tile_count(); ++tile) {
        for (const std::uint8_t byte : from_hex(fmt::format("ff90000a{:04x}0000000e0001ff93", tile)))
            bytes.push_back(byte);
    }
    put_number(bytes, marker::eoc, 2);
    return bytes;
}

HostImage drawn(Extent extent, int channels, Content content) {
    Random random(7);
    return make_picture({extent, Format(SampleType::u8, channels)}, content, random);
}

}  // namespace pelwave::test
