#pragma once

#include <pelwave/profile_check.hpp>
#include <pelwave/y4m.hpp>

namespace pelwave::detail::mxf {

/// Whether it claims one of the two profiles that a DCP holds.
inline bool is_cinema(const FileInfo& frame) {
    return frame.capabilities == 3 || frame.capabilities == 4;
}

/// The rules that a track of such frames breaks, beside those that the frames break by themselves. `profile` is theirs.
std::vector<std::string> track_faults(const std::string& profile, const FileInfo& frame, const VideoTags& tags);

}  // namespace pelwave::detail::mxf
