#include "codec/encode/encoder_slot.hpp"
#include "encoding.hpp"

namespace pelwave::test {
namespace {

using namespace detail;

TEST(EncodeDemand, GrowsOnceTheFilesAreLargerThanAPhotographs) {
    const Device& on = device(Teamwork::local_memory);
    Random random(7);
    const Shape shape{{512, 512}, Format(SampleType::u8)};
    EncodeContext context{on, {}};
    // Of the picture after this one.
    const auto demand_after = [&](Content content) {
        const Image picture = upload(on, make_picture(shape, content, random).view());
        EncodeTask task(context, {picture}), next(context, {picture});
        task.load(Arrival::alone);
        LoneGroup group(task);
        EncoderSlot(on, false).run(group);
        next.estimate();
        return next.demand.device_bytes + next.demand.loan.bytes;
    };
    const std::uint64_t usual = demand_after(Content::flat);
    EXPECT_GT(demand_after(Content::noise), usual + shape.packed_bytes());
    EXPECT_EQ(demand_after(Content::flat), usual);
}

}  // namespace
}  // namespace pelwave::test
