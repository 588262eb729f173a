#include <sys/resource.h>

#include <csignal>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "bench_command.hpp"
#include "common.hpp"
#include "decode_command.hpp"
#include "encode_command.hpp"
#include "fields/command.hpp"
#include "flag_advice.hpp"
#include "flags.hpp"
#include "images/image_commands.hpp"
#include "interruption.hpp"

namespace pelwave::cli {

namespace {

struct Arguments {
    Settings settings;
    Files files;
    SequenceOptions sequence;
    std::string coder;
    ConvertOptions conversion;
    std::optional<Extent> timed_size;
    FieldsOptions fields;
};

void add_convert_flags(CLI::App& command, ConvertOptions& options) {
    command.add_flag("--srgb", options.srgb,
                     "Start from the finished picture in 8-bit sRGB, as decode --srgb gives it");
    const auto set_format = [&options](const std::string& name) { options.format = format_named(name); };
    command
        .add_option_function<std::string>("--format", set_format,
                                          "Such as r8 (grey), rgb16 or rgba8; values are rescaled")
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

void add_limit_flags(CLI::App& app, ParseLimits& limits) {
    const auto add = [&](const char* flag, std::uint64_t& limit, const char* help) {
        app.add_option(flag, limit, help)
            ->transform(without_leading_zeros)
            ->check(CLI::Range(std::int64_t{0}, INT64_MAX).description(""))
            ->capture_default_str()
            ->group("Limits on the JPEG 2000 files that are read");
    };
    add("--max-samples", limits.samples, "Pixels times components");
    add("--max-tiles", limits.tiles, "Tiles");
    add("--max-components", limits.components, "Components");
    add("--max-resolutions", limits.resolutions, "Tiles times components times resolutions");
    add("--max-precincts", limits.precincts, "Precincts");
    add("--max-blocks", limits.blocks, "Code-blocks");
    add("--max-packets", limits.packets, "Packets, and code-blocks times layers");
    add("--max-boxes", limits.boxes, "Boxes");
    add("--max-box-depth", limits.box_depth, "Boxes within boxes");
}

void add_commands(CLI::App& app, Arguments& arguments) {
    Settings& settings = arguments.settings;
    Files& files = arguments.files;
    add_encode_command(app, settings);
    add_decode_command(app, settings);

    CLI::App* command = app.add_subcommand("transcode", "Turn Part 1 into HTJ2K or back, with identical samples");
    add_files(*command, files, "IN", "A JPEG 2000, MXF or DICOM file, a folder, f%05d.jp2, or -", "OUT",
              ".jph or .jhc (HTJ2K), .jp2, .jpx, .j2k or .j2c (Part 1), .dcm, .mxf, a folder, f%05d.jph, or -");
    command
        ->add_option("--coder", arguments.coder,
                     "The block coder; by default OUT's extension picks it. For DICOM, none decompresses")
        ->transform(CLI::IsMember({"ht", "mq", "none"}, CLI::ignore_case));
    command->add_flag("--verify", arguments.sequence.verify, "Decode and compare each file before it is put in place");
    add_partial_flag(*command, settings);
    add_batch_flags(*command, arguments.sequence);
    add_rate_flag(*command, arguments.sequence);
    command->callback([&] { transcode(settings, files, arguments.sequence, arguments.coder); });

    command =
        app.add_subcommand("info", "Describe a JPEG 2000, MXF or DICOM file, a slide, a picture, a clip or a sequence");
    command->add_option("FILE", files.input, "A file, a folder, f%05d.jph, or -")->required();
    command->callback([&] { info(settings, files.input); });

    command = app.add_subcommand("compare", "Measure the difference between two pictures");
    add_files(*command, files, "A", "A picture or JPEG 2000 file", "B", "Another of the same size");
    add_partial_flag(*command, settings);
    command->callback([&] { compare(settings, files.input, files.output); });

    command = app.add_subcommand("convert", "Crop or resize pictures and clips, or change their format");
    add_files(*command, files, "IN", "A picture, JPEG 2000 or Y4M file, a folder, f%05d.png, or -", "OUT",
              ".png, .jpg, .tif, .exr, .pgm, .ppm, .pam, .pfm, .pgx, .y4m or .raw, a folder, f%05d.png, or -");
    add_batch_flags(*command, arguments.sequence);
    add_convert_flags(*command, arguments.conversion);
    add_writing_flags(*command, settings.writing);
    add_partial_flag(*command, settings);
    command->callback([&] { convert(settings, files, arguments.sequence, arguments.conversion); });

    command = app.add_subcommand("tune", "Find and save this device's fastest storage for each kind of work");
    add_extent(*command, "--size", arguments.timed_size, "Of the pictures that are timed");
    command->callback([&] { tune_device(settings, arguments.timed_size); });

    add_fields_command(app, settings, arguments.fields);

    app.add_subcommand("devices", "List the devices with their limits")->callback([&] { devices(settings); });

    add_bench_command(app, settings);

    app.add_subcommand("demo", "Draw a picture, encode it, decode it and check it")->callback([&] { demo(settings); });
}

/// CLI11 lists the commands last, below all the limits.
class CommandsFirst final : public CLI::Formatter {
public:
    std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
        if (app->get_parent() != nullptr) return Formatter::make_help(app, name, mode);
        return make_description(app) + make_usage(app, name) + make_subcommands(app, mode) + make_groups(app, mode);
    }
};

int run(int argc, char** argv) {
    Arguments arguments;
    Settings& settings = arguments.settings;
    CLI::App app("JPEG 2000 and HTJ2K on any GPU or CPU", "pelwave");
    app.formatter(std::make_shared<CommandsFirst>());
    app.set_version_flag("--version", "pelwave " PELWAVE_VERSION);
    app.require_subcommand(0, 1)->fallthrough();
    app.add_option("--device", settings.device,
                   "auto, host, a device's index, a part of its name, or all (or $PELWAVE_DEVICE)");
    app.add_option("--memory", settings.memory, "The device memory budget, such as 512M")
        ->check([](const std::string& size) { return size.starts_with('-') ? "a size cannot be negative" : ""; })
        ->transform(CLI::AsSizeValue(false));
    app.add_flag("--quiet", settings.quiet, "Print no summary");
    app.add_flag("--json", settings.json, "Report as JSON");
    add_limit_flags(app, settings.limits);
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
    std::fprintf(stderr, "pelwave: %s\n", printable(with_flags(message)).c_str());
    return status;
}

}  // namespace

}  // namespace pelwave::cli

int main(int argc, char** argv) {
    using namespace pelwave::cli;
    // A write past the file size limit then fails like any other, and the temporary file is removed.
    // The signal is blocked, since Intel's CPU runtime would replace an order to ignore it with a crash report.
    sigset_t too_large;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, nullptr);
    // Batches are faster with their files open.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    try {
        clean_up_on_interruption();
        return run(argc, argv);
    } catch (const pelwave::UsageError& error) {
        return report(error.what(), 2);
    } catch (const ReportedFailure&) {
        return 1;
    } catch (const std::bad_alloc&) {
        return report("the host is out of memory", 1);
    } catch (const std::exception& error) {
        return report(error.what(), 1);
    }
}
