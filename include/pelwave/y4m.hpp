#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pelwave/colour_description.hpp>
#include <pelwave/export.hpp>
#include <pelwave/frame_layout.hpp>

// These are in the library pelwave::io.
namespace pelwave {

/// 0:0 stands for unknown.
struct Ratio {
    std::uint32_t numerator = 0;
    std::uint32_t denominator = 0;

    [[nodiscard]] bool is_known() const { return numerator != 0 && denominator != 0; }
    [[nodiscard]] double value() const { return static_cast<double>(numerator) / denominator; }
};

enum class Interlacing : std::uint8_t { unknown, progressive, top_first, bottom_first, mixed };

PELWAVE_API std::string_view to_string(Interlacing interlacing);

/// What a Y4M header says besides the size.
struct VideoTags {
    /// Frames a second.
    Ratio rate{};
    Interlacing interlacing = Interlacing::unknown;
    Ratio pixel_aspect{};
    /// As spelt there, which tells the siting too: "420mpeg2", "422p10", "mono".
    std::string chroma{};
    /// Such as "XCOLORRANGE=FULL".
    std::vector<std::string> extensions{};
};

/// Reads YUV4MPEG2 frame by frame: mono, 4:1:1, 4:2:0, 4:2:2 and 4:4:4 of 8 to 16 bits, and 4:4:4 with alpha.
///
///     Y4mReader clip("-");
///     std::vector<std::uint8_t> frame(clip.layout().bytes());
///     while (clip.read(frame)) use(clip.layout().plane(frame, 0));
class PELWAVE_API Y4mReader {
public:
    /// A file, a named pipe, or "-" for standard input. Reads the header.
    explicit Y4mReader(const std::filesystem::path& path);
    explicit Y4mReader(std::shared_ptr<InputStream> stream);

    /// Plain planes, luma first.
    [[nodiscard]] const FrameLayout& layout() const { return layout_; }
    [[nodiscard]] const VideoTags& tags() const { return tags_; }

    /// Fills `frame`, of `layout().bytes()`. Returns false after the last frame, and throws for a cut-off one.
    bool read(std::span<std::uint8_t> frame);

    /// Moves to the next frame's samples, if there is one, for callers that take them from the stream themselves.
    bool find_frame();

private:
    std::shared_ptr<InputStream> stream_;
    FrameLayout layout_;
    VideoTags tags_;
    std::uint64_t frames_found_ = 0;
};

/// Whether the stream starts as Y4M does.
PELWAVE_API bool is_y4m(InputStream& stream);

/// The C tag of such frames, if Y4M can hold them.
PELWAVE_API std::optional<std::string> y4m_chroma(const FrameLayout& layout);

/// The line that starts a Y4M file. Throws if Y4M cannot hold such frames. An unknown rate is written as 25.
PELWAVE_API std::string y4m_header(const FrameLayout& layout, VideoTags tags);

/// What goes before the planes of each frame.
constexpr std::string_view y4m_frame_mark = "FRAME\n";

/// JPEG 2000 has no place for the tags, so they travel in a comment: "Video: F25:1 Ip C422p10". Empty for no tags.
PELWAVE_API std::string video_comment(const VideoTags& tags);
PELWAVE_API std::optional<VideoTags> find_video_comment(const std::vector<std::string>& comments);

/// Y4M states no matrix, so XCOLORRANGE=LIMITED is taken for BT.709, unless a tag such as XH273=9,16,9 gives primaries,
/// transfer and matrix. Other video is sYCC, which needs no description.
PELWAVE_API std::optional<ColourDescription> colour_of(const VideoTags& tags);

/// A warning, if `colour_of` goes by the range alone.
PELWAVE_API std::optional<std::string> colour_assumption(const VideoTags& tags);

/// Makes `colour_of` give that. Tags that do so already stay as they are.
PELWAVE_API void set_colour(VideoTags& tags, const std::optional<ColourDescription>& colour);

}  // namespace pelwave
