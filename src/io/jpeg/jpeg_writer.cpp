#include <algorithm>
#include <cmath>

#include "io/formats.hpp"
#include "io/jpeg/jpeg_errors.hpp"
#include "io/jpeg_segments.hpp"
#include "io/rows.hpp"

namespace pelwave::detail {

namespace {

/// One baseline scan with the standard's Huffman tables, so that no more than a row of blocks is held.
class JpegWriter final : public PictureWriter {
public:
    JpegWriter(const Shape& shape, Sink& sink, const Metadata& metadata, int quality)
        : PictureWriter(shape), sink_(sink), buffer_(256 << 10) {
        output_.init_destination = output_.term_destination = [](j_compress_ptr) {};
        output_.empty_output_buffer = on_full;
        send(0);
        errors_.guard([&] {
            jpeg_create_compress(&codec_);
            codec_.client_data = this;
            codec_.dest = &output_;
            set_coding(quality);
            if (metadata.resolution) set_density(*metadata.resolution);
            jpeg_start_compress(&codec_, TRUE);
        });
        write_segment(jpeg_exif_label, metadata.exif);
        write_segment(jpeg_xmp_label, as_byte_span(metadata.xmp));
        if (const ByteSpan profile = metadata.icc_profile; !profile.empty())
            errors_.guard([&] { jpeg_write_icc_profile(&codec_, profile.data(), profile.size()); });
    }

private:
    static boolean on_full(j_compress_ptr codec) {
        auto& self = *static_cast<JpegWriter*>(codec->client_data);
        self.errors_.callback([&] { self.send(self.buffer_.size()); });
        return TRUE;
    }

    void send(std::size_t count) {
        if (count > 0) sink_.write(ByteSpan(buffer_).first(count));
        output_.next_output_byte = buffer_.data();
        output_.free_in_buffer = buffer_.size();
    }

    void set_coding(int quality) {
        constexpr int least_quality_for_full_chroma = 90;
        const int components = shape_.components();
        codec_.image_width = shape_.extent.width;
        codec_.image_height = shape_.extent.height;
        codec_.input_components = components;
        codec_.in_color_space = components == 1 ? JCS_GRAYSCALE : components == 3 ? JCS_RGB : JCS_CMYK;
        jpeg_set_defaults(&codec_);
        jpeg_set_quality(&codec_, quality, TRUE);
        if (quality >= least_quality_for_full_chroma)
            codec_.comp_info[0].h_samp_factor = codec_.comp_info[0].v_samp_factor = 1;
    }

    /// JFIF counts whole dots in an inch or a centimetre.
    void set_density(const Resolution& resolution) {
        const auto is_whole = [](double dots) { return std::abs(dots - std::round(dots)) < 1e-6; };
        const bool in_centimetres =
            is_whole(resolution.x / 100) && is_whole(resolution.y / 100) && !is_whole(resolution.x * metres_per_inch);
        const double metres = in_centimetres ? 0.01 : metres_per_inch;
        codec_.density_unit = in_centimetres ? 2 : 1;
        codec_.X_density = std::lround(resolution.x * metres);
        codec_.Y_density = std::lround(resolution.y * metres);
    }

    void write_segment(std::string_view label, ByteSpan content) {
        if (content.empty()) return;
        std::vector<std::uint8_t> segment(label.size() + content.size());
        std::ranges::copy(content, std::ranges::copy(label, segment.begin()).out);
        errors_.guard([&] { jpeg_write_marker(&codec_, jpeg_marker::app1, segment.data(), segment.size()); });
    }

    void write_row(std::size_t /*y*/, ByteSpan row) override {
        row = narrowed(row, shape_.format, narrow_);
        if (codec_.in_color_space == JCS_CMYK) {
            inverted_.resize(row.size());
            std::ranges::transform(row, inverted_.begin(), std::bit_not());
            row = inverted_;
        }
        // libjpeg only reads it.
        auto* samples = const_cast<std::uint8_t*>(row.data());
        errors_.guard([&] { jpeg_write_scanlines(&codec_, &samples, 1); });
    }

    void write_end() override {
        errors_.guard([&] { jpeg_finish_compress(&codec_); });
        send(buffer_.size() - output_.free_in_buffer);
    }

    Sink& sink_;
    std::vector<std::uint8_t> buffer_;
    JpegErrors errors_{ErrorKind::file, "cannot write the JPEG"};
    jpeg_destination_mgr output_{};
    JpegCodec<jpeg_compress_struct> codec_{errors_};
    std::vector<std::uint8_t> narrow_;
    std::vector<std::uint8_t> inverted_;
};

}  // namespace

std::unique_ptr<PictureWriter> create_jpeg(const Shape& shape, Sink& sink, const Metadata& metadata, int quality) {
    return std::make_unique<JpegWriter>(shape, sink, metadata, quality);
}

}  // namespace pelwave::detail
