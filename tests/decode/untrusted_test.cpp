#include "../../fuzz/read_codestream.hpp"
#include "decoding.hpp"

namespace pelwave::test {
namespace {

using detail::Parameters;

testing::AssertionResult header_fails(ErrorKind kind, const std::string& words,
                                      const std::function<void(Parameters&)>& change, const ParseLimits& limits = {}) {
    return fails(kind, words, [&] { decoded_info(MemorySource(stream_without_blocks(change)), {.limits = limits}); });
}

ByteString with_segment(ByteString stream, const std::string& hex) {
    const ByteString cod = from_hex("ff52");
    const ByteString segment = from_hex(hex);
    stream.insert(std::search(stream.begin(), stream.end(), cod.begin(), cod.end()), segment.begin(), segment.end());
    return stream;
}

TEST(Untrusted, WhatTheDecoderLacksIsRefusedByName) {
    EXPECT_TRUE(header_fails(ErrorKind::unsupported, "33 bits", [](Parameters& p) { p.size.components[0].bits = 33; }));
    EXPECT_TRUE(header_fails(ErrorKind::unsupported, "past the 61",
                             [](Parameters& p) { p.defaults.components[0].roi_shift = 60; }));
    EXPECT_TRUE(header_fails(ErrorKind::unsupported, "trellis", [](Parameters& p) { p.size.rsiz = 0x8204; }));
    const ByteString plain = stream_without_blocks([](auto&) {});
    for (const auto& bad : {std::pair("ff740002", "multiple component"),
                            {"ff790002", "ATK"},
                            {"ff760006ffff0701", "NLT of type 1"},
                            {"ff760006ffff8f03", "changes the depth"},
                            {"ff50000840000000"
                             "0000",
                             "Part 2"}}) {
        EXPECT_TRUE(
            fails(ErrorKind::unsupported, bad.second, [&] { inspect(MemorySource(with_segment(plain, bad.first))); }));
    }
}

TEST(Untrusted, EveryLimitNamesItsFlagAndCanBeRaised) {
    const auto as_it_is = [](Parameters&) {};
    EXPECT_TRUE(header_fails(ErrorKind::limit, "limits.samples", as_it_is, {.samples = 12287}));
    EXPECT_TRUE(header_fails(ErrorKind::limit, "limits.tiles", as_it_is, {.tiles = 1}));
    EXPECT_TRUE(header_fails(ErrorKind::limit, "limits.components", as_it_is, {.components = 2}));
    EXPECT_TRUE(header_fails(ErrorKind::limit, "limits.resolutions", as_it_is, {.resolutions = 17}));
    EXPECT_TRUE(header_fails(ErrorKind::limit, "limits.precincts", as_it_is, {.precincts = 17}));
    EXPECT_TRUE(header_fails(ErrorKind::limit, "limits.blocks", as_it_is, {.blocks = 41}));
    const auto many_layers = [](Parameters& p) {
        p.size.area = p.size.first_tile = {0, 0, 4000, 4000};
        p.defaults.layers = 65535;
    };
    EXPECT_TRUE(header_fails(ErrorKind::limit, "limits.packets", many_layers));
    const DecodeOptions raised{.partial = true, .limits = {.packets = 1 << 30}};
    EXPECT_EQ(decoded_info(MemorySource(stream_without_blocks(many_layers)), raised).layers, 65535);
}

TEST(Untrusted, TheMostComponentsDecodeAtTheirOwnDepths) {
    const ByteString bytes = stream_without_blocks([](Parameters& p) {
        p.size.area = {0, 0, 3, 2};
        p.size.components.resize(16384);
        p.size.components.back().bits = 5;
        p.defaults.components.resize(16384, p.defaults.components[0]);
        p.defaults.components[16000].coding.levels = 1;
    });
    const std::vector<Image> images = Decoder(device()).decode_components(MemorySource(bytes));
    ASSERT_EQ(images.size(), 16384U);
    EXPECT_EQ(samples_of(download(images[16000]).view()), std::vector(6, 128.0));
    EXPECT_EQ(samples_of(download(images.back()).view()), std::vector(6, 16.0));
}

TEST(Untrusted, ATilePartWithoutALengthEndsAtTheMarkerBeforeAnyPadding) {
    const HostImage picture = drawn({40, 30});
    ByteString bytes = our_stream(picture.view());
    const ByteString sot = from_hex("ff90000a");
    std::fill_n(std::search(bytes.begin(), bytes.end(), sot.begin(), sot.end()) + 6, 4, 0);
    EXPECT_TRUE(fails(ErrorKind::cut_short, "cut short",
                      [&] { Decoder(device()).decode(ByteSpan(bytes).first(bytes.size() - 9)); }));
    bytes.push_back(0);
    EXPECT_TRUE(agree(picture.view(), download(Decoder(device()).decode(bytes)).view()));
}

TEST(Untrusted, ACutOffFileGivesMoreWithEveryByteIfThatIsAskedFor) {
    NEEDS_PROGRAM("opj_compress");
    const HostImage picture = drawn({128, 96});
    for (const ByteString& bytes :
         {openjpeg_stream(picture.view(), "-n 3 -b 16,16 -r 60,20,5,1 -PLT -M 1"),
          openjpeg_stream(picture.view(), "-n 3 -b 16,16 -t 64,48 -TLM -SOP -EPH"),
          our_stream(picture.view(), {.levels = 2, .block = {16, 16}, .container = Container::jph})}) {
        std::vector<double> qualities;
        for (std::size_t size = 400; size < bytes.size(); size += bytes.size() / 23) {
            const ByteSpan cut = ByteSpan(bytes).first(size);
            EXPECT_TRUE(
                fails(ErrorKind::cut_short, "cut short", [&] { Decoder(device(), {.reduce = 2}).decode(cut); }));
            Warnings warnings;
            const HostImage result =
                download(Decoder(device(), {.partial = true, .on_warning = warnings.listener()}).decode(cut));
            EXPECT_TRUE(warnings.say("incomplete")) << warnings.text;
            qualities.push_back(psnr(picture.view(), result.view()));
            const Box box{70, 50, 20, 20};
            EXPECT_TRUE(agree(result.view().crop(box),
                              download(Decoder(device(), {.region = box, .partial = true}).decode(cut)).view()));
        }
        EXPECT_TRUE(std::is_sorted(qualities.begin(), qualities.end()));
        EXPECT_GT(qualities.back(), qualities.front() + 10);
        const Image all = Decoder(device(), {.partial = true}).decode(ByteSpan(bytes).first(bytes.size() - 1));
        EXPECT_TRUE(agree(picture.view(), download(all).view()));
    }
}

TEST(Untrusted, DamagedFilesGiveAnErrorOrAPlanWithinItsBuffers) {
    NEEDS_SHARED();
    Random random(9);
    int errors = 0;
    int planned = 0;
    for (const char* name :
         {"conformance/part1/p0_03.j2k", "conformance/part1/p1_06.j2k", "conformance/part1/p1_07.j2k",
          "conformance/ht/ds0_hm_15_b8.j2k", "formats/jpeg2000/openjpeg-lossless-indexed-u8-rgb-u8.jp2"}) {
        const ByteString bytes = read_file(shared("data") / name);
        for (int round = 0; round < 1000; ++round) {
            ByteString damaged = bytes;
            for (int i = 0; i < 2; ++i) damaged[random.size(0, 500)] = random.one_in(3) ? 0xFF : random.small(0, 255);
            for (int i = 0; i < 3; ++i) damaged.push_back(random.small(0, 255));
            ++(fuzz::read_codestream(damaged) ? planned : errors);
        }
    }
    EXPECT_GT(errors, 1000);
    EXPECT_GT(planned, 300);
}

TEST(Untrusted, ThePart1DecoderIsUsableAfterDamagedPackets) {
    NEEDS_PROGRAM("opj_compress");
    const HostImage picture = drawn({70, 40});
    const ByteString bytes = openjpeg_stream(picture.view(), "-n 3 -b 16,16 -r 9,1 -M 33");
    Decoder decoder(device());
    Random random(5);
    int errors = 0;
    for (int round = 0; round < 200; ++round) {
        ByteString damaged = bytes;
        damaged[random.size(130, static_cast<int>(bytes.size()) - 3)] ^= 1 << random.small(0, 7);
        try {
            decoder.decode(damaged);
        } catch (const Error& error) {
            ++errors;
            // A file's blocks go to the device without what lies between them, and the error still names the same byte.
            EXPECT_TRUE(fails(error.kind(), error.what(), [&] { decoder.decode(CountingSource(damaged)); }));
        }
    }
    EXPECT_GT(errors, 50);
    EXPECT_TRUE(agree(picture.view(), download(decoder.decode(bytes)).view()));
}

}  // namespace
}  // namespace pelwave::test
