#include <nlohmann/json.hpp>

#include <pelwave/text.hpp>

#include "faults.hpp"

namespace pelwave::test::faults {
namespace {

class OddText : public InFolder {
protected:
    void put_with_comment(const std::string& name, const std::string& comment) const {
        const ByteString plain = stream_without_blocks([](auto&) {});
        const ByteString start = from_hex(fmt::format("ff64{:04x}0001", comment.size() + 4));
        write_file(folder_ / name, with_inserted(plain, tile_parts(plain)[0], joined({start, bytes_of(comment)})));
    }
};

TEST_F(OddText, OnlyValidUtf8HasACodePoint) {
    EXPECT_EQ(first_code_point("\U0001F600!").value, U'\U0001F600');
    EXPECT_EQ(first_code_point("\u00E9\xFF").bytes, 2U);
    for (const char* bad : {"", "\x80", "\xC3", "\xC0\x9B", "\xE0\x80\x9B", "\xED\xA0\x80", "\xF4\x90\x80\x80"})
        EXPECT_EQ(first_code_point(bad).bytes, 0U) << bad;
}

TEST_F(OddText, CommentsInUtf8AndLatin1AreTheirText) {
    for (const auto& [stored, text] :
         {std::pair("caf\u00E9 \u65E5\u672C", "caf\u00E9 \u65E5\u672C"), {"caf\xE9 \xA9", "caf\u00E9 \u00A9"}}) {
        put_with_comment("a.j2k", stored);
        EXPECT_TRUE(ends(0, fmt::format("comment      {}\n", text), "pelwave info a.j2k"));
        EXPECT_TRUE(ends(0, fmt::format("\"{}\"", text), "pelwave info a.j2k --json"));
    }
}

TEST_F(OddText, ControlsAndBidiMarksNeverReachTheTerminal) {
    const std::string odd = "\x1B[2J \x7F \xC2\x9B \xE2\x80\xAE \xE2\x81\xA6";
    const std::string shown = R"(\x1b[2J \x7f \u009b \u202e \u2066)";
    put_with_comment("a.j2k", odd + " \x9B");
    EXPECT_TRUE(ends(0, shown + " \\u009b\n", "pelwave info a.j2k"));
    const std::string json = type("pelwave info a.j2k --json").out;
    EXPECT_TRUE(std::ranges::all_of(json, [](char byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); }));
    EXPECT_EQ(nlohmann::json::parse(json)["comments"][0], odd + " \xC2\x9B");
    EXPECT_TRUE(ends(1, shown + " \\x9b: cannot open", "pelwave info '" + odd + " \x9B'"));
}

}  // namespace
}  // namespace pelwave::test::faults
