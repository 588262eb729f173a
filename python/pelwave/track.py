"""The pictures of an MXF file, as DCP, IMF and archives have them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import overload

from . import _core
from .device import Device, best_device, named_default
from .errors import Locating, path_of, warn
from .options import Limits, Path
from .reader import Reader
from .sources import plain


class Track(Sequence[Reader]):
    """A `Reader` for each frame, which knows the track's colours. Fields are woven, on `device`.

    A truncated track is an error. With `partial` it has its whole frames, and gives a warning.
    """

    def __init__(
        self, path: Path, *, partial: bool | None = None, limits: Limits | None = None, device: Device | None = None
    ) -> None:
        self._path, self._device = path_of(path), device
        with Locating(path):
            self._handle = _core.open_track(plain(path), {"partial": partial, "limits": limits})
        header = self._handle.header()
        warn(header["warnings"])
        self._frames: int = header["frames"]
        self.has_fields: bool = header["has_fields"]
        self.interlacing: str = header["interlacing"]
        self.asset_id: str = header["asset_id"]
        """The UUID by which a composition playlist names the track."""
        self.rate = Fraction(*header["rate"]) if all(header["rate"]) else None
        """Frames a second."""

    def __len__(self) -> int:
        return self._frames

    @overload
    def __getitem__(self, index: int) -> Reader: ...
    @overload
    def __getitem__(self, index: slice) -> list[Reader]: ...
    def __getitem__(self, index: int | slice) -> Reader | list[Reader]:
        numbers = range(self._frames)
        return list(map(self._frame, numbers[index])) if isinstance(index, slice) else self._frame(numbers[index])

    def _frame(self, number: int) -> Reader:
        device = (self._device or named_default() or best_device())._handle if self.has_fields else None
        reader = Reader.__new__(Reader)
        reader._path = self._path
        with Locating(self._path):
            reader._handle = self._handle.frame(number, device)
        return reader

    def check_profile(self) -> tuple[str, list[str]]:
        """The profile of DCI or IMF that the track claims, or "", and the rules that it breaks."""
        with Locating(self._path):
            check = self._handle.check_profile()
        return check["profile"], check["broken_rules"]
