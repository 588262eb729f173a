#pragma once

#include <CLI/CLI.hpp>

#include "../bench.hpp"
#include "fields.hpp"

namespace pelwave::cli {

// Inline, so that only main.cpp compiles CLI11.
inline void add_fields_command(CLI::App& app, const Settings& settings, FieldsOptions& options) {
    CLI::App* command = app.add_subcommand("fields", "Tell progressive, interlaced and telecined video apart");
    command->add_option("VIDEO", options.input, "A Y4M file, a folder of pictures, f%05d.dpx, or -");
    command->add_flag("--frames", options.each_frame, "List every frame in the table");
    command->add_flag("--csv", options.csv, "Report as CSV, with a row for each frame");
    command->add_option("--plot", options.plot, "Draw the timeline")->type_name("FILE.svg");
    command->add_option("--map", options.map, "Draw the most combed frame, with its combing in red")
        ->type_name("FILE.png");
    CLI::Option* bench =
        command->add_flag("--bench")->description("Instead, time the field differences against a copy");
    for (const char* other : {"VIDEO", "--frames", "--csv", "--plot", "--map"}) bench->excludes(other);
    command->callback([&settings, &options, bench] {
        *bench ? bench_fields(settings, BenchOptions().seconds) : fields(settings, options);
    });
}

}  // namespace pelwave::cli
