#include "image/kernel/variant.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "device/device_state.hpp"
#include "image/kernel/program_text.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::int32_t number_kind(const Format& format) {
    if (format.is_float()) return format.type() == SampleType::f16 ? number_is_half : number_is_float;
    if (format.meaning() == Meaning::itself) return number_is_integer;
    return format.meaning() == Meaning::normalised ? number_is_normalised : number_is_fixed_point;
}

std::int32_t texel_kind(cl_channel_type type) {
    if (type == CL_HALF_FLOAT || type == CL_FLOAT) return texel_is_float;
    if (type == CL_UNORM_INT8 || type == CL_UNORM_INT16) return texel_is_unorm;
    if (type == CL_SNORM_INT8 || type == CL_SNORM_INT16) return texel_is_snorm;
    return type == CL_SIGNED_INT8 || type == CL_SIGNED_INT16 || type == CL_SIGNED_INT32 ? texel_is_signed
                                                                                        : texel_is_unsigned;
}

std::int64_t opaque_number(const Format& format) {
    if (format.is_float()) return format.type() == SampleType::f16 ? Half(1).bits : std::bit_cast<std::int32_t>(1.0F);
    if (format.meaning() != Meaning::fixed_point) return format.maximum();
    return std::llrint(std::clamp((1 - format.offset()) / format.scale(), 0.0, static_cast<double>(format.maximum())));
}

PixelAccess access_to(const Window& window, Border border) {
    const Patch& patch = window.patch;
    const Format& format = patch.shape.format;
    const auto narrow = [](auto value) { return static_cast<std::int32_t>(value); };
    const Extent& size = patch.shape.extent;
    return {.offset = patch.offset.count(),
            .row_step = patch.pitches.row.count(),
            .slice_step = patch.pitches.slice.count(),
            .plane_step = patch.pitches.plane.count(),
            .minimum = format.minimum(),
            .maximum = format.maximum(),
            .opaque = opaque_number(format),
            .corner = {narrow(patch.corner.x), narrow(patch.corner.y), narrow(patch.corner.z)},
            .row_direction = patch.upside_down ? -1 : 1,
            .origin = {narrow(window.region.x.begin), narrow(window.region.y.begin), narrow(window.region.z.begin)},
            .size = {narrow(size.width), narrow(size.height), narrow(size.depth)},
            .whole = {narrow(window.whole.width), narrow(window.whole.height), narrow(window.whole.depth)},
            .sample_bytes = narrow(size_of(format.type())),
            .channels = format.channels(),
            .planes = patch.shape.planes,
            .number = number_kind(format),
            .is_signed = format.is_signed() ? 1 : 0,
            .blue_first = format.is_blue_first() ? 1 : 0,
            .texel = texel_kind(patch.texels.channel_type),
            .swizzled = patch.texels.order == CL_BGRA ? 1 : 0,
            .border = narrow(border),
            .scale = static_cast<float>(format.scale()),
            .reciprocal = static_cast<float>(1 / format.scale()),
            .value_offset = static_cast<float>(format.offset()),
            .rest_of_scale = static_cast<float>(format.scale() - static_cast<float>(format.scale()))};
}

struct MemoryType {
    const char* name;
    int axes;
};

MemoryType memory_type(cl_mem_object_type type) {
    switch (type) {
        case CL_MEM_OBJECT_IMAGE1D: return {"image1d_t", 1};
        case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {"image1d_buffer_t", 1};
        case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {"image1d_array_t", 2};
        case CL_MEM_OBJECT_IMAGE2D: return {"image2d_t", 2};
        case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {"image2d_array_t", 3};
        case CL_MEM_OBJECT_IMAGE3D: return {"image3d_t", 3};
        default: return {"uchar*", 0};
    }
}

/// The widest access that suits every run of `length` pixels from `column` on, in bytes; 0 if words do not.
std::int64_t unit_of(const Patch& patch, std::int64_t column, std::int64_t length) {
    const auto pixel_bytes = static_cast<std::int64_t>(patch.shape.format.pixel_bytes());
    if (!patch.texels.in_buffer()) {
        const auto greys = static_cast<std::int64_t>(patch.texels.greys);
        return (static_cast<std::int64_t>(patch.corner.x) + column) % greys == 0 && length % greys == 0 ? greys : 0;
    }
    const Pitches& pitches = patch.pitches;
    const std::int64_t all_bits = static_cast<std::int64_t>(patch.alignment) | length * pixel_bytes |
                                  (patch.offset.count() + column * pixel_bytes) | pitches.row.count() |
                                  pitches.slice.count() | pitches.plane.count();
    const std::int64_t unit = all_bits & -all_bits;
    return unit >= 4 && patch.shape.format.type() != SampleType::i64 ? unit : 0;
}

}  // namespace

Variant::Variant(const PixelKernel& kernel, const CallOptions& options, bool specialised, const Region& region,
                 std::span<const Window> windows)
    : kernel_(kernel), halvings_(options.halvings), specialised_(specialised), has_footprint_(options.has_footprint) {
    for (const Window& window : windows) accesses_.push_back(access_to(window, kernel.options().border));
    if (DeviceState& device = kernel.device().state(); device.is_host()) {
        program_ = device.programs().get(kernel.options().name, define_options(kernel.options()));
        return;
    }
    for (const Parameter& parameter : kernel.signature().parameters) {
        if (parameter.is_picture()) pictures_.push_back(&parameter);
    }
    choose_run(options, region, windows);
    define("SPECIALISED", specialised ? 1 : 0);
    define("RUN", run_);
    define("RUN_ROWS", run_rows_);
    define("KEEPS_NANS", kernel.keeps_nans() ? 1 : 0);
    define("PAIRED_X", specialised && halvings_.most(0) > 0 ? 1 : 0);
    define("PAIRED_Y", specialised && halvings_.most(1) > 0 ? 1 : 0);
    define("WINDOWED", windowed_ ? 1 : 0);
    define("HAS_FOOTPRINT", options.has_footprint ? 1 : 0);
    define("PIXELS_PER_CALL", kernel.options().pixels_per_call);
    define("CHECK_READS", kernel.options().check_reads ? 1 : 0);
    for (int axis = 0; axis < 3; ++axis) {
        const std::string halo =
            specialised ? std::to_string(options.halo.at(axis)) : fmt::format("cursor->halo[{}]", axis);
        definitions_ += fmt::format("#define HALO_{} {}\n", "XYZ"[axis], halo);
    }
    for (std::size_t index = 0; index < windows.size(); ++index) {
        define_picture(index, windows[index], region);
    }
    for (const Link& link : kernel.links()) define_link(link);
    program_ = build();
}

void Variant::choose_run(const CallOptions& options, const Region& region, std::span<const Window> windows) {
    // The shortest run that is whole texels and, where it pays, whole words.
    const auto run_for = [&](bool with_inputs, std::size_t run) {
        for (std::size_t index = 0; index < windows.size(); ++index) {
            const Patch& patch = windows[index].patch;
            if (!with_inputs && pictures_[index]->role == Role::input) continue;
            const int halvings = specialised_ ? halvings_.of(index, 0) : 0;
            run = std::max(run, patch.texels.greys << halvings);
            while (specialised_ && patch.texels.in_buffer() &&
                   (run >> halvings) * patch.shape.format.pixel_bytes() % 4 != 0)
                run *= 2;
        }
        return static_cast<int>(run);
    };
    run_ = run_for(false, kernel_.options().pixels_per_call);
    if (!specialised_) return;
    if (halvings_.most(0) > 0) run_ = std::max(run_, 2);
    if (halvings_.most(1) > 0) run_rows_ = 2;
    const Teamwork teamwork = kernel_.device().teamwork();
    const bool takes_rows = teamwork != Teamwork::solo && region.y.size() >= 16;
    if (options.has_footprint) {
        // One pixel's loads are too few to keep memory busy. A user's kernel may be too long to unroll.
        if (!takes_rows || !kernel_.is_built_in() || kernel_.options().pixels_per_call > 1 || run_ > 1) return;
        run_ = kernel_.reads_across_rows() ? 4 : 1;
        run_rows_ = kernel_.reads_across_rows() ? 2 : 4;
        return;
    }
    const auto registers = [&, halo = options.halo](int run, int rows) {
        double count = 0;
        for (std::size_t index = 0; index < windows.size(); ++index) {
            if (pictures_[index]->role != Role::input) continue;
            count += static_cast<double>(windows[index].patch.shape.components() * (1 + 2 * halo[2])) *
                     static_cast<double>(((run >> halvings_.of(index, 0)) + 2 * halo[0]) *
                                         ((rows >> halvings_.of(index, 1)) + 2 * halo[1]));
        }
        return count;
    };
    // Memory runs at full speed when a work-item moves about 16 bytes of the widest picture.
    std::size_t widest = 1;
    for (const Window& window : windows) widest = std::max(widest, window.patch.shape.format.pixel_bytes());
    constexpr double most_registers = 160;
    if (const int wide = run_for(true, std::max<std::size_t>(run_, std::bit_floor(16 / widest)));
        registers(wide, run_rows_) <= most_registers) {
        run_ = wide;
    }
    windowed_ = registers(run_, run_rows_) <= most_registers;

    // On a GPU several rows share their halo and their set-up, and keep more loads under way.
    if (!windowed_ || !takes_rows) return;
    // Only NVIDIA's GPUs are known to have registers for more.
    const bool is_roomy = teamwork == Teamwork::ptx && options.halo[1] > 0;
    const double spare_registers = is_roomy ? 150 : 100;
    const int most_calls = is_roomy ? 64 : 32;
    const auto fits = [&](int run, int rows) {
        return registers(run, rows) <= spare_registers && run * rows <= most_calls;
    };
    // Video's RGB then moves in units of 16 bytes.
    if (is_roomy && halvings_.most(0) > 0 && widest == 3) run_ = std::max(run_, 16);
    // Without outputs, each turn of a work-item's loop waits for its loads.
    if (teamwork == Teamwork::ptx && pictures_.size() == 1 && pictures_[0]->role == Role::input && run_ == 4 &&
        fits(8, 2))
        run_ = 8;
    const int most_rows = options.halo[1] > 0 ? 4 : 2;
    while (run_rows_ < most_rows && fits(run_, 2 * run_rows_)) run_rows_ *= 2;
}

void Variant::define_picture(std::size_t index, const Window& window, const Region& region) {
    const Parameter& picture = *pictures_[index];
    const bool is_output = picture.role == Role::output;
    const PixelAccess& access = accesses_[index];
    const Patch& patch = window.patch;
    const SampleType type = patch.shape.format.type();
    const MemoryType memory = memory_type(patch.texels.type);
    const auto own = [&](std::string_view name, std::int64_t value) {
        define(fmt::format("pw_{}_{}", picture.name, name), value);
    };

    const char* qualifier =
        memory.axes > 0 ? (is_output ? "__write_only" : "__read_only") : (is_output ? "__global" : "__global const");
    // With a footprint no input overlaps an output, so the loads of later rows may go before a row's store.
    const bool is_restricted = specialised_ && has_footprint_ && memory.axes == 0 && kernel_.is_built_in();
    definitions_ += fmt::format("#define pw_{}_Memory {} {}{}\n", picture.name, qualifier, memory.name,
                                is_restricted ? " restrict" : "");
    if (is_output && patch.texels.type == CL_MEM_OBJECT_IMAGE3D) {
        definitions_ += "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n";
    }
    own("halvings_x", halvings_.of(index, 0));
    own("halvings_y", halvings_.of(index, 1));
    own("is_output", is_output ? 1 : 0);
    own("image_axes", memory.axes);
    own("greys", static_cast<std::int64_t>(patch.texels.greys));
    own("is_wide", !specialised_ || type == SampleType::u32 || type == SampleType::i64 ? 1 : 0);
    // A wrapped window starts before the picture's edge, and so may lie a whole width from the region.
    const std::int64_t column = (region.x.begin >> halvings_.of(index, 0)) - window.region.x.begin;
    const std::int64_t first_column = column < 0 ? column + access.whole[0] : column;
    own("pixel_unit", specialised_ ? unit_of(patch, 0, 1) : 0);
    own("run_unit",
        specialised_ && (is_output || windowed_) ? unit_of(patch, first_column, run_ >> halvings_.of(index, 0)) : 0);
    if (!specialised_) return;
    own("is_flat", access.size[2] == 1 && std::in_range<std::uint32_t>(access.row_step) ? 1 : 0);
    define_format(picture.name, access);
}

void Variant::define_link(const Link& link) {
    const auto own = [&](std::string_view name, std::int64_t value) {
        define(fmt::format("pw_{}_{}", link.name, name), value);
    };
    const PixelAccess access = access_to({{nullptr, link.shape}, {}, {}}, Border::clamp);
    const SampleType type = link.shape.format.type();
    definitions_ += fmt::format("#define pw_{}_Memory int\n", link.name);
    own("is_link", 1);
    own("is_output", link.writer.empty() ? 1 : 0);
    own("is_wide", type == SampleType::u32 || type == SampleType::i64 ? 1 : 0);
    own("opaque", access.opaque);
    own("scale", std::bit_cast<std::int32_t>(access.scale));
    own("rest_of_scale", std::bit_cast<std::int32_t>(access.rest_of_scale));
    own("reciprocal", std::bit_cast<std::int32_t>(access.reciprocal));
    own("value_offset", std::bit_cast<std::int32_t>(access.value_offset));
    define_format(link.name, access);
}

void Variant::define_format(const std::string& picture, const PixelAccess& access) {
    const auto own = [&](std::string_view name, std::int64_t value) {
        define(fmt::format("pw_{}_{}", picture, name), value);
    };
    own("minimum", access.minimum);
    own("maximum", access.maximum);
    own("sample_bytes", access.sample_bytes);
    own("channels", access.channels);
    own("planes", access.planes);
    own("number", access.number);
    own("is_signed", access.is_signed);
    own("blue_first", access.blue_first);
    own("texel", access.texel);
    own("swizzled", access.swizzled);
    own("border", access.border);
}

void Variant::define(std::string_view name, std::int64_t value) {
    // The least long has no literal.
    definitions_ +=
        value < 0 ? fmt::format("#define {} (~{})\n", name, ~value) : fmt::format("#define {} {}\n", name, value);
}

const Program* Variant::build() const {
    const std::string authors_part = authors_text(kernel_.options(), kernel_.source());
    try {
        return kernel_.device().state().programs().get_generated(definitions_ + authors_part, [&] {
            return program_text(kernel_.signature(), definitions_, authors_part, kernel_.links());
        });
    } catch (const BuildFailure& failure) {
        fail(kernel_.is_built_in() ? ErrorKind::device : ErrorKind::argument, "{} does not build: {}",
             kernel_.signature().function, failure.what());
    }
}

}  // namespace pelwave::detail
