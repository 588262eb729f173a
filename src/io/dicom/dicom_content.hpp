#pragma once

#include <mutex>

#include <pelwave/dicom.hpp>

#include "io/dicom/dataset.hpp"
#include "io/dicom/pixel_data.hpp"

namespace pelwave::detail {

/// What the copies of a `DicomFile` share.
struct DicomContent {
    std::shared_ptr<const Source> source;
    /// With the labels that the dataset gives its frames.
    ReaderOptions options;
    /// Guards the dataset.
    std::mutex mutex;
    std::unique_ptr<dicom::Dataset> dataset;
    DicomHeader header;
    dicom::PixelData pixels;
    int high_bit = 0;
    bool is_planar = false;

    /// Of an encapsulated frame, in one piece.
    [[nodiscard]] std::shared_ptr<const Source> frame_bytes(std::size_t index) const;
};

}  // namespace pelwave::detail
