#include <pelwave/frame_file.hpp>
#include <pelwave/picture_file.hpp>
#include <pelwave/stream.hpp>
#include <pelwave/y4m.hpp>

#include "common.hpp"

namespace released {
namespace {

TEST(ReleasedStreams, Sources) {
    const Folder folder;
    const ByteSpan bytes = as_byte_span("abcdef");
    const MemorySource memory(bytes);
    const FileSource file(folder.put("a", "abcdef"));
    for (const Source* source : std::array<const Source*, 2>{&memory, &file}) {
        ByteVector part(2);
        source->read(3, part);
        EXPECT_EQ(text_of(part), "de");
        EXPECT_EQ(source->size(), 6U);
    }
    EXPECT_EQ(memory.memory().data(), bytes.data());
    EXPECT_TRUE(VectorSource(bytes).memory().empty());
    EXPECT_EQ(failure_of([&] { return FileSource(folder.path / "missing").size(); }), ErrorKind::file);

    InputStream stream(folder.path / "a");
    EXPECT_EQ(stream.peek(2) + stream.peek(2, 5), "abf");
    EXPECT_EQ(stream.peek_number(2, 1), 0x6263U);
    EXPECT_EQ(stream.skip(2), 2U);
    EXPECT_EQ(stream.available(10), 4U);
    ByteVector rest(5, '.');
    EXPECT_EQ(stream.read(rest), 4U);
    EXPECT_EQ(text_of(rest), "cdef.");
    EXPECT_EQ(stream.position(), 6U);
    const std::shared_ptr<const FileSource>& regular = stream.file();
    EXPECT_EQ(regular->size(), 6U);
}

TEST(ReleasedStreams, Sinks) {
    const Folder folder;
    const std::filesystem::path path = folder.put("a", "old");
    FileSink(path).write(as_byte_span("dropped"));
    FileSink sink(path);
    sink.write(as_byte_span("now"));
    ASSERT_TRUE(sink.can_overwrite());
    sink.overwrite(1, as_byte_span("e"));
    sink.close();
    EXPECT_EQ(text_in(path), "old");
    sink.commit();
    EXPECT_EQ(text_in(path), "new");

    VectorSink plain;
    EXPECT_FALSE(plain.can_overwrite());
    EXPECT_TRUE(failure_of([&] { plain.overwrite(0, as_byte_span("a")); }));

    testing::internal::CaptureStdout();
    StandardOutput().write(as_byte_span("out"));
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "out");
}

TEST(ReleasedPictureFiles, EveryFormComesBack) {
    using enum PictureForm;
    const HostImage rgb = ramp(), grey = ramp(grey_shape);
    const std::vector<float> values{0.5, -1, 3, 4};
    const HostView floats = view(values, {2, 2});
    for (const auto& [name, form, picture] :
         std::vector<std::tuple<std::string, PictureForm, HostView>>{{"a.PNG", png, rgb.view()},
                                                                     {"a.pgm", pgm, grey.view()},
                                                                     {"a.ppm", ppm, rgb.view()},
                                                                     {"a.pnm", pnm, rgb.view()},
                                                                     {"a.pgx", pgx, grey.view()},
                                                                     {"a.pam", pam, rgb.view()},
                                                                     {"a.pfm", pfm, floats},
                                                                     {"a.tif", tiff, rgb.view()},
                                                                     {"a.exr", exr, floats}}) {
        SCOPED_TRACE(name);
        EXPECT_EQ(picture_form(name), form);
        EXPECT_TRUE(check_writable(picture.shape(), form).empty());
        VectorSink sink;
        write_picture(picture, form, sink);
        const LoadedPicture loaded = read_picture(MemorySource(sink.bytes));
        EXPECT_EQ(samples(loaded.pixels), samples(picture));
        EXPECT_TRUE(loaded.warnings.empty());
    }
    EXPECT_EQ(lower_case_extension("a.b.TIF"), ".tif");
    EXPECT_TRUE(failure_of([] { return picture_form("a.txt"); }));
    EXPECT_TRUE(failure_of([] { return check_writable(rgb_shape, pgm); }));
    EXPECT_FALSE(check_writable(rgb_shape, ppm, {.xmp = "<x/>"}).empty());
}

TEST(ReleasedPictureFiles, GoByRowsWithTheirMetadata) {
    const LoadedPicture wanted{.pixels = ramp(), .warnings = {}, .metadata = {.xmp = "<x/>"}};
    const Box top{0, 0, size.width, 5}, bottom{0, 5, size.width, size.height - 5};
    VectorSink by_rows, whole, plain;
    const std::unique_ptr<PictureWriter> writer = create_picture(rgb_shape, PictureForm::png, by_rows, wanted.metadata);
    for (const Box& box : {top, bottom}) writer->write_rows(wanted.pixels.view().crop(box));
    writer->finish();
    write_picture(wanted.pixels.view(), PictureForm::tiff, whole, wanted.metadata);

    for (const VectorSink& sink : {by_rows, whole}) {
        const std::shared_ptr<const Source> source = with_page_index(std::make_shared<VectorSource>(sink.bytes));
        EXPECT_EQ(page_count(*source), 1U);
        const std::unique_ptr<PictureReader> reader = open_picture(*source);
        const HostImage back = blank(reader->shape());
        for (const Box& box : {top, bottom}) reader->read_rows(back.view().crop(box));
        EXPECT_EQ(samples(back), samples(wanted.pixels));
        EXPECT_EQ(reader->metadata().xmp, wanted.metadata.xmp);
        EXPECT_EQ(reader->warnings(), wanted.warnings);
        EXPECT_EQ(read_picture(*source, 0).metadata, reader->metadata());
        EXPECT_TRUE(failure_of([&] { return open_picture(*source, 1); }));
    }

    const std::unique_ptr<PictureWriter> ppm = create_picture(rgb_shape, PictureForm::ppm, plain);
    ppm->write_rows(wanted.pixels.view());
    ppm->finish();
    const Folder folder;
    InputStream stream(folder.put("two", text_of(plain.bytes) + text_of(plain.bytes)));
    EXPECT_EQ(next_picture_length(stream), plain.bytes.size());
}

struct OwnReader : PictureReader {
    OwnReader() {
        shape_ = grey_shape;
        metadata_.xmp = "own";
        warnings_.emplace_back("odd");
    }
    void read_row(std::size_t y, std::span<std::uint8_t> row) override {
        for (std::size_t x = 0; x < row.size(); ++x) row[x] = ramp_at(x, y, 0);
    }
};

struct OwnWriter : PictureWriter {
    OwnWriter() : PictureWriter(grey_shape) {}
    void write_row(std::size_t /*y*/, ByteSpan row) override { sink.write(row); }
    void write_end() override { is_whole = sink.bytes.size() == shape_.packed_bytes(); }

    VectorSink sink;
    bool is_whole = false;
};

TEST(ReleasedPictureFiles, UsersDeriveTheirOwn) {
    OwnReader reader;
    OwnWriter writer;
    const HostImage picture = blank(reader.shape());
    reader.read_rows(picture.view());
    writer.write_rows(picture.view());
    writer.finish();
    EXPECT_TRUE(writer.is_whole && reader.metadata().xmp == "own" && reader.warnings().size() == 1);
    EXPECT_EQ(writer.sink.bytes, bytes_of(ramp(grey_shape)));
}

TEST(ReleasedPictureFiles, FramesLieAfterTheirHeaders) {
    const FrameLayout layout = layout_of(rgb_shape);
    const FrameFile own{.header = "P6\n32 24\n255\n", .layout = layout};
    for (const FrameFile& file : {own, pnm_file(layout), dpx_file(layout), dpx_file(layout, false, {24, 1})}) {
        const VectorSource source(as_byte_span(file.header + text_of(bytes_of(ramp()))));
        const StoredFrame wanted{.layout = file.layout, .offset = file.header.size(), .warnings = {}};
        const std::optional<StoredFrame> found = find_stored_frame(source);
        ASSERT_TRUE(found);
        EXPECT_EQ(found->layout.plain(), wanted.layout.plain());
        EXPECT_EQ(std::tie(found->offset, found->warnings), std::tie(wanted.offset, wanted.warnings));
        EXPECT_EQ(samples(read_picture(source).pixels), samples(ramp()));
    }
}

TEST(ReleasedPictureFiles, Y4m) {
    using enum Interlacing;
    EXPECT_TRUE(all_differ(to_string(unknown), to_string(progressive), to_string(top_first), to_string(bottom_first),
                           to_string(mixed)));
    const FrameLayout layout{.extent = {2, 2}, .components = 3, .is_ycbcr = true, .chroma_spacing = {2, 1}};
    const VideoTags tags{.rate = Ratio{.numerator = 25, .denominator = 2},
                         .interlacing = bottom_first,
                         .pixel_aspect = {1, 1},
                         .chroma = "422",
                         .extensions = {"XCOLORRANGE=FULL"}};
    EXPECT_TRUE(tags.rate.is_known() && !Ratio().is_known() && tags.rate.value() == 12.5);
    EXPECT_EQ(y4m_chroma(layout), "422");
    EXPECT_EQ(y4m_frame_mark, "FRAME\n");
    EXPECT_EQ(video_comment(tags), "Video: F25:2 Ib A1:1 C422 XCOLORRANGE=FULL");
    EXPECT_EQ(video_comment({}), "");
    EXPECT_FALSE(find_video_comment({"Another comment"}));

    const Folder folder;
    const std::filesystem::path path = folder.put("a.y4m", y4m_header(layout, tags) + "FRAME\n12345678");
    Y4mReader clip(path);
    EXPECT_EQ(clip.layout(), layout);
    EXPECT_EQ(video_comment(clip.tags()), video_comment(tags));
    ByteVector frame(layout.bytes());
    EXPECT_TRUE(clip.read(frame));
    EXPECT_EQ(text_of(frame), "12345678");
    EXPECT_FALSE(clip.read(frame));

    const auto stream = std::make_shared<InputStream>(path);
    EXPECT_TRUE(is_y4m(*stream));
    EXPECT_TRUE(Y4mReader(stream).find_frame());
    EXPECT_EQ(stream->peek(9), "12345678");
}

}  // namespace
}  // namespace released
