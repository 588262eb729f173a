/* Writes a small sRGB preview of any JPEG 2000 file: thumbnail IN OUT.jp2 */

#include <stdio.h>
#include <stdlib.h>

#include <pelwave/pelwave.h>

static void check(PelwaveStatus status) {
    if (status == PELWAVE_OK) return;
    fprintf(stderr, "%s\n", pelwave_error_message());
    exit(1);
}

/* Only the resolutions that are needed are read and decoded. */
static uint32_t reduction_to(uint32_t side, const PelwaveReader* reader) {
    const PelwaveInfo* info = NULL;
    check(pelwave_info(reader, NULL, &info));
    const uint32_t most = info->codings != NULL ? info->codings[0]->resolutions - 1 : 0;
    uint32_t reduce = 0;
    while (reduce < most && (info->width >> reduce > side || info->height >> reduce > side)) ++reduce;
    pelwave_info_free(info);
    return reduce;
}

int main(int argc, char** argv) {
    if (argc != 3) {
        fputs("usage: thumbnail IN OUT.jp2\n", stderr);
        return 2;
    }
    PelwaveContext* context = NULL;
    check(pelwave_open(NULL, &context));
    PelwaveReader* reader = NULL;
    check(pelwave_reader_open(&(PelwaveInput){.size = sizeof(PelwaveInput), .path = argv[1]}, &reader));

    const PelwaveSelection small = {.size = sizeof small, .reduce = reduction_to(256, reader), .colours = PELWAVE_SRGB};
    const PelwaveInfo* info = NULL;
    check(pelwave_info(reader, &small, &info));
    const PelwavePlane pixels = {.data = calloc((size_t)info->width * info->height, info->channel_count),
                                 .width = info->width,
                                 .height = info->height,
                                 .channels = info->channel_count};
    PelwaveDecodeJob decode = {
        .size = sizeof decode, .reader = reader, .selection = &small, .planes = &pixels, .plane_count = 1};
    check(pelwave_decode(context, &decode, 1, NULL));

    const PelwaveEncodeOptions jp2 = {
        .size = sizeof jp2, .coder = PELWAVE_CODER_PART1, .format = PELWAVE_FORMAT_BOXES, .quality = 85};
    const PelwaveOutput output = {.size = sizeof output, .path = argv[2]};
    PelwaveEncodeJob encode = {.size = sizeof encode, .planes = &pixels, .plane_count = 1, .output = &output};
    check(pelwave_encode(context, &jp2, &encode, 1, NULL));
    printf("%ux%u on %s\n", pixels.width, pixels.height, pelwave_last_device());

    free(pixels.data);
    pelwave_info_free(info);
    pelwave_reader_close(reader);
    pelwave_close(context);
    return 0;
}
