// Decodes a JPEG 2000 file into a texture, draws that off screen, and checks what was drawn.
//
//     draw_jpeg2000 [FILE [DRAWN.png]]
//
// Without a file it encodes a picture of its own first.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include <pelwave/gl.hpp>
#include <pelwave/pelwave.hpp>
#include <pelwave/picture_file.hpp>

#include "off_screen.hpp"

namespace {

pelwave::Codestream own_file(const pelwave::Device& device) {
    const pelwave::Extent size{300, 200};
    std::vector<std::uint8_t> rgb;
    for (std::size_t y = 0; y < size.height; ++y) {
        for (std::size_t x = 0; x < size.width; ++x) {
            for (const std::size_t sample : {x * 255 / size.width, y, x ^ y}) rgb.push_back(sample);
        }
    }
    return pelwave::Encoder(device).encode(pelwave::view(rgb, size, 3));
}

/// How many samples are not the 8-bit ones nearest to the picture's. A framebuffer may round either way.
std::size_t count_wrong(const pelwave::HostView& picture, const pelwave::HostView& shown) {
    const pelwave::Shape& shape = picture.shape();
    const double scale = 255 / static_cast<double>(shape.format.maximum());
    std::size_t wrong = 0;
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        for (std::size_t x = 0; x < shape.extent.width; ++x) {
            for (int c = 0; c < shape.components(); ++c) {
                const double expected = std::max(0.0, picture.sample(x, y, c) * scale);
                wrong += std::abs(shown.sample(x, y, c) - expected) < 1 ? 0 : 1;
            }
        }
    }
    return wrong;
}

}  // namespace

int main(int count, char** arguments) try {
    const off_screen::Context context;
    const pelwave::Device device = pelwave::gl::open_device();
    std::cout << "OpenCL: " << device.info().name << "\nOpenGL: " << off_screen::renderer() << '\n';

    pelwave::Decoder decoder(device);
    const pelwave::Image decoded =
        count > 1 ? decoder.decode(pelwave::FileSource(arguments[1])) : decoder.decode(own_file(device).bytes());
    // As fractions of their range, samples of any depth reach the shader as 0 to 1.
    const auto [texture, route] = pelwave::gl::to_texture(decoded.as(decoded.shape().format.normalised()));
    std::cout << to_string(decoded.shape()) << ", " << to_string(route) << '\n';

    const pelwave::HostImage shown = off_screen::draw(texture.name(), texture.shape().extent);
    if (count > 2) {
        const pelwave::PictureForm form = pelwave::picture_form(arguments[2]);
        pelwave::FileSink file(arguments[2]);
        pelwave::write_picture(shown.view(), form, file);
        file.commit();
    }
    const std::size_t wrong = count_wrong(pelwave::download(decoded).view(), shown.view());
    std::cout << wrong << " samples were drawn wrong\n";
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
