"""Where expressions start."""

import os
from typing import Unpack

from . import _core
from .device import Device, default_device
from .errors import ArgumentError, Locating, warn
from .expression import Expression
from .foreign import takes_tensors
from .operands import Picture, device_for, source
from .options import DecodeOptions, File
from .reader import Reader
from .sources import is_file_object


def _warn_of(warning: str) -> None:
    warn([warning])


@takes_tensors("picture")
def lazy(
    picture: Picture | File | Reader, *, device: Device | None = None, **options: Unpack[DecodeOptions]
) -> Expression:
    """Starts an expression at any picture, or at a JPEG 2000 file, which is then decoded piece by piece."""
    if isinstance(picture, str | os.PathLike | bytes | bytearray | memoryview | _core.Codestream) or is_file_object(
        picture
    ):
        picture = Reader(picture, partial=options.get("partial"), limits=options.get("limits"))
    if isinstance(picture, Reader):
        device = device or default_device()
        with Locating(picture._path):
            return Expression(_core.lazy_file(device._handle, picture._handle, options, _warn_of), device, [picture])
    if options:
        raise ArgumentError(f"{next(iter(options))} is for files")
    device, handle = device_for([picture], device), source(picture)  # type: ignore[arg-type]
    return Expression(_core.lazy(device._handle, handle), device, [handle])
