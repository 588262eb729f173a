#include <fmt/core.h>

#include "pipeline.hpp"

namespace pelwave::cli {

void transcode(const Settings& settings, const Files& files, const SequenceOptions& sequence,
               const std::string& coder) {
    const std::string usual = coder == "mq" ? ".jp2" : ".jph";
    const Destination destination(files, sequence.to, {.folder = usual, .pipe = usual});
    EncodeOptions form;
    const std::string& e = destination.extension();
    form.coder = e == ".jph" || e == ".jhc" || coder == "ht" ? BlockCoder::ht : BlockCoder::mq;
    form.container = e == ".jph" || e == ".jp2" ? Container::jph : Container::bare;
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
            struct CountingSink final : Sink {
                CountingSink(Sink& to, std::uint64_t& total) : sink(to), bytes(total) {}
                void write(ByteSpan more) override {
                    sink.write(more);
                    bytes += more.size();
                }
                Sink& sink;
                std::uint64_t& bytes;
            } sink(*sinks[0], made.coded_bytes);
            made.input_warnings = pelwave::transcode(device, *source, sink, options);
        };
        return product;
    };
    run_pipeline(settings, files.input, destination, sequence, conversion);
}

}  // namespace pelwave::cli
