#pragma once

#include <algorithm>
#include <pelwave/decoder.hpp>
#include <pelwave/encoder.hpp>
#include <pelwave/sequence.hpp>
#include <pelwave/transcode.hpp>

namespace pelwave::detail::files {

struct InputFrame : ClipFrame {
    /// The files beside its own that describe it, such as a world file.
    std::vector<std::filesystem::path> sidecars;
};

/// What a frame becomes. It starts as headers and the work that is still to do.
struct FrameResult {
    /// `body` is written from where it lies, which is pinned memory.
    struct File {
        std::string head;
        ByteSpan body{};
    };

    /// One, but for PGX.
    std::vector<File> files;
    /// Goes before the first frame of a file.
    std::string clip_header{};
    std::string picture{};
    std::uint64_t coded_bytes = 0;
    /// Where the frame was decoded again and compared.
    std::optional<double> psnr = std::nullopt;
    std::vector<std::string> input_warnings{};
    std::vector<std::string> output_warnings{};
    /// Keeps a body alive.
    PinnedMemory memory{};

    /// What the codec is to do, together with other frames. Its output follows the head; the batch gives it a sink.
    std::variant<std::monostate, DecodeRequest, EncodeRequest, TranscodeRequest> request{};
    /// Keeps what the request reads alive.
    std::shared_ptr<const void> input = nullptr;
    /// About as many as it reads or writes, whichever is more.
    std::uint64_t work_bytes = 0;
    /// Makes a sink that turns the codec's output into the file's bytes, where the two differ.
    std::function<std::unique_ptr<Sink>(Sink& file)> formatter = nullptr;

    /// In place of a request, for a frame too large to hold: does the work while it writes the rest of the files, and
    /// may add to the result.
    std::function<void(FrameResult&, const std::vector<Sink*>&)> stream = nullptr;
    /// Starts the work that the stream will wait for, before any stream of the batch runs.
    std::function<void()> begin = nullptr;
    bool uses_device = true;
    /// The most bytes that encoding could have taken.
    std::optional<std::uint64_t> cap = std::nullopt;
    /// What a track is to say that the codestream may not.
    VideoTags track_tags{};
};

struct TextSink final : Sink {
    explicit TextSink(std::string& target) : text(target) {}
    void write(ByteSpan more) override { text.append(reinterpret_cast<const char*>(more.data()), more.size()); }

    std::string& text;
};

inline void append(std::vector<std::string>& warnings, const std::vector<std::string>& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
}

inline void append_once(std::vector<std::string>& warnings, const std::string& warning) {
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
}

/// For a picture that leaves its DICOM file.
inline void add_dicom_warnings(FrameResult& result, const DicomHeader& header) {
    append(result.input_warnings, header.warnings);
    if (header.photometric == "MONOCHROME1")
        result.input_warnings.emplace_back("the samples stay as they are, with 0 for white (MONOCHROME1)");
    if (header.photometric == "PALETTE COLOR")
        result.input_warnings.emplace_back("the samples are indices, and the dataset's palette is not applied");
}

inline void add_report(FrameResult& result, const EncodeReport& report) {
    result.coded_bytes = report.bytes;
    append(result.output_warnings, report.warnings);
    result.psnr = report.psnr;
    result.cap = report.cap;
}

}  // namespace pelwave::detail::files
