#include "image/kernel/pixel_kernel.hpp"

#include <algorithm>

#include "device/kernel_sources.hpp"
#include "image/kernel/kernel_call.hpp"
#include "image/kernel/tokens.hpp"
#include "image/planner/job.hpp"
#include "image/shape.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

void check_options(const KernelOptions& options) {
    constexpr int widest_halo = 1 << 20;
    if (options.halo < 0 || options.halo > widest_halo) {
        fail(ErrorKind::argument, "a halo is 0 to {} pixels, not {}", widest_halo, options.halo);
    }
    if (options.halo > 0 && options.footprint)
        fail(ErrorKind::argument, "a kernel has a halo or a footprint, not both");
    if (options.pixels_per_call != 1 && options.pixels_per_call != 16) {
        fail(ErrorKind::argument, "a call takes 1 or 16 pixels, not {}", options.pixels_per_call);
    }
    for (const auto& [name, value] : options.defines) {
        if (name.empty() || !std::ranges::all_of(name, is_word_character) ||
            value.find_first_of("\r\n") != std::string::npos) {
            fail(ErrorKind::argument, "a define is a word with a value of one line");
        }
    }
}

std::string without_byte_order_mark(std::string source) {
    return source.starts_with("\xEF\xBB\xBF") ? source.substr(3) : std::move(source);
}

Operand operand_for(const Parameter& parameter, const Argument& argument, Border border) {
    const bool is_output = parameter.role == Role::output;
    const auto* picture = std::get_if<Picture>(&argument.value());
    const bool suits = picture != nullptr && (is_output ? !std::holds_alternative<HostView>(*picture) &&
                                                              !std::holds_alternative<Producer>(*picture)
                                                        : !std::holds_alternative<Consumer>(*picture));
    if (!suits) {
        fail(ErrorKind::argument, "the parameter {} takes {}", parameter.name,
             is_output ? "an Image, a WritableView or a Consumer" : "an Image, a HostView or a Producer");
    }
    return {*picture, is_output, {}, border};
}

/// The first output, or else the first input.
const Operand& leading_operand(const std::vector<Operand>& operands) {
    const auto output = std::ranges::find_if(operands, &Operand::is_output);
    return output != operands.end() ? *output : operands.front();
}

/// The size of the work, also where a few outputs stand for a large input.
Extent largest_extent(const std::vector<Operand>& operands) {
    const auto pixels = [](const Operand& operand) { return operand.shape().extent.pixels(); };
    return std::ranges::max_element(operands, {}, pixels)->shape().extent;
}

/// Returns the most planes that one of them has.
int check_shapes(const std::vector<Operand>& operands, const Shape& leading, bool has_footprint) {
    int planes = 1;
    for (const Operand& operand : operands) planes = std::max(planes, operand.shape().planes);
    for (const Operand& operand : operands) {
        const Shape shape = operand.shape();
        if (shape.extent != leading.extent && (operand.is_output || !has_footprint)) {
            fail(ErrorKind::argument,
                 "one picture is {} and another {}; only the inputs of a kernel with a footprint may differ in size",
                 to_string(leading), to_string(shape));
        }
        if (shape.extent.pixels() == 0 && leading.extent.pixels() > 0) fail(ErrorKind::argument, "an input is empty");
        if (planes > 4 && shape.planes != planes && (operand.is_output || shape.planes > 4)) {
            fail(ErrorKind::argument, "a picture of {} planes is taken four at a time, so {} must have as many", planes,
                 to_string(shape));
        }
    }
    return planes;
}

}  // namespace

PixelKernel::PixelKernel(Device device, std::string source, KernelOptions options)
    : device_(std::move(device)), source_(without_byte_order_mark(std::move(source))), options_(std::move(options)) {
    check_options(options_);
    // The name goes into a #line directive and into messages.
    std::ranges::replace_if(
        options_.name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\' || c == '?'; }, '_');
    signature_ = read_signature(source_, options_.name);
    source_ = with_reading_loops_marked(source_);
}

PixelKernel PixelKernel::built_in(const Device& device, std::string_view file, KernelOptions options) {
    options.name = file;
    options.check_reads = false;
    PixelKernel kernel(device, SourceBuilder().include(file).text(), std::move(options));
    kernel.is_built_in_ = true;
    return kernel;
}

void PixelKernel::check_count(std::size_t arguments, bool without_output) const {
    const std::size_t wanted = signature_.parameters.size() - (without_output ? 1 : 0);
    if (arguments == wanted) return;
    fail(ErrorKind::argument, "{} takes {} arguments{}, not {}", signature_.function, wanted,
         without_output ? " besides its output" : "", arguments);
}

void PixelKernel::run(const std::vector<Argument>& arguments, const Footprint& footprint) const {
    check_count(arguments.size(), false);
    const Footprint& reach = footprint ? footprint : options_.footprint;
    Job job;
    std::vector<Argument> others;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (const Parameter& parameter = signature_.parameters[index]; parameter.is_picture()) {
            job.operands.push_back(operand_for(parameter, arguments[index], options_.border));
        } else {
            others.push_back(arguments[index]);
        }
    }
    const Shape leading = leading_operand(job.operands).shape();
    const int planes = check_shapes(job.operands, leading, reach || scaled_input_.exists());
    job.domain = leading.extent;
    job.column_granule = options_.pixels_per_call;

    CallOptions call_options{.has_footprint = reach || options_.pixels_per_call > 1, .planes = planes};
    for (int axis = 0; axis < 3; ++axis)
        call_options.halo.at(axis) = is_spatial(leading.dimensions, axis) ? options_.halo : 0;
    if (scaled_input_.exists()) {
        call_options.halo = {1, 1, 0};
        job.operands.at(scaled_input_.index).region_for = [&](const Region& piece) {
            return scaled_input_.reach(piece);
        };
    }
    std::size_t inputs = 0;
    for (Operand& operand : job.operands) {
        if (operand.is_output || (!call_options.has_footprint && options_.halo == 0)) continue;
        operand.region_for = [&, input = inputs++](Region piece) {
            piece.x.end = round_up(piece.x.end, job.column_granule);
            if (reach) return reach(piece, input);
            for (int axis = 0; axis < 3; ++axis) piece[axis] = piece[axis].widened(call_options.halo.at(axis));
            return piece;
        };
    }
    KernelCall call(*this, others, largest_extent(job.operands), call_options);
    job.run = [&](const Region& piece, std::span<const Window> windows) { call.launch(piece, windows); };
    run_job(device_, job);
    call.finish();
}

Image PixelKernel::run_into_new_image(std::vector<Argument> arguments) const {
    const std::vector<Parameter>& parameters = signature_.parameters;
    const auto index_of = [&](Role role) {
        return std::ranges::find(parameters, role, &Parameter::role) - parameters.begin();
    };
    if (std::ranges::count(parameters, Role::output, &Parameter::role) != 1 ||
        index_of(Role::input) == std::ssize(parameters)) {
        fail(ErrorKind::argument,
             "only a kernel with an input and just one output returns an image; call {} through run()",
             signature_.function);
    }
    check_count(arguments.size(), true);
    const std::ptrdiff_t input = index_of(Role::input);
    const std::ptrdiff_t output = index_of(Role::output);
    const Operand first = operand_for(parameters[input], arguments[input - (output < input ? 1 : 0)], options_.border);
    Shape shape = first.shape();
    if (options_.format)
        shape = {shape.extent, *options_.format, options_.format->channels() == 1 ? shape.planes : 1, shape.dimensions};
    const auto* model = std::get_if<Image>(&first.picture);
    Image result = model != nullptr ? image_like(*model, shape) : Image(device_, shape);
    arguments.insert(arguments.begin() + output, result);
    run(arguments);
    return result;
}

Kernel::Kernel(const Device& device, std::string source, KernelOptions options)
    : kernel_(std::make_shared<PixelKernel>(device, std::move(source), std::move(options))) {
    if (device.is_host())
        fail(ErrorKind::device, "your own kernels need an OpenCL device, since the host device has no compiler");
}

void Kernel::run(const std::vector<Argument>& arguments, const Footprint& footprint) const {
    kernel_->run(arguments, footprint);
}

Image Kernel::run_into_new_image(std::vector<Argument> arguments) const {
    return kernel_->run_into_new_image(std::move(arguments));
}

}  // namespace pelwave
