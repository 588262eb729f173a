#include <fmt/core.h>

#include "files/convert_frame.hpp"
#include "image/shape.hpp"
#include "support/arithmetic.hpp"

namespace pelwave::detail::files {

FrameResult convert_video_frame(const ConvertSettings& settings, const InputFrame& frame, Worker& worker) {
    const ConvertOptions& options = settings.conversion;
    if (!frame.layout) throw Error(ErrorKind::unsupported, "only the frames of a Y4M clip are converted to Y4M");
    const FrameLayout& from = *frame.layout;
    const Box part = options.crop.value_or(Box::at({}, from.extent));
    const Extent cropped = Part::cropped({from.extent}, {}, part).shape.extent;
    FrameLayout to = from;
    to.extent = options.size.value_or(cropped);
    validate(to);
    if (part.x % from.chroma_spacing.width != 0 || part.y % from.chroma_spacing.height != 0) {
        throw Error(ErrorKind::argument,
                    fmt::format("a crop starts at multiples of the chroma's spacing, which is {}x{}",
                                from.chroma_spacing.width, from.chroma_spacing.height));
    }
    VideoTags tags = frame.tags;
    if (settings.files.rate.is_known()) tags.rate = settings.files.rate;
    FrameResult result{.files = {{std::string(y4m_frame_mark)}},
                       .clip_header = y4m_header(to, tags),
                       .picture = to_string(to),
                       .work_bytes = from.bytes()};
    const bool is_interlaced = tags.interlacing > Interlacing::progressive;
    if (is_interlaced && (to.extent.height != cropped.height || part.y % (2 * from.chroma_spacing.height) != 0))
        result.output_warnings.emplace_back("the clip is interlaced, and this mixes or swaps its fields");

    worker.expect(cost_of_converted_pixel * static_cast<double>(std::max(cropped.pixels(), to.extent.pixels())));
    std::vector<std::uint8_t> samples(from.bytes());
    frame.bytes->read(0, samples);
    std::string& bytes = result.files[0].head;
    bytes.resize(bytes.size() + to.bytes());
    std::span rest = std::as_writable_bytes(std::span(bytes)).last(to.bytes());
    for (int component = 0; component < from.components; ++component) {
        const Extent spacing = from.spacing_of(component);
        const HostView source =
            from.plane(samples, component)
                .crop({part.x / spacing.width, part.y / spacing.height, divide_up(part.width, spacing.width),
                       divide_up(part.height, spacing.height)});
        const WritableView target(rest, resized(source.shape(), to.extent_of(component)));
        resample(worker.context().device, source, target, options.filter);
        rest = rest.subspan(target.shape().packed_bytes());
    }
    return result;
}

}  // namespace pelwave::detail::files
