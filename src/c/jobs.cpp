#include <deque>

#include "c/context.hpp"
#include "c/conversions.hpp"

using namespace pelwave;
using namespace pelwave::c;

struct PelwaveCancel {
    std::stop_source source;
};

namespace {

/// One call's array of jobs, whose structs may be of another version. Each job fails by itself.
template <typename Job>
class JobList {
public:
    JobList(Job* jobs, std::size_t count, const PelwaveMonitor* monitor)
        : jobs_(reinterpret_cast<char*>(jobs)), monitor_(in_own_version(monitor, "monitor")), results_(count) {
        if (count > 0) job_bytes_ = required(jobs, "list of jobs").size;
        if (count > 0 && (job_bytes_ < offsetof(Job, status) + sizeof(PelwaveStatus) || job_bytes_ % alignof(Job) != 0))
            fail(ErrorKind::argument, "the size of a job must be its sizeof, not {}", job_bytes_);
    }

    /// Calls `add` with each job. Those for which it does not throw are the requests, in order.
    template <typename Add>
    void prepare(Add add) {
        for (std::size_t index = 0; index < results_.size(); ++index) {
            attempt(index, [&] {
                if (job(index).size != job_bytes_) fail(ErrorKind::argument, "the jobs differ in their size");
                add(in_own_version(&job(index), "job"));
                prepared_.push_back(index);
            });
        }
    }

    /// `run_batch(control)` gives the requests' results, and `deliver(request, result)` gets each good one.
    template <typename RunBatch, typename Deliver>
    void run(RunBatch run_batch, Deliver deliver) {
        if (prepared_.empty()) return;
        try {
            const auto results = run_batch(control());
            for (std::size_t request = 0; request < results.size(); ++request) {
                results_[prepared_[request]].warnings = results[request].warnings;
                attempt(prepared_[request], [&] {
                    results[request].throw_if_failed();
                    deliver(request, results[request]);
                });
            }
        } catch (...) {
            for (const std::size_t index : prepared_) results_[index].thrown = std::current_exception();
        }
    }

    /// Sets each job's status, tells the monitor, and throws the first error.
    void report() {
        for (std::size_t index = 0; index < results_.size(); ++index) {
            const PelwaveStatus status = job(index).status = guarded([&] { results_[index].throw_if_failed(); });
            if (monitor_.on_message == nullptr) continue;
            for (const std::string& warning : results_[index].warnings)
                monitor_.on_message(monitor_.user, index, PELWAVE_OK, warning.c_str());
            if (status != PELWAVE_OK) monitor_.on_message(monitor_.user, index, status, pelwave_error_message());
        }
        for (const RequestResult& result : results_) result.throw_if_failed();
    }

private:
    Job& job(std::size_t index) { return *reinterpret_cast<Job*>(jobs_ + index * job_bytes_); }

    template <typename Work>
    void attempt(std::size_t index, Work work) {
        try {
            work();
        } catch (...) {
            results_[index].thrown = std::current_exception();
        }
    }

    [[nodiscard]] Control control() const {
        Control made;
        if (monitor_.cancel != nullptr) made.stop = monitor_.cancel->source.get_token();
        if (monitor_.on_progress != nullptr)
            made.on_progress = [this](double share) { monitor_.on_progress(monitor_.user, share); };
        return made;
    }

    char* jobs_;
    std::size_t job_bytes_ = 0;
    PelwaveMonitor monitor_;
    std::vector<RequestResult> results_;
    std::vector<std::size_t> prepared_;
};

/// A lone request stays on the caller's thread, which its read callback may need.
template <typename Codec, typename Request>
auto run_requests(Codec& codec, std::vector<Request>& requests, const Control& control) {
    if (requests.size() > 1) return codec.run_batch(requests, control);
    requests[0].control = control;
    return std::vector{codec.run(requests[0])};
}

PelwaveOutput checked_output(const PelwaveOutput* given) {
    const PelwaveOutput output = in_own_version(given, "output");
    if ((output.path == nullptr) == (output.write == nullptr))
        fail(ErrorKind::argument, "an output needs just one of a path and a write callback");
    return output;
}

void write_whole(const PelwaveOutput& output, ByteSpan file) {
    if (output.path != nullptr) {
        FileSink sink(output.path);
        sink.write(file);
        return sink.commit();
    }
    if (output.write(output.user, file.data(), file.size()) != 0) fail(ErrorKind::file, "the write callback failed");
}

struct GatheringSink final : Sink {
    void write(ByteSpan more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }

    std::vector<std::uint8_t> bytes;
};

Frame frame_of(const PelwaveEncodeJob& job) {
    Frame frame;
    for (const PelwavePlane& plane : required_list(job.planes, job.plane_count, "planes")) {
        frame.planes.emplace_back(view_of(plane));
        frame.subsampling.push_back({std::max<std::size_t>(plane.dx, 1), std::max<std::size_t>(plane.dy, 1)});
    }
    const Extent extent{job.width, job.height};
    if (extent != Extent{0, 0} && !frame.planes.empty() && extent != frame.planes[0].shape().extent)
        frame.extent = extent;
    return frame;
}

}  // namespace

PelwaveStatus pelwave_cancel_create(PelwaveCancel** cancel) {
    return guarded([&] { required(cancel, "place for the handle") = std::make_unique<PelwaveCancel>().release(); });
}

void pelwave_cancel_request(PelwaveCancel* cancel) {
    if (cancel != nullptr) cancel->source.request_stop();
}

void pelwave_cancel_free(PelwaveCancel* cancel) {
    delete cancel;
}

PelwaveStatus pelwave_decode(PelwaveContext* context, PelwaveDecodeJob* jobs, size_t count,
                             const PelwaveMonitor* monitor) {
    return guarded([&] {
        JobList list(jobs, count, monitor);
        std::vector<DecodeRequest> requests;
        double cost = 0;
        list.prepare([&](const PelwaveDecodeJob& job) {
            WritableFrame frame;
            for (const PelwavePlane& plane : required_list(job.planes, job.plane_count, "planes"))
                frame.planes.emplace_back(view_of(plane));
            if (frame.planes.empty()) fail(ErrorKind::argument, "a job needs at least one plane");
            DecodeRequest request{required(job.reader, "reader").reader, selection_from(job.selection),
                                  std::move(frame)};
            cost += decoding_cost(request.reader, *request.selection);
            requests.push_back(std::move(request));
        });
        const auto run = [&](const Control& control) {
            const Codecs::Call call(required(context, "context").codecs(), cost, requests[0].reader.header().coder);
            return run_requests(*call.decoder(), requests, control);
        };
        list.run(run, [](std::size_t, const DecodeResult&) {});
        list.report();
    });
}

PelwaveStatus pelwave_encode(PelwaveContext* context, const PelwaveEncodeOptions* options, PelwaveEncodeJob* jobs,
                             size_t count, const PelwaveMonitor* monitor) {
    return guarded([&] {
        JobList list(jobs, count, monitor);
        std::vector<EncodeRequest> requests;
        std::vector<PelwaveOutput> outputs;
        double bytes = 0;
        list.prepare([&](const PelwaveEncodeJob& job) {
            const PelwaveOutput output = checked_output(job.output);
            const EncodeRequest& request = requests.emplace_back(EncodeRequest{frame_of(job), metadata_of(job)});
            for (const Input& plane : std::get<Frame>(request.source).planes)
                bytes += static_cast<double>(plane.shape().packed_bytes());
            outputs.push_back(output);
        });
        const auto run = [&](const Control& control) {
            const EncodeOptions own = options_from(options);
            const Codecs::Call call(required(context, "context").codecs(), encoding_cost(bytes, own.coder), own.coder);
            return run_requests(*call.encoder(own), requests, control);
        };
        list.run(run, [&](std::size_t request, const EncodeResult& result) {
            write_whole(outputs[request], result.codestream.bytes());
        });
        list.report();
    });
}

PelwaveStatus pelwave_transcode(PelwaveContext* context, const PelwaveTranscodeOptions* options,
                                PelwaveTranscodeJob* jobs, size_t count, const PelwaveMonitor* monitor) {
    return guarded([&] {
        JobList list(jobs, count, monitor);
        std::vector<TranscodeRequest> requests;
        std::vector<PelwaveOutput> outputs;
        std::deque<GatheringSink> sinks;
        double cost = 0;
        list.prepare([&](const PelwaveTranscodeJob& job) {
            if (job.reserved != 0) fail(ErrorKind::unsupported, "the job sets a field that needs a newer pelwave");
            const Reader& reader = required(job.reader, "reader").reader;
            cost += transcoding_cost(reader);
            outputs.push_back(checked_output(job.output));
            requests.push_back({reader, &sinks.emplace_back()});
        });
        const auto run = [&](const Control& control) {
            const Codecs::Call call(required(context, "context").codecs(), cost, BlockCoder::mixed);
            return run_requests(*call.transcoder(options_from(options)), requests, control);
        };
        list.run(run, [&](std::size_t request, const RequestResult&) {
            write_whole(outputs[request], sinks[request].bytes);
        });
        list.report();
    });
}
