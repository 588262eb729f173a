#pragma once

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "flags.hpp"

// Flags are declared in headers, so that only main.cpp compiles CLI11.
namespace pelwave::cli {

template <typename Target>
CLI::Option* add_extent(CLI::App& command, const std::string& flag, Target& target, const char* help) {
    const auto set = [flag, &target](const std::string& text) { target = parse_extent(text, flag); };
    return command.add_option_function<std::string>(flag, set, help)->type_name("WxH");
}

inline void add_files(CLI::App& command, Files& files, const char* first, const char* first_help, const char* second,
                      const char* second_help) {
    command.add_option(first, files.input, first_help)->required();
    command.add_option(second, files.output, second_help)->required();
}

inline void add_partial_flag(CLI::App& command, Settings& settings) {
    command.add_flag("--partial", settings.partial,
                     "Accept a truncated or damaged file, and give what its bytes allow");
}

inline void add_writing_flags(CLI::App& command, PictureWriteOptions& options) {
    command.add_option("--jpeg-quality", options.jpeg_quality, "Of a JPEG output (default: 90)")
        ->transform(without_leading_zeros)
        ->check(CLI::Range(1, 100));
    command.add_flag("--unpacked", options.unpacked, "TIFF: store depths such as 12 or 15 bits unscaled in 16");
}

inline void add_batch_flags(CLI::App& command, SequenceOptions& options) {
    command.add_option("--to", options.to, "The form of a folder's files or of a pipe")->type_name("EXT");
    command.add_flag("-r,--recursive", options.recursive, "Take the subfolders of IN too, and mirror them in OUT");
    command.add_flag("--skip-existing", options.skip_existing, "Leave outputs that are there already, to resume");
    command
        .add_option("--start-number", options.start_number, "The first output's number (default: the input's, or 0)")
        ->transform(without_leading_zeros)
        ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 53));
    command
        .add_option("--frame-range", options.frame_range,
                    "Take only these frames: 24-47, 24- or 24. A clip counts from 0")
        ->type_name("FIRST-LAST");
    command.add_option("--jobs", options.jobs, "Threads that read and write frames (default: one a core, 4 to 16)")
        ->transform(without_leading_zeros)
        ->check(CLI::Range(1, 256));
}

inline void add_rate_flag(CLI::App& command, SequenceOptions& options) {
    command.add_option("--fps", options.fps, "The frame rate, such as 25, 29.97 or 30000/1001")->type_name("RATE");
}

inline void add_sequence_flags(CLI::App& command, SequenceOptions& options) {
    add_batch_flags(command, options);
    add_rate_flag(command, options);
    command.add_flag("--interleaved", options.raw.interleaved, "Raw samples lie pixel by pixel, not in planes");
    command.add_option("--byte-order", options.raw.byte_order, "Of raw samples, and of DPX that is written")
        ->transform(CLI::IsMember({"little", "big"}, CLI::ignore_case));
}

}  // namespace pelwave::cli
