#pragma once

#include "files/destination.hpp"

namespace pelwave::detail::files {

struct CodedFormat {
    BlockCoder coder = BlockCoder::ht;
    /// Or else a raw codestream.
    bool in_boxes = true;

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
CodedOutput coded_output(const RunNames& names, const FileOptions& options, CodedFormat usual);

}  // namespace pelwave::detail::files
