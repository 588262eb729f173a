#include "bindings.hpp"
#include "listening.hpp"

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
        .take("input_colour", options.input_colour)
        .take("reversible", options.reversible)
        .take("visual", options.visual)
        .take("fit", options.fit)
        .take("comments", options.comments)
        .take("xml", options.xml)
        .take("resolution", options.resolution)
        .refuse_others();
    return options;
}

namespace {

/// All that a call's work uses. `given` has the pictures' bits, their comment and the fields of their metadata.
struct EncodeCall {
    EncodeCall(nb::handle self, const nb::dict& given)
        : encoder(*nb::cast<const Held<Encoder>&>(self)), kept(nb::borrow(self)), metadata(metadata_from(given)) {
        std::vector<std::uint8_t> bytes;
        Keywords(given).take("bits", bits).take("comment", bytes);
        comment.assign(bytes.begin(), bytes.end());
    }

    /// As any variant or class that holds an image or a view.
    template <typename Picture>
    Picture borrow(nb::handle picture) {
        const auto counted = [&](auto own) {
            samples += static_cast<double>(own.shape().extent.pixels()) * own.shape().components();
            return Picture(std::move(own));
        };
        const bool is_on_device = is_image(picture);
        if (!is_on_device && is_array(picture)) return counted(loans.view(picture, bits));
        if (bits != 0) throw Error(ErrorKind::argument, "bits is for arrays; an Image has those of its format");
        return is_on_device ? counted(image_of(picture)) : counted(lazy(encoder.device(), loans.input(picture)));
    }

    Encoder& encoder;
    nb::object kept;
    Metadata metadata;
    int bits = 0;
    std::string comment;
    Loans loans;
    double samples = 0;
    std::vector<EncodeRequest> requests;
    std::vector<EncodeResult> results;
};

nb::tuple run_encode_call(const std::shared_ptr<EncodeCall>& call) {
    const auto work = [call](const std::stop_token& stop) {
        call->results = call->encoder.run_batch(call->requests, {stop});
    };
    run_job({work}, call->encoder.device(), call->samples);
    return describe_results(call->results, [](EncodeResult& result) { return held(std::move(result.codestream)); });
}

nb::tuple encode_pictures(nb::handle self, const nb::list& pictures, const nb::dict& given) {
    const auto call = std::make_shared<EncodeCall>(self, given);
    call->requests.reserve(pictures.size());
    for (const nb::handle picture : pictures)
        call->requests.push_back({call->borrow<EncodeSource>(picture), call->metadata, call->comment});
    return run_encode_call(call);
}

nb::tuple encode_planes(nb::handle self, const nb::list& planes, const nb::dict& given) {
    const auto call = std::make_shared<EncodeCall>(self, given);
    Frame frame;
    for (const nb::handle plane : planes) frame.planes.push_back(call->borrow<Input>(plane));
    call->requests.push_back({std::move(frame), call->metadata, call->comment});
    return run_encode_call(call);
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
