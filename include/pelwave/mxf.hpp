#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/device.hpp>
#include <pelwave/error.hpp>
#include <pelwave/profile_check.hpp>
#include <pelwave/reader.hpp>
#include <pelwave/y4m.hpp>

// JPEG 2000 in MXF (SMPTE ST 422), as DCP, IMF and archives have it. These are in the library pelwave::io.
namespace pelwave {

struct TrackHeader {
    /// Those that are whole.
    std::size_t frames = 0;
    /// The rate, the interlacing and the pixels' aspect, and the colours for `colour_of`.
    VideoTags tags{};
    /// The UUID by which a composition playlist names the track.
    std::string asset_id{};
    /// "OP-Atom" or "OP1a"; empty for any other.
    std::string operational_pattern{};
    /// With either, a frame is two codestreams: its fields, or the left and the right eye.
    bool has_fields = false;
    bool is_stereoscopic = false;
    /// Why the frames end before their last, if they do.
    std::optional<Error> break_off = std::nullopt;
    std::vector<std::string> warnings{};
};

PELWAVE_API bool is_mxf(const Source& source);

/// The first picture track of an MXF file. Opening reads its header and its index, or without one walks the file. It
/// throws for an encrypted track, and for one without a whole frame. It is thread-safe, and copies share it.
class PELWAVE_API MxfTrack {
public:
    explicit MxfTrack(const std::filesystem::path& path, const ReaderOptions& options = {});
    explicit MxfTrack(std::shared_ptr<const Source> source, const ReaderOptions& options = {});

    [[nodiscard]] const TrackHeader& header() const;
    /// As it is stored. Part 1 is the second field, or the right eye.
    [[nodiscard]] std::shared_ptr<const Source> codestream(std::size_t frame, int part = 0) const;
    /// For a `Reader` of a codestream, so that it knows the track's colours.
    [[nodiscard]] const ReaderOptions& reader_options() const;

    /// Of the left eye, if there are two. Throws for a track of fields, which needs a device.
    [[nodiscard]] Reader frame(std::size_t index) const;
    /// The same for any track. Fields are decoded at once, and woven.
    [[nodiscard]] Reader frame(std::size_t index, const Device& device) const;

    /// Holds the track and its largest frame against the rules of DCI or IMF.
    [[nodiscard]] ProfileCheck check_profile() const;

private:
    struct PELWAVE_HIDDEN Content;
    std::shared_ptr<Content> content_;
};

/// Writes a picture track frame by frame, and holds only its index. Cinema frames make a track for a DCP (OP-Atom,
/// SMPTE ST 429-4), and any others one as IMF has it (OP1a, SMPTE ST 2067-5).
class PELWAVE_API MxfWriter {
public:
    /// The sink must be empty, and outlive the writer. What the tags leave out comes from the first frame's `Video:`
    /// comment. If the sink cannot overwrite, only the file's end tells its length.
    explicit MxfWriter(Sink& sink, VideoTags tags = {});
    MxfWriter(MxfWriter&&) noexcept;
    MxfWriter& operator=(MxfWriter&&) noexcept;
    ~MxfWriter();

    /// Takes a raw codestream of the first one's size and depth. Returns any new warnings, such as the rules of a
    /// delivery that the track breaks.
    std::vector<std::string> add(ByteSpan codestream);
    /// After the last frame. Until then the file is not whole.
    void finish();

private:
    class PELWAVE_HIDDEN Track;
    Sink* sink_;
    VideoTags tags_;
    std::unique_ptr<Track> track_;
};

}  // namespace pelwave
