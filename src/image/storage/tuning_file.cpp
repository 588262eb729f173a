#include "image/storage/tuning_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>

#include "device/device_state.hpp"
#include "support/fail.hpp"

namespace pelwave {

std::string_view to_string(Storage storage) {
    return std::array{"automatic", "buffer", "image", "packed_4", "packed_16"}.at(static_cast<std::size_t>(storage));
}

std::string_view to_string(Use use) {
    return std::array{"pointwise", "neighbourhood", "sampling", "transform"}.at(static_cast<std::size_t>(use));
}

namespace detail {

constexpr std::string_view file_mark = "pelwave-tuning";
constexpr std::string_view file_version = "1";

TuningFile::TuningFile(DeviceState& device) {
    const std::filesystem::path folder = device.options().cache_folder.value_or("");
    if (folder.empty()) return;
    std::string identity = device.info().name + " " + device.info().driver;
    std::replace_if(
        identity.begin(), identity.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
    path_ = folder / fmt::format("tuning-{:.200}.txt", identity);

    std::ifstream file(path_);
    std::string name;
    std::string version;
    if (!(file >> name >> version) || name != file_mark || version != file_version) return;
    for (std::string key; file >> key >> name;) {
        for (const Storage storage : {Storage::buffer, Storage::image, Storage::packed_4, Storage::packed_16}) {
            if (name == to_string(storage)) choices_[key] = storage;
        }
    }
}

std::string TuningFile::key_of(Use use, const Format& format) {
    const char* pixels = format.channels() > 1 ? "colour" : format.pixel_bytes() == 1 ? "grey8" : "grey";
    return fmt::format("{}.{}", to_string(use), pixels);
}

StorageAdvice TuningFile::advice(const Shape& shape, Use use) const {
    if (use == Use::transform) return {Storage::buffer, "Transforms work on buffers."};
    const std::lock_guard lock(mutex_);
    if (choices_.empty()) return {Storage::buffer, "That is the default, and the device has not been tuned."};
    // Elsewhere images need padding or extra copies, which the measurements did not have.
    const int channels = shape.format.channels();
    const bool was_measured =
        shape.dimensions == Dimensions::d2 && shape.planes == 1 && (channels == 1 || channels == 4);
    const auto found = choices_.find(key_of(use, shape.format));
    if (!was_measured || found == choices_.end()) return {Storage::buffer, "That is the default for such pictures."};
    return {found->second,
            fmt::format("Tuning chose {} storage for {} work.", to_string(found->second), to_string(use))};
}

std::filesystem::path TuningFile::save(const Choices& choices) {
    const std::lock_guard lock(mutex_);
    choices_ = choices;
    if (path_.empty()) return {};
    std::string text = fmt::format("{} {}\n", file_mark, file_version);
    for (const auto& [key, storage] : choices) text += fmt::format("{} {}\n", key, to_string(storage));
    // If the folder cannot be made, the sink says so.
    std::error_code ignored;
    std::filesystem::create_directories(path_.parent_path(), ignored);
    FileSink file(path_);
    file.write(as_byte_span(text));
    file.commit();
    return path_;
}

}  // namespace detail

}  // namespace pelwave
