#include <cmath>
#include <utility>

#include "codestream/boxes.hpp"
#include "decode/boxes.hpp"

namespace pelwave::test {
namespace {

using namespace boxes;

TEST(BoxesKernels, APaletteGivesItsColumnsInTheirDefinedOrder) {
    // Three entries in columns of 8, 12 and signed 4 bits; an index past them takes the last.
    const ByteString header = colours(16) +
                              box("pclr",
                                  "000303070b83"
                                  "0a0100"
                                  "0f"
                                  "140200"
                                  "01"
                                  "1e0fff"
                                  "08") +
                              box("cmap",
                                  "00000100"
                                  "00000101"
                                  "00000102"
                                  "00000000") +
                              box("cdef",
                                  "0004"
                                  "000300010000"
                                  "000000000003"
                                  "000100000001"
                                  "000200000002");
    const ByteString file = file_of(header, row_stream(ByteString{2, 0, 1, 200}, 1));
    const Planes planes = decode_planes(MemorySource(file));
    ASSERT_EQ(planes.size(), 4U);
    EXPECT_EQ(planes[0].shape().format, Format::integer(12));
    EXPECT_EQ(samples_of(planes[0].view()), (Samples{4095, 256, 512, 4095}));
    EXPECT_EQ(samples_of(planes[1].view()), (Samples{-8, -1, 1, -8}));
    EXPECT_EQ(samples_of(planes[2].view()), (Samples{30, 10, 20, 30}));
    EXPECT_EQ(samples_of(planes[3].view()), (Samples{2, 0, 1, 200}));
    EXPECT_EQ(decoded_samples(file, {.colours = Colours::components}), (Samples{2, 0, 1, 200}));
    EXPECT_EQ(decoded_samples(file, {.region = Box{1, 0, 1, 1}, .colours = Colours::srgb}), (Samples{16, 119, 10, 0}));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "one by one", [&] { decoded_samples(file); }));
}

TEST(BoxesKernels, CinemasXyzBecomesSrgb) {
    // The white of D65 at 48 cd/m², and a fifth of that light, which is 124 in sRGB.
    std::vector<std::uint16_t> samples;
    for (const double light : {0.95047, 1.0, 1.08883, 0.95047 / 5, 1.0 / 5, 1.08883 / 5}) {
        samples.push_back(std::lround(4095 * std::pow(light * 48 / 52.37, 1 / 2.6)));
    }
    ByteString bytes = row_stream(samples, 3, 12);
    bytes[6] = 0;
    bytes[7] = 3;
    EXPECT_EQ(decoded_samples(bytes, {.colours = Colours::srgb}), (Samples{255, 255, 255, 124, 124, 124}));
}

TEST(Boxes, EveryColourSpaceIsFinishedAsSrgb) {
    EXPECT_EQ(finished(colours(17), row_stream(std::vector<std::uint16_t>{0, 2048, 4095}, 1, 12)),
              (Samples{0, 0, 0, 128, 128, 128, 255, 255, 255}));
    EXPECT_EQ(finished(colours(18), row_stream(ByteString{76, 85, 255, 90, 128, 128}, 3)),
              (Samples{254, 0, 0, 90, 90, 90}));
    EXPECT_EQ(finished(colours(12), row_stream(ByteString{255, 0, 51, 0, 0, 0, 0, 204}, 4)),
              (Samples{0, 255, 204, 51, 51, 51}));
    // Premultiplied alpha comes first here, and the grey is left undefined.
    EXPECT_EQ(finished(colours(17) + box("cdef",
                                         "0001"
                                         "000000020000"),
                       row_stream(ByteString{51, 20}, 2)),
              (Samples{100, 100, 100, 51}));
    EXPECT_EQ(finished(colours(14) + colours(17), row_stream(ByteString{7}, 1)), (Samples{7, 7, 7}));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "CIEJab", [] {
        finished(colours(19), row_stream(ByteString{1, 2, 3}, 3));
    }));
}

#if __has_include(<lcms2.h>)
TEST(BoxesKernels, APrintersProfileIsAppliedAsLittleCmsDoes) {
    cmsHPROFILE printer = cmsCreateProfilePlaceholder(nullptr);
    cmsSetProfileVersion(printer, 2.1);
    cmsSetDeviceClass(printer, cmsSigOutputClass);
    cmsSetColorSpace(printer, cmsSigCmykData);
    cmsSetPCS(printer, cmsSigLabData);
    cmsStage* grid = cmsStageAllocCLut16bit(nullptr, 2, 4, 3, nullptr);
    const auto ink_to_lab = [](const cmsUInt16Number* ink, cmsUInt16Number* lab, void*) {
        lab[0] = 62000 - (ink[0] + ink[1]) / 7 - ink[3] / 3;
        lab[1] = 32768 + (ink[1] - ink[0]) / 12;
        lab[2] = 32768 + (ink[2] - ink[0]) / 10;
        return 1;
    };
    cmsStageSampleCLut16bit(grid, ink_to_lab, nullptr, 0);
    cmsPipeline* steps = cmsPipelineAlloc(nullptr, 4, 3);
    cmsPipelineInsertStage(steps, cmsAT_END, grid);
    cmsWriteTag(printer, cmsSigAToB0Tag, steps);
    ByteString profile(4096);
    cmsUInt32Number size = profile.size();
    ASSERT_TRUE(cmsSaveProfileToMem(printer, profile.data(), &size));
    profile.resize(size);

    Random random(3);
    ByteString inks(4 * 40);
    for (std::uint8_t& ink : inks) ink = random.small(0, 200);
    ByteString expected(3 * 40);
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    cmsHTRANSFORM transform =
        cmsCreateTransform(printer, TYPE_CMYK_8, srgb, TYPE_RGB_8, INTENT_PERCEPTUAL, cmsFLAGS_NOOPTIMIZE);
    cmsDoTransform(transform, inks.data(), expected.data(), 40);
    cmsDeleteTransform(transform);
    cmsPipelineFree(steps);
    for (cmsHPROFILE opened : {printer, srgb}) cmsCloseProfile(opened);
    const ByteString file = file_of(box("colr", from_hex("030000") + profile), row_stream(inks, 4));
    EXPECT_TRUE(agree(view(expected, {40, 1}, 3),
                      download(Decoder(device(), {.colours = Colours::srgb}).decode(file)).view(), 2));
}
#endif

TEST(Boxes, LongLengthsAndBoxesAfterTheCodestreamAreRead) {
    const ByteString codestream = row_stream(ByteString{5, 6}, 1);
    const auto long_box = [](const std::string& type, const ByteString& content) {
        return from_hex("00000001") + bytes_of(type) + from_hex(fmt::format("{:016x}", content.size() + 16)) + content;
    };
    const ByteString file = start_of_file(colours(17) + box("res ", box("resd", "000300010001000202ff"))) +
                            long_box("jp2c", codestream) +
                            long_box("asoc", box("lbl ", bytes_of("gml")) + box("xml ", bytes_of("<a/>"))) +
                            box("uuid", from_hex("be7acfcb97a942e89c71999491e3afac") + bytes_of("<x/>"));
    const FileInfo info = inspect(MemorySource(file));
    EXPECT_EQ(info.metadata, (Metadata{.colour_space = ColourSpace::grey,
                                       .resolution = Resolution{0.05, 300},
                                       .xmp = "<x/>",
                                       .unread = {"the label box", "the XML box", "the association box"}}));
    ASSERT_EQ(info.boxes.size(), 11U);
    EXPECT_EQ(info.boxes[9].text, "<a/>");
    EXPECT_EQ(info.boxes[9].depth, 1);
    EXPECT_EQ(info.boxes[10].text, "be7acfcb-97a9-42e8-9c71-999491e3afac");
    EXPECT_TRUE(info.warnings.empty());
    EXPECT_EQ(decoded_samples(file), (Samples{5, 6}));
}

TEST(Boxes, ThatAreWrongButHarmlessGiveAWarning) {
    const ByteString codestream = row_stream(ByteString{5, 6}, 1);
    const std::vector<std::pair<ByteString, std::string>> cases{
        {file_of(box("ihdr", "0000000900000009000107070000"), codestream), "another size"},
        {start_of_file({}) + from_hex("00000010") + bytes_of("jp2c") + codestream, "longer than its box"},
        {start_of_file({}) + box("asoc", "0000") + box("jp2c", codestream), "damaged"},
        {file_of(box("res ", box("resc", "0001")), codestream), "damaged"},
        {file_of({}, codestream) + ByteString(3), "not whole boxes"},
        {file_of({}, codestream) + box("jp2c", codestream), "first of 2"},
        {file_of(box("pclr", "0001010709"), codestream), "palette"}};
    for (const auto& [file, words] : cases) {
        Warnings warnings;
        EXPECT_EQ(decoded_samples(file, {.on_warning = warnings.listener()}), (Samples{5, 6}));
        EXPECT_TRUE(warnings.say(words)) << words << " in " << warnings.text;
    }
}

TEST(Boxes, ThatAreWrongOrPastALimitAreNamed) {
    const ByteString codestream = stream_without_blocks([](auto&) {});
    const auto refused = [&](ErrorKind kind, const std::string& words, const ByteString& file) {
        return fails(kind, words, [&] { inspect(MemorySource(file)); });
    };
    EXPECT_TRUE(refused(ErrorKind::unsupported, "Motion", box("jP  ", "0d0a870a") + box("ftyp", bytes_of("mjp2"))));
    EXPECT_TRUE(refused(ErrorKind::unsupported, "fragmented", start_of_file({}) + box("ftbl", "")));
    ByteString nest;
    for (int depth = 0; depth < 20; ++depth) nest = box("asoc", nest);
    const ByteString deep = file_of({}, codestream) + nest;
    EXPECT_TRUE(refused(ErrorKind::limit, "limits.box_depth", deep));
    EXPECT_EQ(inspect(MemorySource(deep), {.box_depth = 19}).boxes.back().depth, 19);
    EXPECT_TRUE(fails(ErrorKind::limit, "limits.boxes", [&] { inspect(MemorySource(deep), {.boxes = 5}); }));
}

TEST(Boxes, ThatWeWriteReadBackWithTheirMetadata) {
    const ByteString codestream = stream_without_blocks([](detail::Parameters& p) { p.size.components[1].bits = 1; });
    const detail::ImageSize size{0, {0, 0, 64, 64}, {}, {{8}, {1}, {8}}};
    for (const double dots_per_inch : {72.0, 300.0, 2400.0, 1 / 3.0, 1e-9}) {
        Metadata metadata{
            ColourSpace::grey, {},    Alpha::premultiplied, Resolution{dots_per_inch / 0.0254, 4000}, "<x/>",
            {'I', 'I', 42, 0}, {1, 2}};
        ByteString file;
        detail::put_boxes(file, size, Container::jp2, metadata);
        detail::set_codestream_length(file, file.size(), codestream.size());
        Metadata read = inspect(MemorySource(file + codestream)).metadata;
        const Resolution resolution = std::exchange(read.resolution, metadata.resolution).value_or(Resolution());
        EXPECT_EQ(read, metadata);
        EXPECT_NEAR(resolution.x * 0.0254 / dots_per_inch, 1, dots_per_inch >= 1 ? 1e-12 : 1e-4);
        EXPECT_DOUBLE_EQ(resolution.y, 4000);
    }
}

}  // namespace
}  // namespace pelwave::test
