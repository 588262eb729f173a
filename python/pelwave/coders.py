"""Encoder and Decoder, which keep their plans, buffers and threads between calls. Any thread may call them."""

import math
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar, Unpack, cast, overload

import numpy as np

from . import _core
from ._core import Codestream
from .device import Device, best_device, device_for_cost, named_default
from .errors import ArgumentError, Locating, located, warn
from .expression import Expression
from .foreign import Mirrors, takes_tensors
from .formats import Array
from .image import Image
from .metadata import Metadata
from .operands import Picture, Place, Targets, source, unchecked
from .options import DecodeOptions, EncodeOptions, File
from .reader import Reader, Request, Result, new_picture
from .sources import content_of, is_file_object, open_reader, plain
from .tensor import OnError, Tensor, TensorOptions, conversion_of, tensor_of
from .views import View

Pictures = TypeVar("Pictures", bound=Sequence[Picture] | Array)
CoderHandle = TypeVar("CoderHandle")


def _listed(items: Iterable[Any], what: str) -> list[Any]:
    if isinstance(items, str | bytes | bytearray | memoryview | os.PathLike | Codestream | Image | View):
        raise ArgumentError(f"a batch is a list of {what}, not one {type(items).__name__}")
    if isinstance(items, np.ndarray) and items.ndim < 3 and what == "pictures":
        raise ArgumentError(f"a stack of pictures has three or four axes, and this one's shape is {items.shape}")
    return list(items)


def _contents(files: list[Any]) -> list[Any]:
    """Paths are read whole, since a large batch could not keep them all open."""
    # Asking an abstract class about each file would take a good part of a small picture's time.
    samples = dict(zip(map(type, files), files, strict=True))
    unread = {kind for kind, file in samples.items() if issubclass(kind, str | os.PathLike) or is_file_object(file)}
    contents = list(files)
    for index, file in enumerate(files if unread else []):
        if type(file) in unread:
            with Locating(file, index):
                contents[index] = content_of(file)
    return contents


def _tensor_item(file: Any) -> Any:
    if isinstance(file, Request):
        return file.reader._handle, file.selection
    if isinstance(file, Reader):
        return file._handle, {}
    return content_of(file) if is_file_object(file) else plain(file)


def _name_of(file: Any) -> object:
    file = file.reader if isinstance(file, Request) else file
    return file._path if isinstance(file, Reader) else file


def _results_in(outcome: "_core._Outcome", files: Sequence[object] = (), is_batch: bool = False) -> list[Any]:
    """Raises the first failure, or issues the warnings."""
    results, warnings, failure = outcome
    if failure is not None:
        index, error = failure
        raise located(error, files[index] if files else None, index if is_batch else None)
    warn(warnings)
    return results


def _settings(bits: int | None, metadata: Metadata | None, comment: str | bytes | None = None) -> dict[str, Any]:
    coded_comment = comment.encode() if isinstance(comment, str) else comment
    return {**(vars(metadata) if metadata else {}), "bits": bits, "comment": coded_comment}


class _Coder(Generic[CoderHandle]):
    """Without a device it has a coder on each of those that its calls were given to."""

    def __init__(
        self,
        make: Callable[[_core.Device, Mapping[str, Any]], CoderHandle],
        device: Device | None,
        options: Mapping[str, Any],
    ) -> None:
        self._make, self._options = make, options
        self._named = device or named_default()
        self._handles: dict[Device, CoderHandle] = {}
        # Bad options are refused now.
        self._for_work([], lambda: 0)

    @property
    def device(self) -> Device:
        """The one that was named, or else that of the `Image`s which it takes and gives."""
        return self._named or best_device()

    def _for_work(self, pictures: Iterable[object], cost: Callable[[], float]) -> tuple[CoderHandle, Device]:
        """Among `pictures`, the class `Image` stands for a new one."""
        is_bound = self._named is not None or any(
            one is Image or isinstance(one, Image | Expression) for one in pictures
        )
        device = self.device if is_bound else device_for_cost(cost())
        if device not in self._handles:
            self._handles.setdefault(device, self._make(device._handle, self._options))
        return self._handles[device], device


class Encoder(_Coder[_core.Encoder]):
    """Writes bare, lossless HTJ2K unless the options say otherwise."""

    def __init__(self, *, device: Device | None = None, **options: Unpack[EncodeOptions]) -> None:
        super().__init__(_core.new_encoder, device, options)

    def _for_pictures(self, pictures: list[Any]) -> _core.Encoder:
        def cost() -> float:
            first = pictures[0].array if pictures and isinstance(pictures[0], View) else pictures and pictures[0]
            is_part1 = self._options.get("coder") == "mq" or bool(self._options.get("profile"))
            return _core.encoding_cost(getattr(first, "nbytes", 0) * len(pictures), is_part1)

        return self._for_work(pictures, cost)[0]

    def _encode(self, pictures: list[Any], settings: dict[str, Any], is_batch: bool) -> list[Codestream]:
        encoder = self._for_pictures(pictures)
        with suppress(BufferError):
            return _results_in(encoder.encode(unchecked(pictures), settings), is_batch=is_batch)
        handles = []
        for index, picture in enumerate(pictures):
            with Locating(None, index if is_batch else None):
                handles.append(source(picture))
        return _results_in(encoder.encode(handles, settings), is_batch=is_batch)

    @takes_tensors("picture")
    def encode(
        self,
        picture: Picture,
        *,
        bits: int | None = None,
        metadata: Metadata | None = None,
        comment: str | bytes | None = None,
    ) -> Codestream:
        """`bits` counts the significant low bits of an array's integers; by default all.

        `comment` goes into the main header, a string as UTF-8.
        """
        return self._encode([picture], _settings(bits, metadata, comment), is_batch=False)[0]

    @takes_tensors("pictures", stack="pictures")
    def encode_batch(
        self, pictures: Iterable[Picture] | Array, *, bits: int | None = None, metadata: Metadata | None = None
    ) -> list[Codestream]:
        """The fastest way for many pictures: a list, or an array whose first axis counts them."""
        return self._encode(_listed(pictures, "pictures"), _settings(bits, metadata), is_batch=True)

    @takes_tensors("planes")
    def encode_planes(
        self, planes: Iterable[Picture], *, bits: int | None = None, metadata: Metadata | None = None
    ) -> Codestream:
        """One picture from planes that each have their own size, such as those of 4:2:0. The first is the largest."""
        listed = list(planes)
        encoder, handles = self._for_pictures(listed), [source(plane) for plane in listed]
        return cast(Codestream, _results_in(encoder.encode_planes(handles, _settings(bits, metadata)))[0])


class Decoder(_Coder[_core.Decoder]):
    """Reads JPEG 2000 and HTJ2K, bare or in boxes. It stays usable after an error."""

    def __init__(self, *, device: Device | None = None, **options: Unpack[DecodeOptions]) -> None:
        super().__init__(_core.new_decoder, device, options)
        self._reader_options = {"partial": options.get("partial"), "limits": options.get("limits")}

    def _for_files(self, files: list[Any], pictures: Iterable[object]) -> tuple[_core.Decoder, Device]:
        return self._for_work(
            pictures, lambda: len(files) and len(files) * _core.decoding_cost(files[0], self._options)
        )

    def _for_requests(self, requests: list[Request], mirrors: Mirrors) -> tuple[_core.Decoder, Device]:
        def cost() -> float:
            first = requests[0]
            return len(requests) * _core.decoding_cost(first.reader._handle, {**self._options, **first.selection})

        outputs = (Image if request.on_device or mirrors.has_images else request.out for request in requests)
        return self._for_work(outputs, cost if requests else lambda: 0)

    def run(self, request: Request) -> Result:
        """A fault of the file or the target is the result's error, and is not raised."""
        mirrors = Mirrors(lambda: self.device)
        fields, targets = request._fields(mirrors)
        decoder, device = self._for_requests([request], mirrors)
        result = decoder.run(fields)
        mirrors.write_back()
        return request._result(result, targets, device)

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

        mirrors = Mirrors(lambda: self.device)
        prepared = [(request, *request._fields(mirrors)) for request in requests]
        decoder, device = self._for_requests([request for request, _, _ in prepared], mirrors)
        results = decoder.run_batch([fields for _, fields, _ in prepared], listen)
        mirrors.write_back()
        return [
            request._result(result, targets, device)
            for (request, _, targets), result in zip(prepared, results, strict=True)
        ]

    def _decode(self, file: File, target: "_core._Target", picture: object = None) -> Any:
        is_unread = isinstance(file, str | os.PathLike) or is_file_object(file)
        opened = open_reader(file, self._reader_options) if is_unread else file
        decoder, device = self._for_files([opened], [picture])
        [made] = _results_in(decoder.decode([opened], [target]), [file])
        return None if made is None else new_picture(made, device)

    def _decode_new(self, files: Iterable[File], kind: "_core._Target") -> list[Any]:
        listed = _listed(files, "files")
        contents = _contents(listed)
        decoder, device = self._for_files(contents, [Image] if kind == "image" else [])
        results = _results_in(decoder.decode(contents, [kind] * len(listed)), listed, is_batch=True)
        return [new_picture(made, device) for made in results]

    @overload
    def decode(self, file: File, out: None = None) -> Array: ...
    @overload
    def decode(self, file: File, out: Place) -> Place: ...
    @takes_tensors("out")
    def decode(self, file: File, out: Picture | None = None) -> Picture:
        """Gives a new array, or fills `out`, which has the picture's shape, and its type or a wider one."""
        if out is None:
            return cast(Array, self._decode(file, "array"))
        targets = Targets([out])
        self._decode(file, targets.handles[0], out)
        targets.write_back()
        return out

    @overload
    def decode_batch(self, files: Iterable[File], out: None = None) -> list[Array]: ...
    @overload
    def decode_batch(self, files: Iterable[File], out: Pictures) -> Pictures: ...
    @takes_tensors("out", stack="out")
    def decode_batch(
        self, files: Iterable[File], out: Sequence[Picture] | Array | None = None
    ) -> Sequence[Picture] | Array:
        """The fastest way for many files. `out` is a list of pictures, or an array whose first axis counts them."""
        if out is None:
            return self._decode_new(files, "array")
        listed, pictures = _listed(files, "files"), _listed(out, "pictures")
        contents = _contents(listed)
        decoder, _ = self._for_files(contents, pictures)
        with suppress(BufferError):
            _results_in(decoder.decode(contents, unchecked(pictures)), listed, is_batch=True)
            return out
        targets = Targets(pictures)
        _results_in(decoder.decode(contents, targets.handles), listed, is_batch=True)
        targets.write_back()
        return out

    def decode_image(self, file: File) -> Image:
        """Leaves the picture on the device."""
        return cast(Image, self._decode(file, "image", Image))

    def decode_images(self, files: Iterable[File]) -> list[Image]:
        """A batch that stays on the device."""
        return self._decode_new(files, "image")

    def _for_tensors(self) -> tuple[_core.Decoder, Device]:
        """A program must know where its tensors lie, so even a small one goes to the GPU if there is any."""
        return self._for_work([], lambda: math.inf)

    def decode_tensor(
        self,
        files: File | Reader | Request | Sequence[File | Reader | Request],
        *,
        on_error: OnError = "raise",
        **options: Unpack[TensorOptions],
    ) -> Tensor:
        """One picture, or a list of pictures of one size as a batch, for `torch.from_dlpack` and its like.

        With `on_error="zeros"`, a picture that fails is blank, and its error is among the tensor's `failures`.
        """
        if on_error not in ("raise", "zeros"):
            raise ArgumentError(f"on_error must be 'raise' or 'zeros', not {on_error!r}")
        is_batch = isinstance(files, list | tuple)
        listed: list[Any] = list(files) if isinstance(files, list | tuple) else [files]
        decoder, device = self._for_tensors()
        items = listed if set(map(type, listed)) <= {bytes, str} else list(map(_tensor_item, listed))
        outcome = decoder.decode_tensor(items, conversion_of(options))
        names = list(map(_name_of, listed)) if outcome[1] else listed
        return tensor_of(outcome, device, names, options, on_error, is_batch)

    def decode_components(self, file: File) -> list[Array]:
        """An array for each component, at its own size, depth and sign."""
        return [image.numpy() for image in self._decode(file, "planes")]
