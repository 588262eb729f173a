#pragma once

#include <fmt/format.h>
#include "shared_flags.hpp"

namespace pelwave::cli {

inline void add_selection_flags(CLI::App& command, DecodeOptions& options) {
    command.add_option("--reduce", options.reduce, "Halve both sides N times")
        ->type_name("N")
        ->transform(without_leading_zeros);
    const auto set_region = [&options](const std::string& text) { options.region = parse_box(text, "--region"); };
    command.add_option_function<std::string>("--region", set_region, "The part to decode, in pixels of the full size")
        ->type_name("X,Y,W,H");
    command.add_option("--layers", options.layers, "Decode only the first N quality layers")
        ->type_name("N")
        ->transform(without_leading_zeros);
    command.add_option("--components", options.components, "Keep only these, numbered from 0")
        ->type_name("N[,N...]")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(without_leading_zeros);
    CLI::Option* srgb = command.add_flag_callback(
        "--srgb", [&options] { options.colours = Colours::srgb; },
        "Give the finished picture: 8-bit sRGB, with any ICC profile applied");
    command
        .add_flag_callback(
            "--as-coded", [&options] { options.colours = Colours::components; },
            "Ignore any palette and order of channels")
        ->excludes(srgb);
    command
        .add_option("--output-colour,--output-color", options.output_colour,
                    fmt::format("Give the finished picture in these colours: {}", fmt::join(colour_names(), ", ")))
        ->type_name("NAME")
        ->excludes(srgb);
    command
        .add_option("--output-bits", options.output_bits,
                    "Of the finished picture: 8 to 16, or for linear light 16 or 32")
        ->type_name("N")
        ->transform(without_leading_zeros);
}

inline void add_decode_command(CLI::App& app, Settings& settings) {
    struct Arguments {
        Files files;
        SequenceOptions sequence;
        DecodeOptions decoding;
    };
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* command = app.add_subcommand("decode", "Decode JPEG 2000 or HTJ2K");
    add_files(
        *command, arguments->files, "IN",
        "A codestream, a JP2, JPX, JPH, MXF, SVS, TIFF, OpenEXR or DICOM file, a folder, f%05d.jp2, or -", "OUT",
        ".png, .jpg, .tif, .exr, .pgm, .ppm, .pam, .pfm, .pgx, .dpx, .dcm, .y4m or .raw, a folder, f%05d.dpx, or -");
    add_selection_flags(*command, arguments->decoding);
    add_partial_flag(*command, settings);
    add_writing_flags(*command, settings.writing);
    command->add_flag("--cog", arguments->sequence.cloud_optimised,
                      "TIFF: tiled and compressed, with overviews (a cloud-optimised GeoTIFF)");
    add_sequence_flags(*command, arguments->sequence);
    command->callback(
        [&settings, arguments] { decode(settings, arguments->files, arguments->sequence, arguments->decoding); });
}

}  // namespace pelwave::cli
