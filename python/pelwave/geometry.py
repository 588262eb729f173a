"""Warps, maps and turns. Pixels have their centres at whole numbers, as in OpenCV."""

from typing import Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from .device import Device
from .errors import ArgumentError
from .foreign import takes_tensors
from .formats import Array, FormatLike
from .operands import Picture, Place, layout_of, run
from .operations import Border, result_for

Turn = Literal["none", "flip_across", "half", "flip_down", "transpose", "clockwise", "transverse", "anticlockwise"]


class WarpOptions(TypedDict, total=False):
    filter: Literal["nearest", "linear"]
    border: Border
    """By default "zero"."""


def rotation(degrees: float, centre: tuple[float, float], scale: float = 1) -> Array:
    """A matrix for `warp`, anticlockwise as the picture is seen."""
    return np.reshape(_core.rotation(degrees, *centre, scale), (3, 3))


def _with_size(picture: Picture, width: int, height: int) -> tuple[int, ...]:
    shape = layout_of(picture).shape
    return (shape[0], height, width, shape[3]) if len(shape) == 4 else (height, width, *shape[2:])


def _size_of(picture: Picture) -> tuple[int, int]:
    shape = layout_of(picture).shape
    return (shape[2], shape[1]) if len(shape) == 4 else (shape[0], 1) if len(shape) == 1 else (shape[1], shape[0])


@takes_tensors("picture", "out")
def warp(
    picture: Place,
    matrix: ArrayLike,
    size: tuple[int, int] | None = None,
    *,
    out: Place | None = None,
    format: FormatLike | None = None,
    device: Device | None = None,
    **options: Unpack[WarpOptions],
) -> Place:
    """The matrix takes the picture's coordinates to the result's: 2x3 for an affine map, or 3x3 for a perspective."""
    rows: Array = np.asarray(matrix, float)
    if rows.shape not in ((2, 3), (3, 3)):
        raise ArgumentError(f"a warp's matrix is 2x3 or 3x3, and this one's shape is {rows.shape}")
    result = result_for(picture, out, format, size and _with_size(picture, *size))
    run(_core.warp, [picture], [result], {"matrix": [*rows.flat, 0, 0, 1][:9], **options}, device)
    return result


@takes_tensors("picture", "map", "out")
def remap(
    picture: Place,
    map: Picture,
    *,
    out: Place | None = None,
    format: FormatLike | None = None,
    device: Device | None = None,
    **options: Unpack[WarpOptions],
) -> Place:
    """The map has two components for each pixel of the result: the picture's x and y."""
    result = result_for(picture, out, format, _with_size(picture, *_size_of(map)) if out is None else None)
    run(_core.remap, [picture, map], [result], options, device)
    return result


@takes_tensors("picture", "out")
def turn(picture: Place, turn: Turn, *, out: Place | None = None, device: Device | None = None) -> Place:
    """Flips and quarter turns, which keep every bit."""
    width, height = _size_of(picture)
    swaps = turn in ("transpose", "clockwise", "transverse", "anticlockwise") and out is None
    result = result_for(picture, out, None, _with_size(picture, height, width) if swaps else None)
    run(_core.turn, [picture], [result], {"turn": turn}, device)
    return result
