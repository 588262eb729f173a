#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <stdexcept>

#include <pelwave/host_view.hpp>
#include <pelwave/inspect.hpp>

#include "timing.hpp"

// nvJPEG2000. Each coder has its own handle, state, CUDA stream and buffers, and serves one thread. Calls block.
namespace real_work {

/// Whether a call also moves the pixels from or to pinned host memory.
enum class Pixels { on_device, on_host };

/// The library does not take the file.
struct PeerRefusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class PeerDecoder {
public:
    virtual ~PeerDecoder() = default;

    virtual void decode(pelwave::ByteSpan file, Pixels place) = 0;
    /// Of the last call with `Pixels::on_host`.
    [[nodiscard]] virtual pelwave::HostView pixels() const = 0;
};

/// Writes 5 levels, 64x64 blocks, one tile, one layer and RPCL order.
class PeerEncoder {
public:
    virtual ~PeerEncoder() = default;

    /// The codestream is in pinned memory, and lasts until the next call.
    virtual pelwave::ByteSpan encode(Pixels place) = 0;
};

/// Loads the library and opens the GPU. Throws, saying why, if there is no peer.
std::string peer_version();

/// For unsigned, interleaved samples of up to 16 bits.
std::unique_ptr<PeerDecoder> make_peer_decoder(const pelwave::Shape& shape);
/// Lossless without a Q factor.
std::unique_ptr<PeerEncoder> make_peer_encoder(const pelwave::HostImage& picture, pelwave::BlockCoder coder,
                                               std::optional<double> q_factor);

inline double best_peer_rate(double seconds, const std::function<void(std::size_t, std::size_t)>& call) {
    return std::max(
        {threads_rate(thread_count, seconds, call), threads_rate(8, seconds, call), threads_rate(4, seconds, call)});
}

}  // namespace real_work
