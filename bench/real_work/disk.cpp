#include "disk.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "timing.hpp"

namespace real_work {

namespace {

[[noreturn]] void fail_on(const fs::path& path) {
    const int code = errno;
    throw std::system_error(code, std::generic_category(), path.string());
}

/// Plain system calls, so that "files alone" does not depend on the code that it is the yardstick of.
class OpenFile {
public:
    OpenFile(const fs::path& path, int flags) : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0644)) {
        if (descriptor_ < 0) fail_on(path);
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { ::close(descriptor_); }

    [[nodiscard]] int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

}  // namespace

void read_file(const fs::path& path, Buffer& buffer) {
    const OpenFile file(path, O_RDONLY);
    const off_t size = ::lseek(file.descriptor(), 0, SEEK_END);
    if (size < 0) fail_on(path);
    buffer.resize(size);
    for (off_t done = 0; done < size;) {
        const ssize_t count = ::pread(file.descriptor(), &buffer[done], size - done, done);
        if (count <= 0) fail_on(path);
        done += count;
    }
}

void write_file(const fs::path& path, pelwave::ByteSpan bytes) {
    const OpenFile file(path, O_WRONLY | O_CREAT | O_TRUNC);
    while (!bytes.empty()) {
        const ssize_t count = ::write(file.descriptor(), bytes.data(), bytes.size());
        if (count <= 0) fail_on(path);
        bytes = bytes.subspan(count);
    }
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
    std::string name = parent / "real_work-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) fail_on(parent);
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    try {
        // One thread takes a second to free a few gigabytes.
        const std::vector<fs::path> files(fs::directory_iterator(path_), {});
        for_each_index(files.size(), [&](std::size_t, std::size_t index) { ::unlink(files[index].c_str()); });
    } catch (const std::exception&) {
        // What is left goes below.
    }
    fs::remove_all(path_, ignored);
}

}  // namespace real_work
