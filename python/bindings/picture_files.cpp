#include <pelwave/picture_file.hpp>

#include "bindings.hpp"

namespace pelwave::python {

namespace {

/// `make_array` gets the fields of a layout, and gives a picture to fill.
nb::tuple read_picture_file(nb::handle file, const nb::dict& given, nb::handle make_array) {
    std::size_t page = 0;
    PictureReadOptions options;
    Keywords(given).take("page", page).take("partial", options.partial);
    Loans loans;
    const auto source = loans.source(file);
    const auto [reader, pages] =
        on_device([&] { return std::pair(open_picture(*source, page, options), page_count(*source)); });
    const nb::object picture = call_python(make_array, nb::make_tuple(describe(reader->shape())));
    on_device([&own = *reader, rows = loans.writable_view(picture)] { own.read_rows(rows); });
    return nb::make_tuple(describe_metadata(reader->metadata()), pages, texts(reader->warnings()));
}

/// Returns the warnings.
nb::list write_picture_file(nb::handle given_path, nb::handle picture, const nb::dict& given) {
    PictureWriteOptions options;
    Keywords(given).take("jpeg_quality", options.jpeg_quality).take("unpacked", options.unpacked);
    const auto path = value_of<std::filesystem::path>("the output", given_path);
    const Metadata metadata = metadata_from(given);
    Loans loans;
    return texts(on_device([&, pixels = loans.view(picture)] {
        const PictureForm form = picture_form(path);
        std::vector<std::string> warnings = check_writable(pixels.shape(), form, metadata, options);
        FileSink sink(path);
        write_picture(pixels, form, sink, metadata, options);
        sink.commit();
        std::ranges::copy(sink.warnings(), std::back_inserter(warnings));
        return warnings;
    }));
}

}  // namespace

void bind_picture_files(nb::module_& module) {
    module.def("read_picture", read_picture_file);
    module.def("write_picture", write_picture_file);
}

}  // namespace pelwave::python
