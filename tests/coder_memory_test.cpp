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

}  // namespace
}  // namespace pelwave::test
