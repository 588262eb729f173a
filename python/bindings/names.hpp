#pragma once

#include <array>

#include <pelwave/pelwave.hpp>

// What Python calls the values of each enumeration, in their order.
namespace pelwave::python {

template <typename Enum>
inline constexpr auto names = nullptr;

// clang-format off
template <> inline constexpr std::array names<Alpha>{"none", "straight", "premultiplied"};
template <> inline constexpr std::array names<Arithmetic>{"add", "subtract", "multiply", "absolute_difference"};
template <> inline constexpr std::array names<BlockCoder>{"ht", "mq", "mixed"};
template <> inline constexpr std::array names<Border>{"clamp", "zero", "mirror", "wrap", "reflect"};
template <> inline constexpr std::array names<ChromaSiting>{"left", "centre"};
template <> inline constexpr std::array names<ColourMatrix>{"bt601", "bt709", "bt2020"};
template <> inline constexpr std::array names<Colours>{"channels", "components", "srgb"};
template <> inline constexpr std::array names<ColourSpace>{"unknown", "grey", "rgb", "sycc", "cmyk", "other", "lab"};
template <> inline constexpr std::array names<ColourTransform>{"reversible", "irreversible"};
template <> inline constexpr std::array names<Container>{"bare", "jph", "jp2"};
template <> inline constexpr std::array names<DeviceKind>{"gpu", "accelerator", "cpu", "other"};
template <> inline constexpr std::array names<Filter>{"nearest", "linear", "lanczos", "area"};
template <> inline constexpr std::array names<Fit>{"none", "auto", "flat", "scope", "full"};
template <> inline constexpr std::array names<Progression>{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"};
template <> inline constexpr std::array names<SignalRange>{"video", "full"};
template <> inline constexpr std::array names<Storage>{"automatic", "buffer", "image", "packed_4", "packed_16"};
template <> inline constexpr std::array names<Subsampling>{"444", "422", "420"};
template <> inline constexpr std::array names<Teamwork>{"automatic", "solo", "local_memory", "ptx", "sub_groups"};
template <> inline constexpr std::array names<TileParts>{"tile", "resolution", "layer", "component"};
/// The place of a `Turn` among these, since its own numbers start at 1.
enum class TurnIndex : std::uint8_t {};
template <> inline constexpr std::array names<TurnIndex>{
    "none", "flip_across", "half", "flip_down", "transpose", "clockwise", "transverse", "anticlockwise"};
template <> inline constexpr std::array names<Use>{"pointwise", "neighbourhood", "sampling", "transform"};
template <> inline constexpr std::array names<Wavelet>{"5/3", "9/7"};
template <> inline constexpr std::array names<SampleType>{
    "uint8", "int8", "uint16", "int16", "uint32", "int32", "int64", "float16", "float32"};
template <> inline constexpr std::array names<ErrorKind>{
    "ArgumentError", "UnsupportedError", "CorruptError", "CutShortError", "LimitError", "OutOfMemoryError",
    "DeviceError", "FileError", "CancelledError"};
// clang-format on

template <typename Enum>
const char* name_of(Enum value) {
    return names<Enum>.at(static_cast<std::size_t>(value));
}

}  // namespace pelwave::python
