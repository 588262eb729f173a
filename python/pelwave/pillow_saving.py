"""Saving from Pillow: the keywords of its own encoder, as the options of pelwave's."""

import math
import os
from collections.abc import Mapping
from numbers import Real
from typing import IO, Any, get_args

import numpy as np
from PIL import Image

from .codec import encode
from .errors import ArgumentError, warn
from .formats import Array
from .metadata import Metadata
from .options import Coder, EncodeOptions, Order, Size

METRES_PER_INCH = 0.0254
EXIF_PREFIX = b"Exif\0\0"

MEANINGS = {
    **dict.fromkeys(["L", "I", "F", "I;16", "I;16L", "I;16B"], Metadata("grey")),
    "LA": Metadata("grey", alpha="straight"),
    "La": Metadata("grey", alpha="premultiplied"),
    "RGB": Metadata("rgb"),
    "RGBA": Metadata("rgb", alpha="straight"),
    "RGBa": Metadata("rgb", alpha="premultiplied"),
    "YCbCr": Metadata("sycc"),
    "CMYK": Metadata("cmyk"),
}

RAW_EXTENSIONS = {"mq": (".j2k", ".j2c"), "ht": (".jhc",)}

# A frame's share of 250 Mbit/s.
CINEMA_BYTES = {"no": None, "cinema2k-24": 1_302_083, "cinema2k-48": 651_041, "cinema4k-24": 1_302_083}

# The profiles themselves need 12 bits, which no colour mode has. So, as with Pillow's encoder, none is declared.
CINEMA_LAYOUT: EncodeOptions = {
    "block": (32, 32),
    "precincts": [(128, 128), (256, 256)],
    "order": "CPRL",
    "tile_parts": "component",
    "tile": None,
}


def _metadata(image: Image.Image) -> Metadata:
    if image.mode not in MEANINGS:
        raise OSError(f"cannot write mode {image.mode} as JPEG 2000; convert() the image first")
    given, meaning = image.encoderinfo, MEANINGS[image.mode]
    dpi, exif, xmp = given.get("dpi"), given.get("exif") or b"", given.get("xmp") or ""
    return Metadata(
        meaning.colour_space,
        given.get("icc_profile", image.info.get("icc_profile")) or b"",
        meaning.alpha,
        (dpi[0] / METRES_PER_INCH, dpi[1] / METRES_PER_INCH) if dpi and min(dpi) > 0 else None,
        xmp.decode() if isinstance(xmp, bytes) else xmp,
        (exif.tobytes() if isinstance(exif, Image.Exif) else exif).removeprefix(EXIF_PREFIX),
    )


def _check_choices(given: Mapping[str, Any]) -> None:
    if given.get("progression", "LRCP") not in get_args(Order):
        raise ArgumentError(f"unknown progression {given['progression']!r}; the choices are {get_args(Order)}")
    if given.get("cinema_mode", "no") not in CINEMA_BYTES:
        raise ArgumentError(f"unknown cinema mode {given['cinema_mode']!r}; the choices are {tuple(CINEMA_BYTES)}")
    layers = given.get("quality_layers")
    if layers is not None and not (isinstance(layers, list | tuple) and all(isinstance(one, Real) for one in layers)):
        raise ArgumentError(f"quality_layers must be a sequence of numbers, not {layers!r}")


def _pair(given: Mapping[str, Any], name: str) -> Size | None:
    """None unless both sides are given."""
    pair = given.get(name)
    return (pair[0], pair[1]) if pair is not None and min(pair) > 0 else None


def _check_offsets(given: Mapping[str, Any]) -> None:
    offset, tile_offset = (tuple(given.get(name) or (0, 0)) for name in ("offset", "tile_offset"))
    tile = _pair(given, "tile_size")
    if tile and not all(0 <= own - first < side for own, first, side in zip(offset, tile_offset, tile, strict=True)):
        raise ArgumentError(f"the first tile, at {tile_offset}, must hold the picture's corner at {offset}")
    if any(offset):
        warn([f"the offset {offset} is not stored: the picture and its tiles start at (0, 0)"])


def _layout(given: Mapping[str, Any], size: Size) -> dict[str, Any]:
    tile = _pair(given, "tile_size")
    options: dict[str, Any] = {"tile": tile, "order": given.get("progression")}
    if given.get("quality_layers"):
        options["order"] = options["order"] or "LRCP"
    if "mct" in given or given.get("quality_layers"):
        options["colour_transform"] = bool(given.get("mct"))

    most_levels = min(tile or size).bit_length() - 1
    if resolutions := given.get("num_resolutions"):
        if resolutions - 1 > most_levels:
            raise OSError(f"a tile of {tile or size} is too small for {resolutions} resolutions")
        options["levels"] = resolutions - 1
    if block := _pair(given, "codeblock_size"):
        if min(block) >= 4 and max(block) <= 1024 and math.prod(block) <= 4096:
            options["block"] = tuple(1 << side.bit_length() - 1 for side in block)
        else:
            warn([f"codeblock_size {block} is passed over: its sides are 4 to 1024, with 4096 samples at most"])
    if precinct := _pair(given, "precinct_size"):
        # It is that of the top resolution, and each lower one has half of it.
        levels = options["levels"] = options.get("levels", given.get("levels", min(most_levels, 5)))
        options["precincts"] = [
            tuple(1 << min(max(side.bit_length() - 1 - depth, 1), 15) for side in precinct)
            for depth in range(levels, -1, -1)
        ]
    return options


def _rate(given: Mapping[str, Any], pixels: Array, metadata: Metadata, others: dict[str, Any]) -> dict[str, Any]:
    """`others` are the options that shape the file."""
    layers, cap = given.get("quality_layers") or [0], CINEMA_BYTES[given.get("cinema_mode", "no")]
    count = math.prod(pixels.shape[:2])
    raw_bpp = 8 * pixels.nbytes / count
    is_reversible = not given.get("irreversible") and cap is None
    # HT blocks cannot be cut.
    wavelet: dict[str, Any] = {"reversible": is_reversible and others["coder"] == "mq"}

    if given.get("quality_mode") != "dB":
        rates = {raw_bpp / ratio if ratio > 1 else math.inf for ratio in layers}
    elif len(layers) == 1 and layers[0] > 0 and cap is None:
        return wavelet | {"psnr": layers[0]}
    else:
        # Only the last layer can have a target of PSNR, so the size of each is found by itself.
        trial: dict[str, Any] = others | wavelet | {"layers": len(layers), "metadata": metadata}
        sizes = (len(encode(pixels, psnr=db, **trial)) if db > 0 else math.inf for db in layers)
        rates = {8 * size / count for size in sizes}

    if cap is not None:
        return {"bpp": min(max(rates), 8 * cap / count)}
    if rates == {math.inf}:
        # The 9/7 with nothing cut off has a step of one level.
        return {} if is_reversible else {"step": max(2.0 ** (-8 * pixels.itemsize), 1e-6)}
    return wavelet | {"bpp": sorted(rate if is_reversible or rate < math.inf else 2 * raw_bpp for rate in rates)}


def save(image: Image.Image, file: IO[bytes], name: str | bytes, coder: Coder) -> None:
    given = image.encoderinfo
    _check_choices(given)
    _check_offsets(given)
    metadata, pixels = _metadata(image), np.asarray(image)
    if given.get("signed") and pixels.dtype.kind == "u":
        pixels = pixels.view(pixels.dtype.str.replace("u", "i"))

    is_raw = given.get("no_jp2") or os.fsdecode(name).lower().endswith(RAW_EXTENSIONS[coder])
    options: dict[str, Any] = {"coder": coder, "container": "bare" if is_raw else "jp2" if coder == "mq" else "jph"}
    options |= _layout(given, image.size) | (CINEMA_LAYOUT if given.get("cinema_mode", "no") != "no" else {})
    own = {key: value for key, value in given.items() if key in EncodeOptions.__annotations__}
    if "plt" in own:
        own["plt"] = bool(own["plt"])
    rate = _rate(given, pixels, metadata, options | own)
    # Any of pelwave's own targets is already irreversible.
    if own.keys() & {"quality", "step", "bytes", "bpp", "psnr"}:
        rate.pop("step", None)
    options |= rate | own
    file.write(memoryview(encode(pixels, metadata=metadata, comment=given.get("comment"), **options)))
