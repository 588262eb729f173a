#include "openjp2/codec.hpp"

#include <sched.h>

#include <array>
#include <cstdlib>

namespace pelwave::openjp2 {

PelwaveContext* shared_context() {
    // It is never closed, since other threads may still be decoding when the program exits.
    static PelwaveContext* const context = [] {
        PelwaveContext* opened = nullptr;
        check(pelwave_open(nullptr, &opened));
        std::atexit([] { pelwave_wait(shared_context()); });
        return opened;
    }();
    return context;
}

void check(PelwaveStatus status) {
    if (status != PELWAVE_OK) throw std::runtime_error(pelwave_error_message());
}

void Handler::tell(std::string_view text) const noexcept {
    if (callback == nullptr) return;
    // Callers print it as it comes, so it brings its own line end.
    std::array<char, 512> line{};
    std::snprintf(line.data(), line.size(), "pelwave: %.*s\n",
                  static_cast<int>(std::min<std::size_t>(text.size(), 500)), text.data());
    callback(line.data(), user);
}

void Codec::warn(const std::string& text) {
    if (warned_.insert(text).second) on_warning.tell(text);
}

void Codec::on_message(void* user, std::size_t /*job*/, PelwaveStatus status, const char* text) {
    if (status == PELWAVE_OK) static_cast<Codec*>(user)->warn(text);
}

void Codec::name_device() {
    if (on_info.callback == nullptr || device_ == pelwave_last_device()) return;
    device_ = pelwave_last_device();
    on_info.tell("running on " + device_);
}

}  // namespace pelwave::openjp2

using namespace pelwave::openjp2;

#define PELWAVE_QUOTED(word) #word
#define PELWAVE_DOTTED(major, minor, build) PELWAVE_QUOTED(major) "." PELWAVE_QUOTED(minor) "." PELWAVE_QUOTED(build)

/// That of the header, since callers parse it to learn what they may call.
const char* opj_version() {
    return PELWAVE_DOTTED(OPJ_VERSION_MAJOR, OPJ_VERSION_MINOR, OPJ_VERSION_BUILD);
}

void opj_destroy_codec(opj_codec_t* codec) {
    delete reinterpret_cast<Codec*>(codec);
}

OPJ_BOOL opj_set_info_handler(opj_codec_t* codec, opj_msg_callback callback, void* user_data) {
    return with_codec<Codec>(codec, [&](Codec& own) { own.on_info = {callback, user_data}; });
}

OPJ_BOOL opj_set_warning_handler(opj_codec_t* codec, opj_msg_callback callback, void* user_data) {
    return with_codec<Codec>(codec, [&](Codec& own) { own.on_warning = {callback, user_data}; });
}

OPJ_BOOL opj_set_error_handler(opj_codec_t* codec, opj_msg_callback callback, void* user_data) {
    return with_codec<Codec>(codec, [&](Codec& own) { own.on_error = {callback, user_data}; });
}

OPJ_BOOL opj_has_thread_support() {
    return OPJ_TRUE;
}

int opj_get_num_cpus() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// All codecs share one pool, with a thread for each core that the process may use.
OPJ_BOOL opj_codec_set_threads(opj_codec_t* codec, int num_threads) {
    return with_codec<Codec>(codec, [&](Codec&) {
        if (num_threads < 0) fail(pelwave::ErrorKind::argument, "there cannot be {} threads", num_threads);
    });
}
