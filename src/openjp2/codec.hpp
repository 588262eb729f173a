#pragma once

#include <pelwave/pelwave.h>

#include <openjpeg.h>

#include <set>
#include <string>

#include "support/fail.hpp"

namespace pelwave::openjp2 {

using detail::fail;

/// The one context of all codecs, so that their buffers last and their launches are shared.
PelwaveContext* shared_context();

/// Throws the C API's message unless the call succeeded.
void check(PelwaveStatus status);

struct Handler {
    void tell(std::string_view text) const noexcept;

    opj_msg_callback callback = nullptr;
    void* user = nullptr;
};

/// What an `opj_codec_t*` points to.
class Codec {
public:
    explicit Codec(bool boxes) : has_boxes(boxes) {}
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    virtual ~Codec() = default;

    /// Each text is passed on once, since every tile would bring it again.
    void warn(const std::string& text);
    /// Runs a call of the C API that takes a monitor, and passes on its warnings and its device.
    template <typename Call>
    PelwaveStatus monitored(Call call) {
        const PelwaveMonitor monitor{sizeof monitor, on_message, nullptr, this, nullptr};
        const PelwaveStatus status = call(&monitor);
        if (status == PELWAVE_OK) name_device();
        return status;
    }

    /// Whether it is for JP2 files, and not raw codestreams.
    const bool has_boxes;
    Handler on_info;
    Handler on_warning;
    Handler on_error;

private:
    static void on_message(void* user, std::size_t job, PelwaveStatus status, const char* text);
    void name_device();

    std::set<std::string> warned_;
    std::string device_;
};

template <typename Kind>
opj_codec_t* create_codec(OPJ_CODEC_FORMAT format) {
    if (format != OPJ_CODEC_J2K && format != OPJ_CODEC_JP2) return nullptr;
    return reinterpret_cast<opj_codec_t*>(static_cast<Codec*>(new (std::nothrow) Kind(format == OPJ_CODEC_JP2)));
}

/// Gives `work` the codec as that kind. Any exception goes to the error callback.
template <typename Kind, typename Work>
OPJ_BOOL with_codec(opj_codec_t* handle, Work work) noexcept {
    auto* const codec = reinterpret_cast<Codec*>(handle);
    if (codec == nullptr) return OPJ_FALSE;
    try {
        auto* const kind = dynamic_cast<Kind*>(codec);
        if (kind == nullptr) fail(ErrorKind::argument, "a compressor and a decompressor cannot do each other's work");
        work(*kind);
        return OPJ_TRUE;
    } catch (const std::bad_alloc&) {
        codec->on_error.tell("the host is out of memory");
    } catch (const std::exception& error) {
        codec->on_error.tell(error.what());
    } catch (...) {
        codec->on_error.tell("a callback threw an exception");
    }
    return OPJ_FALSE;
}

template <typename Value>
Value& given(Value* pointer, const char* name) {
    if (pointer == nullptr) fail(ErrorKind::argument, "the {} is NULL", name);
    return *pointer;
}

}  // namespace pelwave::openjp2
