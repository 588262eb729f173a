#include <pelwave/georeferencing.hpp>

#include "bindings.hpp"

namespace pelwave::python {

namespace {

nb::tuple describe_colour(const ColourDescription& colour) {
    return nb::make_tuple(static_cast<int>(colour.primaries), static_cast<int>(colour.transfer),
                          static_cast<int>(colour.matrix), colour.full_range);
}

/// Returns the new fields, and the warnings.
template <typename Edit>
nb::tuple edit_metadata(const nb::dict& given, Edit edit) {
    Metadata metadata = metadata_from(given);
    const std::vector<std::string> warnings = edit(metadata);
    return nb::make_tuple(describe_metadata(metadata), texts(warnings));
}

nb::tuple moved_metadata(const nb::dict& given, nb::handle region, nb::handle size) {
    const auto part = value_of<Box>("region", region);
    const PixelMap map =
        pixel_map(part, size.is_none() ? Extent{part.width, part.height} : value_of<Extent>("size", size));
    return edit_metadata(given, [&](Metadata& metadata) { return move_georeferencing(metadata, map); });
}

nb::tuple metadata_of_bands(const nb::dict& given, nb::handle given_bands) {
    const auto bands = value_of<std::vector<int>>("bands", given_bands);
    return edit_metadata(given, [&](Metadata& metadata) { return select_bands(metadata, bands); });
}

}  // namespace

Metadata metadata_from(const nb::dict& given) {
    Metadata metadata;
    Keywords(given)
        .take("colour_space", metadata.colour_space)
        .take("icc_profile", metadata.icc_profile)
        .take("alpha", metadata.alpha)
        .take("resolution", metadata.resolution)
        .take("xmp", metadata.xmp)
        .take("exif", metadata.exif)
        .take("geotiff", metadata.geotiff)
        .take("colour", metadata.colour)
        .take("gml", metadata.gml)
        .take("unread", metadata.unread)
        .take("dpx", metadata.dpx);
    return metadata;
}

nb::dict describe_metadata(const Metadata& metadata) {
    // Every field is named, so that a new one does not compile until Python carries it.
    const auto& [space, icc_profile, alpha, resolution, xmp, exif, geotiff, colour, gml, unread, dpx] = metadata;
    const auto as_bytes = [](const std::vector<std::uint8_t>& bytes) { return nb::bytes(bytes.data(), bytes.size()); };
    nb::dict fields;
    fields["colour_space"] = name_of(space);
    fields["icc_profile"] = as_bytes(icc_profile);
    fields["alpha"] = name_of(alpha);
    if (resolution) fields["resolution"] = nb::make_tuple(resolution->x, resolution->y);
    fields["xmp"] = text(xmp);
    fields["exif"] = as_bytes(exif);
    fields["geotiff"] = as_bytes(geotiff);
    if (colour) fields["colour"] = describe_colour(*colour);
    fields["gml"] = text(gml);
    fields["dpx"] = as_bytes(dpx);
    fields["unread"] = nb::tuple(texts(unread));
    return fields;
}

void bind_metadata(nb::module_& module) {
    module.def("colour_names", [] { return texts(colour_names()); });
    module.def("named_colour", [](nb::handle name, nb::handle is_ycbcr) {
        return describe_colour(named_colour(value_of<std::string>("name", name), value_of<bool>("ycbcr", is_ycbcr)));
    });
    module.def("colour_text",
               [](nb::handle colour) { return to_string(value_of<ColourDescription>("colour", colour)); });
    module.def("no_data_value", [](const nb::dict& given) {
        const std::optional<std::string> value = no_data_value(metadata_from(given));
        return value ? nb::object(text(*value)) : nb::none();
    });
    module.def("move_georeferencing", moved_metadata, nb::arg(), nb::arg(), nb::arg().none());
    module.def("select_bands", metadata_of_bands);
    module.def("drop_band_metadata", [](const nb::dict& given) { return edit_metadata(given, drop_band_metadata); });
    module.def("gml_to_geotiff", [](const nb::dict& given) { return edit_metadata(given, gml_to_geotiff); });
}

}  // namespace pelwave::python
