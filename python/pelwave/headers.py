"""What a file's headers say. Reading them needs no device."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Unpack

import numpy as np

from . import _core
from .errors import Locating, UnsupportedError
from .metadata import Metadata
from .options import Container, DecodeOptions, EitherSpelling, File, Order, Selection, Size
from .sources import is_file_object, open_reader, plain


class Component(NamedTuple):
    size: Size
    bits: int
    is_signed: bool
    is_float: bool
    subsampling: Size

    @property
    def dtype(self) -> np.dtype[Any]:
        kind = "f" if self.is_float else "i" if self.is_signed else "u"
        return np.dtype(f"{kind}{1 if self.bits <= 8 else 2 if self.bits <= 16 else 4}")


class ChannelMapping(NamedTuple):
    component: int
    palette: list[int]
    """The channel's value for each of the component's. Without any, the two are the same."""


class Box(NamedTuple):
    type: str
    offset: int
    bytes: int
    depth: int
    text: str


@dataclass(frozen=True)
class Info(EitherSpelling):
    """`components` are the codestream's, and `channels` what decoding makes of them."""

    container: Container
    bytes: int
    size: Size
    origin: tuple[int, int]
    components: list[Component]
    channels: list[Component]
    palette_entries: int
    colour_space: str
    metadata: Metadata
    brand: str
    boxes: list[Box]
    capabilities: int
    tile: Size
    tiles: int
    tile_parts: int
    coder: Literal["ht", "mq", "mixed"]
    reversible: bool
    colour_transform: bool
    levels: int
    layers: int
    order: Order
    block: Size
    block_style: int
    precincts: list[Size]
    sop: bool
    eph: bool
    tlm: bool
    plt: bool
    comments: list[str]
    warnings: list[str]
    is_truncated: bool = False
    """Only `partial` accepts such a file."""
    mapping: list[ChannelMapping] = field(default_factory=list)
    """Where each of the file's channels comes from."""
    file_format: str = ""
    """SVS, OME-TIFF, TIFF or OpenEXR, if each tile is a codestream of its own."""
    pyramid: list[Size] = field(default_factory=list)
    """Then the sizes at which the picture is stored, the full one first."""
    pages: int = 1
    profile: str = ""
    """That of DCI or IMF which the file claims. Only `info` without a selection fills in this and the next."""
    broken_rules: list[str] = field(default_factory=list)

    @staticmethod
    def _of(fields: dict[str, Any]) -> "Info":
        for name in ("components", "channels"):
            fields[name] = [Component(*row) for row in fields[name]]
        fields["boxes"] = [Box(*row) for row in fields["boxes"]]
        fields["mapping"] = [ChannelMapping(*row) for row in fields["mapping"]]
        fields["metadata"] = Metadata._of(fields["metadata"])
        return Info(**fields)

    @property
    def has_uniform_channels(self) -> bool:
        """Whether one array holds them. If not, use `decode_components`."""
        return len(set(self.channels)) == 1

    def _channel(self) -> Component:
        if not self.has_uniform_channels:
            raise UnsupportedError("the channels differ in size, depth or sign; see each of Info.channels")
        return self.channels[0]

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the decoded array."""
        width, height = self._channel().size
        return (height, width) if len(self.channels) == 1 else (height, width, len(self.channels))

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._channel().dtype

    @property
    def bits(self) -> int:
        return self._channel().bits


def info(file: File, **options: Unpack[DecodeOptions]) -> Info:
    """With options, the size, channels and metadata are those that decoding with them gives."""
    with Locating(file):
        if not is_file_object(file):
            return Info._of(_core.info(plain(file), options, bool(options.keys() - {"limits", "partial"})))
        selection = {name: value for name, value in options.items() if name in Selection.__annotations__}
        reader = open_reader(file, options)
        return Info._of(reader.info(selection) if options.keys() - {"limits"} else reader.header())


def info_batch(files: Iterable[File], **options: Unpack[DecodeOptions]) -> list[Info]:
    headers = []
    for index, file in enumerate(files):
        with Locating(file, index):
            headers.append(info(file, **options))
    return headers
