#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pelwave/sample_type.hpp>

#include "image/kernel/tokens.hpp"

namespace pelwave::detail {

enum class Role { input, output, sum, range, int_range, counts, value, table, buffer };

struct Parameter {
    Role role;
    std::string name;
    /// Of a value, a table or a writable buffer: its declaration without the name, and what that is made of.
    std::string type{};
    SampleType element = SampleType::f32;
    std::size_t length = 1;
    /// The author's name for a type that is no number or vector. `type` then speaks of bytes, and the role is that of
    /// a table for one struct too, since the entry comes before the struct's definition.
    std::string structure{};
    bool is_one_struct = false;

    [[nodiscard]] bool is_picture() const { return role == Role::input || role == Role::output; }
    [[nodiscard]] bool is_numbers() const { return role == Role::value || role == Role::table || role == Role::buffer; }
    [[nodiscard]] bool is_reduction() const { return !is_picture() && !is_numbers(); }
};

/// The function that a source marks with PIXEL_KERNEL, and its parameters after the position.
struct Signature {
    std::string function;
    std::vector<Parameter> parameters;
};

/// Such as INPUT or SUM. It is empty for values, tables and buffers.
std::string_view macro_of(Role role);

/// A value, a table or a buffer. A type that is not known is taken for a struct, and one that is no pointer for a
/// value.
std::optional<Parameter> read_data_parameter(Tokens tokens);

/// Errors name `source_name` and the line.
Signature read_signature(std::string_view source, std::string_view source_name);

}  // namespace pelwave::detail
