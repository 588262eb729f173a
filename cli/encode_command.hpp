#pragma once

#include "encode.hpp"
#include "sequence_flags.hpp"
#include "shared_flags.hpp"

namespace pelwave::cli {

inline void add_layout_flags(CLI::App& command, EncodeOptions& options) {
    command.add_option("--levels", options.levels, "Wavelet levels (default: 5, or what the picture has room for)")
        ->transform(without_leading_zeros);
    add_extent(command, "--block", options.block, "Code-block size (default: 64x64)");
    add_extent(command, "--tile", options.tile, "Tile size (default: one tile)");
    const auto set_precincts = [&options](const std::vector<std::string>& sizes) {
        for (const std::string& size : sizes) options.precincts.push_back(parse_extent(size, "--precincts"));
    };
    command
        .add_option_function<std::vector<std::string>>("--precincts", set_precincts,
                                                       "Precinct sizes from the lowest resolution up; the last repeats")
        ->type_name("WxH[,WxH...]")
        ->delimiter(',')
        ->allow_extra_args(false);
    std::vector<std::string> orders(5);
    for (std::size_t order = 0; order < orders.size(); ++order)
        orders[order] = to_string(static_cast<Progression>(order));
    const auto set_order = [&options, orders](const std::string& name) {
        options.order = static_cast<Progression>(std::find(orders.begin(), orders.end(), name) - orders.begin());
    };
    command.add_option_function<std::string>("--order", set_order, "Packet order (default: RPCL)")
        ->transform(CLI::IsMember(orders, CLI::ignore_case));
    command.add_flag("--tlm", options.tlm, "Write an index of tile lengths");
    command.add_flag("--plt", options.plt, "Write an index of packet lengths");
}

inline void add_raw_input_flags(CLI::App& command, RawOptions& raw) {
    const auto set_size = [&raw](const std::string& text) { raw.size = parse_extent(text, "--size"); };
    command.add_option_function<std::string>("--size", set_size, "Raw input: a frame's size")->type_name("WxH");
    command.add_option("--layout", raw.layout, "Raw input: its components")
        ->transform(CLI::IsMember(raw_layout_names(), CLI::ignore_case));
    command.add_option("--bits", raw.bits, "Raw input: 1 to 16; more than 8 take two bytes")
        ->transform(without_leading_zeros);
    command.add_flag("--signed", raw.is_signed, "Raw input: the samples are in two's complement");
}

inline void add_encode_command(CLI::App& app, const Settings& settings) {
    struct Arguments {
        Files files;
        SequenceOptions sequence;
        EncodeOptions encoding;
        std::string coder;
    };
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* command = app.add_subcommand("encode", "Encode pictures or video as HTJ2K, losslessly by default");
    add_files(*command, arguments->files, "IN", "A PNG, PNM, DPX, Y4M or raw file, a folder, f%05d.dpx, or -", "OUT",
              ".jph (in boxes) or .jhc (bare), a folder, f%05d.jph, or -");
    command->add_option("--coder", arguments->coder, "The block coder; by default OUT's extension picks it")
        ->check(CLI::IsMember({"ht", "mq"}, CLI::ignore_case));
    command->add_option("--quality", arguments->encoding.quality, "Lossy: the visually weighted Qfactor, 1 to 100")
        ->transform(without_leading_zeros);
    command->add_option("--step", arguments->encoding.step,
                        "Lossy: one quantiser step, as a fraction of the samples' range");
    add_layout_flags(*command, arguments->encoding);
    add_sequence_flags(*command, arguments->sequence);
    add_raw_input_flags(*command, arguments->sequence.raw);
    command->callback([&settings, arguments] {
        encode(settings, arguments->files, arguments->sequence, arguments->encoding, arguments->coder);
    });
}

}  // namespace pelwave::cli
