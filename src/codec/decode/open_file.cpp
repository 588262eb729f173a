#include "codec/decode/open_file.hpp"

#include "codec/tile_transform.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

OpenFile::OpenFile(const Source& from, const DecodeOptions& options)
    : source(from),
      structure(read_structure(source, options.limits)),
      headers(read_main_header(source, structure.codestream, options.limits)),
      view(structure, size(), options),
      options_(options) {
    // The components of a colour transform lie on one grid, so it adds no tile.
    const std::vector<std::size_t> tiles = wanted(view.area).tiles(size());
    check_counts(headers.parameters, options.limits, tiles);
    read_tile_parts(source, headers, options.limits, tiles, options.partial);
    if (!headers.parameters.tile_overrides.empty()) check_counts(headers.parameters, options.limits, tiles);
    for (const std::size_t tile : tiles) has_colour_transform_ |= headers.parameters.tile(tile).colour_transform;
    wanted_ = wanted(view.area);

    for (std::size_t c = 0; c < size().components.size(); ++c) {
        const int bits = size().components[c].bits;
        if (bits > 32 && !wanted_.windows[c].empty()) {
            fail(ErrorKind::unsupported, "samples of {} bits are past the 32 that the arithmetic holds", bits);
        }
    }
    index_type_for(headers.parameters, Direction::synthesis);
    for (const std::size_t tile : tiles) check_tile(tile);
}

void OpenFile::check_tile(std::size_t tile) const {
    const std::vector<ComponentParameters>& components = headers.parameters.tile(tile).components;
    for (std::size_t c = 0; c < components.size(); ++c) {
        const int levels = components[c].coding.levels;
        if (view.reduce <= levels || wanted_.windows[c].empty()) continue;
        fail(ErrorKind::argument, "the picture can be reduced {} times at most, by its wavelet levels, not {}", levels,
             view.reduce);
    }
}

bool OpenFile::is_all_wanted() const {
    return wanted_.is_whole_picture(size()) && view.layers >= headers.parameters.defaults.layers;
}

std::vector<std::string> OpenFile::warnings() const {
    std::vector<std::string> all = view.warnings;
    all.insert(all.end(), headers.warnings.begin(), headers.warnings.end());
    return all;
}

const std::shared_ptr<PacketPlan>& OpenFile::packet_plan(std::shared_ptr<PacketPlan>& recent) {
    if (packets_) return packets_;
    if (!recent || recent->layout.wanted() != wanted_ || recent->layout.parameters() != headers.parameters) {
        recent.reset();
        recent = std::make_shared<PacketPlan>(headers.parameters, options_.limits, wanted_);
    }
    return packets_ = recent;
}

const CodedBlocks& OpenFile::coded() {
    if (coded_ == nullptr) coded_ = &packets_->reader.read(source, headers, options_.partial);
    return *coded_;
}

}  // namespace pelwave::detail
