#include <pelwave/stream.hpp>

#include <fcntl.h>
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
    std::random_device random;
    return path.parent_path() / fmt::format(".pelwave-{:08x}{:08x}.tmp", random(), random());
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

FileSink::FileSink(const fs::path& path)
    : path_(replaceable_target(path)),
      temporary_(temporary_beside(path_)),
      descriptor_(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail_with_errno("create");
    // A private file must not become readable by being replaced.
    struct stat earlier {};
    if (::stat(path_.c_str(), &earlier) == 0) ::fchmod(descriptor_, earlier.st_mode & 0777);
}

FileSink::~FileSink() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void FileSink::write(ByteSpan bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail_with_errno("write");
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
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
