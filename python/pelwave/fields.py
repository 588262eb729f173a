"""How the two fields of a clip's frames lie in time. docs/fields.md has the method.

Frames are grey, with unsigned samples of up to 16 bits.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from . import _core
from .device import Device, default_device
from .formats import Format, Layout
from .operands import Picture, Place, device_for, layout_of, new_like, run, source, written_as

Verdict = Literal["progressive", "tff", "bff", "telecine", "field-shifted", "mixed", "undetermined"]
_BLOCK = (16, 16)


class FieldFinding(NamedTuple):
    verdict: Verdict
    confidence: float
    """From 0 to 1: how much better the verdict fits than the next best."""


class FieldReport(NamedTuple):
    clip: FieldFinding
    ranges: list[tuple[range, FieldFinding]]
    """Of neighbouring frames with one verdict."""
    frames: list[FieldFinding]


def classify_fields(frames: Iterable[Picture], *, device: Device | None = None) -> FieldReport:
    """Takes a clip's luma in order, and holds only two frames at a time."""
    clip, ranges, each = _core.classify_fields((device or default_device())._handle, map(source, frames))
    spans = [(range(first, last + 1), FieldFinding(*finding)) for first, last, finding in ranges]
    return FieldReport(FieldFinding(*clip), spans, [FieldFinding(*finding) for finding in each])


def field_difference(frames: Place, *, device: Device | None = None) -> Place:
    """The absolute difference of each even row and the odd row below it. The layers of a `View` are a batch."""
    result = new_like(frames, Layout.from_fields(_core.field_layouts(source(frames), _BLOCK)[0]))
    run(_core.field_difference, [frames], [result], {}, device)
    return result


def field_block_sums(frames: Place, block: tuple[int, int] = _BLOCK, *, device: Device | None = None) -> Place:
    """The sum of those differences in each block of (width, height)."""
    result = new_like(frames, Layout.from_fields(_core.field_layouts(source(frames), block)[1]))
    run(_core.field_block_sums, [frames], [result], {"block": block}, device)
    return result


def field_totals(frames: Picture, *, device: Device | None = None) -> list[int]:
    """Their sum in each frame."""
    return _core.field_totals(device_for([frames], device)._handle, source(frames))


def draw_combing(frame: Place, *, device: Device | None = None) -> Place:
    """The frame dimly in RGB, with red where its rows zigzag."""
    own: Layout = layout_of(frame)
    rgb = Format(np.uint8, normalised=True)
    result = new_like(frame, replace(own, shape=(*own.shape[:2], 3), format=rgb))
    run(_core.draw_combing, [frame], [written_as(result, rgb)], {}, device)
    return result
