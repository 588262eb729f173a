#include "codec/decode/piece_decoder.hpp"

namespace pelwave::detail {

PieceJob PieceDecoder::job_for(const FilePiece& piece, PictureBuffers& targets) {
    const View& view = piece.file->view;
    PieceJob job{piece.file->packet_plan(recent_packets_),
                 piece.file->wanted(piece.piece),
                 view.recipe,
                 {},
                 {},
                 view.outputs[0].subsampling};
    for (Patch patch : piece.patches) {
        job.buffer = targets.add(patch);
        const Rect covered = view.output_area(piece.area, job.targets.size());
        const std::size_t sample_bytes = size_of(patch.shape.format.type());
        Placement first = Placement::of(patch, covered.x0, covered.y0);
        // A colour transform can then write three patches that follow each other.
        if (patch.shape.components() == 1)
            first.component_step = patch.pitches.plane.count() / static_cast<std::int64_t>(sample_bytes);
        for (int c = 0; c < patch.shape.components(); ++c) {
            job.areas.push_back(view.output_area(piece.piece, job.targets.size()));
            job.targets.push_back({first.from_component(c), sample_bytes});
        }
    }
    return job;
}

void PieceDecoder::upload(ByteSpan bytes) {
    device_.reserve(bytes_, bytes.size() + coded_bytes_slack);
    queue_.write("upload codestream", bytes.data(), bytes_, Rows::run(bytes.size()));
    queue_.flush();
}

PictureBuffers PieceDecoder::plan(std::span<const FilePiece> pieces) {
    PictureBuffers targets;
    std::vector<PieceJob> jobs;
    jobs.reserve(pieces.size());
    for (const FilePiece& piece : pieces) jobs.push_back(job_for(piece, targets));
    if (!plan_ || plan_->jobs() != jobs) {
        plan_.reset();
        plan_ = std::make_unique<DecodePlan>(device_, std::move(jobs), recent_table_);
    }
    pack_.clear();
    return targets;
}

void PieceDecoder::enqueue(const FilePiece& piece) {
    // A whole frame in memory goes up as it is, while the host reads its packet headers.
    OpenFile& file = *piece.file;
    const bool takes_file = piece.piece == file.view.area && file.is_all_wanted() && !file.source.memory().empty();
    if (takes_file) upload(file.source.memory().first(file.headers.end));

    const PictureBuffers targets = plan({&piece, 1});
    queue_.on_host("read packet headers (host)", [&] {
        if (!takes_file) pack_.add(file.source, file.coded(), plan_->blocks_of(0));
        pack_.naming_places([&] { plan_->coder().prepare(takes_file ? file.coded() : pack_.coded()); });
    });
    if (!takes_file) {
        device_.reserve(packed_bytes_, pack_.size());
        const std::span<std::uint8_t> packed = packed_bytes_.bytes().first(pack_.size());
        queue_.on_host("read blocks (host)", [&] { pack_.read_into(packed); });
        upload(packed);
    }
    device_.in_turn([&] {
        plan_->coder().send(queue_);
        plan_->enqueue(queue_, bytes_, targets.all());
    });
}

void PieceDecoder::enqueue_group(std::span<const FilePiece> pieces) {
    const PictureBuffers targets = plan(pieces);
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        OpenFile& file = *pieces[index].file;
        const auto add = file.is_all_wanted() ? &SegmentPack::add_whole : &SegmentPack::add;
        (pack_.*add)(file.source, file.coded(), plan_->blocks_of(index));
    }
    pack_.naming_places([&] { plan_->coder().prepare(pack_.coded()); });
    device_.reserve(bytes_, pack_.size() + coded_bytes_slack);
    // After the bytes, the lists would have to wait for the bytes of all other groups.
    device_.in_turn([&] { plan_->coder().send(queue_); });
    transfer_.upload(queue_, "upload codestream", pack_.in_memory(), bytes_);
    // Kernels that wait in the driver's queues hold up the uploads of other groups.
    queue_.finish();
    device_.in_turn([&] { plan_->enqueue(queue_, bytes_, targets.all()); });
}

void PieceDecoder::finish() {
    pack_.naming_places([&] {
        if (plan_) plan_->coder().finish(queue_);
    });
}

void PieceDecoder::release() {
    plan_.reset();
    bytes_.reset();
}

}  // namespace pelwave::detail
