#include "mq/twin.hpp"

#include <algorithm>
#include <array>

#include "codec/mq/probability_states.hpp"

namespace pelwave::test::mq {
namespace {

struct ContextState {
    std::uint32_t index = 0;
    int mps = 0;
};

/// One codeword segment, read by the flowcharts of C.3, or as raw bits by D.6.
class SegmentTwin {
public:
    SegmentTwin(ByteString bytes, bool is_raw) : bytes_(std::move(bytes)), is_raw_(is_raw) {
        bytes_.insert(bytes_.end(), {0xFF, 0xFF});
        c_ = bytes_[0] << 16;
        if (is_raw) return;
        byte_in();
        c_ <<= 7;
        ct_ -= 7;
    }

    [[nodiscard]] bool is_raw() const { return is_raw_; }

    int decode(ContextState& cx) {
        if (is_raw_) return raw_bit();
        const ProbabilityState& state = probability_states.at(cx.index);
        a_ -= state.qe;
        bool is_lps = a_ < state.qe;
        if (c_ >> 16 < state.qe) {
            is_lps = !is_lps;
            a_ = state.qe;
        } else {
            c_ -= state.qe << 16;
            if (a_ >= 0x8000) return cx.mps;
        }
        const int decision = is_lps ? 1 - cx.mps : cx.mps;
        cx = {is_lps ? state.nlps : state.nmps, is_lps && state.switches ? 1 - cx.mps : cx.mps};
        for (; a_ < 0x8000; a_ <<= 1, c_ <<= 1, --ct_) {
            if (ct_ == 0) byte_in();
        }
        return decision;
    }

private:
    void byte_in() {
        const bool follows_ff = bytes_[bp_] == 0xFF, is_marker = follows_ff && bytes_[bp_ + 1] > 0x8F;
        c_ += is_marker ? 0xFF00 : bytes_[++bp_] << (follows_ff ? 9 : 8);
        ct_ = follows_ff && !is_marker ? 7 : 8;
    }

    int raw_bit() {
        if (ct_ == 0) {
            ct_ = bp_ > 0 && bytes_[bp_ - 1] == 0xFF ? 7 : 8;
            c_ = bytes_[bp_];
            bp_ = std::min(bp_ + 1, bytes_.size() - 1);
        }
        return static_cast<int>(c_ >> --ct_ & 1);
    }

    ByteString bytes_;
    bool is_raw_;
    std::size_t bp_ = 0;
    std::uint32_t a_ = 0x8000, c_ = 0;
    int ct_ = 0;
};

class BlockTwin {
public:
    explicit BlockTwin(const QuantisedBlock& block)
        : block_(block), samples_(std::size_t{block.width} * block.height) {}

    void decode_pass(SegmentTwin& segment, int pass, int first_plane) {
        segment_ = &segment;
        one_ = std::int64_t{1} << (first_plane - (pass + 2) / 3);
        if (pass == 0 || (block_.style & block_style::reset) != 0) {
            contexts_ = {};
            contexts_[0].index = 4;
            contexts_[run_length].index = 3;
            contexts_[uniform].index = 46;
        }
        for (int top = 0; top < block_.height; top += 4) {
            for (int x = 0; x < block_.width; ++x) {
                const int bottom = std::min<int>(top + 4, block_.height);
                for (int y = pass % 3 == 0 ? decode_run(x, top) : top; y < bottom; ++y) decode_sample(pass % 3, x, y);
            }
        }
        if (pass % 3 != 0) return;
        for (Sample& sample : samples_) sample.is_coded = false;
        for (int i = 0; i < 4 && (block_.style & block_style::segmentation_symbols) != 0; ++i) decide(uniform);
    }

    void append_to(Indices& indices) const {
        for (const Sample& sample : samples_) indices.push_back(sample.sign * sample.magnitude);
    }

private:
    static constexpr int run_length = 17, uniform = 18;

    struct Sample {
        std::int64_t magnitude = 0;
        /// 0 until it is significant.
        int sign = 0;
        bool is_coded = false, is_refined = false;
    };

    Sample& at(int x, int y) { return samples_[y * block_.width + x]; }
    int decide(int context) { return segment_->decode(contexts_.at(context)); }

    int sign_beside(int x, int y, int dx, int dy) {
        const bool is_hidden = (block_.style & block_style::causal) != 0 && y % 4 == 3 && dy == 1;
        const bool is_outside = x + dx < 0 || y + dy < 0 || x + dx >= block_.width || y + dy >= block_.height;
        return is_hidden || is_outside ? 0 : at(x + dx, y + dy).sign;
    }

    /// Table D.1.
    int significance_context(int x, int y) {
        const auto sigma = [&](int dx, int dy) { return std::abs(sign_beside(x, y, dx, dy)); };
        int h = sigma(-1, 0) + sigma(1, 0), v = sigma(0, -1) + sigma(0, 1);
        const int d = sigma(-1, -1) + sigma(1, -1) + sigma(-1, 1) + sigma(1, 1);
        if (block_.orientation == 3) {
            if (d >= 3) return 8;
            return d == 2 ? 6 + std::min(h + v, 1) : 3 * d + std::min(h + v, 2);
        }
        if (block_.orientation == 1) std::swap(h, v);
        if (h == 2) return 8;
        if (h == 1) return v >= 1 ? 7 : d >= 1 ? 6 : 5;
        return v == 2 ? 4 : v == 1 ? 3 : std::min(d, 2);
    }

    /// Tables D.2 and D.3.
    void become_significant(int x, int y) {
        const int h = std::clamp(sign_beside(x, y, -1, 0) + sign_beside(x, y, 1, 0), -1, 1);
        const int v = std::clamp(sign_beside(x, y, 0, -1) + sign_beside(x, y, 0, 1), -1, 1);
        const int row = 3 * (1 - h) + 1 - v;
        const int xor_bit = row > 4 && !segment_->is_raw() ? 1 : 0;
        at(x, y).sign = decide(std::array{13, 12, 11, 10, 9, 10, 11, 12, 13}.at(row)) != xor_bit ? -1 : 1;
        at(x, y).magnitude = one_;
    }

    /// D.3.4. Returns the first row that is left.
    int decode_run(int x, int top) {
        for (int y = top; y < top + 4; ++y) {
            if (y >= block_.height || at(x, y).sign != 0 || at(x, y).is_coded || significance_context(x, y) != 0)
                return top;
        }
        if (decide(run_length) == 0) return top + 4;
        int y = top + 2 * decide(uniform);
        y += decide(uniform);
        become_significant(x, y);
        return y + 1;
    }

    /// The kinds are cleanup, significance propagation and magnitude refinement.
    void decode_sample(int kind, int x, int y) {
        Sample& sample = at(x, y);
        if (sample.is_coded || (sample.sign != 0) != (kind == 2)) return;
        const int context = significance_context(x, y);
        if (kind == 1 && context == 0) return;
        sample.is_coded = true;
        if (kind == 2) {
            sample.magnitude += one_ * decide(sample.is_refined ? 16 : context != 0 ? 15 : 14);
            sample.is_refined = true;
        } else if (decide(context) != 0) {
            become_significant(x, y);
        }
    }

    QuantisedBlock block_;
    std::vector<Sample> samples_;
    std::array<ContextState, 19> contexts_{};
    SegmentTwin* segment_ = nullptr;
    std::int64_t one_ = 0;
};

}  // namespace

Indices twin_decode(const Blocks& blocks, const Coded& coded) {
    Indices indices;
    for (std::size_t i = 0; i < blocks.batch.blocks.size(); ++i) {
        const QuantisedBlock& block = blocks.batch.blocks[i];
        BlockTwin twin(block);
        for (auto at = coded.blocks.blocks[i].first_segment; at != no_index; at = coded.blocks.segments[at].next) {
            const Segment& part = coded.blocks.segments[at];
            const auto first = coded.bytes.begin() + static_cast<std::ptrdiff_t>(part.offset);
            const bool is_raw =
                (block.style & block_style::bypass) != 0 && part.first_pass >= 10 && part.first_pass % 3 != 0;
            SegmentTwin segment({first, first + part.length}, is_raw);
            for (int pass = part.first_pass; pass < part.first_pass + part.passes; ++pass)
                twin.decode_pass(segment, pass, block.planes - 1 - coded.blocks.blocks[i].zero_planes);
        }
        twin.append_to(indices);
    }
    return indices;
}

}  // namespace pelwave::test::mq
