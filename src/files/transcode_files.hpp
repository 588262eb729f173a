#pragma once

#include <pelwave/files.hpp>

#include "files/names.hpp"

namespace pelwave::detail::files {

FileReport transcode_all(const RunNames& names, TranscodeOptions transcoding, const FileOptions& options);

}  // namespace pelwave::detail::files
