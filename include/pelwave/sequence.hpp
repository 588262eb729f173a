#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <pelwave/dicom.hpp>
#include <pelwave/error.hpp>
#include <pelwave/export.hpp>
#include <pelwave/mxf.hpp>
#include <pelwave/y4m.hpp>

// Lists the files of a sequence, and walks the frames of a file. These are in the library pelwave::io.
namespace pelwave {

/// An argument error that the names and options show by themselves, before anything is converted or written.
class PELWAVE_API UsageError : public Error {
public:
    explicit UsageError(const std::string& message) : Error(ErrorKind::argument, message) {}
};

/// The file formats that are accepted as input.
struct InputFormats {
    /// Picture files and Y4M.
    bool pictures = false;
    bool jpeg2000 = false;
    /// Raw samples, which is what an input is taken for unless its header or its extension says otherwise.
    std::optional<FrameLayout> raw = std::nullopt;
    bool dicom = false;
    /// Takes a DICOM file as one frame, without opening it, and not as the pictures in it.
    bool whole_dicom = false;
    /// For the containers that are opened to find their frames.
    ReaderOptions reading{};
};

struct InputFile {
    std::string path;
    /// Its own in a numbered sequence, else its index in the list.
    std::uint64_t number = 0;
    /// By its extension, or by its content where that does not tell.
    bool is_dicom = false;
};

struct InputList {
    enum class Kind : std::uint8_t { single, numbered, folder, listed };

    std::string name;
    Kind kind = Kind::single;
    /// In order, and never none.
    std::vector<InputFile> files{};
    /// The entries of a folder that are not inputs.
    std::size_t other_entries = 0;
    /// Of gaps in the numbers, and of what looks like input but is left out.
    std::vector<std::string> warnings{};

    /// The numbers between the first and the last that have no file.
    [[nodiscard]] std::uint64_t missing() const {
        return files.back().number - files.front().number + 1 - files.size();
    }
};

struct FolderOptions {
    /// Takes subfolders too, but for hidden ones and links.
    bool recursive = false;
    /// A subfolder that holds no inputs, such as the output's.
    std::string excluded{};
};

/// The files that a name stands for: a file, "-", a numbered name such as "f%05d.dpx", or a folder. A folder gives the
/// files with an extension of these formats, but for hidden ones, with 9 before 10. A plain %d takes numbers
/// with leading zeros too. Only files whose names do not tell are opened: a TIFF may hold JPEG 2000, and DICOM often
/// has no extension.
PELWAVE_API InputList list_inputs(const std::string& name, const InputFormats& formats,
                                  const FolderOptions& folder = {});

struct ClipFrame {
    /// Raw samples if there is a layout, and else a whole picture or JPEG 2000 file.
    std::shared_ptr<const Source> bytes;
    std::optional<FrameLayout> layout;
    VideoTags tags;
    /// Which of the picture file's pages it is.
    std::size_t page = 0;
    /// The open file, if the frame is a page of a tiled TIFF or of OpenEXR with JPEG 2000, or a picture of a DICOM
    /// file.
    std::optional<Reader> tiff = std::nullopt;
    std::optional<DicomFile> dicom = std::nullopt;
    /// See `InputFormats::whole_dicom`.
    bool is_whole_dicom = false;
    /// The same if it is a frame of an MXF track. `page` is then its number.
    std::optional<MxfTrack> track = std::nullopt;
};

/// Gives memory for so many bytes, which must last as long as the frame that is read into it.
using BufferProvider = std::function<std::span<std::uint8_t>(std::size_t)>;

/// A file or a pipe as the frames that it holds, one after the other, or as its pages.
class PELWAVE_API ClipReader {
public:
    /// Starts at the first frame, and throws if there is none. `stop` cancels any wait for a pipe.
    ClipReader(const std::string& path, const InputFormats& formats, std::stop_token stop = {});

    [[nodiscard]] bool has_several() const { return has_several_; }
    /// Where the size of a file tells.
    [[nodiscard]] std::optional<std::uint64_t> expected_frames() const { return expected_frames_; }
    [[nodiscard]] std::uint64_t index() const { return index_; }

    /// The frame of a file is read later, by any thread. That of a pipe is read now, into the buffer.
    ClipFrame take(const BufferProvider& buffer);
    void skip();

    /// After either of those, moves to the next frame if there is one.
    bool advance();
    /// In place of them: moves on to a later frame if there is one, at once where the file has pages or an index.
    bool seek(std::uint64_t frame);

private:
    bool find_frame();
    void find_pages();
    void open_track(ClipFrame whole, const InputFormats& formats);
    bool open_container(const InputFormats& formats);
    void check_whole(std::uint64_t bytes) const;

    std::shared_ptr<InputStream> stream_;
    std::optional<Y4mReader> y4m_;
    std::optional<FrameLayout> layout_;
    /// Set if the frames are the pages of one file.
    std::optional<ClipFrame> paged_;
    /// What ends a track early.
    std::optional<Error> break_off_;
    bool is_coded_ = false;
    std::uint64_t frame_bytes_ = 0;
    std::uint64_t index_ = 0;
    bool has_several_ = false;
    std::optional<std::uint64_t> expected_frames_;
};

/// Takes "25", "12.5", "30000/1001", or "29.97" for the same. Any other text gives nothing.
PELWAVE_API std::optional<Ratio> parse_frame_rate(std::string_view text);

}  // namespace pelwave
