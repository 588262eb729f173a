"""Transfers, arithmetic, filters and statistics.

Pictures are Images, Views or arrays, in any mixture; those on the host are streamed through the device. A result is
like the first input, unless it is given a `format`, or a picture to fill as `out`. Results round and saturate.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from .device import Device
from .errors import ArgumentError
from .foreign import takes_tensors
from .formats import Array, FormatLike, Layout
from .image import Image, Storage, Use
from .operands import Picture, Place, Targets, device_for, layout_of, new_like, run, source

Border = Literal["clamp", "zero", "mirror", "wrap", "reflect"]


@takes_tensors("picture", "out")
def copy(picture: Picture, out: Picture, *, device: Device | None = None) -> None:
    """Keeps each value as nearly as the format of `out` can."""
    targets = Targets([out])
    _core.copy(device_for([picture, out], device)._handle, source(picture), targets.handles[0])
    targets.write_back()


@takes_tensors("picture")
def convert(picture: Place, format: FormatLike, *, device: Device | None = None) -> Place:
    """The same into a new picture."""
    result = new_like(picture, format=format)
    run(lambda device, sources, targets, _: _core.copy(device, sources[0], targets[0]), [picture], [result], {}, device)
    return result


@takes_tensors("picture")
def upload(
    picture: Picture,
    format: FormatLike | None = None,
    *,
    planar: bool = False,
    storage: Storage = "automatic",
    use: Use = "pointwise",
    true_texels: bool = False,
    device: Device | None = None,
) -> Image:
    """Makes an Image, converting on the way if it is given a format."""
    own = layout_of(picture)
    format = own.format if format is None else format
    options: dict[str, Any] = {"planar": planar, "storage": storage, "use": use, "true_texels": true_texels}
    image = Image(own.shape, format, layered=own.layered, device=device_for([picture], device), **options)
    copy(picture, image)
    return image


def result_for(model: Place, out: Place | None, format: FormatLike | None, shape: Sequence[int] | None = None) -> Place:
    if out is None:
        own = layout_of(model)
        return new_like(model, own if shape is None else replace(own, shape=tuple(shape)), format)
    if format is not None or shape is not None:
        raise ArgumentError("out has its own format and size, so give neither")
    return out


class _Choices(TypedDict, total=False):
    format: FormatLike | None
    device: Device | None


def _combine(
    operation: str,
    first: Place,
    second: Picture,
    out: Place | None,
    format: FormatLike | None = None,
    device: Device | None = None,
) -> Place:
    if out is None and format is None and layout_of(first).format.fixed_point:
        format = Layout.from_fields(_core.combined_layout(operation, layout_of(first), layout_of(second))).format
    result = result_for(first, out, format)
    run(_core.combine, [first, second], [result], {"operation": operation}, device)
    return result


@takes_tensors("first", "second", "out")
def add(first: Place, second: Picture, out: Place | None = None, **choices: Unpack[_Choices]) -> Place:
    return _combine("add", first, second, out, **choices)


@takes_tensors("first", "second", "out")
def subtract(first: Place, second: Picture, out: Place | None = None, **choices: Unpack[_Choices]) -> Place:
    return _combine("subtract", first, second, out, **choices)


@takes_tensors("first", "second", "out")
def multiply(first: Place, second: Picture, out: Place | None = None, **choices: Unpack[_Choices]) -> Place:
    return _combine("multiply", first, second, out, **choices)


@takes_tensors("first", "second", "out")
def absolute_difference(first: Place, second: Picture, out: Place | None = None, **choices: Unpack[_Choices]) -> Place:
    return _combine("absolute_difference", first, second, out, **choices)


@takes_tensors("picture", "out")
def scale(
    picture: Place,
    gain: ArrayLike,
    offset: ArrayLike = 0,
    *,
    out: Place | None = None,
    format: FormatLike | None = None,
    device: Device | None = None,
) -> Place:
    """A value becomes value * gain + offset. Each is one number, or one for each of up to four components."""
    result = result_for(picture, out, format)
    run(
        _core.scale, [picture], [result], {"gain": np.ravel(gain).tolist(), "offset": np.ravel(offset).tolist()}, device
    )
    return result


@takes_tensors("picture", "out")
def look_up(
    picture: Place,
    table: ArrayLike,
    *,
    domain: tuple[float, float] | None = None,
    out: Place | None = None,
    format: FormatLike | None = None,
    device: Device | None = None,
) -> Place:
    """The table of the result's values is (entries,), (entries, components), or a cube of (blue, green, red, 3).

    `domain` has the values at its ends: by default all that integers hold, or 0 to 1. Between entries it interpolates.
    """
    values: Array = np.ascontiguousarray(table, np.float32)
    shape: tuple[int, ...] = layout_of(picture).shape
    is_cube = values.shape == (len(values),) * 3 + (3,)
    if values.ndim > 2 and not is_cube:
        raise ArgumentError(f"a table has one or two axes, or is a cube of RGB, and this one's shape is {values.shape}")
    components = values.shape[1] if values.ndim == 2 else 1
    gives_colours = out is None and components > 1 and layout_of(picture).components == 1
    result = result_for(
        picture, out, format, (*shape[: 3 if len(shape) == 4 else 2], components) if gives_colours else None
    )
    options = {"values": values, "components": components, "dimensions": 3 if is_cube else 1, "domain": domain}
    run(_core.look_up, [picture], [result], options, device)
    return result


@takes_tensors("picture", "out")
def resample(
    picture: Place,
    size: Sequence[int] | None = None,
    filter: Literal["nearest", "linear", "lanczos", "area"] = "lanczos",
    *,
    out: Place | None = None,
    format: FormatLike | None = None,
    device: Device | None = None,
) -> Place:
    """To the size of `out`, or to (width, height), which for a volume is (width, height, depth)."""
    shape = layout_of(picture).shape
    axes = {1: 1, 4: 3}.get(len(shape), 2)
    if out is None and (size is None or len(size) != axes or min(size) < 1):
        names = ", ".join(["width", "height", "depth"][:axes])
        raise ArgumentError(f"the size must be ({names}), all above 0, not {size}")
    new_shape = None if size is None else tuple(size)[::-1] + shape[axes:]
    result = result_for(picture, out, format, new_shape)
    run(_core.resample, [picture], [result], {"filter": filter}, device)
    return result


@takes_tensors("picture", "out")
def convolve(
    picture: Place,
    across: Sequence[float] | Array = (),
    down: Sequence[float] | Array = (),
    deep: Sequence[float] | Array = (),
    *,
    border: Border = "clamp",
    out: Place | None = None,
    format: FormatLike | None = None,
    device: Device | None = None,
) -> Place:
    """Separable, with an odd number of weights for each axis that is filtered."""
    result = result_for(picture, out, format)
    run(_core.convolve, [picture], [result], {"across": across, "down": down, "deep": deep, "border": border}, device)
    return result


class Statistics(NamedTuple):
    """Of a component's finite values."""

    finite: int
    minimum: float
    maximum: float
    mean: float


@takes_tensors("picture")
def statistics(picture: Picture, *, device: Device | None = None) -> list[Statistics]:
    """By component."""
    return [Statistics(*row) for row in _core.statistics(device_for([picture], device)._handle, source(picture))]


@takes_tensors("picture")
def value_range(picture: Picture, *, device: Device | None = None) -> tuple[float, float]:
    """Of the finite values of all components."""
    return _core.value_range(device_for([picture], device)._handle, source(picture))


@takes_tensors("picture")
def histogram(
    picture: Picture, bins: int = 256, range: tuple[float, float] | None = None, *, device: Device | None = None
) -> tuple[Array, tuple[float, float]]:
    """The counts by component and bin, and the range: by default all that integers hold, or that floats span."""
    options = {"bins": bins, "range": range}
    counts, span = _core.histogram(device_for([picture], device)._handle, source(picture), options)
    return np.array(counts, np.uint64), span


class Difference(NamedTuple):
    """Of two pictures' stored numbers. Two NaNs are equal; a NaN and a number are infinitely far apart."""

    peak: float
    sum_of_squares: float
    mean_square: float
    psnr: float
    """In dB, against the larger format's range, or with floats the largest finite magnitude. Infinite if equal."""
    bits_differ: bool
    """For floats of one type, which can be equal and still differ in the sign of a zero or the payload of a NaN."""


@takes_tensors("first", "second")
def compare(first: Picture, second: Picture, *, device: Device | None = None) -> Difference:
    """Peak error, MSE and PSNR of pictures of one size and components, in any two formats, without rescaling."""
    return Difference(*_core.compare(device_for([first, second], device)._handle, source(first), source(second)))
