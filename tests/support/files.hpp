#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <pelwave/picture_file.hpp>

/// Skips a test aloud if something is missing. In CI nothing may be.
#define NEEDS(condition, what)                                             \
    if (!(condition)) {                                                    \
        if (std::getenv("CI") != nullptr) FAIL() << "missing: " << (what); \
        GTEST_SKIP() << "missing: " << (what);                             \
    }
#define NEEDS_SHARED() NEEDS(std::filesystem::exists(shared("data")), "the test data in ../shared")
#define NEEDS_PROGRAM(name) NEEDS(shell({"sh", "-c", "command -v " name}).status == 0, name)

namespace pelwave::test {

namespace fs = std::filesystem;
using ByteString = std::vector<std::uint8_t>;

/// A path in the test data's folder: $PELWAVE_SHARED, or shared beside the checkout.
fs::path shared(const std::string& relative);

/// The files below a folder whose extension is one of `extensions`, sorted.
std::vector<fs::path> files_in(const fs::path& folder, const std::vector<std::string>& extensions);

class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    [[nodiscard]] const fs::path& path() const { return path_; }
    std::string operator/(const std::string& name) const { return path_ / name; }
    [[nodiscard]] std::size_t entries() const;

private:
    fs::path path_;
};

ByteString bytes_of(std::string_view text);
ByteString from_hex(const std::string& hex);
ByteString read_file(const fs::path& path);
void write_file(const fs::path& path, ByteSpan bytes);

HostImage load(const fs::path& path);
void save(const HostView& picture, const fs::path& path);
HostImage parse_pgx(const ByteString& file);

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

/// Runs a program with its arguments as they are.
Outcome shell(const std::vector<std::string>& arguments);
testing::AssertionResult succeeds(const std::vector<std::string>& arguments);

/// The command, which lies beside the test program.
std::string pelwave_command();

}  // namespace pelwave::test
