#include <atomic>

#include <nanobind/ndarray.h>

#include <pelwave/parallel.hpp>

#include "bindings.hpp"
#include "listening.hpp"

namespace pelwave::python {

namespace {

/// All that a call's work uses.
struct DecodeCall {
    DecodeCall(nb::handle self, nb::handle given) : decoder(decoder_of(self)), kept(nb::make_tuple(self, given)) {}

    /// Of a picture to fill, or of the name of a kind of new one.
    DecodeTarget target_of(nb::handle target) {
        if (nb::isinstance<nb::str>(target)) {
            const std::array<DecodeTarget, 3> kinds{NewHostImage(), NewImage(), NewPlanes()};
            return kinds.at(Given{"a target", target}.index_among(std::array{"array", "image", "planes"}));
        }
        fills_callers_pictures = true;
        return is_image(target) ? DecodeTarget(image_of(target)) : DecodeTarget(loans.writable_view(target));
    }

    /// Of a tuple of a reader, a selection and a target.
    void add_request(nb::handle fields) {
        Selection selection = selection_of(decoder.options());
        take_selection(nb::cast<nb::dict>(fields[1]), selection).refuse_others();
        requests.push_back({nb::cast<const Reader&>(fields[0]), std::move(selection), target_of(fields[2])});
    }

    Decoder& decoder;
    nb::object kept;
    Loans loans;
    bool fills_callers_pictures = false;
    std::vector<DecodeRequest> requests;
    std::vector<DecodeResult> results;
    std::atomic<double> done = 0;
};

/// Opening or closing one reader is too little work for a thread.
void for_each_in_chunks(std::size_t count, const std::function<void(std::size_t)>& work) {
    constexpr std::size_t chunk = 32;
    parallel_for((count + chunk - 1) / chunk, [&](std::size_t part) {
        for (std::size_t index = part * chunk; index < std::min(count, (part + 1) * chunk); ++index) work(index);
    });
}

Job job_of(const std::shared_ptr<DecodeCall>& call) {
    const auto work = [call](const std::stop_token& stop) {
        std::vector<DecodeRequest>& requests = call->requests;
        call->results = call->decoder.run_batch(requests, {stop, [&](double share) { call->done = share; }});
        for_each_in_chunks(requests.size(),
                           [&](std::size_t index) { const Reader closed = std::move(requests[index].reader); });
    };
    return {work, call->fills_callers_pictures};
}

/// A new array is its bytes, as an array that owns them, and their layout.
nb::object new_picture(DecodeResult& result) {
    if (result.image) return held(std::move(*result.image));
    if (!result.planes.empty()) return list_of(result.planes, [](Image& plane) { return held(std::move(plane)); });
    if (!result.host_image) return nb::none();
    const HostImage& picture = *result.host_image;
    const nb::capsule owner(new HostImage(picture), [](void* kept) noexcept { delete static_cast<HostImage*>(kept); });
    const std::span bytes = picture.bytes();
    return nb::make_tuple(nb::ndarray<nb::numpy, std::uint8_t>(bytes.data(), {bytes.size()}, owner),
                          describe(picture.shape()));
}

nb::tuple describe_result(DecodeResult& result) {
    return nb::make_tuple(new_picture(result), texts(result.warnings), exception_in(result));
}

/// Each file is a reader or bytes, and has its target.
nb::tuple decode_all(nb::handle self, const nb::list& files, const nb::list& targets) {
    if (files.size() != targets.size()) {
        throw Error(ErrorKind::argument, "there are " + std::to_string(files.size()) + " files, but " +
                                             std::to_string(targets.size()) + " outputs");
    }
    const std::size_t count = files.size();
    const auto call = std::make_shared<DecodeCall>(self, files);
    const DecodeOptions& options = call->decoder.options();
    std::vector<std::optional<Reader>> readers(count);
    std::vector<ByteSpan> contents(count);
    double bytes = 0;
    for (std::size_t index = 0; const nb::handle file : files) {
        if (nb::isinstance<Reader>(file)) readers[index] = nb::cast<const Reader&>(file);
        if (!readers[index]) contents[index] = call->loans.bytes(file);
        bytes += static_cast<double>(contents[index++].size());
    }
    call->results.resize(count);
    {
        const WithoutGil release;
        for_each_in_chunks(count, [&](std::size_t index) {
            if (readers[index]) return;
            keep_error(call->results[index], [&] {
                readers[index] = Reader(contents[index], {options.partial, options.limits});
            });
        });
    }
    if (count == 0 || !std::ranges::all_of(readers, [](const auto& reader) { return reader.has_value(); }))
        return describe_results(call->results, new_picture);

    call->requests.reserve(count);
    for (std::size_t index = 0; const nb::handle target : targets)
        call->requests.push_back({std::move(readers[index++]).value(), std::nullopt, call->target_of(target)});
    // The first picture may be much smaller than the rest.
    const double samples = samples_in(call->requests[0].reader, selection_of(options)) * static_cast<double>(count);
    run_job(job_of(call), call->decoder.device(), count > 1 ? std::max(samples, bytes) : samples);
    return describe_results(call->results, new_picture);
}

nb::tuple run_request(nb::handle self, nb::handle request) {
    const auto call = std::make_shared<DecodeCall>(self, request);
    call->add_request(request);
    run_job(job_of(call), call->decoder.device(),
            samples_in(call->requests[0].reader, call->requests[0].selection.value()));
    return describe_result(call->results[0]);
}

/// `listen` hears the share that is done, and returns whether to stop.
nb::list run_requests(nb::handle self, const nb::list& requests, const nb::callable& listen) {
    const auto call = std::make_shared<DecodeCall>(self, requests);
    for (const nb::handle request : requests) call->add_request(request);
    Job job = job_of(call);
    job.listen = [&] { return nb::cast<bool>(call_python(listen, nb::make_tuple(call->done.load()))); };
    run_while_listening(std::move(job));
    return list_of(call->results, describe_result);
}

/// A small file is read whole, since a large batch could not keep them all open.
Reader open_path(const std::filesystem::path& path, const ReaderOptions& options) {
    constexpr std::uint64_t largest_read_whole = 16 << 20;
    const auto file = std::make_shared<const FileSource>(path);
    if (file->size() > largest_read_whole) return Reader(file, options);
    struct Content {
        std::vector<std::uint8_t> bytes;
        MemorySource source{bytes};
    };
    const std::shared_ptr<Content> content(new Content{std::vector<std::uint8_t>(file->size())});
    file->read(0, content->bytes);
    return Reader(std::shared_ptr<const Source>(content, &content->source), options);
}

/// A picture of a tensor: one of the first three.
struct TensorItem {
    std::optional<Reader> reader;
    std::filesystem::path path;
    ByteSpan bytes;
    std::optional<Selection> selection;
};

TensorResult decode_items(Decoder& decoder, const std::vector<TensorItem>& items, const TensorOptions& conversion,
                          const std::stop_token& stop) {
    const ReaderOptions options{decoder.options().partial, decoder.options().limits};
    const auto request_for = [&](std::size_t index) -> DecodeRequest {
        const TensorItem& item = items[index];
        if (item.reader) return {*item.reader, item.selection};
        return {item.path.empty() ? Reader(item.bytes, options) : open_path(item.path, options)};
    };
    if (!std::ranges::all_of(items, [](const TensorItem& item) { return item.reader.has_value(); }))
        return decoder.run_into_tensor(items.size(), request_for, conversion, {stop});
    // Given all at once, the patches of a reader share their tiles.
    std::vector<DecodeRequest> requests;
    requests.reserve(items.size());
    for (std::size_t index = 0; index < items.size(); ++index) requests.push_back(request_for(index));
    return decoder.run_into_tensor(std::move(requests), conversion, {stop});
}

/// Each is a path, bytes, or a tuple of a reader and a selection.
nb::tuple decode_into_tensor(nb::handle self, const nb::list& files, const nb::dict& given) {
    struct TensorCall : DecodeCall {
        using DecodeCall::DecodeCall;
        std::vector<TensorItem> items;
        TensorResult result;
    };
    const auto call = std::make_shared<TensorCall>(self, files);
    call->items.reserve(files.size());
    for (const nb::handle file : files) {
        TensorItem& item = call->items.emplace_back();
        if (nb::isinstance<nb::tuple>(file)) {
            item.reader = nb::cast<const Reader&>(file[0]);
            take_selection(nb::cast<nb::dict>(file[1]), item.selection.emplace(selection_of(call->decoder.options())))
                .refuse_others();
        } else if (nb::isinstance<nb::str>(file)) {
            read({"a file", file}, item.path);
        } else {
            item.bytes = call->loans.bytes(file);
        }
    }
    const auto work = [call, conversion = tensor_options(given)](const std::stop_token& stop) {
        call->result = decode_items(call->decoder, call->items, conversion, stop);
    };
    // The sizes are not known yet, so it counts as long work.
    run_job({work}, call->decoder.device(), HUGE_VAL);
    return describe_tensor_result(call->result);
}

}  // namespace

Decoder& decoder_of(nb::handle decoder) {
    return *nb::cast<const Held<Decoder>&>(decoder);
}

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
    nb::class_<Held<Decoder>>(module, "Decoder")
        .def("decode", decode_all)
        .def("decode_tensor", decode_into_tensor)
        .def("run", run_request)
        .def("run_batch", run_requests);
    module.def("new_decoder", [](const Held<Device>& device, const nb::dict& given) {
        return held(Decoder(*device, decode_options(given)));
    });
}

}  // namespace pelwave::python
