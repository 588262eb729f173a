// The CPU time that writing and reading a picture takes in memory, and the file's size.
//
//     picture_files .png photo.ppm ...

#include <algorithm>
#include <cstdio>
#include <ctime>

#include <pelwave/picture_file.hpp>

namespace {

struct MemorySink final : pelwave::Sink {
    void write(pelwave::ByteSpan more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }
    [[nodiscard]] bool can_overwrite() const override { return true; }
    void overwrite(std::uint64_t offset, pelwave::ByteSpan other) override { std::ranges::copy(other, &bytes[offset]); }

    std::vector<std::uint8_t> bytes;
};

/// Of all threads together, in the best of several runs.
template <typename Work>
double cpu_milliseconds(Work&& work) {
    std::clock_t best = 0;
    for (int run = 0; run < 5; ++run) {
        const std::clock_t start = std::clock();
        work();
        const std::clock_t spent = std::clock() - start;
        best = run == 0 ? spent : std::min(best, spent);
    }
    return 1e3 * static_cast<double>(best) / CLOCKS_PER_SEC;
}

void measure(pelwave::PictureForm form, const char* name) {
    const pelwave::HostImage picture = pelwave::read_picture(pelwave::FileSource(name)).pixels;
    MemorySink file;
    const double writing = cpu_milliseconds([&] {
        file.bytes.clear();
        pelwave::write_picture(picture.view(), form, file);
    });
    const pelwave::MemorySource source(file.bytes);
    const pelwave::HostImage back(pelwave::open_picture(source)->shape());
    const double reading = cpu_milliseconds([&] { pelwave::open_picture(source)->read_rows(back.view()); });
    std::printf("%-16s %9zu bytes  write %6.1f ms  read %6.1f ms  %s\n", name, file.bytes.size(), writing, reading,
                std::ranges::equal(picture.bytes(), back.bytes()) ? "identical" : "DIFFERENT");
}

}  // namespace

int main(int count, char** arguments) try {
    for (int index = 2; index < count; ++index)
        measure(pelwave::picture_form(std::string("picture") + arguments[1]), arguments[index]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
