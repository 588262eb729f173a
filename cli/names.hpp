#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What the names on the command line stand for.
namespace pelwave::cli {

/// A name whose last part holds %d, or %05d for at least five digits. Beside that, %% is a per cent sign.
class NumberedName {
public:
    static std::optional<NumberedName> parse(const std::filesystem::path& name);

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    [[nodiscard]] std::string with(std::uint64_t number) const;
    [[nodiscard]] std::optional<std::uint64_t> number_of(const std::filesystem::path& file) const;

private:
    std::filesystem::path folder_;
    std::string before_;
    std::size_t digits_ = 0;
    std::string after_;
};

struct InputFile {
    std::string path;
    /// Its own in a numbered sequence, else its place in the list.
    std::uint64_t number = 0;
};

struct Inputs {
    enum class Kind { single, numbered, folder };

    std::string name;
    Kind kind = Kind::single;
    /// In order, and never none.
    std::vector<InputFile> files{};
    /// The entries of a folder that are not inputs.
    std::size_t others = 0;

    /// The numbers between the first and the last that have no file.
    [[nodiscard]] std::uint64_t missing() const {
        return files.back().number - files.front().number + 1 - files.size();
    }
};

using Extensions = std::vector<std::string>;

extern const Extensions picture_extensions;
extern const Extensions raw_extensions;
extern const Extensions coded_extensions;

bool has_extension(const std::filesystem::path& path, const Extensions& extensions);

/// A folder gives the files with these extensions, but for hidden ones, with 9 before 10.
Inputs list_inputs(const std::string& name, const Extensions& extensions);

}  // namespace pelwave::cli
