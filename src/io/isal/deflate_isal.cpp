#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "io/deflate.hpp"
#include "io/isal/literal_code.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Returns the end. The target must hold `deflate_capacity(bytes.size())`.
std::uint8_t* deflate_with_matches(ByteSpan bytes, std::uint8_t* target) {
    struct Workspace {
        isal_zstream state;
        std::array<std::uint8_t, ISAL_DEF_LVL2_DEFAULT> level_buffer;
    };
    const auto workspace = std::make_unique_for_overwrite<Workspace>();
    isal_zstream& state = workspace->state = {};
    isal_deflate_init(&state);
    state.level = 2;
    state.level_buf = workspace->level_buffer.data();
    state.level_buf_size = workspace->level_buffer.size();
    state.flush = SYNC_FLUSH;

    // Without any history, the output of ISA-L 2.30 depends now and then on the address of its state. So the first
    // byte goes into a stored block, and is the history.
    auto* const first = const_cast<std::uint8_t*>(bytes.data());
    const std::array<std::uint8_t, 6> stored_block{0, 1, 0, 0xFE, 0xFF, *first};
    state.next_out = std::ranges::copy(stored_block, target).out;
    if (bytes.size() == 1) return state.next_out;
    state.avail_out = deflate_capacity(bytes.size()) - stored_block.size();
    isal_deflate_set_dict(&state, first, 1);
    state.next_in = first + 1;
    state.avail_in = bytes.size() - 1;
    if (const int status = isal_deflate(&state); status != COMP_OK || state.avail_in != 0 || state.avail_out == 0)
        fail(ErrorKind::file, "cannot compress: ISA-L stopped with status {}", status);
    return state.next_out;
}

/// Looks for two runs of the bytes in the whole window before them, which is further back than a trial sees. The
/// bytes must fill two windows.
bool has_long_repeats(ByteSpan bytes) {
    constexpr std::size_t run_bytes = 32;
    constexpr std::size_t window = ISAL_DEF_HIST_SIZE;
    return std::ranges::any_of(std::array{bytes.size() / 2, bytes.size() - run_bytes}, [&](std::size_t start) {
        return memmem(&bytes[start - window], window, &bytes[start], run_bytes) != nullptr;
    });
}

/// Tries matches on a part of the bytes, and does without them if they gain nothing there.
std::uint8_t* deflate_either_way(ByteSpan bytes, std::uint8_t* target) {
    constexpr std::size_t trial_bytes = 16 << 10;
    if (bytes.size() < 4 * trial_bytes || has_long_repeats(bytes)) return deflate_with_matches(bytes, target);
    const ByteSpan trial = bytes.subspan(bytes.size() / 2, trial_bytes);
    const double bits_with_matches =
        8.0 * static_cast<double>(deflate_with_matches(trial, target) - target) / trial_bytes;
    // No literal takes less than a bit.
    if (bits_with_matches < 1) return deflate_with_matches(bytes, target);
    const LiteralCode code(bytes);
    const double bits_without = code.bits_per_byte(trial);
    // Shorter codes outside the trial tell of flat areas that it missed.
    const bool is_typical = code.bits_per_byte(bytes) > 0.85 * bits_without;
    return is_typical && bits_without <= bits_with_matches ? code.write_block(bytes, target)
                                                           : deflate_with_matches(bytes, target);
}

}  // namespace

void append_deflated(ByteSpan bytes, std::vector<std::uint8_t>& stream) {
    if (bytes.empty()) return;
    const auto blocks = std::make_unique_for_overwrite<std::uint8_t[]>(deflate_capacity(bytes.size()));
    stream.insert(stream.end(), blocks.get(), deflate_either_way(bytes, blocks.get()));
}

std::uint32_t crc32_after(std::uint32_t crc, ByteSpan bytes) {
    return crc32_gzip_refl(crc, bytes.data(), bytes.size());
}

std::uint32_t adler32_after(std::uint32_t adler, ByteSpan bytes) {
    return isal_adler32(adler, bytes.data(), bytes.size());
}

struct Inflater::State : inflate_state {};

Inflater::Inflater() : state_(std::make_unique<State>()) {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_ZLIB;
}

Inflater::~Inflater() = default;

Inflater::Status Inflater::inflate(ByteSpan& input, WritableBytes& output) {
    state_->next_in = const_cast<std::uint8_t*>(input.data());
    state_->avail_in = input.size();
    state_->next_out = output.data();
    state_->avail_out = output.size();
    if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) return Status::corrupt;
    input = input.last(state_->avail_in);
    output = output.last(state_->avail_out);
    return state_->block_state == ISAL_BLOCK_FINISH ? Status::finished : Status::unfinished;
}

}  // namespace pelwave::detail
