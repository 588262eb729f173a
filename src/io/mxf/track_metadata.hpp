#pragma once

#include <pelwave/inspect.hpp>
#include <pelwave/y4m.hpp>

#include "io/mxf/klv.hpp"

namespace pelwave::detail::mxf {

/// What the header metadata says of the first track of JPEG 2000 pictures.
class TrackMetadata {
public:
    /// Throws, naming the cause, if there is no such track that can be read.
    explicit TrackMetadata(const Source& source);

    /// In the file's own edit units, if it knows.
    [[nodiscard]] std::optional<std::uint64_t> duration() const;
    // These go by the first codestream too, since writers differ in what they state.
    [[nodiscard]] bool stores_fields(const FileInfo& first) const;
    [[nodiscard]] bool is_first_field_lower() const;
    /// Nothing if the codestreams know as much.
    [[nodiscard]] std::optional<Metadata> colours(const FileInfo& first) const;
    /// `is_by_field` says that a field is an edit unit.
    [[nodiscard]] VideoTags tags(const FileInfo& first, bool is_by_field) const;

    Partition first_partition;
    std::string asset_id;
    bool is_stereoscopic = false;
    bool has_other_essence = false;

private:
    void read_sets(const Source& source, const Partition& partition);

    Items descriptor_{""};
    bool is_cdci_ = false;
    std::optional<Items> file_package_;
    std::uint64_t edit_rate_ = 0;
};

}  // namespace pelwave::detail::mxf
