#pragma once

#include <map>
#include <ranges>
#include <string>

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// Your own kernels, written once for every format, storage and size. docs/kernels.md has their language.
namespace pelwave {

namespace detail {
class PixelKernel;
}

// What a kernel's reductions give: four values for a picture of up to four components, and four more for every further
// four planes. None depends on the order of the work, and so on the storage, the limits or the device.

/// For a SUM parameter. Floats are added without rounding.
struct Sums {
    std::vector<double> values;
};

/// For a RANGE or INT_RANGE parameter. One that met no value has its least above its greatest.
struct Ranges {
    std::vector<ValueRange> values;
};

/// For a COUNTS parameter. The caller gives `values` its size, which is the number of bins.
struct Counts {
    std::vector<std::uint64_t> values;
};

/// A picture, a number, the numbers of a vector or table, or a reduction's result.
class Argument {
public:
    using Numbers = std::vector<long double>;
    using Value = std::variant<detail::Picture, Numbers, Sums*, Ranges*, Counts*>;

    // Implicit, so that a call lists its arguments plainly.
    template <std::convertible_to<detail::Picture> Place>
    Argument(Place picture) : value_(detail::Picture(std::move(picture))) {}
    Argument(const Input& input) : value_(input.picture()) {}
    Argument(const Output& output) : value_(output.picture()) {}
    template <typename Number>
    requires std::is_arithmetic_v<Number> Argument(Number number) : value_(Numbers{static_cast<long double>(number)}) {}
    template <std::ranges::common_range List>
    requires std::is_arithmetic_v<std::ranges::range_value_t<List>> Argument(const List& numbers)
        : value_(Numbers(std::ranges::begin(numbers), std::ranges::end(numbers))) {}
    Argument(Sums& result) : value_(&result) {}
    Argument(Ranges& result) : value_(&result) {}
    Argument(Counts& result) : value_(&result) {}

    [[nodiscard]] const Value& value() const { return value_; }

private:
    Value value_;
};

/// The region of an input that a region of the outputs reads; inputs count from 0. It may reach outside the picture.
using Footprint = std::function<Region(const Region& outputs, std::size_t input)>;

struct KernelOptions {
    /// How far from its own pixel the kernel reads, along each axis but an array's layers.
    int halo = 0;
    /// Instead of a halo. With it, inputs may have any size.
    Footprint footprint{};
    Border border = Border::clamp;
    /// 1, or 16 for a kernel that is called at every sixteenth column and uses `read16` and `write16`.
    int pixels_per_call = 1;
    /// Of the image that `operator()` returns; by default the first input's.
    std::optional<Format> format = std::nullopt;
    std::map<std::string, std::string> defines{};
    /// What errors call the source.
    std::string name = "kernel";
    /// Makes a read outside the halo or footprint an error. Unless the compiler can rule that out, each call then
    /// waits for its work.
    bool check_reads = true;
};

/// It is built on first use. Copies share it, from any thread.
class PELWAVE_API Kernel {
public:
    Kernel(const Device& device, std::string source, KernelOptions options = {});

    /// Takes an argument for each parameter after the position. The outputs have one size, and each of their pixels
    /// gets a call; without outputs, each of the first input's does. `footprint` replaces that of the options.
    void run(const std::vector<Argument>& arguments, const Footprint& footprint = {}) const;

    /// For a kernel with one output, which is left out here and returned. It is like the first input.
    template <typename... Arguments>
    Image operator()(Arguments&&... arguments) const {
        return run_into_new_image({Argument(std::forward<Arguments>(arguments))...});
    }
    /// The same with a list of arguments.
    [[nodiscard]] Image run_into_new_image(std::vector<Argument> arguments) const;

private:
    std::shared_ptr<const detail::PixelKernel> kernel_;
};

}  // namespace pelwave
