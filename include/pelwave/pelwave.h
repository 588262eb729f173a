/**
 * \file
 * JPEG 2000 and HTJ2K from C99, or from any language that can call C. Link with pelwave_c.
 *
 * **Structs that you fill** start with `size`. Zero them, and set that to their `sizeof`: 0 is the default of every
 * other field. Later versions only add fields at the end, so a program runs with any newer library. An older library
 * refuses a field that it does not know, unless it is 0.
 *
 * **Structs that the library makes** may grow too, so never copy or allocate one.
 *
 * **Errors.** A function that can fail returns a PelwaveStatus, and pelwave_error_message() names the cause.
 *
 * **Threads.** Every handle is thread-safe, until it is closed. A child process may go on using the handles of its
 * parent, on the CPU.
 */
#ifndef PELWAVE_PELWAVE_H
#define PELWAVE_PELWAVE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/** The soname's number. It changes only if old programs would break. */
#define PELWAVE_ABI_MAJOR 1
/** It rises when functions, fields or values are added. */
#define PELWAVE_ABI_MINOR 0

/** The release, such as "0.1.0". */
const char* pelwave_version(void);
/** Of the library that is loaded: the major number times 65536, plus the minor one. */
uint32_t pelwave_abi_version(void);

typedef enum PelwaveStatus {
    PELWAVE_OK = 0,
    PELWAVE_ERROR_ARGUMENT = 1,    /**< The call makes no sense. */
    PELWAVE_ERROR_UNSUPPORTED = 2, /**< The input is foreign, or uses a feature that pelwave lacks. */
    PELWAVE_ERROR_CORRUPT = 3,     /**< The input breaks the rules of its format. */
    PELWAVE_ERROR_TRUNCATED = 4,   /**< The input ends early. */
    PELWAVE_ERROR_LIMIT = 5,       /**< The input is past a stated limit. */
    PELWAVE_ERROR_MEMORY = 6,
    PELWAVE_ERROR_DEVICE = 7,
    PELWAVE_ERROR_FILE = 8, /**< A file or a callback could not read or write. */
    PELWAVE_ERROR_CANCELLED = 9
} PelwaveStatus;

/** One line about this thread's last failure. It lasts until the next. */
const char* pelwave_error_message(void);

/** \name Contexts
 * @{ */

/** The devices, with their buffers. Keep one for the whole program: concurrent calls share their kernel launches. */
typedef struct PelwaveContext PelwaveContext;

typedef struct PelwaveSettings {
    size_t size;
    /**
     * "host" for the CPU, an OpenCL device's index, or a part of its name. By default it is $PELWAVE_DEVICE, or else
     * "auto", which starts the GPU's driver only once the work has proved worth it.
     */
    const char* device;
    /** The most device memory to hold at once, in bytes. */
    uint64_t memory_budget;
    /** Hears of trouble with a device that was worked around, on any thread. */
    void (*on_warning)(void* user, const char* text);
    void* user;
} PelwaveSettings;

/** `settings` may be NULL. */
PelwaveStatus pelwave_open(const PelwaveSettings* settings, PelwaveContext** context);
/** Takes NULL too, as every function that closes or frees does. */
void pelwave_close(PelwaveContext* context);
/** Waits for a GPU driver that is starting. A program that never closes its context calls this before it exits. */
void pelwave_wait(PelwaveContext* context);
/** The name of the device that ran this thread's last jobs. It lasts until the next. */
const char* pelwave_last_device(void);

/** @}
 * \name Reading headers
 * @{ */

/** An open file: JP2, JPH, a raw codestream, or TIFF or OpenEXR with JPEG 2000 tiles. It needs no device. */
typedef struct PelwaveReader PelwaveReader;

/** Flags of PelwaveInput. */
enum PelwaveInputFlags {
    /** A truncated file gives what it has, with a warning in place of an error. */
    PELWAVE_INPUT_PARTIAL = 1,
    /** Leaves out the inverse RCT or ICT. */
    PELWAVE_INPUT_SKIP_COLOUR_TRANSFORM = 2,
    /** For a file that is opened anew for each tile: the first request does not look for damage after its tiles. */
    PELWAVE_INPUT_SKIP_LATER_TILES = 4
};

/** Set one of `path`, `bytes` and `read`. */
typedef struct PelwaveInput {
    size_t size;
    const char* path;
    /** They are not copied, and must outlive the reader. */
    const void* bytes;
    /**
     * Fills all of `target` and returns 0, or else fails. One thread calls it at a time: the caller's, except in a
     * call with several jobs.
     */
    int (*read)(void* user, uint64_t offset, void* target, size_t count);
    void* user;
    /** Of `bytes`, or of what `read` can give. */
    uint64_t length;
    /** The least that `read` is asked for; by default 64 KiB. */
    size_t read_ahead;
    uint32_t flags;
    /** Which picture of a TIFF or OpenEXR file, from 0. */
    uint32_t page;
} PelwaveInput;

/** Parses the boxes and the main header. */
PelwaveStatus pelwave_reader_open(const PelwaveInput* input, PelwaveReader** reader);
void pelwave_reader_close(PelwaveReader* reader);

typedef enum PelwaveColours {
    PELWAVE_CHANNELS = 0,   /**< Through any palette, with the colours first and then alpha. */
    PELWAVE_COMPONENTS = 1, /**< As the codestream has them. */
    PELWAVE_SRGB = 2        /**< Converted to 8-bit sRGB, with alpha if the file has it. */
} PelwaveColours;

/** What to decode. Wherever one is taken, NULL stands for the whole picture. */
typedef struct PelwaveSelection {
    size_t size;
    /** A region, in pixels of the full size from the top left corner. All zeros are the whole picture. */
    uint32_t x, y, width, height;
    /** Halves both sides so many times. */
    uint32_t reduce;
    /** The most quality layers to decode. */
    uint32_t layers;
    PelwaveColours colours;
    /** Those to keep of what `colours` gives, in this order. */
    uint32_t channel_count;
    const uint32_t* channels;
} PelwaveSelection;

typedef enum PelwaveFormat {
    PELWAVE_FORMAT_DEFAULT = 0,    /**< For writing: the profile's format, or else a raw codestream. */
    PELWAVE_FORMAT_CODESTREAM = 1, /**< Raw, without boxes. */
    PELWAVE_FORMAT_BOXES = 2,      /**< JP2 for Part 1, and JPH for HTJ2K. */
    PELWAVE_FORMAT_TILES = 3       /**< For reading: TIFF or OpenEXR, with a codestream for each tile. */
} PelwaveFormat;

typedef enum PelwaveCoder {
    PELWAVE_CODER_DEFAULT = 0, /**< For writing: the profile's coder, or else HT. */
    PELWAVE_CODER_HT = 1,
    PELWAVE_CODER_PART1 = 2,
    PELWAVE_CODER_MIXED = 3 /**< For reading. */
} PelwaveCoder;

typedef enum PelwaveOrder {
    PELWAVE_ORDER_DEFAULT = 0, /**< For writing: the profile's progression order, or else RPCL. */
    PELWAVE_LRCP = 1,
    PELWAVE_RLCP = 2,
    PELWAVE_RPCL = 3,
    PELWAVE_PCRL = 4,
    PELWAVE_CPRL = 5
} PelwaveOrder;

typedef enum PelwaveColourSpace {
    PELWAVE_SPACE_UNKNOWN = 0,
    PELWAVE_SPACE_GREY = 1,
    PELWAVE_SPACE_RGB = 2,
    PELWAVE_SPACE_SYCC = 3,
    PELWAVE_SPACE_CMYK = 4,
    PELWAVE_SPACE_OTHER = 5,
    PELWAVE_SPACE_LAB = 6
} PelwaveColourSpace;

/** Whether the channel after the colours is their opacity. */
typedef enum PelwaveAlpha {
    PELWAVE_ALPHA_NONE = 0,
    PELWAVE_ALPHA_STRAIGHT = 1,
    PELWAVE_ALPHA_PREMULTIPLIED = 2
} PelwaveAlpha;

/** Flags for what a codestream has. */
enum PelwaveCodingFlags {
    PELWAVE_SOP = 1,
    PELWAVE_EPH = 2,
    PELWAVE_TLM = 4,
    /** For writing. */
    PELWAVE_PLT = 8,
    /** The first three components do not go through the RCT or ICT. */
    PELWAVE_NO_COLOUR_TRANSFORM = 16,
    /** For writing Part 1 to a target: cuts the passes of the 5/3 wavelet, and not the 9/7. */
    PELWAVE_REVERSIBLE = 32,
    /** For writing under a cap: spends the bytes where the eye sees errors most. */
    PELWAVE_VISUAL = 64,
    /** For writing: a target of bytes that the headers alone pass is a warning, and not an error. */
    PELWAVE_ALLOW_OVERSHOOT = 128
};

typedef enum PelwaveSampleType {
    PELWAVE_U8 = 0,
    PELWAVE_I8 = 1,
    PELWAVE_U16 = 2,
    PELWAVE_I16 = 3,
    PELWAVE_U32 = 4,
    PELWAVE_I32 = 5,
    PELWAVE_F16 = 6,
    PELWAVE_F32 = 7
} PelwaveSampleType;

typedef struct PelwaveSize {
    uint32_t width, height;
} PelwaveSize;

/** A component or a channel. */
typedef struct PelwaveChannel {
    uint32_t width, height;
    /** The spacing of its samples on the reference grid. */
    uint32_t dx, dy;
    uint32_t bits;
    /** The smallest that holds its samples. */
    PelwaveSampleType type;
} PelwaveChannel;

/** What the main header says of one component's coding. */
typedef struct PelwaveCoding {
    /** One more than the wavelet levels. */
    uint32_t resolutions;
    PelwaveSize block;
    /** As in COD. */
    uint32_t block_style;
    uint32_t reversible;
    /** As in QCD: 0 for none, 1 for derived and 2 for expounded. */
    uint32_t quantisation_style;
    uint32_t guard_bits;
    uint32_t roi_shift;
    /** By resolution from the lowest, or NULL if the header states none. */
    const PelwaveSize* precincts;
    /** By sub-band: the exponent, shifted left by 11, and the mantissa. */
    const uint16_t* steps;
} PelwaveCoding;

/** Those that lie within a box follow it in a list. */
typedef struct PelwaveBox {
    const char* type;
    /** With its header. */
    uint64_t offset, length;
    /** How many boxes it lies in. */
    uint32_t depth;
} PelwaveBox;

typedef struct PelwaveInfo {
    /** Of what decoding the selection gives. */
    uint32_t width, height;
    uint32_t channel_count;
    uint32_t component_count;
    const PelwaveChannel* const* channels;
    /** Of the whole codestream. */
    const PelwaveChannel* const* components;
    /** By component. NULL for PELWAVE_FORMAT_TILES. */
    const PelwaveCoding* const* codings;

    /** Where the picture and the first tile start on the reference grid. */
    uint32_t x0, y0, tile_x0, tile_y0;
    PelwaveSize tile;
    PelwaveFormat format;
    PelwaveCoder coder;
    PelwaveOrder order;
    uint32_t layers;
    uint32_t flags;
    /** Rsiz. */
    uint32_t capabilities;
    uint32_t page_count;

    PelwaveColourSpace colour_space;
    PelwaveAlpha alpha;
    const uint8_t* icc_profile;
    size_t icc_profile_length;
    /** These three lists end with NULL. The texts are in UTF-8. */
    const PelwaveBox* const* boxes;
    const char* const* comments;
    const char* const* warnings;
} PelwaveInfo;

/** Without a selection it reads nothing more. With one it fails wherever decoding would for the headers' sake. */
PelwaveStatus pelwave_info(const PelwaveReader* reader, const PelwaveSelection* selection, const PelwaveInfo** info);
void pelwave_info_free(const PelwaveInfo* info);

/** @}
 * \name Jobs
 * Decoding, encoding and transcoding each take an array of jobs, and return when all are done. One call for many
 * pictures is much faster on a GPU than a call for each. A job that fails does not stop the others: each gets its
 * own `status`, and the call returns the first that is not PELWAVE_OK.
 * @{ */

/** Samples in your memory. This struct never grows. */
typedef struct PelwavePlane {
    /** The top row. */
    void* data;
    /** From one row to the next, in bytes. It is negative for a bottom-up picture, and 0 stands for packed rows. */
    ptrdiff_t stride;
    uint32_t width, height;
    PelwaveSampleType type;
    /** How many are interleaved, up to 4; by default 1. */
    uint32_t channels;
    /** The significant low bits; by default all. */
    uint32_t bits;
    /** For encoding: the spacing on the reference grid, such as 2 and 2 for the chroma of 4:2:0. By default 1. */
    uint16_t dx, dy;
} PelwavePlane;

/** Stops calls from another thread. Once requested, it stays so. */
typedef struct PelwaveCancel PelwaveCancel;

PelwaveStatus pelwave_cancel_create(PelwaveCancel** cancel);
/** No more kernels start, and unfinished jobs fail with PELWAVE_ERROR_CANCELLED. */
void pelwave_cancel_request(PelwaveCancel* cancel);
void pelwave_cancel_free(PelwaveCancel* cancel);

/** Follows a call. Wherever one is taken, it may be NULL. */
typedef struct PelwaveMonitor {
    size_t size;
    /** Hears each job's warnings, with PELWAVE_OK, and its error. It runs on the caller's thread. */
    void (*on_message)(void* user, size_t job, PelwaveStatus status, const char* text);
    /** Hears the share that is done, rising to 1, on any one thread at a time. */
    void (*on_progress)(void* user, double share);
    void* user;
    const PelwaveCancel* cancel;
} PelwaveMonitor;

typedef struct PelwaveDecodeJob {
    size_t size;
    const PelwaveReader* reader;
    const PelwaveSelection* selection;
    /** They take the channels in order, and have their sizes and signs. Integers may be wider than the file's. */
    const PelwavePlane* planes;
    uint32_t plane_count;
    /** The call sets it. */
    PelwaveStatus status;
} PelwaveDecodeJob;

/** Nearby regions of one reader decode their common code-blocks once. */
PelwaveStatus pelwave_decode(PelwaveContext* context, PelwaveDecodeJob* jobs, size_t count,
                             const PelwaveMonitor* monitor);

/** Set one of `path` and `write`. */
typedef struct PelwaveOutput {
    size_t size;
    /** The file gets this name only once it is whole. */
    const char* path;
    /** Takes the whole file and returns 0, or else fails. It runs on the caller's thread. */
    int (*write)(void* user, const void* bytes, size_t count);
    void* user;
} PelwaveOutput;

/** A quality layer ends at the first of these that it reaches; 0 sets no end. This struct never grows. */
typedef struct PelwaveLayer {
    /** Bits a pixel of the file, up to and with this layer. */
    double bpp;
    /** In dB, as the errors of the wavelet coefficients predict it. */
    double psnr;
} PelwaveLayer;

/** A new tile-part starts wherever this changes from one packet to the next. */
typedef enum PelwaveTileParts {
    PELWAVE_PARTS_DEFAULT = 0,
    PELWAVE_PARTS_BY_RESOLUTION = 1,
    PELWAVE_PARTS_BY_LAYER = 2,
    PELWAVE_PARTS_BY_COMPONENT = 3
} PelwaveTileParts;

/** Set at most one of `quality`, `step`, `bytes` and `psnr`. With none, coding is lossless unless the profile is not.
 */
typedef struct PelwaveEncodeOptions {
    size_t size;
    /** Such as "dci-2k" or "archive". It gives the defaults of the other fields, and checks them. */
    const char* profile;
    PelwaveCoder coder;
    PelwaveFormat format;
    /** The visually weighted Qfactor, 1 to 100. */
    uint32_t quality;
    uint32_t flags;
    /** One quantiser step for all sub-bands, as a fraction of the samples' range. */
    double step;
    /** The most that the file may have. */
    uint64_t bytes;
    /** The least that the decoded picture must have, in dB. */
    double psnr;
    /** Frames a second, for the caps of cinema and IMF; by default 24. */
    double fps;
    /** Part 1: the quality layers. They go with `step` or PELWAVE_REVERSIBLE, and no other target. */
    const PelwaveLayer* layers;
    uint32_t layer_count;
    /** One more than the wavelet levels. */
    uint32_t resolutions;
    PelwaveSize block;
    PelwaveSize tile;
    /** From the lowest resolution up; the last one repeats. */
    const PelwaveSize* precincts;
    uint32_t precinct_count;
    /** Part 1: as in COD. */
    uint32_t block_style;
    PelwaveOrder order;
    PelwaveTileParts tile_parts;
    /** Where the picture and the first tile start on the reference grid. */
    uint32_t x0, y0, tile_x0, tile_y0;
    /** The least, up to 7. */
    uint32_t guard_bits;
    /** Part 1: the Rsiz to write, in place of the profile's. Nothing checks what it claims. */
    uint32_t capabilities;
    const char* comment;
} PelwaveEncodeOptions;

typedef struct PelwaveEncodeJob {
    size_t size;
    /** All of one type. They are only read. */
    const PelwavePlane* planes;
    uint32_t plane_count;
    /** The call sets it. */
    PelwaveStatus status;
    const PelwaveOutput* output;
    /** On the reference grid; by default the first plane's. */
    uint32_t width, height;
    /** Without one, the number of channels decides, and the last of two or four is alpha. */
    PelwaveColourSpace colour_space;
    PelwaveAlpha alpha;
    const uint8_t* icc_profile;
    size_t icc_profile_length;
} PelwaveEncodeJob;

/** `options` may be NULL, for a lossless HTJ2K codestream. */
PelwaveStatus pelwave_encode(PelwaveContext* context, const PelwaveEncodeOptions* options, PelwaveEncodeJob* jobs,
                             size_t count, const PelwaveMonitor* monitor);

typedef struct PelwaveTranscodeOptions {
    size_t size;
    PelwaveCoder coder;
    PelwaveFormat format;
} PelwaveTranscodeOptions;

typedef struct PelwaveTranscodeJob {
    size_t size;
    const PelwaveReader* reader;
    const PelwaveOutput* output;
    /** The call sets it. */
    PelwaveStatus status;
    /** Must be 0. */
    uint32_t reserved;
} PelwaveTranscodeJob;

/** Recodes the code-blocks, so that the new file decodes to the very same samples. `options` may be NULL. */
PelwaveStatus pelwave_transcode(PelwaveContext* context, const PelwaveTranscodeOptions* options,
                                PelwaveTranscodeJob* jobs, size_t count, const PelwaveMonitor* monitor);

/** @} */

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
