#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include <pelwave/picture_file.hpp>

#include "commands.hpp"

// What the commands share: the device, messages and reports.
namespace pelwave::cli {

using Json = nlohmann::ordered_json;

/// Where all are wanted and only one can work, the first of them.
Device open_device(const Settings& settings);
Device open_device(const Settings& settings, const DeviceOptions& options);

/// The same, but where no device is named it is what `AutoDevice` gives for work of that cost.
Device open_device_for(const Settings& settings, double cost);

/// Says so if the work landed on the CPU only because OpenCL does not list the GPU.
void note_hidden_gpu(const Settings& settings, const Device& device);

/// Text from files or users, with controls, bidi marks and invalid bytes made visible, so that it stays text.
std::string printable(std::string_view text);

/// An input's name in messages.
std::string shown_name(const std::string& input);

/// In any case.
bool has_extension(const std::string& name, std::initializer_list<std::string_view> extensions);

void warn(const std::string& file, const std::string& warning);
void print_json(const Json& report, std::FILE* stream = stdout);

/// Runs `work`, and puts the file's name before the message of any error.
template <typename Work>
auto about(const std::string& file, Work&& work) {
    try {
        return work();
    } catch (const UsageError&) {
        throw;
    } catch (const Error& error) {
        throw Error(error.kind(), file + ": " + error.what());
    }
}

/// Runs a check of the command line, whose failure is bad usage.
template <typename Check>
auto as_usage(Check&& check) {
    try {
        return check();
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
}

/// Reads a picture file of one page, and passes on its warnings.
HostImage load_picture(const Settings& settings, const std::string& file);

struct DecodedFile {
    Image image;
    Metadata metadata;
};

/// Decodes JPEG 2000, and passes on its warnings. It opens the device if that is not open yet.
DecodedFile decode_whole(const Settings& settings, std::optional<Device>& device, const Source& source,
                         const std::string& file);

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace pelwave::cli
