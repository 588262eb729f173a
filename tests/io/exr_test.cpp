#include <cstring>

#include "forms.hpp"

namespace pelwave::test {
namespace {

TEST(ExrFiles, FaultsAreNamed) {
    NEEDS_TIFF_AND_EXR();
    Random random(9);
    const ByteString sound = written(noise_picture({{8, 8}, rgb16f}, random).view(), PictureForm::exr);
    for (std::size_t size = 4; size < sound.size(); size += 7)
        ASSERT_TRUE(fails(ErrorKind::cut_short, "cut short", [&] { read_back(ByteSpan(sound).first(size)); })) << size;
    const std::string huge_attribute("v/1\x01\x02\0\0\0owner\0string\0\xFF\xFF\xFF\x7F", 25);
    EXPECT_TRUE(
        fails(ErrorKind::cut_short, "claims 2147483647 bytes", [&] { read_back(as_byte_span(huge_attribute)); }));
    const auto open_with_right_edge = [&](std::int32_t edge) {
        ByteString file = sound;
        // Before it come the name, the type, the size, and the left and top edges.
        std::memcpy(&file.at(place_of("dataWindow", file) + 29), &edge, sizeof edge);
        open_picture(MemorySource(file));
    };
    EXPECT_TRUE(
        fails(ErrorKind::cut_short, "too few for a picture of 1000000x8", [&] { open_with_right_edge(999999); }));
    EXPECT_TRUE(fails(ErrorKind::limit, "past the limit", [&] { open_with_right_edge(99999999); }));
    EXPECT_TRUE(fails(ErrorKind::corrupt, "corrupt OpenEXR", [&] { open_with_right_edge(-5); }));
}

TEST(ExrFiles, OfOneColourAreNotTakenForTooSmall) {
    NEEDS_TIFF_AND_EXR();
    const HostImage flat({{8192, 32}, r16f});
    std::ranges::fill(flat.bytes(), std::byte{0});
    EXPECT_TRUE(same_bits(flat, read_back(written(flat.view(), PictureForm::exr)).pixels));
}

}  // namespace
}  // namespace pelwave::test
