#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/decoder.hpp>
#include <pelwave/export.hpp>

// DICOM files and series. These are in the library pelwave::io, and need a build with DCMTK.
namespace pelwave {

namespace detail {
struct DicomContent;
}

enum class DicomCoding : std::uint8_t { no_pixels, uncompressed, part1, ht, other };

struct DicomHeader {
    std::string transfer_syntax;
    DicomCoding coding = DicomCoding::no_pixels;
    std::string sop_class;
    std::string modality;
    /// Its Series Instance UID.
    std::string series;
    std::string photometric;
    /// Of a frame.
    Extent extent;
    std::size_t frames = 0;
    int samples = 1;
    int bits_allocated = 0;
    int bits_stored = 0;
    bool is_signed = false;
    /// Of the whole slide, if the frames are all its tiles in order (TILED_FULL).
    std::optional<Extent> slide = std::nullopt;
    std::vector<std::string> warnings{};

    [[nodiscard]] bool is_jpeg2000() const { return coding == DicomCoding::part1 || coding == DicomCoding::ht; }
};

/// Where a frame lies in the patient, in millimetres, and what its samples stand for.
struct DicomPlacement {
    std::optional<std::array<double, 3>> position = std::nullopt;
    /// The direction of a row, and then of a column.
    std::optional<std::array<double, 6>> orientation = std::nullopt;
    /// Between rows, and then between columns.
    std::optional<std::array<double, 2>> pixel_spacing = std::nullopt;
    /// Between slices, or else their thickness.
    std::optional<double> slice_spacing = std::nullopt;
    double instance = 0;
    /// A value is sample * slope + intercept.
    double slope = 1;
    double intercept = 0;
};

/// Samples on the host, with what keeps them there.
struct DicomSamples {
    HostView view;
    std::shared_ptr<const void> owner;
};

/// Whether the content has DICOM's preamble, or starts as a dataset without one does.
PELWAVE_API bool is_dicom(const Source& source);

/// An open DICOM file. Opening parses its elements and finds its frames. It is thread-safe, and copies share it.
class PELWAVE_API DicomFile {
public:
    /// It keeps no file open.
    explicit DicomFile(const std::filesystem::path& path, const ReaderOptions& options = {});
    explicit DicomFile(std::shared_ptr<const Source> source, const ReaderOptions& options = {});

    [[nodiscard]] const DicomHeader& header() const;
    [[nodiscard]] DicomPlacement placement(std::size_t frame) const;

    /// What a frame decodes to. Throws, naming the cause, if pelwave cannot read the pixels.
    [[nodiscard]] Shape frame_shape() const;

    /// For JPEG 2000. The reader knows the colours and the sign that the dataset states.
    [[nodiscard]] Reader frame(std::size_t index) const;
    /// For uncompressed pixels.
    [[nodiscard]] DicomSamples samples(std::size_t index) const;

    /// The frames, or of a slide in JPEG 2000 its focal planes and optical paths.
    [[nodiscard]] std::size_t picture_count() const;
    [[nodiscard]] Reader picture(std::size_t index) const;

    [[nodiscard]] detail::DicomContent& content() const { return *content_; }

private:
    std::shared_ptr<detail::DicomContent> content_;
};

struct DicomSlice {
    std::filesystem::path path;
    DicomFile file;
    std::size_t frame = 0;
    DicomPlacement placement{};
};

struct DicomSeries {
    std::string uid;
    /// Along the normal of their plane, or without positions by Instance Number.
    std::vector<DicomSlice> slices;
    /// The median distance between them.
    std::optional<double> slice_spacing = std::nullopt;
    /// Of uneven spacing, and of files that were left out.
    std::vector<std::string> warnings{};
};

struct SeriesOptions {
    /// The series to take, where the files hold several.
    std::string uid{};
    /// With `partial`, a file that cannot be opened is left out with a warning.
    ReaderOptions reading{};
};

/// Opens the files on all cores. Those without pixels are passed over. A folder stands for the DICOM files in it.
PELWAVE_API DicomSeries open_series(const std::vector<std::filesystem::path>& paths, const SeriesOptions& options = {});

/// One tensor of the slices, with a result for each. With `rescale`, each slice's slope and intercept are applied
/// before the options' scale and offset.
PELWAVE_API TensorResult decode_series(Decoder& decoder, const DicomSeries& series, bool rescale = true,
                                       const TensorOptions& options = {}, const Control& control = {});

}  // namespace pelwave
