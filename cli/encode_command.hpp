#pragma once

#include <fmt/format.h>

#include "encode.hpp"
#include "sequence_flags.hpp"
#include "shared_flags.hpp"

namespace pelwave::cli {

/// A flag whose value is the name of one of an enumeration's values, which `names` lists in order.
template <typename Enumeration, typename Target>
void add_choice(CLI::App& command, const char* flag, Target& target, const std::vector<std::string>& names,
                const char* help) {
    const auto set = [&target, names](const std::string& name) {
        target = static_cast<Enumeration>(std::find(names.begin(), names.end(), name) - names.begin());
    };
    command.add_option_function<std::string>(flag, set, help)->transform(CLI::IsMember(names, CLI::ignore_case));
}

inline CLI::Option* add_list(CLI::App& command, const char* flag, const char* type,
                             const std::function<void(const std::vector<std::string>&)>& set, const char* help) {
    return command.add_option_function<std::vector<std::string>>(flag, set, help)
        ->type_name(type)
        ->delimiter(',')
        ->allow_extra_args(false);
}

inline void add_layout_flags(CLI::App& command, EncodeOptions& options) {
    command.add_option("--levels", options.levels, "Wavelet levels (default: 5, or what the picture has room for)")
        ->transform(without_leading_zeros);
    add_extent(command, "--block", options.block, "Code-block size (default: 64x64)");
    add_extent(command, "--tile", options.tile, "Tile size (default: one tile; in a pyramid 256x256)");
    const auto set_precincts = [&options](const std::vector<std::string>& sizes) {
        options.precincts.clear();
        for (const std::string& size : sizes) options.precincts.push_back(parse_extent(size, "--precincts"));
    };
    add_list(command, "--precincts", "WxH[,WxH...]", set_precincts,
             "Precinct sizes from the lowest resolution up; the last repeats");
    add_choice<Progression>(command, "--order", options.order, {"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"},
                            "Packet order (default: RPCL)");
    add_choice<TileParts>(command, "--tile-parts", options.tile_parts, {"tile", "resolution", "layer", "component"},
                          "What gets a tile-part of its own (default: tile)");
    command.add_flag("--tlm", options.tlm, "Write an index of tile-part lengths");
    command.add_flag("--plt", options.plt, "Write an index of packet lengths");
    command.add_flag("--sop", options.sop, "Write a marker before each packet");
    command.add_flag("--eph", options.eph, "Write a marker after each packet's header");
    const auto set_style = [&options](const std::vector<std::string>& names) { add_styles(options.style, names); };
    add_list(command, "--style", "NAME[,NAME...]", set_style, "Part 1: options of the block coder")
        ->transform(CLI::IsMember(style_names(), CLI::ignore_case));
}

inline void add_rate_flags(CLI::App& command, EncodeOptions& options) {
    command.add_option("--quality", options.quality, "Lossy: the visually weighted Qfactor, 1 to 100")
        ->transform(without_leading_zeros);
    command.add_option("--step", options.step, "Lossy: one quantiser step, as a fraction of the samples' range");
    command.add_option("--bytes", options.bytes, "Lossy: the most that each file may have, such as 250000 or 2M")
        ->transform(CLI::AsSizeValue(false))
        ->transform([](const std::string& size) {
            if (size.starts_with('-')) throw CLI::ValidationError("a size cannot be negative");
            return without_leading_zeros(size);
        })
        ->type_name("SIZE");
    const auto set_bpp = [&options](const std::vector<std::string>& rates) { options.bpp = parse_bpp(rates); };
    add_list(command, "--bpp", "X[,X...]", set_bpp,
             "The same in bits a pixel. In Part 1 a rising list makes layers, and may end in lossless");
    command.add_option("--psnr", options.psnr, "Lossy: the least PSNR that the decoded picture must have")
        ->type_name("DB");
    command.add_flag("--visual", options.visual, "Spend the bytes, or a profile's cap, where the eye sees errors most");
    command.add_flag("--reversible", options.reversible, "Part 1: reach the bytes or the PSNR with the 5/3 wavelet");
    command.add_option("--layers", options.layers, "Part 1: layers that each end at half the bytes of the next")
        ->transform(without_leading_zeros);
}

inline void add_attachment_flags(CLI::App& command, EncodeOptions& options) {
    command.add_option("--comment", options.comments, "Text for each codestream; may be given again")
        ->type_name("TEXT")
        ->allow_extra_args(false);
    const auto set_xml = [&options](const std::vector<std::string>& files) { options.xml = read_documents(files); };
    command
        .add_option_function<std::vector<std::string>>("--xml", set_xml,
                                                       "A document for an XML box of each file; may be given again")
        ->type_name("FILE")
        ->allow_extra_args(false);
    const auto set_dpi = [&options](double dots) {
        options.resolution = {dots / metres_per_inch, dots / metres_per_inch};
    };
    command
        .add_option_function<double>("--dpi", set_dpi, "The resolution of capture and display, in place of the input's")
        ->type_name("N");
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

inline void add_encode_command(CLI::App& app, Settings& settings) {
    struct Arguments {
        Files files;
        SequenceOptions sequence;
        EncodeOptions encoding;
        std::string coder;
    };
    const auto arguments = std::make_shared<Arguments>();
    CLI::App* command =
        app.add_subcommand("encode", "Encode pictures or video as HTJ2K or JPEG 2000 Part 1, losslessly by default");
    add_files(*command, arguments->files, "IN", "A picture, Y4M or raw file, a folder, f%05d.dpx, or -", "OUT",
              ".jph or .jhc (HTJ2K), .jp2, .jpx, .j2k or .j2c (Part 1), .mxf, .exr, .tif or .svs (a pyramid), a "
              "folder, f%05d.jph, or -");
    // Flags take effect in this order, so the others change what the profile has set.
    const auto set_profile = [arguments](const std::string& name) { arguments->encoding = profile_options(name); };
    command->add_option_function<std::string>("--profile", set_profile, "Follow the rules of a delivery")
        ->transform(CLI::IsMember(profile_names(), CLI::ignore_case));
    command->add_option("--coder", arguments->coder, "The block coder; by default OUT's extension picks it")
        ->transform(CLI::IsMember({"ht", "mq"}, CLI::ignore_case));
    command
        ->add_option("--input-colour,--input-color", arguments->encoding.input_colour,
                     fmt::format("What the input's colours are, whatever it says: {}", fmt::join(colour_names(), ", ")))
        ->type_name("NAME");
    add_choice<Fit>(*command, "--fit", arguments->encoding.fit, {"none", "auto", "flat", "scope", "full"},
                    "DCI: scale and pad to this container (default: auto in .mxf, else none)");
    add_rate_flags(*command, arguments->encoding);
    add_layout_flags(*command, arguments->encoding);
    add_attachment_flags(*command, arguments->encoding);
    command->add_flag("--verify", arguments->encoding.verify, "Decode and compare each file before it is put in place");
    add_partial_flag(*command, settings);
    add_sequence_flags(*command, arguments->sequence);
    add_raw_input_flags(*command, arguments->sequence.raw);
    command->callback([&settings, arguments] {
        encode(settings, arguments->files, arguments->sequence, arguments->encoding, arguments->coder);
    });
}

}  // namespace pelwave::cli
