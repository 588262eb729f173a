#include "files/same_samples.hpp"

#include <pelwave/compare.hpp>

namespace pelwave::detail::files {

namespace {

void check_equal(const Device& device, const Input& first, const Input& second) {
    const bool is_alike = first.shape().extent == second.shape().extent;
    if (const Difference difference = is_alike ? compare(device, first, second) : Difference();
        !is_alike || difference.peak != 0 || difference.bits_differ) {
        throw Error(ErrorKind::corrupt, "verifying failed: the new file does not decode to the same samples");
    }
}

}  // namespace

void check_same_samples(Decoder& decoder, const Reader& first, const Reader& second, const Control& control) {
    // A band has a row of even the most subsampled component.
    constexpr std::uint64_t least_rows = 256;
    const FileInfo file = first.header();
    const std::uint64_t most_samples = std::min<std::uint64_t>(decoder.device().memory_use().budget / 32, 1 << 26);
    const std::size_t rows = std::max(most_samples / file.components.size() / file.extent.width, least_rows);
    const std::size_t bands = std::max<std::size_t>(file.extent.height / rows, 1);
    for (std::size_t band = 0; band < bands; ++band) {
        Selection selection{.colours = Colours::components};
        const std::size_t top = band * rows;
        if (bands > 1)
            selection.region = {0, top, file.extent.width, band + 1 < bands ? rows : file.extent.height - top};
        const std::vector<DecodeResult> both = decoder.run_batch(
            std::array{DecodeRequest{first, selection, NewPlanes()}, DecodeRequest{second, selection, NewPlanes()}},
            control);
        for (const DecodeResult& result : both) result.throw_if_failed();
        for (std::size_t plane = 0; plane < both[0].planes.size(); ++plane)
            check_equal(decoder.device(), both[0].planes[plane], both[1].planes.at(plane));
    }
}

void check_same_samples(Decoder& decoder, const Reader& coded, const HostView& samples, const Control& control) {
    const DecodeResult decoded = decoder.run({coded, Selection(), NewImage(), control});
    decoded.throw_if_failed();
    check_equal(decoder.device(), decoded.image.value(), samples);
}

}  // namespace pelwave::detail::files
