"""How a file's channels become the pixels of one of Pillow's modes."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImagePalette

from .codec import decode, decode_components
from .errors import UnsupportedError, warn
from .formats import Array
from .headers import Component, Info
from .metadata import Metadata
from .options import Colours, DecodeOptions, File
from .planes import at_full_size
from .reader import Reader


def _fitted(samples: Array, channel: Component, mode: str) -> Array:
    """As in Pillow, integers are made unsigned, and shifted to fill the mode's 8 or 16 bits or rounded to them."""
    if mode == "F":
        return samples.astype(np.float32, copy=False)
    if mode == "I":
        if samples.max() >= 1 << 31:
            raise UnsupportedError("the samples pass 2^31, which no mode of Pillow holds")
        return samples.astype(np.int32, copy=False)
    target = np.dtype("<u2" if mode == "I;16" else np.uint8)
    unsigned = samples.view(f"u{samples.itemsize}")
    if channel.is_signed:
        unsigned += 1 << (channel.bits - 1)
    excess = channel.bits - 8 * target.itemsize
    if excess <= 0:
        return np.left_shift(unsigned, -excess, dtype=target) if excess else unsigned
    half = 1 << (excess - 1)
    # Pillow lets the brightest values wrap round to black.
    rounded: Array = (np.minimum(unsigned, (1 << channel.bits) - 1 - half) + half) >> excess
    return rounded.astype(target)


def _mode_of(channels: list[Component], space: str) -> str:
    if len(channels) > 1:
        return {2: "LA", 3: "RGB", 4: "CMYK" if space == "cmyk" else "RGBA"}[len(channels)]
    [grey] = channels
    return "F" if grey.is_float else "L" if grey.bits <= 8 else "I;16" if grey.bits < 32 else "I"


def _palette_of(header: Info, pillows: ImagePalette.ImagePalette | None) -> ImagePalette.ImagePalette | None:
    """Where the first component indexes 8-bit colours, and a second is at most alpha. Pillow's own drops repeats."""
    columns = [mapping.palette for mapping in header.mapping if mapping.palette and mapping.component == 0]
    others = [tuple(mapping) for mapping in header.mapping[len(columns) :]]
    index, is_cmyk = header.components[0], header.metadata.colour_space == "cmyk"
    mode = {3: "RGB", 4: "CMYK" if is_cmyk else "RGBA"}.get(len(columns))
    if mode is None or others != [(1, [])] * (len(header.components) - 1) or len(header.components) > 2:
        return None
    if index.bits > 8 or index.is_signed or header.metadata.colour_space not in ("rgb", "cmyk", "unknown"):
        return None
    if any((channel.bits, channel.is_signed) != (8, False) for channel in header.channels[: len(columns)]):
        return None
    # Older versions have no such palettes.
    if is_cmyk and (pillows is None or pillows.mode != mode):
        return None
    palette = ImagePalette.ImagePalette(mode, bytearray(np.array(columns, np.uint8).T[:256].tobytes()))
    # Loading hands only a changed palette to the pixels.
    palette.dirty = 1
    return palette


@dataclass(frozen=True)
class Reading:
    """What is asked of the decoder, and what then becomes of it."""

    header: Info
    mode: str
    colours: Colours
    channels: list[Component]
    metadata: Metadata
    palette: ImagePalette.ImagePalette | None = None
    is_ycbcr: bool = False

    @staticmethod
    def of(reader: Reader, pillows_mode: str, pillows_palette: ImagePalette.ImagePalette | None) -> "Reading":
        header = reader.header
        channels, metadata = header.channels, header.metadata
        space, count = metadata.colour_space, len(channels)
        if palette := _palette_of(header, pillows_palette):
            return Reading(header, "P" if len(header.components) == 1 else "PA", "components", header.components,
                           metadata, palette)  # fmt: skip

        has_floats = count > 1 and any(channel.is_float for channel in channels)
        if count > 4 or has_floats or space == "lab" or (space == "sycc" and (metadata.colour or metadata.icc_profile)):
            # Pillow has no mode for these, or would give false colours.
            finished = reader.info(colours="srgb")
            return Reading(header, _mode_of(finished.channels, "rgb"), "srgb", finished.channels, finished.metadata)

        mode = _mode_of(channels, space)
        # Pillow takes 9 bits for "L" in boxes, though not in a raw codestream.
        if (mode, pillows_mode, channels[0].bits) == ("I;16", "L", 9) and not header.palette_entries:
            mode = "L"
        has_small_chroma = count > 2 and channels[0].subsampling == (1, 1) != channels[1].subsampling
        is_ycbcr = count > 2 and (space == "sycc" or (space == "unknown" and has_small_chroma))
        return Reading(header, mode, "channels", channels, metadata, None, is_ycbcr)

    def _fit(self, samples: Array, number: int) -> Array:
        is_index = self.palette is not None and number == 0
        return samples if is_index else _fitted(samples, self.channels[number], self.mode)

    def decode(self, file: File, reduce: int, layers: int, partial: bool) -> Array:
        """The pixels as the mode stores them."""
        options = DecodeOptions(reduce=reduce, layers=layers or None, colours=self.colours, partial=partial)
        if self.palette is not None:
            warn(self.header.warnings)
        if self.mode != "PA" and len(set(self.channels)) == 1 and self.channels[0].subsampling == (1, 1):
            pixels = self._fit(decode(file, **options), 0)
        else:
            planes = enumerate(decode_components(file, **options))
            pixels = np.dstack([at_full_size(self._fit(plane, number), self.channels[number], self.header, reduce)
                                for number, plane in planes])  # fmt: skip
        if self.is_ycbcr:
            size = pixels.shape[1], pixels.shape[0]
            pixels[..., :3] = Image.frombytes("YCbCr", size, pixels[..., :3].tobytes()).convert("RGB")
        return pixels
