#include "codec/decode/piece_decoder.hpp"

namespace pelwave::detail {

PieceJob PieceDecoder::job_for(const FilePiece& piece) {
    const View& view = piece.file->view;
    PieceJob job{piece.file->packet_plan(recent_packets_),
                 piece.file->wanted(piece.piece),
                 view.recipe,
                 {},
                 {},
                 view.outputs[0].subsampling};
    for (const Patch& patch : piece.patches) {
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

void PieceDecoder::enqueue(std::span<const FilePiece> pieces) {
    // A whole frame in memory goes up as it is, while the host reads its packet headers.
    OpenFile& first = *pieces[0].file;
    const bool takes_file = pieces.size() == 1 && pieces[0].piece == first.view.area && first.is_all_wanted() &&
                            !first.source.memory().empty();
    if (takes_file) upload(first.source.memory().first(first.headers.end));

    std::vector<PieceJob> jobs;
    jobs.reserve(pieces.size());
    for (const FilePiece& piece : pieces) jobs.push_back(job_for(piece));
    if (!plan_ || plan_->jobs() != jobs) plan_.emplace(device_, std::move(jobs), recent_table_);
    DecodePlan& plan = *plan_;

    pack_.clear();
    queue_.on_host("read packet headers (host)", [&] {
        for (std::size_t index = 0; !takes_file && index < pieces.size(); ++index) {
            pack_.add(pieces[index].file->source, pieces[index].file->coded(), plan.blocks_of(index));
        }
        pack_.naming_places([&] { plan.coder().prepare(takes_file ? first.coded() : pack_.coded()); });
    });
    if (!takes_file) {
        device_.reserve(packed_bytes_, pack_.size());
        const std::span<std::uint8_t> packed = packed_bytes_.bytes().first(pack_.size());
        queue_.on_host("read blocks (host)", [&] { pack_.read_into(packed); });
        upload(packed);
    }
    device_.in_turn([&] { plan.enqueue(queue_, bytes_, pieces[0].patches[0].memory); });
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
