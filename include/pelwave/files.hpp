#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <pelwave/decoder.hpp>
#include <pelwave/device.hpp>
#include <pelwave/encode_options.hpp>
#include <pelwave/export.hpp>
#include <pelwave/filter.hpp>
#include <pelwave/picture_file.hpp>
#include <pelwave/sequence.hpp>
#include <pelwave/transcode.hpp>

// From files to files: pictures, clips, numbered files, folders and pipes. These are in the library pelwave::io.
namespace pelwave {

enum class ByteOrder : std::uint8_t { little, big };

/// A file of one frame, and the file that it becomes.
struct FilePair {
    std::filesystem::path input;
    std::filesystem::path output;
};

/// A file or a frame that was left out, while the rest went on.
struct FileFailure {
    std::string input;
    /// Empty where a clip could not be read any further.
    std::string output;
    /// Its message starts with the name of the file at fault.
    Error error;
};

struct FileProgress {
    /// Those that have been written.
    std::uint64_t frames = 0;
    std::uint64_t skipped = 0;
    std::uint64_t failed = 0;
    /// What those three will add up to, unless the input is a pipe or its frames differ in length.
    std::optional<std::uint64_t> expected = std::nullopt;
    /// Since the first frame was written, so without start-up; 0 until the second.
    double frames_per_second = 0;
    /// Whether the input is anything but one file of one frame.
    bool is_sequence = false;
    /// Set in the last call.
    bool finished = false;

    [[nodiscard]] std::uint64_t done() const { return frames + skipped + failed; }
};

/// Both ends count. A clip's frames and a folder's files count from 0, and numbered files go by their numbers.
struct FrameRange {
    std::uint64_t first = 0;
    std::uint64_t last = UINT64_MAX;
};

struct FileOptions {
    /// The extension of a folder's files or of a pipe, with or without its dot. By default "jph", or what the codec's
    /// coder, profile or `in_boxes` calls for; when decoding, "png" for a folder and "y4m" for a pipe.
    std::string to{};
    /// Leaves outputs that are there and not empty, and so resumes a run.
    bool skip_existing = false;
    /// The first output's number. By default the input's, or 0.
    std::optional<std::uint64_t> start_number = std::nullopt;
    /// The threads that read and write frames, 1 to 256. Each holds one large frame or a batch of small ones. By
    /// default one a core, from 4 to 16.
    std::optional<int> jobs = std::nullopt;
    /// Frames a second, in place of the input's. It goes into the codestreams, the Y4M header or the DPX header.
    Ratio rate{};

    /// The output's extension picks the block coder and the container, whatever the codec's options hold. This insists
    /// on a coder: HT goes into .j2k and .j2c, and an extension that cannot hold it is refused.
    std::optional<BlockCoder> coder = std::nullopt;
    /// Encoding: the layout of inputs without a header.
    std::optional<FrameLayout> raw = std::nullopt;
    /// Decoding to raw samples: pixel by pixel, and not plane after plane.
    bool interleaved = false;
    /// Decoding to raw samples (little by default) or to DPX (big by default).
    std::optional<ByteOrder> byte_order = std::nullopt;

    /// The jobs are spread over these.
    std::vector<Device> devices{};
    /// Without any, this is opened once the first frame needs it, so that bad input is refused before the driver
    /// starts: an index, a part of a name, "host", "all" or "auto". By default it is $PELWAVE_DEVICE, or else "auto",
    /// which is an `AutoDevice`.
    std::string device{};
    DeviceOptions device_options{};

    /// Without this the report names only one frame's outputs, and so does not grow with a clip.
    bool list_outputs = true;

    /// After a stop request no frame begins, waits for pipes end, and the call throws `ErrorKind::cancelled`.
    /// Finished files stay, and no partial or temporary one does.
    std::stop_token stop{};

    // The callbacks run on the calling thread. An exception from one stops the run as a request does, and is rethrown.

    /// Called before the first frame begins, about ten times a second, and after the last.
    std::function<void(const FileProgress&)> on_progress = nullptr;
    /// Hears all warnings of the run; `DecodeOptions::on_warning` is not used.
    std::function<void(const std::string& file, const std::string& warning)> on_warning = nullptr;
    std::function<void(const FileFailure&)> on_failure = nullptr;

    /// Takes the subfolders of an input folder too, and mirrors them in an output folder. Hidden ones, links to folders
    /// and the output folder itself are passed over.
    bool recursive = false;
    /// Gives what a damaged or truncated input allows, with a warning, in place of an error. Decoding also heeds
    /// `DecodeOptions::partial`.
    bool partial = false;
    /// Decoding to picture files.
    PictureWriteOptions writing{};
    /// Decoding to TIFF: tiled and compressed, with overviews, as a cloud-optimised GeoTIFF.
    bool cloud_optimised = false;
    /// Transcoding: decodes the old and the new, and puts the new in place only if their samples are the same.
    bool verify = false;
    /// Transcoding DICOM: writes its pixels without compression.
    bool uncompressed = false;
    /// Takes only these. They keep their numbers, unless there is a `start_number`.
    std::optional<FrameRange> frame_range = std::nullopt;
};

struct ConvertOptions {
    /// The part to keep, before any resizing, and after a TIFF has been turned upright.
    std::optional<Box> crop = std::nullopt;
    std::optional<Extent> size = std::nullopt;
    Filter filter = Filter::lanczos;
    /// As for `reshape`.
    std::optional<Format> format = std::nullopt;
    /// Starts from the finished picture, as `Colours::srgb` gives it.
    bool srgb = false;
    /// For inputs in JPEG 2000.
    ParseLimits limits{};
};

/// Such as "rgb8" or "r32f".
PELWAVE_API std::string format_name(const Format& format);
/// Its integers are normalised.
PELWAVE_API Format format_named(const std::string& name);

struct FileReport {
    /// Those that were written.
    std::uint64_t frames = 0;
    std::uint64_t skipped = 0;
    /// In the order in which they happened.
    std::vector<FileFailure> failures{};
    /// The files that were written, in the order of the frames.
    std::vector<std::string> outputs{};
    /// The entries of an input folder that are not inputs.
    std::size_t other_entries = 0;
    /// Whether the input is anything but one file of one frame.
    bool is_sequence = false;
    /// What every frame is, or that they differ.
    std::string picture{};
    /// The JPEG 2000 that was written, or when decoding read.
    std::uint64_t coded_bytes = 0;
    /// Of the worst frame, with `verify` or a target of PSNR. It is infinite if every sample came back.
    std::optional<double> least_psnr = std::nullopt;
    /// By the device's name, which has a number added where there are several.
    std::map<std::string, std::uint64_t> frames_by_device{};
    /// Those that were used, ready for another call. None if no frame needed one.
    std::vector<Device> devices{};
    double seconds = 0;
    /// When encoding under a cap: the bytes of the largest frame, and its cap.
    std::uint64_t largest_frame = 0;
    std::optional<std::uint64_t> frame_cap = std::nullopt;
};

/// `input` and `output` are each a file, a folder, a numbered name such as "f%05d.dpx", or "-" for the standard stream.
/// An output gets its name only once it is whole, and missing folders are made. Nothing is printed.
///
/// A bad file or frame goes into the report, and the rest go on. These throw instead: names and options that do not
/// suit each other (`UsageError`), an input that cannot be listed or a single one that cannot be opened, a device that
/// fails, ten files or one clip that cannot be written, and a stop request.
PELWAVE_API FileReport encode_files(const std::filesystem::path& input, const std::filesystem::path& output,
                                    const EncodeOptions& encoding = {}, const FileOptions& options = {});
PELWAVE_API FileReport decode_files(const std::filesystem::path& input, const std::filesystem::path& output,
                                    const DecodeOptions& decoding = {}, const FileOptions& options = {});
PELWAVE_API FileReport transcode_files(const std::filesystem::path& input, const std::filesystem::path& output,
                                       const TranscodeOptions& transcoding = {}, const FileOptions& options = {});
/// From pictures, JPEG 2000 or Y4M to pictures or raw pixels, and from Y4M to Y4M. One file may replace itself.
PELWAVE_API FileReport convert_files(const std::filesystem::path& input, const std::filesystem::path& output,
                                     const ConvertOptions& conversion = {}, const FileOptions& options = {});

/// The same for a list, whose names are taken as they are. All its outputs have one extension.
PELWAVE_API FileReport encode_files(const std::vector<FilePair>& pairs, const EncodeOptions& encoding = {},
                                    const FileOptions& options = {});
PELWAVE_API FileReport decode_files(const std::vector<FilePair>& pairs, const DecodeOptions& decoding = {},
                                    const FileOptions& options = {});
PELWAVE_API FileReport transcode_files(const std::vector<FilePair>& pairs, const TranscodeOptions& transcoding = {},
                                       const FileOptions& options = {});
PELWAVE_API FileReport convert_files(const std::vector<FilePair>& pairs, const ConvertOptions& conversion = {},
                                     const FileOptions& options = {});

/// Whether a device's name, or without one $PELWAVE_DEVICE, is "all".
PELWAVE_API bool names_all_devices(std::string_view name);

/// What "all" stands for: the indices in `Device::list()` of the GPUs, or without any of the next best kind of device.
PELWAVE_API std::vector<std::size_t> best_device_indices();

}  // namespace pelwave
