#include "options.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <sstream>

#include <fmt/core.h>

namespace real_work {

const char* const usage = R"(Usage: real_work [OPTIONS] PHOTO...

Times every way into pelwave on files laid out as users' are, which it makes from the photographs (files or folders).
The status is 1 if a result is wrong or a row fails, and 2 for bad usage. A missed target does not change it.
$PELWAVE_DEVICE chooses the device.

  --only SECTION,...   memory, folders and windows (the default); decode or encode, which are the halves of memory;
                       lone, which has only the lone calls
  --match TEXT,...     only the rows whose name contains one of these
  --seconds S          how long each figure is measured, after warming up (0.35)
  --files DIR          take the JPEG 2000 files from here, where one has the name of a row's
  --separate-targets   decode into an allocation for each picture, not into the slices of a few stacks
  --small              shrink pictures and counts, to try the benchmark without a GPU

Folders:
  --command PATH       the pelwave command (the one beside this program)
  --baseline PATH      also run this earlier build of the command, once a row
  --scratch DIR        where the files go (/dev/shm); the largest row takes 8 GB
  --runs N             take the median of N runs, or of two if they are slow (3)
  --scale X            multiply the counts of files, to drown the noise of start-up (1)

For against_nvjpeg2k.py, in place of the sections:
  --write-frames DIR   write uhd.ppm, hd.ppm and small.pgm from the photographs
  --hdr PICTURE        with it, 4k12.ppm from this picture of 12 bits or more
  --ct RAW             with it, slice16.pgm from 512x512 signed little-endian samples of 16 bits
  --peer-rows PICTURE  time nvJPEG2000 on the picture, and print tab-separated rows
  --coder ht|mq        with it, the block coder (ht)
)";

namespace {

std::vector<std::string> split_at_commas(const std::string& text) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
    return parts;
}

double parse_number(const std::string& text, double least, double most) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != 0 || !(number >= least && number <= most))
        throw UsageError(fmt::format("'{}' is not a number from {} to {}", text, least, most));
    return number;
}

std::set<std::string> parse_sections(const std::string& text) {
    const std::set<std::string> known{"memory", "decode", "encode", "lone", "folders", "windows"};
    std::set<std::string> sections;
    for (const std::string& name : split_at_commas(text)) {
        if (!known.contains(name)) throw UsageError(fmt::format("there is no section '{}'", name));
        sections.insert(name);
    }
    return sections;
}

}  // namespace

bool Options::selects(const std::string& row) const {
    const auto is_in_row = [&](const std::string& text) { return row.find(text) != std::string::npos; };
    return matches.empty() || std::ranges::any_of(matches, is_in_row);
}

Options parse_options(const std::vector<std::string>& arguments) {
    Options options;
    options.command = fs::read_symlink("/proc/self/exe").parent_path() / "pelwave";
    const std::map<std::string, bool*> switches{
        {"--help", &options.help}, {"--small", &options.small}, {"--separate-targets", &options.separate_targets}};
    const std::map<std::string, fs::path*> paths{
        {"--files", &options.files},     {"--command", &options.command},       {"--baseline", &options.baseline},
        {"--scratch", &options.scratch}, {"--write-frames", &options.frames},   {"--hdr", &options.hdr},
        {"--ct", &options.ct},           {"--peer-rows", &options.peer_picture}};
    using Text = const std::string&;
    const std::map<std::string, std::function<void(Text)>> values{
        {"--only", [&](Text text) { options.sections = parse_sections(text); }},
        {"--match", [&](Text text) { options.matches = split_at_commas(text); }},
        {"--seconds", [&](Text text) { options.seconds = parse_number(text, 0, 3600); }},
        {"--runs", [&](Text text) { options.runs = static_cast<std::size_t>(parse_number(text, 1, 100)); }},
        {"--scale", [&](Text text) { options.scale = parse_number(text, 0.001, 1000); }},
        {"--coder", [&](Text text) { options.coder = text; }}};

    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        const std::string& name = *word;
        if (!name.starts_with("--")) {
            options.photographs.emplace_back(name);
        } else if (switches.contains(name)) {
            *switches.at(name) = true;
        } else if (!paths.contains(name) && !values.contains(name)) {
            throw UsageError("there is no option " + name);
        } else if (++word == arguments.end()) {
            throw UsageError(name + " needs a value");
        } else if (paths.contains(name)) {
            *paths.at(name) = *word;
        } else {
            values.at(name)(*word);
        }
    }
    if (options.help) return options;
    if (options.sections.contains("memory")) options.sections.insert({"decode", "encode"});
    if (options.coder != "ht" && options.coder != "mq") throw UsageError("--coder is ht or mq");
    if (options.photographs.empty() && options.peer_picture.empty()) throw UsageError("name at least one photograph");
    if (!options.files.empty() && !fs::is_directory(options.files)) throw UsageError("--files needs a folder");
    return options;
}

}  // namespace real_work
