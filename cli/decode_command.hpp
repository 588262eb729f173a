#pragma once

#include "shared_flags.hpp"

namespace pelwave::cli {

inline void add_decode_command(CLI::App& app, const Settings& settings) {
    struct Arguments {
        Files files;
        SequenceOptions sequence;
    };
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* command = app.add_subcommand("decode", "Decode HTJ2K");
    add_files(*command, arguments->files, "IN", "A codestream or JPH file, a folder, f%05d.jph, or -", "OUT",
              ".png, .pgm, .ppm, .pnm, .pgx, .dpx, .y4m or .raw, a folder, f%05d.dpx, or -");
    add_sequence_flags(*command, arguments->sequence);
    command->callback([&settings, arguments] { decode(settings, arguments->files, arguments->sequence); });
}

}  // namespace pelwave::cli
