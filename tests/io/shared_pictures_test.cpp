#include <map>

#include <fmt/core.h>

#include "forms.hpp"

namespace pelwave::test {
namespace {

/// Other people's pictures, and copies that went through pelwave, as FFmpeg and libtiff's tools see them.
class SharedPictures : public InFolder {
protected:
    void SetUp() override {
        NEEDS_TIFF_AND_EXR();
        NEEDS_SHARED();
        NEEDS_PROGRAM("ffmpeg");
        NEEDS_PROGRAM("tiffcp");
        fs::create_directories(folder_ / "in");
        fs::create_directories(folder_ / "out");
        for (const fs::path& path : files_in(shared("data"), {".png", ".tif", ".tiff", ".pgm", ".exr"})) {
            const std::size_t pages = page_count(FileSource(path));
            for (std::size_t page = 0; page < pages; ++page) {
                const std::string name = (pages > 1 ? std::to_string(page) : "") + path.filename().string();
                pictures_.push_back({path, page, name});
                if (pages == 1) {
                    fs::create_symlink(fs::absolute(path), folder_ / ("in/" + name));
                } else {
                    ASSERT_TRUE(works(fmt::format("tiffcp '{},{}' in/{}", path.string(), page, name)));
                }
            }
        }
        ASSERT_GE(pictures_.size(), 94U);
    }

    /// From in/ to out/.
    void encode_and_decode() const {
        std::map<std::string, std::string> names_by_extension;
        for (const Picture& picture : pictures_) {
            const fs::path name = picture.name;
            names_by_extension[name.extension()] += " coded/" + name.stem().string() + ".jph";
        }
        ASSERT_TRUE(works("pelwave encode in coded/"));
        for (const auto& [extension, names] : names_by_extension)
            ASSERT_TRUE(works(
                fmt::format("mkdir {0} && mv{1} {0} && pelwave decode {0} out --to {0}", extension.substr(1), names)));
    }

    /// Each picture of in/ against the one of its name in out/.
    void expect_copies_alike() const {
        std::string inputs;
        std::string outputs;
        std::vector<std::string> decoded;
        for (const Picture& picture : pictures_) {
            const std::string& name = picture.name;
            const Shape shape = open_picture(FileSource(folder_ / ("in/" + name)))->shape();
            if (picture_form(name) == PictureForm::tiff) {
                expect_tiffs_alike(name, shape);
                continue;
            }
            // A palette gives other pixels than its copy does, unless both are brought to one format.
            std::string pixels = shape.format.bits() == 8 ? "-pix_fmt rgba" : "";
            // FFmpeg 5 overlooks a transparent grey of fewer than 8 bits.
            if (name == "tbbn0g04.png") pixels = "-pix_fmt gray";
            for (const char* side : {"in", "out"}) {
                inputs += fmt::format(" -threads 1 -i {}/{}", side, name);
                outputs +=
                    fmt::format(" -map {} {} -threads 1 -f rawvideo {}/{}.raw", decoded.size(), pixels, side, name);
                decoded.push_back(fmt::format("{}/{}.raw", side, name));
            }
            const Metadata original = read_picture(FileSource(picture.path)).metadata;
            EXPECT_EQ(open_picture(FileSource(folder_ / ("out/" + name)))->metadata().icc_profile, original.icc_profile)
                << name;
        }
        ASSERT_TRUE(works("ffmpeg -v error -filter_threads 1" + inputs + outputs));
        for (std::size_t i = 0; i < decoded.size(); i += 2)
            EXPECT_TRUE(!get(decoded[i]).empty() && get(decoded[i]) == get(decoded[i + 1])) << decoded[i];
    }

    struct Picture {
        fs::path path;
        std::size_t page;
        std::string name;
    };
    std::vector<Picture> pictures_;

private:
    void expect_tiffs_alike(const std::string& name, const Shape& shape) const {
        const std::string tags = type("tiffinfo in/" + name).out;
        const auto says = [&](const char* words) { return tags.find(words) != std::string::npos; };
        // Either tool puts the samples right after the header. Only tiff2rgba undoes these, and it gives 8 bits.
        const bool is_shown = says("palette") || says("min-is-white") || says("YCbCr") ||
                              (says("separate image") && shape.format.bits() != 8);
        const std::size_t row_bytes =
            is_shown ? 4 * shape.extent.width : (shape.extent.width * shape.components() * shape.format.bits() + 7) / 8;
        const std::string plain = is_shown ? "tiff2rgba -c none" : "tiffcp -c none -L -s -r 1 -p contig";
        // tiff2rgba rounds samples of 16 bits, but cuts a palette's short.
        const int tolerance = says("palette") ? 1 : 0;
        // tiffcp interleaves planes only if they are not compressed.
        ASSERT_TRUE(
            works(fmt::format("tiffcp -c none -s in/{1} c.tif && {0} c.tif a.tif && {0} out/{1} b.tif", plain, name)));
        const std::size_t bytes = row_bytes * shape.extent.height;
        const std::string a = get("a.tif").substr(8, bytes);
        const std::string b = get("b.tif").substr(8, bytes);
        const auto is_near = [&](std::uint8_t x, std::uint8_t y) { return std::abs(x - y) <= tolerance; };
        EXPECT_TRUE(a.size() == bytes && (a == b || std::ranges::equal(a, b, is_near))) << name;

        // Resolutions are compared in whole dots per inch, and of the extra samples the last, which is alpha.
        const auto metadata = [&](const char* side) {
            return type(fmt::format("tiffinfo {}/{} | ", side, name) + R"(awk '
                /Resolution: .*pixels/ { scale = /cm/ ? 2.54 : 1; printf "%.0f %.0f\n", $2 * scale, $3 * scale }
                /Extra Samples/ { sub(/.*[< ]/, ""); print }
                /ICC Profile|^ *<|Tag 3[34][0-9][0-9][0-9]|NoDataValue|: separated|signed int|floating/ &&
                !/unsigned|Predictor/' | sort)")
                .out;
        };
        EXPECT_EQ(metadata("in"), metadata("out")) << name;
    }
};

TEST_F(SharedPictures, AreTheSameAfterReadingAndWriting) {
    for (const Picture& picture : pictures_) {
        const LoadedPicture loaded = read_picture(FileSource(picture.path), picture.page);
        const PictureForm form = picture_form(picture.name);
        EXPECT_EQ(check_writable(loaded.pixels.shape(), form, loaded.metadata, {.unpacked = true}),
                  std::vector<std::string>())
            << picture.name;
        write_file(folder_ / ("out/" + picture.name), written(loaded.pixels.view(), form, loaded.metadata));
    }
    expect_copies_alike();
    EXPECT_TRUE(
        same_bits(load(folder_ / "in/flower-rgb-planar-16.tif"), load(folder_ / "in/flower-rgb-contig-16.tif")));
    const HostImage halves = load(folder_ / "out/AllHalfValues.exr");
    const HostView bits = halves.view().as(Format(SampleType::u16, 3));
    for (std::size_t half = 0; half < 65536; ++half) ASSERT_EQ(bits.sample(half % 256, half / 256), half);
}

TEST_F(SharedPictures, AreTheSameAfterEncodingAndDecoding) {
    encode_and_decode();
    expect_copies_alike();
    for (const auto& [name, flags] : {std::pair{"ct_head_512x512_s16le.raw", "--size 512x512 --signed"},
                                      {"mr_volume_64x64x10_u16le.raw", "--size 64x64"}}) {
        EXPECT_TRUE(
            works(fmt::format("pelwave encode '{0}' - {1} --layout grey --bits 16 --byte-order little | pelwave decode "
                              "- - --to raw | cmp - '{0}'",
                              (shared("data/images/medical") / name).string(), flags)));
    }
}

TEST_F(SharedPictures, FfmpegAgreesOnPamAndPfm) {
    ASSERT_TRUE(works("ffmpeg -v error -i in/basn6a16.png -i in/Rec709.exr -map 0 peer.pam -map 1 peer.pfm"));
    ASSERT_TRUE(works("pelwave convert peer.pam ours.pam && pelwave convert peer.pfm ours.pfm"));
    ASSERT_TRUE(works("ffmpeg -v error -i ours.pam -i ours.pfm -map 0 again.pam -map 1 again.pfm"));
    EXPECT_TRUE(same_bits(load(folder_ / "peer.pam"), load(folder_ / "in/basn6a16.png")));
    EXPECT_TRUE(works("cmp peer.pam again.pam && cmp peer.pfm again.pfm"));
}

}  // namespace
}  // namespace pelwave::test
