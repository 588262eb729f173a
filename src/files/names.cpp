#include "files/names.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <pelwave/picture_file.hpp>

#include <pelwave/parallel.hpp>

#include "files/messages.hpp"
#include "io/format_table.hpp"
#include "support/fail.hpp"

namespace pelwave::detail::files {

namespace fs = std::filesystem;

namespace {

Extensions joined(const std::vector<std::string_view>& pictures, const Extensions& others) {
    Extensions all(pictures.begin(), pictures.end());
    all.insert(all.end(), others.begin(), others.end());
    return all;
}

}  // namespace

const Extensions picture_extensions = joined(read_picture_extensions(), {".y4m"});
const Extensions written_extensions = joined(written_picture_extensions(), {".y4m", ".raw", ".yuv"});
const Extensions raw_extensions{".raw", ".yuv"};
const Extensions coded_extensions{".jph", ".jhc", ".jp2", ".j2k", ".j2c", ".jpc", ".jpx", ".jpf"};
const Extensions dicom_extensions{".dcm", ".dicom", ".ima"};
const Extensions pyramid_extensions{".tif", ".tiff", ".svs"};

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
    if (formats.dicom) all.insert(all.end(), dicom_extensions.begin(), dicom_extensions.end());
    if (formats.jpeg2000) all.insert(all.end(), {".svs", ".mxf"});
    return all;
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
    std::error_code problem;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, problem);
         !problem && entry != fs::directory_iterator(); entry.increment(problem)) {
        entries.push_back(*entry);
    }
    if (problem) fail_for_file("list the folder", problem);
    return entries;
}

bool content_is(const fs::path& path, bool (&test)(const Source&)) {
    try {
        return test(FileSource(path));
    } catch (const Error&) {
        return false;
    }
}

class FolderWalk {
public:
    FolderWalk(InputList& inputs, const InputFormats& formats, const FolderOptions& options)
        : inputs_(inputs), formats_(formats), extensions_(extensions_of(formats)), options_(options) {}

    void list() {
        inputs_.kind = InputList::Kind::folder;
        add(inputs_.name);
        look_into_files();
        const char* const advice = "; the option recursive takes them";
        if (inputs_.files.empty()) {
            throw Error(ErrorKind::file,
                        fmt::format("the folder {}has no file that ends in {}{}", options_.recursive ? "" : "itself ",
                                    fmt::join(extensions_, " "),
                                    passed_folders_ > 0 ? std::string(", but it has subfolders") + advice : ""));
        }
        if (passed_folders_ > 0)
            inputs_.warnings.push_back(fmt::format("its subfolders ({}) are passed over{}", passed_folders_, advice));
    }

private:
    [[nodiscard]] bool may_be_input(const fs::path& name) const {
        // A DICOMDIR lists the other files, and how they are coded.
        return (formats_.dicom && lacks_extension(name) && name != "DICOMDIR") ||
               (formats_.jpeg2000 && (has_extension(name, pyramid_extensions) || has_extension(name, {".exr"})));
    }

    /// Drops those that only might have been inputs.
    void look_into_files() {
        std::vector<InputFile> files = std::exchange(inputs_.files, {});
        std::vector<InputFile*> doubtful;
        for (InputFile& file : files) {
            file.is_dicom = has_extension(file.path, dicom_extensions);
            if (!has_extension(file.path, extensions_)) doubtful.push_back(&file);
        }
        parallel_for(doubtful.size(), [&](std::size_t index) {
            InputFile& file = *doubtful[index];
            file.is_dicom = lacks_extension(file.path);
            if (!content_is(file.path, file.is_dicom                        ? is_dicom
                                       : has_extension(file.path, {".exr"}) ? is_jpeg2000_exr
                                                                            : is_jpeg2000_tiff))
                file.path.clear();
        });
        for (InputFile& file : files) {
            file.number = inputs_.files.size();
            file.path.empty() ? void(++inputs_.other_entries) : inputs_.files.push_back(std::move(file));
        }
    }

    /// Its files, and then those of its subfolders.
    void add(const fs::path& folder) {
        std::vector<std::pair<std::string, std::string>> files;
        std::vector<std::pair<std::string, std::string>> folders;
        for (const fs::directory_entry& entry : entries_of(folder)) {
            std::error_code ignored;
            const fs::path name = entry.path().filename();
            if (name.native().starts_with('.')) continue;
            const bool is_folder = entry.is_directory(ignored);
            const bool may_hold_inputs =
                is_folder && !entry.is_symlink(ignored) && !fs::equivalent(entry, options_.excluded, ignored);
            if (may_hold_inputs && options_.recursive) {
                folders.emplace_back(natural_key(name), entry.path());
            } else if (!is_folder && (has_extension(name, extensions_) || may_be_input(name))) {
                files.emplace_back(natural_key(name), entry.path());
            } else {
                ++inputs_.other_entries;
                passed_folders_ += may_hold_inputs ? 1 : 0;
            }
        }
        std::ranges::sort(files);
        std::ranges::sort(folders);
        for (const auto& [key, path] : files) inputs_.files.push_back({path, inputs_.files.size()});
        for (const auto& [key, path] : folders) about(path, [&, &subfolder = path] { add(subfolder); });
    }

    InputList& inputs_;
    const InputFormats& formats_;
    Extensions extensions_;
    const FolderOptions& options_;
    std::size_t passed_folders_ = 0;
};

void list_numbered(InputList& inputs, const NumberedName& pattern) {
    inputs.kind = InputList::Kind::numbered;
    std::vector<InputFile> all;
    for (const fs::directory_entry& found : entries_of(pattern.folder())) {
        const fs::path entry = pattern.folder() / found.path().filename();
        if (const auto number = pattern.number_of(entry))
            all.push_back({entry, *number, has_extension(entry, dicom_extensions)});
    }
    std::ranges::sort(all, {}, [](const InputFile& file) { return std::tie(file.number, file.path); });
    const bool takes_all = !pattern.has_width() && std::ranges::adjacent_find(all, {}, &InputFile::number) == all.end();
    std::vector<InputFile> others;
    for (InputFile& file : all)
        (takes_all || file.path == pattern.with(file.number) ? inputs.files : others).push_back(std::move(file));
    const std::string left_out =
        others.empty() ? "" : fmt::format("{} with another count of digits, such as {}", others.size(), others[0].path);
    if (inputs.files.empty()) {
        throw Error(ErrorKind::file,
                    fmt::format("no file has such a name, as {} would{}", pattern.with(1),
                                others.empty() ? "" : "; there are " + left_out),
                    make_error_code(std::errc::no_such_file_or_directory));
    }
    if (!others.empty()) inputs.warnings.push_back("files are left out: " + left_out);
    if (inputs.missing() > 0) {
        inputs.warnings.push_back(fmt::format("{} of the numbers from {} to {} have no file", inputs.missing(),
                                              inputs.files.front().number, inputs.files.back().number));
    }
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
    if (name.size() <= before_.size() + after_.size() || !name.starts_with(before_) || !name.ends_with(after_))
        return std::nullopt;
    std::uint64_t number = 0;
    const char* const end = name.data() + name.size() - after_.size();
    const std::from_chars_result read = std::from_chars(name.data() + before_.size(), end, number);
    return read.ec == std::errc() && read.ptr == end ? std::optional(number) : std::nullopt;
}

bool NumberedName::could_be_plain() const {
    // The bytes from 128 on are letters of other languages.
    const auto next = static_cast<unsigned char>(after_[0]);
    return !has_width() && (std::isalpha(next) != 0 || next >= 128);
}

bool has_extension(const fs::path& path, const Extensions& extensions) {
    return std::count(extensions.begin(), extensions.end(), lower_case_extension(path)) > 0;
}

bool lacks_extension(const fs::path& path) {
    return path.extension().native().find_first_not_of(decimal_digits, 1) == std::string::npos;
}

bool is_dicom_file(const fs::path& path) {
    return content_is(path, is_dicom);
}

InputList inputs_of(const RunNames& names, const InputFormats& formats, bool recursive) {
    if (names.pairs.empty()) return list_inputs(names.input, formats, {recursive, names.output});
    InputList inputs{"", InputList::Kind::listed};
    for (const FilePair& pair : names.pairs) inputs.files.push_back({pair.input, inputs.files.size()});
    return inputs;
}

}  // namespace pelwave::detail::files

namespace pelwave {

InputList list_inputs(const std::string& name, const InputFormats& formats, const FolderOptions& folder) {
    using namespace detail::files;
    InputList inputs{name};
    std::error_code ignored;
    const auto pattern = fs::exists(name, ignored) ? std::nullopt : NumberedName::parse(name);
    about(name, [&] {
        if (name != "-" && fs::is_directory(name, ignored)) return FolderWalk(inputs, formats, folder).list();
        if (pattern) return list_numbered(inputs, *pattern);
        inputs.files.push_back({name, 0, formats.dicom && name != "-" && is_dicom_file(name)});
    });
    return inputs;
}

}  // namespace pelwave
