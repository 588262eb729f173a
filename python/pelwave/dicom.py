"""pydicom's plug-ins for the JPEG 2000 and HTJ2K transfer syntaxes."""

from typing import Any

import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

from .codec import decode, decode_components
from .dicom_encoder import register_encoders
from .errors import CorruptError, warn
from .formats import Array
from .headers import Info
from .options import DecodeOptions
from .planes import at_full_size
from .reader import Reader

TRANSFER_SYNTAXES = (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)


def register() -> None:
    """Adds the decoding and the encoding plug-in "pelwave", as the first that pydicom tries."""
    register_encoders()
    for syntax in TRANSFER_SYNTAXES:
        if "pelwave" not in (decoder := get_decoder(syntax)).available_plugins:
            decoder.add_plugin("pelwave", (__name__, decode_frame.__name__))
            # pydicom has no call that orders them.
            decoder._available = {"pelwave": decode_frame, **decoder._available}


def is_available(syntax: str) -> bool:
    return syntax in TRANSFER_SYNTAXES


def _describe_frame(runner: Any, **values: object) -> None:
    """pydicom 3.1 keeps these for each frame, and 3.0 for all."""
    for name, value in values.items():
        if hasattr(runner, "set_frame_option"):
            runner.set_frame_option(runner.index, name, value)
        else:
            runner.set_option(name, value)


def _pixels(frame: bytes, header: Info, options: DecodeOptions, dtype: np.dtype[Any]) -> Array:
    """Where the frame and the dataset disagree about the sign, the bits are kept, and pydicom corrects it."""
    channels = header.components if options["colours"] == "components" else header.channels
    if len(set(channels)) == 1 and channels[0].subsampling == (1, 1):
        return decode(frame, **options).astype(dtype, copy=False)
    planes = zip(decode_components(frame, **options), channels, strict=True)
    return np.dstack([at_full_size(plane, channel, header).astype(dtype) for plane, channel in planes])


def _interpretation(stated: str, header: Info) -> str:
    """Of the decoded samples, which are all at full size and have no colour transform left."""
    has_small_chroma = len(header.components) == 3 and header.components[1].size != header.components[0].size
    if stated in ("RGB", "YBR_RCT", "YBR_ICT") and has_small_chroma:
        warn([f"the dataset says {stated}, but the frame's chroma is subsampled, so it is taken for YBR_FULL_422"])
        return "YBR_FULL"
    return {"YBR_RCT": "RGB", "YBR_ICT": "RGB", "YBR_FULL_422": "YBR_FULL"}.get(stated, stated)


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytearray:
    """Of pydicom's decoding options, `partial=True` accepts a truncated frame."""
    partial = bool(runner.get_option("partial"))
    header = Reader(frame, partial=partial).header
    # The dataset says what the samples are, so a palette in the frame's boxes counts only where the two agree.
    applies_boxes = len(header.channels) == runner.samples_per_pixel
    channels = header.channels if applies_boxes else header.components
    width, height = header.size
    own, wanted = (height, width, len(channels)), (runner.rows, runner.columns, runner.samples_per_pixel)
    if own != wanted:
        raise CorruptError(f"the frame's rows, columns and samples are {own}, but the dataset's are {wanted}")
    if (bits := max(channel.bits for channel in channels)) > 8 * runner.pixel_dtype.itemsize:
        raise CorruptError(f"the frame has {bits} bits a sample, but Bits Allocated is {runner.bits_allocated}")
    options: DecodeOptions = {"partial": partial, "colours": "channels" if applies_boxes else "components"}
    pixels = _pixels(frame, header, options, runner.pixel_dtype)

    if runner.samples_per_pixel > 1:
        interpretation = _interpretation(runner.photometric_interpretation, header)
        _describe_frame(runner, photometric_interpretation=interpretation, planar_configuration=0)
    if hasattr(runner, "set_frame_option"):
        # Single bits come a byte each, and 3.1 would otherwise take them for packed.
        _describe_frame(runner, bits_allocated=8 * pixels.itemsize, decoding_plugin="pelwave")
    return bytearray(pixels.data)
