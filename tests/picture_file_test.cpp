#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

using namespace std::string_view_literals;

LoadedPicture read(std::string_view text) {
    return read_picture(MemorySource(bytes_of(text)));
}

TEST(PnmFiles, AsUsersSaveThemAreTheCleanFile) {
    for (const std::string_view text :
         {"P5\n3 1\n255\n\n\r#"sv, "P5 # made by hand\n3#width\n# height:\n\t1 255#last\n\n\r#"sv,
          "P5\r\n3 1\r\n255\r\n\n\r#"sv, "P5\r3 1\r255\r\n\r#"sv, "P5\n3 1\n255\n\n\r#\n"sv, "P2 3 1 255 10 013 35"sv,
          "\xEF\xBB\xBFP2 3 1 255 10 13 35"sv, "P2\r\n3 1\r\n255\r\n10 # dark\r\n13\r\n35\r\n\r\n"sv}) {
        const LoadedPicture picture = read(text);
        EXPECT_EQ(samples_of(picture.pixels.view()), (std::vector<double>{10, 13, 35})) << text;
        EXPECT_TRUE(picture.warnings.empty()) << text;
    }
}

TEST(PnmFiles, KeepTheirDepthAndSamples) {
    const LoadedPicture deep = read("P6 1 1 1000 \x03\xE8\x01\x00\x00\x07"sv);
    EXPECT_EQ(deep.pixels.shape().format, Format(SampleType::u16, 3, 10));
    EXPECT_EQ(samples_of(deep.pixels.view()), (std::vector<double>{1000, 256, 7}));
    EXPECT_EQ(deep.warnings.size(), 1U);
    for (const std::string_view bitmap : {"P1 3 2 101\n0 0 1"sv, "P4 3 2 \xA0\x3F"sv}) {
        EXPECT_EQ(samples_of(read(bitmap).pixels.view()), (std::vector<double>{0, 1, 0, 1, 1, 0}));
    }
}

TEST(PnmFiles, FaultsAreNamed) {
    EXPECT_TRUE(fails(ErrorKind::corrupt, "(1, 0) is 5000", [] { read("P5 2 1 4095 \x00\x01\x13\x88"sv); }));
    EXPECT_TRUE(fails(ErrorKind::cut_short, "too few", [] { read("P6 4000000000 4000000000 255 abc"); }));
    EXPECT_TRUE(fails(ErrorKind::cut_short, "cut short", [] { read("P2 2 2 255 100 200 "); }));
    EXPECT_TRUE(fails(ErrorKind::corrupt, "height is not a whole number", [] { read("P5 2 -2 255 abcd"); }));
    EXPECT_TRUE(fails(ErrorKind::corrupt, "1 to 65535", [] { read("P5 1 1 0 a"); }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "more than one picture", [] { read("P5 1 1 255 aP5 1 1 255 b"); }));
}

TEST(PictureFiles, ComeBackAsWritten) {
    const TemporaryFolder folder;
    Random random(8);
    for (int round = 0; round < 64; ++round) {
        const int components = 1 + round / 16;
        const bool planar = random.one_in(2);
        const Shape shape{{random.size(1, 19), 3},
                          Format::integer(1 + round % 16, false, planar ? 1 : components),
                          planar ? components : 1};
        const HostImage picture = make_picture(shape, Content::noise, random);
        for (const char* name : {"a.PNG", components % 2 == 1 ? "a.pnm" : "a.png"}) {
            save(picture.view(), folder / name);
            EXPECT_TRUE(agree(picture.view(), load(folder / name).view())) << to_string(shape);
        }
    }
}

TEST(PictureFiles, WhatAFormCannotHoldIsRefusedOrWarnedOf) {
    EXPECT_TRUE(fails(ErrorKind::unsupported, "signed", [] {
        check_writable({{1, 1}, Format(SampleType::i16)}, PictureForm::pgm);
    }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "one or three", [] {
        check_writable({{1, 1}, Format(SampleType::u8, 4)}, PictureForm::ppm);
    }));
    EXPECT_EQ(check_writable({{1, 1}, Format::integer(12)}, PictureForm::png).size(), 1U);
}

TEST(PngFiles, EveryKindReadsAndInterlacingMakesNoDifference) {
    NEEDS_SHARED();
    int interlaced = 0;
    for (const fs::path& path : files_in(shared("data/formats/png"), {".png"})) {
        const HostImage picture = load(path);
        std::string name = path.filename();
        if (!name.starts_with("basi")) continue;
        ++interlaced;
        EXPECT_EQ(picture.shape().format.bits(), name[4] == '3' ? 8 : std::stoi(name.substr(6))) << name;
        EXPECT_TRUE(agree(load(path.parent_path() / name.replace(3, 1, "n")).view(), picture.view())) << name;
    }
    EXPECT_EQ(interlaced, 15);
    EXPECT_EQ(load(shared("data/formats/png/tbrn2c08.png")).shape().components(), 4);
    EXPECT_EQ(read_picture(FileSource(shared("data/images/hdr/hdr_room.png"))).metadata.colour,
              named_colour("rec2100-hlg"));
}

TEST(PngFiles, CutOffAndDamagedOnesAreErrors) {
    const TemporaryFolder folder;
    Random random(1);
    save(make_picture({{9, 9}, Format()}, Content::noise, random).view(), folder / "a.png");
    ByteString bytes = read_file(folder / "a.png");
    constexpr std::size_t end_chunk_bytes = 12;
    EXPECT_EQ(read_picture(MemorySource(ByteSpan(bytes).first(bytes.size() - end_chunk_bytes))).warnings.size(), 1U);
    for (std::size_t size = 2; size < bytes.size() - end_chunk_bytes; ++size) {
        ASSERT_TRUE(
            fails(ErrorKind::cut_short, "cut short", [&] { read_picture(MemorySource(ByteSpan(bytes).first(size))); }));
    }
    bytes[70] ^= 1;
    EXPECT_TRUE(fails(ErrorKind::corrupt, "corrupt PNG", [&] { read_picture(MemorySource(bytes)); }));
}

TEST(FileSinks, ReplaceOnlyOnCommitAndKeepLinksAndPermissions) {
    const TemporaryFolder folder;
    write_file(folder / "target", bytes_of("old"));
    fs::permissions(folder / "target", fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("target", folder / "link");
    FileSink(folder / "link").write(bytes_of("abandoned"));
    EXPECT_EQ(read_file(folder / "target"), bytes_of("old"));
    write_file(folder / "link", bytes_of("new"));
    EXPECT_EQ(read_file(folder / "target"), bytes_of("new"));
    EXPECT_EQ(fs::status(folder / "target").permissions(), fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(folder.entries(), 2U);
    EXPECT_TRUE(fails(ErrorKind::file, "not a regular file", [&] { FileSink sink(folder.path()); }));
}

}  // namespace
}  // namespace pelwave::test
