#include <nlohmann/json.hpp>

#include "support/command.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

class ImageCommands : public InFolder {
protected:
    void SetUp() override { put("in.ppm", "P3 3 2 255  255 0 0  0 255 0  0 0 255  10 20 30  40 50 60  70 80 90"); }

    [[nodiscard]] std::vector<double> samples_in(const std::string& name) const {
        return samples_of(load(folder_ / name).view());
    }
};

TEST_F(ImageCommands, ConvertCropsResizesAndChangesTheFormat) {
    EXPECT_TRUE(ends(0, "1x1, 3 channels", "pelwave convert in.ppm a.PNG --crop 1,1,2,1 --resize 1x1 --filter AREA"));
    EXPECT_EQ(samples_in("a.PNG"), (std::vector<double>{55, 65, 75}));
    EXPECT_TRUE(works("pelwave convert in.ppm b.pgm --format R16 --crop 0,0,3,1"));
    EXPECT_EQ(samples_in("b.pgm"), (std::vector<double>{13933, 46871, 4732}));
    EXPECT_TRUE(works("pelwave convert b.pgm c.raw --format bgra8 --resize 1x1 --filter nearest"));
    EXPECT_EQ(get("c.raw"), "\xB6\xB6\xB6\xFF");
}

TEST_F(ImageCommands, ConvertKeepsHiddenColoursOutOfAResizedPicture) {
    const std::vector<std::uint8_t> red_beside_clear_green{255, 0, 0, 254, 0, 255, 0, 0};
    save(view(red_beside_clear_green, {2, 1}, 4), folder_ / "alpha.png");
    EXPECT_TRUE(works("pelwave convert alpha.png small.png --resize 1x1 --filter area"));
    EXPECT_EQ(samples_in("small.png"), (std::vector<double>{255, 0, 0, 127}));
    EXPECT_TRUE(ends(0, "alpha is dropped", "pelwave convert alpha.png flat.ppm --format rgb8"));
}

TEST_F(ImageCommands, ConvertResizesAsFfmpegDoes) {
    NEEDS_SHARED();
    NEEDS_PROGRAM("ffmpeg");
    const std::string photo = files_in(shared("data/images"), {".png"}).at(0);
    ASSERT_TRUE(works("ffmpeg -v error -i '" + photo + "' -vf crop=240:180 -pix_fmt gray16be photo.pgm"));
    ASSERT_TRUE(works("ffmpeg -v error -i photo.pgm -vf scale=100:130:flags=lanczos+accurate_rnd peer.pgm"));
    ASSERT_TRUE(works("pelwave convert photo.pgm ours.pgm --resize 100x130 --memory 100K"));
    const Box inside{3, 3, 94, 124};
    EXPECT_GT(psnr(load(folder_ / "peer.pgm").view().crop(inside), load(folder_ / "ours.pgm").view().crop(inside)), 55);
}

TEST_F(ImageCommands, ConvertNamesMistakesAndKeepsAnEarlierOutput) {
    put("out.png", "earlier");
    EXPECT_TRUE(ends(1, "reaches outside the 3x2", "pelwave convert in.ppm out.png --crop 2,0,2,1"));
    for (const std::string crop : {"1,2,3", "0,0,0,1", "-1,0,1,1", "0,0,1,1,"}) {
        EXPECT_TRUE(ends(2, "X,Y,WIDTH,HEIGHT", "pelwave convert in.ppm out.png --crop=" + crop));
    }
    EXPECT_TRUE(ends(2, "such as rgb8", "pelwave convert in.ppm out.png --format yuv"));
    EXPECT_TRUE(ends(2, ".raw files hold rgb16f", "pelwave convert in.ppm out.png --format rgb16f"));
    EXPECT_TRUE(ends(2, "above 0", "pelwave convert in.ppm out.png --resize 0x4"));
    EXPECT_TRUE(ends(1, "past the limit", "pelwave convert in.ppm out.png --resize 999999999x999999999"));
    // The drivers' own files need room too.
    EXPECT_TRUE(
        ends(1, "big.ppm", "ulimit -f 4000; pelwave convert in.ppm big.ppm --resize 1500x1000 --filter nearest"));
    EXPECT_EQ(get("out.png"), "earlier");
    EXPECT_EQ(listing("."), "in.ppm out.png");
}

TEST_F(ImageCommands, ConvertTakesFoldersAndMayReplaceALoneInput) {
    ASSERT_TRUE(works("mkdir in && cp in.ppm in/a.ppm && pelwave encode in.ppm in/b.jph && echo junk > in/c.png"));
    EXPECT_TRUE(ends(1, "2 frames, 1 failed", "pelwave convert in out/ --to ppm --crop 1,1,2,1"));
    for (const char* name : {"out/a.ppm", "out/b.ppm"})
        EXPECT_EQ(samples_in(name), (std::vector<double>{40, 50, 60, 70, 80, 90}));
    EXPECT_TRUE(ends(1, "would replace an input", "pelwave convert out out/ --to ppm --resize 1x1"));
    EXPECT_TRUE(ends(0, R"("device": null)", "pelwave convert in.ppm in.ppm --crop 0,0,1,1 --json"));
    EXPECT_EQ(samples_in("in.ppm"), (std::vector<double>{255, 0, 0}));
    EXPECT_TRUE(works("pelwave convert in.ppm grey.pgx --format r8 && test -s grey.pgx"));
}

TEST_F(ImageCommands, ConvertTakesClipsAsFfmpegDoes) {
    NEEDS_PROGRAM("ffmpeg");
    ASSERT_TRUE(
        works("ffmpeg -v error -f lavfi -i gradients=size=96x64:seed=1:speed=0.1 -frames:v 3 -pix_fmt yuv420p in.y4m"));
    ASSERT_TRUE(works("ffmpeg -v error -i in.y4m -vf crop=80:48:8:4,scale=40:24:flags=lanczos peer.y4m"));
    EXPECT_TRUE(ends(0, "3 frames", "pelwave convert - - --crop 8,4,80,48 --resize 40x24 < in.y4m > ours.y4m"));
    ASSERT_TRUE(works("ffmpeg -v error -i peer.y4m -vf scale=in_color_matrix=bt709 peer%d.ppm"));
    ASSERT_TRUE(works("ffmpeg -v error -i ours.y4m -vf scale=in_color_matrix=bt709 ours%d.ppm"));
    EXPECT_GT(psnr(load(folder_ / "peer3.ppm").view(), load(folder_ / "ours3.ppm").view()), 38);
    ASSERT_TRUE(
        works("pelwave convert ours.y4m f%d.ppm --srgb && pelwave encode ours.y4m c%d.jph && pelwave decode c2.jph "
              "d.ppm --srgb"));
    EXPECT_EQ(samples_in("f2.ppm"), samples_in("d.ppm"));
    EXPECT_TRUE(ends(1, "--srgb makes RGB of them", "pelwave convert in.y4m g%d.png"));
    EXPECT_TRUE(ends(1, "multiples of the chroma's spacing", "pelwave convert in.y4m odd.y4m --crop 1,0,8,8"));
    EXPECT_TRUE(ends(1, "only the frames of a Y4M clip", "pelwave convert in.ppm a.y4m"));
}

TEST_F(ImageCommands, ATiffIsPutUpright) {
    NEEDS_PROGRAM("tiffset");
    ASSERT_TRUE(works("pelwave convert in.ppm a.tif && tiffset -s 274 6 a.tif"));
    const Outcome outcome =
        type("pelwave convert a.tif a.ppm && pelwave encode a.tif a.jph && pelwave decode a.jph b.ppm");
    EXPECT_EQ(outcome.err, "");
    const std::vector<double> clockwise{10, 20, 30, 255, 0, 0, 40, 50, 60, 0, 255, 0, 70, 80, 90, 0, 0, 255};
    EXPECT_EQ(samples_in("a.ppm"), clockwise);
    EXPECT_EQ(samples_in("b.ppm"), clockwise);
}

TEST_F(ImageCommands, TuneSavesItsChoices) {
    // Thus PoCL runs the code that it builds for the cache, and does not build each kernel twice.
    const Outcome outcome =
        type("POCL_WORK_GROUP_SPECIALIZATION=0 PELWAVE_CACHE=cache pelwave tune --size 32x32 --json");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const nlohmann::json report = nlohmann::json::parse(outcome.out);
    const std::string saved = get(report["file"]);
    for (const nlohmann::json& speed : report["speeds"]) {
        if (speed["format"] != "r8") continue;
        const std::string line =
            speed["use"].get<std::string>() + ".grey8 " + speed["storage"].get<std::string>() + "\n";
        EXPECT_EQ(saved.find(line) != std::string::npos, speed["chosen"].get<bool>()) << line;
    }
    EXPECT_TRUE(ends(2, "excludes", "pelwave bench --ops --levels 3"));
}

}  // namespace
}  // namespace pelwave::test
