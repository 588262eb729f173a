#include <fmt/core.h>

#include <pelwave/frame_file.hpp>

#include "forms.hpp"

namespace pelwave::test {
namespace {

class StoredTiffs : public InFolder {
protected:
    void SetUp() override {
        NEEDS_TIFF_AND_EXR();
        NEEDS_PROGRAM("tiffcp");
    }

    HostImage put_noise(const Shape& shape, const Metadata& metadata = {}) {
        HostImage picture = noise_picture(shape, random_);
        write_file(folder_ / "a.tif", written(picture.view(), PictureForm::tiff, metadata));
        return picture;
    }

    /// Whether a page has a stored frame. If so, it must be what the reader gives.
    [[nodiscard]] bool is_stored(const fs::path& path, std::size_t page = 0) const {
        const ByteString file = read_file(folder_.path() / path);
        const std::optional<StoredFrame> frame = find_stored_tiff(MemorySource(file), page);
        if (!frame) return false;
        const LoadedPicture expected = read_back(file, page);
        const FrameLayout plain = frame->layout.plain();
        ByteString samples(plain.bytes());
        unpack(frame->layout, ByteSpan(file).subspan(frame->offset, frame->layout.bytes()), samples);
        const Format format = plain.plane(samples).shape().format;
        const HostView stored(std::as_bytes(std::span(samples)),
                              {plain.extent, format, plain.components / format.channels()});
        EXPECT_TRUE(samples_of(stored) == samples_of(expected.pixels.view())) << path;
        EXPECT_EQ(frame->metadata, expected.metadata) << path;
        EXPECT_EQ(frame->warnings, expected.warnings) << path;
        return true;
    }

    Random random_{3};
    Metadata metadata_{.resolution = Resolution{4000, 2000}, .xmp = "<x:xmpmeta/>"};
};

TEST_F(StoredTiffs, AHeaderAndAFrameAreTheWritersFile) {
    for (const Format& format : {Format::integer(8, false, 3), Format::integer(16, false, 4), Format::integer(16, true),
                                 Format::integer(12, true, 2)}) {
        const HostImage picture = put_noise({{301, 500}, format}, metadata_);
        FrameLayout other = layout_of(picture.shape());
        other.interleaved = false;
        other.big_endian = true;
        const std::optional<FrameFile> file = tiff_file(other, metadata_);
        ASSERT_TRUE(file);
        EXPECT_EQ(file->layout, layout_of(picture.shape()));
        const std::string frame(reinterpret_cast<const char*>(picture.bytes().data()), picture.bytes().size());
        EXPECT_TRUE(file->header + frame == get("a.tif")) << to_string(format);
        const Outcome copied = type("tiffcp -c zip a.tif b.tif");
        EXPECT_EQ(copied.err, "");
        EXPECT_TRUE(agree(picture.view(), load(folder_ / "b.tif").view()));
        EXPECT_TRUE(ends(0, "Resolution: 40, 20 pixels/cm", "tiffinfo -D a.tif"));
    }
    EXPECT_FALSE(tiff_file({.extent = {8, 8}, .bits = 12}));
    EXPECT_FALSE(tiff_file({.extent = {8, 8}, .components = 5}));
    EXPECT_FALSE(tiff_file({.extent = {8, 8}, .components = 3, .is_ycbcr = true, .chroma_spacing = {2, 1}}));
}

TEST_F(StoredTiffs, AHeaderPastFourGibibytesIsBigTiff) {
    const FrameFile file = tiff_file({.extent = {40000, 40001}, .components = 3}).value();
    put("big.tif", file.header);
    fs::resize_file(folder_ / "big.tif", file.header.size() + file.layout.bytes());
    const std::string last_strip = fmt::format("20000: [{}, 120000]", file.header.size() + 40000ULL * 120000);
    EXPECT_TRUE(ends(0, last_strip, "tiffinfo -s big.tif | tail -3 | tr -s ' '"));
    EXPECT_EQ(find_stored_tiff(FileSource(folder_ / "big.tif")).value().layout, file.layout);
}

TEST_F(StoredTiffs, ManyRowsTakeOneWriteAndOneRead) {
    struct WatchedSource final : Source {
        [[nodiscard]] std::uint64_t size() const override { return file.bytes.size(); }
        void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
            MemorySource(file.bytes).read(offset, target);
            largest_read = std::max(largest_read, target.size());
        }
        MemoryFile file;
        mutable std::size_t largest_read = 0;
    } source;
    const HostImage picture = noise_picture({{700, 500}, Format(SampleType::u16)}, random_);
    source.file.is_pipe = true;
    const auto writer = create_picture(picture.shape(), PictureForm::tiff, source.file);
    writer->write_rows(picture.view());
    EXPECT_EQ(source.file.writes, 2);
    EXPECT_TRUE(same_bits(picture, read_picture(source).pixels));
    EXPECT_EQ(source.largest_read, picture.bytes().size());
}

TEST_F(StoredTiffs, OnlySamplesThatNeedNoWorkAreFound) {
    put_noise({{37, 41}, Format::integer(16, true, 2)}, metadata_);
    EXPECT_TRUE(is_stored("a.tif"));
    EXPECT_FALSE(find_stored_frame(FileSource(folder_ / "a.tif")));
    for (const std::string options : {"-B -r 7", "-8 -r 1", "-c lzw", "-t", "-f lsb2msb"}) {
        ASSERT_TRUE(works("tiffcp " + options + " a.tif b.tif"));
        EXPECT_EQ(is_stored("b.tif"), options.find("-r") != std::string::npos) << options;
    }
    put_noise({{9, 8}, Format(), 5});
    ASSERT_TRUE(works("tiffcp -p separate -r 3 a.tif planes.tif && tiffcp a.tif b.tif planes.tif pages.tif"));
    EXPECT_FALSE(is_stored("pages.tif"));
    EXPECT_TRUE(is_stored("pages.tif", 2));
    EXPECT_TRUE(
        fails(ErrorKind::argument, "no page 3", [&] { find_stored_tiff(FileSource(folder_ / "pages.tif"), 3); }));
    for (const Format& format : {Format::integer(12), r16f, Format(SampleType::u32)}) {
        put_noise({{8, 8}, format});
        EXPECT_FALSE(is_stored("a.tif")) << to_string(format);
    }
    save(put_noise({{8, 8}, Format()}).view(), folder_ / "a.pgm");
    EXPECT_FALSE(is_stored("a.pgm"));
    const ByteString file = read_file(folder_ / "a.tif");
    EXPECT_TRUE(fails(ErrorKind::cut_short, "strip 0",
                      [&] { find_stored_tiff(MemorySource(ByteSpan(file).first(file.size() - 1))); }));
    ASSERT_TRUE(works("tiffset -s 274 3 a.tif"));
    EXPECT_TRUE(mention(find_stored_tiff(FileSource(folder_ / "a.tif")).value().warnings, "orientation"));
    ASSERT_TRUE(works("tiffset -s 262 0 a.tif"));
    EXPECT_FALSE(is_stored("a.tif"));
}

TEST_F(StoredTiffs, StripsOutOfOrderAreReadButAreNoFrame) {
    const HostImage picture = noise_picture({{512, 1024}, Format()}, random_);
    ByteString file = written(picture.view(), PictureForm::tiff);
    const std::uint32_t start = file.size() - picture.bytes().size();
    const std::array<std::uint32_t, 2> offsets{start, start + 512 * 512};
    const std::size_t list = place_of({reinterpret_cast<const char*>(offsets.data()), sizeof offsets}, file);
    std::swap_ranges(&file.at(list), &file.at(list + 4), &file.at(list + 4));
    std::swap_ranges(&file[offsets[0]], &file[offsets[1]], &file[offsets[1]]);
    EXPECT_FALSE(find_stored_tiff(MemorySource(file)));
    EXPECT_TRUE(same_bits(picture, read_back(file).pixels));
}

TEST_F(StoredTiffs, PillowsAreFoundAndItReadsOurs) {
    NEEDS(type("/usr/bin/python3 -c 'import PIL'").status == 0, "Pillow");
    const HostImage picture = put_noise({{301, 400}, Format(SampleType::u8, 3)});
    ASSERT_TRUE(works(R"(/usr/bin/python3 -c 'from PIL import Image; a = Image.open("a.tif"); a.save("b.tif"); )"
                      R"(a.quantize().save("palette.tif")')"));
    EXPECT_TRUE(is_stored("b.tif") && same_bits(picture, load(folder_ / "b.tif")));
    EXPECT_FALSE(is_stored("palette.tif"));
}

}  // namespace
}  // namespace pelwave::test
