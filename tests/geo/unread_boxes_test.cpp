#include "geo/geo_files.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

class UnreadBoxes : public InFolder {
protected:
    /// A grey file with further boxes in its header box, and after its codestream.
    static std::string file_with(const std::string& in_header, const std::string& at_end) {
        Random random(4);
        const HostImage picture = make_picture({{8, 8}, Format()}, Content::noise, random);
        const Codestream stream = Encoder(device(), {.container = Container::bare}).encode(picture.view());
        const std::string header =
            boxed("ihdr", unhex("0000000800000008000107070000")) + boxed("colr", unhex("01000000000011"));
        return boxed("jP  ", "\r\n\x87\n") + boxed("ftyp", "jph " + unhex("00000000") + "jph ") +
               boxed("jp2h", header + in_header) + boxed("jp2c", {stream.bytes().begin(), stream.bytes().end()}) +
               at_end;
    }

    static FileInfo info_of(const std::string& file) { return inspect(MemorySource(as_byte_span(file))); }
};

TEST_F(UnreadBoxes, AreNamedInOneWarningByWhateverWritesAFile) {
    const std::string file =
        file_with(boxed("new\x1b", "?") + boxed("xml ", "<a/>"),
                  boxed("xml ", "<b/>") + boxed("uuid", std::string(16, '\x11')) + boxed("jp2i", "<c/>") +
                      boxed("asoc", boxed("lbl ", "d")) + boxed("free", "  "));
    const std::string names =
        "the box of type 'new?', 2 XML boxes, the UUID box (11111111-1111-1111-1111-111111111111), "
        "the IPR box, the label box";
    EXPECT_EQ(to_string(info_of(file).metadata), names + ", the association box");
    put("a.jph", file);
    for (const char* line :
         {"decode a.jph b.png", "decode a.jph b.tif", "decode a.jph b.pgm", "decode a.jph b.raw", "decode a.jph b.y4m",
          "decode a.jph b.pgx", "convert a.jph b.png", "convert a.jph b.raw", "transcode a.jph b.j2k"})
        EXPECT_TRUE(ends(0, names, fmt::format("pelwave {}", line)));
    ASSERT_TRUE(works("pelwave transcode a.jph c.jp2 2>&1 | (! grep warning)"));
    EXPECT_EQ(info_of(get("c.jp2")).metadata.unread, info_of(file).metadata.unread);

    std::vector<std::string> warnings;
    const Image picture = Decoder(device(), {.on_warning = [&](const std::string& line) { warnings.push_back(line); }})
                              .decode(as_byte_span(file));
    EXPECT_TRUE(warnings.empty());
    EXPECT_TRUE(any_says(
        Encoder(device(), {.container = Container::jph}).encode(picture, info_of(file).metadata).report.warnings,
        names));
}

TEST_F(UnreadBoxes, IncludeThoseThatRepeatWhatTheMetadataHoldsOnce) {
    const std::string xmp = boxed("uuid", unhex("be7acfcb97a942e89c71999491e3afac") + "<x/>");
    const auto resolutions = [](const char* display) {
        return boxed("res ", boxed("resc", unhex("00010001000100010303")) + boxed("resd", unhex(display)));
    };
    EXPECT_EQ(to_string(info_of(file_with(resolutions("00010001000100010303"), xmp)).metadata), "the resolution, XMP");
    EXPECT_EQ(to_string(info_of(file_with(resolutions("00010001000100010202"), xmp + xmp)).metadata),
              "the resolution, XMP, the display resolution box, the UUID box (be7acfcb-97a9-42e8-9c71-999491e3afac)");
    std::string many;
    for (int kind = 0; kind < 5000; ++kind) many += boxed(fmt::format("{:04}", kind), "");
    const std::vector<std::string> names = info_of(file_with("", many)).metadata.unread;
    EXPECT_EQ(names.size(), 17U);
    EXPECT_EQ(names.back(), "boxes of further kinds (4984)");
}

TEST_F(UnreadBoxes, HaveTheirXmlInUtf8) {
    for (const std::string& xml : {std::string("<a>é</a>\0", 10), unhex("fffe3c0061003e00e9003c002f0061003e00"),
                                   std::string("<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9</a>")})
        EXPECT_TRUE(info_of(file_with("", boxed("xml ", xml))).boxes.back().text.ends_with("<a>é</a>"));
}

TEST_F(UnreadBoxes, AndDamagedOnesNeverBlockThePicture) {
    EXPECT_TRUE(any_says(info_of(file_with(unhex("00000fff") + "cdef", "")).warnings, "damaged"));
    EXPECT_TRUE(info_of(file_with("", unhex("00"))).warnings.empty());
    std::string file = file_with("", "");
    file.replace(file.find("jp2c") - 4, 4, unhex("00000003"));
    EXPECT_TRUE(any_says(info_of(file).warnings, "read to the end"));
}

}  // namespace
}  // namespace pelwave::test
