#pragma once

#include "codestream/boxes.hpp"
#include "codestream/header_labels.hpp"
#include "codestream/headers.hpp"

namespace pelwave::detail {

/// What the boxes make of the components (T.800, I.5.3.4 to I.5.3.6): the colours in order, then alpha, then the rest.
struct Channels {
    std::vector<ChannelSource> sources;
    std::vector<ComponentInfo> infos;
    Alpha alpha = Alpha::none;
    std::vector<std::string> warnings{};
    ColourLabel label{};
    /// 0 unless a palette is applied.
    std::size_t palette_entries = 0;

    /// Sets what the metadata says of colours and alpha.
    void describe(Metadata& metadata) const;
};

/// Throws if the boxes name a component or a column that does not exist.
Channels channels_of(const FileStructure& file, const ImageSize& size);
Channels channels_of(const FileStructure& file, const Headers& headers);

}  // namespace pelwave::detail
