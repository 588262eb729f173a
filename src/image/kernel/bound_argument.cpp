#include "image/kernel/bound_argument.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// As OpenCL C lays them out: a vector of three has room for four.
std::vector<std::byte> bytes_of(const Parameter& parameter, const Argument& argument) {
    const auto* numbers = std::get_if<Argument::Numbers>(&argument.value());
    const bool is_table = parameter.role != Role::value;
    if (numbers == nullptr || numbers->empty() ||
        (is_table ? numbers->size() % parameter.length != 0 : numbers->size() != parameter.length)) {
        fail(ErrorKind::argument, "the parameter {} {} takes {}{} {}", parameter.type, parameter.name,
             is_table ? "a multiple of " : "", parameter.length,
             is_table || parameter.length > 1 ? "numbers" : "number");
    }
    const Format format(parameter.element);
    const std::size_t room = std::bit_ceil(parameter.length);
    std::vector<std::byte> bytes(numbers->size() / parameter.length * room * format.pixel_bytes());
    for (std::size_t i = 0; i < numbers->size(); ++i) {
        const long double number = (*numbers)[i];
        if (!format.is_float() &&
            (number != std::floor(number) || number < format.minimum() || number > format.maximum())) {
            fail(ErrorKind::argument, "the parameter {} {} cannot hold {}", parameter.type, parameter.name,
                 static_cast<double>(number));
        }
        std::byte* place = &bytes[(i / parameter.length * room + i % parameter.length) * format.pixel_bytes()];
        const auto whole = format.is_float() ? std::bit_cast<std::int32_t>(static_cast<float>(number))
                                             : static_cast<std::int64_t>(number);
        std::memcpy(place, &whole, format.pixel_bytes());
    }
    return bytes;
}

/// `bytes` are those of one item of the argument.
void check_item_size(const Parameter& parameter, std::size_t bytes) {
    const std::size_t sample = size_of(parameter.element);
    if (!parameter.structure.empty() || bytes == sample || bytes == sample * std::bit_ceil(parameter.length)) return;
    fail(ErrorKind::argument, "the parameter {} {} does not take items of {} bytes", parameter.type, parameter.name,
         bytes);
}

}  // namespace

BoundArgument::BoundArgument(const Device& device, const Parameter& parameter, const Argument& argument) {
    const Argument::Value& value = argument.value();
    const auto refuse = [&](std::string_view wanted) {
        fail(ErrorKind::argument, "the parameter {} takes {}", parameter.name, wanted);
    };
    const auto* picture = std::get_if<Picture>(&value);
    if (const auto* image = std::get_if<Image>(picture); image != nullptr && parameter.role == Role::buffer) {
        check_on_device(*image, device);
        buffer_ = packed_buffer(*image);
        if (!buffer_) refuse("an image that fills one buffer without gaps, as one of a single row does");
        return;
    }
    if (const auto* host = std::get_if<WritableBuffer>(&value); host != nullptr && parameter.role != Role::value) {
        check_item_size(parameter, host->item_bytes);
        bytes_.assign(host->bytes.begin(), host->bytes.end());
        if (parameter.role == Role::buffer) written_ = host->bytes;
    } else if (parameter.role == Role::buffer) {
        refuse("a WritableBuffer or an Image, since it is not const");
    } else if (const auto* structs = std::get_if<Argument::Structs>(&value)) {
        check_item_size(parameter, structs->item_bytes);
        if (parameter.is_one_struct && structs->bytes.size() != structs->item_bytes) refuse("one struct");
        bytes_ = structs->bytes;
    } else if (!parameter.structure.empty()) {
        refuse(fmt::format("the bytes of {}", parameter.structure));
    } else {
        bytes_ = bytes_of(parameter, argument);
    }
    if (bytes_.empty()) refuse("at least one item");
    if (parameter.role != Role::value) buffer_ = device.state().upload_table(std::exchange(bytes_, {}));
}

void BoundArgument::finish(Queue& queue) const {
    if (written_.empty()) return;
    queue.finish_after([&] { queue.read("read a buffer", buffer_, written_.data(), Rows::run(written_.size())); });
}

Buffer packed_buffer(const Image& image) {
    const std::vector<PlacedPatch> patches = patches_of(image);
    if (patches.size() != 1 || !patches[0].patch.texels.in_buffer()) return nullptr;
    const Patch& patch = patches[0].patch;
    const auto [begin, end] = byte_range(patch.shape, patch.pitches);
    const bool is_packed = patch.offset.count() == 0 && begin == 0 && std::cmp_equal(end, patch.shape.packed_bytes());
    return is_packed ? patch.memory : nullptr;
}

}  // namespace pelwave::detail
