#include "codec/transcode/kept_boxes.hpp"

#include <utility>

#include "codestream/channels.hpp"
#include "support/fail.hpp"
#include "support/spill_file.hpp"

namespace pelwave::detail {

namespace {

/// JPIP's indices hold places in the old codestream.
bool is_index(const BoxInfo& box) {
    return box.type == "cidx" || box.type == "fidx" || box.type == "iptr";
}

void write_box_header(std::string_view type, std::uint64_t content_bytes, Sink& sink) {
    const bool is_long = content_bytes + 8 > UINT32_MAX;
    ByteVector header;
    put_number(header, is_long ? 1 : content_bytes + 8, 4);
    header.insert(header.end(), type.begin(), type.end());
    if (is_long) put_number(header, content_bytes + 16, 8);
    sink.write(header);
}

}  // namespace

std::vector<std::string> check_container(const OpenFile& file, Container container) {
    const FileStructure& structure = file.structure;
    if (container != Container::bare) {
        if (std::ranges::none_of(structure.boxes, is_index)) return {};
        return {"the boxes that index the old codestream are dropped"};
    }
    if (channels_of(structure, file.main).sources != channels_of({}, file.main).sources) {
        fail(ErrorKind::unsupported,
             "the file's palette or order of channels needs its boxes; name the output .jph or .jp2");
    }
    if (structure.container == Container::bare) return {};
    const std::string lost = to_string(structure.metadata);
    return {fmt::format("a bare codestream drops the boxes, with the colour space{}{}; .jp2 and .jph keep them",
                        lost.empty() ? "" : ", ", lost)};
}

void write_in_boxes(const OpenFile& file, Container container, std::uint64_t codestream_bytes, Sink& sink,
                    const std::function<void()>& write_codestream) {
    if (file.structure.container == Container::bare) {
        ByteVector boxes;
        const std::shared_ptr<const ContainerLabels>& labels = file.options.labels;
        put_boxes(boxes, file.size(), container,
                  labels && labels->metadata.colour ? labels->metadata : colours_of_codestream(file.main));
        set_codestream_length(boxes, boxes.size(), codestream_bytes);
        sink.write(boxes);
        return write_codestream();
    }
    bool has_codestream = false;
    for (const BoxInfo& box : file.structure.boxes) {
        if (box.depth > 0 || is_index(box)) continue;
        if (box.type == "ftyp") {
            const std::string brand = container == Container::jph ? "jph " : "jp2 ";
            write_box_header(box.type, 12, sink);
            sink.write(as_byte_span(fmt::format("{0}{1}{0}", brand, std::string(4, '\0'))));
        } else if (box.type == "jp2c" && !std::exchange(has_codestream, true)) {
            write_box_header(box.type, codestream_bytes, sink);
            write_codestream();
        } else {
            copy_bytes(file.source, {box.offset, box.offset + std::min(box.bytes, file.source.size() - box.offset)},
                       sink);
        }
    }
}

}  // namespace pelwave::detail
