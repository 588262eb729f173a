#include "io/bit_packing.hpp"

#include "forms.hpp"

namespace pelwave::test {
namespace {

TEST(BitPacking, EqualsBitByBitAtEveryDepthAndLength) {
    Random random(1);
    for (int bits = 1; bits < 32; ++bits) {
        for (const int length : {1, 7, 16, 33, 64, 128, 257, 301}) {
            const auto count = static_cast<std::size_t>(length);
            const bool is_signed = random.one_in(2);
            const HostImage row = make_picture({{count, 1}, Format::integer(bits, is_signed)}, Content::noise, random);
            const std::vector<double> samples = samples_of(row.view());
            const std::size_t bytes = (count * bits + 7) / 8;
            // The zeros after the end must stay.
            ByteString expected(bytes + 16);
            for (std::size_t bit = 0; bit < count * bits; ++bit) {
                const auto sample = static_cast<std::int64_t>(samples[bit / bits]);
                expected[bit / 8] |= (sample >> (bits - 1 - bit % bits) & 1) << (7 - bit % 8);
            }
            const ByteSpan whole(reinterpret_cast<const std::uint8_t*>(row.bytes().data()), row.bytes().size());
            ByteString packed(expected.size());
            detail::pack_bits(whole, bits, packed.data());
            ASSERT_EQ(packed, expected) << bits << " bits, " << count;
            ByteString unpacked(whole.size());
            detail::unpack_bits(ByteString(expected.data(), &expected[bytes]).data(), bits, is_signed, unpacked);
            ASSERT_TRUE(std::ranges::equal(unpacked, whole)) << bits << " bits, " << count;
        }
    }
}

}  // namespace
}  // namespace pelwave::test
