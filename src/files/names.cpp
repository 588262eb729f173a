#include "files/names.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include <fmt/format.h>

#include <pelwave/picture_file.hpp>

#include "files/messages.hpp"

namespace pelwave::detail::files {

namespace fs = std::filesystem;

const Extensions picture_extensions{".png", ".tif", ".tiff", ".exr", ".pbm", ".pgm", ".ppm",
                                    ".pnm", ".pam", ".pfm",  ".pgx", ".dpx", ".y4m"};
const Extensions raw_extensions{".raw", ".yuv"};
const Extensions coded_extensions{".jph", ".jhc", ".jp2", ".j2k", ".j2c", ".jpc", ".jpx", ".jpf"};

namespace {

constexpr const char* decimal_digits = "0123456789";

/// Runs of digits are filled up to one length, so that they sort as numbers.
std::string natural_key(const std::string& name) {
    constexpr std::size_t longest_number = 20;
    std::string key;
    for (std::size_t index = 0; index < name.size();) {
        const std::size_t digits = std::min(name.find_first_not_of(decimal_digits, index), name.size()) - index;
        if (digits > 0) key.append(longest_number - std::min(digits, longest_number), '0');
        key.append(name, index, std::max<std::size_t>(digits, 1));
        index += std::max<std::size_t>(digits, 1);
    }
    return key + '\0' + name;
}

Extensions extensions_of(const InputFormats& formats) {
    Extensions all;
    if (formats.pictures) all = picture_extensions;
    if (formats.raw) all.insert(all.end(), raw_extensions.begin(), raw_extensions.end());
    if (formats.jpeg2000) all.insert(all.end(), coded_extensions.begin(), coded_extensions.end());
    return all;
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
    std::error_code problem;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, problem);
         !problem && entry != fs::directory_iterator(); entry.increment(problem)) {
        entries.push_back(*entry);
    }
    if (problem) throw Error(ErrorKind::file, "cannot list the folder: " + problem.message());
    return entries;
}

void list_folder(InputList& inputs, const Extensions& extensions) {
    inputs.kind = InputList::Kind::folder;
    std::vector<std::pair<std::string, std::string>> by_key;
    for (const fs::directory_entry& entry : entries_of(inputs.name)) {
        std::error_code ignored;
        const fs::path name = entry.path().filename();
        if (name.native().starts_with('.')) continue;
        if (has_extension(name, extensions) && !entry.is_directory(ignored)) {
            by_key.emplace_back(natural_key(name), entry.path());
        } else {
            ++inputs.other_entries;
        }
    }
    if (by_key.empty()) {
        throw Error(ErrorKind::file,
                    fmt::format("the folder itself has no file that ends in {}", fmt::join(extensions, " ")));
    }
    std::sort(by_key.begin(), by_key.end());
    for (const auto& [key, path] : by_key) inputs.files.push_back({path, inputs.files.size()});
}

void list_numbered(InputList& inputs, const NumberedName& pattern) {
    inputs.kind = InputList::Kind::numbered;
    for (const fs::directory_entry& found : entries_of(pattern.folder())) {
        const fs::path entry = pattern.folder() / found.path().filename();
        if (const auto number = pattern.number_of(entry)) inputs.files.push_back({entry, *number});
    }
    if (inputs.files.empty()) throw Error(ErrorKind::file, "no file has such a name, as " + pattern.with(1) + " would");
    std::sort(inputs.files.begin(), inputs.files.end(),
              [](const auto& a, const auto& b) { return a.number < b.number; });
}

}  // namespace

std::optional<NumberedName> NumberedName::parse(const fs::path& name) {
    const std::string text = name.filename();
    NumberedName pattern;
    pattern.folder_ = name.parent_path();
    bool has_number = false;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const std::size_t end = text.find_first_not_of(decimal_digits, index + 1);
        // The %20d of a name from the web is not a number.
        const bool is_number = text[index] == '%' && end != text.npos && text[end] == 'd' &&
                               (end == index + 1 || (text[index + 1] == '0' && end <= index + 4));
        if (is_number) {
            if (std::exchange(has_number, true)) throw UsageError(name.string() + ": a name can hold one number only");
            std::from_chars(&text[index + 1], &text[end], pattern.digits_);
            index = end;
        } else {
            (has_number ? pattern.after_ : pattern.before_) += text[index];
            if (text.compare(index, 2, "%%") == 0) ++index;
        }
    }
    return has_number ? std::optional(pattern) : std::nullopt;
}

std::string NumberedName::with(std::uint64_t number) const {
    return folder_ / fmt::format("{}{:0{}}{}", before_, number, digits_, after_);
}

std::optional<std::uint64_t> NumberedName::number_of(const fs::path& file) const {
    const std::string name = file.filename();
    if (name.size() <= before_.size() + after_.size()) return std::nullopt;
    std::uint64_t number = 0;
    std::from_chars(name.data() + before_.size(), name.data() + name.size() - after_.size(), number);
    return file == with(number) ? std::optional(number) : std::nullopt;
}

bool has_extension(const fs::path& path, const Extensions& extensions) {
    return std::count(extensions.begin(), extensions.end(), lower_case_extension(path)) > 0;
}

InputList inputs_of(const RunNames& names, const InputFormats& formats) {
    if (names.pairs.empty()) return list_inputs(names.input, formats);
    InputList inputs{"", InputList::Kind::listed};
    for (const FilePair& pair : names.pairs) inputs.files.push_back({pair.input, inputs.files.size()});
    return inputs;
}

}  // namespace pelwave::detail::files

namespace pelwave {

InputList list_inputs(const std::string& name, const InputFormats& formats) {
    using namespace detail::files;
    InputList inputs{name};
    std::error_code ignored;
    const auto pattern = fs::exists(name, ignored) ? std::nullopt : NumberedName::parse(name);
    about(name, [&] {
        if (name != "-" && fs::is_directory(name, ignored)) return list_folder(inputs, extensions_of(formats));
        if (pattern) return list_numbered(inputs, *pattern);
        inputs.files.push_back({name});
    });
    return inputs;
}

}  // namespace pelwave
