"""Encoder and Decoder, which keep their plans, buffers and threads between calls. Any thread may call them."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, Unpack, cast, overload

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
from .reader import Reader, Request, Result
from .sources import content_of, is_file_object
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
    samples = dict(zip(map(type, listed), listed, strict=True))
    unread = {kind for kind, file in samples.items() if issubclass(kind, str | os.PathLike) or is_file_object(file)}
    return [content_of(file) if type(file) in unread else file for file in listed] if unread else listed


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

    def encode_planes(
        self, planes: Iterable[Picture], *, bits: int | None = None, metadata: Metadata | None = None
    ) -> Codestream:
        """One picture from planes that each have their own size, such as those of 4:2:0. The first is the largest."""
        handles = [source(plane) for plane in planes]
        coded, warnings = self._handle.encode_planes(handles, bits or 0, vars(metadata) if metadata else {})
        warn(warnings)
        return coded


class Decoder:
    """Reads JPEG 2000 and HTJ2K, bare or in boxes. It stays usable after an error."""

    def __init__(self, *, device: Device | None = None, **options: Unpack[DecodeOptions]) -> None:
        self.device = device or default_device()
        self._handle = _core.new_decoder(self.device._handle, options)
        self._partial, self._limits = options.get("partial"), options.get("limits")

    def run(self, request: Request) -> Result:
        """A fault of the file or the target is the result's error, and is not raised."""
        fields, targets = request._fields()
        return request._result(self._handle.run(fields), targets, self.device)

    def run_batch(
        self,
        requests: Iterable[Request],
        *,
        cancel: threading.Event | None = None,
        on_progress: Callable[[float], object] | None = None,
    ) -> list[Result]:
        """A result for each request. Once `cancel` is set, those that have not begun end with a `CancelledError`.

        `on_progress` hears the share that is done, on the calling thread.
        """
        reported = 0.0

        def listen(share: float) -> bool:
            nonlocal reported
            if on_progress is not None and share > reported:
                reported = share
                on_progress(share)
            return cancel is not None and bool(cancel.is_set())

        prepared = [(request, *request._fields()) for request in requests]
        results = self._handle.run_batch([fields for _, fields, _ in prepared], listen)
        return [
            request._result(result, targets, self.device)
            for (request, _, targets), result in zip(prepared, results, strict=True)
        ]

    def _decode_file_object(self, file: File, out: Picture | None, on_device: bool = False) -> Any:
        reader = Reader(file, partial=self._partial, limits=self._limits)
        return self.run(Request(reader, out, on_device=on_device)).get()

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
        if is_file_object(file):
            return cast(Picture, self._decode_file_object(file, out))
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
        if is_file_object(file):
            return cast(Image, self._decode_file_object(file, None, on_device=True))
        return Image._of(self._call(self._handle.decode, file), self.device)

    def decode_images(self, files: Iterable[File]) -> list[Image]:
        """A batch that stays on the device."""
        return [Image._of(image, self.device) for image in self._call(self._handle.decode_batch, _contents(files))]

    def decode_components(self, file: File) -> list[Array]:
        """An array for each component, at its own size, depth and sign."""
        images = self._call(self._handle.decode_components, content_of(file) if is_file_object(file) else file)
        return [Image._of(image, self.device).numpy() for image in images]
