#include <pelwave/frame_file.hpp>

#include "image/staging/stored_frames.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

/// Takes a frame through the device from one way of storing to another.
ByteString restored(const ByteString& frame, const FrameLayout& from, const FrameLayout& to) {
    using namespace detail;
    DeviceState& state = device().state();
    Queue& queue = state.queue();
    // Both have their plain samples at the start.
    StoredFrames in(std::array{&from}, 0);
    StoredFrames out(std::array{&to}, 0);
    in.prepare(state);
    out.prepare(state);
    const Buffer buffer = state.allocate(std::max(in.end(), out.end()));
    ByteString result(to.bytes(), 0xEE);
    queue.write("test", frame.data(), buffer, Rows::run(frame.size(), in.offsets_of(0).stored));
    in.enqueue_unpack(queue, buffer);
    out.enqueue_pack(queue, buffer);
    queue.read("test", buffer, result.data(), Rows::run(result.size(), out.offsets_of(0).stored));
    queue.finish();
    return result;
}

void expect_stored_as(const FrameLayout& layout, const std::vector<std::uint16_t>& samples, const std::string& hex) {
    SCOPED_TRACE(hex);
    const auto* first = reinterpret_cast<const std::uint8_t*>(samples.data());
    const ByteString plain(first, first + 2 * samples.size());
    EXPECT_EQ(restored(plain, layout.plain(), layout), from_hex(hex));
    EXPECT_EQ(restored(from_hex(hex), layout, layout.plain()), plain);
    ByteString on_host(plain.size());
    unpack(layout, from_hex(hex), on_host);
    EXPECT_EQ(on_host, plain);
}

FrameLayout pixels(Extent extent, int components, int bits, Packing packing, bool big_endian = true) {
    return {.extent = extent,
            .components = components,
            .bits = bits,
            .interleaved = true,
            .big_endian = big_endian,
            .packing = packing};
}

TEST(PackingKernels, EveryPackingHasItsKnownBytes) {
    expect_stored_as(pixels({1, 1}, 3, 10, Packing::three_high), {0x3FF, 1, 2}, "ffc01008");
    expect_stored_as(pixels({1, 1}, 3, 10, Packing::three_low, false), {0x3FF, 1, 2}, "0204f03f");
    expect_stored_as(pixels({4, 1}, 1, 10, Packing::three_high), {0x3FF, 1, 2, 3}, "00801ffc0000000c");
    expect_stored_as(pixels({1, 1}, 3, 12, Packing::high_bits), {0xABC, 0x123, 1}, "abc012300010");
    expect_stored_as(pixels({1, 2}, 3, 12, Packing::continuous), {0xABC, 0x123, 0x456, 1, 2, 3},
                     "56123abc000000040300200100000000");

    FrameLayout padded = pixels({1, 2}, 1, 16, Packing::low_bits);
    padded.row_padding = 2;
    padded.bottom_up = true;
    expect_stored_as(padded, {0x1234, 0xFEDC}, "fedc000012340000");
    expect_stored_as(
        {.extent = {2, 1}, .components = 3, .bits = 10, .is_ycbcr = true, .chroma_spacing = {2, 1}, .big_endian = true},
        {1, 2, 0x103, 0x204}, "0001000201030204");

    FrameLayout bytes = pixels({1, 2}, 3, 8, Packing::low_bits);
    bytes.row_padding = 1;
    EXPECT_EQ(restored(bytes_of("abc.def."), bytes, bytes.plain()), bytes_of("abcdef"));
    EXPECT_EQ(restored(bytes_of("abcdef"), bytes.plain(), bytes), from_hex("6162630064656600"));
}

TEST(Frames, OfDifferentLayoutsAreInFlightTogether) {
    Encoder encoder(device(), {.container = Container::jph});
    Decoder decoder(device());
    Random random(3);
    std::vector<std::pair<FrameLayout, ByteString>> frames;
    std::vector<std::future<Codestream>> coded;
    for (std::size_t index = 0; index < 12; ++index) {
        const FrameLayout layout{
            {random.size(1, 70), random.size(1, 70)}, 3, 8, false, true, {1 + index % 2, 1 + index / 8}};
        ByteString& samples = frames.emplace_back(layout, layout.bytes()).second;
        for (std::uint8_t& sample : samples) sample = random.small(0, 255);
        coded.push_back(encoder.submit(samples, layout, std::to_string(index)));
    }
    for (std::size_t index = 0; index < frames.size(); ++index) {
        const auto& [layout, samples] = frames[index];
        const Codestream bytes = coded[index].get();
        const FileInfo file = inspect(MemorySource(bytes.bytes()));
        EXPECT_FALSE(file.colour_transform);
        EXPECT_EQ(file.colour_space, "sYCC");
        EXPECT_EQ(file.comments, std::vector{std::to_string(index)});
        ASSERT_EQ(decoded_layout(file), layout);
        ByteString back(layout.bytes());
        EXPECT_TRUE(decoder.submit(bytes.bytes(), back, layout).get().empty());
        EXPECT_EQ(back, samples);
    }
}

TEST(Frames, ALayoutThatDoesNotFitIsNamed) {
    Encoder encoder(device());
    ByteString samples(6);
    const auto refuses = [&](const char* words, const FrameLayout& layout) {
        return fails(ErrorKind::argument, words, [&] { encoder.submit(samples, layout).get(); });
    };
    EXPECT_TRUE(refuses("has 4 bytes, not 6", {{2, 2}}));
    EXPECT_TRUE(refuses("only the chroma of YCbCr", {{2, 2}, 3, 8, false, false, {2, 2}}));
    EXPECT_TRUE(refuses("of one size can be interleaved", {{2, 2}, 3, 8, false, true, {2, 2}, true}));
    EXPECT_TRUE(refuses("packing does not suit", pixels({1, 1}, 3, 12, Packing::three_high)));
    const Codestream coded = encoder.submit(samples, {{3, 2}}).get();
    EXPECT_TRUE(fails(ErrorKind::argument, "but the target is 2x3", [&] {
        Decoder(device()).submit(coded.bytes(), samples, {{2, 3}}).get();
    }));
}

class DpxFiles : public testing::Test {
protected:
    /// Two rows of one 16-bit grey pixel, with some bytes of the header changed.
    static std::vector<double> read(const std::string& rows, const std::map<std::size_t, int>& changes = {}) {
        ByteString file = bytes_of(dpx_file({{1, 2}, 1, 16}).header);
        for (const auto& [place, value] : changes) file.at(place) = value;
        for (const std::uint8_t byte : from_hex(rows)) file.push_back(byte);
        return samples_of(read_picture(MemorySource(file)).pixels.view());
    }
};

TEST_F(DpxFiles, AsOtherWritersSaveThemAreTheCleanFile) {
    const std::vector<double> clean{1, 2};
    EXPECT_EQ(read("0001ffff0002ffff"), clean);
    EXPECT_EQ(read("00010002"), clean) << "rows that are not aligned";
    EXPECT_EQ(read("0002000000010000", {{769, 2}}), clean) << "bottom-up";
    EXPECT_EQ(read("0001ffffffffffff0002ffffffffffff", {{815, 4}}), clean) << "padded rows";
    EXPECT_EQ(read("00010000000200000000", {{812, 255}, {813, 255}, {814, 255}, {815, 255}}), clean)
        << "undefined padding";
    EXPECT_EQ(read("0001000000020000", {{803, 12}, {805, 2}}), clean) << "filled by method B";
}

TEST_F(DpxFiles, FaultsAreNamed) {
    EXPECT_TRUE(fails(ErrorKind::cut_short, "too few", [] { read("000100"); }));
    EXPECT_TRUE(fails(ErrorKind::cut_short, "too few", [] { read("00010002", {{774, 255}, {778, 255}}); }));
    EXPECT_TRUE(fails(ErrorKind::cut_short, "its header", [] { read_picture(MemorySource(bytes_of("XPDS"))); }));
    EXPECT_TRUE(fails(ErrorKind::corrupt, "inside the header", [] { read("00010002", {{6, 0}}); }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "descriptor 100", [] { read("00010002", {{800, 100}}); }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "32 bits", [] { read("00010002", {{803, 32}}); }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "run-length", [] { read("00010002", {{807, 1}}); }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "mirrored", [] { read("00010002", {{769, 1}}); }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "3 image elements", [] { read("00010002", {{771, 3}}); }));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "14-bit", [] { dpx_file({{1, 1}, 1, 14}); }));
}

}  // namespace
}  // namespace pelwave::test
