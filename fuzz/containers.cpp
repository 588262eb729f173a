// A libFuzzer target for JPEG 2000 in TIFF, OpenEXR and MXF, and for DICOM. Any input may give an Error, and nothing
// worse.
#include <pelwave/dicom.hpp>
#include <pelwave/mxf.hpp>

#include "io/dicom/dicom_content.hpp"
#include "read_codestream.hpp"

namespace {

using namespace pelwave;

/// Without a pool each buffer has its exact size.
const Device& host() {
    static const Device device = Device::host({.memory_budget = 64 << 20, .pool_bytes = 0});
    return device;
}

void decode(const Reader& reader, const DecodeOptions& options) {
    const Selection selection = selection_of(options);
    // Tiny tiles would pass the limit of samples, and take long.
    if (reader.header().tiles > 64) return;
    (void)reader.info(selection);
    (void)Decoder(host()).run({reader, selection, NewPlanes()});
}

void read_dicom(const std::shared_ptr<const Source>& source, const DecodeOptions& options) {
    const DicomFile file(source, {options.partial, options.limits});
    detail::DicomContent& content = file.content();
    (void)content.dataset->head({});
    (void)content.dataset->tail(content.pixels.end);
    const std::size_t last = file.picture_count() - 1;
    (void)file.placement(last);
    if (file.header().is_jpeg2000()) return decode(file.picture(last), options);
    const DicomSamples samples = file.samples(last);
    fuzz::require(samples.view.shape().packed_bytes() <= source->size());
    (void)upload(host(), samples.view);
}

void read_track(const std::shared_ptr<const Source>& source, const DecodeOptions& options) {
    const MxfTrack track(source, {options.partial, options.limits});
    fuzz::require(track.header().frames > 0 && track.header().frames < source->size());
    decode(track.frame(track.header().frames - 1, host()), options);
    (void)track.check_profile();
}

}  // namespace

/// The last three bytes choose the options.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
    if (count < 3) return 0;
    const ByteSpan input(bytes, count);
    DecodeOptions options = fuzz::options_from(input.last(3));
    options.limits.samples = 1 << 16;
    const auto source = std::make_shared<MemorySource>(input.first(count - 3));
    try {
        if (is_dicom(*source)) {
            read_dicom(source, options);
        } else if (is_mxf(*source)) {
            read_track(source, options);
        } else {
            const Reader reader(source, {options.partial, options.limits});
            decode(reader.page(reader.page_count() - 1), options);
        }
    } catch (const Error& error) {
        fuzz::require(error.kind() != ErrorKind::file);
    }
    return 0;
}
