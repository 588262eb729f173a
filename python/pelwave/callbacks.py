"""Pictures that a function makes or takes piece by piece, so that they need never be whole."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .formats import Array, FormatLike, Layout, as_format

Index = tuple[slice, ...]
"""What picks a piece out of an array of the whole picture."""
Function = TypeVar("Function")


class _Callback(Generic[Function]):
    def __init__(self, shape: Sequence[int], format: FormatLike, function: Function, *, layered: bool = False) -> None:
        self.layout: Layout = Layout(tuple(shape), as_format(format), layered=layered)
        self._function = function

    def _piece(self, memory: memoryview, box: tuple[int, ...]) -> tuple[Index, Array]:
        """The array is the library's own memory, and must not reach the caller."""
        x, y, width, height, z, depth = box
        shape = self.layout.shape
        axes = {1: 1, 4: 3}.get(len(shape), 2)
        index = (slice(z, z + depth), slice(y, y + height), slice(x, x + width))[-axes:]
        piece = replace(self.layout, shape=(depth, height, width)[-axes:] + shape[axes:])
        return index, piece.over(np.frombuffer(memory, np.uint8))


class Producer(_Callback[Callable[[Index], ArrayLike]]):
    """An input whose function gives the samples at an index, as `dataset.__getitem__` of HDF5 or Zarr does.

    A part may be asked for more than once.
    """

    _is_output = False

    def _move(self, memory: memoryview, box: tuple[int, ...]) -> None:
        index, piece = self._piece(memory, box)
        np.copyto(piece, self._function(index), casting="same_kind")


class Consumer(_Callback[Callable[[Index, Array], object]]):
    """An output whose function takes an index and the samples there, as `dataset.__setitem__` does."""

    _is_output = True

    def _move(self, memory: memoryview, box: tuple[int, ...]) -> None:
        index, piece = self._piece(memory, box)
        self._function(index, piece.copy())
