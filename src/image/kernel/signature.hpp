#pragma once

#include <string>
#include <vector>

#include <pelwave/sample_type.hpp>

namespace pelwave::detail {

enum class Role { input, output, sum, range, int_range, counts, value, table };

struct Parameter {
    Role role;
    std::string name;
    /// Of a value or table: its declaration without the name, and what that is made of.
    std::string type{};
    SampleType element = SampleType::f32;
    std::size_t length = 1;

    [[nodiscard]] bool is_picture() const { return role == Role::input || role == Role::output; }
    [[nodiscard]] bool is_numbers() const { return role == Role::value || role == Role::table; }
    [[nodiscard]] bool is_reduction() const { return !is_picture() && !is_numbers(); }
};

/// The function that a source marks with PIXEL_KERNEL, and its parameters after the position.
struct Signature {
    std::string function;
    std::vector<Parameter> parameters;
};

/// Errors name `source_name` and the line.
Signature read_signature(std::string_view source, std::string_view source_name);

}  // namespace pelwave::detail
