#include <algorithm>
#include <iterator>
#include <mutex>

#include "bindings.hpp"
#include "listening.hpp"

namespace pelwave::python {

namespace {

struct Transcoding {
    Device device;
    Transcoder transcoder;
};

/// A file, or else memory. Any thread may discard it, so that work that is left behind leaves no temporary file.
class TranscodeOutput final : public Sink {
public:
    void open(const std::filesystem::path& path) {
        guarded([&] { file_.emplace(path); });
    }

    void write(ByteSpan more) override {
        guarded([&] {
            if (file_) return file_->write(more);
            bytes.insert(bytes.end(), more.begin(), more.end());
        });
    }

    void commit(std::vector<std::string>& warnings) {
        guarded([&] {
            if (!file_) return;
            file_->commit();
            std::ranges::move(file_->warnings(), std::back_inserter(warnings));
        });
    }

    void discard() {
        const std::lock_guard lock(mutex_);
        is_discarded_ = true;
        file_.reset();
    }

    std::vector<std::uint8_t> bytes;
    RequestResult outcome;

private:
    template <typename Work>
    void guarded(Work work) {
        const std::lock_guard lock(mutex_);
        if (is_discarded_) throw Error(ErrorKind::cancelled, "cancelled");
        keep_error(outcome, work);
        outcome.throw_if_failed();
    }

    std::mutex mutex_;
    std::optional<FileSink> file_;
    bool is_discarded_ = false;
};

/// All that a call's work uses.
struct TranscodeCall {
    nb::object kept;
    TranscodeOutput output;
    RequestResult result;
};

/// Returns the new file unless it goes to a path, the warnings, an exception or None, and whether that is the output's.
nb::tuple transcode_file(nb::handle self, nb::handle file, nb::handle given_path) {
    Transcoding& transcoding = *nb::cast<const Held<Transcoding>&>(self);
    const Reader& reader = nb::cast<const Reader&>(file);
    std::optional<std::filesystem::path> path;
    if (!given_path.is_none()) path = value_of<std::filesystem::path>("path", given_path);
    const auto call = std::make_shared<TranscodeCall>();
    call->kept = nb::make_tuple(self, file);
    const auto work = [&transcoding, call, reader, path](const std::stop_token& stop) {
        const std::stop_callback discard(stop, [&] { call->output.discard(); });
        keep_error(call->result, [&] {
            if (path) call->output.open(*path);
            call->result = transcoding.transcoder.run({reader, &call->output, {stop}});
            if (!call->result.thrown) call->output.commit(call->result.warnings);
        });
    };
    run_job({work}, transcoding.device, samples_in(reader));
    const std::vector<std::uint8_t>& bytes = call->output.bytes;
    return nb::make_tuple(nb::bytes(bytes.data(), bytes.size()), texts(call->result.warnings),
                          exception_in(call->result), call->output.outcome.error.has_value());
}

}  // namespace

void bind_transcoder(nb::module_& module) {
    nb::class_<Held<Transcoding>>(module, "Transcoder").def("transcode", transcode_file, nb::arg(), nb::arg().none());
    module.def("new_transcoder", [](const Held<Device>& device, const nb::dict& given) {
        TranscodeOptions options;
        Keywords(given).take("coder", options.coder).take("in_boxes", options.in_boxes).refuse_others();
        return held(Transcoding{*device, Transcoder(*device, options)});
    });
}

}  // namespace pelwave::python
