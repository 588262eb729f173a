"""Arrays as the device takes them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from .errors import ArgumentError
from .formats import Array, Format, Layout


class View:
    """An array, not copied, with what its type does not say. The arguments are those of `Format`.

    With `layered`, the first axis counts separate pictures, which filters and halos do not cross.
    """

    def __init__(
        self,
        array: ArrayLike,
        *,
        bits: int | None = None,
        normalised: bool = False,
        blue_first: bool = False,
        fixed_point: tuple[float, float] | None = None,
        layered: bool = False,
    ) -> None:
        self.array = np.asarray(array)
        self.format = Format(self.array.dtype, bits, normalised, blue_first, fixed_point)
        self.layered = layered

    @property
    def layout(self) -> Layout:
        return Layout(self.array.shape, self.format, layered=self.layered)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype, copy=copy)


def viewable(array: Array, blue_first: bool = False) -> Array:
    """The array itself if pitches describe it, and otherwise a copy."""
    if _core.is_viewable(array, blue_first):
        return array
    copy = Layout(array.shape, Format(array.dtype)).empty()
    copy[...] = array
    return copy


def writable(array: Array, blue_first: bool = False) -> Array:
    """The array itself if pitches describe it, and otherwise a new one whose samples must be copied to it."""
    if not array.flags.writeable:
        raise ArgumentError("the output array is read-only")
    return array if _core.is_viewable(array, blue_first) else Layout(array.shape, Format(array.dtype)).empty()
