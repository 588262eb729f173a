#include <nlohmann/json.hpp>

#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

using Arguments = std::vector<std::string>;

class Command : public testing::Test {
protected:
    void SetUp() override {
        save(picture_.view(), folder_ / "in.PPM");
        write_file(folder_ / "in.jph",
                   Encoder(device(), {.container = Container::jph}).encode(picture_.view()).bytes());
    }

    /// Runs in the folder, after the shell commands in `setting`.
    [[nodiscard]] Outcome run(const Arguments& arguments, const std::string& setting = "true") const {
        Arguments all{"bash", "-c", R"(cd "$0" && )" + setting + R"( && exec "$@")", folder_.path(), pelwave_command()};
        all.insert(all.end(), arguments.begin(), arguments.end());
        return shell(all);
    }

    [[nodiscard]] nlohmann::json report(Arguments arguments) const {
        arguments.emplace_back("--json");
        const Outcome outcome = run(arguments);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return nlohmann::json::parse(outcome.out);
    }

    void expect_refusal(int status, const std::string& words, const Arguments& arguments,
                        const std::string& setting = "true") const {
        const Outcome outcome = run(arguments, setting);
        EXPECT_EQ(outcome.status, status) << words;
        EXPECT_NE(outcome.err.find(words), std::string::npos) << outcome.err;
        EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
    }

    TemporaryFolder folder_;
    Random random_{1};
    HostImage picture_ = make_picture({{150, 90}, Format(SampleType::u8, 3)}, Content::noise, random_);
};

TEST_F(Command, EncodesWithEveryFlagAndDecodes) {
    const Outcome encoding = run({"encode", "in.PPM", "a.JHC", "--levels", "3", "--block", "32x16", "--tile", "100x50",
                                  "--precincts", "32x32,64x16", "--order", "cprl", "--tlm", "--plt", "--memory", "1G"});
    EXPECT_NE(encoding.out.find(AutoDevice().choose(0).info().name), std::string::npos) << encoding.err;
    const auto info = report({"info", "a.JHC"});
    EXPECT_EQ(info["container"], "bare");
    EXPECT_EQ(info["levels"], 3);
    EXPECT_EQ(info["block"]["height"], 16);
    EXPECT_EQ(info["tiles"], 4);
    EXPECT_EQ(info["precincts"][3]["width"], 64);
    EXPECT_EQ(info["order"], "CPRL");
    EXPECT_EQ(run({"decode", "a.JHC", "out.png", "--quiet"}).out, "");
    EXPECT_TRUE(agree(picture_.view(), load(folder_ / "out.png").view()));
    EXPECT_EQ(run({"compare", "in.PPM", "a.JHC"}).out, "identical\n");

    EXPECT_EQ(report({"decode", "a.JHC", "out.pgx"})["outputs"].size(), 3U);
    EXPECT_EQ(parse_pgx(read_file(folder_ / "out_2.pgx")).view().sample(149, 89), picture_.view().sample(149, 89, 2));
}

TEST_F(Command, NumbersAreDecimal) {
    EXPECT_EQ(run({"encode", "in.PPM", "a.jph", "--levels", "010", "--quality", "085"}).status, 0);
    EXPECT_EQ(report({"info", "a.jph"})["levels"], 10);
}

TEST_F(Command, CompareMeasuresTheDifference) {
    write_file(folder_ / "a.pgm", bytes_of("P2 2 1 255 10 20"));
    write_file(folder_ / "b.pgm", bytes_of("P2 2 1 255 13 16"));
    EXPECT_EQ(run({"compare", "a.pgm", "b.pgm"}).out, "peak error 4, MSE 12.5000, PSNR 37.16 dB\n");
    expect_refusal(1, "cannot be compared", {"compare", "a.pgm", "in.PPM"});
}

TEST_F(Command, BadInputGetsOneLineAndLeavesTheOutputAlone) {
    const ByteString earlier = bytes_of("an earlier output");
    write_file(folder_ / "empty", {});
    fs::create_directory(folder_ / "none");
    write_file(folder_ / "foreign", bytes_of("GIF89a"));
    for (const auto& [command, input, output] :
         {std::tuple("encode", "in.PPM", "out.jph"), {"decode", "in.jph", "out.ppm"}}) {
        write_file(folder_ / output, earlier);
        write_file(folder_ / "cut", ByteSpan(read_file(folder_ / input)).first(5000));
        const std::size_t entries = folder_.entries();
        expect_refusal(1, "no\\x0asuch: cannot open: No such file", {command, "no\nsuch", output});
        expect_refusal(1, "empty: the file is empty", {command, "empty", output});
        expect_refusal(1, "cut: cut short", {command, "cut", output});
        expect_refusal(1, "foreign: it is GIF", {command, "foreign", output});
        expect_refusal(1, "none: the folder itself has no file", {command, "none", output});
        expect_refusal(1, "cannot create", {command, input, std::string("nowhere/") + output});
        EXPECT_EQ(read_file(folder_ / output), earlier);
        EXPECT_EQ(folder_.entries(), entries);
    }
}

TEST_F(Command, AWriteThatFailsPartWayLeavesTheOutputAlone) {
    // The limit must leave room for the driver's own temporary files.
    save(make_picture({{1500, 1000}, picture_.shape().format}, Content::noise, random_).view(), folder_ / "large.ppm");
    ASSERT_EQ(run({"encode", "large.ppm", "out.jph"}).status, 0);
    const ByteString earlier = read_file(folder_ / "out.jph");
    const std::size_t entries = folder_.entries();
    expect_refusal(1, "out.jph: cannot write: File too large", {"encode", "large.ppm", "out.jph"}, "ulimit -f 4000");
    EXPECT_TRUE(read_file(folder_ / "out.jph") == earlier);
    EXPECT_EQ(folder_.entries(), entries);
}

TEST_F(Command, BadUsageHasStatusTwo) {
    expect_refusal(2, "name it .jph", {"encode", "in.PPM", "a.jp2", "--coder", "ht"});
    expect_refusal(2, "name Part 1 .jp2", {"encode", "in.PPM", "a.jph", "--coder", "mq"});
    expect_refusal(2, "WIDTHxHEIGHT", {"encode", "in.PPM", "a.jph", "--block", "64"});
    expect_refusal(2, "not both", {"encode", "in.PPM", "a.jph", "--quality", "5", "--step", "0.1"});
    expect_refusal(2, "--step", {"encode", "in.PPM", "a.jph", "--step", "0,1"});
    expect_refusal(2, "'.bmp'", {"decode", "in.jph", "a.bmp"});
    expect_refusal(2, "replace the input", {"encode", "in.jph", "./in.jph"});
    expect_refusal(2, "transmogrify", {"transmogrify"});
}

TEST_F(Command, SignedSamplesAreNeverShiftedSilently) {
    const std::vector<std::int16_t> samples{1, 32767, -1, -32768};
    write_file(folder_ / "signed.jhc", Encoder(device()).encode(view(samples, {2, 2})).bytes());
    expect_refusal(1, "no signed samples", {"decode", "signed.jhc", "a.pgm"});
}

TEST_F(Command, WithoutOpenClItSaysWhatToInstallAndTheHostStillWorks) {
    const std::string no_drivers = "unset OCL_ICD_FILENAMES && mkdir -p none && export OCL_ICD_VENDORS=$PWD/none";
    const std::string advice = fs::exists("/dev/nvidiactl") ? "nvidia.icd" : "pocl-opencl-icd";
    expect_refusal(1, advice, {"demo", "--device", "0"}, no_drivers);
    EXPECT_NE(run({"devices"}, no_drivers).out.find(advice), std::string::npos);
    EXPECT_NE(run({"demo", "--device", "auto"}, no_drivers).out.find(") on host"), std::string::npos);
    EXPECT_NE(run({"info", "in.jph"}, no_drivers).out.find("150x90"), std::string::npos);
    expect_refusal(1, "the choices are auto, host, 0 (", {"demo"}, "export PELWAVE_DEVICE=abacus");
}

TEST_F(Command, UsersTextStaysTextInJson) {
    const std::string name = "a \"b\" \\ \xC3\xA9\n{}.jph";
    EXPECT_EQ(report({"encode", "in.PPM", name})["outputs"][0], name);
    EXPECT_EQ(report({"encode", "in.PPM", "\xE9.jph"})["outputs"][0], "\xEF\xBF\xBD.jph");

    ByteString bytes = from_hex("ff640008000122e91b5c");
    const Codestream bare = Encoder(device()).encode(picture_.view());
    bytes.insert(bytes.begin(), bare.data(), bare.data() + 51);
    bytes.insert(bytes.end(), bare.data() + 51, bare.data() + bare.size());
    write_file(folder_ / "comment.jhc", bytes);
    EXPECT_EQ(report({"info", "comment.jhc"})["comments"][0], "\"\xC3\xA9\x1B\\");
}

TEST_F(Command, DevicesDemoAndBenchReport) {
    EXPECT_EQ(report({"devices"})["devices"].size(), Device::list().size());
    EXPECT_NE(run({"devices"}).out.find("cl_khr_fp16"), std::string::npos);
    EXPECT_NE(run({"demo"}).out.find("exact"), std::string::npos);
    const auto lossy = report({"bench", "in.PPM", "--seconds", "0", "--lossy-bytes", "20000"})["cases"][1];
    EXPECT_NEAR(lossy["bytes"].get<double>(), 19900, 100);
    EXPECT_TRUE(lossy["decode"]["stages_ms"].contains("MagSgn"));
    EXPECT_NE(run({"bench", "in.PPM", "--seconds", "0"}).out.find("frames/s"), std::string::npos);
}

}  // namespace
}  // namespace pelwave::test
