"""JPEG 2000, HTJ2K and pictures on any OpenCL device. docs/python.md is the manual."""

from ._core import Codestream, colour_names, profile_names
from ._core import version as __version__
from .callbacks import Consumer, Producer
from .codec import (
    decode,
    decode_batch,
    decode_components,
    decode_tensor,
    encode,
    encode_batch,
    encode_planes,
    release_coders,
    run_request,
    run_requests,
    save,
    transcode,
)
from .coders import Decoder, Encoder
from .device import Device, DeviceInfo, default_device, pinned_copy, pinned_empty, set_default_device
from .errors import (
    ArgumentError,
    CancelledError,
    CorruptError,
    CutShortError,
    DeviceError,
    Error,
    FileError,
    ForkError,
    LimitError,
    OutOfMemoryError,
    PelwaveWarning,
    UnsupportedError,
)
from .expression import Expression
from .fields import (
    FieldFinding,
    FieldReport,
    classify_fields,
    draw_combing,
    field_block_sums,
    field_difference,
    field_totals,
)
from .files import (
    FileFailure,
    FileProgress,
    FileReport,
    RawLayout,
    convert_files,
    decode_files,
    encode_files,
    transcode_files,
)
from .formats import Format
from .geometry import remap, rotation, turn, warp
from .headers import Info, info, info_batch
from .image import Image
from .kernel import Counts, Kernel, LocalMemory, PlainKernel, Ranges, Sampler, Sums, WritableBuffer
from .laziness import lazy
from .loader import Batch, Loader
from .metadata import ColourDescription, Metadata
from .operations import (
    absolute_difference,
    add,
    compare,
    convert,
    convolve,
    copy,
    histogram,
    look_up,
    multiply,
    resample,
    scale,
    statistics,
    subtract,
    upload,
    value_range,
)
from .options import DecodeOptions, EncodeOptions, Selection
from .picture_files import PictureFile, read_picture, write_picture
from .reader import Reader, Request, Result
from .series import Series, read_series
from .tensor import Tensor, TensorOptions
from .track import Track
from .transforms import forward_wavelet, inverse_wavelet, rgb_to_video, rgb_to_yuv, video_to_rgb, yuv_to_rgb
from .views import View

ColorDescription = ColourDescription
color_names = colour_names
# It stays out of __all__, where it would hide the built-in.
open = Reader

__all__ = [
    "ArgumentError", "Batch", "CancelledError", "Codestream", "ColorDescription", "ColourDescription", "Consumer",
    "CorruptError", "Counts", "CutShortError", "DecodeOptions", "Decoder", "Device", "DeviceError", "DeviceInfo",
    "EncodeOptions", "Encoder", "Error", "Expression", "FieldFinding", "FieldReport", "FileError", "FileFailure",
    "FileProgress", "FileReport", "ForkError", "Format", "Image", "Info", "Kernel", "LimitError", "Loader",
    "LocalMemory", "Metadata", "OutOfMemoryError", "PelwaveWarning", "PictureFile", "PlainKernel", "Producer", "Ranges",
    "RawLayout", "Reader", "Request", "Result", "Sampler", "Selection", "Series", "Sums", "Tensor", "TensorOptions",
    "Track", "UnsupportedError", "View", "WritableBuffer", "__version__", "absolute_difference", "add",
    "classify_fields", "color_names", "colour_names", "compare", "convert", "convert_files", "convolve", "copy",
    "decode", "decode_batch", "decode_components", "decode_files", "decode_tensor", "default_device", "draw_combing",
    "encode", "encode_batch", "encode_files", "encode_planes", "field_block_sums", "field_difference", "field_totals",
    "forward_wavelet", "histogram", "info", "info_batch", "inverse_wavelet", "lazy", "look_up", "multiply",
    "pinned_copy", "pinned_empty", "profile_names", "read_picture", "read_series", "release_coders", "remap",
    "resample", "rgb_to_video", "rgb_to_yuv", "rotation", "run_request", "run_requests", "save", "scale",
    "set_default_device", "statistics", "subtract", "transcode", "transcode_files", "turn", "upload", "value_range",
    "video_to_rgb", "warp", "write_picture", "yuv_to_rgb",
]  # fmt: skip
