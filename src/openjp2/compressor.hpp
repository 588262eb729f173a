#pragma once

#include "openjp2/encode_settings.hpp"
#include "openjp2/image.hpp"
#include "openjp2/stream.hpp"

namespace pelwave::openjp2 {

/// Gathers the whole picture, and writes the file once it has the last sample.
class Compressor final : public Codec {
public:
    using Codec::Codec;

    void set_up(const opj_cparameters_t& parameters, const opj_image_t& image);
    /// Such as "PLT=YES".
    void set_option(std::string_view option);
    /// Takes the image's samples, since the caller may destroy it before `encode`.
    void start(opj_image_t& image);
    void encode(const Stream& stream);
    void write_tile(const Stream& stream, std::uint32_t tile, std::span<std::uint8_t> data);
    void end() const;

private:
    void check_started() const;
    void gather(const Planes& planes, bool may_spill);
    void write_file(const Stream& stream);

    std::optional<EncodeSettings> settings_;
    std::uint32_t extra_flags_ = 0;
    std::optional<std::uint32_t> guard_bits_;

    /// The caller's description, with the samples that it had at the start.
    OwnedImage image_;
    std::vector<PelwaveChannel> channels_;
    Planes picture_;
    std::shared_ptr<void> memory_;
    std::int64_t next_tile_ = 0;
    bool is_written_ = false;
};

}  // namespace pelwave::openjp2
