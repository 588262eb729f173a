"""PNG, JPEG, TIFF, OpenEXR, PNM and the other forms of docs/files.md, to and from arrays. No sample is rescaled."""

from typing import Any, NamedTuple

import numpy as np

from . import _core
from .errors import Locating, path_of, warn
from .formats import Array, Layout
from .metadata import Metadata
from .operands import Picture, layout_of, source, view_of
from .options import File, Path
from .sources import content_of, is_file_object, plain
from .views import View


class PictureFile(NamedTuple):
    pixels: Array
    bits: int
    """Those of each sample that count."""
    metadata: Metadata
    pages: int


def read_picture(file: File, page: int = 0, *, partial: bool = False) -> PictureFile:
    """Takes a path, bytes or an open file, whose form is told by its content. A TIFF's orientation is not applied."""
    views: list[View] = []

    def make_array(fields: dict[str, Any]) -> object:
        layout = Layout.from_fields(fields)
        views.append(view_of(layout.empty(), layout))
        return source(views[0])

    with Locating(path_of(file)):
        content = content_of(file) if is_file_object(file) else plain(file)
        metadata, pages, warnings = _core.read_picture(content, {"page": page, "partial": partial}, make_array)
    warn(warnings)
    return PictureFile(views[0].array, views[0].format.bits, Metadata._of(metadata), pages)


def write_picture(
    path: Path,
    picture: Picture,
    *,
    bits: int | None = None,
    metadata: Metadata | None = None,
    jpeg_quality: int | None = None,
    unpacked: bool | None = None,
) -> None:
    """In the form that the extension names, with a warning for what that cannot carry. See `decode_files`."""
    pixels = View(np.asarray(picture), bits=bits or layout_of(picture).format.bits)
    settings = {**vars(metadata or Metadata()), "jpeg_quality": jpeg_quality, "unpacked": unpacked}
    with Locating(path):
        warn(_core.write_picture(plain(path), source(pixels), settings))
