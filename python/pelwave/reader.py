"""A file that is opened once, requests for parts of it, and their results."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, Unpack

from . import _core
from .device import Device
from .errors import ArgumentError, Locating, located, path_of, warn
from .foreign import Mirrors
from .formats import Layout
from .headers import Info
from .image import Image
from .operands import Picture, Targets
from .options import File, Limits, Selection
from .sources import open_reader


class Reader:
    """An open JPEG 2000 file or slide, for any number of requests from any threads. It needs no device.

    A file object is read in few, joined ranges, by one thread at a time. It must stay open, and be the reader's alone.
    """

    def __init__(self, file: File, *, partial: bool | None = None, limits: Limits | None = None) -> None:
        self._handle = open_reader(file, {"partial": partial, "limits": limits})
        self._path = path_of(file)

    @property
    def header(self) -> Info:
        """What the boxes and the main header say, which leaves out `plt` and `tile_parts`. It reads nothing."""
        return Info._of(self._handle.header())

    def info(self, **selection: Unpack[Selection]) -> Info:
        """The size, channels and metadata are those that decoding the selection gives."""
        with Locating(self._path):
            return Info._of(self._handle.info(selection))

    def page(self, index: int) -> Self:
        """Another of `header.pages`, such as a channel or a slice of an OME-TIFF."""
        return self._beside(self._handle.page, index)

    def level(self, index: int) -> Self:
        """One of `header.pyramid` as the full size, for regions in its own pixels and for factors other than 2."""
        return self._beside(self._handle.level, index)

    def _beside(self, open_other: Callable[[int], _core.Reader], index: int) -> Self:
        if index < 0:
            raise ArgumentError(f"pages and levels are counted from 0, not {index}")
        other = copy.copy(self)
        with Locating(self._path):
            other._handle = open_other(index)
        return other


def new_picture(made: Any, device: Device) -> Any:
    """An array, an `Image` or a list of those, of what the bindings made."""
    if isinstance(made, tuple):
        memory, layout = made
        return Layout.from_fields(layout).over(memory)
    return Image._of(made, device) if isinstance(made, _core.Image) else [Image._of(plane, device) for plane in made]


@dataclass(frozen=True)
class Result:
    """What became of one request."""

    picture: Any
    """A new array or `Image`, or the request's `out`. After an error it is None."""
    warnings: list[str]
    error: BaseException | None
    """A `pelwave.Error`, or what a file object raised."""

    def get(self) -> Any:
        """Gives the picture and issues the warnings, or raises the error."""
        if self.error is not None:
            raise self.error
        warn(self.warnings)
        return self.picture


class Request:
    """A part of a file, for a new array, for a new `Image` with `on_device`, or for `out`.

    What the selection leaves out comes from the options of the decoder that runs it.
    """

    def __init__(
        self, reader: Reader, out: Picture | None = None, *, on_device: bool = False, **selection: Unpack[Selection]
    ) -> None:
        if not isinstance(reader, Reader):
            raise ArgumentError(f"a request needs a Reader, not {type(reader).__name__}")
        if on_device and out is not None:
            raise ArgumentError("give out or on_device, not both")
        self.reader = reader
        self.out = out
        self.on_device = bool(on_device)
        self.selection = selection

    def _fields(self, mirrors: Mirrors) -> tuple[Any, Targets | None]:
        targets = None if self.out is None else Targets([mirrors.of(self.out, is_output=True)])
        target = targets.handles[0] if targets else "image" if self.on_device else "array"
        return (self.reader._handle, self.selection, target), targets

    def _result(self, fields: Any, targets: Targets | None, device: Device) -> Result:
        made, warnings, error = fields
        if error is not None:
            return Result(None, warnings, located(error, self.reader._path))
        if targets is not None:
            targets.write_back()
            return Result(self.out, warnings, None)
        return Result(new_picture(made, device), warnings, None)
