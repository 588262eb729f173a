#include "peer.hpp"

#ifdef REAL_WORK_HAS_NVJPEG2K

#include <array>
#include <cstring>

#include "nvjpeg2k_api.hpp"
#include "report.hpp"

namespace real_work {

namespace {

using nv::api;
using nv::check_cuda;

/// A packed, interleaved picture on the GPU, with a stream and, once it is needed, a pinned twin.
class CudaPicture {
public:
    explicit CudaPicture(const pelwave::Shape& shape)
        : shape_(shape), device_(nv::device_memory(shape.packed_bytes())) {
        const bool is_deep = shape.format.type() == pelwave::SampleType::u16;
        require(shape.planes == 1 && (is_deep || shape.format.type() == pelwave::SampleType::u8),
                "the peer is given only interleaved, unsigned samples of up to 16 bits");
        planes_[0] = device_.get();
        pitches_[0] = shape.row_bytes();
        image_ = {planes_.data(), pitches_.data(), is_deep ? NVJPEG2K_UINT16 : NVJPEG2K_UINT8,
                  static_cast<std::uint32_t>(shape.components())};
        // Fresh memory may hold an earlier decode of the same picture.
        check_cuda(cudaMemsetAsync(device_.get(), 0, bytes(), stream()));
        wait();
    }
    CudaPicture(const CudaPicture&) = delete;
    CudaPicture& operator=(const CudaPicture&) = delete;

    [[nodiscard]] nvjpeg2kImage_t* image() { return &image_; }
    [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
    [[nodiscard]] std::size_t bytes() const { return shape_.packed_bytes(); }

    void* host() {
        if (!host_) host_ = nv::pinned_memory(bytes());
        return host_.get();
    }
    [[nodiscard]] pelwave::HostView host_view() const {
        require(host_ != nullptr, "the peer's pixels are not on the host");
        return {std::span(static_cast<const std::byte*>(host_.get()), bytes()), shape_};
    }

    void upload() { check_cuda(cudaMemcpyAsync(device_.get(), host(), bytes(), cudaMemcpyHostToDevice, stream())); }
    void download() { check_cuda(cudaMemcpyAsync(host(), device_.get(), bytes(), cudaMemcpyDeviceToHost, stream())); }
    void wait() const { check_cuda(cudaStreamSynchronize(stream())); }

private:
    pelwave::Shape shape_;
    nv::CudaStream stream_ = nv::new_stream();
    nv::CudaMemory device_;
    nv::CudaMemory host_{nullptr, cudaFreeHost};
    /// An entry for each component, of which an interleaved picture uses the first.
    std::array<void*, 4> planes_{};
    std::array<std::size_t, 4> pitches_{};
    nvjpeg2kImage_t image_{};
};

class NvDecoder final : public PeerDecoder {
public:
    explicit NvDecoder(const pelwave::Shape& shape) : picture_(shape) {
        api().DecodeParamsSetOutputFormat(parameters_.get(), NVJPEG2K_FORMAT_INTERLEAVED);
    }

    void decode(pelwave::ByteSpan file, Pixels place) override {
        api().StreamParse(handle_.get(), file.data(), file.size(), 0, 0, parsed_.get());
        api().DecodeImage(handle_.get(), state_.get(), parsed_.get(), parameters_.get(), picture_.image(),
                          picture_.stream());
        if (place == Pixels::on_host) picture_.download();
        picture_.wait();
    }

    [[nodiscard]] pelwave::HostView pixels() const override { return picture_.host_view(); }

private:
    CudaPicture picture_;
    nv::Owned<nvjpeg2kHandle_t> handle_ = nv::own(api().CreateSimple, api().Destroy);
    nv::Owned<nvjpeg2kDecodeState_t> state_ = nv::own(api().DecodeStateCreate, api().DecodeStateDestroy, handle_.get());
    nv::Owned<nvjpeg2kStream_t> parsed_ = nv::own(api().StreamCreate, api().StreamDestroy);
    nv::Owned<nvjpeg2kDecodeParams_t> parameters_ = nv::own(api().DecodeParamsCreate, api().DecodeParamsDestroy);
};

class NvEncoder final : public PeerEncoder {
public:
    NvEncoder(const pelwave::HostImage& source, pelwave::BlockCoder coder, std::optional<double> q_factor)
        : picture_(source.shape()) {
        configure(source.shape(), coder == pelwave::BlockCoder::ht, q_factor.has_value());
        api().EncodeParamsSetInputFormat(parameters_.get(), NVJPEG2K_FORMAT_INTERLEAVED);
        if (q_factor) api().EncodeParamsSpecifyQuality(parameters_.get(), NVJPEG2K_QUALITY_TYPE_Q_FACTOR, *q_factor);
        std::memcpy(picture_.host(), source.bytes().data(), picture_.bytes());
        picture_.upload();
        picture_.wait();
    }

    pelwave::ByteSpan encode(Pixels place) override {
        if (place == Pixels::on_host) picture_.upload();
        api().Encode(handle_.get(), state_.get(), parameters_.get(), picture_.image(), picture_.stream());
        std::size_t length = 0;
        api().EncodeRetrieveBitstream(handle_.get(), state_.get(), nullptr, &length, picture_.stream());
        if (length > capacity_) {
            codestream_ = nv::pinned_memory(length);
            capacity_ = length;
        }
        auto* const bytes = static_cast<std::uint8_t*>(codestream_.get());
        api().EncodeRetrieveBitstream(handle_.get(), state_.get(), bytes, &length, picture_.stream());
        picture_.wait();
        return {bytes, length};
    }

private:
    void configure(const pelwave::Shape& shape, bool is_ht, bool is_lossy) {
        const bool is_rgb = shape.components() == 3;
        require(is_rgb || shape.components() == 1, "the peer is given only grey and RGB pictures to encode");
        const auto width = static_cast<std::uint32_t>(shape.extent.width);
        const auto height = static_cast<std::uint32_t>(shape.extent.height);
        components_.fill({width, height, static_cast<std::uint8_t>(shape.format.bits()), 0});
        nvjpeg2kEncodeConfig_t config{};
        config.stream_type = NVJPEG2K_STREAM_J2K;
        config.color_space = is_rgb ? NVJPEG2K_COLORSPACE_SRGB : NVJPEG2K_COLORSPACE_GRAY;
        config.rsiz = is_ht ? NVJPEG2K_RSIZ_HT : 0;
        config.image_width = width;
        config.image_height = height;
        config.num_components = static_cast<std::uint32_t>(shape.components());
        config.image_comp_info = components_.data();
        config.prog_order = NVJPEG2K_RPCL;
        config.num_layers = 1;
        config.mct_mode = is_rgb ? 1 : 0;
        config.num_resolutions = 6;
        config.code_block_w = 64;
        config.code_block_h = 64;
        config.encode_modes = is_ht ? NVJPEG2K_MODE_HT : 0;
        config.irreversible = is_lossy ? 1 : 0;
        api().EncodeParamsSetEncodeConfig(parameters_.get(), &config);
    }

    CudaPicture picture_;
    /// The header does not promise that the library copies these.
    std::array<nvjpeg2kImageComponentInfo_t, 3> components_{};
    std::size_t capacity_ = picture_.bytes() + 65536;
    nv::CudaMemory codestream_ = nv::pinned_memory(capacity_);
    nv::Owned<nvjpeg2kEncoder_t> handle_ = nv::own(api().EncoderCreateSimple, api().EncoderDestroy);
    nv::Owned<nvjpeg2kEncodeState_t> state_ = nv::own(api().EncodeStateCreate, api().EncodeStateDestroy, handle_.get());
    nv::Owned<nvjpeg2kEncodeParams_t> parameters_ = nv::own(api().EncodeParamsCreate, api().EncodeParamsDestroy);
};

}  // namespace

std::string peer_version() {
    const auto part = [](libraryPropertyType type) {
        int value = 0;
        api().GetProperty(type, &value);
        return value;
    };
    std::string version = fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
    check_cuda(cudaSetDevice(0));
    return version;
}

std::unique_ptr<PeerDecoder> make_peer_decoder(const pelwave::Shape& shape) {
    return std::make_unique<NvDecoder>(shape);
}

std::unique_ptr<PeerEncoder> make_peer_encoder(const pelwave::HostImage& picture, pelwave::BlockCoder coder,
                                               std::optional<double> q_factor) {
    return std::make_unique<NvEncoder>(picture, coder, q_factor);
}

}  // namespace real_work

#else

namespace real_work {

namespace {

[[noreturn]] void fail_without_peer() {
    throw std::runtime_error(
        "this build has no nvJPEG2000; configure it with -DNVJPEG2K_ROOT=FOLDER and CUDA's toolkit");
}

}  // namespace

std::string peer_version() {
    fail_without_peer();
}

std::unique_ptr<PeerDecoder> make_peer_decoder(const pelwave::Shape&) {
    fail_without_peer();
}

std::unique_ptr<PeerEncoder> make_peer_encoder(const pelwave::HostImage&, pelwave::BlockCoder, std::optional<double>) {
    fail_without_peer();
}

}  // namespace real_work

#endif
