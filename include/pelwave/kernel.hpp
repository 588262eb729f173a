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

/// For a `__global` pointer that is not const: the host's numbers or structs, which go up before the work and come back
/// after it.
struct WritableBuffer {
    template <std::ranges::contiguous_range Items>
    explicit WritableBuffer(Items& items)
        : bytes(std::as_writable_bytes(std::span(items))), item_bytes(sizeof(std::ranges::range_value_t<Items>)) {}
    WritableBuffer(std::span<std::byte> all, std::size_t bytes_of_item) : bytes(all), item_bytes(bytes_of_item) {}

    std::span<std::byte> bytes;
    std::size_t item_bytes;
};

// These two are for a `PlainKernel`.

struct Sampler {
    bool linear = false;
    Border border = Border::clamp;
    bool normalised_coordinates = false;
};

struct LocalMemory {
    std::size_t bytes = 0;
};

/// It reaches the kernel byte for byte, so its members must lie as OpenCL C lays them out.
template <typename Value>
concept PlainStruct = std::is_aggregate_v<Value> && std::is_trivially_copyable_v<Value> && !std::ranges::range<Value> &&
                      !std::convertible_to<Value, detail::Picture>;

/// A picture, a number, the numbers of a vector or table, a struct or a table of them, a buffer, or a reduction's
/// result.
class Argument {
public:
    using Numbers = std::vector<long double>;
    struct Structs {
        std::vector<std::byte> bytes;
        std::size_t item_bytes;
    };
    using Value =
        std::variant<detail::Picture, Numbers, Sums*, Ranges*, Counts*, Structs, WritableBuffer, Sampler, LocalMemory>;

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
    template <std::ranges::contiguous_range List>
    requires PlainStruct<std::ranges::range_value_t<List>> Argument(const List& structs)
        : value_(Structs{{std::as_bytes(std::span(structs)).begin(), std::as_bytes(std::span(structs)).end()},
                         sizeof(std::ranges::range_value_t<List>)}) {}
    template <PlainStruct Struct>
    Argument(const Struct& value) : Argument(std::span(&value, 1)) {}
    Argument(Structs structs) : value_(std::move(structs)) {}
    Argument(const WritableBuffer& buffer) : value_(buffer) {}
    Argument(const Sampler& sampler) : value_(sampler) {}
    Argument(const LocalMemory& memory) : value_(memory) {}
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
    /// The size of the picture that `operator()` returns, from the first input's. Another size needs a footprint.
    std::function<Extent(Extent input)> size{};
};

/// It is built on first use. Copies share it, from any thread.
class PELWAVE_API Kernel {
public:
    Kernel(const Device& device, std::string source, KernelOptions options = {});

    /// Takes an argument for each parameter after the position. Each pixel of the largest output gets a call, or
    /// without outputs each of the first input's. `footprint` replaces that of the options.
    void run(const std::vector<Argument>& arguments, const Footprint& footprint = {}) const;

    /// For a kernel with one output, which is left out here and returned. It is like the first input, and an
    /// `Expression` if any input is one.
    template <typename... Arguments>
    auto operator()(Arguments&&... arguments) const {
        if constexpr ((std::is_same_v<std::remove_cvref_t<Arguments>, Expression> || ...)) {
            return defer({Argument(std::forward<Arguments>(arguments))...});
        } else {
            return run_into_new_image({Argument(std::forward<Arguments>(arguments))...});
        }
    }
    /// The same with a list of arguments.
    [[nodiscard]] Image run_into_new_image(std::vector<Argument> arguments) const;
    [[nodiscard]] Expression defer(std::vector<Argument> arguments) const;

private:
    std::shared_ptr<const detail::PixelKernel> kernel_;
};

}  // namespace pelwave
