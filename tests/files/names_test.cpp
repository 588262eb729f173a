#include <csignal>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <pelwave/files.hpp>

#include "support/command.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

class FileNames : public InFolder {
protected:
    static std::string square(char sample) { return "P5\n2 2\n255\n" + std::string(4, sample); }

    static std::string clip(const std::string& samples) {
        std::string text = "YUV4MPEG2 W2 H2 F25:1 Ip A1:1 Cmono\n";
        for (const char sample : samples) text += "FRAME\n" + std::string(4, sample);
        return text;
    }

    [[nodiscard]] InputList listed(const std::string& name) const {
        return list_inputs(folder_ / name, {.pictures = true});
    }
};

TEST_F(FileNames, APlainNumberTakesLeadingZerosAndAWidthCountsWhatItLeavesOut) {
    for (int number = 1; number <= 120; ++number) put(fmt::format("f{:03}.pgm", number), "");
    put("f1x.pgm", "");
    const InputList all = listed("f%d.pgm");
    ASSERT_EQ(all.files.size(), 120);
    EXPECT_TRUE(all.files[8].path.ends_with("f009.pgm"));
    EXPECT_TRUE(all.warnings.empty());

    const InputList narrow = listed("f%02d.pgm");
    EXPECT_EQ(narrow.files.size(), 21);
    ASSERT_EQ(narrow.warnings.size(), 1);
    EXPECT_TRUE(narrow.warnings[0].starts_with("files are left out: 99 with another count of digits"));
    EXPECT_TRUE(fails(ErrorKind::file, "120 with another count", [&] { std::ignore = listed("f%05d.pgm"); }));

    // Two files of one number leave no single sequence.
    put("f99.pgm", "");
    EXPECT_EQ(listed("f%d.pgm").files.size(), 22);
    EXPECT_EQ(listed("f%d.pgm").warnings.size(), 1);
}

TEST_F(FileNames, APerCentSignBeforeAWordStaysWhereOneFileTakesAll) {
    put("a.pgm", square('a'));
    put("two.y4m", clip("ab"));
    ASSERT_TRUE(
        works("mkdir o && pelwave encode a.pgm o/50%discount.jph && pelwave encode a.pgm o/f%d.jph && "
              "pelwave encode two.y4m o/%dL.jph && pelwave decode o/%dL.jph o/100%done.y4m"));
    EXPECT_EQ(listing("o"), "0L.jph 100%done.y4m 1L.jph 50%discount.jph f0.jph");
    EXPECT_EQ(get("o/100%done.y4m"), clip("ab"));
}

TEST_F(FileNames, EveryExtensionThatIsReadIsWritten) {
    put("a.pgm", square('a'));
    for (const auto& [name, container] :
         {std::pair("a.jpx", Container::jp2), {"a.JPF", Container::jp2}, {"a.jpc", Container::bare}}) {
        ASSERT_TRUE(works(fmt::format("pelwave encode a.pgm {0} && pelwave transcode {0} t{0}", name)));
        EXPECT_EQ(inspect(FileSource(folder_ / name)).container, container);
        EXPECT_EQ(type(fmt::format("pelwave decode t{} - --to pgm", name)).out, square('a'));
    }
    EXPECT_TRUE(ends(2, "name it .jph", "pelwave encode a.pgm b.jpx --coder ht"));
    EXPECT_TRUE(ends(1, "URLs are not read", "pelwave decode file:///a.jp2 a.png"));
}

TEST_F(FileNames, RecursiveMirrorsTheTree) {
    for (const char* name : {"in/a.pgm", "in/x/a.pgm", "in/x/y z/b.pgm", "in/.hidden/c.pgm"}) put(name, square('a'));
    ASSERT_TRUE(works("ln -s .. in/x/loop"));
    EXPECT_TRUE(ends(0, "subfolders (1) are passed over; --recursive takes them", "pelwave encode in flat"));
    EXPECT_EQ(listing("flat"), "a.jph");
    const std::string tree = "./a.jph\n./x/a.jph\n./x/y z/b.jph\n";
    for (const std::string input : {"in", "in/", "./in//"}) {
        const std::string run = "rm -rf o; pelwave encode --quiet -r " + input + " o";
        EXPECT_EQ(type(run + " && cd o && find . -type f | LC_ALL=C sort").out, tree);
    }
    // A second run does not take the first one's outputs for inputs.
    for (int run = 0; run < 2; ++run) EXPECT_TRUE(ends(0, "3 frames", "pelwave transcode o o/again --recursive"));
    ASSERT_TRUE(works("rm in/a.pgm"));
    EXPECT_TRUE(ends(1, "--recursive takes them", "pelwave encode in flat"));
}

TEST_F(FileNames, FilesOfSeveralFramesInAFolderGiveThemAll) {
    put("in/a.y4m", clip("ab"));
    put("in/b.y4m", clip("c"));
    put("in/c.y4m", clip("def"));
    ASSERT_TRUE(works("pelwave encode in o --to j2c"));
    EXPECT_EQ(listing("o"), "a_00000.j2c a_00001.j2c b.j2c c_00000.j2c c_00001.j2c c_00002.j2c");
    EXPECT_TRUE(ends(0, "0 frames, 6 there already", "pelwave encode in o --to j2c --skip-existing"));
    ASSERT_TRUE(works("mkdir f && cat o/a* >f/0.j2c && cat o/[bc]* >f/1.j2c && pelwave decode f all.y4m"));
    EXPECT_EQ(get("all.y4m"), clip("abcdef"));
    EXPECT_TRUE(ends(1, "needs a run of its own", "pelwave encode in n/%d.jph"));

    put("in/a_00001.pgm", square('z'));
    EXPECT_TRUE(ends(1, "frame 1: left out, since in/a_00001.pgm would become", "pelwave encode in r"));
    EXPECT_EQ(type("pelwave decode r/a_00001.jph - --to pgm").out, square('z'));
}

TEST_F(FileNames, OutputsThatResistNameTheCause) {
    put("in/a.pgm", square('a'));
    put("a.jph", "earlier");
    EXPECT_EQ(type("pelwave encode in/a.pgm a.jph").err, "");
    EXPECT_TRUE(
        ends(0, "a.jph: the earlier file was write-protected", "chmod 444 a.jph; pelwave encode in/a.pgm a.jph"));
    EXPECT_TRUE(ends(1, "cannot make its folder: Not a directory", "pelwave encode in a.jph/deeper/"));
    const FileReport report = encode_files(folder_ / "in", folder_ / "a.jph/deeper/", {}, {.devices = {device()}});
    EXPECT_EQ(report.failures.at(0).error.cause(), std::errc::not_a_directory);
}

TEST_F(FileNames, RepeatedWarningsAreCountedAndAllAreInTheJson) {
    put("a.pgm", square('a'));
    ASSERT_TRUE(works("mkdir in o; for n in 1 2 3 4 5; do cp a.pgm in/$n.pgm; touch o/$n.jph; done; chmod 444 o/*"));
    const Outcome outcome = type("pelwave encode in o --json");
    EXPECT_NE(outcome.err.find("2 more, which --json names"), std::string::npos) << outcome.err;
    EXPECT_EQ(nlohmann::json::parse(outcome.out)["warnings"].size(), 5);
    EXPECT_EQ(type("pelwave encode in o --partial 2>&1 | grep -c protected").out, "5\n");
}

TEST_F(FileNames, NoCommandLeavesATemporaryFileAfterAnyCountOfSignals) {
    put("clip.y4m", clip("abcd"));
    ASSERT_TRUE(works("pelwave encode clip.y4m - >coded && mkdir o && mkfifo pipe"));
    for (const auto& [input, command] :
         {std::pair("coded", "decode pipe o/a.y4m"), {"clip.y4m", "fields pipe --plot o/a.svg"}}) {
        EXPECT_TRUE(ends(128 + SIGTERM, "",
                         fmt::format("exec 3<>pipe; cat {} >&3; pelwave {} 3>&- & "
                                     "until ls -A o | grep tmp || ! kill -0 $!; do sleep 0.02; done; "
                                     "kill $! $! $!; wait $!",
                                     input, command)));
        EXPECT_EQ(listing("o"), "");
    }
}

}  // namespace
}  // namespace pelwave::test
