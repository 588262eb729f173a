#include <algorithm>

#include "gl/level.hpp"
#include "gl/targets.hpp"
#include "gl/texel_formats.hpp"
#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave::gl {

using namespace detail;

namespace {

void check_exists(GLuint texture) {
    if (glIsTexture(texture) == GL_FALSE) {
        fail(ErrorKind::argument, "{} names no texture in the current OpenGL context", texture);
    }
}

Shape shape_of_level(GLuint texture, GLint level, Dimensions dimensions) {
    const auto size = [&](GLenum name) { return static_cast<std::size_t>(level_integer(texture, level, name)); };
    const Extent extent{size(GL_TEXTURE_WIDTH), size(GL_TEXTURE_HEIGHT), size(GL_TEXTURE_DEPTH)};
    if (glGetError() != GL_NO_ERROR || extent.pixels() == 0) {
        fail(ErrorKind::argument, "texture {} has no storage at level {}", texture, level);
    }
    return {extent, texel_format_of(texture, level), 1, dimensions};
}

void check_fits(const Shape& shape) {
    check_shape(shape);
    if (shape.extent.pixels() == 0) fail(ErrorKind::argument, "a texture cannot be empty: {}", to_string(shape));
    const Extent largest = largest_texture(shape.dimensions);
    for (int axis = 0; axis < 3; ++axis) {
        if (shape.extent[axis] <= largest[axis]) continue;
        fail(ErrorKind::limit, "a picture of {} is past OpenGL's limit of {} {}; gl::boxes_that_fit cuts it up",
             to_string(shape), largest[axis], is_spatial(shape.dimensions, axis) ? "pixels a side" : "layers");
    }
}

void allocate_texels(GLuint texture, const Shape& shape) {
    const GLenum format = gl_format_of(shape.format).internal;
    const auto [width, height, depth] = shape.extent;
    switch (axes_of(shape.dimensions)) {
        case 1: return glTextureStorage1D(texture, 1, format, width);
        case 2: return glTextureStorage2D(texture, 1, format, width, height);
        default: return glTextureStorage3D(texture, 1, format, width, height, depth);
    }
}

void set_sampling(GLuint texture, const Format& format) {
    // An integer texture with a linear filter is incomplete.
    for (const GLenum name : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}) {
        glTextureParameteri(texture, name, is_plain_integer(format) ? GL_NEAREST : GL_LINEAR);
    }
    for (const GLenum name : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
        glTextureParameteri(texture, name, GL_CLAMP_TO_EDGE);
    }
    if (format.channels() > 1) return;
    for (const GLenum name : {GL_TEXTURE_SWIZZLE_G, GL_TEXTURE_SWIZZLE_B}) glTextureParameteri(texture, name, GL_RED);
}

std::shared_ptr<const Texture::Level> new_level(const Shape& shape) {
    auto level = std::make_shared<Texture::Level>();
    check_fits(shape);
    const Shape wanted{shape.extent, nearest_texel_format(shape.format, shape.components()), 1, shape.dimensions};
    level->target = target_for(shape.dimensions);
    glCreateTextures(level->target, 1, &level->name);
    level->is_owned = true;
    allocate_texels(level->name, wanted);
    set_sampling(level->name, wanted.format);
    check_gl("make a texture of " + to_string(wanted));
    // A driver may store other bits than were asked for.
    level->shape = shape_of_level(level->name, 0, shape.dimensions);
    return level;
}

}  // namespace

Texture::Level::~Level() {
    // In another context the name would be somebody else's.
    if (is_owned && current_gl_context().handle == context) glDeleteTextures(1, &name);
}

void Texture::Level::enter() const {
    if (enter_gl().handle != context) {
        fail(ErrorKind::argument, "texture {} is from another OpenGL context; if the two share, wrap it in this one",
             name);
    }
    check_exists(name);
    if (const Shape now = shape_of_level(name, index, shape.dimensions); now != shape) {
        fail(ErrorKind::argument, "texture {} was {} and is now {}; wrap it again", name, to_string(shape),
             to_string(now));
    }
}

Texture::Texture(std::shared_ptr<const Level> level) : level_(std::move(level)), shape_(level_->shape) {}

Texture::Texture(const Shape& shape) : Texture(new_level(shape)) {}

Texture Texture::wrap(unsigned name, int level) {
    auto wrapped = std::make_shared<Level>();
    check_exists(name);
    wrapped->name = name;
    wrapped->target = target_of(name);
    wrapped->index = level;
    wrapped->shape = shape_of_level(name, level, dimensions_of(wrapped->target));
    return Texture(std::move(wrapped));
}

unsigned Texture::name() const {
    return level_->name;
}

unsigned Texture::target() const {
    return level_->target;
}

int Texture::level() const {
    return level_->index;
}

Texture Texture::crop(const Box& box) const {
    Texture part = *this;
    part.shape_ = Part::cropped(shape_, {}, box).shape;
    part.corner_ = {corner_.x + box.x, corner_.y + box.y, corner_.z + box.z};
    return part;
}

std::vector<Box> boxes_that_fit(const Shape& shape) {
    enter_gl();
    check_shape(shape);
    const auto [width, height, depth] = shape.extent;
    const Extent most = largest_texture(shape.dimensions);
    std::vector<Box> boxes;
    for (std::size_t z = 0; z < depth; z += most.depth) {
        for (std::size_t y = 0; y < height; y += most.height) {
            for (std::size_t x = 0; x < width; x += most.width) {
                boxes.push_back({x, y, std::min(most.width, width - x), std::min(most.height, height - y), z,
                                 std::min(most.depth, depth - z)});
            }
        }
    }
    return boxes;
}

}  // namespace pelwave::gl
