#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <pelwave/error.hpp>
#include <pelwave/georeferencing.hpp>

#include "geo/edit_geotiff.hpp"
#include "geo/gml.hpp"
#include "geo/plain_name.hpp"
#include "geo/xml.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// In the order in which they count.
enum class SidecarKind : std::uint8_t { aux_xml, world_file, prj, other };

SidecarKind sidecar_kind(const std::filesystem::path& sidecar) {
    const std::string name = in_lower_case(sidecar.filename().string());
    if (name.ends_with(".aux.xml")) return SidecarKind::aux_xml;
    if (name.ends_with(".wld") || name.ends_with('w')) return SidecarKind::world_file;
    return name.ends_with(".prj") ? SidecarKind::prj : SidecarKind::other;
}

std::string sidecar_text(const std::filesystem::path& sidecar) {
    constexpr std::uint64_t most_bytes = 16 << 20;
    const FileSource file(sidecar);
    if (file.size() > most_bytes) fail(ErrorKind::limit, "it is larger than {} MiB", most_bytes >> 20);
    std::string text(file.size(), '\0');
    file.read(0, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()});
    return text;
}

/// The names of the elements of an .aux.xml file that are not used.
std::string unused_elements(pugi::xml_node dataset) {
    std::set<std::string> names;
    const auto add = [&](pugi::xml_node element) {
        const bool tells_of_storage = std::string_view(element.attribute("domain").value()) == "IMAGE_STRUCTURE";
        if (element.type() == pugi::node_element && !tells_of_storage && names.size() < 12)
            names.insert(plain_name(element.name()));
    };
    for (const pugi::xml_node element : dataset) {
        const std::string_view name = element.name();
        if (name == "PAMRasterBand") std::ranges::for_each(element.children(), add);
        if (name != "PAMRasterBand" && name != "SRS" && name != "GeoTransform") add(element);
    }
    std::string text;
    for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
    return text;
}

/// Each of the `read` functions returns what is to be said of the sidecar, or throws why it is passed over.
class SidecarReader {
public:
    SidecarReader(GeoTiff& tags, const std::optional<StatedGrid>& gml_grid, const PixelMap& map)
        : tags_(tags), gml_grid_(gml_grid), map_(map) {}

    std::string read(const std::filesystem::path& sidecar) {
        switch (sidecar_kind(sidecar)) {
            case SidecarKind::aux_xml: return read_aux_xml(sidecar_text(sidecar));
            case SidecarKind::world_file: return read_world_file(sidecar_text(sidecar));
            case SidecarKind::prj: return read_prj(sidecar_text(sidecar));
            default: fail(ErrorKind::unsupported, "its format is not read");
        }
    }

private:
    [[nodiscard]] bool is_placed() const { return has_place(tags_) || gml_grid_; }

    void place(const Geotransform& transform) {
        if (!std::isnormal(transform.determinant())) fail(ErrorKind::corrupt, "its pixels have no size");
        set_place(tags_, transform.moved(map_));
    }

    std::string read_aux_xml(const std::string& text) {
        pugi::xml_document document;
        const bool is_xml = load_xml(document, text, pugi::encoding_auto);
        const pugi::xml_node dataset = document.child("PAMDataset");
        const pugi::xml_node transform = dataset.child("GeoTransform");
        const std::vector<double> n = numbers_in(transform.text().get());
        if (!is_xml || dataset.empty() || (!transform.empty() && n.size() != 6))
            fail(ErrorKind::corrupt, "it is damaged");
        if (!n.empty()) place({{n[0], n[3]}, {n[1], n[4]}, {n[2], n[5]}});

        std::string unused = unused_elements(dataset);
        const std::string_view wkt = dataset.child_value("SRS");
        const bool gives_crs = !wkt.empty() && set_wkt_crs(tags_, wkt);
        if (!wkt.empty() && !gives_crs) unused += unused.empty() ? "SRS" : ", SRS";
        if (n.empty() && !gives_crs) return unused.empty() ? "" : "is not carried over, with its " + unused;
        return "gives the georeferencing" + (unused.empty() ? "" : "; not carried over: its " + unused);
    }

    std::string read_world_file(std::string text) {
        if (is_placed()) fail(ErrorKind::argument, "the picture is georeferenced already");
        // Some writers have a decimal comma.
        std::ranges::replace(text, ',', '.');
        const std::vector<double> n = numbers_in(text);
        if (n.size() != 6) fail(ErrorKind::corrupt, "a world file has six numbers");
        place(Geotransform::from_centre({n[4], n[5]}, {n[0], n[1]}, {n[2], n[3]}));
        return "gives the georeferencing";
    }

    std::string read_prj(const std::string& text) {
        if (has_crs(tags_) || (gml_grid_ && !gml_grid_->crs_name.empty()))
            fail(ErrorKind::argument, "the picture has a CRS already");
        if (!is_placed()) fail(ErrorKind::argument, "nothing places the picture in its CRS");
        if (!set_wkt_crs(tags_, text)) fail(ErrorKind::unsupported, "it is not WKT that GeoTIFF can hold");
        return "gives the CRS";
    }

    GeoTiff& tags_;
    const std::optional<StatedGrid>& gml_grid_;
    const PixelMap& map_;
};

}  // namespace

std::vector<std::string> add_sidecars(Metadata& metadata, std::span<const std::filesystem::path> sidecars,
                                      const PixelMap& map) {
    if (sidecars.empty()) return {};
    std::vector<std::filesystem::path> in_order(sidecars.begin(), sidecars.end());
    std::ranges::stable_sort(in_order, {}, sidecar_kind);
    const Gml gml(metadata.gml);
    std::vector<std::string> warnings;
    edit_geotiff(metadata, warnings, [&](GeoTiff& tags) {
        SidecarReader reader(tags, gml.grid(), map);
        for (const std::filesystem::path& sidecar : in_order) {
            std::string outcome;
            try {
                outcome = reader.read(sidecar);
            } catch (const Error& error) {
                outcome = fmt::format("is passed over: {}", error.what());
            }
            if (!outcome.empty())
                warnings.push_back(fmt::format("the sidecar {} {}", sidecar.filename().string(), outcome));
        }
    });
    return warnings;
}

std::vector<std::string> name_sidecars(std::span<const std::filesystem::path> sidecars) {
    std::string names;
    for (const std::filesystem::path& sidecar : sidecars)
        names += (names.empty() ? "" : ", ") + sidecar.filename().string();
    if (names.empty()) return {};
    return {"not carried over from beside the file: " + names};
}

}  // namespace pelwave
