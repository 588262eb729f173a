"""Devices and their pinned memory."""

import atexit
import builtins
import math
import os
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from .errors import ArgumentError
from .formats import Array


class DeviceOptions(TypedDict, total=False):
    memory_budget: int
    pool_bytes: int
    cache_folder: str | os.PathLike[str]
    teamwork: Literal["automatic", "solo", "local_memory", "ptx", "sub_groups"]
    specialise_from_pixels: int


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    vendor: str
    platform: str
    driver: str
    kind: Literal["gpu", "accelerator", "cpu", "other"]
    memory_bytes: int
    compute_units: int
    extensions: list[str]
    shares_host_memory: bool = False
    problem: str = ""
    """Why the device cannot be used; empty if it can."""


class MemoryUse(NamedTuple):
    budget: int
    in_use: int
    most_held: int


class Device:
    """An OpenCL device or the host device, with its queue, memory pools and built kernels. Any thread may use it.

    `which` is an index in `Device.list()`, a part of a name, or "host". By default it is what $PELWAVE_DEVICE names,
    else the largest GPU with its own memory, an integrated one, any other OpenCL device, or the host.
    """

    def __init__(self, which: int | str | None = None, **options: Unpack[DeviceOptions]) -> None:
        self._handle = _core.open_device("" if which is None else str(which), options)

    @classmethod
    def _of(cls, handle: _core.Device) -> Self:
        device = cls.__new__(cls)
        device._handle = handle
        return device

    @staticmethod
    def list() -> builtins.list[DeviceInfo]:
        return [DeviceInfo(**fields) for fields in _core.list_devices()]

    @property
    def info(self) -> DeviceInfo:
        return DeviceInfo(**self._handle.info())

    def memory_use(self) -> MemoryUse:
        return MemoryUse(*self._handle.memory_use())

    def finish(self) -> None:
        """Waits for all queued work."""
        self._handle.finish()


# Threads that race to fill these agree on one value without a lock, which a fork could leave held.
_chosen: dict[str, Device] = {}
_automatic: dict[str, _core.AutoDevice] = {}


def _auto_device() -> _core.AutoDevice:
    return _automatic.get("") or _automatic.setdefault("", _core.new_auto_device())


def best_device() -> Device:
    return _chosen.get("best") or _chosen.setdefault("best", Device._of(_auto_device().best()))


def named_default() -> Device | None:
    """What `set_default_device` was given."""
    return _chosen.get("named")


def default_device() -> Device:
    """The device of `Image`s, pinned memory and operations that name none. It is opened at its first use."""
    return named_default() or best_device()


def set_default_device(device: Device) -> None:
    """Codec calls that name no device then use it too, and no longer choose between the host and a GPU."""
    _chosen["named"] = device


def device_for_cost(cost: float) -> Device:
    """The host, or the GPU once the work has proved worth its driver."""
    if not _auto_device().prefers_host(cost):
        return best_device()
    return _chosen.get("host") or _chosen.setdefault("host", Device("host"))


def _after_fork() -> None:
    _automatic.clear()
    named = named_default()
    _chosen.clear()
    if named is not None and not _core.has_inherited_driver():
        set_default_device(named)


@atexit.register
def _wait_for_driver() -> None:
    """A process must not end under a driver that is starting."""
    for automatic in _automatic.values():
        automatic.wait()


os.register_at_fork(after_in_child=_after_fork)


def pinned_empty(shape: int | tuple[int, ...], dtype: DTypeLike = np.uint8, *, device: Device | None = None) -> Array:
    """Like `numpy.empty`, in memory that the device reaches at the link's full speed."""
    sizes = [int(size) for size in np.atleast_1d(shape)]
    count = math.prod(sizes)
    total = count * np.dtype(dtype).itemsize
    if min(sizes, default=0) < 0 or total >= 1 << 63:
        raise ArgumentError(f"no array can have the shape {shape}")
    memory = (device or default_device())._handle.allocate_pinned(total)
    return np.frombuffer(memoryview(memory), dtype, count).reshape(sizes)


def pinned_copy(source: ArrayLike | bytes, *, device: Device | None = None) -> Array:
    """A copy of an array, or of bytes, in pinned memory."""
    array = np.frombuffer(source, np.uint8) if isinstance(source, bytes) else np.asarray(source)
    copy = pinned_empty(array.shape, array.dtype.newbyteorder("="), device=device)
    copy[...] = array
    return copy
