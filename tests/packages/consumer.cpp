// A user's program, which the tests build against each kind of package.
#include <algorithm>
#include <iostream>

#include <pelwave/pelwave.hpp>
#include <pelwave/picture_file.hpp>

namespace {

bool survives_the_codec_and_a_file(const pelwave::Device& device) {
    const pelwave::Extent extent{64, 48};
    std::vector<std::uint8_t> rgb(extent.pixels() * 3);
    for (std::size_t i = 0; i < rgb.size(); ++i) rgb[i] = static_cast<std::uint8_t>(i * i / 7);

    const pelwave::Codestream coded = pelwave::Encoder(device).encode(pelwave::view(rgb, extent, 3));
    const pelwave::HostImage decoded = pelwave::download(pelwave::Decoder(device).decode(coded.bytes()));
    pelwave::FileSink file("decoded.png");
    pelwave::write_picture(decoded.view(), pelwave::PictureForm::png, file);
    file.commit();
    const pelwave::LoadedPicture back = pelwave::read_picture(pelwave::FileSource("decoded.png"));
    return std::ranges::equal(back.pixels.bytes(), std::as_bytes(std::span(rgb)));
}

bool is_refused(const std::function<void(const pelwave::Source&)>& read) try {
    read(pelwave::MemorySource(pelwave::as_byte_span("These words are not a picture.")));
    return false;
} catch (const pelwave::Error& error) {
    return error.kind() == pelwave::ErrorKind::unsupported;
}

bool report(const char* claim, bool holds) {
    std::cout << claim << (holds ? ": yes\n" : ": NO\n");
    return holds;
}

}  // namespace

int main() try {
    const bool works =
        report("the picture comes back", survives_the_codec_and_a_file(pelwave::Device::best())) &&
        report("the core's error is caught", is_refused([](const auto& source) { pelwave::inspect(source); })) &&
        report("io's error is caught", is_refused([](const auto& source) { pelwave::read_picture(source); }));
    return works ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
