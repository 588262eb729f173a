#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include <pelwave/files.hpp>

#include "support/command.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

const std::string two_frames = "YUV4MPEG2 W2 H2 F25:1 Ip A1:1 Cmono\nFRAME\naaaaFRAME\nbbbb";

std::string grey_square(char sample) {
    return "P5\n2 2\n255\n" + std::string(4, sample);
}

FileOptions on_test_device(FileOptions options = {}) {
    options.devices = {device()};
    return options;
}

class FileRuns : public InFolder {
protected:
    void SetUp() override {
        for (const char name : {'a', 'b', 'c'}) put(std::string("in/") + name + ".pgm", grey_square(name));
    }

    [[nodiscard]] std::string at(const std::string& name) const { return folder_ / name; }

    /// A named pipe that holds `content` and never ends, until the result is dropped.
    [[nodiscard]] std::shared_ptr<FILE> open_pipe(const std::string& name, const std::string& content) const {
        EXPECT_EQ(mkfifo(at(name).c_str(), 0600), 0);
        const std::shared_ptr<FILE> pipe(std::fopen(at(name).c_str(), "r+"), [](FILE* file) { std::fclose(file); });
        EXPECT_EQ(write(fileno(pipe.get()), content.data(), content.size()), std::ssize(content));
        return pipe;
    }
};

TEST_F(FileRuns, AFolderGoesThereAndBack) {
    put("in/notes.txt", "other");
    const FileReport encoded = encode_files(at("in"), at("part1"), {.verify = true}, on_test_device({.to = "jp2"}));
    EXPECT_EQ(encoded.outputs, (std::vector{at("part1/a.jp2"), at("part1/b.jp2"), at("part1/c.jp2")}));
    EXPECT_EQ(encoded.frames, 3);
    EXPECT_EQ(encoded.other_entries, 1);
    EXPECT_EQ(encoded.coded_bytes, (get("part1/a.jp2") + get("part1/b.jp2") + get("part1/c.jp2")).size());
    EXPECT_TRUE(std::isinf(encoded.least_psnr.value_or(0)));
    EXPECT_EQ(encoded.frames_by_device.at(device().info().name), 3);
    EXPECT_EQ(encoded.devices, std::vector{device()});

    EXPECT_EQ(transcode_files(at("part1"), at("ht"), {.in_boxes = false}, on_test_device()).frames, 3);
    EXPECT_EQ(inspect(FileSource(at("ht/b.jhc"))).coder, BlockCoder::ht);
    const FileReport decoded =
        decode_files(at("ht"), at("out/%d.pgm"), {}, on_test_device({.start_number = 7, .list_outputs = false}));
    EXPECT_EQ(decoded.outputs.size(), 1);
    EXPECT_EQ(listing("out"), "7.pgm 8.pgm 9.pgm");
    EXPECT_EQ(get("out/8.pgm"), grey_square('b'));
}

TEST_F(FileRuns, OneBadFileFailsAloneAndARunIsResumed) {
    put("in/b.pgm", "P5\n2 2\n255\nb");
    std::vector<std::string> heard;
    FileOptions options = on_test_device({.skip_existing = true});
    options.on_failure = [&](const FileFailure& failure) { heard.push_back(failure.input); };
    const FileReport first = encode_files(at("in"), at("out"), {}, options);
    ASSERT_EQ(first.failures.size(), 1);
    EXPECT_EQ(first.failures[0].output, at("out/b.jph"));
    EXPECT_EQ(first.failures[0].error.kind(), ErrorKind::cut_short);
    EXPECT_TRUE(std::string(first.failures[0].error.what()).starts_with(at("in/b.pgm: ")));
    EXPECT_EQ(heard, std::vector{at("in/b.pgm")});
    EXPECT_EQ(listing("out"), "a.jph c.jph");

    put("in/b.pgm", grey_square('b'));
    const FileReport second = encode_files(at("in"), at("out"), {}, options);
    EXPECT_EQ(second.skipped, 2);
    EXPECT_EQ(second.outputs, std::vector{at("out/b.jph")});
}

TEST_F(FileRuns, AListTakesItsNamesAsTheyAre) {
    const std::vector<FilePair> pairs{{at("in/a.pgm"), at("x/y/%d.j2c")},
                                      {at("in/absent.pgm"), at("x/absent.j2c")},
                                      {at("in/b.pgm"), at("x/same.j2c")},
                                      {at("in/c.pgm"), at("x/./same.j2c")}};
    const FileReport report = encode_files(pairs, {}, on_test_device({.jobs = 1, .coder = BlockCoder::ht}));
    EXPECT_EQ(report.outputs, std::vector{at("x/y/%d.j2c")});
    EXPECT_EQ(inspect(FileSource(at("x/y/%d.j2c"))).coder, BlockCoder::ht);
    std::vector<ErrorKind> kinds(report.failures.size());
    std::ranges::transform(report.failures, kinds.begin(), [](const auto& failure) { return failure.error.kind(); });
    EXPECT_EQ(kinds, (std::vector{ErrorKind::file, ErrorKind::argument, ErrorKind::argument}));
    EXPECT_EQ(listing("x"), "y");

    EXPECT_EQ(decode_files(std::vector<FilePair>()).frames, 0);
    const std::vector<FilePair> mixed{{at("in/a.pgm"), at("a.jph")}, {at("in/b.pgm"), at("b.jp2")}};
    EXPECT_TRUE(fails(ErrorKind::argument, "one extension", [&] { encode_files(mixed); }));
}

TEST_F(FileRuns, RawSamplesAndTheRateAreOptions) {
    put("a.raw", "\x01\x02\x03\x04");
    const FrameLayout layout{.extent = {2, 1}, .bits = 12, .big_endian = true};
    encode_files(at("a.raw"), at("a.jph"), {}, on_test_device({.rate = {50, 1}, .raw = layout}));
    decode_files(at("a.jph"), at("b.raw"), {}, on_test_device({.byte_order = ByteOrder::little}));
    EXPECT_EQ(get("b.raw"), "\x02\x01\x04\x03");
    decode_files(at("a.jph"), at("b.y4m"), {}, on_test_device());
    EXPECT_NE(get("b.y4m").find(" F50:1 "), std::string::npos);
}

TEST_F(FileRuns, BadUsageAndBadInputAreRefusedBeforeADeviceOpens) {
    const FileOptions no_device{.device = "no such device"};
    EXPECT_THROW(encode_files(at("in"), at("a.jph"), {}, no_device), UsageError);
    EXPECT_THROW(encode_files(at("in"), at("out"), {.quality = 0}, no_device), UsageError);
    EXPECT_THROW(encode_files(at("in"), at("out"), {}, {.jobs = 0}), UsageError);
    EXPECT_THROW(decode_files(at("in"), at("out"), {}, {.interleaved = true}), UsageError);
    EXPECT_THROW(transcode_files(at("in"), at("out"), {}, {.rate = {25, 1}}), UsageError);
    EXPECT_TRUE(fails(ErrorKind::unsupported, "not JPEG 2000",
                      [&] { decode_files(at("in/a.pgm"), at("a.png"), {}, no_device); }));
    EXPECT_EQ(listing("."), "in");
}

TEST_F(FileRuns, CallbacksRunOnTheCallingThreadAndProgressRises) {
    put("gaps/1.pgm", grey_square('a'));
    put("gaps/2.pgm", "bad");
    put("gaps/4.pgm", grey_square('b'));
    std::vector<FileProgress> steps;
    std::string warnings;
    const auto check_thread = [caller = std::this_thread::get_id()] { EXPECT_EQ(std::this_thread::get_id(), caller); };
    FileOptions options = on_test_device();
    options.on_progress = [&](const FileProgress& progress) {
        check_thread();
        steps.push_back(progress);
    };
    options.on_warning = [&](const std::string& file, const std::string& warning) { warnings += file + warning; };
    options.on_failure = [&](const FileFailure&) { check_thread(); };
    encode_files(at("gaps/%d.pgm"), at("out"), {}, options);

    EXPECT_EQ(warnings, at("gaps/%d.pgm") + "1 of the numbers from 1 to 4 have no file");
    ASSERT_GE(steps.size(), 2);
    EXPECT_TRUE(std::ranges::is_sorted(steps, {}, &FileProgress::done));
    EXPECT_EQ(steps.front().done(), 0);
    EXPECT_EQ(steps.front().expected, 3);
    EXPECT_EQ(std::ranges::count(steps, true, &FileProgress::finished), 1);
    EXPECT_TRUE(steps.back().finished && steps.back().frames == 2 && steps.back().failed == 1);
}

TEST_F(FileRuns, AStopRequestEndsAWaitForAPipeAndLeavesNoTemporaryFile) {
    put("clip.y4m", two_frames);
    encode_files(at("clip.y4m"), at("%d.jph"), {}, on_test_device());
    const auto pipe = open_pipe("pipe", get("0.jph") + get("1.jph"));
    fs::create_directory(at("out"));
    std::stop_source stop;
    FileOptions options = on_test_device({.stop = stop.get_token()});
    options.on_progress = [&](const FileProgress& progress) {
        if (progress.frames == 0) return;
        EXPECT_TRUE(listing("out").ends_with(".tmp"));
        stop.request_stop();
    };
    EXPECT_TRUE(fails(ErrorKind::cancelled, "", [&] { decode_files(at("pipe"), at("out/a.y4m"), {}, options); }));
    EXPECT_EQ(listing("out"), "");
}

TEST_F(FileRuns, AStopRequestEndsAWaitForAPipesWriter) {
    ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
    std::stop_source stop;
    const std::jthread later([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        stop.request_stop();
    });
    const FileOptions options{.stop = stop.get_token()};
    EXPECT_TRUE(fails(ErrorKind::cancelled, "", [&] { encode_files(at("pipe"), at("out/"), {}, options); }));
    EXPECT_TRUE(fails(ErrorKind::cancelled, "", [&] { encode_files(at("in"), at("out/"), {}, options); }));
    EXPECT_EQ(listing("."), "in pipe");
}

TEST_F(FileRuns, AnExceptionFromACallbackStopsTheRunAndKeepsFinishedFiles) {
    const auto pipe = open_pipe("pipe", two_frames);
    FileOptions options = on_test_device();
    options.on_progress = [](const FileProgress& progress) {
        if (progress.frames == 2) throw std::out_of_range("enough");
    };
    EXPECT_THROW(encode_files(at("pipe"), at("out/%d.jph"), {}, options), std::out_of_range);
    EXPECT_EQ(listing("out"), "0.jph 1.jph");
}

TEST_F(FileRuns, ASequenceIsListedAndAClipIsWalked) {
    put("in/clip.y4m", two_frames);
    const InputList inputs = list_inputs(at("in"), {.pictures = true});
    ASSERT_EQ(inputs.files.size(), 4);
    ClipReader clip(inputs.files.back().path, {.pictures = true});
    EXPECT_EQ(clip.expected_frames(), 2);
    clip.skip();
    ASSERT_TRUE(clip.advance());
    ByteString samples(4);
    clip.take(nullptr).bytes->read(0, samples);
    EXPECT_EQ(samples, bytes_of("bbbb"));
    EXPECT_FALSE(clip.advance());
}

}  // namespace
}  // namespace pelwave::test
