#include <pelwave/y4m.hpp>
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

nb::tuple describe_mapping(const ChannelMapping& mapping) {
    return nb::make_tuple(mapping.component, list_of(mapping.palette));
}

}  // namespace

void add_profile(nb::dict& fields, const ProfileCheck& check) {
    fields["profile"] = text(check.profile);
    fields["broken_rules"] = texts(check.broken_rules);
}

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
    fields["is_truncated"] = file.is_truncated;
    fields["mapping"] = list_of(file.mapping, describe_mapping);
    fields["file_format"] = text(file.file_format);
    fields["pyramid"] = list_of(file.pyramid, size_tuple);
    fields["pages"] = file.pages;
    return fields;
}

namespace {

nb::dict read_info(nb::handle file, const nb::dict& given, bool as_decoded) {
    Loans loans;
    const auto source = loans.source(file);
    const DecodeOptions options = decode_options(given);
    const FileInfo info = [&] {
        const WithoutGil release;
        return as_decoded ? decoded_info(*source, options) : inspect(*source, options.limits, options.partial);
    }();
    nb::dict fields = describe_file(info);
    if (as_decoded) return fields;
    const Ratio rate = find_video_comment(info.comments).value_or(VideoTags()).rate;
    add_profile(fields, check_profile(info, rate.is_known() ? std::optional(rate.value()) : std::nullopt));
    return fields;
}

/// Returns the warnings.
nb::list write_file(nb::handle given_path, nb::handle content) {
    Loans loans;
    const auto path = value_of<std::filesystem::path>("the output", given_path);
    const ByteSpan bytes = loans.bytes(content);
    return texts([&] {
        const WithoutGil release;
        FileSink sink(path);
        sink.write(bytes);
        sink.commit();
        return sink.warnings();
    }());
}

nb::bytes read_file(nb::handle path) {
    const FileSource file(value_of<std::filesystem::path>("a file", path));
    auto bytes = nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(file.size())));
    if (!bytes.is_valid()) throw nb::python_error();
    auto* const data = reinterpret_cast<std::uint8_t*>(PyBytes_AsString(bytes.ptr()));
    {
        const WithoutGil release;
        file.read(0, {data, file.size()});
    }
    return bytes;
}

}  // namespace

void bind_files(nb::module_& module) {
    module.def("info", read_info);
    module.def("read_file", read_file);
    module.def("write_file", write_file);
}

}  // namespace pelwave::python
