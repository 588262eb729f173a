#include <pelwave/mxf.hpp>

#include "bindings.hpp"

namespace pelwave::python {
namespace {

MxfTrack open_track(nb::handle given_path, const nb::dict& given) {
    const auto path = value_of<std::filesystem::path>("a track", given_path);
    const DecodeOptions options = decode_options(given);
    const WithoutGil release;
    MxfTrack track(path, {options.partial, options.limits});
    if (const auto& cause = track.header().break_off; cause && !options.partial)
        throw Error(cause->kind(), cause->what() + std::string("; the option partial decodes what there is"));
    return track;
}

nb::dict describe_track(const MxfTrack& track) {
    const TrackHeader& header = track.header();
    std::vector<std::string> warnings = header.warnings;
    if (header.break_off) warnings.emplace_back(header.break_off->what());
    nb::dict fields;
    fields["frames"] = header.frames;
    fields["rate"] = nb::make_tuple(header.tags.rate.numerator, header.tags.rate.denominator);
    fields["interlacing"] = text(to_string(header.tags.interlacing));
    fields["has_fields"] = header.has_fields;
    fields["asset_id"] = text(header.asset_id);
    fields["warnings"] = texts(warnings);
    return fields;
}

nb::dict track_profile(const MxfTrack& track) {
    nb::dict fields;
    add_profile(fields, on_device([&] { return track.check_profile(); }));
    return fields;
}

Reader track_frame(const MxfTrack& track, std::size_t index, nb::handle given) {
    const auto device = given.is_none() ? std::nullopt : std::optional(*nb::cast<Held<Device>&>(given));
    return on_device([&] { return device ? track.frame(index, *device) : track.frame(index); });
}

}  // namespace

void bind_track(nb::module_& module) {
    nb::class_<MxfTrack>(module, "Track")
        .def("header", describe_track)
        .def("check_profile", track_profile)
        .def("frame", track_frame, nb::arg(), nb::arg().none());
    module.def("open_track", open_track);
}

}  // namespace pelwave::python
