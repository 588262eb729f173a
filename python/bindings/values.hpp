#pragma once

#include <span>
#include <string>
#include <vector>

#include <nanobind/stl/string.h>

#include <pelwave/files.hpp>
#include "names.hpp"
#include "process.hpp"

// Between plain Python values and the library's.
namespace pelwave::python {

/// A Python value, with the name that errors call it by.
struct Given {
    const char* name;
    nb::handle value;

    [[noreturn]] void refuse(const std::string& expected) const;
    /// Of a tuple, list or array, of `count` items unless that is 0.
    [[nodiscard]] nb::list items(const char* expected, std::size_t count = 0) const;
    [[nodiscard]] std::size_t index_among(std::span<const char* const> choices) const;
};

void read(Given given, bool& target);
void read(Given given, std::string& target);
void read(Given given, std::filesystem::path& target);
void read(Given given, std::vector<std::uint8_t>& target);
void read(Given given, Extent& target);
void read(Given given, Point& target);
void read(Given given, Box& target);
void read(Given given, ValueRange& target);
void read(Given given, Resolution& target);
void read(Given given, FrameRange& target);
void read(Given given, ColourDescription& target);
void read(Given given, BlockStyle& target);
void read(Given given, ParseLimits& target);

template <typename Number>
requires std::is_arithmetic_v<Number>
void read(Given given, Number& target) {
    if (nb::try_cast(given.value, target)) return;
    if (std::is_floating_point_v<Number>) given.refuse("a number");
    given.refuse("a whole number from " + std::to_string(std::numeric_limits<Number>::min()) + " to " +
                 std::to_string(std::numeric_limits<Number>::max()));
}

template <typename Enum>
requires std::is_enum_v<Enum>
void read(Given given, Enum& target) {
    target = static_cast<Enum>(given.index_among(names<Enum>));
}

template <typename Value>
void read(Given given, std::optional<Value>& target) {
    read(given, target.emplace());
}

/// A lone number or string stands for a list of one.
template <typename Value>
void read(Given given, std::vector<Value>& target) {
    target.clear();
    if (PySequence_Check(given.value.ptr()) == 0 ||
        (std::is_same_v<Value, std::string> && nb::isinstance<nb::str>(given.value)))
        return read(given, target.emplace_back());
    for (const nb::handle item : given.items("a list")) read({given.name, item}, target.emplace_back());
}

template <typename Value>
Value value_of(const char* name, nb::handle value) {
    Value result{};
    read({name, value}, result);
    return result;
}

/// Keyword arguments. One that is absent or None keeps its default. "color" may stand for "colour" in a name.
class Keywords {
public:
    explicit Keywords(nb::dict given) : given_(std::move(given)) {}

    template <typename Value>
    Keywords& take(const char* name, Value& target) {
        if (const nb::object value = find(name); !value.is_none()) read({name, value}, target);
        return *this;
    }

    void refuse_others() const;

private:
    nb::object find(const char* name);

    nb::dict given_;
    std::vector<const char*> known_;
};

/// Text from a file or a driver, which need not be UTF-8.
nb::str text(std::string_view bytes);
nb::list texts(const std::vector<std::string>& lines);
/// Unlike `text`, it names the same file again even if it is not UTF-8.
nb::str file_name(const std::string& name);

nb::tuple size_tuple(const Extent& extent);

template <typename Values, typename Convert>
nb::list list_of(Values&& values, Convert convert) {
    nb::list list;
    for (auto& value : values) list.append(convert(value));
    return list;
}

template <typename Number>
nb::list list_of(const std::vector<Number>& numbers) {
    return list_of(numbers, [](Number number) { return number; });
}

}  // namespace pelwave::python
