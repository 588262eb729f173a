#include <pelwave/stream.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "support/descriptors.hpp"

namespace pelwave {

namespace fs = std::filesystem;
using namespace detail;

namespace {

std::uint64_t regular_file_size(const fs::path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) {
        if (path.native().find("://") == std::string::npos) fail_with_errno("open");
        fail(ErrorKind::unsupported, "URLs are not read; download the file, or pipe it in");
    }
    if (S_ISDIR(status.st_mode))
        throw Error(ErrorKind::file, "is a folder, not a file", make_error_code(std::errc::is_a_directory));
    if (!S_ISREG(status.st_mode)) fail(ErrorKind::file, "is not a regular file");
    return static_cast<std::uint64_t>(status.st_size);
}

}  // namespace

void MemorySource::read(std::uint64_t offset, std::span<std::uint8_t> target) const {
    std::copy_n(bytes_.data() + offset, target.size(), target.data());
}

FileSource::FileSource(const fs::path& path)
    : size_(regular_file_size(path)), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_with_errno("open");
}

FileSource::~FileSource() {
    ::close(descriptor_);
}

void FileSource::read(std::uint64_t offset, std::span<std::uint8_t> target) const {
    while (!target.empty()) {
        const ssize_t count = ::pread(descriptor_, target.data(), target.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail_with_errno("read");
        if (count == 0) fail(ErrorKind::cut_short, "the file shrank while it was being read");
        offset += static_cast<std::uint64_t>(count);
        target = target.subspan(static_cast<std::size_t>(count));
    }
}

InputStream::InputStream(const fs::path& path) : InputStream(path, {}) {}

InputStream::InputStream(const fs::path& path, std::stop_token stop) : stop_(std::move(stop)) {
    std::error_code ignored;
    if (path != "-" && !fs::is_fifo(path, ignored)) {
        file_ = std::make_shared<FileSource>(path);
        head_ = peek(4096);
        return;
    }
    // Opening a named pipe would wait for its writer, where no stop request is heard.
    const int flags = O_RDONLY | O_CLOEXEC | (stop_.stop_possible() ? O_NONBLOCK : 0);
    pipe_ = path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), flags);
    if (pipe_ < 0) fail_with_errno("open");
    widen_pipe(pipe_);
}

InputStream::~InputStream() {
    if (pipe_ >= 0) ::close(pipe_);
}

std::size_t InputStream::read_pipe(std::span<std::uint8_t> target) {
    std::size_t done = 0;
    while (done < target.size() && !pipe_ended_) {
        wait_for_pipe(pipe_, POLLIN, stop_);
        const ssize_t count = ::read(pipe_, target.data() + done, target.size() - done);
        if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (count < 0) fail_with_errno("read");
        pipe_ended_ = count == 0;
        done += static_cast<std::size_t>(count);
    }
    return done;
}

std::size_t InputStream::read(std::span<std::uint8_t> target) {
    std::size_t count = file_ ? available(target.size()) : std::min(target.size(), ahead_.size());
    if (file_) {
        file_->read(position_, target.first(count));
    } else {
        std::copy_n(ahead_.begin(), count, target.begin());
        ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(count));
        count += read_pipe(target.subspan(count));
    }
    position_ += count;
    return count;
}

std::uint64_t InputStream::skip(std::uint64_t count) {
    count = available(count);
    if (!file_) ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(count));
    position_ += count;
    return count;
}

std::uint64_t InputStream::available(std::uint64_t count) {
    if (file_) return std::min(count, file_->size() - position_);
    // Memory follows the bytes that come, and not those that a header promises.
    while (ahead_.size() < count && !pipe_ended_) {
        const std::size_t held = ahead_.size();
        ahead_.resize(held + std::min<std::uint64_t>(count - held, 1 << 20));
        ahead_.resize(held + read_pipe(std::span(ahead_).subspan(held)));
    }
    return std::min<std::uint64_t>(count, ahead_.size());
}

std::string InputStream::peek(std::size_t count, std::uint64_t ahead) {
    const std::uint64_t end = available(ahead + count);
    if (end <= ahead) return {};
    if (position_ + end <= head_.size()) return head_.substr(position_ + ahead, end - ahead);
    if (!file_) return {ahead_.data() + ahead, ahead_.data() + end};
    std::string bytes(end - ahead, '\0');
    file_->read(position_ + ahead, {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()});
    return bytes;
}

std::uint64_t InputStream::peek_number(std::size_t count, std::uint64_t ahead) {
    const std::string bytes = peek(count, ahead);
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
    return bytes.size() == count ? value : 0;
}

void Sink::overwrite(std::uint64_t, ByteSpan) {
    fail(ErrorKind::file, "this output takes its bytes only in order");
}

StandardOutput::StandardOutput() : StandardOutput(std::stop_token()) {}

StandardOutput::StandardOutput(std::stop_token stop) : stop_(std::move(stop)) {
    widen_pipe(STDOUT_FILENO);
    struct stat status {};
    if (!stop_.stop_possible() || ::fstat(STDOUT_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode)) return;
    // O_NONBLOCK on the inherited descriptor would reach every process that shares it. If this fails, writes block.
    const int own = ::open("/proc/self/fd/1", O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (own < 0) return;
    pipe_.reset(new int(own), [](const int* descriptor) {
        ::close(*descriptor);
        delete descriptor;
    });
}

void StandardOutput::write(ByteSpan bytes) {
    write_all(pipe_ ? *pipe_ : STDOUT_FILENO, bytes, stop_);
}

}  // namespace pelwave
