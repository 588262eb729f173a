/* The ABI of libpelwave_c.so.1 on 64-bit Linux. If this no longer compiles and links, old programs would break.
   Add what a new minor version brings, and never change a line. */

#include <pelwave/pelwave.h>

#define FIELD(name, offset, bytes) \
    _Static_assert(offsetof(STRUCT, name) == (offset) && sizeof(((STRUCT*)0)->name) == (bytes), #name);
/* A new field must start at or after this, since old programs may have left the padding unset. */
#define ENDS(bytes) _Static_assert(sizeof(STRUCT) == (bytes), "list the new fields");
#define FIXED(bytes) _Static_assert(sizeof(STRUCT) == (bytes), "this struct must never grow");
#define VALUE(name, number) _Static_assert(PELWAVE_##name == (number), #name);

/* NOLINTBEGIN(bugprone-sizeof-expression) */
/* clang-format off */
#define STRUCT PelwaveSettings
FIELD(size, 0, 8) FIELD(device, 8, 8) FIELD(memory_budget, 16, 8) FIELD(on_warning, 24, 8) FIELD(user, 32, 8)
ENDS(40)
#undef STRUCT

#define STRUCT PelwaveInput
FIELD(size, 0, 8) FIELD(path, 8, 8) FIELD(bytes, 16, 8) FIELD(read, 24, 8) FIELD(user, 32, 8) FIELD(length, 40, 8)
FIELD(read_ahead, 48, 8) FIELD(flags, 56, 4) FIELD(page, 60, 4)
ENDS(64)
#undef STRUCT

#define STRUCT PelwaveSelection
FIELD(size, 0, 8) FIELD(x, 8, 4) FIELD(y, 12, 4) FIELD(width, 16, 4) FIELD(height, 20, 4) FIELD(reduce, 24, 4)
FIELD(layers, 28, 4) FIELD(colours, 32, 4) FIELD(channel_count, 36, 4) FIELD(channels, 40, 8)
ENDS(48)
#undef STRUCT

#define STRUCT PelwaveSize
FIELD(width, 0, 4) FIELD(height, 4, 4)
FIXED(8)
#undef STRUCT

#define STRUCT PelwaveChannel
FIELD(width, 0, 4) FIELD(height, 4, 4) FIELD(dx, 8, 4) FIELD(dy, 12, 4) FIELD(bits, 16, 4) FIELD(type, 20, 4)
ENDS(24)
#undef STRUCT

#define STRUCT PelwaveCoding
FIELD(resolutions, 0, 4) FIELD(block, 4, 8) FIELD(block_style, 12, 4) FIELD(reversible, 16, 4)
FIELD(quantisation_style, 20, 4) FIELD(guard_bits, 24, 4) FIELD(roi_shift, 28, 4) FIELD(precincts, 32, 8)
FIELD(steps, 40, 8)
ENDS(48)
#undef STRUCT

#define STRUCT PelwaveBox
FIELD(type, 0, 8) FIELD(offset, 8, 8) FIELD(length, 16, 8) FIELD(depth, 24, 4)
ENDS(32)
#undef STRUCT

#define STRUCT PelwaveInfo
FIELD(width, 0, 4) FIELD(height, 4, 4) FIELD(channel_count, 8, 4) FIELD(component_count, 12, 4) FIELD(channels, 16, 8)
FIELD(components, 24, 8) FIELD(codings, 32, 8) FIELD(x0, 40, 4) FIELD(y0, 44, 4) FIELD(tile_x0, 48, 4)
FIELD(tile_y0, 52, 4) FIELD(tile, 56, 8) FIELD(format, 64, 4) FIELD(coder, 68, 4) FIELD(order, 72, 4)
FIELD(layers, 76, 4) FIELD(flags, 80, 4) FIELD(capabilities, 84, 4) FIELD(page_count, 88, 4) FIELD(colour_space, 92, 4)
FIELD(alpha, 96, 4) FIELD(icc_profile, 104, 8) FIELD(icc_profile_length, 112, 8) FIELD(boxes, 120, 8)
FIELD(comments, 128, 8) FIELD(warnings, 136, 8)
ENDS(144)
#undef STRUCT

#define STRUCT PelwavePlane
FIELD(data, 0, 8) FIELD(stride, 8, 8) FIELD(width, 16, 4) FIELD(height, 20, 4) FIELD(type, 24, 4) FIELD(channels, 28, 4)
FIELD(bits, 32, 4) FIELD(dx, 36, 2) FIELD(dy, 38, 2)
FIXED(40)
#undef STRUCT

#define STRUCT PelwaveMonitor
FIELD(size, 0, 8) FIELD(on_message, 8, 8) FIELD(on_progress, 16, 8) FIELD(user, 24, 8) FIELD(cancel, 32, 8)
ENDS(40)
#undef STRUCT

#define STRUCT PelwaveDecodeJob
FIELD(size, 0, 8) FIELD(reader, 8, 8) FIELD(selection, 16, 8) FIELD(planes, 24, 8) FIELD(plane_count, 32, 4)
FIELD(status, 36, 4)
ENDS(40)
#undef STRUCT

#define STRUCT PelwaveOutput
FIELD(size, 0, 8) FIELD(path, 8, 8) FIELD(write, 16, 8) FIELD(user, 24, 8)
ENDS(32)
#undef STRUCT

#define STRUCT PelwaveLayer
FIELD(bpp, 0, 8) FIELD(psnr, 8, 8)
FIXED(16)
#undef STRUCT

#define STRUCT PelwaveEncodeOptions
FIELD(size, 0, 8) FIELD(profile, 8, 8) FIELD(coder, 16, 4) FIELD(format, 20, 4) FIELD(quality, 24, 4)
FIELD(flags, 28, 4) FIELD(step, 32, 8) FIELD(bytes, 40, 8) FIELD(psnr, 48, 8) FIELD(fps, 56, 8) FIELD(layers, 64, 8)
FIELD(layer_count, 72, 4) FIELD(resolutions, 76, 4) FIELD(block, 80, 8) FIELD(tile, 88, 8) FIELD(precincts, 96, 8)
FIELD(precinct_count, 104, 4) FIELD(block_style, 108, 4) FIELD(order, 112, 4) FIELD(tile_parts, 116, 4)
FIELD(x0, 120, 4) FIELD(y0, 124, 4) FIELD(tile_x0, 128, 4) FIELD(tile_y0, 132, 4) FIELD(guard_bits, 136, 4)
FIELD(capabilities, 140, 4) FIELD(comment, 144, 8)
ENDS(152)
#undef STRUCT

#define STRUCT PelwaveEncodeJob
FIELD(size, 0, 8) FIELD(planes, 8, 8) FIELD(plane_count, 16, 4) FIELD(status, 20, 4) FIELD(output, 24, 8)
FIELD(width, 32, 4) FIELD(height, 36, 4) FIELD(colour_space, 40, 4) FIELD(alpha, 44, 4) FIELD(icc_profile, 48, 8)
FIELD(icc_profile_length, 56, 8)
ENDS(64)
#undef STRUCT

#define STRUCT PelwaveTranscodeOptions
FIELD(size, 0, 8) FIELD(coder, 8, 4) FIELD(format, 12, 4)
ENDS(16)
#undef STRUCT

#define STRUCT PelwaveTranscodeJob
FIELD(size, 0, 8) FIELD(reader, 8, 8) FIELD(output, 16, 8) FIELD(status, 24, 4) FIELD(reserved, 28, 4)
ENDS(32)
#undef STRUCT

VALUE(OK, 0) VALUE(ERROR_ARGUMENT, 1) VALUE(ERROR_UNSUPPORTED, 2) VALUE(ERROR_CORRUPT, 3) VALUE(ERROR_TRUNCATED, 4)
VALUE(ERROR_LIMIT, 5) VALUE(ERROR_MEMORY, 6) VALUE(ERROR_DEVICE, 7) VALUE(ERROR_FILE, 8) VALUE(ERROR_CANCELLED, 9)
VALUE(INPUT_PARTIAL, 1) VALUE(INPUT_SKIP_COLOUR_TRANSFORM, 2) VALUE(INPUT_SKIP_LATER_TILES, 4)
VALUE(CHANNELS, 0) VALUE(COMPONENTS, 1) VALUE(SRGB, 2)
VALUE(FORMAT_DEFAULT, 0) VALUE(FORMAT_CODESTREAM, 1) VALUE(FORMAT_BOXES, 2) VALUE(FORMAT_TILES, 3)
VALUE(CODER_DEFAULT, 0) VALUE(CODER_HT, 1) VALUE(CODER_PART1, 2) VALUE(CODER_MIXED, 3)
VALUE(ORDER_DEFAULT, 0) VALUE(LRCP, 1) VALUE(RLCP, 2) VALUE(RPCL, 3) VALUE(PCRL, 4) VALUE(CPRL, 5)
VALUE(SPACE_UNKNOWN, 0) VALUE(SPACE_GREY, 1) VALUE(SPACE_RGB, 2) VALUE(SPACE_SYCC, 3) VALUE(SPACE_CMYK, 4)
VALUE(SPACE_OTHER, 5) VALUE(SPACE_LAB, 6)
VALUE(ALPHA_NONE, 0) VALUE(ALPHA_STRAIGHT, 1) VALUE(ALPHA_PREMULTIPLIED, 2)
VALUE(SOP, 1) VALUE(EPH, 2) VALUE(TLM, 4) VALUE(PLT, 8) VALUE(NO_COLOUR_TRANSFORM, 16) VALUE(REVERSIBLE, 32)
VALUE(VISUAL, 64) VALUE(ALLOW_OVERSHOOT, 128)
VALUE(U8, 0) VALUE(I8, 1) VALUE(U16, 2) VALUE(I16, 3) VALUE(U32, 4) VALUE(I32, 5) VALUE(F16, 6) VALUE(F32, 7)
VALUE(PARTS_DEFAULT, 0) VALUE(PARTS_BY_RESOLUTION, 1) VALUE(PARTS_BY_LAYER, 2) VALUE(PARTS_BY_COMPONENT, 3)
    /* clang-format on */
    /* NOLINTEND(bugprone-sizeof-expression) */

    const char* (*const frozen_version)(void) = pelwave_version;
uint32_t (*const frozen_abi_version)(void) = pelwave_abi_version;
const char* (*const frozen_error_message)(void) = pelwave_error_message;
PelwaveStatus (*const frozen_open)(const PelwaveSettings*, PelwaveContext**) = pelwave_open;
void (*const frozen_close)(PelwaveContext*) = pelwave_close;
void (*const frozen_wait)(PelwaveContext*) = pelwave_wait;
const char* (*const frozen_last_device)(void) = pelwave_last_device;
PelwaveStatus (*const frozen_reader_open)(const PelwaveInput*, PelwaveReader**) = pelwave_reader_open;
void (*const frozen_reader_close)(PelwaveReader*) = pelwave_reader_close;
PelwaveStatus (*const frozen_info)(const PelwaveReader*, const PelwaveSelection*, const PelwaveInfo**) = pelwave_info;
void (*const frozen_info_free)(const PelwaveInfo*) = pelwave_info_free;
PelwaveStatus (*const frozen_cancel_create)(PelwaveCancel**) = pelwave_cancel_create;
void (*const frozen_cancel_request)(PelwaveCancel*) = pelwave_cancel_request;
void (*const frozen_cancel_free)(PelwaveCancel*) = pelwave_cancel_free;
PelwaveStatus (*const frozen_decode)(PelwaveContext*, PelwaveDecodeJob*, size_t,
                                     const PelwaveMonitor*) = pelwave_decode;
PelwaveStatus (*const frozen_encode)(PelwaveContext*, const PelwaveEncodeOptions*, PelwaveEncodeJob*, size_t,
                                     const PelwaveMonitor*) = pelwave_encode;
PelwaveStatus (*const frozen_transcode)(PelwaveContext*, const PelwaveTranscodeOptions*, PelwaveTranscodeJob*, size_t,
                                        const PelwaveMonitor*) = pelwave_transcode;

int main(void) {
    return frozen_abi_version() >> 16 == 1 ? 0 : 1;
}
