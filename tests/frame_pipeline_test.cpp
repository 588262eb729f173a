#include "codec/frame_pipeline.hpp"

#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

struct CountedSlot {
    std::shared_ptr<int> counter;

    CountedSlot& queue() { return *this; }
    void drain() {}
};

TEST(FramePipeline, LetsGoOfSlotsThatOnlyAPassingCrowdNeeded) {
    const auto counter = std::make_shared<int>();
    const auto slots = [&] { return counter.use_count() - 1; };
    detail::FramePipeline<CountedSlot> pipeline(1, [&] {
        ++*counter;
        return std::make_unique<CountedSlot>(CountedSlot{counter});
    });
    const std::function<void(int)> run_at_once = [&](int frames) {
        if (frames > 0) pipeline.run([&](CountedSlot&) { run_at_once(frames - 1); });
    };
    run_at_once(5);
    for (int round = 0; round < 100; ++round) run_at_once(2);
    EXPECT_EQ(slots(), 5);
    for (int round = 0; round < 100; ++round) run_at_once(2);
    EXPECT_EQ(slots(), 2);
    EXPECT_EQ(*counter, 5);
}

TEST(FramePipeline, ALargePicturesMemoryGoesBackWithTheNextSmallOne) {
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

}  // namespace
}  // namespace pelwave::test
