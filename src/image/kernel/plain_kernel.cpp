#include <pelwave/plain_kernel.hpp>

#include <algorithm>
#include <deque>
#include <mutex>

#include "device/device_state.hpp"
#include "image/kernel/bound_argument.hpp"
#include "image/kernel/outline.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "image/storage/choice.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

struct PlainParameter {
    enum class Kind { image, sampler, local, other };

    Kind kind;
    Parameter parameter;
    /// Of an image.
    Dimensions dimensions = Dimensions::d2;
    bool is_written = false;
};

PlainParameter read_plain_parameter(Tokens tokens) {
    using enum PlainParameter::Kind;
    const auto has = [&](std::string_view word) {
        return std::ranges::any_of(tokens, [&](std::string_view token) {
            return token == word || (token.starts_with("__") && token.substr(2) == word);
        });
    };
    const Parameter named{Role::value, std::string(tokens.back())};
    constexpr std::array image_types{"image1d_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t"};
    if (const auto* type = std::ranges::find_if(image_types, has); type != image_types.end())
        return {image, named, static_cast<Dimensions>(type - image_types.begin()),
                has("write_only") || has("read_write")};
    if (has("sampler_t")) return {sampler, named};
    if (has("local")) return {local, named};
    const std::optional<Parameter> parameter = read_data_parameter(tokens);
    if (!parameter) fail(ErrorKind::argument, "the type of the parameter {} is not understood", named.name);
    return {.kind = other, .parameter = *parameter, .is_written = parameter->role == Role::buffer};
}

const Outline::Function& find_kernel(const Outline& outline, const std::string& wanted) {
    const std::vector<std::string_view>& tokens = outline.tokens;
    std::vector<const Outline::Function*> found;
    for (const Outline::Function& function : outline.functions) {
        bool is_kernel = false;
        for (std::size_t token = function.name; token-- > 0 && tokens[token] != "}" && tokens[token] != ";";)
            is_kernel |= tokens[token] == "__kernel" || tokens[token] == "kernel";
        if (is_kernel && tokens[function.body] == "{" && (wanted.empty() || tokens[function.name] == wanted))
            found.push_back(&function);
    }
    if (found.empty())
        fail(ErrorKind::argument, "the source has no __kernel{}", wanted.empty() ? "" : " named " + wanted);
    if (found.size() > 1 && wanted.empty())
        fail(ErrorKind::argument, "the source has {} kernels, so one must be named", found.size());
    return *found[0];
}

/// Whether the image is the whole of one OpenCL image of that kind, whose texels read as its values.
bool is_true_image(const Image& image, Dimensions dimensions) {
    const TileGrid& grid = *image.view().grid;
    return grid.tiles.size() == 1 && grid.shape == image.shape() && grid.shape.dimensions == dimensions &&
           !image.view().upside_down && are_true_texels(grid.tiles[0].texels, grid.shape.format);
}

/// The image itself if the parameter can take it, or else a copy that it can.
Image suited_to(const PlainParameter& parameter, const Image& image) {
    const Device& device = image.device();
    const bool wants_image = parameter.kind == PlainParameter::Kind::image;
    if (wants_image ? is_true_image(image, parameter.dimensions) : packed_buffer(image) != nullptr) return image;
    Shape shape = image.shape();
    Pitches packed;
    const Image own =
        wants_image
            ? Image(device, image.as(parameter.dimensions).shape(), {.true_texels = true})
            : image_of(device, {device.state().allocate(settle_pitches(packed, shape)), shape, Bytes(0), packed});
    if (own.tiles().size() != 1) {
        fail(ErrorKind::limit,
             "the parameter {} takes one OpenCL image, which cannot hold {}; a Kernel takes any picture",
             parameter.parameter.name, to_string(shape));
    }
    // An output too, since the kernel may leave pixels as they are.
    copy(image, own);
    return own;
}

using OwnedSampler = std::shared_ptr<std::remove_pointer_t<cl_sampler>>;

OwnedSampler make_sampler(const Device& device, const Sampler& sampler) {
    const bool repeats = sampler.border == Border::mirror || sampler.border == Border::wrap;
    if (sampler.border == Border::reflect || (repeats && !sampler.normalised_coordinates))
        fail(ErrorKind::argument, "OpenCL's samplers do not reflect, and mirror or wrap only normalised coordinates");
    constexpr std::array<cl_addressing_mode, 4> modes{CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                      CL_ADDRESS_MIRRORED_REPEAT, CL_ADDRESS_REPEAT};
    const cl_filter_mode filter = sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    return {create("make a sampler", clCreateSampler, device.context(), cl_bool{sampler.normalised_coordinates},
                   modes.at(static_cast<std::size_t>(sampler.border)), filter),
            clReleaseSampler};
}

/// They last as long as the device, since PoCL does not keep one alive for a launch that is still queued.
class Samplers {
public:
    explicit Samplers(DeviceState& /*device*/) {}

    const cl_sampler& get(const Device& device, const Sampler& sampler) {
        const std::lock_guard lock(mutex_);
        auto& [owned, handle] = made_[{sampler.linear, sampler.border, sampler.normalised_coordinates}];
        if (!owned) handle = (owned = make_sampler(device, sampler)).get();
        return handle;
    }

private:
    std::mutex mutex_;
    std::map<std::tuple<bool, Border, bool>, std::pair<OwnedSampler, cl_sampler>> made_;
};

/// The arguments of one launch.
class PlainCall {
public:
    explicit PlainCall(const Device& device) : device_(device) {}

    KernelArgument bind(const PlainParameter& parameter, const Argument& argument) {
        using enum PlainParameter::Kind;
        const std::string& name = parameter.parameter.name;
        if (parameter.kind == sampler) {
            const auto& wanted = held<Sampler>(argument, name, "a Sampler");
            return {static_cast<const void*>(&device_.state().kept<Samplers>().get(device_, wanted)),
                    sizeof(cl_sampler)};
        }
        if (parameter.kind == local) return {nullptr, held<LocalMemory>(argument, name, "a LocalMemory").bytes};
        const auto* given = std::get_if<Image>(std::get_if<Picture>(&argument.value()));
        if (given == nullptr && parameter.kind == image)
            fail(ErrorKind::argument, "the parameter {} takes an Image", name);
        if (given == nullptr || (parameter.kind == other && parameter.parameter.role == Role::value))
            return values_.emplace_back(device_, parameter.parameter, argument).get();
        check_on_device(*given, device_);
        const Image& own = images_.emplace_back(suited_to(parameter, *given));
        if (parameter.is_written && own.view() != given->view()) copies_back_.emplace_back(own, *given);
        return own.view().grid->tiles[0].memory;
    }

    void finish() const {
        for (const auto& [own, given] : copies_back_) copy(own, given);
        for (const BoundArgument& value : values_) value.finish(device_.state().queue());
    }

private:
    template <typename Value>
    static const Value& held(const Argument& argument, const std::string& name, const char* wanted) {
        const auto* value = std::get_if<Value>(&argument.value());
        if (value == nullptr) fail(ErrorKind::argument, "the parameter {} takes {}", name, wanted);
        return *value;
    }

    const Device& device_;
    std::deque<BoundArgument> values_;
    std::deque<Image> images_;
    std::vector<std::pair<Image, Image>> copies_back_;
};

}  // namespace

struct PlainKernel::State {
    Device device;
    std::string function{};
    std::vector<PlainParameter> parameters{};
    OwnedKernel kernel{};
    /// Guards the kernel's arguments.
    std::mutex mutex{};
};

PlainKernel::PlainKernel(const Device& device, const std::string& source, const std::string& function,
                         const std::map<std::string, std::string>& defines)
    : state_(new State{device}) {
    check_has_compiler(device);
    const KernelOptions options{.defines = defines};
    check_options(options);
    const std::string text = authors_text(options, without_byte_order_mark(source));
    const Program* program = nullptr;
    try {
        program = device.state().programs().get_generated(text, [&]() -> const std::string& { return text; });
    } catch (const BuildFailure& failure) {
        fail(ErrorKind::argument, "the source does not build: {}", failure.what());
    }
    const Outline outline(text);
    const Outline::Function& found = find_kernel(outline, function);
    state_->function = outline.tokens[found.name];
    const Tokens list = Tokens(outline.tokens).subspan(found.name + 2, found.body - found.name - 3);
    for (auto first = list.begin(); first != list.end();) {
        const auto end = std::find(first, list.end(), ",");
        if (end - first > 1) state_->parameters.push_back(read_plain_parameter({first, end}));
        first = end == list.end() ? end : end + 1;
    }
    state_->kernel.reset(create("make a kernel", clCreateKernel, program->built.get(), state_->function.c_str()));
}

void PlainKernel::run(Extent global, const std::vector<Argument>& arguments, std::optional<Extent> local) const {
    State& state = *state_;
    if (arguments.size() != state.parameters.size())
        fail(ErrorKind::argument, "{} takes {} arguments, not {}", state.function, state.parameters.size(),
             arguments.size());
    const std::array items{global.width, global.height, global.depth};
    const Extent group = local.value_or(Extent{1});
    const std::array group_items{group.width, group.height, group.depth};
    for (int axis = 0; axis < 3; ++axis) {
        if (group[axis] > 0 && global[axis] % group[axis] == 0) continue;
        fail(ErrorKind::argument, "{} work-items are no multiple of a work-group's {}", global[axis], group[axis]);
    }
    if (global.pixels() == 0) return;
    PlainCall call(state.device);
    std::vector<KernelArgument> bound;
    bound.reserve(arguments.size());
    for (std::size_t index = 0; index < arguments.size(); ++index)
        bound.push_back(call.bind(state.parameters[index], arguments[index]));
    std::unique_lock lock(state.mutex);
    for (cl_uint index = 0; index < bound.size(); ++index) {
        try {
            bound[index].set(state.kernel.get(), index);
        } catch (const Error& error) {
            fail(ErrorKind::argument, "the parameter {}: {}", state.parameters[index].parameter.name, error.what());
        }
    }
    const cl_uint axes = global.depth > 1 ? 3 : global.height > 1 ? 2 : 1;
    check(clEnqueueNDRangeKernel(state.device.state().queue().get(), state.kernel.get(), axes, nullptr, items.data(),
                                 local ? group_items.data() : nullptr, 0, nullptr, nullptr),
          "launch " + state.function);
    lock.unlock();
    call.finish();
}

}  // namespace pelwave
