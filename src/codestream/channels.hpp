#pragma once

#include "codestream/boxes.hpp"

namespace pelwave::detail {

/// What the boxes make of the components (T.800, I.5.3.4 to I.5.3.6): the colours in order, then alpha, then the rest.
struct Channels {
    std::vector<ChannelSource> sources;
    std::vector<ComponentInfo> infos;
    Alpha alpha = Alpha::none;
    std::vector<std::string> warnings{};
};

/// Throws if the boxes name a component or a column that does not exist.
Channels channels_of(const FileStructure& file, const ImageSize& size);

}  // namespace pelwave::detail
