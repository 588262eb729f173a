#include "openjp2/stream.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "support/fail.hpp"

namespace pelwave::openjp2 {

namespace {

/// What a callback returns at the end, or for an error.
constexpr OPJ_SIZE_T no_bytes = SIZE_MAX;

template <typename Field>
void set_field(opj_stream_t* handle, Field Stream::*field, Field value) {
    if (handle != nullptr) reinterpret_cast<Stream*>(handle)->*field = value;
}

void attach_file(Stream& stream, std::FILE* file) {
    stream.user = file;
    stream.free_user = [](void* user) { std::fclose(static_cast<std::FILE*>(user)); };
    stream.read = [](void* target, OPJ_SIZE_T count, void* user) {
        return std::fread(target, 1, count, static_cast<std::FILE*>(user));
    };
    stream.seek = [](OPJ_OFF_T offset, void* user) -> OPJ_BOOL {
        return fseeko(static_cast<std::FILE*>(user), offset, SEEK_SET) == 0;
    };
    // Closing has no way to report a full disk.
    stream.write = [](void* bytes, OPJ_SIZE_T count, void* user) {
        auto* const target = static_cast<std::FILE*>(user);
        return std::fwrite(bytes, 1, count, target) == count && std::fflush(target) == 0 ? count : no_bytes;
    };
    struct stat status {};
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) stream.length = status.st_size;
}

}  // namespace

Stream& Stream::of(opj_stream_t* handle) {
    if (handle == nullptr) detail::fail(ErrorKind::argument, "the stream is NULL");
    return *reinterpret_cast<Stream*>(handle);
}

std::size_t Stream::read_some(std::span<std::uint8_t> target) const {
    std::size_t done = 0;
    while (done < target.size()) {
        const OPJ_SIZE_T count = read(target.data() + done, target.size() - done, user);
        if (count == 0 || count > target.size() - done) break;
        done += count;
    }
    return done;
}

std::vector<std::uint8_t> Stream::read_rest() const {
    // Some callers state a length far past their data, so the buffer grows with what comes.
    constexpr std::uint64_t first_bytes = 256 << 10;
    const std::uint64_t most = length == 0 ? UINT64_MAX : length;
    std::vector<std::uint8_t> bytes;
    std::size_t done = 0;
    while (done == bytes.size() && done < most) {
        bytes.resize(std::min(most, std::max<std::uint64_t>(2 * done, first_bytes)));
        done += read_some(std::span(bytes).subspan(done));
    }
    bytes.resize(done);
    return bytes;
}

bool Stream::read_at(std::uint64_t offset, std::span<std::uint8_t> target) const {
    return seek(static_cast<OPJ_OFF_T>(offset), user) != OPJ_FALSE && read_some(target) == target.size();
}

bool Stream::write_all(std::span<const std::uint8_t> bytes) const {
    while (!bytes.empty()) {
        const OPJ_SIZE_T count = write(const_cast<std::uint8_t*>(bytes.data()),
                                       std::min<std::size_t>(bytes.size(), OPJ_J2K_STREAM_CHUNK_SIZE), user);
        if (count == 0 || count > bytes.size()) return false;
        bytes = bytes.subspan(count);
    }
    return true;
}

}  // namespace pelwave::openjp2

using namespace pelwave::openjp2;

opj_stream_t* opj_stream_create(OPJ_SIZE_T buffer_size, OPJ_BOOL is_input) {
    return reinterpret_cast<opj_stream_t*>(new (std::nothrow) Stream{is_input != OPJ_FALSE, buffer_size});
}

opj_stream_t* opj_stream_default_create(OPJ_BOOL is_input) {
    return opj_stream_create(OPJ_J2K_STREAM_CHUNK_SIZE, is_input);
}

opj_stream_t* opj_stream_create_file_stream(const char* fname, OPJ_SIZE_T buffer_size, OPJ_BOOL is_read_stream) {
    std::FILE* const file = fname == nullptr ? nullptr : std::fopen(fname, is_read_stream != OPJ_FALSE ? "rbe" : "wbe");
    if (file == nullptr) return nullptr;
    opj_stream_t* const stream = opj_stream_create(buffer_size, is_read_stream);
    if (stream == nullptr) {
        std::fclose(file);
    } else {
        attach_file(Stream::of(stream), file);
    }
    return stream;
}

opj_stream_t* opj_stream_create_default_file_stream(const char* fname, OPJ_BOOL is_read_stream) {
    return opj_stream_create_file_stream(fname, OPJ_J2K_STREAM_CHUNK_SIZE, is_read_stream);
}

void opj_stream_destroy(opj_stream_t* stream) {
    const auto* const own = reinterpret_cast<Stream*>(stream);
    if (own != nullptr && own->free_user != nullptr) own->free_user(own->user);
    delete own;
}

void opj_stream_set_read_function(opj_stream_t* stream, opj_stream_read_fn function) {
    set_field(stream, &Stream::read, function);
}

void opj_stream_set_write_function(opj_stream_t* stream, opj_stream_write_fn function) {
    set_field(stream, &Stream::write, function);
}

void opj_stream_set_seek_function(opj_stream_t* stream, opj_stream_seek_fn function) {
    set_field(stream, &Stream::seek, function);
}

/// Nothing is ever skipped: a stream that cannot seek is read whole, and files are written in order.
void opj_stream_set_skip_function(opj_stream_t* /*stream*/, opj_stream_skip_fn /*function*/) {}

void opj_stream_set_user_data(opj_stream_t* stream, void* data, opj_stream_free_user_data_fn function) {
    set_field(stream, &Stream::user, data);
    set_field(stream, &Stream::free_user, function);
}

void opj_stream_set_user_data_length(opj_stream_t* stream, OPJ_UINT64 data_length) {
    set_field(stream, &Stream::length, data_length);
}
