#include "image/kernel/pixel_kernel.hpp"

#include <algorithm>

#include "device/kernel_sources.hpp"
#include "image/kernel/authors_source.hpp"
#include "image/kernel/kernel_call.hpp"
#include "image/kernel/outline.hpp"
#include "image/shape.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

void detail::check_options(const KernelOptions& options) {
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

void detail::check_has_compiler(const Device& device) {
    if (device.is_host())
        fail(ErrorKind::device, "your own kernels need an OpenCL device, since the host device has no compiler");
}

std::string detail::without_byte_order_mark(std::string source) {
    return source.starts_with("\xEF\xBB\xBF") ? source.substr(3) : std::move(source);
}

namespace {

Operand operand_for(const Parameter& parameter, const Argument& argument, Border border) {
    const bool is_output = parameter.role == Role::output;
    const auto* picture = std::get_if<Picture>(&argument.value());
    const bool suits = picture != nullptr && (is_output ? !std::holds_alternative<HostView>(*picture) &&
                                                              !std::holds_alternative<Producer>(*picture)
                                                        : !std::holds_alternative<Consumer>(*picture));
    if (!suits) {
        fail(ErrorKind::argument, "the parameter {} takes {}", parameter.name,
             is_output ? "an Image, a WritableView or a Consumer"
                       : "an Image, a HostView or a Producer, or an Expression");
    }
    return {*picture, is_output, {}, border};
}

/// The largest output, or else the first input.
const Operand& leading_operand(const std::vector<Operand>& operands) {
    return *std::ranges::max_element(operands, {}, [](const Operand& operand) {
        return operand.is_output ? operand.shape().extent.pixels() + 1 : 0;
    });
}

/// How often the size of the calls must be halved, and rounded up, to give an output's.
std::array<int, 2> halvings_of(const Shape& output, const Shape& leading) {
    std::array<int, 2> halvings{};
    Extent size = leading.extent;
    for (int axis = 0; axis < 2; ++axis) {
        for (; size[axis] > std::max<std::size_t>(output.extent[axis], 1); ++halvings.at(axis))
            size[axis] = divide_up(size[axis], 2);
    }
    if (size == output.extent) return halvings;
    fail(ErrorKind::argument,
         "one picture is {} and another {}; a smaller output has the largest's width and height, halved any number of "
         "times and rounded up",
         to_string(leading), to_string(output));
}

std::string item_size_of(const Argument& argument, const Parameter& parameter) {
    if (const auto* structs = std::get_if<Argument::Structs>(&argument.value()))
        return std::to_string(structs->item_bytes);
    if (const auto* buffer = std::get_if<WritableBuffer>(&argument.value())) return std::to_string(buffer->item_bytes);
    return fmt::format("sizeof({})", parameter.structure);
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
        if (shape.extent != leading.extent && !operand.is_output && !has_footprint) {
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
    source_ = with_reading_loops_marked(adapted_source(source_, signature_));
    can_share_program_ = Outline(source_).is_complete;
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

Job PixelKernel::job(const std::vector<Argument>& arguments, const Footprint& footprint) const {
    check_count(arguments.size(), false);
    const Footprint& reach = footprint ? footprint : options_.footprint;
    const auto work = std::make_shared<KernelWork>(KernelWork{*this, {}});
    Job job{.domain = {}, .column_granule = options_.pixels_per_call, .name = signature_.function};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const Parameter& parameter = signature_.parameters[index];
        if (parameter.is_picture()) {
            job.operands.push_back(operand_for(parameter, arguments[index], options_.border));
            continue;
        }
        work->others.push_back(arguments[index]);
        job.has_side_results |= parameter.is_reduction() || parameter.role == Role::buffer;
        if (!parameter.structure.empty())
            work->kernel.options_.defines[struct_size_define(parameter)] = item_size_of(arguments[index], parameter);
    }
    const Shape leading = leading_operand(job.operands).shape();
    job.domain = leading.extent;
    CallOptions call{.has_footprint = reach || options_.pixels_per_call > 1,
                     .planes = check_shapes(job.operands, leading, reach || !halvings_.counts.empty()),
                     .halvings = halvings_};
    for (int axis = 0; axis < 3; ++axis) call.halo.at(axis) = is_spatial(leading.dimensions, axis) ? options_.halo : 0;
    if (!halvings_.counts.empty()) call.halo = {1, 1, 0};
    for (std::size_t index = 0, inputs = 0; index < job.operands.size(); ++index) {
        Operand& operand = job.operands[index];
        if (operand.is_output && operand.shape().extent != leading.extent) {
            call.halvings.counts[index] = halvings_of(operand.shape(), leading);
            operand.region_for = std::bind_front(&Halvings::own_part, call.halvings, index);
            // Its pixels are stored one by one, and packed texels must be whole.
            const auto* image = std::get_if<Image>(&operand.picture);
            operand.always_staged = image != nullptr && image->storage() > Storage::image;
        } else if (halvings_.counts.contains(index)) {
            operand.region_for = std::bind_front(&Halvings::reach, halvings_, index);
        } else if (!operand.is_output && (call.has_footprint || options_.halo > 0)) {
            operand.region_for = [reach, halo = call.halo, granule = job.column_granule,
                                  input = inputs++](Region piece) {
                piece.x.end = round_up(piece.x.end, granule);
                if (reach) return reach(piece, input);
                for (int axis = 0; axis < 3; ++axis) piece[axis] = piece[axis].widened(halo.at(axis));
                return piece;
            };
        }
    }
    if (!call.has_footprint && call.halvings.counts.empty() && call.planes <= 4) job.kernel = work;
    job.start = [work, call, size = largest_extent(job.operands)] {
        const auto own = std::make_shared<KernelCall>(work->kernel, work->others, size, call);
        return Launches{std::bind_front(&KernelCall::launch, own), [own, work] { own->finish(); }};
    };
    return job;
}

PixelKernel::NewOutput PixelKernel::new_output(const std::vector<Argument>& arguments) const {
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
    if (options_.size) shape.extent = options_.size(shape.extent);
    return {output, shape, first.picture};
}

Image PixelKernel::run_into_new_image(std::vector<Argument> arguments) const {
    const NewOutput output = new_output(arguments);
    const auto* model = std::get_if<Image>(&output.first_input);
    Image result = model != nullptr ? image_like(*model, output.shape) : Image(device_, output.shape);
    arguments.insert(arguments.begin() + output.index, result);
    run(arguments);
    return result;
}

Expression PixelKernel::defer(std::vector<Argument> arguments) const {
    const NewOutput output = new_output(arguments);
    return deferred(device_, output.shape, [&](const Output& result) {
        arguments.insert(arguments.begin() + output.index, result);
        run(arguments);
    });
}

Kernel::Kernel(const Device& device, std::string source, KernelOptions options)
    : kernel_(std::make_shared<PixelKernel>(device, std::move(source), std::move(options))) {
    check_has_compiler(device);
}

Expression Kernel::defer(std::vector<Argument> arguments) const {
    return kernel_->defer(std::move(arguments));
}

void Kernel::run(const std::vector<Argument>& arguments, const Footprint& footprint) const {
    kernel_->run(arguments, footprint);
}

Image Kernel::run_into_new_image(std::vector<Argument> arguments) const {
    return kernel_->run_into_new_image(std::move(arguments));
}

}  // namespace pelwave
