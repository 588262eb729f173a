#include "codec/decode/decoder_slot.hpp"

#include <utility>

#include "codec/decode/output_shapes.hpp"
#include "codec/side_by_side.hpp"
#include "image/storage/move.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

// A file's outputs go to one picture, or to a picture each. So the index of a picture is that of its first output.

std::vector<Shape> shapes_in(const View& view, const Rect& piece, std::vector<Shape> shapes) {
    for (std::size_t i = 0; i < shapes.size(); ++i) shapes[i].extent = view.output_area(piece, i).extent();
    return shapes;
}

/// Where a piece lies in a picture that covers `area`.
Box box_in(const FilePiece& piece, const Rect& area, std::size_t picture) {
    const Rect own = piece.file->view.output_area(piece.piece, picture);
    const Rect all = piece.file->view.output_area(area, picture);
    return Box::at({static_cast<std::size_t>(own.x0 - all.x0), static_cast<std::size_t>(own.y0 - all.y0)},
                   own.extent());
}

std::vector<Patch> frame_patches(const Buffer& buffer, const FrameLayout& layout) {
    std::vector<Patch> patches;
    std::size_t offset = 0;
    for (int c = 0; c < (layout.interleaved ? 1 : layout.components); ++c) {
        Patch patch{buffer,
                    {layout.extent_of(c),
                     Format::integer(layout.bits, layout.is_signed, layout.interleaved ? layout.components : 1)},
                    Bytes(offset)};
        offset += settle_pitches(patch.pitches, patch.shape);
        patches.push_back(patch);
    }
    return patches;
}

}  // namespace

std::unique_ptr<OpenFile> DecoderSlot::open(const Source& source) {
    std::unique_ptr<OpenFile> file;
    queue_.on_host("read headers (host)", [&] { file = std::make_unique<OpenFile>(source, options_); });
    return file;
}

void DecoderSlot::report(const OpenFile& file) const {
    if (!options_.on_warning) return;
    for (const std::string& warning : file.warnings()) options_.on_warning(warning);
}

void DecoderSlot::decode_area(OpenFile& file, const Rect& area, const Target& target, PieceSizes& sizes) {
    const auto halves = sizes.halves(area);
    FilePiece piece{&file, area, area, {}};
    bool is_queued = false;
    try {
        if (sizes.load_of(area) <= 1 || !halves) {
            target.place(piece);
            pieces_.enqueue(piece);
            is_queued = true;
        }
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::memory) throw;
        queue_.drain();
        pieces_.release();
        piece.patches.clear();
        staging_.reset();
        if (!halves) throw;
        sizes.refuse(area);
    }
    if (is_queued) {
        try {
            target.after_queueing(piece);
        } catch (...) {
            // A fault that the plan's kernels report would else be the next frame's.
            queue_.drain();
            pieces_.release();
            throw;
        }
        pieces_.finish();
        target.after_finishing(piece);
    } else if (halves) {
        decode_area(file, halves->first, target, sizes);
        decode_area(file, halves->second, target, sizes);
    }
}

void DecoderSlot::decode_whole(OpenFile& file, const Target& target) {
    PieceSizes sizes(device_.state(), file);
    decode_area(file, file.view.area, target, sizes);
}

void DecoderSlot::stage(FilePiece& piece, std::vector<Shape> shapes) {
    piece.patches =
        side_by_side(device_.state(), staging_, shapes_in(piece.file->view, piece.piece, std::move(shapes)));
}

DecoderSlot::Target DecoderSlot::to_host(const std::vector<WritableView>& views, const Rect& area) {
    const auto place = [this, &views](FilePiece& piece) {
        stage(piece, shapes_of(views));
        if (is_bottom_up(views[0].pitches())) piece.patches[0] = piece.patches[0].turned_over();
    };
    const auto download = [this, &views, area](const FilePiece& piece) {
        for (std::size_t i = 0; i < views.size(); ++i) {
            if (piece.patches[i].shape.extent.pixels() == 0) continue;
            enqueue_download(queue_, piece.patches[i], views[i].crop(box_in(piece, area, i)));
        }
    };
    return {place, download};
}

void DecoderSlot::decode_into(OpenFile& file, const std::vector<Image>& images) {
    std::vector<Patch> patches;
    for (const Image& image : images) {
        const std::optional<Patch> patch = plain_patch(image);
        if (patch && (patches.empty() || patch->memory == patches[0].memory)) patches.push_back(*patch);
    }
    const auto in_place = [&](FilePiece& piece) { piece = {&file, piece.piece, file.view.area, patches}; };
    const auto copy_out = [&](const FilePiece& piece) {
        for (std::size_t i = 0; i < images.size(); ++i) {
            if (piece.patches[i].shape.extent.pixels() == 0) continue;
            copy(image_of(device_, piece.patches[i]), images[i].crop(box_in(piece, file.view.area, i)));
        }
        device_.finish();
    };
    device_.finish();
    if (patches.size() == images.size()) return decode_whole(file, {in_place});
    decode_whole(file,
                 {.place = [&](FilePiece& piece) { stage(piece, shapes_of(images)); }, .after_finishing = copy_out});
}

std::vector<Image> DecoderSlot::allocate(const std::vector<Shape>& shapes) {
    std::vector<Image> images;
    if (bytes_side_by_side(shapes) <= device_.info().limits.allocation_bytes) {
        Buffer buffer;
        for (const Patch& patch : side_by_side(device_.state(), buffer, shapes))
            images.push_back(image_of(device_, patch));
    } else {
        for (const Shape& shape : shapes) images.emplace_back(device_, shape);
    }
    return images;
}

Image DecoderSlot::decode(const Source& source) {
    const auto file = open(source);
    const std::vector<Image> images = allocate({common_shape(file->view.outputs, options_.planar)});
    decode_into(*file, images);
    report(*file);
    return images[0];
}

std::vector<Image> DecoderSlot::decode_components(const Source& source) {
    const auto file = open(source);
    std::vector<Image> images = allocate(own_shapes(file->view.outputs));
    decode_into(*file, images);
    report(*file);
    return images;
}

void DecoderSlot::decode(const Source& source, const Image& target) {
    check_on_device(target, device_);
    const auto file = open(source);
    check_target(file->view.outputs, target.shape());
    decode_into(*file, {target});
    report(*file);
}

void DecoderSlot::decode(const Source& source, const WritableView& target) {
    const auto file = open(source);
    check_target(file->view.outputs, target.shape());
    const std::vector views{target};
    decode_whole(*file, to_host(views, file->view.area));
    report(*file);
}

std::vector<std::string> DecoderSlot::decode(const Source& source, std::span<std::uint8_t> frame,
                                             const FrameLayout& layout) {
    check_frame(layout, frame.size());
    const auto file = open(source);
    FrameLayout own = planes_of(file->view.outputs);
    own.is_ycbcr |= layout.is_ycbcr;
    own.interleaved = layout.interleaved;
    if (own != layout.plain()) {
        fail(ErrorKind::argument, "the picture is {}, but the target is {}", to_string(own), to_string(layout));
    }
    const Rect& area = file->view.area;
    const std::vector<Patch> patches = frame_patches(frame_staging_.reserve(layout), layout);
    const auto after_last_piece = [&](const FilePiece& piece) {
        if (piece.piece.x1 == area.x1 && piece.piece.y1 == area.y1)
            frame_staging_.enqueue_to_host(queue_, layout, frame);
    };
    decode_whole(*file, {[&](FilePiece& piece) {
                             piece = {file.get(), piece.piece, area, patches};
                         },
                         after_last_piece});
    return file->warnings();
}

void DecoderSlot::decode_strips(const Source& source, const StripConsumer& consume) {
    const auto file = open(source);
    const View& view = file->view;
    const std::vector<Shape> shapes =
        options_.planar ? own_shapes(view.outputs) : std::vector{common_shape(view.outputs, false)};
    PieceSizes sizes(device_.state(), *file);
    // The caller takes one strip while the device makes the next.
    std::array<PinnedMemory, 2> memories;
    std::vector<HostView> finished;
    for (Rect strip = sizes.strip_from(view.area.y0); !strip.empty(); strip = sizes.strip_from(strip.y1)) {
        std::swap(memories[0], memories[1]);
        const std::vector<Shape> strip_shapes = shapes_in(view, strip, shapes);
        device_.state().reserve(memories[0], bytes_side_by_side(strip_shapes));
        std::vector<WritableView> views;
        std::span<std::byte> room = std::as_writable_bytes(memories[0].bytes());
        for (const Shape& shape : strip_shapes) {
            views.emplace_back(room, shape);
            room = room.subspan(Patch::aligned_bytes(shape));
        }
        Target target = to_host(views, strip);
        target.after_queueing = [&, download = target.after_queueing](const FilePiece& piece) {
            download(piece);
            queue_.flush();
            if (!finished.empty()) consume(std::exchange(finished, {}));
        };
        queue_.finish_after([&] { decode_area(*file, strip, target, sizes); });
        finished.assign(views.begin(), views.end());
    }
    consume(finished);
    report(*file);
}

}  // namespace pelwave::detail
