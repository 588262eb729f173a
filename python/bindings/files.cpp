#include "bindings.hpp"

namespace pelwave::python {

namespace {

nb::tuple describe_component(const ComponentInfo& component) {
    return nb::make_tuple(size_tuple(component.extent), component.bits, component.is_signed, component.is_float,
                          size_tuple(component.subsampling));
}

nb::tuple describe_box(const BoxInfo& box) {
    return nb::make_tuple(text(box.type), box.offset, box.bytes, box.depth, text(box.text));
}

nb::dict describe_metadata(const Metadata& metadata) {
    const auto as_bytes = [](const std::vector<std::uint8_t>& bytes) { return nb::bytes(bytes.data(), bytes.size()); };
    nb::dict fields;
    fields["colour_space"] = name_of(metadata.colour_space);
    fields["icc_profile"] = as_bytes(metadata.icc_profile);
    fields["alpha"] = name_of(metadata.alpha);
    if (metadata.resolution) fields["resolution"] = nb::make_tuple(metadata.resolution->x, metadata.resolution->y);
    fields["xmp"] = text(metadata.xmp);
    fields["exif"] = as_bytes(metadata.exif);
    fields["geotiff"] = as_bytes(metadata.geotiff);
    return fields;
}

}  // namespace

nb::dict describe_file(const FileInfo& file) {
    nb::dict fields;
    fields["container"] = name_of(file.container);
    fields["bytes"] = file.bytes;
    fields["size"] = size_tuple(file.extent);
    fields["origin"] = nb::make_tuple(file.origin.x, file.origin.y);
    fields["components"] = list_of(file.components, describe_component);
    fields["channels"] = list_of(file.channels, describe_component);
    fields["palette_entries"] = file.palette_entries;
    fields["colour_space"] = text(file.colour_space);
    fields["metadata"] = describe_metadata(file.metadata);
    fields["brand"] = text(file.brand);
    fields["boxes"] = list_of(file.boxes, describe_box);
    fields["capabilities"] = file.capabilities;
    fields["tile"] = size_tuple(file.tile);
    fields["tiles"] = file.tiles;
    fields["tile_parts"] = file.tile_parts;
    fields["coder"] = name_of(file.coder);
    fields["reversible"] = file.reversible;
    fields["colour_transform"] = file.colour_transform;
    fields["levels"] = file.levels;
    fields["layers"] = file.layers;
    fields["order"] = name_of(file.order);
    fields["block"] = size_tuple(file.block);
    fields["block_style"] = static_cast<int>(file.block_style);
    fields["precincts"] = list_of(file.precincts, size_tuple);
    fields["sop"] = file.sop;
    fields["eph"] = file.eph;
    fields["tlm"] = file.tlm;
    fields["plt"] = file.plt;
    fields["comments"] = texts(file.comments);
    fields["warnings"] = texts(file.warnings);
    return fields;
}

namespace {

nb::dict read_info(nb::handle file, const nb::dict& given, bool as_decoded) {
    Loans loans;
    const auto source = loans.source(file);
    const DecodeOptions options = decode_options(given);
    return describe_file([&] {
        const nb::gil_scoped_release release;
        return as_decoded ? decoded_info(*source, options) : inspect(*source, options.limits);
    }());
}

struct MemorySink final : Sink {
    void write(ByteSpan more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }

    std::vector<std::uint8_t> bytes;
};

/// Returns the new file, unless it goes to a path, and the warnings.
nb::tuple transcode_file(const Held<Device>& device, nb::handle file, const nb::dict& given) {
    Loans loans;
    const auto source = loans.source(file);
    TranscodeOptions options;
    std::optional<std::filesystem::path> path;
    Keywords(given)
        .take("path", path)
        .take("coder", options.coder)
        .take("in_boxes", options.in_boxes)
        .take("limits", options.limits);
    MemorySink memory;
    const std::vector<std::string> warnings = on_device([&] {
        if (!path) return transcode(*device, *source, memory, options);
        FileSink sink(*path);
        std::vector<std::string> lines = transcode(*device, *source, sink, options);
        sink.commit();
        return lines;
    });
    return nb::make_tuple(nb::bytes(memory.bytes.data(), memory.bytes.size()), texts(warnings));
}

void write_file(nb::handle given_path, nb::handle content) {
    Loans loans;
    const auto path = value_of<std::filesystem::path>("the output", given_path);
    const ByteSpan bytes = loans.bytes(content);
    const nb::gil_scoped_release release;
    FileSink sink(path);
    sink.write(bytes);
    sink.commit();
}

nb::bytes read_file(nb::handle path) {
    const FileSource file(value_of<std::filesystem::path>("a file", path));
    auto bytes = nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(file.size())));
    if (!bytes.is_valid()) throw nb::python_error();
    auto* const data = reinterpret_cast<std::uint8_t*>(PyBytes_AsString(bytes.ptr()));
    {
        const nb::gil_scoped_release release;
        file.read(0, {data, file.size()});
    }
    return bytes;
}

}  // namespace

void bind_files(nb::module_& module) {
    module.def("info", read_info);
    module.def("transcode", transcode_file);
    module.def("read_file", read_file);
    module.def("write_file", write_file);
}

}  // namespace pelwave::python
