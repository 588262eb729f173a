"""What pelwave raises and warns of. Each error is also the built-in exception that is nearest to it."""

import sys
import warnings
from collections.abc import Iterable


class Error(Exception):
    """Every failure of pelwave. The message is one line that names the cause."""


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


class CancelledError(Error):
    """The caller asked for the work to stop."""


class PelwaveWarning(UserWarning):
    """An oddity of a file, or something that a result does not carry."""


def warn(messages: Iterable[str]) -> None:
    """Warns once of each message, at the nearest line outside this package."""
    for message in dict.fromkeys(messages):
        level, frame = 1, sys._getframe()
        while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, PelwaveWarning, stacklevel=level)
