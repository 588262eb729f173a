"""Your own kernels, written once for every format, storage and size. docs/kernels.md has their language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any

import numpy as np

from . import _core
from .callbacks import Consumer, Producer
from .device import Device, default_device
from .errors import ArgumentError
from .expression import Expression
from .formats import Array, FormatLike, as_format
from .image import Image
from .operands import Handle, Picture, source
from .operations import Border
from .views import View

Interval = tuple[int, int]
Footprint = Callable[[Interval, Interval, Interval, int], tuple[Interval, Interval, Interval]]
"""Takes the (begin, end) of some outputs along x, y and z, and the index of an input. Gives what they read of it."""


@dataclass
class Sums:
    """Gets the result of a SUM parameter."""

    values: list[float] = field(default_factory=list)


@dataclass
class Ranges:
    """Gets the result of a RANGE or INT_RANGE parameter."""

    values: list[tuple[float, float]] = field(default_factory=list)


@dataclass
class Counts:
    """Gets the result of a COUNTS parameter."""

    bins: int
    values: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class WritableBuffer:
    """For a `__global` pointer that is not const: a contiguous array, which gets what the kernel wrote."""

    array: Array


@dataclass(frozen=True)
class Sampler:
    """For a `PlainKernel`'s `sampler_t`."""

    linear: bool = False
    border: Border = "clamp"
    normalised_coordinates: bool = False


@dataclass(frozen=True)
class LocalMemory:
    """For a `PlainKernel`'s `__local` pointer."""

    bytes: int


Numbers = float | np.generic | Sequence[Any]
Argument = Picture | Numbers | Sums | Ranges | Counts | WritableBuffer | Sampler | LocalMemory


class _Call:
    def __init__(self, arguments: Sequence[Argument]) -> None:
        self._reductions: list[Sums | Ranges | Counts] = []
        self._copies: list[tuple[Array, Array]] = []
        self.tagged = [self._tag(argument) for argument in arguments]

    def _tag(self, argument: Argument) -> tuple[str, Any]:
        if isinstance(argument, Sums | Ranges | Counts):
            self._reductions.append(argument)
            return type(argument).__name__, getattr(argument, "bins", None)
        if isinstance(argument, Image | Expression | Producer | Consumer):
            return "picture", source(argument)
        if isinstance(argument, LocalMemory):
            return "local", argument.bytes
        if isinstance(argument, Sampler):
            return "sampler", astuple(argument)
        if isinstance(argument, WritableBuffer):
            if not (argument.array.flags.c_contiguous and argument.array.flags.writeable):
                raise ArgumentError("a WritableBuffer's array must be contiguous and writable")
            return "buffer", (argument.array.reshape(-1).view(np.uint8), argument.array.itemsize)
        if isinstance(argument, np.ndarray | np.void) and argument.dtype.names:
            return "structs", (argument.tobytes(), argument.itemsize)
        if isinstance(argument, View) or (isinstance(argument, np.ndarray) and argument.ndim > 1):
            return "picture", self._lend(argument if isinstance(argument, View) else View(argument))
        numbers = np.ravel(argument)
        if numbers.dtype.kind not in "biuf":
            raise ArgumentError(f"a kernel takes pictures, numbers and reductions, not {argument!r}")
        if numbers.dtype.kind == "f":
            return "floats", numbers.tolist()
        return "integers", [int(number) for number in numbers.tolist()]

    def _lend(self, view: View) -> Handle:
        picture = source(view)
        assert isinstance(picture, tuple)
        if (copy := picture[0]) is not view.array:
            copy.flags.writeable = view.array.flags.writeable
            self._copies.append((view.array, copy))
        return picture

    def take_results(self, results: list[list[Any]]) -> None:
        for reduction, values in zip(self._reductions, results, strict=True):
            reduction.values = values
        # Only the kernel knows which are outputs. An input is not written back, since it may overlap one.
        written = [
            (array, copy) for array, copy in self._copies if array.astype(copy.dtype).tobytes() != copy.tobytes()
        ]
        for array, copy in written:
            array[...] = copy


class Kernel:
    """OpenCL C with one PIXEL_KERNEL function, which is built at its first use. Any thread may run it.

    An Image, a View or an array of two or more axes is a picture. A list or a flat array is a vector or a table.
    A NumPy record or an array of them is a struct or a table of structs. `format` and `channels` are those of the
    picture that a call returns, and `size` gives its (width, height) from the first input's.
    """

    def __init__(
        self,
        source: str,
        *,
        halo: int = 0,
        border: Border = "clamp",
        pixels_per_call: int = 1,
        format: FormatLike | None = None,
        channels: int | None = None,
        defines: Mapping[str, object] | None = None,
        name: str = "kernel",
        check_reads: bool = True,
        footprint: Footprint | None = None,
        size: Callable[[int, int], tuple[int, int]] | None = None,
        device: Device | None = None,
    ) -> None:
        if channels is not None and format is None:
            raise ArgumentError("channels needs a format")
        self.device = device or default_device()
        # The library borrows the two functions.
        self._options = {
            "halo": halo,
            "border": border,
            "pixels_per_call": pixels_per_call,
            "format": None if format is None else as_format(format),
            "channels": channels,
            "name": name,
            "check_reads": check_reads,
            "footprint": footprint,
            "size": size,
        }
        self._handle = _core.new_kernel(self.device._handle, source, dict(defines or {}), self._options)

    def run(self, *arguments: Argument, footprint: Footprint | None = None) -> None:
        """Takes an argument for each parameter after the position. A footprint takes the place of the halo."""
        call = _Call(arguments)
        call.take_results(self._handle.run(call.tagged, footprint))

    def __call__(self, *arguments: Argument) -> Any:
        """For a kernel with one output, which is left out here and returned.

        It is an `Image` like the first input, or an `Expression` if any input is one.
        """
        call = _Call(arguments)
        if any(isinstance(argument, Expression) for argument in arguments):
            return Expression(self._handle.defer(call.tagged), self.device, [self, call.tagged])
        image, results = self._handle.run_into_new_image(call.tagged)
        call.take_results(results)
        return Image._of(image, self.device)


class PlainKernel:
    """An ordinary `__kernel`, which runs unchanged on `Image`s. `function` names one of several."""

    def __init__(
        self,
        source: str,
        function: str = "",
        *,
        defines: Mapping[str, object] | None = None,
        device: Device | None = None,
    ) -> None:
        self.device = device or default_device()
        self._handle = _core.new_plain_kernel(self.device._handle, source, function, dict(defines or {}))

    def run(self, global_size: Sequence[int], *arguments: Argument, local_size: Sequence[int] | None = None) -> None:
        """The sizes start with x. An `Image` suits `image2d_t` and its like, or a pointer, which finds packed rows."""
        self._handle.run(global_size, _Call(arguments).tagged, local_size)
