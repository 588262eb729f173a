#include "bindings.hpp"

namespace pelwave::python {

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
        .take("unread", metadata.unread);
    return metadata;
}

nb::dict describe_metadata(const Metadata& metadata) {
    // Every field is named, so that a new one does not compile until Python carries it.
    const auto& [space, icc_profile, alpha, resolution, xmp, exif, geotiff, colour, gml, unread] = metadata;
    const auto as_bytes = [](const std::vector<std::uint8_t>& bytes) { return nb::bytes(bytes.data(), bytes.size()); };
    nb::dict fields;
    fields["colour_space"] = name_of(space);
    fields["icc_profile"] = as_bytes(icc_profile);
    fields["alpha"] = name_of(alpha);
    if (resolution) fields["resolution"] = nb::make_tuple(resolution->x, resolution->y);
    fields["xmp"] = text(xmp);
    fields["exif"] = as_bytes(exif);
    fields["geotiff"] = as_bytes(geotiff);
    if (colour) {
        fields["colour"] = nb::make_tuple(static_cast<int>(colour->primaries), static_cast<int>(colour->transfer),
                                          static_cast<int>(colour->matrix), colour->full_range);
    }
    fields["gml"] = text(gml);
    fields["unread"] = nb::tuple(texts(unread));
    return fields;
}

}  // namespace pelwave::python
