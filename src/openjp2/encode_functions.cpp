#include "openjp2/compressor.hpp"

using namespace pelwave;
using namespace pelwave::openjp2;

opj_codec_t* opj_create_compress(OPJ_CODEC_FORMAT format) {
    return create_codec<Compressor>(format);
}

void opj_set_default_encoder_parameters(opj_cparameters_t* parameters) {
    if (parameters == nullptr) return;
    *parameters = {};
    parameters->numresolution = 6;
    parameters->cblockw_init = parameters->cblockh_init = 64;
    parameters->subsampling_dx = parameters->subsampling_dy = 1;
    parameters->roi_compno = parameters->decod_format = parameters->cod_format = -1;
}

/// It has no codec to report to, so it only marks the parameters, and `opj_setup_encoder` refuses them by name.
OPJ_BOOL opj_set_MCT(opj_cparameters_t* parameters, OPJ_FLOAT32* /*matrix*/, OPJ_INT32* /*dc_shift*/,
                     OPJ_UINT32 /*count*/) {
    if (parameters == nullptr) return OPJ_FALSE;
    parameters->tcp_mct = 2;
    return OPJ_TRUE;
}

OPJ_BOOL opj_setup_encoder(opj_codec_t* codec, opj_cparameters_t* parameters, opj_image_t* image) {
    return with_codec<Compressor>(
        codec, [&](Compressor& own) { own.set_up(given(parameters, "parameters"), given(image, "image")); });
}

OPJ_BOOL opj_encoder_set_extra_options(opj_codec_t* codec, const char* const* options) {
    return with_codec<Compressor>(codec, [&](Compressor& own) {
        for (const char* const* option = options; option != nullptr && *option != nullptr; ++option)
            own.set_option(*option);
    });
}

OPJ_BOOL opj_start_compress(opj_codec_t* codec, opj_image_t* image, opj_stream_t* /*stream*/) {
    return with_codec<Compressor>(codec, [&](Compressor& own) { own.start(given(image, "image")); });
}

OPJ_BOOL opj_encode(opj_codec_t* codec, opj_stream_t* stream) {
    return with_codec<Compressor>(codec, [&](Compressor& own) { own.encode(Stream::of(stream)); });
}

OPJ_BOOL opj_write_tile(opj_codec_t* codec, OPJ_UINT32 tile_index, OPJ_BYTE* data, OPJ_UINT32 data_size,
                        opj_stream_t* stream) {
    return with_codec<Compressor>(codec, [&](Compressor& own) {
        own.write_tile(Stream::of(stream), tile_index, {&given(data, "tile's data"), data_size});
    });
}

OPJ_BOOL opj_end_compress(opj_codec_t* codec, opj_stream_t* /*stream*/) {
    return with_codec<Compressor>(codec, [](const Compressor& own) { own.end(); });
}
