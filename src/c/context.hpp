#pragma once

#include <pelwave/auto_device.hpp>
#include <pelwave/decoder.hpp>
#include <pelwave/encoder.hpp>
#include <pelwave/transcode.hpp>

#include <sys/types.h>

#include <atomic>

#include "c/boundary.hpp"
#include "support/recent.hpp"

namespace pelwave::c {

/// A context's devices and codecs in one process.
class Codecs {
public:
    Codecs(const std::string& device, const DeviceOptions& options);

    /// Counts as a running call while it lasts.
    class Call {
    public:
        /// `cost` is as `AutoDevice` takes it.
        Call(Codecs& codecs, double cost, BlockCoder coder);
        Call(const Call&) = delete;
        Call& operator=(const Call&) = delete;
        ~Call() { --codecs_.running_calls_; }

        [[nodiscard]] std::shared_ptr<Decoder> decoder() const;
        [[nodiscard]] std::shared_ptr<Encoder> encoder(const EncodeOptions& options) const;
        [[nodiscard]] std::shared_ptr<Transcoder> transcoder(const TranscodeOptions& options) const;

    private:
        Codecs& codecs_;
        Device device_;
    };

    void wait() { automatic_.wait(); }

    const pid_t process;

private:
    struct KeptTranscoder {
        Device device;
        TranscodeOptions options;
        Transcoder transcoder{device, options};
    };

    Device choose(double cost, BlockCoder coder);

    AutoDevice automatic_;
    std::optional<Device> named_;
    std::atomic<int> running_calls_ = 0;
    // Each holds buffers for its last pictures.
    detail::Recent<Decoder> decoders_{2};
    detail::Recent<Encoder> encoders_{4};
    detail::Recent<KeptTranscoder> transcoders_{2};
};

}  // namespace pelwave::c

struct PelwaveContext {
    explicit PelwaveContext(const PelwaveSettings& settings);
    PelwaveContext(const PelwaveContext&) = delete;
    PelwaveContext& operator=(const PelwaveContext&) = delete;
    ~PelwaveContext();

    /// A forked child has none of its parent's threads. It leaves their codecs untouched, and makes its own.
    pelwave::c::Codecs& codecs();

private:
    std::string device_;
    pelwave::DeviceOptions options_;
    std::atomic<pelwave::c::Codecs*> codecs_;
};
