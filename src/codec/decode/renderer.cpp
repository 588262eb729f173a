#include "codec/decode/renderer.hpp"

#include <cmath>

#include "codec/colour/colour_table.hpp"

namespace pelwave::detail {

namespace {

Plane plane_at(const ChannelPlace& channel, const Rect& area) {
    return {channel.place.at(area.x0, area.y0), static_cast<std::int32_t>(channel.place.row_step),
            static_cast<std::int32_t>(channel.place.column_step), static_cast<std::uint32_t>(channel.sample_bytes)};
}

Sampling sampling_of(std::int64_t first_output, std::size_t step, int spacing, std::int64_t begin, std::int64_t end) {
    return {static_cast<std::int32_t>(first_output * static_cast<std::int64_t>(step) - begin * spacing),
            static_cast<std::int32_t>(step), spacing, static_cast<std::int32_t>(end - 1 - begin)};
}

FinishInput finish_input(const WindowJob& job, const OutputJob& output, const ChannelSource& source,
                         const ChannelInput& channel) {
    ComponentSize values = job.parameters().size.components[source.component];
    const Rect& window = output.windows[source.component];
    if (source.column >= 0) {
        const PaletteColumn& column = job.recipe.palette[source.column];
        values = {column.bits, column.is_signed, values.dx, values.dy};
    }
    const ValueKind integer = values.is_signed ? signed_value : unsigned_value;
    return {channel,
            sampling_of(output.areas[0].x0, job.spacing.width, values.dx, window.x0, window.x1),
            sampling_of(output.areas[0].y0, job.spacing.height, values.dy, window.y0, window.y1),
            !values.is_float()                         ? integer
            : values.bits == 16 && !source.widens_half ? half_value
                                                       : float_value,
            std::ldexp(1.0F, values.bits - 1),
            static_cast<float>(1 / (std::ldexp(1.0, values.bits) - 1))};
}

FinishJob finish_job(const WindowJob& job, const OutputJob& output, const ColourRecipe& recipe,
                     const std::vector<ChannelInput>& inputs) {
    FinishJob made{};
    for (std::size_t i = 0; i < inputs.size(); ++i)
        made.inputs[i] = finish_input(job, output, job.recipe.sources[i], inputs[i]);
    for (std::size_t i = 0; i < recipe.picks.size(); ++i)
        made.outputs[recipe.picks[i]] = plane_at(output.targets[i], output.areas[i]);
    made.width = static_cast<std::uint32_t>(output.areas[0].width());
    made.height = static_cast<std::uint32_t>(output.areas[0].height());
    made.has_alpha = recipe.alpha != Alpha::none ? 1 : 0;
    made.picture_number = output.buffer;
    made.opaque = recipe.output.is_float() ? 0 : std::ldexp(1.0F, recipe.output.bits) - 1;
    return made;
}

Launch sharing(std::size_t jobs, std::size_t pixels) {
    constexpr std::size_t group = 64;
    return {Extent{jobs, std::min<std::size_t>(divide_up(pixels, 4 * group), 16384)}, Extent{1, group}};
}

}  // namespace

Renderer::Renderer(DeviceState& device, std::span<const Item> items, RecentTable& recent)
    : program_(device.programs().get("codec/decode/render.cl")), distances_(device, items.size()) {
    std::vector<CopyJob> copies;
    std::vector<FinishJob> finish_jobs;
    for (const Item& item : items) {
        const OutputJob& output = item.output;
        const std::vector<ChannelInput> inputs = add_inputs(item);
        if (const auto& recipe = item.job.recipe.finish) {
            if (recent.recipe != recipe) {
                const ColourTable table = colour_table(*recipe);
                recent = {};
                recent = {recipe, table.steps, table.nodes.empty() ? nullptr : device.upload_table(table.nodes)};
            }
            const auto first = static_cast<std::uint32_t>(finish_jobs.size());
            shares_.push_back({true, first, first + 1, output.areas[0].extent().pixels(), recent.nodes});
            finish_jobs.emplace_back(finish_job(item.job, output, *recipe, inputs)).steps = recent.steps;
            continue;
        }
        const auto first = static_cast<std::uint32_t>(copies.size());
        Share& share = shares_.emplace_back(Share{false, first, first + static_cast<std::uint32_t>(inputs.size()), 0});
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            const Extent size = output.areas[index].extent();
            copies.push_back({inputs[index], plane_at(output.targets[index], output.areas[index]),
                              static_cast<std::uint32_t>(size.width), static_cast<std::uint32_t>(size.height),
                              static_cast<std::uint32_t>(output.buffer)});
            share.most_pixels = std::max(share.most_pixels, size.pixels());
        }
    }
    palettes_ = device.upload_table(entries_);
    if (!copies.empty()) copies_ = device.upload_table(copies);
    if (!finish_jobs.empty()) finish_jobs_ = device.upload_table(finish_jobs);
}

std::vector<ChannelInput> Renderer::add_inputs(const Item& item) {
    const auto& [job, output, planes] = item;
    std::vector<std::uint32_t> first_entries;
    for (const PaletteColumn& column : job.recipe.palette) {
        first_entries.push_back(static_cast<std::uint32_t>(entries_.size()));
        entries_.insert(entries_.end(), column.entries.begin(), column.entries.end());
    }
    std::vector<ChannelInput> inputs;
    for (const ChannelSource& source : job.recipe.sources) {
        ChannelInput& input = inputs.emplace_back();
        input.plane =
            plane_at({planes.components[source.component], size_of(planes.sample)}, output.windows[source.component]);
        const ComponentSize& component = job.parameters().size.components[source.component];
        input.is_signed = component.is_signed ? 1 : 0;
        input.widens_half = source.widens_half ? 1 : 0;
        if (component.table) add_table(input, component, job.parameters().defaults.components[source.component].coding);
        if (source.column < 0) continue;
        input.way = through_palette;
        input.first_entry = first_entries[source.column];
        input.entries = static_cast<std::uint32_t>(job.recipe.palette[source.column].entries.size());
    }
    return inputs;
}

void Renderer::add_table(ChannelInput& input, const ComponentSize& component, const ComponentCoding& coding) {
    const NonlinearTable& table = component.table.value();
    const int bits = component.bits_before_table(coding.reversible);
    input.way = through_nonlinearity;
    input.first_entry = entries_.size();
    input.entries = table.points.size();
    input.table_bits = component.bits;
    // The ends of the table are fractions of the samples' range.
    const double per_range = (input.entries - 1.0) * UINT32_MAX / (table.last - table.first);
    input.table_scale = static_cast<float>(std::ldexp(per_range, -bits));
    input.table_start = static_cast<float>(per_range * (0.5 - static_cast<double>(table.first) / UINT32_MAX));
    for (const std::uint32_t point : table.points) entries_.push_back(point - (1U << (component.bits - 1)));
}

void Renderer::enqueue(Queue& queue, const Buffer& planes, const std::vector<PictureBuffer>& targets) {
    distances_.update(queue, targets);
    const Buffer distances = distances_.table_or(palettes_);
    for (int first = 0, end = 0; first < std::ssize(shares_); first = end) {
        const Share& share = shares_[first];
        const std::size_t leader = distances_.leader_of(first);
        std::size_t pixels = 0;
        for (; end < std::ssize(shares_) && distances_.leader_of(end) == leader &&
               shares_[end].finishes == share.finishes && shares_[end].colour_table == share.colour_table;
             ++end) {
            pixels = std::max(pixels, shares_[end].most_pixels);
        }
        const Launch size = sharing(shares_[end - 1].end_job - share.first_job, pixels);
        const auto& [memory, start] = targets[leader];
        if (share.finishes) {
            queue.launch("finish colours", {program_, "finish_colours"}, size,
                         {finish_jobs_, share.first_job, planes, palettes_,
                          share.colour_table ? share.colour_table : finish_jobs_, memory, start, distances});
        } else {
            queue.launch("palette and order", {program_, "copy_channels"}, size,
                         {copies_, share.first_job, planes, palettes_, memory, start, distances});
        }
    }
}

}  // namespace pelwave::detail
