#include <pelwave/pelwave.h>

#include <algorithm>
#include <cstring>

#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

template <typename Struct>
Struct sized() {
    Struct value{};
    value.size = sizeof value;
    return value;
}

int append_to_bytes(void* user, const void* bytes, std::size_t count) {
    auto& file = *static_cast<ByteString*>(user);
    file.insert(file.end(), static_cast<const std::uint8_t*>(bytes), static_cast<const std::uint8_t*>(bytes) + count);
    return 0;
}

PelwavePlane plane_of(const HostImage& picture) {
    const auto& [extent, format, planes, dimensions] = picture.shape();
    return {picture.bytes().data(),
            0,
            static_cast<std::uint32_t>(extent.width),
            static_cast<std::uint32_t>(extent.height),
            format.type() == SampleType::u8 ? PELWAVE_U8 : PELWAVE_U16,
            static_cast<std::uint32_t>(format.channels()),
            static_cast<std::uint32_t>(format.bits()),
            1,
            1};
}

testing::AssertionResult fails_with(PelwaveStatus expected, std::string_view words, PelwaveStatus status) {
    if (status == expected && std::string_view(pelwave_error_message()).find(words) != std::string_view::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << status << ": " << pelwave_error_message();
}

class CApi : public testing::Test {
protected:
    using Info = std::unique_ptr<const PelwaveInfo, decltype(&pelwave_info_free)>;

    void SetUp() override { ASSERT_EQ(pelwave_open(nullptr, &context_), PELWAVE_OK); }

    void TearDown() override {
        std::ranges::for_each(readers_, pelwave_reader_close);
        pelwave_close(context_);
    }

    PelwaveStatus encode(const std::vector<PelwavePlane>& planes, const PelwaveEncodeOptions* options,
                         const PelwaveOutput& output) {
        auto job = sized<PelwaveEncodeJob>();
        job.planes = planes.data();
        job.plane_count = planes.size();
        job.output = &output;
        return pelwave_encode(context_, options, &job, 1, nullptr);
    }

    ByteString encoded(const std::vector<PelwavePlane>& planes, const PelwaveEncodeOptions* options = nullptr) {
        ByteString file;
        EXPECT_EQ(encode(planes, options, {sizeof(PelwaveOutput), nullptr, append_to_bytes, &file}), PELWAVE_OK)
            << pelwave_error_message();
        return file;
    }

    const PelwaveReader* open(const PelwaveInput& input) {
        EXPECT_EQ(pelwave_reader_open(&input, &readers_.emplace_back()), PELWAVE_OK) << pelwave_error_message();
        return readers_.back();
    }

    const PelwaveReader* open(const ByteString& file, std::uint32_t flags = 0) {
        auto input = sized<PelwaveInput>();
        input.bytes = file.data();
        input.length = file.size();
        input.flags = flags;
        return open(input);
    }

    static Info info_of(const PelwaveReader* reader, const PelwaveSelection* selection = nullptr) {
        const PelwaveInfo* info = nullptr;
        EXPECT_EQ(pelwave_info(reader, selection, &info), PELWAVE_OK) << pelwave_error_message();
        return {info, pelwave_info_free};
    }

    PelwaveStatus decode(const PelwaveReader* reader, const PelwavePlane& plane,
                         const PelwaveSelection* selection = nullptr, const PelwaveMonitor* monitor = nullptr) {
        PelwaveDecodeJob job{sizeof job, reader, selection, &plane, 1, PELWAVE_OK};
        return pelwave_decode(context_, &job, 1, monitor);
    }

    Random random_{1};
    const HostImage picture_ = make_picture({{301, 203}, Format(SampleType::u8, 3)}, Content::smooth, random_);
    const HostImage back_{picture_.shape()};
    PelwaveContext* context_ = nullptr;
    std::vector<PelwaveReader*> readers_;
    TemporaryFolder folder_;
};

TEST_F(CApi, OpenJpegReadsItsFileAndTheInfoGivesTheOptionsBack) {
    NEEDS_PROGRAM("opj_decompress");
    const std::array<PelwaveLayer, 2> layers{{{.bpp = 0.5, .psnr = 0}, {}}};
    const PelwaveSize precinct{64, 128};
    auto options = sized<PelwaveEncodeOptions>();
    options.coder = PELWAVE_CODER_PART1;
    options.format = PELWAVE_FORMAT_BOXES;
    options.flags = PELWAVE_SOP | PELWAVE_TLM;
    options.layers = layers.data();
    options.layer_count = layers.size();
    options.resolutions = 3;
    options.block = {32, 16};
    options.tile = {100, 90};
    options.precincts = &precinct;
    options.precinct_count = 1;
    options.order = PELWAVE_PCRL;
    options.x0 = 7;
    options.tile_x0 = 2;
    options.guard_bits = 3;
    options.comment = "Grüße";
    const std::string path = folder_ / "a.jp2";
    ASSERT_EQ(encode({plane_of(picture_)}, &options, {sizeof(PelwaveOutput), path.c_str(), nullptr, nullptr}),
              PELWAVE_OK);
    ASSERT_TRUE(succeeds({"opj_decompress", "-i", path, "-o", folder_ / "a.ppm"}));
    EXPECT_TRUE(agree(picture_.view(), load(folder_ / "a.ppm").view()));

    auto input = sized<PelwaveInput>();
    input.path = path.c_str();
    const Info info = info_of(open(input));
    const PelwaveCoding& coding = *info->codings[2];
    EXPECT_EQ((std::vector{info->width, info->x0, info->tile_x0, info->tile.height, info->layers, info->flags,
                           coding.resolutions, coding.block.height, coding.precincts[2].height, coding.guard_bits}),
              (std::vector<std::uint32_t>{301, 7, 2, 90, 2, options.flags, 3, 16, 128, 3}));
    EXPECT_EQ(std::tuple(info->format, info->coder, info->order, info->colour_space),
              std::tuple(options.format, options.coder, options.order, PELWAVE_SPACE_RGB));
    EXPECT_STREQ(info->comments[0], options.comment);
    EXPECT_STREQ(info->boxes[1]->type, "ftyp");
    EXPECT_EQ(info->warnings[0], nullptr);
}

TEST_F(CApi, ARegionComesThroughACallbackIntoBottomUpRowsWithGaps) {
    const HostImage large = make_picture({{1024, 1024}, Format(SampleType::u16, 1, 12)}, Content::noise, random_);
    auto options = sized<PelwaveEncodeOptions>();
    options.tile = {256, 256};
    struct Counted {
        ByteString file;
        std::size_t bytes_read = 0;
    } counted{encoded({plane_of(large)}, &options)};
    auto input = sized<PelwaveInput>();
    input.read = [](void* user, std::uint64_t offset, void* target, std::size_t count) {
        auto& own = *static_cast<Counted*>(user);
        std::memcpy(target, &own.file.at(offset), count);
        own.bytes_read += count;
        return 0;
    };
    input.user = &counted;
    input.length = counted.file.size();
    input.read_ahead = 1024;

    auto selection = sized<PelwaveSelection>();
    std::tie(selection.x, selection.y, selection.width, selection.height) = std::tuple(300, 600, 50, 40);
    const PelwaveReader* const reader = open(input);
    EXPECT_EQ(info_of(reader, &selection)->channels[0]->height, 40U);
    std::vector<std::uint16_t> rows(64 * 40, 0xFFFF);
    ASSERT_EQ(decode(reader, {&rows[64 * 39], -128, 50, 40, PELWAVE_U16, 1, 0, 0, 0}, &selection), PELWAVE_OK);
    EXPECT_EQ(samples_of(large.view().crop({300, 600, 50, 40})),
              samples_of(view(rows, {64, 40}).upside_down().crop({0, 0, 50, 40})));
    EXPECT_EQ(std::ranges::count(rows, 0xFFFF), 14 * 40);
    EXPECT_LT(counted.bytes_read, counted.file.size() / 8);
}

TEST_F(CApi, ABadJobFailsAloneAndTheMonitorHearsOfEach) {
    const ByteString file = encoded({plane_of(picture_)});
    const ByteString cut(file.begin(), file.end() - 300);
    const HostImage partial(picture_.shape());
    const std::array planes{plane_of(back_), plane_of(partial)};
    std::array<PelwaveDecodeJob, 4> jobs{
        {{sizeof jobs[0], open(cut), nullptr, &planes[1], 1, PELWAVE_OK},
         {sizeof jobs[0], nullptr, nullptr, &planes[1], 1, PELWAVE_OK},
         {sizeof jobs[0], open(file), nullptr, &planes[0], 1, PELWAVE_ERROR_FILE},
         {sizeof jobs[0], open(cut, PELWAVE_INPUT_PARTIAL), nullptr, &planes[1], 1, PELWAVE_OK}}};
    struct Heard {
        std::vector<std::pair<std::size_t, PelwaveStatus>> messages;
        double share = 0;
    } heard;
    const PelwaveMonitor monitor{sizeof monitor,
                                 [](void* user, std::size_t job, PelwaveStatus status, const char*) {
                                     static_cast<Heard*>(user)->messages.emplace_back(job, status);
                                 },
                                 [](void* user, double share) { static_cast<Heard*>(user)->share = share; }, &heard,
                                 nullptr};
    EXPECT_TRUE(
        fails_with(PELWAVE_ERROR_TRUNCATED, "cut short", pelwave_decode(context_, jobs.data(), jobs.size(), &monitor)));
    EXPECT_EQ((std::array{jobs[0].status, jobs[1].status, jobs[2].status, jobs[3].status}),
              (std::array{PELWAVE_ERROR_TRUNCATED, PELWAVE_ERROR_ARGUMENT, PELWAVE_OK, PELWAVE_OK}));
    EXPECT_EQ(heard.messages,
              (decltype(heard.messages){{0, PELWAVE_ERROR_TRUNCATED}, {1, PELWAVE_ERROR_ARGUMENT}, {3, PELWAVE_OK}}));
    EXPECT_EQ(heard.share, 1);
    EXPECT_TRUE(agree(picture_.view(), back_.view()));
}

TEST_F(CApi, TranscodingKeepsTheSamples) {
    NEEDS_PROGRAM("opj_decompress");
    auto lossy = sized<PelwaveEncodeOptions>();
    lossy.quality = 60;
    const ByteString ht = encoded({plane_of(picture_)}, &lossy);
    ByteString part1;
    const PelwaveOutput output{sizeof output, nullptr, append_to_bytes, &part1};
    const PelwaveTranscodeOptions options{sizeof options, PELWAVE_CODER_PART1, PELWAVE_FORMAT_BOXES};
    PelwaveTranscodeJob job{sizeof job, open(ht), &output, PELWAVE_OK, 0};
    ASSERT_EQ(pelwave_transcode(context_, &options, &job, 1, nullptr), PELWAVE_OK);
    EXPECT_EQ(info_of(open(part1))->coder, PELWAVE_CODER_PART1);
    write_file(folder_ / "a.jp2", part1);
    ASSERT_TRUE(succeeds({"opj_decompress", "-i", folder_ / "a.jp2", "-o", folder_ / "a.ppm"}));
    ASSERT_EQ(decode(job.reader, plane_of(back_)), PELWAVE_OK);
    EXPECT_TRUE(agree(back_.view(), load(folder_ / "a.ppm").view(), 1));
}

TEST_F(CApi, ACancelledCallLeavesTheContextUsable) {
    const ByteString file = encoded({plane_of(picture_)});
    PelwaveCancel* cancel = nullptr;
    ASSERT_EQ(pelwave_cancel_create(&cancel), PELWAVE_OK);
    const PelwaveMonitor monitor{sizeof monitor, nullptr, nullptr, nullptr, cancel};
    EXPECT_EQ(decode(open(file), plane_of(back_), nullptr, &monitor), PELWAVE_OK);
    pelwave_cancel_request(cancel);
    EXPECT_EQ(decode(open(file), plane_of(back_), nullptr, &monitor), PELWAVE_ERROR_CANCELLED);
    pelwave_cancel_free(cancel);
    EXPECT_EQ(decode(open(file), plane_of(back_)), PELWAVE_OK);
}

TEST_F(CApi, StructsOfOlderAndNewerVersionsWork) {
    const ByteString plain = encoded({plane_of(picture_)});
    auto older = sized<PelwaveEncodeOptions>();
    older.size = offsetof(PelwaveEncodeOptions, quality);
    older.quality = 10;
    EXPECT_EQ(encoded({plane_of(picture_)}, &older), plain);

    struct NewerJob {
        PelwaveDecodeJob known;
        std::uint64_t added;
    };
    const PelwavePlane plane = plane_of(back_);
    const PelwaveDecodeJob job{sizeof(NewerJob), open(plain), nullptr, &plane, 1, PELWAVE_OK};
    std::array<NewerJob, 2> jobs{{{job, 0}, {job, 1}}};
    EXPECT_TRUE(
        fails_with(PELWAVE_ERROR_UNSUPPORTED, "newer pelwave", pelwave_decode(context_, &jobs[0].known, 2, nullptr)));
    EXPECT_EQ(jobs[0].known.status, PELWAVE_OK);
    EXPECT_TRUE(agree(picture_.view(), back_.view()));
}

TEST_F(CApi, MistakesAndFailingCallbacksAreNamed) {
    PelwaveReader* reader = nullptr;
    PelwaveInput input{};
    EXPECT_TRUE(fails_with(PELWAVE_ERROR_ARGUMENT, "sizeof", pelwave_reader_open(&input, &reader)));
    input.size = sizeof input;
    EXPECT_TRUE(fails_with(PELWAVE_ERROR_ARGUMENT, "just one of", pelwave_reader_open(&input, &reader)));
    input.length = 100;
    input.read = [](void*, std::uint64_t, void*, std::size_t) { return 1; };
    EXPECT_TRUE(fails_with(PELWAVE_ERROR_FILE, "read callback", pelwave_reader_open(&input, &reader)));
    input.read = [](void*, std::uint64_t, void*, std::size_t) -> int { throw 1; };
    EXPECT_TRUE(fails_with(PELWAVE_ERROR_FILE, "exception", pelwave_reader_open(&input, &reader)));
    EXPECT_EQ(reader, nullptr);

    const PelwaveOutput full{sizeof full, nullptr, [](void*, const void*, std::size_t) { return 1; }, nullptr};
    EXPECT_TRUE(fails_with(PELWAVE_ERROR_FILE, "write callback", encode({plane_of(picture_)}, nullptr, full)));
    auto options = sized<PelwaveEncodeOptions>();
    options.profile = "dci-3k";
    EXPECT_TRUE(fails_with(PELWAVE_ERROR_ARGUMENT, "dci-2k", encode({plane_of(picture_)}, &options, full)));
    PelwavePlane narrow = plane_of(picture_);
    narrow.stride = 100;
    EXPECT_TRUE(fails_with(PELWAVE_ERROR_ARGUMENT, "pitch", encode({narrow}, nullptr, full)));

    auto settings = sized<PelwaveSettings>();
    settings.device = "no such device";
    PelwaveContext* other = nullptr;
    EXPECT_NE(pelwave_open(&settings, &other), PELWAVE_OK);
    EXPECT_EQ(other, nullptr);
}

TEST_F(CApi, TheExampleMakesAThumbnail) {
    NEEDS_SHARED();
    const fs::path example = fs::path(pelwave_command()).replace_filename("thumbnail");
    ASSERT_TRUE(succeeds({example, shared("data/conformance/jp2/file9.jp2"), folder_ / "a.jp2"}));
    const ByteString file = read_file(folder_ / "a.jp2");
    const Info info = info_of(open(file));
    EXPECT_EQ((std::array{info->width, info->height, info->channel_count}), (std::array{192U, 128U, 3U}));
}

}  // namespace
}  // namespace pelwave::test
