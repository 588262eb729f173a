// Times every way into pelwave on the kinds of file that users have. See --help.

#include <unistd.h>

#include <thread>

#include <fmt/core.h>

#include "bench.hpp"
#include "peer.hpp"

namespace real_work {

namespace {

bool announce_peer() {
    try {
        print_line(fmt::format("The peer is nvJPEG2000 {}.", peer_version()));
        return true;
    } catch (const std::exception& error) {
        print_line(fmt::format("nvJPEG2000's columns are left out: {}.", error.what()));
        return false;
    }
}

void require_commands(const Options& options) {
    for (const fs::path& command : {options.command, options.baseline}) {
        if (!command.empty() && access(command.c_str(), X_OK) != 0)
            throw UsageError(fmt::format("there is no command at {}", command.string()));
    }
}

int run_sections(const Options& options) {
    if (options.sections.contains("folders")) require_commands(options);
    const pelwave::Device device = pelwave::Device::best();
    Bench bench{options, device, Corpus(device, options)};
    print_line(fmt::format("{} (driver {}), with {} host threads.{}", device.info().name, device.info().driver,
                           std::thread::hardware_concurrency(),
                           options.small ? " Pictures and counts are shrunk." : ""));
    for (const FileKind& kind : bench.corpus.kinds()) {
        if (!options.files.empty() && fs::exists(options.files / kind.name))
            print_line(fmt::format("{} is given, so its copies are alike and a mix-up would not show.", kind.name));
    }
    bench.has_peer = options.sections.contains("decode") && announce_peer();

    const std::initializer_list<std::pair<std::string, void (*)(Bench&)>> sections{{"lone", time_lone_calls},
                                                                                   {"decode", time_decoding},
                                                                                   {"encode", time_encoding},
                                                                                   {"windows", time_windows},
                                                                                   {"folders", time_folders}};
    for (const auto& [name, time_section] : sections) {
        if (!options.sections.contains(name)) continue;
        const Stopwatch watch;
        time_section(bench);
        print_line(fmt::format("\nThat took {:.0f} s.", watch.seconds()));
    }
    return bench.report.finish();
}

int run_benchmark(const Options& options) {
    if (options.help) {
        fmt::print("{}", usage);
    } else if (!options.frames.empty()) {
        write_frames(options);
    } else if (!options.peer_picture.empty()) {
        print_peer_rows(options);
    } else {
        return run_sections(options);
    }
    return 0;
}

}  // namespace

}  // namespace real_work

int main(int count, char** arguments) {
    try {
        return real_work::run_benchmark(real_work::parse_options({arguments + 1, arguments + count}));
    } catch (const real_work::UsageError& error) {
        std::fprintf(stderr, "real_work: %s; see --help\n", error.what());
        return 2;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "real_work: %s\n", error.what());
        return 1;
    }
}
