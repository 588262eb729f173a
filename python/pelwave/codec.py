"""The codec as plain functions. They keep an Encoder and a Decoder for each of the last few sets of options."""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack, overload

from . import _core
from ._core import Codestream
from .coders import Decoder, Encoder, Pictures
from .device import Device, device_for_cost, named_default
from .errors import ArgumentError, Locating, located, warn
from .formats import Array
from .metadata import Metadata
from .operands import Picture, Place, named_device
from .options import Coder, DecodeOptions, EncodeOptions, File, Limits, Path
from .reader import Reader, Request, Result
from .sources import content_of, is_file_object, open_reader, plain
from .tensor import OnError, Tensor, TensorOptions

FORMS: dict[str, EncodeOptions] = {
    ".jph": {"container": "jph", "coder": "ht"},
    ".jhc": {"container": "bare", "coder": "ht"},
    ".jp2": {"container": "jp2", "coder": "mq"},
    ".jpx": {"container": "jp2", "coder": "mq"},
    ".jpf": {"container": "jp2", "coder": "mq"},
    ".j2k": {"container": "bare", "coder": "mq"},
    ".j2c": {"container": "bare", "coder": "mq"},
    ".jpc": {"container": "bare", "coder": "mq"},
}


@dataclass(frozen=True)
class _CoderKey:
    device: Device | None
    spelling: str
    options: Mapping[str, Any] = field(compare=False)

    @staticmethod
    def of(device: Device | None, options: Mapping[str, Any]) -> "_CoderKey":
        return _CoderKey(device, repr(sorted(options.items())), options)


@functools.lru_cache(maxsize=4)
def _encoder(key: _CoderKey) -> Encoder:
    return Encoder(device=key.device, **key.options)


@functools.lru_cache(maxsize=4)
def _decoder(key: _CoderKey) -> Decoder:
    return Decoder(device=key.device, **key.options)


@functools.lru_cache(maxsize=4)
def _transcoder(key: _CoderKey) -> _core.Transcoder:
    assert key.device is not None
    return _core.new_transcoder(key.device._handle, key.options)


def kept_decoder(device: Device | None, options: DecodeOptions | None = None) -> Decoder:
    return _decoder(_CoderKey.of(device or named_default(), options or {}))


def release_coders() -> None:
    """Drops the kept coders, and with them their threads and buffers."""
    _encoder.cache_clear()
    _decoder.cache_clear()
    _transcoder.cache_clear()


os.register_at_fork(after_in_child=release_coders)


def encode(
    picture: Picture,
    *,
    bits: int | None = None,
    metadata: Metadata | None = None,
    comment: str | bytes | None = None,
    device: Device | None = None,
    **options: Unpack[EncodeOptions],
) -> Codestream:
    """Bare, lossless HTJ2K unless the options say otherwise. See `Encoder.encode`."""
    encoder = _encoder(_CoderKey.of(named_device([picture], device), options))
    return encoder.encode(picture, bits=bits, metadata=metadata, comment=comment)


def encode_batch(
    pictures: Sequence[Picture] | Array,
    *,
    bits: int | None = None,
    metadata: Metadata | None = None,
    device: Device | None = None,
    **options: Unpack[EncodeOptions],
) -> list[Codestream]:
    """See `Encoder.encode_batch`."""
    encoder = _encoder(_CoderKey.of(_batch_device(pictures, device), options))
    return encoder.encode_batch(pictures, bits=bits, metadata=metadata)


def encode_planes(
    planes: Sequence[Picture],
    *,
    bits: int | None = None,
    metadata: Metadata | None = None,
    device: Device | None = None,
    **options: Unpack[EncodeOptions],
) -> Codestream:
    """See `Encoder.encode_planes`."""
    return _encoder(_CoderKey.of(named_device(planes, device), options)).encode_planes(
        planes, bits=bits, metadata=metadata
    )


def _batch_device(pictures: object, device: Device | None) -> Device | None:
    return named_device(pictures[:1] if isinstance(pictures, Sequence) else [], device)


def save(
    path: Path,
    picture: Picture,
    *,
    bits: int | None = None,
    metadata: Metadata | None = None,
    comment: str | bytes | None = None,
    device: Device | None = None,
    **options: Unpack[EncodeOptions],
) -> None:
    """Encodes in the form that the extension names. An earlier file is replaced only by a whole one."""
    form = FORMS.get(os.path.splitext(path)[1].lower())
    if form is None:
        raise located(ArgumentError(f"the name must end in one of {', '.join(FORMS)}"), path)
    coded = encode(picture, bits=bits, metadata=metadata, comment=comment, device=device, **(form | options))
    with Locating(path):
        warn(_core.write_file(plain(path), coded))


@overload
def decode(
    file: File, out: None = None, *, device: Device | None = None, **options: Unpack[DecodeOptions]
) -> Array: ...
@overload
def decode(file: File, out: Place, *, device: Device | None = None, **options: Unpack[DecodeOptions]) -> Place: ...
def decode(file: File, out: Any = None, *, device: Device | None = None, **options: Unpack[DecodeOptions]) -> Any:
    """Takes bytes, a path or an open file. See `Decoder.decode`."""
    return _decoder(_CoderKey.of(named_device([out], device), options)).decode(file, out)


@overload
def decode_batch(
    files: Iterable[File], out: None = None, *, device: Device | None = None, **options: Unpack[DecodeOptions]
) -> list[Array]: ...
@overload
def decode_batch(
    files: Iterable[File], out: Pictures, *, device: Device | None = None, **options: Unpack[DecodeOptions]
) -> Pictures: ...
def decode_batch(
    files: Iterable[File], out: Any = None, *, device: Device | None = None, **options: Unpack[DecodeOptions]
) -> Any:
    """See `Decoder.decode_batch`."""
    return _decoder(_CoderKey.of(_batch_device(out, device), options)).decode_batch(files, out)


def run_request(request: Request, *, device: Device | None = None) -> Result:
    """See `Decoder.run`."""
    return _decoder(_CoderKey.of(named_device([request.out], device), {})).run(request)


def run_requests(
    requests: Iterable[Request],
    *,
    device: Device | None = None,
    cancel: threading.Event | None = None,
    on_progress: Callable[[float], object] | None = None,
) -> list[Result]:
    """See `Decoder.run_batch`."""
    listed = list(requests)
    decoder = _decoder(_CoderKey.of(named_device([request.out for request in listed[:1]], device), {}))
    return decoder.run_batch(listed, cancel=cancel, on_progress=on_progress)


def decode_components(file: File, *, device: Device | None = None, **options: Unpack[DecodeOptions]) -> list[Array]:
    """An array for each component, at its own size, depth and sign."""
    return kept_decoder(device, options).decode_components(file)


class DecodeTensorOptions(DecodeOptions, TensorOptions, total=False):
    pass


def decode_tensor(
    files: File | Reader | Request | Sequence[File | Reader | Request],
    *,
    on_error: OnError = "raise",
    device: Device | None = None,
    **options: Unpack[DecodeTensorOptions],
) -> Tensor:
    """See `Decoder.decode_tensor`."""
    decoding: Any = dict(options)
    conversion = {name: decoding.pop(name) for name in TensorOptions.__annotations__ if name in decoding}
    return kept_decoder(device, decoding).decode_tensor(files, on_error=on_error, **conversion)


def transcode(
    file: File,
    path: Path | None = None,
    *,
    coder: Coder | None = None,
    in_boxes: bool | None = None,
    limits: Limits | None = None,
    partial: bool | None = None,
    device: Device | None = None,
) -> bytes | None:
    """Codes the blocks anew, so that the samples stay identical. Returns the result, or writes it whole to `path`.

    The form is what the path's extension names, and otherwise HTJ2K in boxes.
    """
    form = FORMS.get(os.path.splitext(path or "")[1].lower(), FORMS[".jph"])
    in_boxes = form["container"] != "bare" if in_boxes is None else in_boxes
    with Locating(file):
        reader = open_reader(content_of(file) if is_file_object(file) else file, {"limits": limits, "partial": partial})
    options = {"coder": coder or form["coder"], "in_boxes": in_boxes}
    chosen = device or named_default() or device_for_cost(_core.transcoding_cost(reader))
    transcoder = _transcoder(_CoderKey.of(chosen, options))
    result, warnings, error, is_outputs = transcoder.transcode(reader, plain(path))
    if error is not None:
        raise located(error, path if is_outputs else file)
    warn(warnings)
    return result if path is None else None
