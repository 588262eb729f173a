// A libFuzzer target for the readers of picture and video files. Any input may give an Error, and nothing worse.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include <pelwave/error.hpp>
#include <pelwave/frame_file.hpp>

namespace {

using namespace pelwave;

/// A compressed file can be small and sound, and still hold much.
constexpr std::size_t most_bytes = 1 << 22;

void require(bool holds) {
    if (!holds) std::abort();
}

template <typename Work>
void attempt(Work&& work) {
    try {
        work();
    } catch (const Error& error) {
        require(error.kind() != ErrorKind::file && std::string_view(error.what()).find('\n') == std::string_view::npos);
    }
}

void read_last_page(const Source& source, bool partial) {
    const std::unique_ptr<PictureReader> reader = open_picture(source, page_count(source) - 1, {.partial = partial});
    require(reader->shape().extent.pixels() > 0);
    if (reader->shape().packed_bytes() <= most_bytes) reader->read_rows(HostImage(reader->shape()).view());
}

void find_frame(const Source& source) {
    const std::optional<StoredFrame> frame = find_stored_frame(source);
    require(!frame || (frame->offset <= source.size() && frame->layout.bytes() <= source.size() - frame->offset));
}

void read_clip(const std::string& path) {
    Y4mReader clip(path);
    find_video_comment({video_comment(clip.tags())});
    y4m_header(clip.layout(), clip.tags());
    if (clip.layout().bytes() > most_bytes) return;
    for (std::vector<std::uint8_t> frame(clip.layout().bytes()); clip.read(frame);) continue;
}

void split_stream(const std::string& path) {
    InputStream stream(path);
    for (std::uint64_t length = 0; (length = next_picture_length(stream)) > 0;) require(stream.skip(length) == length);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    // Streams are opened by name.
    static const int file = memfd_create("input", 0);
    static const std::string path = "/proc/self/fd/" + std::to_string(file);
    require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == static_cast<ssize_t>(size));
    const MemorySource source({data, size});
    for (const bool partial : {false, true}) attempt([&] { read_last_page(source, partial); });
    attempt([&] { find_frame(source); });
    attempt([&] { read_clip(path); });
    attempt([&] { split_stream(path); });
    return 0;
}
