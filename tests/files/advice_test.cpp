#include <fmt/core.h>

#include <pelwave/files.hpp>

#include "support/command.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

class Advice : public InFolder {};

TEST_F(Advice, TheLibraryNamesItsOptionAndTheCommandItsFlag) {
    put("a.y4m", "YUV4MPEG2 W2 H2 C420\nFRAME\naaaaaa");
    ASSERT_TRUE(works("pelwave encode a.y4m a.jph && head -c -3 a.jph >b.jph"));
    const auto failure = [&](const std::string& input, const DecodeOptions& decoding) {
        const FileReport report = decode_files(folder_ / input, folder_ / "a.png", decoding);
        if (!report.failures.empty()) throw Error(report.failures[0].error);
    };
    EXPECT_TRUE(fails(ErrorKind::unsupported, "colours=srgb makes RGB of it", [&] { failure("a.jph", {}); }));
    EXPECT_TRUE(ends(1, "and --srgb makes RGB of it), and the picture is 2x2", "pelwave decode a.jph a.png"));
    EXPECT_TRUE(fails(ErrorKind::cut_short, "the option partial", [&] { failure("b.jph", {}); }));
    EXPECT_TRUE(ends(1, "; --partial decodes what there is\"", "pelwave decode . out --json"));
    EXPECT_TRUE(fails(ErrorKind::limit, "(limits.box_depth)", [&] { failure("a.jph", {.limits = {.box_depth = 0}}); }));
    for (const std::string limit :
         {"samples", "tiles", "components", "resolutions", "precincts", "blocks", "packets", "boxes", "box-depth"}) {
        EXPECT_TRUE(ends(1, "(--max-" + limit + ")", "pelwave decode a.jph b.y4m --max-" + limit + " 0"));
    }
    EXPECT_TRUE(ends(2, "pelwave: --skip-existing needs", "pelwave decode a.jph - --skip-existing"));
    EXPECT_TRUE(ends(2, "which --to asks for", "pelwave decode a.jph a.png --to tif"));
    EXPECT_TRUE(ends(2, "pelwave: --interleaved is for", "pelwave decode a.jph a.png --interleaved"));
    EXPECT_TRUE(ends(2, "pelwave: --byte-order is for", "pelwave decode a.jph a.png --byte-order big"));
    EXPECT_TRUE(ends(2, "the flags of raw", "pelwave encode a.y4m b.jph --size 2x2 --layout grey --bits 8"));
}

TEST_F(Advice, AFilesNameIsNeverTakenForAdvice) {
    for (const std::string name : {"(limits.tiles)", "colours=srgb makes RGB of it), and the picture is unsigned"}) {
        put(name, "P5\n2 2\n255\naaaa");
        EXPECT_TRUE(ends(1, "pelwave: " + name + ": not JPEG 2000", "pelwave decode '" + name + "' a.png"));
        ASSERT_TRUE(works(fmt::format("pelwave encode '{0}' a.jph && mv a.jph '{0}'", name)));
        EXPECT_TRUE(ends(1, name + ": the picture has 1 tiles or more, past the limit of 0 (--max-tiles)",
                         "pelwave decode '" + name + "' a.png --max-tiles 0"));
    }
}

}  // namespace
}  // namespace pelwave::test
