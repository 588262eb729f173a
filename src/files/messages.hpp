#pragma once

#include <filesystem>
#include <string>

#include <pelwave/sequence.hpp>

// Advice that names an option comes last in its message, where the command finds it to put its flag there.
namespace pelwave::detail::files {

/// An input's name in messages.
inline std::string shown_name(const std::string& input) {
    return input == "-" ? "standard input" : input;
}

inline Error prefixed(const std::string& file, const Error& error) {
    return {error.kind(), file + ": " + error.what(), error.cause()};
}

/// Runs `work`, and puts the file's name before the message of any error that is the file's.
template <typename Work>
auto about(const std::string& file, Work&& work) {
    try {
        return work();
    } catch (const UsageError&) {
        throw;
    } catch (const Error& error) {
        throw prefixed(file, error);
    }
}

/// Whether an error is no fault of the file at hand, so that the others cannot go on either.
inline bool ends_run(const Error& error) {
    return error.kind() == ErrorKind::device || error.kind() == ErrorKind::cancelled;
}

template <typename... Options>
void validate_usage(const Options&... options) {
    try {
        validate(options...);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
}

/// Why a file of several frames cannot go to one name, and a name that would do.
inline std::string several_frames_advice(const std::filesystem::path& output) {
    return "several frames cannot go to one name; number them, as in " +
           (output.parent_path() / output.stem()).string() + "_%05d" + output.extension().string();
}

}  // namespace pelwave::detail::files
