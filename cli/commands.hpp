#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <pelwave/files.hpp>
#include <pelwave/pelwave.hpp>

namespace pelwave::cli {

/// Ends the program with status 1, after errors that have been printed. A `UsageError` ends it with status 2.
class ReportedFailure : public std::exception {};

/// The flags that every command takes.
struct Settings {
    std::string device;
    std::uint64_t memory = 0;
    bool quiet = false;
    bool json = false;
    ParseLimits limits{};
    /// Of the commands that have such flags.
    bool partial = false;
    PictureWriteOptions writing{};
};

struct Files {
    std::string input;
    std::string output;
};

/// What a file without a header holds. Decoding takes only the last two.
struct RawOptions {
    std::optional<Extent> size;
    std::string layout;
    std::optional<int> bits;
    bool is_signed = false;
    bool interleaved = false;
    std::string byte_order;

    bool operator==(const RawOptions&) const = default;
};

/// The flags that `encode` and `decode` share.
struct SequenceOptions {
    std::string to;
    bool skip_existing = false;
    std::optional<std::uint64_t> start_number;
    std::optional<int> jobs;
    std::string fps;
    RawOptions raw;
    bool recursive = false;
    bool cloud_optimised = false;
    bool verify = false;
    std::string frame_range;
};

/// `coder` is that of --coder, if any.
void encode(const Settings& settings, const Files& files, const SequenceOptions& sequence,
            const EncodeOptions& encoding, const std::string& coder);
void decode(const Settings& settings, const Files& files, const SequenceOptions& sequence, DecodeOptions decoding);
void transcode(const Settings& settings, const Files& files, const SequenceOptions& sequence, const std::string& coder);
void convert(const Settings& settings, const Files& files, const SequenceOptions& sequence, ConvertOptions conversion);
void info(const Settings& settings, const std::string& name);
void compare(const Settings& settings, const std::string& first, const std::string& second);
void devices(const Settings& settings);
void demo(const Settings& settings);

}  // namespace pelwave::cli
