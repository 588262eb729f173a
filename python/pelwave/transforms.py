"""Colour transforms and wavelets. Results are of the kind of the first input, and inverses fill `out`."""

from collections.abc import Sequence
from typing import Literal, TypedDict, Unpack

from . import _core
from .device import Device
from .foreign import takes_tensors
from .formats import Layout
from .operands import Picture, Place, evaluated_like, run, source, written_as

ColourTransform = Literal["reversible", "irreversible"]


class VideoOptions(TypedDict, total=False):
    subsampling: Literal["444", "422", "420"]
    matrix: Literal["bt601", "bt709", "bt2020"]
    range: Literal["video", "full"]
    bits: int
    interleaved_chroma: bool
    siting: Literal["left", "centre"]


class WaveletOptions(TypedDict, total=False):
    wavelet: Literal["5/3", "9/7"]
    levels: int
    origin: tuple[int, int]
    level_shift: bool
    colour_transform: bool


@takes_tensors("rgb")
def rgb_to_yuv(rgb: Place, transform: ColourTransform = "reversible", *, device: Device | None = None) -> list[Place]:
    """Y, U and V by JPEG 2000's RCT, in integers, or its ICT, in floats."""
    layout = Layout.from_fields(_core.yuv_layout(source(rgb), transform))
    planes = [evaluated_like(rgb, layout) for _ in "yuv"]
    run(_core.rgb_to_yuv, [rgb], planes, {"transform": transform}, device)
    return planes


@takes_tensors("planes", "out")
def yuv_to_rgb(
    planes: Sequence[Picture], out: Place, transform: ColourTransform = "reversible", *, device: Device | None = None
) -> Place:
    y, u, v = planes
    run(_core.yuv_to_rgb, [y, u, v], [out], {"transform": transform}, device)
    return out


@takes_tensors("rgb")
def rgb_to_video(rgb: Place, *, device: Device | None = None, **options: Unpack[VideoOptions]) -> tuple[Place, Place]:
    """Luma, and chroma with Cb and Cr as its components. By default 8-bit 4:2:0 by BT.709, in video range."""
    layouts = [Layout.from_fields(fields) for fields in _core.video_layouts(source(rgb), options)]
    luma, chroma = (evaluated_like(rgb, layout) for layout in layouts)
    outputs = [written_as(plane, layouts[0].format) for plane in (luma, chroma)]
    run(_core.rgb_to_video, [rgb], outputs, options, device)
    return luma, chroma


@takes_tensors("luma", "chroma", "out")
def video_to_rgb(
    luma: Picture, chroma: Picture, out: Place, *, device: Device | None = None, **options: Unpack[VideoOptions]
) -> Place:
    format = Layout.from_fields(_core.video_layouts(source(luma), options)[0]).format
    run(_core.video_to_rgb, [written_as(plane, format) for plane in (luma, chroma)], [out], options, device)
    return out


@takes_tensors("picture")
def forward_wavelet(picture: Place, *, device: Device | None = None, **options: Unpack[WaveletOptions]) -> list[Place]:
    """LL, and then HL, LH and HH of each level from the coarsest to the finest. By default five levels of the 5/3.

    A volume has four more bands a level, with a high-pass in depth. The layers of a `View` go each by itself.
    """
    bands = [
        evaluated_like(picture, Layout.from_fields(fields)) for fields in _core.band_layouts(source(picture), options)
    ]
    run(_core.forward_wavelet, [picture], bands, options, device)
    return bands


@takes_tensors("bands", "out")
def inverse_wavelet(
    bands: Sequence[Picture], out: Place, *, device: Device | None = None, **options: Unpack[WaveletOptions]
) -> Place:
    """Takes the options that made the bands."""
    run(_core.inverse_wavelet, bands, [out], options, device)
    return out
