#pragma once

#include "codestream/boxes.hpp"
#include "codestream/headers.hpp"

namespace pelwave::detail {

/// What the boxes make of the components (T.800, I.5.3.3 to I.5.3.6): the colours in order, then alpha, then the rest.
struct Channels {
    std::vector<ChannelSource> sources;
    std::vector<ComponentInfo> infos;
    Alpha alpha = Alpha::none;
    std::vector<std::string> warnings{};
    /// What the colours are, from the boxes, the `Video:` comment or the channels themselves.
    ColourLabel label{};
    /// 0 unless a palette is applied.
    std::size_t palette_entries = 0;
    /// Whether nothing says what one more channel after the colours is, or only the comment does.
    bool may_end_in_alpha = false;
    /// For `Metadata::unread`.
    std::vector<std::string> unread{};

    /// Sets what the metadata says of colours and alpha.
    void describe(Metadata& metadata) const;
};

/// A box that cannot be true of the codestream gives a warning, and the channels decide.
Channels channels_of(const FileStructure& file, const Headers& headers);

/// For the boxes that a raw codestream is put into. Nothing says that a last component is alpha, so none is.
Metadata colours_of_codestream(const Headers& headers);

}  // namespace pelwave::detail
