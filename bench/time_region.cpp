// Usage: time_region FILE OUT.ppm
// Prints the seconds that a 1024x1024 region and the whole picture take, into a file and into nothing. Every decode
// opens the file and makes its plans anew; only the driver's start and the loading of kernels are left out.
#include <algorithm>
#include <chrono>
#include <iostream>

#include <pelwave/pelwave.hpp>
#include <pelwave/picture_file.hpp>

namespace {

using namespace pelwave;

double seconds_to_decode(const Device& device, const char* input, const std::optional<Box>& region,
                         const char* output) {
    const auto start = std::chrono::steady_clock::now();
    const FileSource source(input);
    const DecodeOptions options{.region = region};
    std::optional<FileSink> sink;
    std::unique_ptr<PictureWriter> writer;
    if (output != nullptr)
        writer = create_picture(decoded_shape(decoded_info(source, options)), PictureForm::ppm, sink.emplace(output));
    Decoder(device, options).decode_strips(source, [&](const std::vector<HostView>& rows) {
        if (writer) writer->write_rows(rows[0]);
    });
    if (writer) writer->finish();
    // Without a commit the file goes again, and that is not timed.
    if (sink) sink->close();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median over places along the diagonal, which lie on no edge of a tile or a precinct.
double seconds_for_region(const Device& device, const char* input, const char* output) {
    constexpr std::size_t side = 1024;
    const Extent picture = inspect(FileSource(input)).extent;
    std::array<double, 9> seconds{};
    for (std::size_t i = 0; i < seconds.size(); ++i) {
        const Box region{(picture.width - side) * i / 9 + 77, (picture.height - side) * i / 9 + 77, side, side};
        seconds[i] = seconds_to_decode(device, input, region, output);
    }
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) throw std::runtime_error("usage: time_region FILE OUT.ppm");
    const Device device = Device::best();
    seconds_for_region(device, argv[1], nullptr);
    seconds_to_decode(device, argv[1], std::nullopt, nullptr);
    for (const char* output : {argv[2], static_cast<char*>(nullptr)}) {
        std::cout << seconds_for_region(device, argv[1], output) << ' '
                  << seconds_to_decode(device, argv[1], std::nullopt, output) << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
