"""Brings paths, bytes and open files to the bindings."""

import io
import mmap
import os
from collections.abc import Mapping
from typing import Any, TypeGuard

from . import _core
from .errors import ArgumentError, Locating
from .options import File, FileObject


def is_file_object(file: object) -> TypeGuard[FileObject]:
    """A mapping has `read` too, but is used where it lies."""
    return hasattr(file, "read") and not isinstance(file, mmap.mmap | os.PathLike)


def _size_of(file: FileObject) -> int:
    if isinstance(file, io.TextIOBase):
        raise ArgumentError("the file is open as text; open it with mode 'rb'")
    try:
        file.seek(0, os.SEEK_END)
    except (AttributeError, io.UnsupportedOperation) as error:
        raise ArgumentError("the file object cannot seek; pass what its read() gives") from error
    return file.tell()


def _read_range(file: FileObject, offset: int, count: int) -> bytes:
    file.seek(offset)
    parts = []
    # An unbuffered file may give less than it is asked for.
    while count > 0 and (part := file.read(count)):
        parts.append(part)
        count -= len(part)
    return b"".join(parts)


def plain(file: Any) -> Any:
    """A path as a string, so that the bindings run no Python code for it. Anything else stays."""
    return os.fsdecode(file) if isinstance(file, os.PathLike) else file


def content_of(file: Any) -> bytes:
    """All of a path or an open file."""
    with Locating(file):
        return _read_range(file, 0, _size_of(file)) if is_file_object(file) else _core.read_file(plain(file))


def open_reader(file: File, options: Mapping[str, Any]) -> _core.Reader:
    with Locating(file):
        if is_file_object(file):
            return _core.open_ranges(lambda offset, count: _read_range(file, offset, count), _size_of(file), options)
        if isinstance(file, str | os.PathLike):
            return _core.open_reader(plain(file), options)
    try:
        content = memoryview(file)  # type: ignore[arg-type]
    except TypeError:
        raise ArgumentError(f"a file must be a path, bytes or an open file, not {type(file).__name__}") from None
    return _core.open_reader(content, options)
