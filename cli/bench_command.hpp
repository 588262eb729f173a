#pragma once

#include "bench.hpp"
#include "encode_command.hpp"
#include "images/image_commands.hpp"

namespace pelwave::cli {

inline void add_bench_command(CLI::App& app, const Settings& settings) {
    struct Arguments {
        BenchOptions bench;
        bool benches_operations = false;
        std::optional<Extent> timed_size;
    };
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* command = app.add_subcommand("bench", "Time encoding and decoding, or the image operations");
    command->add_option("FILE", arguments->bench.files, "PNG or PNM files (default: a drawn UHD frame)");
    CLI::Option* step =
        command->add_option("--step", arguments->bench.step, "The lossy case's step")->capture_default_str();
    command->add_option("--lossy-bytes", arguments->bench.lossy_bytes, "Find the step that gives about this size")
        ->check(CLI::PositiveNumber)
        ->excludes(step);
    command->add_flag("--target", arguments->bench.times_target, "Also time rate control to the lossy case's size");
    add_choice<BlockCoder>(*command, "--coder", arguments->bench.layout.coder, {"ht", "mq"},
                           "The block coder (default: ht)");
    command->add_option("--seconds", arguments->bench.seconds, "How long each figure is measured")
        ->check(CLI::Range(0.0, 3600.0))
        ->capture_default_str();
    add_layout_flags(*command, arguments->bench.layout);
    const std::vector<CLI::Option*> codec_flags = command->get_options(
        [](const CLI::Option* flag) { return flag->get_name() != "--seconds" && flag->get_name() != "--help"; });
    CLI::Option* operations =
        command->add_flag("--ops", arguments->benches_operations, "Time the image operations instead");
    for (CLI::Option* flag : codec_flags) operations->excludes(flag);
    add_extent(*command, "--size", arguments->timed_size, "Of their pictures (default: 16384x16384 on a GPU)")
        ->needs(operations);
    command->callback([&settings, arguments] {
        if (arguments->benches_operations)
            return bench_operations(settings, arguments->timed_size, arguments->bench.seconds);
        bench(settings, arguments->bench);
    });
}

}  // namespace pelwave::cli
