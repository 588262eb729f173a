"""The codec's keyword arguments. docs/encoding.md and docs/decoding.md say what each does.

Sizes are (width, height). An option that is None keeps its default. "color" may stand for "colour".
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict

from ._core import Codestream
from .formats import Array

Size = tuple[int, int]
Path = str | os.PathLike[str]


class FileObject(Protocol):
    """An open binary file, such as those of `open`, `io` and fsspec."""

    def read(self, size: int = ..., /) -> bytes: ...
    def seek(self, offset: int, whence: int = ..., /) -> object: ...
    def tell(self) -> int: ...


File = Path | bytes | bytearray | memoryview | Codestream | Array | FileObject
"""A path, the content, or an open file."""

Coder = Literal["ht", "mq"]
Colours = Literal["channels", "components", "srgb"]
Container = Literal["bare", "jph", "jp2"]
Order = Literal["LRCP", "RLCP", "RPCL", "PCRL", "CPRL"]


class _Respelling(type):
    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        return super().__call__(*arguments, **{name.replace("color", "colour"): one for name, one in keywords.items()})


class EitherSpelling(metaclass=_Respelling):
    """Lets "color" stand for "colour" in the keywords and attributes of a class."""

    # A type checker would take any name for an attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            return object.__getattribute__(self, name.replace("color", "colour"))


class EncodeOptions(TypedDict, total=False):
    profile: str | None
    container: Container | None
    coder: Coder | None
    quality: int | None
    step: float | None
    bytes: int | None
    bpp: float | Sequence[float] | None
    psnr: float | None
    layers: int | None
    levels: int | None
    block: Size | None
    style: Sequence[Literal["bypass", "reset", "terminate", "causal", "predictable", "segmentation"]] | None
    tile: Size | None
    precincts: Sequence[Size] | None
    order: Order | None
    tile_parts: Literal["tile", "resolution", "layer", "component"] | None
    colour_transform: bool | None
    color_transform: bool | None
    tlm: bool | None
    plt: bool | None
    sop: bool | None
    eph: bool | None
    fps: float | None
    verify: bool | None
    frames_in_flight: int | None
    input_colour: str | None
    input_color: str | None
    reversible: bool | None
    visual: bool | None
    fit: Literal["none", "auto", "flat", "scope", "full"] | None
    comments: str | Sequence[str] | None
    xml: str | Sequence[str] | None
    resolution: tuple[float, float] | None


class Limits(TypedDict, total=False):
    samples: int
    tiles: int
    components: int
    resolutions: int
    precincts: int
    blocks: int
    packets: int
    boxes: int
    box_depth: int


class Selection(TypedDict, total=False):
    """What is wanted of a file."""

    reduce: int | None
    region: tuple[int, int, int, int] | None
    layers: int | None
    colours: Colours | None
    colors: Colours | None
    components: int | Sequence[int] | None
    planar: bool | None
    output_colour: str | None
    output_color: str | None
    output_bits: int | None
    output_ycbcr: bool | None


class DecodeOptions(Selection, total=False):
    partial: bool | None
    limits: Limits | None
    frames_in_flight: int | None
