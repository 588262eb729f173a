#include <array>
#include <cstring>

#include <fmt/core.h>

#include "forms.hpp"
#include "io/deflate.hpp"
#include "io/png_chunks.hpp"
#include "io/png_fast_rows.hpp"

namespace pelwave::test {
namespace {

/// A ramp with a little noise, which is coded without matches, above a flat third, which is coded with them.
HostImage grainy_picture(const Shape& shape, Random& random) {
    return make_picture(shape, [&](std::size_t x, std::size_t y, int c) {
        const std::int64_t grain = random.small(0, 15) + random.small(0, 15);
        const auto ramp = static_cast<std::int64_t>(x / 3 + y) * (c + 1);
        return static_cast<double>(3 * y > 2 * shape.extent.height ? 1 : (ramp + grain) & shape.format.maximum());
    });
}

ByteString png_chunk(const std::string& type, ByteSpan content) {
    ByteString chunk = from_hex(fmt::format("{:08x}", content.size()));
    chunk.insert(chunk.end(), type.begin(), type.end());
    chunk.insert(chunk.end(), content.begin(), content.end());
    const ByteString crc = from_hex(fmt::format("{:08x}", detail::crc32_after(0, ByteSpan(chunk).subspan(4))));
    chunk.insert(chunk.end(), crc.begin(), crc.end());
    return chunk;
}

/// Whether every row is read without libpng.
bool is_read_fast(ByteSpan file) {
    const MemorySource source(file);
    const Shape shape = open_picture(source)->shape();
    detail::PngFastRows rows(source, detail::walk_png_chunks(source).from_pixels_on, shape);
    ByteString row(shape.row_bytes());
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        if (!rows.read(row)) return false;
    }
    return true;
}

class PngBands : public InFolder {
protected:
    Random random_{5};
};

TEST_F(PngBands, FfmpegReadsEveryKindAndWeReadEachOfItsFilters) {
    NEEDS_PROGRAM("ffmpeg");
    const std::array names{"gray", "ya8", "rgb24", "rgba", "gray16le", "ya16le", "rgb48le", "rgba64le"};
    for (int kind = 0; kind < 8; ++kind) {
        const Format format = Format::integer(kind < 4 ? 8 : 16, false, kind % 4 + 1);
        const HostImage picture = grainy_picture({{1001, 700 / format.pixel_bytes()}, format}, random_);
        save(picture.view(), folder_ / "a.png");
        std::string line = fmt::format(
            "ffmpeg -y -v error -err_detect crccheck+explode -i a.png -f rawvideo -pix_fmt {} a.raw", names.at(kind));
        for (int filter = 0; filter < 5; ++filter) line += fmt::format(" -pred {0} {0}.png", filter);
        ASSERT_TRUE(works(line));
        const ByteString raw = read_file(folder_ / "a.raw");
        EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(raw)), picture.bytes())) << names.at(kind);
        for (const std::string name : {"a", "0", "1", "2", "3", "4"}) {
            const ByteString file = read_file(folder_ / (name + ".png"));
            EXPECT_TRUE(is_read_fast(file) && same_bits(picture, read_back(file).pixels)) << names.at(kind) << name;
        }
    }
}

TEST_F(PngBands, LibpngReadsFewBitsAndRowsLongerThanABand) {
    for (const int bits : {1, 2, 4}) {
        for (const Extent extent : {Extent{1, 1}, Extent{1999, 1200U / bits}}) {
            const HostImage picture = noise_picture({extent, Format::integer(bits)}, random_);
            EXPECT_TRUE(same_bits(picture, read_back(written(picture.view(), PictureForm::png)).pixels)) << bits;
        }
    }
    const HostImage wide = grainy_picture({{1 << 20, 2}, Format()}, random_);
    ByteString file = written(wide.view(), PictureForm::png);
    // An empty IDAT before IEND is left to libpng.
    const ByteString empty = png_chunk("IDAT", {});
    file.insert(file.end() - 12, empty.begin(), empty.end());
    EXPECT_FALSE(is_read_fast(file));
    EXPECT_TRUE(same_bits(wide, read_back(file).pixels));
}

TEST_F(PngBands, TheBytesDependNeitherOnCoresNorOnHowRowsCome) {
    NEEDS_PROGRAM("taskset");
    const HostImage picture = grainy_picture({{900, 900}, Format(SampleType::u8, 3)}, random_);
    const ByteString whole = written(picture.view(), PictureForm::png);
    for (const int most_rows : {1, 40, 800}) {
        MemoryFile file;
        const auto writer = create_picture(picture.shape(), PictureForm::png, file);
        for (std::size_t y = 0, count = 0; y < 900; y += count) {
            count = std::min(random_.size(1, most_rows), 900 - y);
            writer->write_rows(picture.view().crop({0, y, 900, count}));
        }
        writer->finish();
        EXPECT_TRUE(file.bytes == whole) << most_rows;
    }
    save(picture.view(), folder_ / "a.ppm");
    ASSERT_TRUE(works("taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') pelwave convert a.ppm a.png"));
    EXPECT_TRUE(read_file(folder_ / "a.png") == whole);
}

TEST_F(PngBands, PhotographsAndFlatPicturesStaySmall) {
    NEEDS_SHARED();
    // libpng takes 682,000 bytes at zlib's level 2.
    EXPECT_LT(written(load(shared("data/images/kodak/kodim19.png")).view(), PictureForm::png).size(), 740000U);
    const HostImage tile = noise_picture({{512, 48}, Format::integer(4)}, random_);
    const HostImage tiled = make_picture(
        {{512, 1024}, Format()}, [&](std::size_t x, std::size_t y, int) { return tile.view().sample(x, y % 48); });
    EXPECT_LT(written(tiled.view(), PictureForm::png).size(), tiled.bytes().size() / 4);
    const HostImage flat = make_picture({{1000, 1000}, Format()}, Content::flat, random_);
    EXPECT_LT(written(flat.view(), PictureForm::png).size(), 8000U);
}

TEST_F(PngBands, AFailedWriteCannotBeFinished) {
    struct FailsOnce final : Sink {
        void write(ByteSpan /*bytes*/) override {
            if (!std::exchange(has_failed, true)) throw Error(ErrorKind::file, "the disk is full");
        }
        bool has_failed = false;
    } sink;
    const HostImage picture = noise_picture({{400, 400}, Format()}, random_);
    const auto writer = create_picture(picture.shape(), PictureForm::png, sink);
    EXPECT_TRUE(fails(ErrorKind::file, "the disk is full", [&] {
        writer->write_rows(picture.view());
        writer->finish();
    }));
    EXPECT_TRUE(fails(ErrorKind::file, "the disk is full", [&] { writer->finish(); }));
}

TEST_F(PngBands, DamageBehindARightCrcIsNamedByLibpng) {
    const ByteString sound = written(noise_picture({{2, 2}, Format()}, random_).view(), PictureForm::png);
    const auto with_stream = [&](const std::string& hex) {
        ByteString file(sound.begin(), sound.begin() + 33);
        for (const ByteString& chunk : {png_chunk("IDAT", from_hex(hex)), png_chunk("IEND", {})})
            file.insert(file.end(), chunk.begin(), chunk.end());
        return file;
    };
    // One stored block, with the rows 1 2 and 3 4.
    const ByteString right = with_stream("7801010600f9ff000102000304001d000b");
    EXPECT_TRUE(is_read_fast(right));
    EXPECT_EQ(samples_of(read_back(right).pixels.view()), (std::vector<double>{1, 2, 3, 4}));
    const std::vector<std::pair<std::string, std::string>> cases{
        {"7801010600f9ff000102000304001d000c", "incorrect data check"},
        {"7802010600f9ff000102000304001d000b", "incorrect header check"},
        {"7801070600f9ff000102000304001d000b", "invalid block type"},
        {"7801010600f9ff000102050304002c0010", "bad adaptive filter"},
        {"7801010300fcff00010200070004", "Not enough image data"},
        {"7801010600f9ff000102000304", "Not enough image data"}};
    for (const auto& [stream, words] : cases) {
        const ByteString file = with_stream(stream);
        EXPECT_TRUE(fails(ErrorKind::corrupt, words, [&] { read_back(file); })) << stream;
    }
}

}  // namespace
}  // namespace pelwave::test
