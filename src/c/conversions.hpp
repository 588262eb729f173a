#pragma once

#include <pelwave/encode_options.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/reader.hpp>
#include <pelwave/transcode.hpp>

#include "c/boundary.hpp"

struct PelwaveReader {
    pelwave::Reader reader;
};

// The C structs as the C++ library takes them. These throw for what makes no sense.
namespace pelwave::c {

Selection selection_from(const PelwaveSelection* given);
WritableView view_of(const PelwavePlane& plane);
PelwaveSampleType sample_type_for(const ComponentInfo& component);
Metadata metadata_of(const PelwaveEncodeJob& job);
EncodeOptions options_from(const PelwaveEncodeOptions* given);
TranscodeOptions options_from(const PelwaveTranscodeOptions* given);

}  // namespace pelwave::c
