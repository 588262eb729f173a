#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pelwave/files.hpp>

// What the names of inputs and outputs stand for.
namespace pelwave::detail::files {

/// A name whose last part holds %d, or %05d for at least five digits. Beside that, %% is a per cent sign.
class NumberedName {
public:
    static std::optional<NumberedName> parse(const std::filesystem::path& name);

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    [[nodiscard]] std::string with(std::uint64_t number) const;
    /// With any count of digits.
    [[nodiscard]] std::optional<std::uint64_t> number_of(const std::filesystem::path& file) const;
    [[nodiscard]] bool has_width() const { return digits_ > 0; }
    /// Whether its %d could be the start of a word, as in 50%discount.jph.
    [[nodiscard]] bool could_be_plain() const;

private:
    std::filesystem::path folder_;
    std::string before_;
    std::size_t digits_ = 0;
    std::string after_;
};

/// What a run reads and writes: two names, or else a list of pairs.
struct RunNames {
    std::string input{};
    std::string output{};
    std::span<const FilePair> pairs{};
};

InputList inputs_of(const RunNames& names, const InputFormats& formats, bool recursive);

using Extensions = std::vector<std::string>;

extern const Extensions picture_extensions;
/// What decoding writes.
extern const Extensions written_extensions;
extern const Extensions raw_extensions;
extern const Extensions coded_extensions;
extern const Extensions dicom_extensions;
/// Of TIFF that may hold JPEG 2000.
extern const Extensions pyramid_extensions;

/// Whether it has no extension, or ends in digits as a UID does. DICOM files often have such names.
bool lacks_extension(const std::filesystem::path& path);

/// False too if it cannot be read.
bool is_dicom_file(const std::filesystem::path& path);

bool has_extension(const std::filesystem::path& path, const Extensions& extensions);

}  // namespace pelwave::detail::files
