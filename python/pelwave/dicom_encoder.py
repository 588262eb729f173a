"""A pydicom encoder for the JPEG 2000 and HTJ2K transfer syntaxes. `pelwave.dicom.register` adds it."""

from typing import Any

import numpy as np
from pydicom import uid
from pydicom.pixels.encoders import base

from .codec import encode
from .errors import ArgumentError
from .formats import Array
from .options import EncodeOptions

# Each with the syntax of Part 1 that takes the same pictures.
_MODELS = {
    uid.JPEG2000Lossless: uid.JPEG2000Lossless,
    uid.JPEG2000: uid.JPEG2000,
    uid.HTJ2KLossless: uid.JPEG2000Lossless,
    uid.HTJ2KLosslessRPCL: uid.JPEG2000Lossless,
    uid.HTJ2K: uid.JPEG2000,
}


def register_encoders() -> None:
    for syntax, model in _MODELS.items():
        # pydicom 3.0 has no encoder for HTJ2K to add a plug-in to, and no call that makes one.
        base.ENCODING_PROFILES.setdefault(syntax, base.ENCODING_PROFILES[model])
        encoder, _ = base._PIXEL_DATA_ENCODERS.setdefault(syntax, (base.Encoder(syntax), "3.0"))
        if "pelwave" not in encoder.available_plugins:
            encoder.add_plugin("pelwave", (__name__, encode_frame.__name__))
            encoder._available = {"pelwave": encode_frame, **encoder._available}


def is_available(syntax: str) -> bool:
    return syntax in _MODELS


def _pixels(frame: bytes, runner: Any) -> Array:
    """pydicom gives the samples in the smallest type that holds Bits Stored."""
    size = runner.rows, runner.columns
    sample_bytes = len(frame) // (runner.rows * runner.columns * runner.samples_per_pixel)
    samples = np.frombuffer(frame, f"<{'i' if runner.pixel_representation else 'u'}{sample_bytes}")
    if runner.samples_per_pixel > 1 and runner.planar_configuration == 1 and not runner.is_array:
        raise ArgumentError("JPEG 2000 needs a Planar Configuration of 0; set it, and pass the pixels as an array")
    return samples.reshape(*size, runner.samples_per_pixel)


def _options(runner: Any) -> EncodeOptions:
    syntax = runner.transfer_syntax
    options: EncodeOptions = {"coder": "mq" if syntax in (uid.JPEG2000Lossless, uid.JPEG2000) else "ht"}
    if syntax == uid.HTJ2KLosslessRPCL:
        options = {"profile": "dicom-rpcl"}
    options["colour_transform"] = runner.photometric_interpretation in ("YBR_RCT", "YBR_ICT")
    # `Dataset.compress` passes j2k_cr and j2k_psnr on for Part 1 alone.
    prefix = "j2k" if options.get("coder") == "mq" else "htj2k"
    ratios, psnr = runner.get_option(f"{prefix}_cr"), runner.get_option(f"{prefix}_psnr")
    if _MODELS[syntax] == uid.JPEG2000Lossless:
        if ratios or psnr:
            raise ArgumentError(f"{syntax.name} takes no {prefix}_cr or {prefix}_psnr")
    elif bool(ratios) == bool(psnr):
        raise ArgumentError(f"{syntax.name} needs either {prefix}_cr or {prefix}_psnr")
    elif ratios:
        options["bpp"] = [runner.bits_stored * runner.samples_per_pixel / ratio for ratio in ratios]
    else:
        options["psnr"], options["layers"] = max(psnr), len(psnr)
    return options


def encode_frame(frame: bytes, runner: Any) -> bytes:
    """`j2k_cr` and `j2k_psnr`, or `htj2k_cr` and `htj2k_psnr`, are lists with an entry for each quality layer."""
    return bytes(encode(_pixels(frame, runner), bits=runner.bits_stored, **_options(runner)))
