"""Brings pictures from anywhere to the bindings, and results back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from . import _core
from .callbacks import Consumer, Producer
from .device import Device, default_device, named_default
from .errors import ArgumentError
from .expression import Expression
from .formats import Array, Format, FormatLike, Layout, as_format
from .image import Image
from .views import View, viewable, writable

Picture = Image | View | Array | Expression | Producer | Consumer
Handle = _core.Image | _core.Expression | Producer | Consumer | Array | tuple[Array, Format, bool]
"""A picture as the bindings take it. The tuple ends with whether it is layered."""
Place = TypeVar("Place", Image, View, Array, Expression)
"""A result is of the kind of the first input."""


def layout_of(picture: Picture) -> Layout:
    return (picture if isinstance(picture, Image | View | Expression | Producer | Consumer) else View(picture)).layout


def named_device(pictures: Sequence[object], device: Device | None) -> Device | None:
    """None leaves the choice open."""
    images = (picture for picture in pictures if isinstance(picture, Image | Expression))
    return device or next((image.device for image in images), None) or named_default()


def device_for(pictures: Sequence[object], device: Device | None) -> Device:
    return named_device(pictures, device) or default_device()


def source(picture: Picture) -> Handle:
    if isinstance(picture, Image | Expression):
        return picture._handle
    if isinstance(picture, Producer | Consumer):
        return picture
    if isinstance(picture, View):
        return viewable(picture.array, picture.format.blue_first), picture.format, picture.layered
    return viewable(np.asarray(picture))


def unchecked(pictures: list[Any]) -> list[Handle]:
    """A batch's handles without a call for each picture, which would take a good part of a small one's time.

    This or the bindings raise a BufferError, before any work, where the pictures need `source` or `Targets`.
    """
    kinds = set(map(type, pictures))
    if kinds == {Image}:
        return [picture._handle for picture in pictures]
    if kinds == {np.ndarray}:
        return pictures
    raise BufferError("the pictures are not all Images or all arrays")


class Targets:
    """Outputs. Those that the device cannot write where they lie get their samples in `write_back`."""

    def __init__(self, pictures: Sequence[Picture]) -> None:
        self._stand_ins: list[tuple[Array, Array]] = []
        self.handles = [self._handle(picture) for picture in pictures]

    def _handle(self, picture: Picture) -> Handle:
        if isinstance(picture, np.ndarray):
            return self._place(picture, False)
        if isinstance(picture, Image | Expression | Consumer):
            return source(picture)
        if isinstance(picture, View):
            return self._place(picture.array, picture.format.blue_first), picture.format, picture.layered
        raise ArgumentError(f"an output is an array, a View or an Image, not {type(picture).__name__}")

    def _place(self, array: Array, blue_first: bool) -> Array:
        place = writable(array, blue_first)
        if place is not array:
            self._stand_ins.append((array, place))
        return place

    def write_back(self) -> None:
        for array, place in self._stand_ins:
            array[...] = place


def view_of(array: Array, layout: Layout) -> View:
    view = View(array, layered=layout.layered)
    view.format = layout.format
    return view


def new_like(model: Place, layout: Layout | None = None, format: FormatLike | None = None) -> Place:
    """A picture of the model's kind and place, and by default of its layout."""
    layout = layout or layout_of(model)
    if format is not None:
        layout = replace(layout, format=as_format(format))
    if isinstance(model, Image):
        return Image(
            layout.shape,
            layout.format,
            planar=layout.planar,
            layered=layout.layered,
            storage=model.storage,
            device=model.device,
        )
    elif isinstance(model, Expression):
        return Expression(_core.new_expression(model.device._handle, layout), model.device)
    elif isinstance(model, View):
        return view_of(layout.empty(), layout)
    else:
        return layout.empty()


def evaluated_like(model: Any, layout: Layout) -> Any:
    """As `new_like`, for work with several results, which cannot wait. An expression gives an image."""
    if not isinstance(model, Expression):
        return new_like(model, layout)
    return Image(layout.shape, layout.format, planar=layout.planar, layered=layout.layered, device=model.device)


def written_as(picture: Picture, format: Format) -> Picture:
    """A plain array takes the format that an operation gives it, if it has that type."""
    if isinstance(picture, np.ndarray) and picture.dtype == format.dtype:
        return view_of(picture, Layout(picture.shape, format))
    return picture


def run(
    operation: Callable[[_core.Device, list[Handle], list[Handle], Mapping[str, Any]], None],
    inputs: Sequence[Picture],
    outputs: Sequence[Picture],
    options: Mapping[str, Any],
    device: Device | None,
) -> None:
    targets = Targets(outputs)
    sources = [source(picture) for picture in inputs]
    operation(device_for([*inputs, *outputs], device)._handle, sources, targets.handles, options)
    if isinstance(outputs[0], Expression):
        outputs[0]._handle.sources += sources
    targets.write_back()
