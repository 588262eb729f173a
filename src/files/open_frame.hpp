#pragma once

#include "files/frame_result.hpp"
#include "files/worker.hpp"

namespace pelwave::detail::files {

/// For a frame that is JPEG 2000: a file of its own, a page of a container, or a frame of a track.
inline Reader open_coded_frame(const ClipFrame& frame, const ReaderOptions& options, Worker& worker) {
    if (frame.tiff) return frame.tiff->page(frame.page);
    if (!frame.track) return Reader(worker.preloaded(frame.bytes), options);
    const MxfTrack& track = *frame.track;
    const std::shared_ptr<const Source> first = track.codestream(frame.page);
    if (!track.header().has_fields) return Reader(worker.preloaded(first), track.reader_options());
    worker.expect(2 * decoding_cost(Reader(first, track.reader_options())));
    return track.frame(frame.page, worker.context().device);
}

}  // namespace pelwave::detail::files
