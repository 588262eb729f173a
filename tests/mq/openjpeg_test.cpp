#include <cmath>

#include <fmt/core.h>

#include "mq/blocks.hpp"
#include "support/devices.hpp"

namespace pelwave::test::mq {
namespace {

HostImage speckled_picture(Extent extent, Random& random) {
    return make_picture({extent, Format(SampleType::u8)}, [&](std::size_t, std::size_t, int) {
        return 128 + random.small(-127, 127) / (1 << random.small(0, 7));
    });
}

ByteString openjpeg_encode(const TemporaryFolder& folder, const HostImage& picture, std::vector<std::string> flags) {
    save(picture.view(), folder / "in.pgm");
    flags.insert(flags.begin(), {"opj_compress", "-i", folder / "in.pgm", "-o", folder / "coded.j2k"});
    EXPECT_TRUE(succeeds(flags));
    return read_file(folder / "coded.j2k");
}

TEST(PeersMq, BlocksAreCodedAsOpenJpegCodesThem) {
    NEEDS_PROGRAM("opj_compress");
    const TemporaryFolder folder;
    Random random(31);
    int identical = 0;
    for (std::uint8_t style = 0; style < 64; ++style) {
        // Without a wavelet the picture is one block, whose bytes end the file.
        const HostImage picture = speckled_picture({19, 14}, random);
        const ByteString file = openjpeg_encode(folder, picture, {"-n", "1", "-M", std::to_string(style)});
        Indices values;
        for (const double sample : samples_of(picture.view())) values.push_back(std::lround(sample) - 128);
        Blocks blocks;
        blocks.add({.width = 19, .height = 14, .planes = 9, .style = style}, values);
        Coded coded = encode(device(), blocks);
        const Segment& last = coded.blocks.segments.back();
        coded.bytes.resize(last.offset + last.length);
        identical += std::equal(coded.bytes.rbegin(), coded.bytes.rend(), file.rbegin() + 2) ? 1 : 0;
    }
    // About one byte in ten thousand is a stuffed carry, which an encoder may as well add to the bytes before it.
    EXPECT_GE(identical, 62);
}

TEST(PeersMq, LayersOfEveryStyleDecodeAsInOpenJpeg) {
    NEEDS_PROGRAM("opj_compress");
    const TemporaryFolder folder;
    Random random(32);
    Decoder decoder(device());
    for (int style = 0; style < 64; ++style) {
        const int width_log2 = random.small(2, 7);
        const std::string block = fmt::format("{},{}", 1 << width_log2, 1 << random.small(2, 12 - width_log2));
        const std::string rates = random.one_in(3) ? "9,4,2,1" : fmt::format("20,9,{}", random.small(2, 8));
        SCOPED_TRACE(fmt::format("style {}, blocks {}, rates {}", style, block, rates));
        const ByteString file =
            openjpeg_encode(folder, speckled_picture({random.size(40, 150), random.size(40, 90)}, random),
                            {"-n", "2", "-M", std::to_string(style), "-b", block, "-r", rates});
        ASSERT_TRUE(succeeds({"opj_decompress", "-i", folder / "coded.j2k", "-o", folder / "out.pgm"}));
        EXPECT_TRUE(agree(load(folder / "out.pgm").view(), download(decoder.decode(file)).view()));
    }
}

}  // namespace
}  // namespace pelwave::test::mq
