"""What pelwave raises and warns of. Each error is also the built-in exception that is nearest to it."""

import errno
import os
import sys
import warnings
from collections.abc import Iterable
from typing import Any, TypeVar

Raised = TypeVar("Raised", bound=BaseException | None)


class Error(Exception):
    """Every failure of pelwave. The message is one line that names the cause."""

    filename: Any = None
    """The path of the file at fault, if it has one."""
    index: int | None = None
    """Which picture of a batch is at fault."""


class ArgumentError(Error, ValueError):
    """The caller asked for something that makes no sense."""


class UnsupportedError(Error, ValueError):
    """The input is foreign, or valid but uses a feature that pelwave lacks."""


class CorruptError(Error, ValueError):
    """The input breaks the rules of its format."""


class CutShortError(Error, ValueError):
    """The input ends early."""


class LimitError(Error, ValueError):
    """The input is past a stated limit."""


class OutOfMemoryError(Error, MemoryError):
    """The work does not fit in memory."""


class DeviceError(Error, RuntimeError):
    """OpenCL is missing or failed."""


class ForkError(DeviceError):
    """The process was forked after OpenCL had started."""


class FileError(Error, OSError):
    """A file could not be read or written."""

    # Unlike those of OSError, these leave the message as it is, and are pickled.
    errno: int | None = None
    strerror: str | None = None


class MissingFileError(FileError, FileNotFoundError):
    """There is no such file or folder."""


class ForbiddenFileError(FileError, PermissionError):
    """The process lacks the permission."""


class ExistingFileError(FileError, FileExistsError):
    """Something else has the name."""


class FolderError(FileError, IsADirectoryError):
    """The name is that of a folder."""


class NoFolderError(FileError, NotADirectoryError):
    """A part of the path is not a folder."""


class CancelledError(Error):
    """The caller asked for the work to stop."""


class PelwaveWarning(UserWarning):
    """An oddity of a file, or something that a result does not carry."""


_FILE_ERRORS = {
    errno.ENOENT: MissingFileError,
    errno.EACCES: ForbiddenFileError,
    errno.EPERM: ForbiddenFileError,
    errno.EEXIST: ExistingFileError,
    errno.EISDIR: FolderError,
    errno.ENOTDIR: NoFolderError,
}


def error_of(class_name: str, message: str, number: int) -> Error:
    """For the bindings. `number` is the system's errno, or 0."""
    error: Error = globals()[class_name](message)
    if isinstance(error, FileError) and number != 0:
        error = _FILE_ERRORS.get(number, FileError)(message)
        error.errno, error.strerror = number, os.strerror(number)
    return error


def path_of(file: object) -> str | None:
    """Of a path, or of an open file that has one."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return os.fsdecode(name) if isinstance(name, str | os.PathLike) else None


def located(error: Raised, file: object = None, index: int | None = None) -> Raised:
    """Makes one of pelwave's errors say which file, and which picture of a batch, it is about."""
    if not isinstance(error, Error):
        return error
    if error.filename is None and (path := path_of(file)) is not None:
        error.filename = path
        error.args = (f"{path if path.isprintable() else repr(path)}: {error}",)
    if error.index is None and index is not None:
        error.index = index
        error.args = (f"picture {index} of the batch: {error}",)
    return error


class Locating:
    """Applies `located` to what its block raises."""

    def __init__(self, file: object, index: int | None = None) -> None:
        self._place = file, index

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        located(error, *self._place)


def warn(messages: Iterable[str]) -> None:
    """Warns once of each message, at the nearest line outside this package."""
    for message in dict.fromkeys(messages):
        level, frame = 1, sys._getframe()
        while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, PelwaveWarning, stacklevel=level)
