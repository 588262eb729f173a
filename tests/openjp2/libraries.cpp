#include "openjp2/libraries.hpp"

#include <fmt/ranges.h>

namespace pelwave::test {

namespace {

void* opened(const char* path) {
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw std::runtime_error(dlerror());
    return library;
}

void append_message(const char* message, void* text) {
    *static_cast<std::string*>(text) += message;
}

}  // namespace

void* real_openjpeg() {
    static void* const library = opened(REAL_OPENJPEG);
    return library;
}

void* stand_in() {
    static void* const library = opened(STAND_IN);
    return library;
}

Session::Session(void* own, ByteString content, bool can_seek) : library(own), file(std::move(content)) {
    codec = OPJ(library, create_decompress)(file.at(0) == 0xFF ? OPJ_CODEC_J2K : OPJ_CODEC_JP2);
    attach(true, can_seek);
}

Session::Session(void* own, OPJ_CODEC_FORMAT format) : library(own), codec(OPJ(own, create_compress)(format)) {
    attach(false, true);
}

Session::~Session() {
    OPJ(library, stream_destroy)(stream);
    OPJ(library, destroy_codec)(codec);
    OPJ(library, image_destroy)(image);
}

void Session::attach(bool is_input, bool can_seek) {
    OPJ(library, set_error_handler)(codec, append_message, &errors);
    OPJ(library, set_warning_handler)(codec, append_message, &warnings);
    stream = OPJ(library, stream_create)(4096, is_input ? OPJ_TRUE : OPJ_FALSE);
    OPJ(library, stream_set_user_data)(stream, this, nullptr);
    OPJ(library, stream_set_user_data_length)(stream, can_seek ? file.size() : UINT32_MAX);
    const opj_stream_read_fn read = [](void* target, OPJ_SIZE_T count, void* user) {
        auto& self = *static_cast<Session*>(user);
        EXPECT_EQ(std::this_thread::get_id(), self.thread_);
        if (self.position >= self.file.size()) return SIZE_MAX;
        count = std::min(count, self.file.size() - self.position);
        std::copy_n(&self.file[self.position], count, static_cast<std::uint8_t*>(target));
        self.position += count;
        ++self.reads;
        return count;
    };
    const opj_stream_write_fn write = [](void* bytes, OPJ_SIZE_T count, void* user) {
        auto& self = *static_cast<Session*>(user);
        EXPECT_EQ(std::this_thread::get_id(), self.thread_);
        self.file.resize(std::max(self.file.size(), self.position + count));
        std::copy_n(static_cast<const std::uint8_t*>(bytes), count, &self.file[self.position]);
        self.position += count;
        return count;
    };
    const opj_stream_skip_fn skip = [](OPJ_OFF_T count, void* user) {
        static_cast<Session*>(user)->position += count;
        return count;
    };
    const opj_stream_seek_fn seek = [](OPJ_OFF_T offset, void* user) {
        static_cast<Session*>(user)->position = offset;
        return OPJ_TRUE;
    };
    OPJ(library, stream_set_read_function)(stream, read);
    OPJ(library, stream_set_write_function)(stream, write);
    OPJ(library, stream_set_skip_function)(stream, skip);
    if (can_seek) OPJ(library, stream_set_seek_function)(stream, seek);
}

bool Session::read_header(std::uint32_t reduce, std::uint32_t layers, unsigned flags) {
    opj_dparameters_t parameters;
    OPJ(library, set_default_decoder_parameters)(&parameters);
    parameters.cp_reduce = reduce;
    parameters.cp_layer = layers;
    parameters.flags = flags;
    return OPJ(library, setup_decoder)(codec, &parameters) != OPJ_FALSE &&
           OPJ(library, read_header)(stream, codec, &image) != OPJ_FALSE;
}

std::string header_of(const opj_image_t& image) {
    const std::string_view profile(reinterpret_cast<const char*>(image.icc_profile_buf), image.icc_profile_len);
    std::string text =
        fmt::format("{} space {} profile {:x}\n", std::array{image.x0, image.y0, image.x1, image.y1},
                    static_cast<int>(image.color_space), profile.empty() ? 0 : std::hash<std::string_view>()(profile));
    for (const opj_image_comp_t& c : std::span(image.comps, image.numcomps))
        text += fmt::format("{} alpha {}\n", std::array{c.dx, c.dy, c.w, c.h, c.x0, c.y0, c.prec, c.sgnd, c.factor},
                            c.alpha);
    return text;
}

testing::AssertionResult same_samples(const opj_image_t& expected, const opj_image_t& actual, int tolerance) {
    for (std::uint32_t c = 0; c < expected.numcomps; ++c) {
        for (std::size_t index = 0; index < std::size_t{expected.comps[c].w} * expected.comps[c].h; ++index) {
            const int wanted = expected.comps[c].data[index];
            const int got = actual.comps[c].data[index];
            if (std::abs(wanted - got) > tolerance)
                return testing::AssertionFailure()
                       << "sample " << index << " of component " << c << " is " << got << ", not " << wanted;
        }
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult same_image(const opj_image_t& expected, const opj_image_t& actual, int tolerance) {
    if (header_of(expected) == header_of(actual)) return same_samples(expected, actual, tolerance);
    return testing::AssertionFailure() << header_of(actual) << "is not\n" << header_of(expected);
}

std::string coding_of(const Session& session, bool with_quantisation) {
    opj_codestream_info_v2_t* info = OPJ(session.library, get_cstr_info)(session.codec);
    const opj_tile_info_v2_t& tile = info->m_default_tile_info;
    std::string text = fmt::format(
        "{} order {}\n",
        std::array{info->tx0, info->ty0, info->tdx, info->tdy, info->tw, info->th, tile.csty, tile.numlayers, tile.mct},
        static_cast<int>(tile.prg));
    for (const opj_tccp_info_t& c : std::span(tile.tccp_info, info->nbcomps)) {
        // OpenJPEG copies a byte for each resolution, and not a number, so only its first precincts are true.
        const std::size_t precincts = (c.numresolutions + 3) / 4;
        text += fmt::format("{} {} {}\n",
                            std::array{c.csty, c.numresolutions, c.cblkw, c.cblkh, c.cblksty, c.qmfbid, c.numgbits},
                            std::span(c.prcw, precincts), std::span(c.prch, precincts));
        if (with_quantisation)
            text += fmt::format("{} {} {} {}\n", c.qntsty, c.roishift, c.stepsizes_expn, c.stepsizes_mant);
    }
    OPJ(session.library, destroy_cstr_info)(&info);
    return text;
}

}  // namespace pelwave::test
