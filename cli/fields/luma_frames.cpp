#include "luma_frames.hpp"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "../common.hpp"

namespace pelwave::cli {

namespace {

std::string quoted_for_shell(const std::string& name) {
    std::string quoted = "'";
    for (const char character : name) quoted += character == '\'' ? R"('\'')" : std::string(1, character);
    return quoted + "'";
}

void use_luma_of(const Device& device, const HostView& picture, const std::function<void(const Input&)>& use) {
    const Shape& shape = picture.shape();
    if (shape.components() < 3) return use(picture);
    const VideoFormat format{
        .subsampling = Subsampling::yuv444, .range = SignalRange::full, .bits = std::max(shape.format.bits(), 8)};
    use(rgb_to_video(upload(device, picture), format).luma());
}

}  // namespace

LumaFrames::LumaFrames(const std::string& name) : inputs_(list_inputs(name, {.pictures = true})) {
    if (name == "-" && isatty(STDIN_FILENO) != 0) throw UsageError("- stands for a pipe, but the input is a terminal");
    if (inputs_.kind == InputList::Kind::single) {
        about(shown_name(name), [&] { open_stream(); });
        return;
    }
    for (const InputFile& file : inputs_.files) {
        if (has_extension(file.path, {".y4m"})) throw UsageError(file.path + ": a clip needs a command of its own");
        // Nobody may ever write to a pipe that lies in a folder.
        if (std::error_code ignored; std::filesystem::is_fifo(file.path, ignored)) {
            throw Error(ErrorKind::file, file.path + ": is not a regular file");
        }
    }
    for (const std::string& warning : inputs_.warnings) warn(name, warning);
}

void LumaFrames::open_stream() {
    const std::string& name = inputs_.name;
    stream_ = std::make_shared<InputStream>(name);
    if (stream_->available(1) == 0) throw Error(ErrorKind::cut_short, "it is empty");
    if (is_y4m(*stream_)) {
        y4m_.emplace(stream_);
    } else if (next_picture_length(*stream_) == 0) {
        throw Error(ErrorKind::unsupported, fmt::format("not Y4M or a picture; for other video, run: "
                                                        "ffmpeg -i {} -strict -1 -f yuv4mpegpipe - | pelwave fields -",
                                                        name == "-" ? "VIDEO" : quoted_for_shell(name)));
    }
}

void LumaFrames::read(const Device& device, const std::function<void(const Input&)>& use) {
    if (y4m_) return about(shown_name(inputs_.name), [&] { read_y4m(*y4m_, device, use); });
    if (stream_) return about(shown_name(inputs_.name), [&] { read_pictures(device, use); });
    for (const InputFile& file : inputs_.files) {
        const HostImage picture = load_picture({}, file.path);
        about(file.path, [&] { use_luma_of(device, picture.view(), use); });
    }
}

void LumaFrames::read_y4m(Y4mReader& reader, const Device& device, const std::function<void(const Input&)>& use) {
    const FrameLayout& layout = reader.layout();
    // No memory is set aside on the word of a header alone.
    if (stream_->available(layout.bytes()) < layout.bytes()) {
        throw Error(ErrorKind::cut_short, "the clip has no whole frame");
    }
    const PinnedMemory frame = device.allocate_pinned(layout.bytes());
    while (reader.read(frame.bytes())) use(layout.plane(frame.bytes()));
}

void LumaFrames::read_pictures(const Device& device, const std::function<void(const Input&)>& use) {
    std::vector<std::uint8_t> file;
    for (std::size_t index = 0; stream_->available(1) > 0; ++index) {
        about(fmt::format("frame {}", index), [&] {
            file.resize(stream_->available(next_picture_length(*stream_)));
            if (file.empty()) throw Error(ErrorKind::corrupt, "no picture starts here");
            stream_->read(file);
            use_luma_of(device, read_picture(MemorySource(file)).pixels.view(), use);
        });
    }
}

}  // namespace pelwave::cli
