#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/metadata.hpp>
#include <pelwave/stream.hpp>
#include <pelwave/warp.hpp>

// These functions are in the library pelwave::io. None of them rescales a sample.
namespace pelwave {

enum class PictureForm { png, pgm, ppm, pnm, pgx, pam, pfm, tiff, exr, jpeg };

struct PictureReadOptions {
    /// Gives the picture of a damaged or truncated file, with a warning. Samples that are lost are made up.
    bool partial = false;
};

struct PictureWriteOptions {
    /// From 1 to 100, on libjpeg's scale. Below 90, chroma is subsampled to 4:2:0.
    int jpeg_quality = 90;
    /// Stores depths that TIFF would pack, such as 12 or 15 bits, unscaled in samples of 8, 16 or 32.
    bool unpacked = false;
};

/// The form that a file name's extension stands for, in any case. Throws if there is none.
PELWAVE_API PictureForm picture_form(const std::filesystem::path& path);

/// With its dot.
PELWAVE_API std::string lower_case_extension(const std::filesystem::path& path);

/// Gives a picture's rows from the top down. Palettes and transparent colours are expanded.
class PELWAVE_API PictureReader {
public:
    virtual ~PictureReader() = default;

    /// Interleaved up to four components, and in planes beyond.
    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] const Metadata& metadata() const { return metadata_; }
    /// The turn that would put a TIFF upright. The rows come as they are stored.
    [[nodiscard]] Turn orientation() const { return orientation_; }
    /// What the file holds that the samples and the metadata do not. Reading rows can add to these.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

    /// The next rows, into a view of the picture's width and sample type: interleaved or in planes, with any pitches.
    void read_rows(const WritableView& rows);

protected:
    /// Rows are asked for in order, and are interleaved however many components they have.
    virtual void read_row(std::size_t y, std::span<std::uint8_t> row) = 0;
    /// Rows from `y` on that lie without gaps. By default they are read one by one.
    virtual void read_run(std::size_t y, std::span<std::uint8_t> rows);

    Shape shape_;
    Metadata metadata_;
    std::vector<std::string> warnings_;
    Turn orientation_ = Turn::none;

private:
    std::size_t next_row_ = 0;
};

/// Reads the headers of a PNG, JPEG, TIFF, OpenEXR, PNM, PAM, PFM, PGX or DPX file, told by content. The source must
/// outlive the reader.
PELWAVE_API std::unique_ptr<PictureReader> open_picture(const Source& source, std::size_t page = 0,
                                                        const PictureReadOptions& options = {});

/// The pages of a TIFF without its overviews, the slices of an ImageJ stack, or the parts of an OpenEXR file. Any other
/// file has one.
PELWAVE_API std::size_t page_count(const Source& source);

/// The same bytes, as a source that remembers where its pages are, so that each of thousands opens quickly.
PELWAVE_API std::shared_ptr<const Source> with_page_index(std::shared_ptr<const Source> source);

struct LoadedPicture {
    HostImage pixels;
    /// What the file held that the pixels and the metadata do not.
    std::vector<std::string> warnings;
    Metadata metadata{};
    Turn orientation = Turn::none;
};

PELWAVE_API LoadedPicture read_picture(const Source& source, std::size_t page = 0,
                                       const PictureReadOptions& options = {});

/// The length of the next picture in a stream, or 0 if none starts here. PNG, JPEG, DPX or binary PGM, PPM, PAM and PFM
/// files may follow each other; the last picture takes all that is left.
PELWAVE_API std::uint64_t next_picture_length(InputStream& stream);

/// Takes a picture's rows from the top down.
class PELWAVE_API PictureWriter {
public:
    virtual ~PictureWriter() = default;

    /// The next rows, from a view of the picture's width and sample type: interleaved or in planes, with any pitches.
    void write_rows(const HostView& rows);

    /// After the last row. Until then the file is not whole.
    void finish();

protected:
    explicit PictureWriter(const Shape& shape) : shape_(shape) {}

    /// Rows come in order, and are interleaved however many components they have.
    virtual void write_row(std::size_t y, ByteSpan row) = 0;
    virtual void write_end() = 0;
    /// Rows from `y` on that lie without gaps. By default they are written one by one.
    virtual void write_run(std::size_t y, ByteSpan rows);

    Shape shape_;

private:
    std::size_t next_row_ = 0;
};

/// Throws, naming the cause, if the form cannot hold such a picture. The warnings name every piece of metadata, and any
/// depth, that it cannot carry.
PELWAVE_API std::vector<std::string> check_writable(const Shape& shape, PictureForm form, const Metadata& metadata = {},
                                                    const PictureWriteOptions& options = {});

/// The sink must be empty, and outlive the writer. If it cannot overwrite, an OpenEXR or PFM file waits in memory
/// until it is whole.
PELWAVE_API std::unique_ptr<PictureWriter> create_picture(const Shape& shape, PictureForm form, Sink& sink,
                                                          const Metadata& metadata = {},
                                                          const PictureWriteOptions& options = {});

PELWAVE_API void write_picture(const HostView& picture, PictureForm form, Sink& sink, const Metadata& metadata = {},
                               const PictureWriteOptions& options = {});

}  // namespace pelwave
