"""A DICOM series as one volume. It needs no pydicom."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from . import _core
from .codec import kept_decoder
from .device import Device
from .errors import warn
from .formats import Array
from .options import Path
from .sources import plain
from .tensor import Tensor, TensorOptions, conversion_of, tensor_of


@dataclass(frozen=True)
class Series:
    """The slices are in order along the normal of their plane. Distances are in millimetres."""

    volume: Tensor
    """(slices, rows, columns), with an axis of channels if there are several or they come first."""
    uid: str
    modality: str
    photometric: str
    spacing: tuple[float | None, float | None, float | None]
    """Along the slices, rows and columns of the volume."""
    orientation: tuple[float, ...] | None
    """The direction of a row in the patient, and then of a column."""
    positions: list[tuple[float, float, float] | None]
    """Of each slice's first pixel."""
    slopes: Array
    intercepts: Array
    """By slice. A value is sample * slope + intercept."""
    files: list[str]
    frames: list[int]
    """The file of each slice, and its frame there."""


def read_series(
    files: Path | Iterable[Path],
    *,
    uid: str | None = None,
    rescale: bool = True,
    partial: bool = False,
    device: Device | None = None,
    **options: Unpack[TensorOptions],
) -> Series:
    """Reads a folder, a list of files, or one of many frames, in JPEG 2000, HTJ2K or uncompressed.

    With `rescale` the volume holds values such as Hounsfield units, in float32 unless `dtype` says otherwise, and
    without it the stored samples. `uid` picks one of several series. With `partial`, a bad file is left out with a
    warning, and a slice that cannot be decoded is blank and among the volume's `failures`.
    """
    paths = [plain(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    decoder, chosen = kept_decoder(device)._for_tensors()
    settings = {"uid": uid, "rescale": rescale, "partial": partial}
    fields, outcome = _core.read_series(decoder, paths, settings, conversion_of(options))
    volume = tensor_of(outcome, chosen, fields["files"], options, "zeros" if partial else "raise")
    warn(fields.pop("warnings") + [f"{error}; the slice is blank" for error in volume.failures.values()])
    fields["spacing"] = (fields.pop("slice_spacing"), *(fields.pop("pixel_spacing") or (None, None)))
    fields |= {name: np.array(fields[name]) for name in ("slopes", "intercepts")}
    return Series(volume, **fields)
