"""For the plug-ins, whose hosts know only components of the picture's own size."""

import numpy as np

from .formats import Array
from .headers import Component, Info
from .options import Size


def _span(header: Info, axis: int, reduce: int) -> range:
    """The picture's columns or rows on the reduced reference grid (T.800, B-14)."""
    start = header.origin[axis]
    return range(-(-start >> reduce), -(-(start + header.size[axis]) >> reduce))


def reduced_size(header: Info, reduce: int) -> Size:
    return len(_span(header, 0, reduce)), len(_span(header, 1, reduce))


def at_full_size(plane: Array, component: Component, header: Info, reduce: int = 0) -> Array:
    """Repeats each sample of a subsampled component up to the next."""
    for axis, step in enumerate(component.subsampling):
        if step > 1:
            span = _span(header, axis, reduce)
            first = -(-span.start // step)
            plane = plane.take(np.arange(span.start, span.stop) // step - first, axis=1 - axis, mode="clip")
    return plane
