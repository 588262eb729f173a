#include "support/spill_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "support/fail.hpp"

namespace pelwave::detail {

SpillFile::SpillFile() {
    // Unlike /tmp, /var/tmp is not held in memory.
    const char* chosen = std::getenv("TMPDIR");
    folder_ = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
    std::string name = folder_ + "/pelwave-XXXXXX";
    descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail_to("create");
    ::unlink(name.c_str());
}

SpillFile::~SpillFile() {
    ::close(descriptor_);
}

void SpillFile::fail_to(const char* action) const {
    const std::error_code cause(errno, std::generic_category());
    throw Error(ErrorKind::file,
                fmt::format("cannot {} the file in {} where coded blocks wait: {}; TMPDIR names another folder", action,
                            folder_, cause.message()),
                cause);
}

void SpillFile::append(ByteSpan bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail_to("write");
        size_ += static_cast<std::uint64_t>(count);
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
}

void SpillFile::read(std::uint64_t offset, std::span<std::uint8_t> target) const {
    while (!target.empty()) {
        const ssize_t count = ::pread(descriptor_, target.data(), target.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) fail_to("read");
        offset += static_cast<std::uint64_t>(count);
        target = target.subspan(static_cast<std::size_t>(count));
    }
}

void copy_bytes(const Source& source, ByteRange range, Sink& sink) {
    std::vector<std::uint8_t> chunk;
    for (std::uint64_t place = range.begin; place < range.end; place += chunk.size()) {
        chunk.resize(std::min<std::uint64_t>(range.end - place, 1 << 22));
        source.read(place, chunk);
        sink.write(chunk);
    }
}

}  // namespace pelwave::detail
