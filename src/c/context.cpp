#include "c/context.hpp"

#include <pelwave/parallel.hpp>

#include <unistd.h>

namespace pelwave::c {

namespace {

thread_local std::string last_device;

}  // namespace

Codecs::Codecs(const std::string& device, const DeviceOptions& options) : process(getpid()), automatic_(options) {
    if (!names_auto_device(device)) named_ = Device::select(wanted_device(device), options);
}

Device Codecs::choose(double cost, BlockCoder coder) {
    if (named_) return *named_;
    // The caller waits, and a GPU takes this long over one Part 1 code-block. Idle cores may be done before it.
    constexpr double part1_latency = 4e-3;
    const double idle_cores = std::max(1.0, static_cast<double>(host_threads()) / (running_calls_ + 1));
    return automatic_.choose(coder != BlockCoder::ht && cost < part1_latency * idle_cores ? 0 : cost);
}

Codecs::Call::Call(Codecs& codecs, double cost, BlockCoder coder)
    : codecs_(codecs), device_(codecs.choose(cost, coder)) {
    last_device = device_.info().name;
    ++codecs.running_calls_;
}

std::shared_ptr<Decoder> Codecs::Call::decoder() const {
    return codecs_.decoders_.find_or_make([&](const Decoder& kept) { return kept.device() == device_; },
                                          [&] { return std::make_shared<Decoder>(device_); });
}

std::shared_ptr<Encoder> Codecs::Call::encoder(const EncodeOptions& options) const {
    return codecs_.encoders_.find_or_make(
        [&](const Encoder& kept) { return kept.device() == device_ && kept.options() == options; },
        [&] { return std::make_shared<Encoder>(device_, options); });
}

std::shared_ptr<Transcoder> Codecs::Call::transcoder(const TranscodeOptions& options) const {
    const auto found = codecs_.transcoders_.find_or_make(
        [&](const KeptTranscoder& kept) {
            return kept.device == device_ && kept.options.coder == options.coder &&
                   kept.options.in_boxes == options.in_boxes;
        },
        [&] {
            return std::make_shared<KeptTranscoder>(KeptTranscoder{device_, options});
        });
    return {found, &found->transcoder};
}

}  // namespace pelwave::c

using namespace pelwave::c;

PelwaveContext::PelwaveContext(const PelwaveSettings& settings)
    : device_(settings.device != nullptr ? settings.device : "") {
    options_.memory_budget = settings.memory_budget;
    if (settings.on_warning != nullptr)
        options_.on_warning = [settings](const std::string& text) { settings.on_warning(settings.user, text.c_str()); };
    codecs_ = new Codecs(device_, options_);
}

PelwaveContext::~PelwaveContext() {
    if (codecs_.load()->process == getpid()) delete codecs_;
}

Codecs& PelwaveContext::codecs() {
    Codecs* current = codecs_;
    if (current->process == getpid()) return *current;
    auto own = std::make_unique<Codecs>(device_, options_);
    return codecs_.compare_exchange_strong(current, own.get()) ? *own.release() : *current;
}

PelwaveStatus pelwave_open(const PelwaveSettings* settings, PelwaveContext** context) {
    return guarded([&] {
        required(context, "place for the context") = nullptr;
        *context = new PelwaveContext(in_own_version(settings, "settings"));
    });
}

void pelwave_close(PelwaveContext* context) {
    delete context;
}

void pelwave_wait(PelwaveContext* context) {
    guarded([&] { required(context, "context").codecs().wait(); });
}

const char* pelwave_last_device() {
    return last_device.c_str();
}
