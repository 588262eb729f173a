#include "codec/encode/byte_search.hpp"

#include <cmath>

namespace pelwave::detail {

namespace {

/// Of a file's size, in its logarithm.
constexpr double size_tolerance = 0.009;

/// Fewer give too small a sample.
constexpr std::size_t least_blocks_to_sample = 1024;

/// Trimming all blocks changes a photograph's size about as much as changing the step by this share does.
constexpr double step_of_trim = 0.07;
/// More would cost quality, and miss too often.
constexpr double most_trim = 0.4;

}  // namespace

ByteSearch::ByteSearch(const SizeModel& model, std::size_t block_count, double room, double finest, double coarsest)
    : model_(model),
      room_(room),
      finest_(finest),
      coarsest_(coarsest),
      search_(search_from(room)),
      choice_{std::exp(-search_.setting())},
      may_trim_(block_count >= least_blocks_to_sample) {
    choice_.is_sample_only = may_trim_;
}

Search ByteSearch::search_from(double model_bytes) const {
    const double first = model_.step_for(model_bytes, finest_);
    constexpr double span = 1.1;
    const double slope =
        std::log((model_.bytes_at(first / span) + 1) / (model_.bytes_at(first * span) + 1)) / (2 * std::log(span));
    return {-std::log(first), -std::log(coarsest_), -std::log(finest_), std::clamp(slope, 0.1, 4.0), size_tolerance};
}

void ByteSearch::tell(double bytes) {
    if (is_done_) return;
    const double excess = std::log((bytes + 1) / (room_ + 1));
    if (choice_.is_sample_only) {
        // A sample of a few bytes should change little.
        constexpr double prior_bytes = 100;
        const double correction = (model_.sample_bytes_at(choice_.step) + prior_bytes) / (bytes + prior_bytes);
        search_ = search_from(room_ * std::exp(search_.aim()) * correction);
    } else if (choice_.trim != 0) {
        is_done_ = search_.accepts(excess);
    } else {
        is_done_ = !search_.goes_on(excess);
        const double trim = (search_.aim() - excess) / (step_of_trim * search_.slope());
        if (!is_done_ && std::exchange(may_trim_, false) && std::abs(trim) <= most_trim) {
            choice_.trim = trim;
            return;
        }
    }
    if (!is_done_) choice_ = {std::exp(-search_.setting())};
}

}  // namespace pelwave::detail
