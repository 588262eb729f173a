#include "openjp2/decompressor.hpp"

using namespace pelwave;
using namespace pelwave::openjp2;

opj_codec_t* opj_create_decompress(OPJ_CODEC_FORMAT format) {
    return create_codec<Decompressor>(format);
}

void opj_set_default_decoder_parameters(opj_dparameters_t* parameters) {
    if (parameters == nullptr) return;
    *parameters = {};
    parameters->decod_format = parameters->cod_format = -1;
}

OPJ_BOOL opj_setup_decoder(opj_codec_t* codec, opj_dparameters_t* parameters) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) { own.set_up(given(parameters, "parameters")); });
}

OPJ_BOOL opj_decoder_set_strict_mode(opj_codec_t* codec, OPJ_BOOL strict) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) { own.set_strict(strict != OPJ_FALSE); });
}

OPJ_BOOL opj_read_header(opj_stream_t* stream, opj_codec_t* codec, opj_image_t** image) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) {
        given(image, "place for the image") = nullptr;
        *image = own.read_header(Stream::of(stream)).release();
    });
}

OPJ_BOOL opj_set_decoded_components(opj_codec_t* codec, OPJ_UINT32 numcomps, const OPJ_UINT32* comps_indices,
                                    OPJ_BOOL apply_color_transforms) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) {
        if (apply_color_transforms != OPJ_FALSE)
            fail(ErrorKind::unsupported, "chosen components come without colour transforms");
        own.set_components({numcomps == 0 ? nullptr : &given(comps_indices, "list of components"), numcomps});
    });
}

OPJ_BOOL opj_set_decoded_resolution_factor(opj_codec_t* codec, OPJ_UINT32 res_factor) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) { own.set_reduce(res_factor); });
}

OPJ_BOOL opj_set_decode_area(opj_codec_t* codec, opj_image_t* image, OPJ_INT32 start_x, OPJ_INT32 start_y,
                             OPJ_INT32 end_x, OPJ_INT32 end_y) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) {
        own.set_decode_area(given(image, "image"), {start_x, start_y, end_x, end_y});
    });
}

OPJ_BOOL opj_decode(opj_codec_t* decompressor, opj_stream_t* stream, opj_image_t* image) {
    return with_codec<Decompressor>(decompressor,
                                    [&](Decompressor& own) { own.decode(Stream::of(stream), given(image, "image")); });
}

OPJ_BOOL opj_get_decoded_tile(opj_codec_t* codec, opj_stream_t* stream, opj_image_t* image, OPJ_UINT32 tile_index) {
    return with_codec<Decompressor>(
        codec, [&](Decompressor& own) { own.decode_tile(Stream::of(stream), given(image, "image"), tile_index); });
}

OPJ_BOOL opj_read_tile_header(opj_codec_t* codec, opj_stream_t* /*stream*/, OPJ_UINT32* tile_index,
                              OPJ_UINT32* data_size, OPJ_INT32* tile_x0, OPJ_INT32* tile_y0, OPJ_INT32* tile_x1,
                              OPJ_INT32* tile_y1, OPJ_UINT32* nb_comps, OPJ_BOOL* should_go_on) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) {
        const auto header = own.next_tile();
        given(should_go_on, "place for the answer") = header ? OPJ_TRUE : OPJ_FALSE;
        if (!header) return;
        given(tile_index, "place for the index") = header->index;
        given(data_size, "place for the size") = header->bytes;
        given(tile_x0, "place for x0") = header->area.x0;
        given(tile_y0, "place for y0") = header->area.y0;
        given(tile_x1, "place for x1") = header->area.x1;
        given(tile_y1, "place for y1") = header->area.y1;
        given(nb_comps, "place for the count") = own.file().info().component_count;
    });
}

OPJ_BOOL opj_decode_tile_data(opj_codec_t* codec, OPJ_UINT32 tile_index, OPJ_BYTE* data, OPJ_UINT32 data_size,
                              opj_stream_t* stream) {
    return with_codec<Decompressor>(codec, [&](Decompressor& own) {
        own.decode_tile_data(Stream::of(stream), tile_index, {data, data == nullptr ? 0 : data_size});
    });
}

/// The boxes after the codestream were read with the header.
OPJ_BOOL opj_end_decompress(opj_codec_t* codec, opj_stream_t* stream) {
    return with_codec<Decompressor>(codec, [&](Decompressor&) { Stream::of(stream); });
}
