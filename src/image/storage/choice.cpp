#include "image/storage/choice.hpp"

#include <algorithm>
#include <array>

#include "device/device_state.hpp"
#include "device/image_formats.hpp"
#include "image/storage/move.hpp"
#include "image/storage/tuning_file.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// What has been found out about a device's images.
struct ImageFacts {
    explicit ImageFacts(DeviceState& /*device*/) {}

    std::mutex mutex;
    std::map<cl_mem_object_type, std::vector<cl_image_format>> formats;
    std::map<cl_channel_type, bool> keeps_bits;
};

/// Whether zeros, denormals, infinities and NaNs of both kinds come back from such texels as they went in.
bool try_special_floats(const Device& device, const Texels& texels) {
    const bool is_half = texels.channel_type == CL_HALF_FLOAT;
    const std::size_t sample_bytes = is_half ? 2 : 4;
    const std::uint32_t sign = is_half ? 0x8000 : 0x80000000;
    const std::uint32_t infinity = is_half ? 0x7C00 : 0x7F800000;
    const std::uint32_t quiet = is_half ? 0x200 : 0x400000;
    std::vector<std::uint8_t> sent;
    for (std::uint32_t i = 0; i < 16; ++i) {
        const std::uint32_t bits = (i & 1) | (i >> 1 & 1) * quiet | (i >> 2 & 1) * infinity | (i >> 3) * sign;
        for (std::size_t byte = 0; byte < sample_bytes; ++byte) sent.push_back(bits >> 8 * byte);
    }
    const Shape shape{{1}, is_half ? rgba16f : rgba32f};
    const Patch image =
        allocate_tile(device, shape, {CL_MEM_OBJECT_IMAGE2D, CL_RGBA, texels.channel_type, 4 * sample_bytes});
    const Buffer buffer = device.state().upload_table(sent);
    for (std::size_t offset = 0; offset < sent.size(); offset += shape.row_bytes()) {
        const Patch pixel{buffer, shape, Bytes(offset)};
        move_pixels(device, pixel, image);
        move_pixels(device, image, pixel);
    }
    std::vector<std::uint8_t> back(sent.size());
    Queue& queue = device.state().queue();
    queue.finish_after([&] { queue.read("try texels", buffer, back.data(), Rows::run(back.size())); });
    return back == sent;
}

bool is_offered(const Device& device, const Texels& texels) {
    auto& facts = device.state().kept<ImageFacts>();
    const std::lock_guard lock(facts.mutex);
    if (!facts.formats.contains(texels.type)) facts.formats[texels.type] = offered_formats(device.state(), texels.type);
    const std::vector<cl_image_format>& formats = facts.formats[texels.type];
    return std::any_of(formats.begin(), formats.end(), [&](const cl_image_format& format) {
        return format.image_channel_order == texels.order && format.image_channel_data_type == texels.channel_type;
    });
}

bool keeps_bits(const Device& device, const Texels& texels) {
    if (texels.channel_type != CL_HALF_FLOAT && texels.channel_type != CL_FLOAT) return true;
    auto& facts = device.state().kept<ImageFacts>();
    const std::lock_guard lock(facts.mutex);
    if (!facts.keeps_bits.contains(texels.channel_type)) {
        const bool keeps = try_special_floats(device, texels);
        facts.keeps_bits[texels.channel_type] = keeps;
    }
    return facts.keeps_bits[texels.channel_type];
}

cl_channel_type unsigned_type(std::size_t bytes) {
    return bytes == 1 ? CL_UNSIGNED_INT8 : bytes == 2 ? CL_UNSIGNED_INT16 : CL_UNSIGNED_INT32;
}

/// What the caller's own OpenCL code would expect. Signed normalised texels cannot tell their two least numbers apart.
cl_channel_type natural_type(const Format& format) {
    const std::size_t bytes = size_of(format.type());
    if (format.is_float()) return bytes == 2 ? CL_HALF_FLOAT : CL_FLOAT;
    if (format.is_signed()) return bytes == 1 ? CL_SIGNED_INT8 : bytes == 2 ? CL_SIGNED_INT16 : CL_SIGNED_INT32;
    if (format.meaning() == Meaning::normalised && bytes <= 2 && format.bits() == static_cast<int>(8 * bytes)) {
        return bytes == 1 ? CL_UNORM_INT8 : CL_UNORM_INT16;
    }
    return unsigned_type(bytes);
}

/// From the best fit down.
std::vector<Texels> candidates(cl_mem_object_type type, const Format& format, Storage storage) {
    const std::size_t bytes = size_of(format.type());
    if (storage == Storage::packed_4) return {{type, CL_RGBA, unsigned_type(bytes), 4 * bytes, 4}};
    if (storage == Storage::packed_16) return {{type, CL_RGBA, CL_UNSIGNED_INT32, 16, 16 / bytes}};
    std::vector<Texels> all;
    const auto add = [&](cl_channel_order order, std::size_t lanes) {
        all.push_back({type, order, natural_type(format), lanes * bytes});
        all.push_back({type, order, unsigned_type(bytes), lanes * bytes});
    };
    if (format.channels() <= 2) add(format.channels() == 1 ? CL_R : CL_RG, format.channels());
    if (format.is_blue_first()) add(CL_BGRA, 4);
    add(CL_RGBA, 4);
    return all;
}

cl_mem_object_type image_type(const Device& device, Dimensions dimensions) {
    const bool writes_volumes = device.info().has_extension("cl_khr_3d_image_writes");
    return std::array<cl_mem_object_type, 5>{
        CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,
        writes_volumes ? cl_mem_object_type{CL_MEM_OBJECT_IMAGE3D} : CL_MEM_OBJECT_IMAGE2D_ARRAY}
        .at(static_cast<std::size_t>(dimensions));
}

/// 0 if OpenCL has none for such values.
cl_channel_type true_type(const Format& format) {
    const std::size_t bytes = size_of(format.type());
    if (format.meaning() == Meaning::itself) return bytes <= 4 ? natural_type(format) : 0;
    if (format.meaning() == Meaning::fixed_point || bytes > 2 || format.bits() != static_cast<int>(8 * bytes)) return 0;
    return !format.is_signed() ? natural_type(format) : bytes == 1 ? CL_SNORM_INT8 : CL_SNORM_INT16;
}

StorageChoice insist_on_true_texels(const Device& device, const Shape& shape, Storage storage) {
    if (storage != Storage::automatic && storage != Storage::image)
        fail(ErrorKind::argument, "true texels need image storage, not {}", to_string(storage));
    for (Texels texels : candidates(image_type(device, shape.dimensions), shape.format, Storage::image)) {
        texels.channel_type = true_type(shape.format);
        const bool has_images = device.info().limits.image_2d.width > 0 && shape.extent.pixels() > 0;
        if (has_images && are_true_texels(texels, shape.format) && is_offered(device, texels))
            return {texels, "The caller asked for true texels."};
    }
    fail(ErrorKind::unsupported, "{} has no OpenCL image whose texels are {}", device.info().name, to_string(shape));
}

}  // namespace

bool are_true_texels(const Texels& texels, const Format& format) {
    return !texels.in_buffer() && texels.greys == 1 && texels.channel_type == true_type(format) &&
           (texels.order == CL_BGRA) == format.is_blue_first();
}

StorageChoice choose_storage(const Device& device, const Shape& shape, const ImageOptions& options) {
    if (options.true_texels) return insist_on_true_texels(device, shape, options.storage);
    const Format& format = shape.format;
    auto [storage, reason] = options.storage == Storage::automatic
                                 ? device.state().kept<TuningFile>().advice(shape, options.use)
                                 : StorageAdvice{options.storage, fmt::format("The caller asked for {} storage.",
                                                                              to_string(options.storage))};
    if (storage == Storage::buffer) return {{}, reason};
    if (device.info().limits.image_2d.width == 0) return {{}, reason + " The device has no images."};
    if (format.type() == SampleType::i64) return {{}, reason + " No image has 64-bit samples."};
    if (shape.extent.pixels() == 0) return {{}, reason + " An OpenCL image cannot be empty."};
    if (storage != Storage::image && format.channels() > 1) {
        storage = Storage::image;
        reason += " Only greys can be packed.";
    }
    const cl_mem_object_type type = image_type(device, shape.dimensions);
    if (shape.dimensions == Dimensions::d3 && type != CL_MEM_OBJECT_IMAGE3D)
        reason += " The device cannot write 3D images.";

    bool alters_bits = false;
    for (const Texels& texels : candidates(type, format, storage)) {
        if (!is_offered(device, texels)) continue;
        if (!keeps_bits(device, texels)) {
            alters_bits = true;
            continue;
        }
        if (alters_bits) reason += " The driver alters the bits of such floats, so the texels are integers.";
        if (texels.bytes > format.pixel_bytes() * texels.greys) {
            reason +=
                fmt::format(" The device has no such texels of {} channels, so they have four.", format.channels());
        }
        return {texels, reason};
    }
    return {{}, reason + " The device has no image format that holds these samples."};
}

}  // namespace pelwave::detail
