#include "decode/boxes.hpp"
#include "io/forms.hpp"

namespace pelwave::test {
namespace {

using namespace boxes;

constexpr ColourDescription display_p3{ColourPrimaries::p3_d65, TransferCurve::srgb};

ByteString profile_box(const ByteString& profile) {
    return box("colr", from_hex("020000") + profile);
}

ByteString without_primaries(ByteString profile) {
    for (const char* tag : {"rXYZ", "gXYZ", "bXYZ"}) {
        const std::size_t entry = place_of(tag, profile);
        std::fill_n(&profile.at((profile.at(entry + 6) << 8 | profile.at(entry + 7)) + 8), 12, 0);
    }
    return profile;
}

TEST(ColourLabels, ThatCannotBeTrueGiveThePictureAndAWarning) {
    const ByteString grey = row_stream(ByteString{1}, 1);
    const ByteString rgb = row_stream(ByteString{200, 40, 10}, 3);
    const ByteString profile = icc_profile_for(display_p3);
    const ByteString palette = box("pclr", "000203070707000000c8280a");
    const ByteString mapping = box("cmap", "000001000000010100000102");
    const auto check = [](const ByteString& file, const Samples& expected, const std::string& words) {
        Warnings warnings;
        EXPECT_EQ(decoded_samples(file, {.colours = Colours::srgb, .on_warning = warnings.listener()}), expected)
            << words;
        EXPECT_TRUE(warnings.say(words)) << words << " in " << warnings.text;
    };
    check(file_of(colours(16), grey), {1, 1, 1}, "is for 3 channels and the file has 1");
    check(file_of(profile_box(profile), grey), {1, 1, 1}, "the ICC profile is for 3 channels");
    for (const auto& [file, words] : std::vector<std::pair<ByteString, std::string>>{
             {file_of(colours(17), rgb), "is for one channel"},
             {file_of(colours(99), rgb), "is not defined"},
             {file_of(profile_box({profile.begin(), profile.begin() + 200}), rgb), "truncated"},
             {file_of(profile_box(without_primaries(profile)), rgb), "no real primaries"},
             {file_of(colours(16) + box("cdef", "0001000700010000"), rgb), "channel 7 of 3"},
             {file_of(colours(16) + box("cdef", "0002000100000001000200000001"), rgb), "colour 1 twice"},
             {file_of(colours(16) + box("cdef", "0001000000010000"), rgb), "one of the colours as alpha"},
             {file_of(colours(16) + box("cmap", "00030000"), rgb), "component 3 of 3"},
             {file_of(colours(16) + palette, grey), "no box maps the palette"},
             {file_of(colours(16) + palette + box("cmap", "00000109"), grey), "column 9"},
             {start_of_file(colours(16) + palette) + mapping + box("jp2c", grey), "outside the header box"},
             {file_of(colours(16) + box("pclr", "000203030303000000c8280a") + mapping, grey), "the 4 bits"}}) {
        check(file, {200, 40, 10}, words);
    }
}

TEST(ColourLabels, BandsThatAreRightlyMarkedAsGreyStaySo) {
    const ByteString file = file_of(colours(17), row_stream(std::vector<std::uint16_t>{1, 2, 3}, 3));
    const FileInfo info = inspect(MemorySource(file));
    EXPECT_EQ(info.metadata.colour_space, ColourSpace::grey);
    EXPECT_TRUE(info.warnings.empty());
}

TEST(ColourLabels, TheLastOfTwoOrFourUnlabelledComponentsIsAlpha) {
    const DecodeOptions srgb{.colours = Colours::srgb};
    EXPECT_EQ(decoded_samples(row_stream(ByteString{9, 8, 7, 51}, 4), srgb), (Samples{9, 8, 7, 51}));
    EXPECT_EQ(decoded_samples(row_stream(ByteString{9, 51}, 2), srgb), (Samples{9, 9, 9, 51}));
}

TEST(ColourLabels, TheSpacesOfJpxBecomeSrgb) {
    NEEDS_LITTLE_CMS();
    const auto is_near = [](int space, const ByteString& pixel, const ByteString& expected) {
        const Samples made = finished(colours(space), row_stream(pixel, 3));
        const ByteString bytes(made.begin(), made.end());
        return agree(view(expected, {1, 1}, 3), view(bytes, {1, 1}, 3), 2);
    };
    // L* 50, a* 40 and b* 20 in T.801's default ranges.
    EXPECT_TRUE(is_near(14, {128, 188, 122}, {184, 87, 87}));
    // In ROMM-RGB, sRGB's (200, 40, 40) is (134, 61, 37).
    EXPECT_TRUE(is_near(21, {134, 61, 37}, {200, 40, 40}));
    EXPECT_TRUE(is_near(24, {76, 85, 255}, {254, 0, 0}));
    EXPECT_TRUE(is_near(11, {255, 0, 51}, {0, 255, 204}));
}

TEST(ColourLabels, TheSharedFilesGiveTheirWantedPictures) {
    NEEDS_SHARED();
    NEEDS_LITTLE_CMS();
    const std::vector<fs::path> wanted = files_in(shared("faults/labels"), {".png"});
    ASSERT_FALSE(wanted.empty());
    for (const fs::path& picture : wanted) {
        const ByteString file = read_file(picture.parent_path() / picture.stem().stem());
        EXPECT_EQ(decoded_samples(file, {.colours = Colours::srgb}), samples_of(load(picture).view())) << picture;
    }
}

}  // namespace
}  // namespace pelwave::test
