#pragma once

#include "codec/encode/coarser_steps.hpp"
#include "codec/encode/search.hpp"
#include "codec/encode/size_model.hpp"

namespace pelwave::detail {

/// Finds the step at which a picture's HT blocks fill their room, a try at a time, so that pictures can share launches.
///
/// The size model gives a first step. A large picture tries that on a sample of its blocks, which corrects the model,
/// so that all blocks are usually coded only once. A near miss is then trimmed by coding a few of them again.
class ByteSearch {
public:
    /// The model must outlive this.
    ByteSearch(const SizeModel& model, std::size_t block_count, double room, double finest, double coarsest);

    /// What to try next, or the last try once that is the result.
    [[nodiscard]] const StepChoice& choice() const { return choice_; }
    [[nodiscard]] bool is_done() const { return is_done_; }

    /// Takes what the try added to a file without blocks.
    void tell(double bytes);

private:
    /// For the step at which the model foretells so many bytes.
    [[nodiscard]] Search search_from(double model_bytes) const;

    const SizeModel& model_;
    double room_;
    double finest_;
    double coarsest_;
    /// Its setting is minus the step's logarithm.
    Search search_;
    StepChoice choice_;
    bool may_trim_;
    bool is_done_ = false;
};

}  // namespace pelwave::detail
