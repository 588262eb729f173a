#include <pelwave/stream.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "support/fail.hpp"

namespace pelwave {

namespace fs = std::filesystem;
using detail::fail;

namespace {

[[noreturn]] void fail_with_errno(const char* action) {
    const int cause = errno;
    fail(ErrorKind::file, "cannot {}: {}", action, std::generic_category().message(cause));
}

std::uint64_t regular_file_size(const fs::path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) fail_with_errno("open");
    if (S_ISDIR(status.st_mode)) fail(ErrorKind::file, "is a folder, not a file");
    if (!S_ISREG(status.st_mode)) fail(ErrorKind::file, "is not a regular file");
    return static_cast<std::uint64_t>(status.st_size);
}

/// A link is followed, so that its target is replaced and not the link itself.
fs::path replaceable_target(const fs::path& path) {
    std::error_code problem;
    const fs::file_status status = fs::status(path, problem);
    if (!fs::exists(status)) return path;
    if (!fs::is_regular_file(status)) fail(ErrorKind::file, "exists and is not a regular file");
    fs::path target = fs::canonical(path, problem);
    if (problem) fail(ErrorKind::file, "cannot resolve: {}", problem.message());
    return target;
}

fs::path temporary_beside(const fs::path& path) {
    // Opening a random device costs more than writing a small file. The process's id tells forked children apart.
    thread_local std::mt19937_64 random(std::uint64_t{std::random_device()()} << 32 | std::random_device()());
    return path.parent_path() / fmt::format(".pelwave-{:016x}.tmp", random() ^ static_cast<std::uint64_t>(::getpid()));
}

/// Returns once a read or a write has something to do or to say.
void wait_for_pipe(int descriptor, short event, const std::stop_token& stop) {
    constexpr int milliseconds = 50;
    for (pollfd pipe{descriptor, event, 0};;) {
        if (stop.stop_requested()) fail(ErrorKind::cancelled, "cancelled while waiting for the pipe");
        const int ready = ::poll(&pipe, 1, milliseconds);
        if (ready > 0) return;
        if (ready < 0 && errno != EINTR) fail_with_errno("wait for the pipe");
    }
}

void write_all(int descriptor, ByteSpan bytes, const std::stop_token& stop = {}) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count < 0 && errno == EAGAIN) {
            wait_for_pipe(descriptor, POLLOUT, stop);
            continue;
        }
        if (count < 0) fail_with_errno("write");
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
}

/// A frame takes far fewer turns through a pipe of 1 MiB than through the usual 64 KiB. Other files ignore this.
void widen_pipe([[maybe_unused]] int descriptor) {
#ifdef F_SETPIPE_SZ
    ::fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
#endif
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

FileSink::FileSink(const fs::path& path) : FileSink(path, false) {}

FileSink::FileSink(const fs::path& path, bool is_new)
    : path_(is_new ? path : replaceable_target(path)),
      temporary_(temporary_beside(path_)),
      descriptor_(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail_with_errno("create");
    // A private file must not become readable by being replaced.
    struct stat earlier {};
    if (!is_new && ::stat(path_.c_str(), &earlier) == 0) ::fchmod(descriptor_, earlier.st_mode & 0777);
}

FileSink::~FileSink() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void FileSink::write(ByteSpan bytes) {
    write_all(descriptor_, bytes);
}

void FileSink::overwrite(std::uint64_t offset, ByteSpan bytes) {
    if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail_with_errno("write");
    write_all(descriptor_, bytes);
    if (::lseek(descriptor_, 0, SEEK_END) < 0) fail_with_errno("write");
}

void FileSink::close() {
    if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail_with_errno("write");
}

void FileSink::commit() {
    close();
    if (::rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno("replace");
    temporary_.clear();
}

}  // namespace pelwave
