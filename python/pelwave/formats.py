"""What samples mean, and how a picture's samples are arranged."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import ArgumentError

Array = NDArray[Any]

SAMPLE_TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "int64", "float16", "float32")


def sample_type(dtype: DTypeLike) -> np.dtype[Any]:
    """The same type in the host's byte order."""
    name = np.dtype(dtype).name
    if name not in SAMPLE_TYPES:
        raise ArgumentError(f"samples of {name} are not supported; use astype() for one of {', '.join(SAMPLE_TYPES)}")
    return np.dtype(name)


@dataclass(frozen=True, init=False)
class Format:
    """A sample type with its significant bits, by default all, and their meaning.

    A normalised integer stands for its fraction of the largest. With `fixed_point`, a scale and an offset, a uint16
    stands for number * scale + offset. `blue_first` is BGR or BGRA.
    """

    dtype: np.dtype[Any]
    bits: int
    normalised: bool
    blue_first: bool
    fixed_point: tuple[float, float] | None

    def __init__(
        self,
        dtype: DTypeLike,
        bits: int | None = None,
        normalised: bool = False,
        blue_first: bool = False,
        fixed_point: tuple[float, float] | None = None,
    ) -> None:
        native = sample_type(dtype)
        vars(self).update(
            dtype=native,
            bits=bits or 8 * native.itemsize,
            normalised=normalised,
            blue_first=blue_first,
            fixed_point=fixed_point,
        )


FormatLike = Format | DTypeLike


def as_format(format: FormatLike) -> Format:
    return format if isinstance(format, Format) else Format(format)


_known_format = functools.lru_cache(maxsize=64)(Format)


@dataclass(frozen=True)
class Layout:
    """A picture apart from its samples. Components come last in `shape`, even where they lie in planes."""

    shape: tuple[int, ...]
    format: Format
    planar: bool = False
    layered: bool = False

    @staticmethod
    def from_fields(fields: dict[str, Any]) -> "Layout":
        return Layout(fields["shape"], _known_format(*fields["format"]), fields["planar"], fields["layered"])

    @property
    def components(self) -> int:
        return self.shape[-1] if len(self.shape) > 2 else 1

    def empty(self) -> Array:
        """An array that the device reads and writes where it lies."""
        return self.over(None)

    def over(self, memory: Array | None) -> Array:
        """The same in packed bytes, or without any in memory of its own."""
        if self.planar or self.components > 4:
            return np.moveaxis(np.ndarray((self.components, *self.shape[:-1]), self.format.dtype, memory), 0, -1)
        return np.ndarray(self.shape, self.format.dtype, memory)
