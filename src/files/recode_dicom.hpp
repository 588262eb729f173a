#pragma once

#include <pelwave/dicom.hpp>

#include "files/frame_result.hpp"
#include "files/worker.hpp"

namespace pelwave::detail::files {

struct RecodeSettings {
    /// `uncompressed`, `part1` or `ht`. The device's encoder and frame transcoder write that.
    DicomCoding coding = DicomCoding::ht;
    bool verify = false;
    ReaderOptions reading{};
};

/// Gives a DICOM file another transfer syntax. Its first frames are submitted at once, so that those of a worker's
/// files share their launches, and the result's stream does the rest.
FrameResult recode_dicom(const RecodeSettings& settings, const InputFrame& frame, Worker& worker);

}  // namespace pelwave::detail::files
