#include <sys/stat.h>

#include <atomic>
#include <mutex>
#include <random>
#include <set>
#include <shared_mutex>
#include <utility>

#include <pelwave/stream.hpp>

#include "support/descriptors.hpp"

namespace pelwave {

namespace fs = std::filesystem;
using namespace detail;

namespace {

/// A link is followed, so that its target is replaced and not the link itself.
fs::path replaceable_target(const fs::path& path) {
    std::error_code problem;
    const fs::file_status status = fs::status(path, problem);
    if (!fs::exists(status)) return path;
    if (!fs::is_regular_file(status))
        throw Error(ErrorKind::file, "exists and is not a regular file",
                    make_error_code(fs::is_directory(status) ? std::errc::is_a_directory : std::errc::file_exists));
    fs::path target = fs::canonical(path, problem);
    if (problem) fail_for_file("resolve", problem);
    return target;
}

fs::path temporary_beside(const fs::path& path) {
    // Opening a random device costs more than writing a small file. The process's id tells forked children apart.
    thread_local std::mt19937_64 random(std::uint64_t{std::random_device()()} << 32 | std::random_device()());
    return path.parent_path() / fmt::format(".pelwave-{:016x}.tmp", random() ^ static_cast<std::uint64_t>(::getpid()));
}

/// The temporary files of the whole process.
class TemporaryFiles {
public:
    /// It is never destroyed, since threads may still write while the program exits.
    static TemporaryFiles& all() {
        static auto* const files = new TemporaryFiles();
        return *files;
    }

    int create(const fs::path& name) {
        const std::shared_lock creating(creation_);
        if (is_closed_) fail(ErrorKind::cancelled, "the program is ending");
        const int descriptor = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0) fail_with_errno("create");
        const std::lock_guard lock(mutex_);
        names_.insert(name.native());
        return descriptor;
    }

    void forget(const fs::path& name) {
        const std::lock_guard lock(mutex_);
        names_.erase(name.native());
    }

    void remove() {
        is_closed_ = true;
        const std::scoped_lock lock(creation_, mutex_);
        for (const std::string& name : names_) ::unlink(name.c_str());
    }

private:
    std::shared_mutex creation_;
    std::atomic<bool> is_closed_ = false;
    std::mutex mutex_;
    std::set<std::string> names_;
};

}  // namespace

void remove_temporary_files() {
    TemporaryFiles::all().remove();
}

FileSink::FileSink(const fs::path& path) : FileSink(path, false) {}

FileSink::FileSink(const fs::path& path, bool is_new)
    : path_(is_new ? path : replaceable_target(path)),
      temporary_(temporary_beside(path_)),
      descriptor_(TemporaryFiles::all().create(temporary_)) {
    struct stat earlier {};
    if (is_new || ::stat(path_.c_str(), &earlier) != 0) return;
    // A private file must not become readable by being replaced.
    ::fchmod(descriptor_, earlier.st_mode & 0777);
    // The superuser has access to any file.
    is_protected_ = (earlier.st_mode & 0222) == 0 || ::access(path_.c_str(), W_OK) != 0;
}

FileSink::~FileSink() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (temporary_.empty()) return;
    ::unlink(temporary_.c_str());
    TemporaryFiles::all().forget(temporary_);
}

std::vector<std::string> FileSink::warnings() const {
    if (!is_protected_) return {};
    return {"the earlier file was write-protected, and is replaced"};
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
    TemporaryFiles::all().forget(std::exchange(temporary_, {}));
}

}  // namespace pelwave
