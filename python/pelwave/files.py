"""From files to files: pictures, clips, numbered files, folders and pipes, named as docs/sequences.md says."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypedDict, Unpack

from . import _core
from .device import Device, named_default
from .errors import ArgumentError, Error, path_of, warn
from .options import Coder, DecodeOptions, EncodeOptions, Limits, Path, Size
from .sources import plain

Pairs = Iterable[tuple[Path, Path]]
"""Inputs of one frame each, with their outputs, which all have one extension."""

Rate = float | Fraction | str
"""Frames a second: 25, "30000/1001", or 29.97 for the same."""

ByteOrder = Literal["little", "big"]

_PLAIN_OPTIONS = ("to", "recursive", "partial", "skip_existing", "start_number", "jobs", "coder", "frame_range")

# The components, whether they are YCbCr, and the spacing of the chroma.
_RAW_LAYOUTS = {
    "grey": (1, False, (1, 1)),
    "gray": (1, False, (1, 1)),
    "rgb": (3, False, (1, 1)),
    "rgba": (4, False, (1, 1)),
    "yuv444": (3, True, (1, 1)),
    "yuv422": (3, True, (2, 1)),
    "yuv420": (3, True, (2, 2)),
}


@dataclass(frozen=True)
class RawLayout:
    """What a file without a header holds. More than 8 bits need a `byte_order`."""

    size: Size
    layout: Literal["grey", "gray", "rgb", "rgba", "yuv444", "yuv422", "yuv420"]
    bits: int
    signed: bool = False
    interleaved: bool = False
    byte_order: ByteOrder | None = None


@dataclass(frozen=True)
class FileProgress:
    frames: int
    """Those that have been written."""
    skipped: int
    failed: int
    expected: int | None
    """What `done` will reach, unless the input is a pipe or its frames differ in length."""
    frames_per_second: float

    @property
    def done(self) -> int:
        return self.frames + self.skipped + self.failed


@dataclass(frozen=True)
class FileFailure:
    """A file or a frame that was left out, while the rest went on."""

    input: str
    output: str
    """Empty where a clip could not be read any further."""
    error: Error


@dataclass(frozen=True)
class FileReport:
    frames: int
    """Those that were written."""
    skipped: int
    failures: list[FileFailure]
    warnings: list[str]
    """All of them. One that many files bring is a `PelwaveWarning` only for the first three."""
    outputs: list[str]
    other_entries: int
    """The entries of an input folder that are not inputs."""
    picture: str
    coded_bytes: int
    least_psnr: float | None
    """Of the worst frame, with `verify` or a target of PSNR."""
    frames_by_device: dict[str, int]
    seconds: float
    largest_frame: int = 0
    frame_cap: int | None = None
    """When encoding under a cap: the bytes of the largest frame, and its cap."""


class FileOptions(TypedDict, total=False):
    to: str | None
    """The extension of a folder's files or of a pipe."""
    recursive: bool | None
    """Takes the subfolders of an input folder too, and mirrors them."""
    partial: bool | None
    """Gives what a damaged or truncated input allows, with a warning, in place of a failure."""
    skip_existing: bool | None
    start_number: int | None
    frame_range: tuple[int, int | None] | None
    """The first and the last frame to take. A clip counts from 0, and numbered files go by their numbers."""
    jobs: int | None
    device: Device | Sequence[Device] | Literal["all"] | None
    cancel: threading.Event | None
    """Once it is set, the call raises `CancelledError`."""
    on_progress: Callable[[FileProgress], object] | None
    """Called before the first frame, about ten times a second, and after the last."""
    on_failure: Callable[[FileFailure], object] | None


class EncodeFileOptions(FileOptions, EncodeOptions, total=False):
    pass


class DecodeFileOptions(FileOptions, DecodeOptions, total=False):
    pass


def _note_file(error: Error, names: Iterable[object]) -> None:
    """The library starts its message with the name of the file at fault."""
    paths = filter(None, map(path_of, names))
    error.filename = error.filename or next((path for path in paths if str(error).startswith(f"{path}: ")), None)


class _Listener:
    """Passes a run's news on to the caller, on the caller's thread."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.cancel = options.get("cancel")
        self.on_progress = options.get("on_progress")
        self.on_failure = options.get("on_failure")
        self.failures: list[FileFailure] = []
        self.warnings: list[str] = []
        self.times_given: Counter[str] = Counter()

    def __call__(self, progress: list[Any], warnings: list[tuple[str, str]], failures: list[Any]) -> bool:
        for file, warning in warnings:
            self.warnings.append(f"{file}: {warning}")
            self.times_given[warning] += 1
            if self.times_given[warning] <= 3:
                warn(self.warnings[-1:])
        for input, output, error in failures:
            _note_file(error, [output, input])
            error.filename = error.filename or input
            self.failures.append(FileFailure(input, output, error))
            if self.on_failure is not None:
                self.on_failure(self.failures[-1])
        if self.on_progress is not None:
            for fields in progress:
                self.on_progress(FileProgress(*fields))
        return self.cancel is not None and bool(self.cancel.is_set())


def _device_fields(device: object) -> dict[str, Any]:
    if device == "all":
        return {"device": "all", "devices": []}
    device = named_default() if device is None else device
    if device is None:
        return {"devices": []}
    devices = [device] if isinstance(device, Device) else device
    if not isinstance(devices, Sequence) or not devices or not all(isinstance(one, Device) for one in devices):
        raise ArgumentError(f"device must be a Device, a list of them or 'all', not {device!r}")
    return {"devices": [one._handle for one in devices]}


def _raw_fields(raw: RawLayout) -> dict[str, Any]:
    if not isinstance(raw, RawLayout) or raw.layout not in _RAW_LAYOUTS:
        raise ArgumentError(f"raw must be a RawLayout of {', '.join(_RAW_LAYOUTS)}, not {raw!r}")
    components, ycbcr, chroma_spacing = _RAW_LAYOUTS[raw.layout]
    return vars(raw) | {"components": components, "ycbcr": ycbcr, "chroma_spacing": chroma_spacing}


def _run(
    convert: Callable[..., dict[str, Any]],
    input: Path | Pairs,
    output: Path | None,
    options: Mapping[str, Any],
    rate: Rate | None = None,
    **further: object,
) -> FileReport:
    if output is None and (isinstance(input, str | bytes | os.PathLike) or not isinstance(input, Iterable)):
        raise ArgumentError("give an input and an output, or a list of (input, output) pairs")
    codec = {name: value for name, value in options.items() if name not in FileOptions.__annotations__}
    own = {name: options.get(name) for name in _PLAIN_OPTIONS}
    own |= further | _device_fields(options.get("device")) | {"rate": None if rate is None else str(rate)}
    listener = _Listener(options)
    try:
        fields = convert(plain(input), plain(output), codec, own, listener)
    except Error as error:
        _note_file(error, [input, output])
        raise
    return FileReport(failures=listener.failures, warnings=listener.warnings, **fields)


def encode_files(
    input: Path | Pairs,
    output: Path | None = None,
    *,
    rate: Rate | None = None,
    raw: RawLayout | None = None,
    **options: Unpack[EncodeFileOptions],
) -> FileReport:
    """Encodes picture files, Y4M or raw samples, in the format that the output's extension or `to` names.

    `input` and `output` are each a file, a folder, a numbered name such as "f%05d.dpx", or "-"; or `input` alone lists
    pairs. A bad file goes into the report's `failures`, and the rest go on. Whatever ends the whole run is raised, as
    is the error of a single input that cannot be opened. Finished files then stay, and no partial one does.
    """
    if options.get("container") is not None:
        raise ArgumentError("the output's extension picks the container; for a folder or a pipe, give it in 'to'")
    further = {} if raw is None else {"raw": _raw_fields(raw)}
    return _run(_core.encode_files, input, output, options, rate, **further)


def decode_files(
    input: Path | Pairs,
    output: Path | None = None,
    *,
    rate: Rate | None = None,
    interleaved: bool | None = None,
    byte_order: ByteOrder | None = None,
    jpeg_quality: int | None = None,
    unpacked: bool | None = None,
    cog: bool | None = None,
    **options: Unpack[DecodeFileOptions],
) -> FileReport:
    """Decodes to picture files, Y4M or raw samples. See `encode_files`.

    `interleaved` is for raw samples, and `byte_order` for those and DPX. `unpacked` stores depths that TIFF would
    pack, such as 12 bits, unscaled in 8, 16 or 32. `cog` makes a TIFF a cloud-optimised GeoTIFF.
    """
    storage = {"interleaved": interleaved, "byte_order": byte_order, "jpeg_quality": jpeg_quality, "unpacked": unpacked}
    return _run(_core.decode_files, input, output, options, rate, cog=cog, **storage)


def transcode_files(
    input: Path | Pairs,
    output: Path | None = None,
    *,
    coder: Coder | Literal["none"] | None = None,
    verify: bool | None = None,
    rate: Rate | None = None,
    limits: Limits | None = None,
    **options: Unpack[FileOptions],
) -> FileReport:
    """Turns Part 1 into HTJ2K or back, with identical samples, which `verify` checks. See `encode_files`.

    DICOM files stay DICOM files, and may also come uncompressed, or become so with the coder "none".
    """
    codec = {**options, "coder": None if coder == "none" else coder, "limits": limits}
    return _run(_core.transcode_files, input, output, codec, rate, verify=verify, uncompressed=coder == "none")


def convert_files(
    input: Path | Pairs,
    output: Path | None = None,
    *,
    crop: tuple[int, int, int, int] | None = None,
    size: tuple[int, int] | None = None,
    filter: Literal["nearest", "linear", "lanczos", "area"] | None = None,
    format: str | None = None,
    srgb: bool | None = None,
    limits: Limits | None = None,
    jpeg_quality: int | None = None,
    unpacked: bool | None = None,
    **options: Unpack[FileOptions],
) -> FileReport:
    """Crops and resizes pictures, JPEG 2000 or Y4M, or gives them a format such as "rgb8". See `encode_files`."""
    conversion = {"crop": crop, "size": size, "filter": filter, "format": format, "srgb": srgb, "limits": limits}
    return _run(
        _core.convert_files, input, output, {**options, **conversion}, jpeg_quality=jpeg_quality, unpacked=unpacked
    )
