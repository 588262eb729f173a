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

WarpOptions warp_options(const nb::dict& given) {
    WarpOptions options;
    std::vector<double> matrix;
    Keywords(given)
        .take("matrix", matrix)
        .take("filter", options.filter)
        .take("border", options.border)
        .refuse_others();
    return options;
}

LookUpTable look_up_table(const nb::dict& given) {
    LookUpTable table;
    Keywords(given)
        .take("components", table.components)
        .take("dimensions", table.dimensions)
        .take("domain", table.domain);
    Loans loans;
    const ByteSpan bytes = loans.bytes(given["values"]);
    table.values.resize(bytes.size() / sizeof(float));
    std::ranges::copy(bytes.first(table.values.size() * sizeof(float)),
                      reinterpret_cast<std::uint8_t*>(table.values.data()));
    return table;
}

void bind_geometry(nb::module_& module) {
    const auto with_matrix = [](const nb::dict& given) {
        WarpMatrix matrix{};
        const nb::list entries = Given{"the matrix", given["matrix"]}.items("nine numbers", matrix.size());
        for (std::size_t index = 0; index < matrix.size(); ++index)
            read({"the matrix", entries[index]}, matrix.at(index));
        return std::pair(matrix, warp_options(given));
    };
    bind_operation(module, "warp", with_matrix, [](const Device& device, Inputs in, Outputs out, const auto& both) {
        warp(device, in.at(0), out.at(0), both.first, both.second);
    });
    bind_operation(module, "remap", warp_options,
                   [](const Device& device, Inputs in, Outputs out, const WarpOptions& options) {
                       remap(device, in.at(0), in.at(1), out.at(0), options);
                   });
    // The names count from 0, and the turns from 1.
    bind_operation(module, "turn", choice<TurnIndex>("turn"),
                   [](const Device& device, Inputs in, Outputs out, TurnIndex index) {
                       turn(device, in.at(0), out.at(0), static_cast<Turn>(static_cast<int>(index) + 1));
                   });
    module.def("rotation", [](double degrees, double x, double y, double scale) {
        return list_of(rotation(degrees, x, y, scale), [](double entry) { return entry; });
    });
}

void bind_field_operations(nb::module_& module) {
    const auto nothing = [](const nb::dict&) { return 0; };
    bind_operation(module, "field_difference", nothing, [](const Device& device, Inputs in, Outputs out, int) {
        field_difference(device, in.at(0), out.at(0));
    });
    bind_operation(module, "field_block_sums", choice<Extent>("block"),
                   [](const Device& device, Inputs in, Outputs out, Extent block) {
                       field_block_sums(device, in.at(0), out.at(0), block);
                   });
    bind_operation(module, "draw_combing", nothing, [](const Device& device, Inputs in, Outputs out, int) {
        draw_combing(device, in.at(0), out.at(0));
    });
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
    const auto gain_and_offset = [](const nb::dict& given) {
        return std::pair(value_of<std::vector<double>>("gain", given["gain"]),
                         value_of<std::vector<double>>("offset", given["offset"]));
    };
    bind_operation(module, "scale", gain_and_offset,
                   [](const Device& device, Inputs in, Outputs out, const auto& both) {
                       scale(device, in.at(0), out.at(0), both.first, both.second);
                   });
    bind_operation(module, "look_up", look_up_table,
                   [](const Device& device, Inputs in, Outputs out, const LookUpTable& table) {
                       look_up(device, in.at(0), out.at(0), table);
                   });
    module.def("combined_layout", [](nb::handle operation, nb::handle first, nb::handle second) {
        Shape shape = shape_of_layout(first);
        shape.format =
            combined_format(value_of<Arithmetic>("operation", operation), shape.format, shape_of_layout(second).format);
        return describe(shape);
    });
    bind_geometry(module);
    bind_field_operations(module);
    bind_transforms(module);
    bind_statistics(module);
}

}  // namespace pelwave::python
