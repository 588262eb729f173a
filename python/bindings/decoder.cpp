#include "bindings.hpp"

namespace pelwave::python {

namespace {

/// Kept until Python asks. A call's warnings come on its own thread.
thread_local std::vector<std::string> kept_warnings;

struct Decoding {
    DecodeOptions options;
    Decoder decoder;

    [[nodiscard]] Shape shape_of(const Source& file) const {
        return decoded_shape(decoded_info(file, options), options.planar);
    }

    [[nodiscard]] Shape shape_in_batch(const std::vector<ByteSpan>& files, std::size_t index) const {
        try {
            return shape_of(MemorySource(files[index]));
        } catch (const Error& error) {
            throw Error(error.kind(), "picture " + std::to_string(index) + " of the batch: " + error.what());
        }
    }
};

void decode_into(const Held<Decoding>& self, nb::handle file, nb::handle target) {
    Loans loans;
    const auto source = loans.source(file);
    if (is_image(target)) return on_device([&, image = image_of(target)] { self->decoder.decode(*source, image); });
    on_device([&, view = loans.writable_view(target)] { self->decoder.decode(*source, view); });
}

std::vector<ByteSpan> bytes_of_all(Loans& loans, const nb::list& files) {
    std::vector<ByteSpan> all;
    for (const nb::handle file : files) all.push_back(loans.bytes(file));
    return all;
}

void decode_batch_into(const Held<Decoding>& self, const nb::list& given, const nb::list& targets) {
    if (given.size() != targets.size()) {
        throw Error(ErrorKind::argument, "there are " + std::to_string(given.size()) + " files, but " +
                                             std::to_string(targets.size()) + " outputs");
    }
    Loans loans;
    const std::vector<ByteSpan> files = bytes_of_all(loans, given);
    std::vector<Image> images;
    std::vector<WritableView> views;
    for (const nb::handle target : targets) {
        if (is_image(target)) {
            images.push_back(image_of(target));
        } else {
            views.push_back(loans.writable_view(target));
        }
    }
    if (views.empty()) return on_device([&] { self->decoder.decode_batch(files, images); });
    if (!images.empty()) throw Error(ErrorKind::argument, "a batch has Images or arrays, not both");
    on_device([&] { self->decoder.decode_batch(files, views); });
}

nb::list held_images(std::vector<Image> images) {
    return list_of(images, [](Image& image) { return held(std::move(image)); });
}

nb::list batch_layouts(const Held<Decoding>& self, const nb::list& given) {
    Loans loans;
    const std::vector<ByteSpan> files = bytes_of_all(loans, given);
    std::vector<Shape> shapes(files.size());
    on_device([&] {
        for (std::size_t i = 0; i < files.size(); ++i) shapes[i] = self->shape_in_batch(files, i);
    });
    return list_of(shapes, describe);
}

}  // namespace

DecodeOptions decode_options(const nb::dict& given) {
    DecodeOptions options;
    take_selection(given, options)
        .take("partial", options.partial)
        .take("limits", options.limits)
        .take("frames_in_flight", options.frames_in_flight)
        .refuse_others();
    return options;
}

void bind_decoder(nb::module_& module) {
    using Self = const Held<Decoding>&;
    nb::class_<Held<Decoding>>(module, "Decoder")
        .def("layout",
             [](Self self, nb::handle file) {
                 Loans loans;
                 return describe(on_device([&, source = loans.source(file)] { return self->shape_of(*source); }));
             })
        .def("decode",
             [](Self self, nb::handle file) {
                 Loans loans;
                 return held(on_device([&, source = loans.source(file)] { return self->decoder.decode(*source); }));
             })
        .def("decode_components",
             [](Self self, nb::handle file) {
                 Loans loans;
                 return held_images(
                     on_device([&, source = loans.source(file)] { return self->decoder.decode_components(*source); }));
             })
        .def("decode_batch",
             [](Self self, const nb::list& given) {
                 Loans loans;
                 return held_images(
                     on_device([&, files = bytes_of_all(loans, given)] { return self->decoder.decode_batch(files); }));
             })
        .def("batch_layouts", batch_layouts)
        .def("decode_into", decode_into)
        .def("decode_batch_into", decode_batch_into)
        .def("run", [](Self self, nb::handle request) { return run_request(self->decoder, self->options, request); })
        .def("run_batch",
             [](Self self, const nb::list& requests, const nb::callable& listen) {
                 return run_requests(self->decoder, self->options, requests, listen);
             })
        .def("take_warnings", [](Self) { return texts(std::exchange(kept_warnings, {})); });

    module.def("new_decoder", [](const Held<Device>& device, const nb::dict& given) {
        DecodeOptions options = decode_options(given);
        options.on_warning = [](const std::string& warning) { kept_warnings.push_back(warning); };
        return held(Decoding{options, Decoder(*device, options)});
    });
}

}  // namespace pelwave::python
