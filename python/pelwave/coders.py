"""Encoder and Decoder, which keep their plans, buffers and threads between calls. Any thread may call them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, Unpack, overload

import numpy as np

from . import _core
from ._core import Codestream
from .device import Device, default_device
from .errors import ArgumentError, warn
from .formats import Array, Layout
from .headers import Metadata
from .image import Image
from .operands import Picture, Place, Targets, source, unchecked
from .options import DecodeOptions, EncodeOptions, File
from .views import View

Pictures = TypeVar("Pictures", bound=Sequence[Picture] | Array)


def _listed(items: Iterable[Any], what: str) -> list[Any]:
    if isinstance(items, str | bytes | bytearray | memoryview | os.PathLike | Codestream | Image | View):
        raise ArgumentError(f"a batch is a list of {what}, not one {type(items).__name__}")
    if isinstance(items, np.ndarray) and items.ndim < 3 and what == "pictures":
        raise ArgumentError(f"a stack of pictures has three or four axes, and this one's shape is {items.shape}")
    return list(items)


def _contents(files: Iterable[File]) -> list[Any]:
    listed = _listed(files, "files")
    # Asking an abstract class about each file would take a good part of a small picture's time.
    paths = {kind for kind in set(map(type, listed)) if issubclass(kind, str | os.PathLike)}
    return [_core.read_file(file) if type(file) in paths else file for file in listed] if paths else listed


class Encoder:
    """Writes bare, lossless HTJ2K unless the options say otherwise."""

    def __init__(self, *, device: Device | None = None, **options: Unpack[EncodeOptions]) -> None:
        self.device = device or default_device()
        self._handle = _core.new_encoder(self.device._handle, options)

    def encode(self, picture: Picture, *, bits: int | None = None, metadata: Metadata | None = None) -> Codestream:
        """`bits` counts the significant low bits of an array's integers; by default all."""
        return self.encode_batch([picture], bits=bits, metadata=metadata)[0]

    def encode_batch(
        self, pictures: Iterable[Picture] | Array, *, bits: int | None = None, metadata: Metadata | None = None
    ) -> list[Codestream]:
        """The fastest way for many pictures: a list, or an array whose first axis counts them."""
        listed = _listed(pictures, "pictures")
        settings = bits or 0, vars(metadata) if metadata else {}
        results = None
        with suppress(BufferError):
            results = self._handle.encode(unchecked(listed), *settings)
        coded, warnings = results or self._handle.encode([source(picture) for picture in listed], *settings)
        warn(warnings)
        return coded


class Decoder:
    """Reads JPEG 2000 and HTJ2K, bare or in boxes. It stays usable after an error."""

    def __init__(self, *, device: Device | None = None, **options: Unpack[DecodeOptions]) -> None:
        self.device = device or default_device()
        self._handle = _core.new_decoder(self.device._handle, options)

    def _call(self, method: Any, *arguments: object) -> Any:
        try:
            result = method(*arguments)
        finally:
            # Those of a failed call must not wait for the next.
            warnings = self._handle.take_warnings()
        warn(warnings)
        return result

    @overload
    def decode(self, file: File, out: None = None) -> Array: ...
    @overload
    def decode(self, file: File, out: Place) -> Place: ...
    def decode(self, file: File, out: Picture | None = None) -> Picture:
        """Gives a new array, or fills `out`, which has the picture's shape, and its type or a wider one."""
        if out is None:
            out = Layout.from_fields(self._handle.layout(file)).empty()
        targets = Targets([out])
        self._call(self._handle.decode_into, file, targets.handles[0])
        targets.write_back()
        return out

    @overload
    def decode_batch(self, files: Iterable[File], out: None = None) -> list[Array]: ...
    @overload
    def decode_batch(self, files: Iterable[File], out: Pictures) -> Pictures: ...
    def decode_batch(
        self, files: Iterable[File], out: Sequence[Picture] | Array | None = None
    ) -> Sequence[Picture] | Array:
        """The fastest way for many files. `out` is a list of pictures, or an array whose first axis counts them."""
        contents = _contents(files)
        if out is None:
            out = [Layout.from_fields(fields).empty() for fields in self._handle.batch_layouts(contents)]
        listed = _listed(out, "pictures")
        with suppress(BufferError):
            self._call(self._handle.decode_batch_into, contents, unchecked(listed))
            return out
        targets = Targets(listed)
        self._call(self._handle.decode_batch_into, contents, targets.handles)
        targets.write_back()
        return out

    def decode_image(self, file: File) -> Image:
        """Leaves the picture on the device."""
        return Image._of(self._call(self._handle.decode, file), self.device)

    def decode_images(self, files: Iterable[File]) -> list[Image]:
        """A batch that stays on the device."""
        return [Image._of(image, self.device) for image in self._call(self._handle.decode_batch, _contents(files))]

    def decode_components(self, file: File) -> list[Array]:
        """An array for each component, at its own size, depth and sign."""
        return [Image._of(image, self.device).numpy() for image in self._call(self._handle.decode_components, file)]
