#include "codec/encode/byte_search.hpp"

#include "encoding.hpp"

namespace pelwave::test {
namespace {

using namespace detail;

constexpr double room = 1e6;

/// The tries of a search among so many blocks, which take `bytes_of(the model's bytes, choice)`.
template <typename BytesOf>
std::vector<StepChoice> tries_of(std::size_t block_count, BytesOf bytes_of) {
    MagnitudeCounts counts{};
    for (int bin = 100; bin < 130; ++bin) counts.largest[bin] = counts.mean[bin - 4] = (130 - bin) * (130 - bin) * 30;
    SizeModel model;
    for (int eighth = 0; eighth < 8; ++eighth) model.add(counts, eighth == 0);
    ByteSearch search(model, block_count, room, 1e-4, 100);
    std::vector<StepChoice> tries;
    double bytes = 0;
    while (!search.is_done()) {
        const StepChoice choice = tries.emplace_back(search.choice());
        bytes =
            bytes_of(choice.is_sample_only ? model.sample_bytes_at(choice.step) : model.bytes_at(choice.step), choice);
        search.tell(bytes);
    }
    EXPECT_TRUE(fills(room, static_cast<std::uint64_t>(bytes)));
    return tries;
}

TEST(ByteSearch, ASampleCorrectsTheModelSoThatAllBlocksAreCodedOnce) {
    const auto a_fifth_more = [](double bytes, const StepChoice&) { return 1.2 * bytes; };
    const std::vector<StepChoice> tries = tries_of(5000, a_fifth_more);
    ASSERT_EQ(tries.size(), 2U);
    EXPECT_TRUE(tries[0].is_sample_only && !tries[1].is_sample_only);
    EXPECT_TRUE(std::ranges::none_of(tries_of(100, a_fifth_more), &StepChoice::is_sample_only));
}

TEST(ByteSearch, ANearMissIsTrimmedAtTheSameStep) {
    const std::vector<StepChoice> tries = tries_of(5000, [](double bytes, const StepChoice& choice) {
        return choice.is_sample_only ? bytes : bytes * (1.008 + 0.06 * choice.trim);
    });
    ASSERT_EQ(tries.size(), 3U);
    EXPECT_EQ(tries[2].step, tries[1].step);
    EXPECT_LT(tries[2].trim, 0);
}

TEST(ByteSearch, AFarMissOrATrimWithoutEffectChangesTheStep) {
    for (const double miss : {1.008, 1.3, 0.5}) {
        const std::vector<StepChoice> tries = tries_of(
            5000, [&](double bytes, const StepChoice& choice) { return choice.is_sample_only ? bytes : bytes * miss; });
        EXPECT_EQ(tries.back().trim, 0) << miss;
        EXPECT_NE(tries.back().step, tries[1].step) << miss;
    }
}

}  // namespace
}  // namespace pelwave::test
