#pragma once

#include <pelwave/picture_file.hpp>

namespace pelwave::detail {

/// What goes into a file of some form, and what is said about the rest.
struct Fitted {
    /// The picture's, but for its depth where that is to be unpacked.
    Shape shape;
    /// The colour space and alpha are known, and the picture has components for them.
    Metadata carried;
    std::vector<std::string> warnings;
};

/// For samples that the form can hold. Throws if it cannot hold their colour space.
Fitted fit_to_form(const Shape& shape, PictureForm form, const Metadata& metadata, const PictureWriteOptions& options);

}  // namespace pelwave::detail
