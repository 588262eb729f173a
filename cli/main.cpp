#include <csignal>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "common.hpp"
#include "fields/command.hpp"
#include "flags.hpp"
#include "images/image_commands.hpp"
#include "sequence_flags.hpp"

namespace pelwave::cli {

namespace {

struct Arguments {
    Settings settings;
    Files files;
    SequenceOptions sequence;
    EncodeOptions encoding;
    std::string coder;
    BenchOptions bench;
    ConvertOptions conversion;
    bool benches_operations = false;
    std::optional<Extent> timed_size;
    FieldsOptions fields;
};

template <typename Target>
CLI::Option* add_extent(CLI::App& command, const std::string& flag, Target& target, const char* help) {
    const auto set = [flag, &target](const std::string& text) { target = parse_extent(text, flag); };
    return command.add_option_function<std::string>(flag, set, help)->type_name("WxH");
}

void add_convert_flags(CLI::App& command, ConvertOptions& options) {
    command.add_option("--format", options.format, "Such as r8 (grey), rgb16 or rgba8; values are rescaled")
        ->type_name("NAME");
    const auto set_crop = [&options](const std::string& text) { options.crop = parse_box(text, "--crop"); };
    command.add_option_function<std::string>("--crop", set_crop, "The part to keep, before any resizing")
        ->type_name("X,Y,W,H");
    CLI::Option* resize = add_extent(command, "--resize", options.size, "The new size");
    const std::vector<std::string> filters{"nearest", "linear", "lanczos", "area"};
    const auto set_filter = [&options, filters](const std::string& name) {
        options.filter = static_cast<Filter>(std::find(filters.begin(), filters.end(), name) - filters.begin());
    };
    command.add_option_function<std::string>("--filter", set_filter, "How to resize (default: lanczos)")
        ->transform(CLI::IsMember(filters, CLI::ignore_case))
        ->needs(resize);
}

void add_layout_flags(CLI::App& command, EncodeOptions& options) {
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

void add_sequence_flags(CLI::App& command, SequenceOptions& options) {
    command.add_option("--to", options.to, "The form of a folder's files or of a pipe")->type_name("EXT");
    command.add_flag("--skip-existing", options.skip_existing, "Leave outputs that are there already, to resume");
    command
        .add_option("--start-number", options.start_number, "The first output's number (default: the input's, or 0)")
        ->transform(without_leading_zeros)
        ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 53));
    command.add_option("--fps", options.fps, "The frame rate, such as 25, 29.97 or 30000/1001")->type_name("RATE");
    command.add_option("--jobs", options.jobs, "Frames in work at once (default: one a core, 4 to 16)")
        ->transform(without_leading_zeros)
        ->check(CLI::Range(1, 256));
    command.add_flag("--interleaved", options.raw.interleaved, "Raw samples lie pixel by pixel, not in planes");
    command.add_option("--byte-order", options.raw.byte_order, "Of raw samples, and of DPX that is written")
        ->transform(CLI::IsMember({"little", "big"}, CLI::ignore_case));
}

void add_raw_input_flags(CLI::App& command, RawOptions& raw) {
    const auto set_size = [&raw](const std::string& text) { raw.size = parse_extent(text, "--size"); };
    command.add_option_function<std::string>("--size", set_size, "Raw input: a frame's size")->type_name("WxH");
    command.add_option("--layout", raw.layout, "Raw input: its components")
        ->transform(CLI::IsMember(raw_layout_names(), CLI::ignore_case));
    command.add_option("--bits", raw.bits, "Raw input: 1 to 16; more than 8 take two bytes")
        ->transform(without_leading_zeros);
    command.add_flag("--signed", raw.is_signed, "Raw input: the samples are in two's complement");
}

void add_commands(CLI::App& app, Arguments& arguments) {
    const Settings& settings = arguments.settings;
    Files& files = arguments.files;
    const auto add_files = [&](CLI::App* command, const char* first, const char* first_help, const char* second,
                               const char* second_help) {
        command->add_option(first, files.input, first_help)->required();
        command->add_option(second, files.output, second_help)->required();
    };

    CLI::App* command = app.add_subcommand("encode", "Encode pictures or video as HTJ2K, losslessly by default");
    add_files(command, "IN", "A PNG, PNM, DPX, Y4M or raw file, a folder, f%05d.dpx, or -", "OUT",
              ".jph (in boxes) or .jhc (bare), a folder, f%05d.jph, or -");
    command->add_option("--coder", arguments.coder, "The block coder; by default OUT's extension picks it")
        ->check(CLI::IsMember({"ht", "mq"}, CLI::ignore_case));
    command->add_option("--quality", arguments.encoding.quality, "Lossy: the visually weighted Qfactor, 1 to 100")
        ->transform(without_leading_zeros);
    command->add_option("--step", arguments.encoding.step,
                        "Lossy: one quantiser step, as a fraction of the samples' range");
    add_layout_flags(*command, arguments.encoding);
    add_sequence_flags(*command, arguments.sequence);
    add_raw_input_flags(*command, arguments.sequence.raw);
    command->callback([&] { encode(settings, files, arguments.sequence, arguments.encoding, arguments.coder); });

    command = app.add_subcommand("decode", "Decode HTJ2K");
    add_files(command, "IN", "A codestream or JPH file, a folder, f%05d.jph, or -", "OUT",
              ".png, .pgm, .ppm, .pnm, .pgx, .dpx, .y4m or .raw, a folder, f%05d.dpx, or -");
    add_sequence_flags(*command, arguments.sequence);
    command->callback([&] { decode(settings, files, arguments.sequence); });

    command = app.add_subcommand("info", "Describe a JPEG 2000, PNG, PNM, DPX or Y4M file, or a sequence");
    command->add_option("FILE", files.input, "A file, a folder, f%05d.jph, or -")->required();
    command->callback([&] { info(settings, files.input); });

    command = app.add_subcommand("compare", "Measure the difference between two pictures");
    add_files(command, "A", "A PNG, PNM, DPX or HTJ2K file", "B", "Another of the same size");
    command->callback([&] { compare(settings, files.input, files.output); });

    command = app.add_subcommand("convert", "Crop or resize a picture, or change its format");
    add_files(command, "IN", "A PNG, PNM, DPX or HTJ2K file", "OUT", ".png, .pgm, .ppm, .pnm, .pgx or .raw");
    add_convert_flags(*command, arguments.conversion);
    command->callback([&] { convert(settings, files, arguments.conversion); });

    command = app.add_subcommand("tune", "Find and save this device's fastest storage for each kind of work");
    add_extent(*command, "--size", arguments.timed_size, "Of the pictures that are timed");
    command->callback([&] { tune_device(settings, arguments.timed_size); });

    add_fields_command(app, settings, arguments.fields);

    app.add_subcommand("devices", "List the OpenCL devices with their limits")->callback([&] { devices(settings); });

    command = app.add_subcommand("bench", "Time encoding and decoding, or the image operations");
    command->add_option("FILE", arguments.bench.files, "PNG or PNM files (default: a drawn UHD frame)");
    CLI::Option* step =
        command->add_option("--step", arguments.bench.step, "The lossy case's step")->capture_default_str();
    command->add_option("--lossy-bytes", arguments.bench.lossy_bytes, "Find the step that gives about this size")
        ->check(CLI::PositiveNumber)
        ->excludes(step);
    command->add_option("--seconds", arguments.bench.seconds, "How long each figure is measured")
        ->check(CLI::Range(0.0, 3600.0))
        ->capture_default_str();
    add_layout_flags(*command, arguments.bench.layout);
    const std::vector<CLI::Option*> codec_flags = command->get_options(
        [](const CLI::Option* flag) { return flag->get_name() != "--seconds" && flag->get_name() != "--help"; });
    CLI::Option* operations =
        command->add_flag("--ops", arguments.benches_operations, "Time the image operations instead");
    for (CLI::Option* flag : codec_flags) operations->excludes(flag);
    add_extent(*command, "--size", arguments.timed_size, "Of their pictures (default: 16384x16384 on a GPU)")
        ->needs(operations);
    command->callback([&] {
        if (arguments.benches_operations)
            return bench_operations(settings, arguments.timed_size, arguments.bench.seconds);
        bench(settings, arguments.bench);
    });

    app.add_subcommand("demo", "Draw a picture, encode it, decode it and check it")->callback([&] { demo(settings); });
}

int run(int argc, char** argv) {
    Arguments arguments;
    Settings& settings = arguments.settings;
    CLI::App app("HTJ2K on any OpenCL device", "pelwave");
    app.set_version_flag("--version", "pelwave " PELWAVE_VERSION);
    app.require_subcommand(0, 1)->fallthrough();
    app.add_option("--device", settings.device, "A device's index, a part of its name, or all (or $PELWAVE_DEVICE)");
    app.add_option("--memory", settings.memory, "The device memory budget, such as 512M")
        ->check([](const std::string& size) { return size.starts_with('-') ? "a size cannot be negative" : ""; })
        ->transform(CLI::AsSizeValue(false));
    app.add_flag("--quiet", settings.quiet, "Print no summary");
    app.add_flag("--json", settings.json, "Report as JSON");
    add_commands(app, arguments);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        throw UsageError(fmt::format("{} (see pelwave --help)", error.what()));
    }
    if (app.get_subcommands().empty()) {
        fmt::print(stderr, "{}", app.help());
        return 2;
    }
    if (std::fflush(stdout) != 0) throw Error(ErrorKind::file, "cannot write to standard output");
    return 0;
}

int report(const char* message, int status) noexcept {
    std::fprintf(stderr, "pelwave: %s\n", printable(message).c_str());
    return status;
}

}  // namespace

}  // namespace pelwave::cli

int main(int argc, char** argv) {
    using namespace pelwave::cli;
    // A write past the file size limit then fails like any other, and the temporary file is removed.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        return run(argc, argv);
    } catch (const UsageError& error) {
        return report(error.what(), 2);
    } catch (const ReportedFailure&) {
        return 1;
    } catch (const std::bad_alloc&) {
        return report("the host is out of memory", 1);
    } catch (const std::exception& error) {
        return report(error.what(), 1);
    }
}
