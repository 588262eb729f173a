#include "support/exr_header.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "colour/primaries.hpp"
#include "support/fail.hpp"
#include "support/lost_names.hpp"

namespace pelwave::detail {

bool is_exr(const Source& source) {
    std::array<std::uint8_t, exr_signature.size()> start{};
    read_or_zeros(source, 0, start);
    return std::ranges::equal(start, as_byte_span(exr_signature));
}

namespace exr {

namespace {

constexpr std::size_t longest_name = 255, most_attributes = 1 << 18, most_channels = 16384;

/// For a component that is neither a colour nor alpha. Files sort their channels by name, and these stay in order.
std::string plain_channel_name(std::size_t component) {
    return fmt::format("C{:05}", component);
}

std::string read_name(ByteReader& in) {
    std::string name;
    for (std::uint8_t letter = in.byte(); letter != 0; letter = in.byte()) {
        if (name.size() == longest_name) fail(ErrorKind::corrupt, "corrupt OpenEXR: a name has no end");
        name += static_cast<char>(letter);
    }
    return name;
}

double float_at(std::string_view bytes, std::size_t index) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(number_at(bytes, 4 * index)));
}

std::vector<Channel> channels_in(std::string_view list) {
    constexpr std::size_t field_bytes = 16;
    std::vector<Channel> channels;
    while (!list.empty() && list[0] != '\0') {
        const std::string name(list.substr(0, list.find('\0')));
        list.remove_prefix(std::min(name.size() + 1, list.size()));
        const std::uint64_t type = number_at(list, 0);
        if (list.size() < field_bytes || type > 2)
            fail(ErrorKind::corrupt, "corrupt OpenEXR: its channels are damaged");
        if (number_at(list, 8) != 1 || number_at(list, 12) != 1) {
            fail(ErrorKind::unsupported,
                 "OpenEXR with subsampled channels, such as luminance and chroma, is not supported (oiiotool makes "
                 "RGB of it)");
        }
        if (channels.size() == most_channels)
            fail(ErrorKind::limit, "a picture has at most {} components", most_channels);
        channels.push_back({name, std::array{SampleType::u32, SampleType::f16, SampleType::f32}.at(type)});
        list.remove_prefix(field_bytes);
    }
    if (channels.empty()) fail(ErrorKind::corrupt, "corrupt OpenEXR: it has no channels");
    std::ranges::sort(channels, {}, &Channel::name);
    if (std::ranges::adjacent_find(channels, {}, &Channel::name) != channels.end())
        fail(ErrorKind::corrupt, "corrupt OpenEXR: two channels have one name");
    return channels;
}

void order_channels(Picture& picture) {
    const auto name_of = [&](int channel) { return picture.channels[channel].name; };
    std::vector<int> others(picture.channels.size());
    std::iota(others.begin(), others.end(), 0);
    const auto take = [&](const char* name, std::vector<int>& into) {
        const auto found = std::ranges::find(others, name, name_of);
        if (found == others.end()) return;
        into.push_back(*found);
        others.erase(found);
    };
    std::vector<int>& order = picture.order;
    std::vector<int> alpha;
    if (others.size() > 1) take("A", alpha);
    for (const char* name : {"R", "G", "B"}) take(name, order);
    if (order.empty()) take("Y", order);
    const bool is_grey = order.size() == 1 && name_of(order[0]) == "Y";
    const bool has_colours = order.size() == 3 || is_grey;
    if (has_colours) order.insert(order.end(), alpha.begin(), alpha.end());
    std::size_t first_named = has_colours ? order.size() : 0;
    order.insert(order.end(), others.begin(), others.end());
    picture.metadata.colour_space = is_grey || order.size() == 1 ? ColourSpace::grey
                                    : has_colours                ? ColourSpace::rgb
                                                                 : ColourSpace::other;
    while (first_named < order.size() && name_of(order[first_named]) == plain_channel_name(first_named)) ++first_named;
    const bool loses_names = first_named < order.size();
    if (!has_colours) order.insert(order.end(), alpha.begin(), alpha.end());
    if (!alpha.empty()) picture.metadata.alpha = Alpha::premultiplied;
    if (!loses_names) return;
    std::vector<std::string> names(order.size());
    std::ranges::transform(order, names.begin(), name_of);
    picture.header_warnings.push_back("the channels' names are not carried over; their order is " + listed(names));
}

void choose_type(Picture& picture) {
    std::set<SampleType> types;
    for (const Channel& channel : picture.channels) types.insert(channel.type);
    if (types.size() > 1 && types.contains(SampleType::u32)) {
        fail(ErrorKind::unsupported,
             "OpenEXR with channels of both integers and floats is not supported (oiiotool can pick channels)");
    }
    if (types.size() > 1) picture.warnings.emplace_back("the half channels are widened to the 32 bits of the others");
    picture.type = types.size() > 1 ? SampleType::f32 : *types.begin();
}

/// The format's samples are linear light.
bool describe_colour(const std::string& stated, Metadata& metadata) {
    Chromaticities white_first{};
    for (std::size_t index = 0; index < white_first.size(); ++index)
        white_first[index] = float_at(stated, (index + 6) % 8);
    const std::optional<ColourPrimaries> primaries = primaries_at(white_first);
    if (!primaries || metadata.colour_space == ColourSpace::other) return primaries == ColourPrimaries::bt709;
    metadata.colour = ColourDescription{*primaries, TransferCurve::linear};
    return true;
}

void read_attributes(const Part& part, Picture& picture) {
    // These say how the samples are stored, or name only the writer.
    std::set<std::string> no_loss{
        "channels",  "chunkCount", "compression", "dataWindow", "displayWindow", "dwaCompressionLevel",
        "lineOrder", "preview",    "tiles",       "type",       "version",       "Software",
        "software",  "writer"};
    const std::string centre = part.value("screenWindowCenter", "v2f");
    if (float_at(centre, 0) == 0 && float_at(centre, 1) == 0) no_loss.insert("screenWindowCenter");
    if (float_at(part.value("screenWindowWidth", "float"), 0) == 1) no_loss.insert("screenWindowWidth");
    const double aspect = float_at(part.value("pixelAspectRatio", "float"), 0);
    const double across = float_at(part.value("xDensity", "float"), 0) / metres_per_inch;
    if (std::isnormal(across * aspect) && across > 0 && aspect > 0) {
        picture.metadata.resolution = Resolution{across, across * aspect};
        no_loss.insert("xDensity");
    }
    if (aspect == 1 || picture.metadata.resolution) no_loss.insert("pixelAspectRatio");
    if (describe_colour(part.value("chromaticities", "chromaticities"), picture.metadata))
        no_loss.insert("chromaticities");

    LostNames lost;
    const std::string window = part.value("dataWindow", "box2i");
    if (window != part.value("displayWindow", "box2i") || number_at(window, 0, 8) != 0)
        lost.add("the place of the pixels in the display window");
    for (const Attribute& attribute : part.attributes) {
        if (!no_loss.contains(attribute.name)) lost.add(attribute.name);
    }
    lost.warn(picture.header_warnings);
}

}  // namespace

std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t count) {
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < count && offset + index < bytes.size(); ++index)
        value |= std::uint64_t{static_cast<std::uint8_t>(bytes[offset + index])} << 8 * index;
    return value;
}

std::string Part::value(std::string_view name, std::string_view type) const {
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    if (found == attributes.end() || found->type != type) return {};
    return ByteReader(*source_, found->value, "an attribute").text(found->value.size());
}

Picture Part::picture() const {
    if (value("type", "string").starts_with("deep"))
        fail(ErrorKind::unsupported, "deep OpenEXR is not supported (oiiotool can flatten it)");
    Picture picture;
    picture.channels = channels_in(value("channels", "chlist"));
    order_channels(picture);
    choose_type(picture);
    read_attributes(*this, picture);
    picture.warnings.insert(picture.warnings.end(), picture.header_warnings.begin(), picture.header_warnings.end());
    return picture;
}

File::File(const Source& source) {
    ByteReader in(source, {0, source.size()}, "the OpenEXR header");
    version = number_at(in.text(8), 4);
    std::size_t count = 0;
    // A header ends with an empty name, and a list of them with an empty header.
    do {
        std::vector<Attribute> attributes;
        for (std::string name = read_name(in); !name.empty(); name = read_name(in)) {
            std::string type = read_name(in);
            const std::uint64_t size = number_at(in.text(4), 0);
            if (size > in.left()) {
                fail(ErrorKind::cut_short, "cut short: an attribute claims {} bytes of an OpenEXR file of {}", size,
                     source.size());
            }
            if (++count > most_attributes)
                fail(ErrorKind::limit, "an OpenEXR file has at most {} attributes", most_attributes);
            attributes.push_back({std::move(name), std::move(type), in.take(size)});
        }
        if (attributes.empty()) break;
        parts.emplace_back(source, std::move(attributes));
    } while ((version & multi_part) != 0);
    if (parts.empty()) fail(ErrorKind::corrupt, "corrupt OpenEXR: its header is empty");
    end = in.position();
}

std::vector<std::string> channel_names(std::size_t components, const Metadata& metadata) {
    std::vector<std::string> names;
    if (metadata.colour_space == ColourSpace::rgb) names = {"R", "G", "B"};
    if (metadata.colour_space == ColourSpace::grey) names = {"Y"};
    const std::size_t alpha_place = names.empty() ? components - 1 : names.size();
    while (names.size() < components) names.push_back(plain_channel_name(names.size()));
    if (metadata.alpha != Alpha::none) names[alpha_place] = "A";
    return names;
}

}  // namespace exr

}  // namespace pelwave::detail
