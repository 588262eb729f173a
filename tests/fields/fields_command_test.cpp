#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "fields/clips.hpp"
#include "support/command.hpp"

namespace pelwave::test {
namespace {

class FieldsCommand : public InFolder {
protected:
    /// With a header that says progressive.
    void put_clip(const std::string& name, const Cadence& cadence) const {
        std::string file = "YUV4MPEG2 W67 H49 F25:1 Ip Cmono\n";
        for (const FieldTimes& times : cadence) {
            const HostImage frame = film_frame(times);
            file.append("FRAME\n").append(reinterpret_cast<const char*>(frame.bytes().data()), frame.bytes().size());
        }
        put(name, file);
    }

    [[nodiscard]] nlohmann::json report_of(const std::string& line) const {
        const Outcome outcome = type(line + " --json");
        EXPECT_EQ(outcome.status, 0) << line << ": " << outcome.err;
        return nlohmann::json::parse(outcome.out);
    }
};

TEST_F(FieldsCommand, AMixedClipIsReportedInEveryForm) {
    using enum FieldVerdict;
    put_clip("a<&\xFF.y4m",
             cadence_of(progressive, 20) + cadence_of(top_first, 20, 20) + cadence_of(progressive, 20, 40));
    const nlohmann::json report = report_of("pelwave fields a*.y4m --plot t.svg --map m.png");
    EXPECT_EQ(report["verdict"], "mixed");
    EXPECT_EQ(report["frames"].size(), 60U);
    EXPECT_EQ(report["frames"][20]["verdict"], "tff");
    ASSERT_EQ(report["ranges"].size(), 3U);
    EXPECT_EQ(report["ranges"][1]["first"], 20);
    EXPECT_EQ(report["ranges"][1]["last"], 39);
    EXPECT_EQ(report["frames"][report["map_frame"].get<int>()]["verdict"], "tff");
    EXPECT_EQ(load(folder_ / "m.png").shape(), (Shape{{67, 49}, Format(SampleType::u8, 3)}));
    EXPECT_NE(get("t.svg").find(">a&lt;&amp;\\xff.y4m: mixed"), std::string::npos);
    EXPECT_TRUE(ends(0, "20      39  tff", "cat a*.y4m | pelwave fields -"));
    EXPECT_TRUE(ends(0, "\n     59  progressive", "pelwave fields a*.y4m --frames"));
    EXPECT_TRUE(ends(0, "\n39,tff,0.", "pelwave fields a*.y4m --csv"));
}

TEST_F(FieldsCommand, AHeaderThatDisagreesGetsANote) {
    put_clip("wrong.y4m", cadence_of(FieldVerdict::bottom_first, 5));
    put_clip("right.y4m", cadence_of(FieldVerdict::progressive, 5));
    put_clip("shifted.y4m", cadence_of(FieldVerdict::field_shifted, 5));
    EXPECT_TRUE(ends(0, "header disagrees: it says progressive, but the frames are bff", "pelwave fields wrong.y4m"));
    EXPECT_TRUE(report_of("pelwave fields right.y4m")["notes"].empty());
    EXPECT_EQ(report_of("pelwave fields shifted.y4m")["verdict"], "field-shifted");
}

TEST_F(FieldsCommand, PicturesComeFromNumberedFilesAFolderOrAPipe) {
    fs::create_directory(folder_ / "in");
    int number = 8;
    for (const FieldTimes& times : cadence_of(FieldVerdict::top_first, 4)) {
        save(film_frame(times).view(), folder_ / fmt::format("in/f{}.png", number++));
    }
    for (const char* line :
         {"pelwave fields in", "pelwave fields in/f%d.png", "cat in/f{8..11}.png | pelwave fields -"}) {
        const nlohmann::json report = report_of(line);
        EXPECT_EQ(report["verdict"], "tff") << line;
        EXPECT_EQ(report["frames"].size(), 4U) << line;
    }
    EXPECT_TRUE(ends(2, "would replace an input", "pelwave fields in --map in/f9.png"));
}

TEST_F(FieldsCommand, BadInputIsNamedAndLeavesEarlierDrawingsAlone) {
    put_clip("clip.y4m", cadence_of(FieldVerdict::top_first, 3));
    put("it's.mp4", "....ftypisom");
    put("t.svg", "earlier");
    EXPECT_TRUE(ends(1, R"(ffmpeg -i 'it'\''s.mp4')", "pelwave fields *.mp4"));
    EXPECT_TRUE(ends(1, "cut short", "head -c 8000 clip.y4m | pelwave fields - --plot t.svg"));
    EXPECT_TRUE(ends(1, "no whole frame", "head -n 1 clip.y4m | pelwave fields -"));
    EXPECT_TRUE(ends(1, "nowhere/m.png", "pelwave fields clip.y4m --plot t.svg --map nowhere/m.png"));
    EXPECT_TRUE(ends(2, "must end in .svg", "pelwave fields clip.y4m --plot t.png"));
    EXPECT_TRUE(ends(2, "--csv and --json", "pelwave fields clip.y4m --csv --json"));
    EXPECT_TRUE(ends(2, "VIDEO is required", "pelwave fields"));
    EXPECT_EQ(get("t.svg"), "earlier");
    EXPECT_EQ(listing("."), "clip.y4m it's.mp4 t.svg");
}

TEST_F(FieldsCommand, CameraClipsAndWhatFFmpegMakesOfThemAreToldRightly) {
    NEEDS_SHARED();
    NEEDS_PROGRAM("ffmpeg");
    fs::create_directory_symlink(fs::absolute(shared("data/images/video")), folder_ / "video");
    for (const std::string verdict : {"progressive", "tff", "bff"}) {
        EXPECT_EQ(report_of("pelwave fields video/*_" + verdict + ".y4m")["verdict"], verdict);
    }
    for (const auto& [filter, verdict] : {std::pair("interlace=bff", "bff"), std::pair("telecine", "telecine"),
                                          std::pair("phase=b", "field-shifted")}) {
        const auto line = "ffmpeg -v error -i video/mobile* -vf " + std::string(filter) + " -f yuv4mpegpipe - | ";
        EXPECT_EQ(report_of(line + "pelwave fields -")["verdict"], verdict);
    }
}

}  // namespace
}  // namespace pelwave::test
