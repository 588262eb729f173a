#include "device/device_state.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

TEST(CoderMemory, ALargePicturesMemoryGoesBackWithTheNextSmallOne) {
    const Device own = open_device({});
    Encoder encoder(own);
    Decoder decoder(own);
    const auto held_after = [&](const Extent& extent) {
        const HostImage picture = rgb_picture(extent, Content::noise);
        HostImage result(picture.shape());
        const std::vector<Codestream> files = encoder.encode_batch(std::vector<HostView>{picture.view()});
        decoder.decode(files[0].bytes(), result.view());
        EXPECT_TRUE(agree(picture.view(), result.view()));
        return own.memory_use().in_use;
    };
    const std::uint64_t at_first = held_after({64, 64});
    EXPECT_GT(held_after({1024, 768}), 10 * at_first);
    EXPECT_LE(held_after({64, 64}), 2 * at_first);
}

TEST(CoderMemory, ThePoolKeepsMoreOnlyWhileItIsClaimed) {
    constexpr std::uint64_t mebibyte = 1 << 20;
    const Device own = open_device({.pool_bytes = 1});
    const auto most_after = [&](std::uint64_t mebibytes) {
        (void)own.state().allocate(mebibytes * mebibyte);
        return own.memory_use().most_held / mebibyte;
    };
    std::shared_ptr<void> claim = own.state().keep_also(3 * mebibyte);
    EXPECT_EQ(most_after(1), 1U);
    EXPECT_EQ(most_after(2), 3U);
    claim.reset();
    EXPECT_EQ(most_after(4), 4U);
}

TEST(CoderMemory, LargeGroupsThatBorrowTheirIndicesCodeAlike) {
    HostImage picture({{2304, 2048}, Format(SampleType::u8)});
    for (std::size_t index = 0; index < picture.bytes().size(); ++index)
        picture.bytes()[index] = static_cast<std::byte>(index % 2304 / 9);
    const std::vector<HostView> pictures(8, picture.view());
    for (const BlockCoder coder : {BlockCoder::mq, BlockCoder::ht}) {
        const Device own = open_device({.memory_budget = 200 << 20});
        const Codestream file = Encoder(own, {.coder = coder}).encode(picture.view());
        for (const Codestream& other : Encoder(own, {.coder = coder}).encode_batch(pictures))
            EXPECT_TRUE(std::ranges::equal(file.bytes(), other.bytes()));
        std::vector<HostImage> results;
        std::vector<WritableView> targets(pictures.size(), picture.view());
        for (WritableView& target : targets) target = results.emplace_back(picture.shape()).view();
        Decoder(own).decode_batch(std::vector<ByteSpan>(targets.size(), file.bytes()), targets);
        for (const HostImage& result : results) EXPECT_TRUE(std::ranges::equal(picture.bytes(), result.bytes()));
        EXPECT_LT(own.memory_use().in_use, 1U << 20);
    }
}

}  // namespace
}  // namespace pelwave::test
