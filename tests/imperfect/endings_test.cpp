#include <thread>
#include <utility>

#include "faults.hpp"

namespace pelwave::test::faults {
namespace {

class Endings : public InFolder {
protected:
    /// HT in one tile and in several, and Part 1 with layers, tile-parts, SOP and indexes.
    [[nodiscard]] std::vector<ByteString> sound_streams() const {
        return {our_stream(picture_.view()), our_stream(picture_.view(), {.tile = Extent{32, 32}, .tlm = true}),
                openjpeg_stream(picture_.view(), "-n 3 -b 16,16 -r 20,5,1"),
                openjpeg_stream(picture_.view(), "-n 3 -t 40,32 -TP R -SOP -EPH -PLT -c [32,32] -p RPCL")};
    }

    /// Whole, and as a region in the first tile. An empty `words` asks for no warning.
    [[nodiscard]] testing::AssertionResult is_exact(const ByteString& bytes, const std::string& words) {
        const Reader reader(bytes);
        const DecodeResult whole = decoder_.run({reader, std::nullopt, NewHostImage()});
        if (whole.error) return testing::AssertionFailure() << whole.error->what();
        Warnings warnings;
        std::ranges::for_each(whole.warnings, warnings.listener());
        if (!warnings.say(words) || warnings.say("incomplete") || (words.empty() && !whole.warnings.empty()))
            return testing::AssertionFailure() << "the warnings are: " << warnings.text;
        if (inspect(MemorySource(bytes)).warnings.empty() != words.empty())
            return testing::AssertionFailure() << "inspect disagrees";
        const Box box{3, 5, 20, 10};
        const DecodeResult part = decoder_.run({Reader(bytes), Selection{.region = box}, NewHostImage()});
        if (part.error) return testing::AssertionFailure() << "a region: " << part.error->what();
        if (auto same = agree(picture_.view().crop(box), part.host_image->view()); !same) return same;
        return agree(picture_.view(), whole.host_image->view());
    }

    [[nodiscard]] testing::AssertionResult is_truncated(const ByteString& bytes) {
        const DecodeResult result = decoder_.run({Reader(bytes)});
        if (!result.error) return testing::AssertionFailure() << "it was decoded";
        if (!std::string(result.error->what()).ends_with("the option partial decodes what there is"))
            return testing::AssertionFailure() << result.error->what();
        return testing::AssertionResult(inspect(MemorySource(bytes), {}, true).is_truncated);
    }

    const HostImage picture_ = drawn({70, 50}, 3, Content::noise);
    Decoder decoder_{device()};
};

TEST_F(Endings, WithEveryPacketThePictureIsExact) {
    NEEDS_PROGRAM("opj_compress");
    for (const ByteString& sound : sound_streams()) {
        SCOPED_TRACE(sound.size());
        const ByteString open = without_last(sound, 2);
        const std::size_t last = tile_parts(sound).back();
        EXPECT_TRUE(is_exact(joined({sound, {0}}), ""));
        EXPECT_TRUE(is_exact(with_psot(sound, last, std::nullopt), ""));
        EXPECT_TRUE(is_exact(joined({with_psot(sound, last, std::nullopt), ByteString(40)}), "40 bytes after"));
        EXPECT_TRUE(is_exact(with_inserted(sound, open.size(), stray_comment), "marker segments"));
        for (const ByteString& tail : {ByteString(), {0}, {0xFF}, ByteString(9), stray_comment}) {
            EXPECT_TRUE(is_exact(joined({open, tail}), "no end marker")) << tail.size();
            EXPECT_TRUE(is_exact(joined({with_psot(open, last, std::nullopt), tail}), "no end marker")) << tail.size();
        }
        EXPECT_TRUE(is_exact(joined({open, bytes_of("some junk")}), "no end marker"));
        EXPECT_TRUE(is_exact(joined({open, from_hex("ff90000a00")}), "no end marker"));
        EXPECT_TRUE(is_exact(with_inserted(sound, open.size(), bytes_of("some junk")), "stray bytes"));
        for (const std::int64_t more : {-9, 2, 14, 100000}) {
            EXPECT_TRUE(is_exact(with_psot(sound, last, more), "Psot")) << more;
            EXPECT_TRUE(is_exact(with_psot(open, last, more), "Psot")) << more;
        }
    }
}

TEST_F(Endings, FaultsBetweenTilePartsLoseNoTile) {
    NEEDS_PROGRAM("opj_compress");
    for (const ByteString& sound : sound_streams()) {
        const std::vector<std::size_t> parts = tile_parts(sound);
        if (parts.size() == 1) continue;
        EXPECT_TRUE(is_exact(with_inserted(sound, parts[2], stray_comment), "marker segments"));
        ByteString all_wrong = sound;
        ByteString all_open = sound;
        ByteString miscounted = sound;
        for (const std::size_t part : parts) {
            all_wrong = with_psot(all_wrong, part, 5);
            all_open = with_psot(all_open, part, std::nullopt);
            miscounted[part + 11] = 9;
        }
        EXPECT_TRUE(is_exact(all_wrong, "Psot"));
        EXPECT_TRUE(is_exact(all_open, "has no length"));
        EXPECT_TRUE(is_exact(without_last(miscounted, 2), "no end marker"));
    }
}

TEST_F(Endings, ABoxOfTheWrongLengthIsAWarning) {
    const ByteString sound = our_stream(picture_.view(), {.container = Container::jph});
    const std::size_t box = places_of(sound, bytes_of("jp2c"))[0] - 4;
    const ByteString xml = joined({from_hex("00000020"), bytes_of("xml <a>twenty-four bytes</a>")});
    EXPECT_TRUE(is_exact(with_length(sound, box, 500), "shorter than its box"));
    EXPECT_TRUE(is_exact(with_psot(with_length(sound, box, -500), tile_parts(sound)[0], std::nullopt), "longer than"));
    EXPECT_TRUE(is_exact(joined({with_length(without_last(sound, 2), box, -2), xml}), "no end marker"));
    // The next box is no stand-in for missing bytes.
    EXPECT_TRUE(is_truncated(joined({with_length(without_last(sound, 12), box, -12), xml})));
}

TEST_F(Endings, MissingBytesOfPacketsStayAnError) {
    NEEDS_PROGRAM("opj_compress");
    for (const ByteString& sound : sound_streams()) {
        SCOPED_TRACE(sound.size());
        const std::vector<std::size_t> parts = tile_parts(sound);
        for (const std::size_t lost : {3, 4, 5, 17, 60, 301}) {
            const ByteString cut = without_last(sound, lost);
            EXPECT_TRUE(is_truncated(cut)) << lost;
            EXPECT_TRUE(is_truncated(without_last(with_psot(sound, parts.back(), std::nullopt), lost))) << lost;
            EXPECT_TRUE(is_truncated(joined({cut, from_hex("ffd9")}))) << lost;
            if (lost > 3) {
                EXPECT_TRUE(is_truncated(joined({cut, ByteString(lost)}))) << lost;
            }
        }
        for (std::size_t part = 1; part < parts.size(); ++part)
            EXPECT_TRUE(is_truncated(without_last(sound, sound.size() - parts[part]))) << part;
    }
}

TEST_F(Endings, EachFileOfAStreamKeepsItsFaultToItself) {
    const ByteString bare = our_stream(picture_.view());
    const ByteString boxed = our_stream(picture_.view(), {.container = Container::jph});
    const std::size_t part = tile_parts(bare)[0];
    const std::size_t box = places_of(boxed, bytes_of("jp2c"))[0] - 4;
    const std::vector<std::vector<ByteString>> streams{
        {without_last(bare, 2), joined({bare, {0}}), with_psot(bare, part, std::nullopt), with_psot(bare, part, -7),
         with_psot(without_last(bare, 2), part, std::nullopt), with_psot(bare, part, 1 << 30),
         with_inserted(bare, bare.size() - 2, stray_comment), joined({bare, bytes_of("junk")}), bare},
        {with_length(boxed, box, 100), with_length(boxed, box, -100), joined({boxed, {0}}), without_last(boxed, 2),
         with_length(without_last(boxed, 2), box, std::nullopt), boxed}};
    save(picture_.view(), folder_ / "picture.ppm");
    for (const std::vector<ByteString>& files : streams) {
        ByteString all;
        for (const ByteString& file : files) all = joined({all, file});
        write_file(folder_ / "all", all);
        InputStream stream(folder_ / "all");
        for (const ByteString& file : files) EXPECT_EQ(stream.skip(next_file_length(stream)), file.size());
        EXPECT_TRUE(works(
            fmt::format("cat all | pelwave decode - - --to ppm | cmp - <(for i in $(seq {}); do cat picture.ppm; done)",
                        files.size())));
    }
}

TEST_F(Endings, InfoDescribesATruncatedFile) {
    const ByteString sound = our_stream(picture_.view(), {.container = Container::jph});
    for (const std::size_t size : {sound.size() / 2, tile_parts(sound)[0] + 5, tile_parts(sound)[0] + 1}) {
        write_file(folder_ / "cut.jph", ByteSpan(sound).first(size));
        EXPECT_TRUE(ends(0, fmt::format("{} bytes, truncated\nsize         70x50", size), "pelwave info cut.jph"));
        EXPECT_TRUE(ends(0, "\"truncated\": true", "pelwave info cut.jph --json"));
        EXPECT_TRUE(fails(ErrorKind::cut_short, "cut short", [&] { inspect(FileSource(folder_ / "cut.jph")); }));
    }
    EXPECT_FALSE(inspect(MemorySource(without_last(sound, 2)), {}, true).is_truncated);
}

TEST_F(Endings, TranscodingFollowsTheSamePolicy) {
    const ByteString sound = our_stream(picture_.view(), {.tile = Extent{32, 32}});
    const auto transcoded = [&](const ByteString& bytes, bool partial) {
        FileSink sink(folder_ / "new.jp2");
        EXPECT_EQ(transcode(device(), MemorySource(bytes), sink, {.coder = BlockCoder::mq, .partial = partial}).size(),
                  1U);
        sink.commit();
        return read_file(folder_ / "new.jp2");
    };
    EXPECT_TRUE(is_exact(transcoded(without_last(sound, 2), false), ""));
    const ByteString cut = without_last(sound, sound.size() / 2);
    EXPECT_TRUE(fails(ErrorKind::cut_short, "the option partial", [&] { transcoded(cut, false); }));
    EXPECT_TRUE(agree(download(Decoder(device(), {.partial = true}).decode(cut)).view(),
                      download(decoder_.decode(transcoded(cut, true))).view()));
}

TEST_F(Endings, ConcurrentCallsGetTheirOwnWarnings) {
    const ByteString sound = our_stream(picture_.view());
    static thread_local std::vector<std::string> heard;
    Decoder shared(device(), {.partial = true, .on_warning = [](const std::string& text) { heard.push_back(text); }});
    std::vector<std::jthread> threads;
    for (const std::size_t lost : {0, 500, 0, 900}) {
        threads.emplace_back([&, lost] {
            const ByteString bytes = without_last(sound, lost);
            const std::vector<std::string> own = inspect(MemorySource(bytes), {}, true).warnings;
            ASSERT_EQ(own.size(), lost == 0 ? 0U : 1U);
            const DecodeRequest request{Reader(bytes, {.partial = true})};
            for (int round = 0; round < 25; ++round) {
                shared.decode(bytes);
                EXPECT_EQ(std::exchange(heard, {}), own);
                EXPECT_EQ(shared.run(request).warnings, own);
                EXPECT_EQ(shared.submit(request).get().warnings, own);
            }
        });
    }
}

}  // namespace
}  // namespace pelwave::test::faults
