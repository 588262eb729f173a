#include "values.hpp"

#include <algorithm>

#include <nanobind/stl/filesystem.h>

namespace pelwave::python {

namespace {

std::string joined(std::span<const char* const> words) {
    std::string all;
    for (const char* word : words) all += (all.empty() ? "'" : ", '") + std::string(word) + "'";
    return all;
}

std::string american(std::string name) {
    if (const std::size_t start = name.find("colour"); start != name.npos) name.replace(start, 6, "color");
    return name;
}

template <typename... Fields>
void read_fields(Given given, const char* expected, Fields&... fields) {
    const nb::list items = given.items(expected, sizeof...(fields));
    std::size_t index = 0;
    (read({given.name, items[index++]}, fields), ...);
}

}  // namespace

void Given::refuse(const std::string& expected) const {
    throw Error(ErrorKind::argument, name + (" must be " + expected) + ", not " + nb::repr(value).c_str());
}

nb::list Given::items(const char* expected, std::size_t count) const {
    if (PySequence_Check(value.ptr()) == 0 || nb::isinstance<nb::str>(value)) refuse(expected);
    nb::list list(value);
    if (count != 0 && list.size() != count) refuse(expected);
    return list;
}

std::size_t Given::index_among(std::span<const char* const> choices) const {
    std::string word;
    const auto found = nb::try_cast(value, word) ? std::find(choices.begin(), choices.end(), word) : choices.end();
    if (found == choices.end()) refuse("one of " + joined(choices));
    return found - choices.begin();
}

void read(Given given, bool& target) {
    if (!nb::try_cast(given.value, target)) given.refuse("True or False");
}

void read(Given given, std::string& target) {
    if (!nb::try_cast(given.value, target)) given.refuse("a string");
}

void read(Given given, std::filesystem::path& target) {
    if (!nb::try_cast(given.value, target)) given.refuse("a path");
}

void read(Given given, std::vector<std::uint8_t>& target) {
    nb::bytes bytes;
    if (!nb::try_cast(given.value, bytes)) given.refuse("bytes");
    target.assign(bytes.c_str(), bytes.c_str() + bytes.size());
}

void read(Given given, Extent& target) {
    read_fields(given, "(width, height)", target.width, target.height);
}

void read(Given given, Point& target) {
    read_fields(given, "(x, y)", target.x, target.y);
}

void read(Given given, Box& target) {
    read_fields(given, "(x, y, width, height)", target.x, target.y, target.width, target.height);
}

void read(Given given, ValueRange& target) {
    read_fields(given, "(least, greatest)", target.least, target.greatest);
}

void read(Given given, Resolution& target) {
    read_fields(given, "(x, y)", target.x, target.y);
}

void read(Given given, FrameRange& target) {
    const nb::list ends = given.items("(first, last), where the last may be None", 2);
    read({given.name, ends[0]}, target.first);
    if (!ends[1].is_none()) read({given.name, ends[1]}, target.last);
}

void read(Given given, ColourDescription& target) {
    std::array<std::uint8_t, 3> codes{};
    read_fields(given, "(primaries, transfer, matrix, full_range)", codes[0], codes[1], codes[2], target.full_range);
    target.primaries = ColourPrimaries{codes[0]};
    target.transfer = TransferCurve{codes[1]};
    target.matrix = MatrixCoefficients{codes[2]};
}

void read(Given given, BlockStyle& target) {
    constexpr std::array styles{"bypass", "reset", "terminate", "causal", "predictable", "segmentation"};
    const std::array flags{&target.bypass,
                           &target.reset,
                           &target.terminate_each_pass,
                           &target.causal,
                           &target.predictable_termination,
                           &target.segmentation_symbols};
    target = {};
    for (const nb::handle item : given.items("a list of names")) {
        *flags.at(Given{given.name, item}.index_among(styles)) = true;
    }
}

void read(Given given, ParseLimits& target) {
    if (!nb::isinstance<nb::dict>(given.value)) given.refuse("a dict");
    Keywords(nb::borrow<nb::dict>(given.value))
        .take("samples", target.samples)
        .take("tiles", target.tiles)
        .take("components", target.components)
        .take("resolutions", target.resolutions)
        .take("precincts", target.precincts)
        .take("blocks", target.blocks)
        .take("packets", target.packets)
        .take("boxes", target.boxes)
        .take("box_depth", target.box_depth)
        .refuse_others();
}

nb::object Keywords::find(const char* name) {
    known_.push_back(name);
    nb::object value = given_.get(name, nb::none());
    if (!value.is_none() || std::string_view(name).find("colour") == std::string_view::npos) return value;
    return given_.get(american(name).c_str(), nb::none());
}

void Keywords::refuse_others() const {
    for (const auto [key, value] : given_) {
        const auto word = value_of<std::string>("an option", key);
        const auto is_spelt_so = [&](const char* name) { return word == name || word == american(name); };
        if (std::ranges::none_of(known_, is_spelt_so)) Given{"an option", key}.refuse("one of " + joined(known_));
    }
}

nb::str text(std::string_view bytes) {
    PyObject* decoded = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace");
    if (decoded == nullptr) throw nb::python_error();
    return nb::steal<nb::str>(decoded);
}

nb::str file_name(const std::string& name) {
    PyObject* decoded = PyUnicode_DecodeFSDefaultAndSize(name.data(), std::ssize(name));
    if (decoded == nullptr) throw nb::python_error();
    return nb::steal<nb::str>(decoded);
}

nb::list texts(const std::vector<std::string>& lines) {
    return list_of(lines, text);
}

nb::tuple size_tuple(const Extent& extent) {
    return nb::make_tuple(extent.width, extent.height);
}

}  // namespace pelwave::python
