#include "encoding.hpp"

namespace pelwave::test {
namespace {

/// Checks that rows are asked for in order, and counts the passes over them.
struct CountingReader {
    void operator()(std::size_t top, const WritableView& rows) {
        EXPECT_EQ(top, next % picture.shape().extent.height);
        passes += top == 0 ? 1 : 0;
        next = top + rows.shape().extent.height;
        most_rows = std::max(most_rows, rows.shape().extent.height);
        for (int plane = 0; plane < picture.shape().planes; ++plane) {
            for (std::size_t y = top; y < next; ++y) {
                std::copy_n(picture.row(y, plane), picture.shape().row_bytes(), rows.row(y - top, plane));
            }
        }
    }

    HostView picture;
    std::size_t next = 0;
    std::size_t most_rows = 0;
    int passes = 0;
};

constexpr std::uint64_t small_budget = 400'000;

const Device& small_device() {
    static const Device small = open_device({.memory_budget = small_budget});
    return small;
}

void expect_the_bytes_of_a_whole_encode(const Device& small) {
    const std::array shapes{Shape{{}, rgb_bytes}, Shape{{}, Format(SampleType::u16)}, Shape{{}, Format(), 5}};
    for (int round = 0; round < 48; ++round) {
        Random random(round);
        Shape shape = shapes.at(round % 4 == 0 ? random.size(0, 2) : 0);
        shape.extent =
            round % 8 == 7 ? Extent{random.size(1, 9), 3000} : Extent{random.size(1, 500), random.size(1, 250)};
        const HostImage picture = grainy_picture(shape, round);
        EncodeOptions options = random_part1_options(random);
        options.levels = random.small(0, 9);
        options.block = {std::size_t{4} << random.small(0, 3), std::size_t{4} << random.small(1, 3)};
        if (random.one_in(2)) options = {.levels = options.levels, .block = options.block, .tile = options.tile};
        if (round % 4 == 1) options.quality = 80;
        if (round % 4 == 2) options.bytes = 40'000;
        if (round % 4 == 3 && options.coder == BlockCoder::mq) options.layers = 3;
        SCOPED_TRACE(fmt::format("round {}: {}", round, to_string(shape)));

        CountingReader reader{picture.view()};
        MemoryFile file;
        const EncodeReport report = Encoder(small, options).encode(shape, std::ref(reader), file);
        EXPECT_TRUE(file.bytes == encoded(picture.view(), options));
        EXPECT_EQ(report.bytes, file.bytes.size());
        EXPECT_TRUE(reader.passes == 1 || options.bytes);
        EXPECT_LE(reader.most_rows * shape.extent.width, 40'000U);
    }
}

TEST(Strips, GiveTheBytesOfAWholeEncode) {
    expect_the_bytes_of_a_whole_encode(small_device());
}

// A GPU's kernels need more memory than a CPU's.
TEST(StripsByTeams, GiveTheBytesOfAWholeEncode) {
    expect_the_bytes_of_a_whole_encode(
        open_device({.memory_budget = small_budget, .teamwork = Teamwork::local_memory}));
}

TEST(Strips, TakeOverWhereAPictureInMemoryDoesNotFit) {
    const HostImage picture = grainy_picture({{400, 300}, rgb_bytes});
    const EncodeOptions options{.block = {16, 16}, .verify = true};
    const Codestream file = Encoder(small_device(), options).encode(picture.view().upside_down());
    EXPECT_TRUE(std::ranges::equal(file.bytes(), encoded(picture.view().upside_down(), options)));
    EXPECT_EQ(file.report.psnr, lossless_bpp);
}

TEST(Strips, VerifyingCatchesAFileThatDiffersBeforeAnyByteIsWritten) {
    const HostImage picture = grainy_picture({{90, 70}, rgb_bytes});
    CountingReader reader{picture.view()};
    const auto read_otherwise_later = [&](std::size_t top, const WritableView& rows) {
        reader(top, rows);
        if (reader.passes > 1 && reader.next == 70) rows.row(69 - top)[269] ^= std::byte{1};
    };
    MemoryFile file;
    EXPECT_TRUE(fails(ErrorKind::corrupt, "verifying failed", [&] {
        Encoder(device(), {.verify = true}).encode(picture.shape(), read_otherwise_later, file);
    }));
    EXPECT_TRUE(file.bytes.empty());
}

TEST(Strips, NameASampleBeyondItsDepth) {
    std::vector<std::uint16_t> samples(600 * 500, 7);
    samples[499 * 600 + 598] = 5000;
    EXPECT_TRUE(fails(ErrorKind::argument, "(598, 499) of component 0 is 5000", [&] {
        encoded(view(samples, {600, 500}, 1, 12), {.block = {16, 16}}, small_device());
    }));
}

class StripsCommand : public InFolder {
protected:
    void SetUp() override {
        Random random(1);
        save(make_picture({{1500, 1000}, rgb_bytes}, Content::noise, random).view(), folder_ / "in.ppm");
    }
};

TEST_F(StripsCommand, ReadsPicturesAndRawSamplesWithinTheBudget) {
    NEEDS_TIFF_AND_EXR();
    ASSERT_TRUE(works("pelwave convert in.ppm in.tif && pelwave encode in.tif whole.jph"));
    EXPECT_TRUE(ends(0, "verified: exact", "pelwave encode in.tif a.jph --memory 6M --verify && cmp a.jph whole.jph"));
    EXPECT_TRUE(works("pelwave encode in.ppm - --memory 6M | cmp - whole.jph"));
    const std::string raw = " --size 1500x500 --layout rgb --bits 16 --byte-order big";
    EXPECT_TRUE(works("tail -c 4500000 in.ppm > in.raw && pelwave encode in.raw whole.jhc" + raw +
                      " && pelwave encode in.raw a.jhc --memory 9M" + raw + " && cmp a.jhc whole.jhc"));
}

TEST_F(StripsCommand, AFailureOrAKillLeavesTheEarlierOutputAndNothingElse) {
    ASSERT_TRUE(works("mkdir out waiting && pelwave encode in.ppm out/a.jph --memory 6M && cp out/a.jph earlier"));
    const std::string again = "TMPDIR=$PWD/waiting pelwave encode in.ppm out/a.jph --memory 6M --levels 4";
    // The limit must leave room for the driver's own temporary files.
    EXPECT_TRUE(ends(1, "where coded blocks wait: File too large", "ulimit -f 4000 && " + again));
    EXPECT_TRUE(
        ends(1, "cut short", "head -c 4000000 in.ppm > cut.ppm && pelwave encode cut.ppm out/a.jph --memory 6M"));
    const auto signalled = [&](const std::string& signal) {
        return "{ " + again + " --psnr 50 & } && until [ $(ls -A out | wc -l) = 2 ]; do sleep 0.01; done; kill -" +
               signal + " $! && wait $!";
    };
    EXPECT_TRUE(ends(128 + 15, "", signalled("TERM")));
    EXPECT_EQ(listing("out"), "a.jph");
    EXPECT_TRUE(ends(128 + 9, "", signalled("KILL")));
    EXPECT_TRUE(works("cmp out/a.jph earlier && ! ls waiting | grep pelwave"));
}

}  // namespace
}  // namespace pelwave::test
