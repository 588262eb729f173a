#include <pelwave/look_up.hpp>

#include <cmath>

#include "image/conversion.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Along each axis.
std::size_t entries_of(const LookUpTable& table) {
    constexpr std::size_t most_numbers = 1 << 24;
    const std::size_t count = table.values.size();
    if (count > most_numbers) fail(ErrorKind::limit, "a table has at most {} numbers, not {}", most_numbers, count);
    if (table.dimensions == 3) {
        const auto side = static_cast<std::size_t>(std::lround(std::cbrt(count / 3)));
        if (side >= 2 && 3 * side * side * side == count) return side;
        fail(ErrorKind::argument, "a cube has 3 numbers for each of n^3 entries, with n from 2 on, not {} in all",
             count);
    }
    if (table.dimensions != 1) fail(ErrorKind::argument, "a table has 1 or 3 dimensions, not {}", table.dimensions);
    if (table.components < 1 || count == 0 || count % table.components != 0)
        fail(ErrorKind::argument, "{} numbers are no table of {} components", count, table.components);
    return count / table.components;
}

double opaque_value(const Format& format) {
    return is_plain_integer(format) ? static_cast<double>(format.maximum()) : 1;
}

}  // namespace

Shape looked_up_shape(const Shape& source, const LookUpTable& table) {
    (void)entries_of(table);
    const int own = source.components();
    if (table.dimensions == 3 ? own == 3 || own == 4 : table.components == 1 || table.components == own) return source;
    if (table.dimensions == 3 || own != 1 || table.components > 4) {
        fail(ErrorKind::argument, "a {} does not suit a picture of {}",
             table.dimensions == 3 ? "cube" : fmt::format("table of {} components", table.components),
             to_string(source));
    }
    const Format& grey = source.format;
    Format format(grey.type(), table.components, grey.bits());
    if (grey.meaning() == Meaning::normalised) format = format.normalised();
    if (grey.meaning() == Meaning::fixed_point)
        format =
            Format::fixed_point(static_cast<float>(grey.scale()), static_cast<float>(grey.offset()), table.components);
    return reformatted(source, format);
}

void look_up(const Device& device, const Input& source, const Output& target, const LookUpTable& table) {
    const Shape from = source.shape(), to = target.shape(), wanted = looked_up_shape(from, table);
    if (to.extent != wanted.extent || to.components() != wanted.components())
        fail(ErrorKind::argument, "the table gives a picture of {}, not {}", to_string(wanted), to_string(to));
    // Stored numbers land on their entries exactly.
    const bool goes_by_numbers = !table.domain && !from.format.is_float();
    const Picture input = goes_by_numbers ? as_stored(source.picture()) : source.picture();
    const ValueRange domain = goes_by_numbers ? ValueRange{static_cast<double>(from.format.minimum()),
                                                           static_cast<double>(from.format.maximum())}
                                              : table.domain.value_or(ValueRange{0, 1});
    if (!std::isnormal(static_cast<float>(domain.greatest - domain.least)))
        fail(ErrorKind::argument, "a table's domain is finite and not empty, unlike {} to {}", domain.least,
             domain.greatest);
    const std::size_t entries = entries_of(table);
    const std::array places{domain.least, static_cast<double>(entries - 1) / (domain.greatest - domain.least)};
    if (table.dimensions == 1)
        return PixelKernel::built_in(device, "ops/look_up_curves.cl")
            .run({input, target, table.values, entries, table.components, places});
    const double alpha = opaque_value(to.format) / opaque_value(shape_of(input).format);
    PixelKernel::built_in(device, "ops/look_up_cube.cl").run({input, target, table.values, entries, alpha, places});
}

Expression look_up(const Expression& source, const LookUpTable& table, const std::optional<Format>& format) {
    const Shape shape = looked_up_shape(source.shape(), table);
    return deferred(source.device(), format ? reformatted(shape, *format) : shape,
                    [&](const Output& target) { look_up(source.device(), source, target, table); });
}

Image look_up(const Image& source, const LookUpTable& table, const std::optional<Format>& format) {
    return look_up(lazy(source), table, format).evaluate(source.view().grid->options);
}

}  // namespace pelwave
