#pragma once

#include <filesystem>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace real_work {

namespace fs = std::filesystem;

struct Options {
    std::vector<fs::path> photographs;
    fs::path files;
    std::set<std::string> sections{"memory", "folders", "windows"};
    std::vector<std::string> matches;
    double seconds = 0.35;
    bool small = false;
    bool separate_targets = false;

    fs::path command;
    fs::path baseline;
    fs::path scratch = "/dev/shm";
    std::size_t runs = 3;
    double scale = 1;

    fs::path frames;
    fs::path hdr;
    fs::path ct;
    fs::path peer_picture;
    std::string coder = "ht";

    bool help = false;

    /// Whether --match lets a row of this name through.
    [[nodiscard]] bool selects(const std::string& row) const;
};

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

extern const char* const usage;

Options parse_options(const std::vector<std::string>& arguments);

}  // namespace real_work
