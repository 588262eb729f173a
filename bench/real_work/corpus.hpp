#pragma once

#include <map>

#include <pelwave/decoder.hpp>
#include <pelwave/encoder.hpp>

#include "pictures.hpp"

namespace real_work {

/// A kind of file that users have.
struct FileKind {
    std::string name;
    MosaicSpec picture;
    pelwave::EncodeOptions encoding;
    /// Tiles and slices, which come in thousands.
    bool is_small = false;
};

/// A few different files of one kind, with what a lone call decodes them to.
struct Variants {
    std::vector<Buffer> files;
    std::vector<pelwave::HostImage> decoded;
    /// What the files were made from. For a file of the user's, this is what it decodes to.
    std::vector<pelwave::HostImage> sources;
};

/// Which of `variants` the item of a list is. The order has no period, so that any shift or swap is likely to show.
constexpr std::size_t variant_of(std::size_t index, std::size_t variants) {
    return index < variants ? index : scramble(index) % variants;
}

/// Makes each kind's files when they are first asked for.
class Corpus {
public:
    Corpus(pelwave::Device device, const Options& options);

    [[nodiscard]] const std::vector<FileKind>& kinds() const { return kinds_; }
    [[nodiscard]] const FileKind& kind(const std::string& name) const;
    const Variants& variants(const FileKind& kind);

private:
    pelwave::Device device_;
    fs::path given_files_;
    Photographs photographs_;
    std::vector<FileKind> kinds_;
    std::map<std::string, Variants> made_;
};

bool has_rate_control(const pelwave::EncodeOptions& encoding);

}  // namespace real_work
