#include <fmt/core.h>

#include "coded_form.hpp"
#include "pipeline.hpp"

namespace pelwave::cli {

namespace {

struct CountingSink final : Sink {
    CountingSink(Sink& to, std::uint64_t& total) : sink(to), bytes(total) {}
    void write(ByteSpan more) override {
        sink.write(more);
        bytes += more.size();
    }

    Sink& sink;
    std::uint64_t& bytes;
};

}  // namespace

void transcode(const Settings& settings, const Files& files, const SequenceOptions& sequence,
               const std::string& coder) {
    EncodeOptions form;
    const Destination destination = coded_destination(files, sequence.to, coder, form);
    const TranscodeOptions options{form.coder, form.container != Container::bare, settings.limits};

    Conversion conversion;
    conversion.reading.coded = true;
    conversion.extensions = coded_extensions;
    conversion.convert = [&](const Frame& frame, Workbench& bench) {
        const FileInfo file = decoded_info(*frame.bytes, {.colours = Colours::components, .limits = settings.limits});
        Product product{.files = {{}},
                        .picture = fmt::format("{}x{}, {} to {}", file.extent.width, file.extent.height,
                                               to_string(file.coder), to_string(options.coder))};
        product.stream = [&options, source = frame.bytes, device = bench.station().device](
                             Product& made, const std::vector<Sink*>& sinks) {
            CountingSink sink(*sinks[0], made.coded_bytes);
            made.input_warnings = pelwave::transcode(device, *source, sink, options);
        };
        return product;
    };
    run_pipeline(settings, files.input, destination, sequence, conversion);
}

}  // namespace pelwave::cli
