#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/dicom/dicom_content.hpp"
#include "io/rows.hpp"
#include "io/sources.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// A smaller file is read whole.
constexpr std::uint64_t least_unloaded_bytes = 4 << 20;

/// Nothing unless it has just so many finite numbers.
template <std::size_t Count>
std::optional<std::array<double, Count>> numbers_in(std::string_view text) {
    std::array<double, Count> numbers{};
    for (double& number : numbers) {
        text.remove_prefix(std::min(text.find_first_not_of(" +\\"), text.size()));
        const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (problem != std::errc() || !std::isfinite(number)) return std::nullopt;
        text.remove_prefix(end - text.data());
    }
    return text.find_first_not_of(' ') == text.npos ? std::optional(numbers) : std::nullopt;
}

std::optional<double> number_in(std::string_view text) {
    const auto numbers = numbers_in<1>(text);
    return numbers ? std::optional((*numbers)[0]) : std::nullopt;
}

int count_in(dicom::Dataset& dataset, dicom::Tag tag, int otherwise = 0) {
    return static_cast<int>(std::clamp<double>(number_in(dataset.text(tag)).value_or(otherwise), 0, INT32_MAX));
}

DicomCoding coding_of(std::string_view syntax) {
    using namespace dicom;
    if (syntax == implicit_little_endian || syntax == explicit_little_endian || syntax == explicit_big_endian)
        return DicomCoding::uncompressed;
    if (syntax == jpeg2000_lossless || syntax == jpeg2000) return DicomCoding::part1;
    return syntax == htj2k_lossless || syntax == htj2k_rpcl || syntax == htj2k ? DicomCoding::ht : DicomCoding::other;
}

std::string foreign_coding_name(const std::string& syntax) {
    constexpr std::string_view family = "1.2.840.10008.1.2.4.";
    if (syntax == "1.2.840.10008.1.2.5") return "RLE";
    const double number = syntax.starts_with(family) ? number_in(syntax.substr(family.size())).value_or(0) : 0;
    if (number >= 50 && number <= 70) return "JPEG";
    if (number == 80 || number == 81) return "JPEG-LS";
    if (number == 92 || number == 93) return "JPEG 2000 Part 2";
    if (number >= 100 && number < 109) return "MPEG";
    return number >= 110 && number <= 112 ? "JPEG XL" : "an unknown way";
}

std::size_t tiles_in_slide(const DicomHeader& header) {
    return divide_up(header.slide->width, header.extent.width) * divide_up(header.slide->height, header.extent.height);
}

DicomHeader read_header(dicom::Dataset& dataset) {
    const auto size = [&](dicom::Tag tag) { return static_cast<std::size_t>(count_in(dataset, tag)); };
    DicomHeader header{.transfer_syntax = dataset.text(dicom::transfer_syntax_uid),
                       .sop_class = dataset.text(dicom::sop_class_uid),
                       .modality = dataset.text(dicom::modality),
                       .series = dataset.text(dicom::series_instance_uid),
                       .photometric = dataset.text(dicom::photometric_interpretation),
                       .extent = {size(dicom::columns), size(dicom::rows)},
                       .frames = std::max<std::size_t>(size(dicom::number_of_frames), 1),
                       .samples = count_in(dataset, dicom::samples_per_pixel, 1),
                       .bits_allocated = count_in(dataset, dicom::bits_allocated),
                       .is_signed = count_in(dataset, dicom::pixel_representation) == 1};
    header.bits_stored = count_in(dataset, dicom::bits_stored, header.bits_allocated);
    if (dataset.text(dicom::dimension_organization_type) != "TILED_FULL" || header.extent.pixels() == 0) return header;
    header.slide = {size(dicom::total_pixel_matrix_columns), size(dicom::total_pixel_matrix_rows)};
    // A slide that goes on in other files is only frames.
    if (header.slide->pixels() == 0 || header.frames % tiles_in_slide(header) != 0) header.slide.reset();
    return header;
}

Metadata metadata_of(dicom::Dataset& dataset, const DicomHeader& header) {
    const std::string& photometric = header.photometric;
    Metadata metadata;
    if (header.samples == 1) metadata.colour_space = ColourSpace::grey;
    if (header.samples != 3) return metadata;
    metadata.colour_space = photometric.starts_with("YBR_FULL") ? ColourSpace::sycc : ColourSpace::rgb;
    metadata.icc_profile = dataset.bytes(dicom::icc_profile);
    if (metadata.icc_profile.empty())
        metadata.icc_profile = dataset.bytes(dicom::icc_profile, {{dicom::optical_path_sequence}});
    return metadata;
}

void check_frame_index(std::size_t index, std::size_t count) {
    if (index >= count)
        fail(ErrorKind::argument, "there is no frame {}: the file has {}, counted from 0", index, count);
}

std::shared_ptr<const Source> without_open_file(const std::filesystem::path& path) {
    const FileSource file(path);
    if (file.size() < least_unloaded_bytes) return std::make_shared<OwnedSource>(file);
    return std::make_shared<ClosedFile>(path, file.size());
}

}  // namespace

bool is_dicom(const Source& source) {
    using namespace std::string_view_literals;
    std::array<char, dicom::preamble_bytes + 4> bytes{};
    read_or_zeros(source, 0, {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()});
    const std::string_view start(bytes.data(), bytes.size());
    // Without a preamble, a file starts with one of the first elements of group 2 or 8.
    constexpr std::array first_elements{"\2\0\0\0UL"sv,   "\2\0\1\0OB"sv, "\2\0\x10\0UI"sv, "\x08\0\0\0\4\0"sv,
                                        "\x08\0\0\0UL"sv, "\x08\0\5\0"sv, "\x08\0\x08\0"sv};
    return start.ends_with("DICM") ||
           std::ranges::any_of(first_elements, [&](std::string_view element) { return start.starts_with(element); });
}

std::shared_ptr<const Source> DicomContent::frame_bytes(std::size_t index) const {
    if (index + 1 >= pixels.frame_starts.size()) fail(ErrorKind::cut_short, "cut short: the frame is missing");
    const auto fragments =
        std::span(pixels.ranges)
            .subspan(pixels.frame_starts[index], pixels.frame_starts[index + 1] - pixels.frame_starts[index]);
    std::size_t size = 0;
    for (const ByteRange& fragment : fragments) size += fragment.size();
    if (fragments.size() == 1 && (!source->memory().empty() || size >= least_unloaded_bytes))
        return std::make_shared<SourcePart>(source, fragments[0].begin, size);
    const auto joined = std::make_shared<OwnedSource>(size);
    std::span rest = joined->bytes();
    for (const ByteRange& fragment : fragments) {
        if (fragment.size() > 0) source->read(fragment.begin, rest.first(fragment.size()));
        rest = rest.subspan(fragment.size());
    }
    return joined;
}

DicomFile::DicomFile(const std::filesystem::path& path, const ReaderOptions& options)
    : DicomFile(without_open_file(path), options) {}

DicomFile::DicomFile(std::shared_ptr<const Source> source, const ReaderOptions& options)
    : content_(std::make_shared<DicomContent>()) {
    if (!source || !is_dicom(*source))
        fail(ErrorKind::unsupported, "not DICOM: it has no DICM after a preamble, nor a first element");
    if (source->memory().empty() && source->size() < least_unloaded_bytes)
        source = std::make_shared<OwnedSource>(*source);
    DicomContent& content = *content_;
    content.source = std::move(source);
    content.dataset = dicom::read_dataset(*content.source);
    dicom::Dataset& dataset = *content.dataset;
    DicomHeader& header = content.header = read_header(dataset);
    content.pixels =
        dicom::read_pixel_data(*content.source, dataset.end(), header.transfer_syntax, header.frames, options.partial);
    if (content.pixels.ranges.empty()) {
        // Pictures of floats have an element of their own.
        if (header.extent.pixels() > 0 && header.bits_allocated > 0 && header.bits_allocated < 32)
            fail(ErrorKind::cut_short, "cut short: it describes a picture, but ends without its Pixel Data");
        header.frames = 0;
        return;
    }
    header.coding = coding_of(header.transfer_syntax);
    if (content.pixels.is_encapsulated == (header.coding == DicomCoding::uncompressed)) {
        fail(ErrorKind::corrupt, "corrupt DICOM: its Pixel Data is not stored as its transfer syntax ({}) says",
             header.transfer_syntax);
    }
    header.warnings = content.pixels.warnings;
    if (const std::size_t found = content.pixels.frame_starts.size() - 1;
        header.is_jpeg2000() && found != header.frames) {
        const std::string cause = fmt::format("it states {} frames, but its Pixel Data has {}", header.frames, found);
        if (!options.partial) fail(ErrorKind::corrupt, "corrupt DICOM: {}", cause);
        header.warnings.push_back(cause);
        if (!header.slide) header.frames = std::min(header.frames, found);
    }
    content.high_bit = count_in(dataset, dicom::high_bit, header.bits_stored - 1);
    content.is_planar = header.samples > 1 && count_in(dataset, dicom::planar_configuration) == 1;
    content.options = options;
    content.options.labels = std::make_shared<ContainerLabels>(metadata_of(dataset, header), header.is_signed);
}

const DicomHeader& DicomFile::header() const {
    return content_->header;
}

DicomPlacement DicomFile::placement(std::size_t frame) const {
    using namespace dicom;
    check_frame_index(frame, header().frames);
    const std::lock_guard lock(content_->mutex);
    Dataset& dataset = *content_->dataset;
    // An enhanced file keeps these in functional groups, for each frame or for all.
    const auto text = [&](Tag tag, Tag group) {
        std::string found = dataset.text(tag, {{per_frame_functional_groups, frame}, {group}});
        if (found.empty()) found = dataset.text(tag, {{shared_functional_groups}, {group}});
        return found.empty() ? dataset.text(tag) : found;
    };
    const std::optional<double> between = number_in(text(spacing_between_slices, pixel_measures_sequence));
    return {numbers_in<3>(text(image_position, plane_position_sequence)),
            numbers_in<6>(text(image_orientation, plane_orientation_sequence)),
            numbers_in<2>(text(pixel_spacing, pixel_measures_sequence)),
            between ? std::abs(*between) : number_in(text(slice_thickness, pixel_measures_sequence)),
            number_in(dataset.text(instance_number)).value_or(0),
            number_in(text(rescale_slope, pixel_value_transformation_sequence)).value_or(1),
            number_in(text(rescale_intercept, pixel_value_transformation_sequence)).value_or(0)};
}

Shape DicomFile::frame_shape() const {
    const DicomHeader& own = header();
    if (own.coding == DicomCoding::no_pixels) fail(ErrorKind::unsupported, "this DICOM file has no Pixel Data");
    if (own.coding == DicomCoding::other) {
        fail(ErrorKind::unsupported,
             "its pixels are compressed in {} ({}), which pelwave does not read (GDCM or DCMTK can "
             "decompress it)",
             foreign_coding_name(own.transfer_syntax), own.transfer_syntax);
    }
    if (own.extent.pixels() == 0 || own.samples == 0 || own.bits_stored == 0 || own.bits_stored > own.bits_allocated) {
        fail(ErrorKind::corrupt, "corrupt DICOM: a frame of {}x{} with {} samples of {} bits in {}", own.extent.width,
             own.extent.height, own.samples, own.bits_stored, own.bits_allocated);
    }
    const bool is_stored_bit_by_bit = own.bits_allocated == 1 && own.is_jpeg2000();
    if ((own.bits_allocated != 8 && own.bits_allocated != 16 && own.bits_allocated != 32 && !is_stored_bit_by_bit) ||
        own.samples > 4) {
        fail(ErrorKind::unsupported, "DICOM pixels of {} samples with {} bits allocated are not supported", own.samples,
             own.bits_allocated);
    }
    const SampleType type = Format::integer(own.bits_allocated, own.is_signed).type();
    return {own.extent, Format(type, own.samples, own.bits_stored)};
}

Reader DicomFile::frame(std::size_t index) const {
    if (!header().is_jpeg2000()) {
        (void)frame_shape();
        fail(ErrorKind::argument, "the pixels are uncompressed, and not JPEG 2000");
    }
    check_frame_index(index, header().frames);
    return Reader(content_->frame_bytes(index), content_->options);
}

DicomSamples DicomFile::samples(std::size_t index) const {
    Shape shape = frame_shape();
    const DicomHeader& own = header();
    if (own.is_jpeg2000()) fail(ErrorKind::argument, "the pixels are JPEG 2000, and must be decoded");
    check_frame_index(index, own.frames);
    const bool is_swapped = own.transfer_syntax == dicom::explicit_big_endian && content_->pixels.is_in_words;
    if (own.photometric.ends_with("_422") || own.photometric.ends_with("_420"))
        fail(ErrorKind::unsupported, "uncompressed {} is not supported, since its chroma is subsampled",
             own.photometric);
    if (content_->high_bit != own.bits_stored - 1 || (is_swapped && own.bits_allocated != 16)) {
        fail(ErrorKind::unsupported, "{} bits that end at bit {} of {}{} are not supported", own.bits_stored,
             content_->high_bit, own.bits_allocated, is_swapped ? ", in big-endian words," : "");
    }
    if (content_->is_planar) shape = {shape.extent, Format(shape.format.type(), 1, own.bits_stored), own.samples};
    const ByteRange& value = content_->pixels.ranges[0];
    const std::size_t bytes = shape.packed_bytes();
    if (value.size() / bytes < (content_->options.partial ? index + 1 : own.frames)) {
        fail(ErrorKind::cut_short, "cut short: its Pixel Data has {} bytes, for {} frames of {}", value.size(),
             own.frames, bytes);
    }
    std::shared_ptr<const Source> frame =
        std::make_shared<SourcePart>(content_->source, value.begin + index * bytes, bytes);
    if (frame->memory().empty() || is_swapped) {
        const auto copy = std::make_shared<OwnedSource>(*frame);
        if (is_swapped) swap_bytes(copy->bytes(), 2);
        frame = copy;
    }
    return {HostView(std::as_bytes(frame->memory()), shape), frame};
}

std::size_t DicomFile::picture_count() const {
    const DicomHeader& own = header();
    return own.slide && own.is_jpeg2000() ? own.frames / tiles_in_slide(own) : own.frames;
}

Reader DicomFile::picture(std::size_t index) const {
    const DicomHeader& own = header();
    if (!own.slide || !own.is_jpeg2000()) return frame(index);
    check_frame_index(index, picture_count());
    const auto read_tile = [content = content_, first = index * tiles_in_slide(own)](std::size_t tile) {
        const std::shared_ptr<const Source> frame = content->frame_bytes(first + tile);
        std::vector<std::uint8_t> bytes(frame->size());
        frame->read(0, bytes);
        return bytes;
    };
    TiledPicture slide{.levels = {{*own.slide, own.extent, read_tile}},
                       .metadata = content_->options.labels->metadata,
                       .file_format = "DICOM",
                       .bytes = content_->source->size()};
    if (const auto spacing = placement(0).pixel_spacing; spacing && std::ranges::min(*spacing) > 0)
        slide.metadata.resolution = {1000 / (*spacing)[1], 1000 / (*spacing)[0]};
    return Reader(std::move(slide), content_->options);
}

}  // namespace pelwave
