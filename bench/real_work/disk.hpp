#pragma once

#include "pictures.hpp"

namespace real_work {

/// Into a buffer, which is kept from file to file to spare page faults.
void read_file(const fs::path& path, Buffer& buffer);
void write_file(const fs::path& path, pelwave::ByteSpan bytes);

/// A new folder of its own within `parent`, which is removed with all that is in it.
class ScratchFolder {
public:
    explicit ScratchFolder(const fs::path& parent);
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

}  // namespace real_work
