#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include <pelwave/dicom.hpp>
#include <pelwave/parallel.hpp>
#include <pelwave/sequence.hpp>

#include "files/messages.hpp"
#include "io/rows.hpp"

namespace pelwave {

namespace {

using detail::files::about;

std::vector<std::filesystem::path> files_among(const std::vector<std::filesystem::path>& paths,
                                               std::vector<std::string>& warnings) {
    std::error_code ignored;
    if (paths.size() != 1 || !std::filesystem::is_directory(paths[0], ignored)) return paths;
    const InputList folder = list_inputs(paths[0], {.dicom = true});
    std::vector<std::filesystem::path> files;
    files.reserve(folder.files.size());
    for (const InputFile& file : folder.files) files.emplace_back(file.path);
    if (!folder.warnings.empty()) warnings.push_back(paths[0].string() + ": its subfolders are passed over");
    return files;
}

std::vector<DicomSlice> slices_of(const std::filesystem::path& path, const SeriesOptions& options) {
    const DicomFile file(path, options.reading);
    std::vector<DicomSlice> slices;
    if (!options.uid.empty() && file.header().series != options.uid) return slices;
    // Its count of frames must be true before anything of that size is made.
    if (file.header().frames > 0) (void)file.frame_shape();
    if (file.header().coding == DicomCoding::uncompressed) (void)file.samples(file.header().frames - 1);
    for (std::size_t frame = 0; frame < file.header().frames; ++frame)
        slices.push_back({path, file, frame, file.placement(frame)});
    return slices;
}

void check_one_series(const std::vector<DicomSlice>& slices, const SeriesOptions& options) {
    std::map<std::string, std::size_t> counts;
    for (const DicomSlice& slice : slices) ++counts[slice.file.header().series];
    if (counts.empty()) {
        throw Error(ErrorKind::argument,
                    "no file has pixels" + (options.uid.empty() ? "" : " of the series " + options.uid));
    }
    if (counts.size() == 1) return;
    std::vector<std::string> names;
    names.reserve(counts.size());
    for (const auto& [uid, count] : counts) names.push_back(fmt::format("{} ({} slices)", uid, count));
    throw Error(ErrorKind::argument,
                fmt::format("the files hold several series: {}; the option uid picks one", detail::listed(names)));
}

/// Whether all have positions, and face the same way.
bool are_parallel(const std::vector<DicomSlice>& slices) {
    const auto& first = slices[0].placement.orientation;
    return std::ranges::all_of(slices, [&](const DicomSlice& slice) {
        const DicomPlacement& own = slice.placement;
        return first && own.position && own.orientation &&
               std::ranges::equal(*first, *own.orientation, [](double a, double b) { return std::abs(a - b) < 1e-3; });
    });
}

void put_in_order(DicomSeries& series) {
    std::vector<DicomSlice>& slices = series.slices;
    std::ranges::stable_sort(slices, {}, [](const DicomSlice& slice) { return slice.placement.instance; });
    series.slice_spacing = slices[0].placement.slice_spacing;
    if (slices.size() == 1) return;
    if (!are_parallel(slices)) {
        series.warnings.emplace_back(
            "the slices lack positions or face different ways, so Instance Number orders them");
        return;
    }
    const auto [rx, ry, rz, cx, cy, cz] = slices[0].placement.orientation.value();
    const std::array normal{ry * cz - rz * cy, rz * cx - rx * cz, rx * cy - ry * cx};
    const auto depth_of = [&](const DicomSlice& slice) {
        const double depth = std::inner_product(normal.begin(), normal.end(), slice.placement.position->begin(), 0.0);
        return std::isfinite(depth) ? depth : 0;
    };
    std::ranges::stable_sort(slices, {}, depth_of);
    std::vector<double> gaps;
    for (std::size_t index = 1; index < slices.size(); ++index)
        gaps.push_back(depth_of(slices[index]) - depth_of(slices[index - 1]));
    std::ranges::sort(gaps);
    constexpr double same_place = 1e-4, even_within = 0.01;
    const auto apart = std::ranges::upper_bound(gaps, same_place);
    if (apart != gaps.begin()) {
        series.warnings.push_back(fmt::format(
            "{} slices lie where another does, as those of several times or echoes do", apart - gaps.begin()));
    }
    if (apart == gaps.end()) return;
    const double median = apart[(gaps.end() - apart - 1) / 2];
    series.slice_spacing = median;
    if (gaps.back() - *apart > even_within * median) {
        series.warnings.push_back(
            fmt::format("the slices lie {:.6g} to {:.6g} mm apart, so some may be missing", *apart, gaps.back()));
    }
}

TensorOptions with_rescale(TensorOptions options, const DicomSeries& series, int channels) {
    if (options.scale.size() > 1 || options.offset.size() > 1)
        throw Error(ErrorKind::argument, "with the rescale, a scale or an offset is one number");
    const double scale = options.scale.empty() ? 1 : options.scale[0];
    const double offset = options.offset.empty() ? 0 : options.offset[0];
    options.scale.clear();
    options.offset.clear();
    for (const DicomSlice& slice : series.slices) {
        options.scale.insert(options.scale.end(), channels, static_cast<float>(slice.placement.slope * scale));
        options.offset.insert(options.offset.end(), channels,
                              static_cast<float>(slice.placement.intercept * scale + offset));
    }
    return options;
}

/// Uncompressed slices go up at once, and the others become requests.
std::optional<DecodeRequest> begin_slice(const Device& device, const DicomSlice& slice, const Output& target) {
    if (slice.file.header().is_jpeg2000())
        return DecodeRequest{slice.file.frame(slice.frame), Selection(), WritableFrame{{target}}};
    const DicomSamples samples = slice.file.samples(slice.frame);
    const Shape& own = samples.view.shape();
    if (own.extent != target.shape().extent || own.format.type() != target.shape().format.type()) {
        throw Error(ErrorKind::argument,
                    fmt::format("the slice is {}, but the first is {}", to_string(own), to_string(target.shape())));
    }
    copy(device, samples.view, target);
    return std::nullopt;
}

}  // namespace

DicomSeries open_series(const std::vector<std::filesystem::path>& paths, const SeriesOptions& options) {
    DicomSeries series;
    const std::vector<std::filesystem::path> files = files_among(paths, series.warnings);
    std::vector<std::vector<DicomSlice>> slices(files.size());
    std::vector<std::optional<Error>> errors(files.size());
    parallel_for(files.size(), [&](std::size_t index) {
        try {
            slices[index] = about(files[index], [&] { return slices_of(files[index], options); });
        } catch (const Error& error) {
            errors[index] = error;
        }
    });
    for (std::size_t index = 0; index < files.size(); ++index) {
        if (errors[index] && !options.reading.partial) throw Error(*errors[index]);
        if (errors[index]) series.warnings.push_back(std::string(errors[index]->what()) + "; it is left out");
        if (slices[index].empty()) continue;
        for (const std::string& warning : slices[index][0].file.header().warnings)
            series.warnings.push_back(files[index].string() + ": " + warning);
        std::ranges::move(slices[index], std::back_inserter(series.slices));
    }
    check_one_series(series.slices, options);
    series.uid = series.slices[0].file.header().series;
    put_in_order(series);
    return series;
}

TensorResult decode_series(Decoder& decoder, const DicomSeries& series, bool rescale, const TensorOptions& options,
                           const Control& control) {
    const std::vector<DicomSlice>& slices = series.slices;
    TensorResult result{.results = std::vector<RequestResult>(slices.size())};
    if (slices.empty()) return result;
    Shape shape = slices[0].file.frame_shape();
    // A codestream may have more bits than Bits Stored says.
    shape.format = Format(shape.format.type(), shape.format.channels());
    const auto fill = [&](const Tensor& targets) {
        std::vector<std::optional<DecodeRequest>> begun(slices.size());
        parallel_for(slices.size(), [&](std::size_t index) {
            try {
                if (control.stop.stop_requested()) throw Error(ErrorKind::cancelled, "cancelled");
                begun[index] = begin_slice(decoder.device(), slices[index], targets.output(index));
            } catch (const Error& error) {
                result.results[index] = {{}, error, std::current_exception()};
            }
        });
        std::vector<DecodeRequest> requests;
        for (const std::optional<DecodeRequest>& request : begun) {
            if (request) requests.push_back(*request);
        }
        std::vector<DecodeResult> decoded = decoder.run_batch(requests, control);
        for (std::size_t index = 0, next = 0; index < slices.size(); ++index) {
            if (begun[index]) result.results[index] = std::move(static_cast<RequestResult&>(decoded[next++]));
        }
        return std::span<const RequestResult>(result.results);
    };
    result.tensor = make_tensor(decoder.device(), slices.size(), shape,
                                rescale ? with_rescale(options, series, shape.components()) : options, fill);
    return result;
}

}  // namespace pelwave
