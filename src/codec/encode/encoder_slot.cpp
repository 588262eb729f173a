#include "codec/encode/encoder_slot.hpp"

#include <cmath>

#include "codec/encode/rate_control.hpp"
#include "codec/encode/strip_blocks.hpp"
#include "codestream/boxes.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

EncoderSlot::DevicePictures EncoderSlot::DevicePictures::of(std::vector<Patch> patches, const ImageSize& size) {
    std::vector<PictureMap> maps;
    PictureBuffers buffers;
    for (Patch& patch : patches) {
        const int buffer = buffers.add(patch);
        maps.emplace_back(PictureMap::of(patch, size)).buffer = buffer;
    }
    return {std::move(maps), buffers.all()};
}

EncoderSlot::Plan::Plan(DeviceState& device, Queue& queue, const Parameters& parameters, std::vector<PictureMap> maps)
    : layout(parameters, {}),
      pictures(std::move(maps)),
      blocks(device, queue, layout),
      writer(layout, {}),
      gatherer(device) {
    blocks.plan_whole(pictures);
}

Codestream EncoderSlot::encode(const Image& picture, const Metadata& metadata) {
    check_on_device(picture, device_);
    const Frame frame{parameters_for(picture.shape(), options_, metadata.colour_space), writing(metadata, {}),
                      Original::of(picture)};
    return encode_in_memory(frame, [&] {
        std::optional<Patch> patch = plain_patch(picture);
        if (!patch) {
            patch = staging_.like(device_, picture.shape());
            copy(picture, image_of(device_, *patch));
        }
        device_.finish();
        return DevicePictures::of({*patch}, frame.parameters.size);
    });
}

Codestream EncoderSlot::encode(const HostView& picture, const Metadata& metadata, const std::string& comment) {
    const Frame frame{parameters_for(picture.shape(), options_, metadata.colour_space), writing(metadata, comment),
                      Original::of(picture)};
    return encode_in_memory(frame, [&] {
        const Patch& patch = staging_.like(device_, picture);
        enqueue_upload(queue_, picture, patch);
        return DevicePictures::of({patch}, frame.parameters.size);
    });
}

Codestream EncoderSlot::encode(ByteSpan bytes, const FrameLayout& layout, const std::string& comment) {
    check_frame(layout, bytes.size());
    const MemorySource source(bytes);
    const Metadata metadata{.colour_space = layout.is_ycbcr ? ColourSpace::sycc : ColourSpace::unknown};
    const Frame frame{parameters_for(layout, options_), writing(metadata, comment), Original::of(source, layout)};
    return encode_in_memory(frame, [&] {
        if (!frame_staging_) frame_staging_ = std::make_unique<FrameStaging>(device_.state());
        const Buffer& samples = frame_staging_->reserve(layout);
        frame_staging_->enqueue_from_host(queue_, layout, bytes);
        return DevicePictures{{PictureMap::of(layout, frame.parameters.size)}, {{samples}}};
    });
}

EncodeReport EncoderSlot::encode(const Original::Part& picture, Sink& sink, const Metadata& metadata,
                                 const std::string& comment) {
    check_shape(picture.shape);
    const Frame frame{
        parameters_for(picture.shape, options_, metadata.colour_space), writing(metadata, comment), {{picture}}};
    return encode_strips(frame, [&](const Source& file) {
        std::vector<std::uint8_t> part;
        for (std::uint64_t done = 0; done < file.size(); done += part.size()) {
            part.resize(std::min<std::uint64_t>(file.size() - done, 1 << 20));
            file.read(done, part);
            sink.write(part);
        }
    });
}

WriteOptions EncoderSlot::writing(const Metadata& metadata, const std::string& comment) const {
    return {options_.container, options_.tlm, options_.plt, metadata, comment, options_.tile_parts};
}

Codestream EncoderSlot::encode_in_memory(const Frame& frame, const std::function<DevicePictures()>& stage) {
    try {
        return encode_whole(frame, stage());
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::memory || frame.original.parts.size() > 1) throw;
    }
    PinnedMemory bytes;
    EncodeReport report = encode_strips(frame, [&](const Source& file) {
        bytes = device_.state().allocate_pinned(file.size());
        file.read(0, bytes.bytes());
    });
    return {std::move(bytes), std::move(report)};
}

EncoderSlot::Plan& EncoderSlot::plan_for(const Frame& frame, const DevicePictures& pictures) {
    if (!plan_ || plan_->layout.parameters() != frame.parameters || plan_->pictures != pictures.maps) {
        plan_.reset();
        plan_ = std::make_unique<Plan>(device_.state(), queue_, frame.parameters, pictures.maps);
    }
    plan_->writer.set_options(frame.writing);
    return *plan_;
}

void EncoderSlot::release() {
    queue_.finish();
    plan_.reset();
    staging_ = {};
    frame_staging_.reset();
    group_staging_.reset();
}

Codestream EncoderSlot::encode_whole(const Frame& frame, const DevicePictures& picture) {
    Plan& plan = plan_for(frame, picture);
    if (!plan.blocks.transform(picture.buffers)) frame.original.fail_for_sample_out_of_range();

    const auto gather = [&](const Assembly& file) { return plan.gather(queue_, file); };
    RateControl control(queue_, plan.layout, plan.writer, plan.blocks, target_for(frame.parameters.size, options_));
    const PinnedMemory bytes = gather(control.run(
        [&](const Assembly& file) { return frame.original.psnr_of(device_, MemorySource(gather(file).bytes())); }));
    return {bytes, report_on(MemorySource(bytes.bytes()), frame, control.psnr())};
}

EncodeReport EncoderSlot::encode_strips(const Frame& frame, const std::function<void(const Source&)>& take) {
    // The strips may need all of the budget.
    release();

    const Layout layout(frame.parameters, {});
    StripBlocks blocks(device_.state(), queue_, layout, frame.original);
    CodestreamWriter writer(layout, frame.writing);
    RateControl control(queue_, layout, writer, blocks, target_for(frame.parameters.size, options_));
    const auto psnr_of = [&](const Assembly& file) {
        return frame.original.psnr_of(device_, AssembledFile(file, blocks.bytes()));
    };
    const AssembledFile file(control.run(psnr_of), blocks.bytes());
    EncodeReport report = report_on(file, frame, control.psnr());
    take(file);
    return report;
}

EncodeReport EncoderSlot::report_on(const Source& file, const Frame& frame, std::optional<double> psnr) const {
    const ImageSize& size = frame.parameters.size;
    EncodeReport report{file.size(), psnr, box_warnings(size, options_.container, frame.writing.metadata)};
    if (options_.verify && !psnr) {
        report.psnr = frame.original.psnr_of(device_, file);
        if (is_lossless(options_) && std::isfinite(*report.psnr)) {
            fail(ErrorKind::corrupt, "verifying failed: the lossless file does not decode to the picture's samples");
        }
    }
    if (psnr && psnr < options_.psnr) {
        report.warnings.push_back(fmt::format("the PSNR reaches only {:.2f} dB", *psnr));
    }
    if (size.components[0].is_float() && options_.coder == BlockCoder::mq) {
        report.warnings.emplace_back("floats need Part 2's NLT, which most readers of Part 1 ignore; prefer .jph");
    }
    return report;
}

}  // namespace pelwave::detail
