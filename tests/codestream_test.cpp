#include <algorithm>

#include "codec/encode/encode_parameters.hpp"
#include "codestream/boxes.hpp"
#include "codestream/codestream_writer.hpp"
#include "codestream/packet_reader.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

using namespace detail;

struct Parsed {
    explicit Parsed(const Source& source, const ParseLimits& limits = {})
        : file(read_structure(source)),
          headers(read_headers(source, file.codestream, limits)),
          layout(headers.parameters, limits),
          coded(PacketReader(layout).read(source, headers)) {}

    FileStructure file;
    Headers headers;
    Layout layout;
    CodedBlocks coded;
};

ByteString assembled(const Layout& layout, const CodedBlocks& coded, const ByteString& block_bytes,
                     const WriteOptions& options = {}) {
    CodestreamWriter writer(layout, options);
    const Assembly& assembly = writer.write(coded);
    ByteString bytes(assembly.size);
    for (const Piece& piece : assembly.pieces) {
        std::copy_n((piece.is_header != 0 ? assembly.headers : block_bytes).data() + piece.from, piece.length,
                    bytes.data() + piece.to);
    }
    return bytes;
}

/// Each block's planes, and its segments' layers, passes and bytes.
std::vector<std::uint32_t> content_of(const CodedBlocks& coded, const ByteString& bytes) {
    std::vector<std::uint32_t> content;
    for (const CodedBlock& block : coded.blocks) {
        content.push_back(block.zero_planes);
        for (std::uint32_t i = block.first_segment; i != no_index; i = coded.segments[i].next) {
            const Segment& segment = coded.segments[i];
            content.insert(content.end(), {segment.layer, segment.passes, segment.length});
            content.insert(content.end(), bytes.data() + segment.offset,
                           bytes.data() + segment.offset + segment.length);
        }
    }
    return content;
}

/// Of the first layer. With more layers the writer takes its general tag trees, whose bits there must be the same.
ByteString first_headers(Parameters parameters, int layers, const CodedBlocks& coded) {
    parameters.defaults.layers = layers;
    const Layout layout(parameters, {});
    PacketWriter writer(layout);
    writer.start(coded);
    ByteString headers;
    std::vector<Piece> body;
    for (const Precinct& precinct : layout.precincts()) writer.write(precinct, 0, headers, body);
    return headers;
}

void check_only_layer(const Layout& layout, const CodedBlocks& listed, const ByteString& bodies) {
    ASSERT_EQ(first_headers(layout.parameters(), 1, listed), first_headers(layout.parameters(), 2, listed));
    const ByteString file = assembled(layout, listed, bodies);
    const CodedBlocks read = Parsed(MemorySource(file)).coded;
    ASSERT_TRUE(std::ranges::equal(read.blocks, listed.blocks, {}, &CodedBlock::zero_planes, &CodedBlock::zero_planes));
    ASSERT_TRUE(std::ranges::equal(read.segments, listed.segments, {}, &Segment::length, &Segment::length));
}

/// A stream of empty blocks, after `change` has had its way with the parameters.
ByteString empty_stream(const std::function<void(Parameters&)>& change) {
    Parameters parameters = parameters_for({{64, 64}, Format(SampleType::u8, 3)}, {.tile = Extent{32, 64}});
    change(parameters);
    const Layout layout(parameters, {});
    CodedBlocks coded;
    coded.reset(layout.block_count());
    return assembled(layout, coded, {});
}

std::vector<fs::path> conformance_streams() {
    return files_in(shared("data/conformance"), {".j2k", ".jp2"});
}

/// A warning would say that packets were missing or bytes left over.
TEST(Codestream, EveryConformanceStreamParsesToItsLastByte) {
    NEEDS_SHARED();
    ASSERT_EQ(conformance_streams().size(), 44U);
    for (const fs::path& path : conformance_streams()) {
        SCOPED_TRACE(path);
        const ByteString bytes = read_file(path);
        const Parsed from_memory{MemorySource(bytes)};
        EXPECT_EQ(from_memory.headers.warnings, std::vector<std::string>());
        EXPECT_EQ(from_memory.headers.end, from_memory.file.codestream.end);
        EXPECT_TRUE(content_of(Parsed(FileSource(path)).coded, bytes) == content_of(from_memory.coded, bytes));
    }
}

TEST(Codestream, FilesOfOtherEncodersParse) {
    NEEDS_SHARED();
    const auto paths = files_in(shared("data/formats/jpeg2000"), {".j2c", ".jp2", ".jph"});
    ASSERT_GE(paths.size(), 20U);
    for (const fs::path& path : paths) {
        SCOPED_TRACE(path);
        EXPECT_EQ(Parsed(FileSource(path)).headers.warnings, std::vector<std::string>());
    }
}

TEST(Codestream, RewrittenStreamsHoldTheSameBlocksAndOpenJpegAgrees) {
    NEEDS_SHARED();
    NEEDS_PROGRAM("opj_decompress");
    for (const fs::path& path : conformance_streams()) {
        SCOPED_TRACE(path);
        const ByteString bytes = read_file(path);
        const BlockCoder coder = inspect(MemorySource(bytes)).coder;
        if (coder == BlockCoder::mixed || path.extension() == ".jp2") continue;
        const Parsed original{MemorySource(bytes)};
        const ByteString rewritten = assembled(original.layout, original.coded, bytes, {.tlm = true, .plt = true});
        const Parsed again{MemorySource(rewritten)};
        EXPECT_TRUE(content_of(again.coded, rewritten) == content_of(original.coded, bytes));
        if (coder == BlockCoder::ht) continue;

        const TemporaryFolder folder;
        write_file(folder / "b.j2k", rewritten);
        ASSERT_TRUE(succeeds({"opj_decompress", "-i", path, "-o", folder / "a.pgx"}));
        ASSERT_TRUE(succeeds({"opj_decompress", "-i", folder / "b.j2k", "-o", folder / "b.pgx"}));
        EXPECT_TRUE(read_file(folder / "a_0.pgx") == read_file(folder / "b_0.pgx"));
    }
}

TEST(Codestream, CleanupsGiveTheHeadersOfTheGeneralWriterAndAreReadBack) {
    Random random(88);
    for (unsigned round = 0; round < 120; ++round) {
        const Shape shape{{random.size(1, 300), random.size(1, 200)}, Format(SampleType::u8)};
        const Layout layout(parameters_for(shape, {.levels = 2, .block = {8, 4}, .plt = true}, {}), {});
        const auto percent_absent = std::array{0, 3, 50, 97}[round % 4];
        std::vector<std::uint16_t> lengths(layout.block_count());
        std::vector<std::uint8_t> zero_planes(layout.block_count());
        CodedBlocks listed;
        listed.reset(layout.block_count());
        for (const BlockGrid& grid : layout.grids()) {
            const auto planes = static_cast<std::uint8_t>(random.small(0, 69));
            for (std::uint32_t block = grid.first_block; block < grid.first_block + grid.block_count(); ++block) {
                zero_planes[block] = planes;
                if (random.small(0, 99) < percent_absent) continue;
                lengths[block] = static_cast<std::uint16_t>(2 + (random.small(0, 32000) >> random.small(0, 15)));
                listed.blocks[block] = {.zero_planes = planes, .is_ht = true};
                listed.append(block, 0, lengths[block], 1, 0);
            }
        }
        CodestreamWriter general(layout, {.plt = true});
        CodestreamWriter direct(layout, {.plt = true});
        const Assembly& expected = general.write(listed);
        const Assembly& found = direct.write({{}, {}, Cleanups{lengths, zero_planes}});
        ASSERT_EQ(found.headers, expected.headers) << round;
        ASSERT_EQ(found.size, expected.size) << round;
        SCOPED_TRACE(round);
        ASSERT_NO_FATAL_FAILURE(check_only_layer(layout, listed, ByteString(32002)));
    }
}

TEST(Codestream, AnOnlyLayerHasTheHeadersOfAFirstLayerAndIsReadBack) {
    Random random(89);
    for (unsigned round = 0; round < 120; ++round) {
        const Shape shape{{random.size(1, 300), random.size(1, 200)}, Format(SampleType::u8)};
        const Layout layout(parameters_for(shape, {.coder = BlockCoder::mq, .levels = 2, .block = {8, 4}}, {}), {});
        const int percent_absent = std::array{0, 3, 50, 97}[round % 4];
        // The last makes runs of zeros that are longer than a word.
        const int most_zero_planes = std::array{1, 7, 200}[round % 3];
        CodedBlocks listed;
        listed.reset(layout.block_count());
        for (std::uint32_t block = 0; block < layout.block_count(); ++block) {
            if (random.small(0, 99) < percent_absent) continue;
            listed.blocks[block].zero_planes = static_cast<std::uint16_t>(random.small(0, most_zero_planes));
            listed.append(block, 0, random.small(0, 4000) >> random.small(0, 12), random.small(1, 60), 0);
        }
        SCOPED_TRACE(round);
        ASSERT_NO_FATAL_FAILURE(check_only_layer(layout, listed, ByteString(4000)));
    }
}

TEST(Codestream, IndicesHoldTheTrueLengths) {
    const Layout layout(parameters_for({{8, 4}, Format()}, {.levels = 0, .tile = Extent{4, 4}}), {});
    CodedBlocks coded;
    coded.reset(2);
    coded.append(0, 0, 300, 1, 0);
    const ByteString bytes = assembled(layout, coded, ByteString(300), {.tlm = true, .plt = true});
    const auto holds = [&](const std::string& hex) {
        const ByteString part = from_hex(hex);
        return std::search(bytes.begin(), bytes.end(), part.begin(), part.end()) != bytes.end();
    };
    // The first packet has 3 + 300 bytes and the second 1; a tile-part adds SOT (12), PLT (7 or 6) and SOD (2).
    EXPECT_TRUE(
        holds("ff5500100060"
              "000000000144"
              "000100000015"));
    EXPECT_TRUE(holds("ff58000500822f"));
    EXPECT_TRUE(holds("ff5800040001"));
}

TEST(Codestream, AHeaderPastALimitIsRefusedBeforeAnythingIsMade) {
    const auto refused = [](const std::string& words, std::uint32_t side, const EncodeOptions& options) {
        return fails(ErrorKind::limit, words, [&] { Layout(parameters_for({{side, side}, Format()}, options), {}); });
    };
    EXPECT_TRUE(refused("code-blocks", 200'000, {.block = {4, 4}}));
    EXPECT_TRUE(refused("precincts", 200'000, {.precincts = {{2, 2}}}));
    EXPECT_TRUE(refused("resolutions", 255, {.levels = 32, .tile = Extent{1, 1}}));

    ByteString huge = empty_stream([](Parameters&) {});
    for (const int field : {8, 12, 24, 28}) huge[field] = 0x7F;
    EXPECT_TRUE(fails(ErrorKind::limit, "samples", [&] { inspect(MemorySource(huge)); }));
}

TEST(Codestream, HarmlessFaultsAreWarnings) {
    ByteString bytes = empty_stream([](Parameters&) {});
    const ByteString sot = from_hex("ff90000a");
    std::search(bytes.begin(), bytes.end(), sot.begin(), sot.end())[10] = 3;
    bytes.push_back('\n');
    std::vector<std::string> warnings;
    Decoder(device(), {.on_warning = [&](const std::string& text) { warnings.push_back(text); }}).decode(bytes);
    EXPECT_EQ(warnings.size(), 2U);
}

}  // namespace
}  // namespace pelwave::test
