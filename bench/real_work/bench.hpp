#pragma once

#include "corpus.hpp"
#include "report.hpp"

namespace real_work {

/// What the sections share.
struct Bench {
    const Options& options;
    pelwave::Device device;
    Corpus corpus;
    bool has_peer = false;
    Report report{};
};

/// The least shares and ratios that each way in must reach.
namespace must_reach {
constexpr double batch_share = 0.8;
constexpr double submit_share = 0.6;
constexpr double threads_to_peer = 1.5;
constexpr double folder_share = 0.5;
constexpr double png_speed_up = 4;
/// These two are upper bounds.
constexpr double png_growth = 1.1;
constexpr double windows_to_whole = 3;
}  // namespace must_reach

void time_decoding(Bench& bench);
void time_encoding(Bench& bench);
void time_lone_calls(Bench& bench);
void time_folders(Bench& bench);
void time_windows(Bench& bench);

/// The median seconds of one call at a time, from ordinary memory. The result is checked.
double lone_decode_seconds(Bench& bench, const FileKind& kind);
double lone_encode_seconds(Bench& bench, const FileKind& kind);

/// For against_nvjpeg2k.py.
void write_frames(const Options& options);
void print_peer_rows(const Options& options);

}  // namespace real_work
