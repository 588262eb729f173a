#pragma once

#include "files/destination.hpp"

namespace pelwave::detail::files {

/// A file that holds many codestreams.
enum class Wrapper : std::uint8_t { none, tiff, exr, dicom, mxf };

struct CodedFormat {
    BlockCoder coder = BlockCoder::ht;
    /// Or else a raw codestream.
    bool in_boxes = true;
    Wrapper wrapper = Wrapper::none;

    [[nodiscard]] Container container() const {
        if (!in_boxes) return Container::bare;
        return coder == BlockCoder::ht ? Container::jph : Container::jp2;
    }
};

struct CodedOutput {
    Destination destination;
    CodedFormat format;
};

/// Where JPEG 2000 is written, and in which format. A folder or a pipe gets `usual` unless the options say otherwise.
/// The run can write MXF too, and either DICOM, or TIFF and OpenEXR.
CodedOutput coded_output(const RunNames& names, const FileOptions& options, CodedFormat usual, Wrapper offered);

}  // namespace pelwave::detail::files
