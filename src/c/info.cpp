#include <deque>

#include "c/conversions.hpp"

using namespace pelwave;
using namespace pelwave::c;

namespace {

/// C gets pointers to the items, so that their struct can grow.
template <typename Item>
class PointerList {
public:
    void add(const Item& item) { pointers_.insert(pointers_.end() - 1, &items_.emplace_back(item)); }
    [[nodiscard]] const Item* const* data() const { return pointers_.data(); }

private:
    std::deque<Item> items_;
    std::vector<const Item*> pointers_{nullptr};
};

std::uint32_t narrow(std::size_t number) {
    return static_cast<std::uint32_t>(number);
}

PelwaveSize size_from(Extent extent) {
    return {narrow(extent.width), narrow(extent.height)};
}

PelwaveChannel channel_from(const ComponentInfo& info) {
    return {narrow(info.extent.width),       narrow(info.extent.height), narrow(info.subsampling.width),
            narrow(info.subsampling.height), narrow(info.bits),          sample_type_for(info)};
}

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<const char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
    return pointers;
}

/// With all that it points to.
class OwnedInfo final : public PelwaveInfo {
public:
    OwnedInfo(const Reader& reader, FileInfo file) : PelwaveInfo{}, file_(std::move(file)) {
        set_geometry();
        set_coding(reader);
        set_metadata();
    }

private:
    void set_geometry() {
        width = narrow(file_.extent.width);
        height = narrow(file_.extent.height);
        for (const ComponentInfo& channel : file_.channels) channels_.add(channel_from(channel));
        for (const ComponentInfo& component : file_.components) components_.add(channel_from(component));
        channel_count = narrow(file_.channels.size());
        component_count = narrow(file_.components.size());
        channels = channels_.data();
        components = components_.data();
        x0 = narrow(file_.origin.x);
        y0 = narrow(file_.origin.y);
        tile_x0 = narrow(file_.tile_origin.x);
        tile_y0 = narrow(file_.tile_origin.y);
        tile = size_from(file_.tile);
        page_count = narrow(file_.pages);
    }

    void set_coding(const Reader& reader) {
        coder = static_cast<PelwaveCoder>(static_cast<int>(file_.coder) + 1);
        order = static_cast<PelwaveOrder>(static_cast<int>(file_.order) + 1);
        layers = narrow(file_.layers);
        flags = (file_.sop ? PELWAVE_SOP : 0) | (file_.eph ? PELWAVE_EPH : 0) | (file_.tlm ? PELWAVE_TLM : 0) |
                (file_.colour_transform ? 0 : PELWAVE_NO_COLOUR_TRANSFORM);
        capabilities = file_.capabilities;
        format = PELWAVE_FORMAT_TILES;
        if (!file_.file_format.empty()) return;
        format = file_.container == Container::bare ? PELWAVE_FORMAT_CODESTREAM : PELWAVE_FORMAT_BOXES;
        for (std::size_t c = 0; c < component_count; ++c) {
            ComponentCodingInfo coding = reader.coding(c);
            std::vector<PelwaveSize>& precincts = precincts_.emplace_back(coding.precincts.size());
            std::ranges::transform(coding.precincts, precincts.begin(), size_from);
            codings_.add({narrow(coding.levels + 1), size_from(coding.block), coding.block_style, coding.reversible,
                          narrow(coding.quantisation_style), narrow(coding.guard_bits), narrow(coding.roi_shift),
                          precincts.empty() ? nullptr : precincts.data(),
                          steps_.emplace_back(std::move(coding.steps)).data()});
        }
        codings = codings_.data();
    }

    void set_metadata() {
        const Metadata& metadata = file_.metadata;
        colour_space = static_cast<PelwaveColourSpace>(metadata.colour_space);
        alpha = static_cast<PelwaveAlpha>(metadata.alpha);
        icc_profile = metadata.icc_profile.data();
        icc_profile_length = metadata.icc_profile.size();
        for (const BoxInfo& box : file_.boxes) boxes_.add({box.type.c_str(), box.offset, box.bytes, narrow(box.depth)});
        boxes = boxes_.data();
        comments = comments_.data();
        warnings = warnings_.data();
    }

    FileInfo file_;
    PointerList<PelwaveChannel> channels_;
    PointerList<PelwaveChannel> components_;
    PointerList<PelwaveCoding> codings_;
    PointerList<PelwaveBox> boxes_;
    std::deque<std::vector<PelwaveSize>> precincts_;
    std::deque<std::vector<std::uint16_t>> steps_;
    std::vector<const char*> comments_ = pointers_to(file_.comments);
    std::vector<const char*> warnings_ = pointers_to(file_.warnings);
};

}  // namespace

PelwaveStatus pelwave_info(const PelwaveReader* reader, const PelwaveSelection* selection, const PelwaveInfo** info) {
    return guarded([&] {
        required(info, "place for the info") = nullptr;
        const Reader& file = required(reader, "reader").reader;
        *info = new OwnedInfo(file, selection == nullptr ? file.header() : file.info(selection_from(selection)));
    });
}

void pelwave_info_free(const PelwaveInfo* info) {
    delete static_cast<const OwnedInfo*>(info);
}
