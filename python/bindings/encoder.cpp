#include "bindings.hpp"

namespace pelwave::python {

EncodeOptions encode_options(const nb::dict& given) {
    Keywords keywords(given);
    std::string profile;
    keywords.take("profile", profile);
    EncodeOptions options = profile.empty() ? EncodeOptions() : profile_options(profile);
    keywords.take("container", options.container);
    // JP2 holds nothing else.
    if (options.container == Container::jp2) options.coder = BlockCoder::mq;
    keywords.take("coder", options.coder)
        .take("quality", options.quality)
        .take("step", options.step)
        .take("bytes", options.bytes)
        .take("bpp", options.bpp)
        .take("psnr", options.psnr)
        .take("layers", options.layers)
        .take("levels", options.levels)
        .take("block", options.block)
        .take("style", options.style)
        .take("tile", options.tile)
        .take("precincts", options.precincts)
        .take("order", options.order)
        .take("tile_parts", options.tile_parts)
        .take("colour_transform", options.colour_transform)
        .take("tlm", options.tlm)
        .take("plt", options.plt)
        .take("sop", options.sop)
        .take("eph", options.eph)
        .take("fps", options.fps)
        .take("verify", options.verify)
        .take("frames_in_flight", options.frames_in_flight)
        .refuse_others();
    return options;
}

namespace {

Metadata metadata_from(const nb::dict& given) {
    Metadata metadata;
    Keywords(given)
        .take("colour_space", metadata.colour_space)
        .take("icc_profile", metadata.icc_profile)
        .take("alpha", metadata.alpha)
        .take("resolution", metadata.resolution)
        .take("xmp", metadata.xmp)
        .take("exif", metadata.exif)
        .take("geotiff", metadata.geotiff);
    return metadata;
}

[[noreturn]] void refuse_bits() {
    throw Error(ErrorKind::argument, "bits is for arrays; an Image has those of its format");
}

/// Returns the codestreams and their warnings.
template <typename Picture>
nb::tuple encode_all(Encoder& encoder, const std::vector<Picture>& pictures, const Metadata& metadata) {
    std::vector<Codestream> results = on_device([&] {
        if (pictures.size() == 1) return std::vector{encoder.encode(pictures[0], metadata)};
        return encoder.encode_batch(pictures, metadata);
    });
    nb::list warnings;
    for (const Codestream& coded : results) {
        for (const std::string& warning : coded.report.warnings) warnings.append(text(warning));
    }
    return nb::make_tuple(list_of(results, [](Codestream& coded) { return held(std::move(coded)); }), warnings);
}

nb::tuple encode_pictures(const Held<Encoder>& encoder, const nb::list& pictures, nb::handle given_bits,
                          const nb::dict& metadata) {
    Loans loans;
    std::vector<Image> images;
    std::vector<HostView> views;
    const int bits = value_of<int>("bits", given_bits);
    for (const nb::handle picture : pictures) {
        if (is_image(picture)) {
            images.push_back(image_of(picture));
        } else {
            views.push_back(loans.view(picture, bits));
        }
    }
    if (images.empty()) return encode_all(*encoder, views, metadata_from(metadata));
    if (!views.empty()) throw Error(ErrorKind::argument, "a batch has Images or arrays, not both");
    if (bits != 0) refuse_bits();
    return encode_all(*encoder, images, metadata_from(metadata));
}

/// Returns the codestream and its warnings.
nb::tuple encode_planes(const Held<Encoder>& encoder, const nb::list& planes, nb::handle given_bits,
                        const nb::dict& given) {
    Loans loans;
    Frame frame;
    const int bits = value_of<int>("bits", given_bits);
    for (const nb::handle plane : planes) {
        if (is_image(plane) && bits != 0) refuse_bits();
        frame.planes.push_back(is_image(plane) ? Input(image_of(plane)) : Input(loans.view(plane, bits)));
    }
    Codestream coded = on_device([&, metadata = metadata_from(given)] { return encoder->encode(frame, metadata); });
    const nb::list warnings = texts(coded.report.warnings);
    return nb::make_tuple(held(std::move(coded)), warnings);
}

void bind_codestream(nb::module_& module) {
    const auto memory = [](nb::handle self) { return nb::module_::import_("builtins").attr("memoryview")(self); };
    nb::class_<Held<Codestream>>(module, "Codestream", lending_bytes<Codestream, true>(),
                                 "An encoded file in pinned memory. It is bytes-like, and is pickled as bytes.")
        .def_prop_ro(
            "psnr",
            [](const Held<Codestream>& self) { return self->report.psnr ? nb::cast(*self->report.psnr) : nb::none(); })
        .def("__len__", [](const Held<Codestream>& self) { return self->size(); })
        .def("__getitem__", [=](nb::handle self, nb::handle index) { return nb::object(memory(self)[index]); })
        .def(
            "__eq__", [=](nb::handle self, nb::handle other) { return memory(self).attr("__eq__")(other); },
            nb::arg().none())
        .def("__reduce__",
             [](nb::handle self) {
                 const nb::bytes bytes(self);
                 return nb::make_tuple(bytes.type(), nb::make_tuple(bytes));
             })
        .attr("__hash__") = nb::none();
}

}  // namespace

void bind_encoder(nb::module_& module) {
    bind_codestream(module);
    nb::class_<Held<Encoder>>(module, "Encoder").def("encode", encode_pictures).def("encode_planes", encode_planes);
    module.def("new_encoder", [](const Held<Device>& device, const nb::dict& given) {
        return held(Encoder(*device, encode_options(given)));
    });
    module.def("check_encode_options", [](const nb::dict& given) { validate(encode_options(given)); });
    module.def("profile_names", [] { return texts(profile_names()); });
}

}  // namespace pelwave::python
