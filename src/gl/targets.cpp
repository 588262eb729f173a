#include "gl/targets.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

struct Target {
    GLenum name;
    GLenum binding;
    std::optional<Dimensions> dimensions = std::nullopt;
};

constexpr auto targets = std::to_array<Target>({
    {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D, Dimensions::d1},
    {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY, Dimensions::d1_array},
    {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, Dimensions::d2},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, Dimensions::d2_array},
    {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D, Dimensions::d3},
    {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, Dimensions::d2},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
    {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER},
});

}  // namespace

GLenum target_for(Dimensions dimensions) {
    return std::ranges::find(targets, dimensions, &Target::dimensions)->name;
}

GLenum target_of(GLuint texture) {
    // Mesa answers GL_TEXTURE_TARGET in core contexts only, so see where the texture lands when it is bound.
    std::array<GLint, targets.size()> before{};
    std::ranges::transform(targets, before.begin(), gl_integer, &Target::binding);
    glGetError();  // Cube map arrays are not in every context.
    glBindTextureUnit(gl_integer(GL_ACTIVE_TEXTURE) - GL_TEXTURE0, texture);
    for (std::size_t index = 0; index < targets.size(); ++index) {
        const Target& target = targets[index];
        if (static_cast<GLuint>(gl_integer(target.binding)) != texture) continue;
        glBindTexture(target.name, before[index]);
        if (target.dimensions) return target.name;
    }
    fail(ErrorKind::unsupported,
         "texture {} is a cube map, multisampled or a buffer; 1D, 2D, 3D, array and rectangle textures work", texture);
}

Dimensions dimensions_of(GLenum target) {
    return std::ranges::find(targets, target, &Target::name)->dimensions.value_or(Dimensions::d2);
}

int axes_of(Dimensions dimensions) {
    return dimensions == Dimensions::d1 ? 1 : dimensions <= Dimensions::d2 ? 2 : 3;
}

Extent largest_texture(Dimensions dimensions) {
    const GLenum side = dimensions == Dimensions::d3 ? GL_MAX_3D_TEXTURE_SIZE : GL_MAX_TEXTURE_SIZE;
    Extent largest;
    for (int axis = 0; axis < axes_of(dimensions); ++axis) {
        largest[axis] = gl_integer(is_spatial(dimensions, axis) ? side : GL_MAX_ARRAY_TEXTURE_LAYERS);
    }
    return largest;
}

}  // namespace pelwave::detail
