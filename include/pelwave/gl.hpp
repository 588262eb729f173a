#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/image.hpp>

// These are in the library pelwave::gl. They work in the OpenGL context that is current on the calling thread, and
// leave its state as they found it, except that they clear its error flag.
// Row y of a picture is row y of a texture, so the picture's top is at t = 0; `Image::upside_down` turns that round.
namespace pelwave::gl {

/// The OpenCL device that shares textures with the current context; `Device::best` if none does.
/// $PELWAVE_DEVICE still picks the device, whether that shares or not.
PELWAVE_API Device open_device(const DeviceOptions& options = {});

/// One level of an OpenGL texture, or a box of it. Copies refer to the same texels.
class PELWAVE_API Texture {
public:
    /// Makes a texture with unset texels, whose format is the nearest to the shape's: planes become channels, red comes
    /// first, integers of up to 16 bits are normalised, and fixed point is float. One channel samples as grey.
    /// The last copy deletes it if its context is current then; otherwise it goes with the context.
    explicit Texture(const Shape& shape);

    /// The caller's own texture, which is never deleted. OpenGL's answers give its target and shape.
    static Texture wrap(unsigned name, int level = 0);

    [[nodiscard]] unsigned name() const;
    /// Such as GL_TEXTURE_2D.
    [[nodiscard]] unsigned target() const;
    [[nodiscard]] int level() const;
    [[nodiscard]] const Shape& shape() const { return shape_; }
    /// Where the box starts in the level.
    [[nodiscard]] const Point& corner() const { return corner_; }

    [[nodiscard]] Texture crop(const Box& box) const;

    struct Level;
    [[nodiscard]] const Level& state() const { return *level_; }

private:
    explicit Texture(std::shared_ptr<const Level> level);

    std::shared_ptr<const Level> level_;
    Shape shape_;
    Point corner_{};
};

enum class Path : std::uint8_t {
    shared,  ///< OpenCL worked in the texture itself, through cl_khr_gl_sharing.
    copied,  ///< The pixels went through pinned host memory.
};

/// Which way a transfer took.
struct Route {
    Path path = Path::copied;
    /// Empty if the texture was shared.
    std::string why_copied;
};

/// For example "copied through pinned memory: the OpenCL driver lacks cl_khr_gl_sharing".
PELWAVE_API std::string to_string(const Route& route);

/// These convert on the device by the rules of `upload`. They follow the work that OpenGL and the device were given
/// before, and either may use the result at once.
PELWAVE_API Route copy(const Image& source, const Texture& target);
PELWAVE_API Route copy(const Texture& source, const Image& target);

struct NewTexture {
    Texture texture;
    Route route;
};

struct NewImage {
    Image image;
    Route route;
};

/// By default the format is the nearest to the image's, with an opaque alpha after three components, since drivers
/// share no RGB textures. A picture past OpenGL's limit is refused with that limit; see `boxes_that_fit`.
PELWAVE_API NewTexture to_texture(const Image& source, std::optional<Format> format = std::nullopt);
PELWAVE_API NewImage to_image(const Device& device, const Texture& source, const UploadOptions& options = {});

/// Cuts a picture into the fewest boxes that are within OpenGL's limits, row by row.
PELWAVE_API std::vector<Box> boxes_that_fit(const Shape& shape);

}  // namespace pelwave::gl
