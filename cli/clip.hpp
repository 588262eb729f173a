#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <pelwave/y4m.hpp>

namespace pelwave::cli {

/// What inputs are taken for.
struct Reading {
    bool pictures = false;
    bool coded = false;
    /// For inputs that nothing tells to be of another form.
    std::optional<FrameLayout> raw = std::nullopt;
};

struct Frame {
    /// Bare samples if there is a layout, and else a whole picture or JPEG 2000 file.
    std::shared_ptr<const Source> bytes;
    std::optional<FrameLayout> layout;
    VideoTags tags;
    /// Which of the picture file's pages it is.
    std::size_t page = 0;
};

/// Gives memory for so many bytes.
using Room = std::function<std::span<std::uint8_t>(std::size_t)>;

/// A file or a pipe as the frames that it holds, one after the other, or as its pages.
class Clip {
public:
    /// Starts at the first frame. Throws if there is none.
    Clip(const std::string& path, const Reading& reading);

    [[nodiscard]] bool has_several() const { return has_several_; }
    /// Where the size of a file tells.
    [[nodiscard]] std::optional<std::uint64_t> expected_frames() const { return expected_frames_; }
    [[nodiscard]] std::uint64_t index() const { return index_; }

    /// The frame of a file is read later, by any thread. That of a pipe is read now, into `room`.
    Frame take(const Room& room);
    void skip();

    /// After either of those, moves to the next frame if there is one.
    bool advance();

private:
    bool find_frame();
    void find_pages();
    void check_whole(std::uint64_t bytes) const;

    std::shared_ptr<InputStream> stream_;
    std::optional<Y4mReader> y4m_;
    std::optional<FrameLayout> layout_;
    /// Set if the frames are the pages of one file.
    std::shared_ptr<const Source> paged_;
    bool is_coded_ = false;
    std::uint64_t frame_bytes_ = 0;
    std::uint64_t index_ = 0;
    bool has_several_ = false;
    std::optional<std::uint64_t> expected_frames_;
};

/// Why a file of several frames cannot go to one name, and a name that would do.
std::string several_frames_advice(const std::filesystem::path& output);

}  // namespace pelwave::cli
