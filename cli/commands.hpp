#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <pelwave/pelwave.hpp>

namespace pelwave::cli {

/// Ends the program with status 2.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The flags that every command takes.
struct Settings {
    std::string device;
    std::uint64_t memory = 0;
    bool quiet = false;
    bool json = false;
};

struct Files {
    std::string input;
    std::string output;
};

struct BenchOptions {
    std::vector<std::string> files;
    double step = 0.0195;
    /// If set, the lossy case takes the step whose size comes nearest.
    std::optional<std::size_t> lossy_bytes;
    double seconds = 0.4;
    /// Levels, blocks, tiles and so on, for both cases.
    EncodeOptions layout;
};

void encode(const Settings& settings, const Files& files, EncodeOptions options, const std::string& coder);
void decode(const Settings& settings, const Files& files);
void info(const Settings& settings, const std::string& file);
void compare(const Settings& settings, const std::string& first, const std::string& second);
void devices(const Settings& settings);
void bench(const Settings& settings, const BenchOptions& options);
void demo(const Settings& settings);

}  // namespace pelwave::cli
