#include "destination.hpp"

#include <unistd.h>

#include <fmt/core.h>

#include "common.hpp"

namespace pelwave::cli {

namespace fs = std::filesystem;

Destination::Destination(const Files& files, const std::string& to, const Defaults& defaults)
    : name_(files.output), extension_(lower_case_extension(name_)) {
    if (name_.empty()) throw UsageError("the output's name is empty");
    const std::string wanted = to.empty() ? "" : lower_case_extension("name." + to);
    std::error_code ignored;
    const bool asks_for_many = !to.empty() || (files.input != "-" && !fs::is_regular_file(files.input, ignored));
    if (name_ == "-") {
        if (isatty(STDOUT_FILENO) != 0) throw UsageError("- stands for a pipe, but the output is a terminal");
        kind_ = Kind::pipe;
        extension_ = to.empty() ? defaults.pipe : wanted;
        return;
    }
    pattern_ = NumberedName::parse(name_);
    if (name_.ends_with('/') || fs::is_directory(name_, ignored) ||
        (!pattern_ && extension_.empty() && asks_for_many)) {
        kind_ = Kind::folder;
        extension_ = to.empty() ? defaults.folder : wanted;
        pattern_.reset();
        return;
    }
    if (!to.empty() && wanted != extension_) {
        throw UsageError(fmt::format(
            "{}: the name does not end in {}, which --to asks for; a folder's name can end in /", name_, wanted));
    }
    kind_ = pattern_ ? Kind::numbered : is_video() ? Kind::clip : Kind::file;
}

bool Destination::is_video() const {
    return extension_ == ".y4m" || has_extension("name" + extension_, raw_extensions);
}

std::string Destination::name_for(const std::string& input, std::uint64_t number, bool one_of_several) const {
    if (pattern_) return pattern_->with(number);
    if (kind_ != Kind::folder) return name_;
    const std::string stem = input == "-" ? "frame" : fs::path(input).stem().string();
    return fs::path(name_) / (stem + (one_of_several ? fmt::format("_{:05}", number) : "") + extension_);
}

std::string component_name(const fs::path& output, std::size_t component) {
    if (lower_case_extension(output) != ".pgx") return output;
    return output.parent_path() /
           fmt::format("{}_{}{}", output.stem().string(), component, output.extension().string());
}

}  // namespace pelwave::cli
