#include <pelwave/gl.hpp>
#include <pelwave/operand.hpp>

#include "gl/level.hpp"
#include "gl/plain_pixel_state.hpp"
#include "gl/sharing.hpp"
#include "gl/targets.hpp"
#include "gl/texel_formats.hpp"
#include "image/shape.hpp"

namespace pelwave::gl {

using namespace detail;

namespace {

// The pieces that a Consumer takes and a Producer fills are packed.

void write_texels(const Texture& target, const HostView& pixels) {
    const auto [internal, layout, type] = gl_format_of(target.shape().format);
    const auto [x, y, z] = target.corner();
    const auto [width, height, depth] = target.shape().extent;
    const GLuint name = target.name();
    const GLint level = target.level();
    const void* data = pixels.row(0);
    switch (axes_of(target.shape().dimensions)) {
        case 1: glTextureSubImage1D(name, level, x, width, layout, type, data); break;
        case 2: glTextureSubImage2D(name, level, x, y, width, height, layout, type, data); break;
        default: glTextureSubImage3D(name, level, x, y, z, width, height, depth, layout, type, data);
    }
    check_gl("write to a texture");
}

void read_texels(const Texture& source, const WritableView& pixels) {
    const auto [internal, layout, type] = gl_format_of(source.shape().format);
    const auto [x, y, z] = source.corner();
    const auto [width, height, depth] = source.shape().extent;
    glGetTextureSubImage(source.name(), source.level(), x, y, z, width, height, depth, layout, type,
                         pixels.shape().packed_bytes(), pixels.row(0));
    check_gl("read a texture");
}

}  // namespace

std::string to_string(const Route& route) {
    if (route.path == Path::shared) return "shared through cl_khr_gl_sharing";
    return "copied through pinned memory: " + route.why_copied;
}

Route copy(const Image& source, const Texture& target) {
    target.state().enter();
    check_convertible(source.shape(), target.shape());
    // Not write-only, which would let a driver drop the texels around a box.
    Route route = try_sharing(source.device(), target, CL_MEM_READ_WRITE,
                              [&](const Image& texels) { pelwave::copy(source, texels); });
    if (route.path == Path::shared) return route;

    const PlainPixelState plain;
    const auto write = [&](const Box& box, const HostView& pixels) { write_texels(target.crop(box), pixels); };
    pelwave::copy(source.device(), source, Consumer{target.shape(), write});
    return route;
}

Route copy(const Texture& source, const Image& target) {
    source.state().enter();
    check_convertible(source.shape(), target.shape());
    Route route = try_sharing(target.device(), source, CL_MEM_READ_ONLY,
                              [&](const Image& texels) { pelwave::copy(texels, target); });
    if (route.path == Path::shared) return route;

    const PlainPixelState plain;
    const auto read = [&](const Box& box, const WritableView& pixels) { read_texels(source.crop(box), pixels); };
    pelwave::copy(target.device(), Producer{source.shape(), read}, target);
    return route;
}

NewTexture to_texture(const Image& source, std::optional<Format> format) {
    const Shape& shape = source.shape();
    if (!format) format = nearest_texel_format(shape.format, shape.components() == 3 ? 4 : shape.components());
    const Texture texture(reformatted(shape, *format));
    return {texture, copy(source, texture)};
}

NewImage to_image(const Device& device, const Texture& source, const UploadOptions& options) {
    const Image image(device, reformatted(source.shape(), options.format.value_or(source.shape().format)),
                      {options.storage, options.use});
    return {image, copy(source, image)};
}

}  // namespace pelwave::gl
