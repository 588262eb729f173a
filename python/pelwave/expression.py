"""Pictures that are computed only when an output asks."""

import functools
import importlib
from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np

from . import _core
from .device import Device
from .formats import Array, Format, Layout


def _operations() -> Any:
    """They know of expressions, and so cannot be imported first."""
    return importlib.import_module(".operations", __package__)


def _is_numbers(value: object) -> bool:
    return isinstance(value, np.ndarray | np.number | float | int | Sequence) and np.ndim(value) < 2


@final
class Expression:
    """What `lazy` starts, and what operations and kernels return when they are given one.

    Any call that reads a picture evaluates it, piece by piece, with the results of the same calls on images.
    `+`, `-` and `*` take pictures or numbers. Its arrays are read anew at each evaluation.
    """

    # NumPy would otherwise evaluate it for its own operators.
    __array_ufunc__ = None

    def __init__(self, handle: _core.Expression, device: Device, sources: Sequence[object] = ()) -> None:
        self._handle, self.device = handle, device
        handle.sources = list(sources)

    @functools.cached_property
    def layout(self) -> Layout:
        return Layout.from_fields(self._handle.layout())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.layout.shape

    @property
    def format(self) -> Format:
        return self.layout.format

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.format.dtype

    def crop(self, x: int, y: int, width: int, height: int, z: int = 0, depth: int = 1) -> Self:
        """Only what that part needs is computed."""
        return type(self)(self._handle.crop((x, y, width, height), z, depth), self.device, [self._handle])

    def explain(self) -> str:
        """The kernels and pieces of an evaluation into an array."""
        return self._handle.explain()

    def numpy(self) -> Array:
        array = self.layout.empty()
        self._handle.evaluate((array, self.format, self.layout.layered))
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an Expression must be computed, so its array is new")
        return np.asarray(self.numpy(), dtype)

    def __add__(self, other: Any) -> "Expression":
        return _operations().scale(self, 1, other) if _is_numbers(other) else _operations().add(self, other)  # type: ignore[no-any-return]

    def __sub__(self, other: Any) -> "Expression":
        return self + -np.asarray(other, float) if _is_numbers(other) else _operations().subtract(self, other)

    def __mul__(self, other: Any) -> "Expression":
        return _operations().scale(self, other) if _is_numbers(other) else _operations().multiply(self, other)  # type: ignore[no-any-return]

    __radd__, __rmul__ = __add__, __mul__

    def __repr__(self) -> str:
        return f"<pelwave.Expression {self.shape} of {self.dtype}>"
