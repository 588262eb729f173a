#include "bindings.hpp"

namespace pelwave::python {

namespace {

using Inputs = const std::vector<Input>&;
using Outputs = const std::vector<Output>&;

/// Binds `name(device, inputs, outputs, options)`. `read_options` runs with the GIL, and `work` without.
template <typename ReadOptions, typename Work>
void bind_operation(nb::module_& module, const char* name, ReadOptions read_options, Work work) {
    module.def(
        name, [=](const Held<Device>& device, const nb::list& sources, const nb::list& targets, const nb::dict& given) {
            Loans loans;
            std::vector<Input> inputs;
            std::vector<Output> outputs;
            for (const nb::handle source : sources) inputs.push_back(loans.input(source));
            for (const nb::handle target : targets) outputs.push_back(loans.output(target));
            on_device([&, options = read_options(given)] { work(*device, inputs, outputs, options); });
        });
}

template <typename Choice>
auto choice(const char* name) {
    return [name](const nb::dict& given) { return value_of<Choice>(name, given[name]); };
}

SeparableFilter separable_filter(const nb::dict& given) {
    SeparableFilter filter;
    Keywords(given)
        .take("across", filter.across)
        .take("down", filter.down)
        .take("deep", filter.deep)
        .take("border", filter.border);
    return filter;
}

VideoFormat video_format(const nb::dict& given) {
    VideoFormat format;
    Keywords(given)
        .take("subsampling", format.subsampling)
        .take("matrix", format.matrix)
        .take("range", format.range)
        .take("bits", format.bits)
        .take("interleaved_chroma", format.interleaved_chroma)
        .take("siting", format.siting)
        .refuse_others();
    return format;
}

WaveletOptions wavelet_options(const nb::dict& given) {
    WaveletOptions options;
    Keywords(given)
        .take("wavelet", options.wavelet)
        .take("levels", options.levels)
        .take("origin", options.origin)
        .take("level_shift", options.level_shift)
        .take("colour_transform", options.colour_transform)
        .refuse_others();
    return options;
}

void bind_transforms(nb::module_& module) {
    bind_operation(module, "rgb_to_yuv", choice<ColourTransform>("transform"),
                   [](const Device& device, Inputs in, Outputs out, ColourTransform transform) {
                       rgb_to_yuv(device, in.at(0), out.at(0), out.at(1), out.at(2), transform);
                   });
    bind_operation(module, "yuv_to_rgb", choice<ColourTransform>("transform"),
                   [](const Device& device, Inputs in, Outputs out, ColourTransform transform) {
                       yuv_to_rgb(device, in.at(0), in.at(1), in.at(2), out.at(0), transform);
                   });
    bind_operation(module, "rgb_to_video", video_format,
                   [](const Device& device, Inputs in, Outputs out, const VideoFormat& format) {
                       rgb_to_video(device, in.at(0), out.at(0), out.at(1), format);
                   });
    bind_operation(module, "video_to_rgb", video_format,
                   [](const Device& device, Inputs in, Outputs out, const VideoFormat& format) {
                       video_to_rgb(device, in.at(0), in.at(1), out.at(0), format);
                   });
    bind_operation(module, "forward_wavelet", wavelet_options,
                   [](const Device& device, Inputs in, Outputs out, const WaveletOptions& options) {
                       forward_wavelet(device, in.at(0), out, options);
                   });
    bind_operation(module, "inverse_wavelet", wavelet_options,
                   [](const Device& device, Inputs in, Outputs out, const WaveletOptions& options) {
                       inverse_wavelet(device, in, out.at(0), options);
                   });

    module.def("yuv_layout", [](nb::handle rgb, nb::handle transform) {
        Shape shape = Loans().input(rgb).shape();
        shape.format = yuv_format(shape.format, value_of<ColourTransform>("transform", transform));
        shape.planes = 1;
        return describe(shape);
    });
    module.def("video_layouts", [](nb::handle rgb, const nb::dict& given) {
        const Extent extent = Loans().input(rgb).shape().extent;
        const VideoFormat format = video_format(given);
        return nb::make_tuple(describe(format.luma_shape(extent)), describe(format.chroma_shape(extent)));
    });
    module.def("band_layouts", [](nb::handle picture, const nb::dict& given) {
        return list_of(band_shapes(Loans().input(picture).shape(), wavelet_options(given)), describe);
    });
}

void bind_statistics(nb::module_& module) {
    module.def("statistics", [](const Held<Device>& device, nb::handle picture) {
        Loans loans;
        return list_of(
            on_device([&, input = loans.input(picture)] { return statistics(*device, input); }),
            [](const Statistics& one) { return nb::make_tuple(one.count, one.minimum, one.maximum, one.mean); });
    });
    module.def("value_range", [](const Held<Device>& device, nb::handle picture) {
        Loans loans;
        const ValueRange range = on_device([&, input = loans.input(picture)] { return value_range(*device, input); });
        return nb::make_tuple(range.least, range.greatest);
    });
    module.def("compare", [](const Held<Device>& device, nb::handle first, nb::handle second) {
        Loans loans;
        const Difference result =
            on_device([&, a = loans.input(first), b = loans.input(second)] { return compare(*device, a, b); });
        return nb::make_tuple(result.peak, result.sum_of_squares, result.mean_square, result.psnr, result.bits_differ);
    });
    module.def("histogram", [](const Held<Device>& device, nb::handle picture, const nb::dict& given) {
        HistogramOptions options;
        Keywords(given).take("bins", options.bins).take("range", options.range);
        Loans loans;
        const Histogram result =
            on_device([&, input = loans.input(picture)] { return histogram(*device, input, options); });
        return nb::make_tuple(list_of(result.counts, [](const auto& counts) { return list_of(counts); }),
                              nb::make_tuple(result.range.least, result.range.greatest));
    });
}

}  // namespace

void bind_operations(nb::module_& module) {
    bind_operation(module, "combine", choice<Arithmetic>("operation"),
                   [](const Device& device, Inputs in, Outputs out, Arithmetic operation) {
                       combine(device, operation, in.at(0), in.at(1), out.at(0));
                   });
    bind_operation(module, "resample", choice<Filter>("filter"),
                   [](const Device& device, Inputs in, Outputs out, Filter filter) {
                       resample(device, in.at(0), out.at(0), filter);
                   });
    bind_operation(module, "convolve", separable_filter,
                   [](const Device& device, Inputs in, Outputs out, const SeparableFilter& filter) {
                       convolve(device, in.at(0), out.at(0), filter);
                   });
    bind_transforms(module);
    bind_statistics(module);
}

}  // namespace pelwave::python
