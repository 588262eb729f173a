#include "forms.hpp"

#include <pelwave/frame_file.hpp>

namespace pelwave::test {
namespace {

using namespace std::string_view_literals;

Shape shape_in_a_file(Extent extent, const Format& sample, int components) {
    return components > 4 ? Shape{extent, sample, components}
                          : Shape{extent, Format(sample.type(), components, sample.bits())};
}

Shape random_shape_for(PictureForm form, Random& random) {
    const Extent extent{random.size(1, 40), random.size(1, 40)};
    const Format floats(random.one_in(2) ? SampleType::f16 : SampleType::f32);
    const Format integers = Format::integer(random.small(1, 32), random.one_in(2));
    switch (form) {
        case PictureForm::pgx: return {extent, integers};
        case PictureForm::pfm: return {extent, Format(SampleType::f32, random.one_in(2) ? 1 : 3)};
        case PictureForm::pam: return shape_in_a_file(extent, Format::integer(random.small(1, 16)), random.small(1, 7));
        case PictureForm::exr:
            return shape_in_a_file(extent, random.one_in(3) ? Format(SampleType::u32) : floats, random.small(1, 12));
        case PictureForm::tiff:
            return shape_in_a_file(extent, random.one_in(4) ? floats : integers, random.small(1, 7));
        default: return shape_in_a_file(extent, Format::integer(random.small(1, 16)), random.small(1, 4));
    }
}

TEST(PictureRows, ComeBackInAnyPiecesWithEveryBit) {
    NEEDS_TIFF_AND_EXR();
    Random random(3);
    for (int round = 0; round < 400; ++round) {
        const PictureForm form = std::array{PictureForm::png, PictureForm::pgx,  PictureForm::pam,
                                            PictureForm::pfm, PictureForm::tiff, PictureForm::exr}[round % 6];
        const Shape shape = random_shape_for(form, random);
        const auto [width, height, _] = shape.extent;
        const HostImage picture = noise_picture(shape, random);
        const auto in_pieces = [&, w = width, h = height](const std::function<void(const Box&)>& use) {
            for (std::size_t y = 0, rows = 0; y < h; y += rows)
                use({0, y, w, rows = random.size(1, static_cast<int>(h - y))});
        };
        MemoryFile file;
        file.is_pipe = random.one_in(2);
        const auto writer = create_picture(shape, form, file);
        in_pieces([&](const Box& box) { writer->write_rows(picture.view().crop(box)); });
        writer->finish();

        const MemorySource source(file.bytes);
        const auto reader = open_picture(source);
        const HostImage back(shape);
        in_pieces([&](const Box& box) { reader->read_rows(back.view().crop(box)); });
        ASSERT_TRUE(same_bits(picture, back)) << round << ": " << to_string(shape);
        EXPECT_EQ(reader->warnings(), std::vector<std::string>()) << round;
        EXPECT_EQ(reader->shape() != shape, bool(mention(check_writable(shape, form), "are stored unscaled"))) << round;
    }
}

TEST(PictureRows, TakeViewsInPlanesUpsideDownOrOfAWiderTypeAndNoOthers) {
    Random random(4);
    const HostImage planes = noise_picture({{5, 4}, Format(SampleType::u16, 1, 8), 3}, random);
    const ByteString file = written(planes.view().upside_down(), PictureForm::png);
    const MemorySource source(file);
    const auto reader = open_picture(source);
    const HostImage back({{5, 4}, Format(), 3});
    EXPECT_TRUE(fails(ErrorKind::argument, "cannot be the rows", [&] { reader->read_rows(planes.view()); }));
    reader->read_rows(back.view().upside_down());
    EXPECT_TRUE(agree(planes.view(), back.view()));
    EXPECT_TRUE(fails(ErrorKind::argument, "from 4 on", [&] { reader->read_rows(back.view()); }));
    MemoryFile unfinished;
    EXPECT_TRUE(fails(ErrorKind::argument, "0 of the picture's 4",
                      [&] { create_picture(back.shape(), PictureForm::ppm, unfinished)->finish(); }));
}

struct CountingSource final : Source {
    explicit CountingSource(ByteSpan bytes) : whole(bytes) {}
    [[nodiscard]] std::uint64_t size() const override { return whole.size(); }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        taken += target.size();
        whole.read(offset, target);
    }

    MemorySource whole;
    mutable std::size_t taken = 0;
};

TEST(PictureRows, AreWrittenAndReadAsTheyCome) {
    NEEDS_TIFF_AND_EXR();
    Random random(5);
    for (const PictureForm form :
         {PictureForm::png, PictureForm::pam, PictureForm::pfm, PictureForm::tiff, PictureForm::exr}) {
        const bool needs_floats = form == PictureForm::pfm || form == PictureForm::exr;
        // PNG holds 1 MiB of rows for each core.
        const std::size_t height = 768 + (form == PictureForm::png ? 512 * host_threads() : 0);
        const HostImage picture =
            noise_picture({{512, height}, needs_floats ? Format(SampleType::f32) : Format(SampleType::u16, 2)}, random);
        MemoryFile file;
        const auto writer = create_picture(picture.shape(), form, file);
        writer->write_rows(picture.view().crop({0, 0, 512, height - 1}));
        EXPECT_GE(file.bytes.size(), 1U << 20);
        writer->write_rows(picture.view().crop({0, height - 1, 512, 1}));
        writer->finish();
        EXPECT_TRUE(same_bits(picture, read_back(file.bytes).pixels));
        const CountingSource source(file.bytes);
        open_picture(source)->read_rows(picture.view().crop({0, 0, 512, 1}));
        EXPECT_LT(source.taken, file.bytes.size() / 4);
    }
}

TEST(PictureRows, AFailingSinksOwnErrorComesThrough) {
    NEEDS_TIFF_AND_EXR();
    struct FullDisk final : Sink {
        void write(ByteSpan /*bytes*/) override { throw Error(ErrorKind::file, "the disk is full"); }
        [[nodiscard]] bool can_overwrite() const override { return true; }
    } disk;
    Random random(6);
    for (const std::size_t height : {1, 600}) {
        const HostImage picture = noise_picture({{512, height}, Format(SampleType::f32)}, random);
        for (const PictureForm form : {PictureForm::png, PictureForm::tiff, PictureForm::exr}) {
            const HostView rows =
                form == PictureForm::png ? picture.view().as(Format(SampleType::u8, 4)) : picture.view();
            EXPECT_TRUE(fails(ErrorKind::file, "the disk is full", [&] { write_picture(rows, form, disk); }));
        }
    }
}

std::vector<double> values_in(std::string_view file) {
    return samples_of(read_back(as_byte_span(file)).pixels.view());
}

TEST(RasterFiles, AsOtherWritersSaveThemAreTheCleanFile) {
    for (const std::string_view file :
         {"PG ML -12 2 1\n\x00\x0A\xFF\xFD"sv, "PG LM - 12  2 1\r\n\x0A\x00\xFD\xFF"sv, "PG ML-5 2 1 \n\x0A\xFD"sv,
          "PG ML -32 2 1\n\0\0\0\x0A\xFF\xFF\xFF\xFD"sv, "Pf\n1 2\n1.0\n\xC0\x40\0\0\x41\x20\0\0"sv,
          "Pf\r\n2 1\r\n-1.000000e+00\r\n\0\0\x20\x41\0\0\x40\xC0"sv}) {
        EXPECT_EQ(values_in(file), (std::vector<double>{10, -3})) << file;
    }
    for (
        const std::string_view file :
        {"PG ML 8 2 1\n\n "sv, "PG LM + 8 2 1\r\n\n "sv, "P7\nWIDTH 2\nHEIGHT 1\nDEPTH 1\nMAXVAL 255\nENDHDR\n\n "sv,
         "P7\r\n# two\r\nTUPLTYPE GRAYSCALE_ALPHA \r\nDEPTH 2\r\nMAXVAL 63\r\nHEIGHT 1\r\nWIDTH 1\r\nENDHDR\r\n\n "sv}) {
        EXPECT_EQ(values_in(file), (std::vector<double>{10, 32})) << file;
        EXPECT_TRUE(read_back(as_byte_span(file)).warnings.empty()) << file;
    }
    EXPECT_TRUE(mention(read_back(as_byte_span("Pf 1 1 -2.5 abcd")).warnings, "the scale 2.5"));
}

TEST(RasterFiles, FaultsAreNamed) {
    const auto is_refused = [](ErrorKind kind, const std::string& words, std::string_view file) {
        return fails(kind, words, [&] { values_in(file); });
    };
    EXPECT_TRUE(is_refused(ErrorKind::corrupt, "(1, 0) is -9", "PG ML -4 2 1\n\x07\xF7"));
    EXPECT_TRUE(is_refused(ErrorKind::unsupported, "33 bits", "PG ML +33 1 1\n12345678"));
    EXPECT_TRUE(is_refused(ErrorKind::corrupt, "neither ML nor LM", "PG +8 1 1\na"));
    EXPECT_TRUE(is_refused(ErrorKind::corrupt, "the scale", "PF\n1 1\n0\n123456789012"));
    EXPECT_TRUE(is_refused(ErrorKind::corrupt, "no depth", "P7\nWIDTH 1\nHEIGHT 1\nMAXVAL 255\nENDHDR\na"));
    EXPECT_TRUE(is_refused(ErrorKind::cut_short, "too few",
                           "P7\nWIDTH 4294967295\nHEIGHT 1\nDEPTH 4294967295\nMAXVAL 9\nENDHDR\na"));
    EXPECT_TRUE(is_refused(ErrorKind::limit, "16385 components",
                           "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 16385\nMAXVAL 255\nENDHDR\n" + std::string(16385, 'a')));
}

std::vector<ByteString> sound_files(Random& random) {
    const HostImage grey = noise_picture({{3, 2}, Format::integer(10)}, random);
    const HostImage floats = noise_picture({{3, 2}, rgb32f}, random);
    const FrameFile dpx = dpx_file({.extent = {3, 2}, .components = 3, .bits = 10});
    return {written(grey.view(), PictureForm::ppm),
            written(grey.view(), PictureForm::pam),
            written(grey.view(), PictureForm::pgx),
            written(grey.view(), PictureForm::png),
            written(grey.view(), PictureForm::tiff),
            written(floats.view(), PictureForm::pfm),
            bytes_of("P2 2 2 9 # plain\n1 2 3 4"),
            bytes_of("P4 9 2 abcd"),
            bytes_of(dpx.header + std::string(dpx.layout.bytes(), 'a')),
            bytes_of("YUV4MPEG2 W3 H2 F25:1 It C420p10\nFRAME\n01234567890123456789")};
}

TEST(DamagedFiles, GiveAPictureOrAnErrorOfOneLine) {
    NEEDS_TIFF_AND_EXR();
    const TemporaryFolder folder;
    Random random(7);
    for (const ByteString& sound : sound_files(random)) {
        int refused = 0;
        for (int round = 0; round < 400; ++round) {
            ByteString file = sound;
            // Of a DPX header, the fields that matter lie here.
            const bool aims = file.size() > 2000 && !random.one_in(4);
            for (int changes = random.small(1, 3); changes > 0; --changes) {
                const std::size_t place =
                    aims ? random.size(768, 815) : random.size(0, static_cast<int>(file.size()) - 1);
                file[place] = random.one_in(2) ? random.small('0', '9') : random.small(0, 255);
            }
            if (random.one_in(5)) file.resize(random.size(0, static_cast<int>(file.size())));
            try {
                if (sound[0] != 'Y') {
                    read_back(file);
                    continue;
                }
                write_file(folder / "a.y4m", file);
                Y4mReader clip(folder / "a.y4m");
                for (ByteString frame(clip.layout().bytes()); clip.read(frame);) continue;
            } catch (const Error& error) {
                ASSERT_EQ(std::string_view(error.what()).find('\n'), std::string_view::npos) << error.what();
                ++refused;
            }
        }
        EXPECT_GT(refused, 40) << std::string(sound.begin(), sound.begin() + 2);
    }
}

}  // namespace
}  // namespace pelwave::test
