#pragma once

#include "bench_copies.hpp"
#include "commands.hpp"
#include "common.hpp"

namespace pelwave::cli {

/// The files of a batch come back to the pool all at once.
constexpr std::uint64_t bench_pool_bytes = std::uint64_t{4} << 30;

struct BenchOptions {
    std::vector<std::string> files;
    double step = 0.0195;
    /// If set, the lossy case takes the step whose size comes nearest.
    std::optional<std::size_t> lossy_bytes;
    /// Adds a case that encodes to the lossy case's size by rate control.
    bool times_target = false;
    double seconds = 0.4;
    /// The coder, levels, blocks, tiles and so on, for all cases.
    EncodeOptions layout;
};

/// Checks and times one picture with one set of options. With a byte target, only encoding is timed.
Json time_case(const Copies& copies, const HostImage& picture, const EncodeOptions& options, double seconds);

void bench(const Settings& settings, const BenchOptions& options);

}  // namespace pelwave::cli
