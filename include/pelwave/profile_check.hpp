#pragma once

#include <pelwave/inspect.hpp>

namespace pelwave {

struct ProfileCheck {
    /// The profile of cinema or IMF that the file claims, by `profile_names`; or empty. HTJ2K has no way to claim one,
    /// so it has one only where it meets it or lies in an IMF track.
    std::string profile{};
    /// Each starts with the checker that finds it, as in "libdcp refuses PLT".
    std::vector<std::string> broken_rules{};
};

/// For what `inspect` gives. Without a frame rate, a cinema frame is taken for one of 24 a second, and the levels of
/// IMF are not held against the picture.
PELWAVE_API ProfileCheck check_profile(const FileInfo& file, std::optional<double> fps = std::nullopt,
                                       bool is_in_imf_track = false);

}  // namespace pelwave
