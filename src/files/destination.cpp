#include "files/destination.hpp"

#include <unistd.h>

#include <fmt/core.h>

#include <pelwave/picture_file.hpp>

namespace pelwave::detail::files {

namespace fs = std::filesystem;

Destination::Destination(const RunNames& names, const std::string& to, const Defaults& defaults)
    : pairs_(names.pairs),
      input_(names.input),
      name_(pairs_.empty() ? names.output : pairs_[0].output.string()),
      extension_(lower_case_extension(name_)) {
    if (name_.empty()) throw UsageError("the output's name is empty");
    const std::string wanted = to.empty() ? "" : lower_case_extension("name." + to);
    if (!pairs_.empty()) {
        check_pairs();
        if (!to.empty() && wanted != extension_)
            throw UsageError(
                fmt::format("{}: the name does not end in {}, which the option 'to' asks for", name_, wanted));
        kind_ = Kind::listed;
        return;
    }
    std::error_code ignored;
    is_input_folder_ = names.input != "-" && fs::is_directory(names.input, ignored);
    const bool asks_for_many = !to.empty() || (names.input != "-" && !fs::is_regular_file(names.input, ignored));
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
        throw UsageError(
            fmt::format("{}: the name does not end in {}, which the option 'to' asks for; a folder's name can end in /",
                        name_, wanted));
    }
    kind_ = pattern_ ? Kind::numbered : is_video() ? Kind::clip : Kind::file;
    if (is_video()) prefer_plain_name();
}

void Destination::prefer_plain_name() {
    if (!pattern_ || !pattern_->could_be_plain()) return;
    pattern_.reset();
    kind_ = is_video() ? Kind::clip : Kind::file;
}

void Destination::check_pairs() const {
    for (const FilePair& pair : pairs_) {
        if (pair.input == "-" || pair.output == "-") throw UsageError("- stands for a pipe, which a list cannot hold");
        if (lower_case_extension(pair.output) != extension_) {
            throw UsageError(fmt::format("{}: the outputs of a list must have one extension, and the first has '{}'",
                                         pair.output.string(), extension_));
        }
    }
}

bool Destination::is_video() const {
    return extension_ == ".y4m" || is_track() || has_extension("name" + extension_, raw_extensions);
}

std::string Destination::name_for(const InputFile& file, std::uint64_t number, bool one_of_several) const {
    const std::string& input = file.path;
    if (kind_ == Kind::listed) return pairs_[number].output;
    if (pattern_) return pattern_->with(number);
    if (kind_ != Kind::folder) return name_;
    // The files of a folder start with its name as it was typed.
    const fs::path within =
        is_input_folder_ ? fs::path(input.substr(input_.size())).relative_path() : fs::path(input).filename();
    if (file.is_dicom && keeps_dicom_names_) return fs::path(name_) / within;
    // The last number of a UID is no extension.
    const fs::path own = file.is_dicom && lacks_extension(within) ? within : within.parent_path() / within.stem();
    const std::string stem = input == "-" ? "frame" : own.string();
    return fs::path(name_) / (stem + (one_of_several ? fmt::format("_{:05}", number) : "") + extension_);
}

std::string Destination::component_name(const fs::path& output, std::size_t component) const {
    if (takes_plain_pictures_ || lower_case_extension(output) != ".pgx") return output;
    return output.parent_path() /
           fmt::format("{}_{}{}", output.stem().string(), component, output.extension().string());
}

}  // namespace pelwave::detail::files
