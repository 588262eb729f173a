#pragma once

#include <dlfcn.h>
#include <openjpeg.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "support/files.hpp"

// OpenJPEG and the stand-in, side by side in one process.
namespace pelwave::test {

void* real_openjpeg();
void* stand_in();

#define OPJ(library, name) reinterpret_cast<decltype(&opj_##name)>(dlsym(library, "opj_" #name))

/// A codec of one library, with a stream in memory and an image.
class Session {
public:
    /// To decode. The format follows from the first byte.
    Session(void* own, ByteString content, bool can_seek = true);
    /// To encode.
    Session(void* own, OPJ_CODEC_FORMAT format);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    bool read_header(std::uint32_t reduce = 0, std::uint32_t layers = 0, unsigned flags = 0);
    bool decode() { return OPJ(library, decode)(codec, stream, image) != OPJ_FALSE; }
    bool decode_tile(std::uint32_t tile) {
        return OPJ(library, get_decoded_tile)(codec, stream, image, tile) != OPJ_FALSE;
    }
    bool set_area(int x0, int y0, int x1, int y1) {
        return OPJ(library, set_decode_area)(codec, image, x0, y0, x1, y1) != OPJ_FALSE;
    }

    void* library;
    ByteString file;
    std::size_t position = 0;
    std::size_t reads = 0;
    opj_codec_t* codec = nullptr;
    opj_stream_t* stream = nullptr;
    opj_image_t* image = nullptr;
    std::string errors;
    std::string warnings;

private:
    void attach(bool is_input, bool can_seek);

    /// Python's callbacks, for one, work only on the caller's thread.
    std::thread::id thread_ = std::this_thread::get_id();
};

/// All of an image but its samples.
std::string header_of(const opj_image_t& image);
testing::AssertionResult same_samples(const opj_image_t& expected, const opj_image_t& actual, int tolerance = 0);
testing::AssertionResult same_image(const opj_image_t& expected, const opj_image_t& actual, int tolerance = 0);
/// What `opj_get_cstr_info` gives.
std::string coding_of(const Session& session, bool with_quantisation = true);

}  // namespace pelwave::test
