#include <algorithm>

#include "io/damage.hpp"
#include "io/formats.hpp"
#include "io/jpeg/jpeg_errors.hpp"
#include "io/jpeg_segments.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

class JpegReader final : public PictureReader {
public:
    JpegReader(const Source& source, const PictureReadOptions& options) : source_(source), damage_(options, warnings_) {
        metadata_ = read_jpeg_segments(source, warnings_);
        errors_.emit_message = on_message;
        input_.init_source = input_.term_source = [](j_decompress_ptr) {};
        input_.fill_input_buffer = on_fill;
        input_.skip_input_data = on_skip;
        input_.resync_to_restart = jpeg_resync_to_restart;
        progress_.progress_monitor = on_progress;
        errors_.guard([&] {
            jpeg_create_decompress(&codec_);
            codec_.client_data = this;
            codec_.src = &input_;
            codec_.progress = &progress_;
            jpeg_read_header(&codec_, TRUE);
            has_several_scans_ = jpeg_has_multiple_scans(&codec_) != FALSE;
        });
        shape_ = picture_shape({codec_.image_width, codec_.image_height}, Format(), codec_.num_components);
        check_size();
        const J_COLOR_SPACE space = codec_.out_color_space;
        metadata_.colour_space = space == JCS_GRAYSCALE ? ColourSpace::grey
                                 : space == JCS_RGB     ? ColourSpace::rgb
                                 : space == JCS_CMYK    ? ColourSpace::cmyk
                                                        : ColourSpace::other;
        read_density();
    }

private:
    /// Each scan goes over the whole picture, and takes only a few bytes. libtiff has the same limit.
    static constexpr int most_scans = 100;

    template <typename Codec>
    static JpegReader& owner(Codec codec) {
        return *static_cast<JpegReader*>(codec->client_data);
    }

    static boolean on_fill(j_decompress_ptr codec) {
        owner(codec).errors_.callback([&] { owner(codec).fill(); });
        return TRUE;
    }

    static void on_skip(j_decompress_ptr codec, long count) {
        JpegReader& self = owner(codec);
        const std::size_t wanted = std::max(count, 0L);
        const std::size_t buffered = std::min(wanted, self.input_.bytes_in_buffer);
        self.input_.next_input_byte += buffered;
        self.input_.bytes_in_buffer -= buffered;
        self.position_ += wanted - buffered;
    }

    static void on_progress(j_common_ptr codec) {
        JpegReader& self = owner(codec);
        if (self.codec_.input_scan_number <= most_scans) return;
        self.errors_.callback([] { fail(ErrorKind::limit, "the JPEG is past the limit of {} scans", +most_scans); });
    }

    /// The other levels are for tracing.
    static void on_message(j_common_ptr codec, int level) {
        if (level < 0) owner(codec).errors_.callback([&] { owner(codec).judge_warning(JpegErrors::message(codec)); });
    }

    /// At the file's end comes an EOI marker, so that libjpeg says whether it lacks any data.
    void fill() {
        has_run_out_ = position_ >= source_.size();
        if (has_run_out_) {
            if (!has_started_) fail(ErrorKind::cut_short, "cut short: the JPEG ends in its header");
            buffer_ = {0xFF, JPEG_EOI};
        } else {
            buffer_.resize(std::min<std::uint64_t>(64 << 10, source_.size() - position_));
            source_.read(position_, buffer_);
            position_ += buffer_.size();
            ends_in_zero_ = buffer_.back() == 0;
        }
        input_.next_input_byte = buffer_.data();
        input_.bytes_in_buffer = buffer_.size();
    }

    void judge_warning(const std::string& message) {
        const int code = errors_.msg_code;
        if (code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL) return;
        if (code == JWRN_ADOBE_XFORM)
            return warn_once("the JPEG names an unknown colour transform, so YCbCr is assumed");
        if (code == JWRN_EXTRANEOUS_DATA && !has_started_) return warn_once("the JPEG has stray bytes in its header");
        if (code == JWRN_EXTRANEOUS_DATA && !has_run_out_ && errors_.msg_parm.i[0] <= most_jpeg_padding)
            return warn_once(jpeg_padding_warning);
        if (complaint_.empty()) complaint_ = message;
    }

    void warn_once(const std::string& warning) {
        if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
    }

    void check_size() {
        double blocks = 0;
        for (const jpeg_component_info& component : std::span(codec_.comp_info, codec_.num_components))
            blocks += static_cast<double>(component.width_in_blocks) * component.height_in_blocks;
        if (has_several_scans_) check_band(shape_, blocks * sizeof(JBLOCK));
        // With Huffman codes a block takes a bit at least.
        if (codec_.arith_code == FALSE && blocks > 8 * static_cast<double>(source_.size())) {
            damage_.note(ErrorKind::cut_short, fmt::format("cut short: {} bytes are too few for a JPEG of {}x{}",
                                                           source_.size(), codec_.image_width, codec_.image_height));
        }
    }

    void read_density() {
        constexpr int per_inch = 1, per_centimetre = 2;
        const double x = codec_.X_density;
        const double y = codec_.Y_density;
        if (x == 0 || y == 0) return;
        if (codec_.density_unit == per_inch) {
            metadata_.resolution = Resolution{x / metres_per_inch, y / metres_per_inch};
        } else if (codec_.density_unit == per_centimetre) {
            metadata_.resolution = Resolution{x * 100, y * 100};
        } else if (x != y) {
            warnings_.push_back(fmt::format("not carried over: the pixels' aspect ratio of {}:{}", y, x));
        }
    }

    void read_row(std::size_t y, WritableBytes row) override {
        const bool is_last = y + 1 == shape_.extent.height;
        std::uint8_t* target = row.data();
        bool is_read = false;
        has_started_ = true;
        is_broken_ = is_broken_ || !damage_.attempt([&] {
            errors_.guard([&] {
                if (y == 0) jpeg_start_decompress(&codec_);
                if (y == 0) lacks_scans_ = lacks_scans();
                is_read = jpeg_read_scanlines(&codec_, &target, 1) == 1;
                if (is_last) jpeg_finish_decompress(&codec_);
            });
        });
        if (!is_read) std::ranges::fill(row, 0);
        // As Photoshop does, every writer stores the inks inverted.
        if (metadata_.colour_space == ColourSpace::cmyk) {
            for (std::uint8_t& sample : row) sample ^= 0xFF;
        }
        // Arithmetic decoding reads on past the end without a word, and zeros are valid codes.
        const bool is_end_lost = has_run_out_ && (!complaint_.empty() || ends_in_zero_ || codec_.arith_code != FALSE);
        if (is_end_lost || lacks_scans_) damage_.note(ErrorKind::cut_short, "cut short: the JPEG's data ends early");
        if (!complaint_.empty()) damage_.note(ErrorKind::corrupt, complaint_);
        if (is_last && has_run_out_ && !is_end_lost && !lacks_scans_)
            warnings_.emplace_back("the JPEG lacks its end marker (EOI), but no samples");
    }

    /// A file with EOI may leave out refinements, but no component.
    [[nodiscard]] bool lacks_scans() const {
        for (int c = 0; has_several_scans_ && c < codec_.num_components; ++c) {
            if (codec_.comp_info[c].quant_table == nullptr) return true;
            if (has_run_out_ && codec_.coef_bits != nullptr && std::ranges::count(codec_.coef_bits[c], 0) < DCTSIZE2)
                return true;
        }
        return false;
    }

    const Source& source_;
    Damage damage_;
    JpegErrors errors_{ErrorKind::corrupt, "corrupt JPEG"};
    jpeg_source_mgr input_{};
    jpeg_progress_mgr progress_{};
    JpegCodec<jpeg_decompress_struct> codec_{errors_};
    std::vector<std::uint8_t> buffer_;
    std::uint64_t position_ = 0;
    /// The first warning that means made-up samples.
    std::string complaint_;
    bool has_several_scans_ = false;
    bool has_started_ = false;
    bool has_run_out_ = false;
    bool ends_in_zero_ = false;
    bool lacks_scans_ = false;
    bool is_broken_ = false;
};

}  // namespace

std::unique_ptr<PictureReader> open_jpeg(const Source& source, const PictureReadOptions& options) {
    return std::make_unique<JpegReader>(source, options);
}

}  // namespace pelwave::detail
