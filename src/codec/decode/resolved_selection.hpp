#pragma once

#include <pelwave/decoder.hpp>

#include "codec/colour/colour_recipe.hpp"
#include "codestream/channels.hpp"
#include "codestream/decode_window.hpp"

namespace pelwave::detail {

/// How the outputs are made of the codestream's components. Without `finish`, each source is an output.
struct Recipe {
    std::vector<ChannelSource> sources;
    std::vector<PaletteColumn> palette;
    std::optional<ColourRecipe> finish;

    bool operator==(const Recipe&) const = default;
};

/// For a selection of the finished picture, in a file of so many bits. Throws if its fields contradict each other.
OutputColour output_colour_of(const Selection& selection, int file_bits);

/// What a selection comes to in one file. Its area, and the parts of that, lie on the picture's grid after the
/// reduction.
struct ResolvedSelection {
    ResolvedSelection(const FileStructure& file, const Headers& main, const Selection& options);

    /// The samples that an output has in a part.
    [[nodiscard]] Rect output_area(const Rect& part, std::size_t output) const {
        const Extent& spacing = outputs[output].subsampling;
        return part.subsampled(static_cast<int>(spacing.width), static_cast<int>(spacing.height));
    }

    /// What a part is made from. Under a colour transform, the first three components are wanted together.
    [[nodiscard]] DecodeWindow window_for(const ImageSize& size, const Rect& part, bool colour_transform) const;

    int reduce;
    int layers;
    Rect area;
    Recipe recipe;
    std::vector<ComponentInfo> outputs;
    Metadata metadata;
    std::vector<std::string> warnings;

private:
    void finish(const Channels& channels, const ImageSize& size, const Selection& options);
    void keep_only(const std::vector<int>& kept);
};

}  // namespace pelwave::detail
