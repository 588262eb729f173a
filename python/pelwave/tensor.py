"""Pictures for PyTorch, CuPy and JAX, through DLPack."""

import math
from collections.abc import Sequence
from typing import Any, Literal, TypedDict, final

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from .device import Device
from .errors import ArgumentError, located, warn
from .formats import Array, Layout, sample_type

# DLPack's kinds of device.
CPU, CUDA, CUDA_HOST = 1, 2, 3

OnError = Literal["raise", "zeros"]


class TensorOptions(TypedDict, total=False):
    channels_first: bool | None
    dtype: DTypeLike | None
    """By default the pictures' own, or float32 with a scale or an offset."""
    scale: float | Sequence[float] | Array | None
    """A sample becomes sample * scale + offset. Each is one number, or one for each channel."""
    offset: float | Sequence[float] | Array | None


def dlpack_device_of(device: Device) -> tuple[int, int]:
    ordinal = _core.cuda_device_of(device._handle)
    return (CPU, 0) if ordinal is None else (CUDA, ordinal)


@final
class Tensor:
    """Decoded pictures, in CUDA memory on an NVIDIA GPU and elsewhere in the host's.

    `torch.from_dlpack` and its like take it without a copy, and the memory lasts as long as any of them uses it.
    """

    def __init__(self, handle: _core.Tensor, device: Device, *, is_batch: bool, channels_first: bool = False) -> None:
        self._handle, self.device = handle, device
        self.failures: dict[int, BaseException] = {}
        """With `on_error="zeros"`, the error of each picture that failed."""
        layout = Layout.from_fields(handle.layout())
        self.dtype = layout.format.dtype
        sizes = list(layout.shape)
        has_channels = len(sizes) > 2
        # The axes as they lie in memory, and then as they are shown.
        if has_channels and layout.planar:
            sizes = [sizes[-1], *sizes[:-1]]
        axes = [(size, math.prod(sizes[axis + 1 :])) for axis, size in enumerate(sizes)]
        if has_channels and layout.planar and not channels_first:
            axes = [*axes[1:], axes[0]]
        if channels_first and not has_channels:
            axes.insert(0, (1, math.prod(sizes)))
        if is_batch:
            axes.insert(0, (handle.count(), math.prod(sizes)))
        self.shape = tuple(size for size, _ in axes)
        self._strides = tuple(stride for _, stride in axes)

    def __len__(self) -> int:
        return self.shape[0]

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device_of(self.device)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The samples are finished by then, so no `stream` need wait."""
        own = self.__dlpack_device__()
        if dl_device is not None and tuple(dl_device) != own:
            if dl_device[0] != CPU or copy is False:
                raise BufferError(f"the tensor lies on DLPack device {own}, not {tuple(dl_device)}")
            return self.numpy().__dlpack__(max_version=max_version)
        if copy and own[0] == CPU:
            return self.numpy().copy().__dlpack__(max_version=max_version)
        if copy:
            raise BufferError("the tensor is shared, not copied; clone the one that is made from it")
        return self._exported().__dlpack__(max_version=max_version)

    def _exported(self) -> Any:
        return self._handle.export(self.shape, self._strides)

    def numpy(self) -> Array:
        """The same memory if that is the host's, and otherwise a copy."""
        if self.__dlpack_device__()[0] == CPU:
            return np.from_dlpack(self._exported())
        layout = Layout.from_fields(self._handle.layout())
        memory = np.empty((self._handle.count(), math.prod(layout.shape)), self.dtype)
        for index, picture in enumerate(memory):
            _core.copy(self.device._handle, self._handle.image(index), (layout.over(picture), layout.format, False))
        return np.ndarray(self.shape, self.dtype, memory, 0, [stride * memory.itemsize for stride in self._strides])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False and self.__dlpack_device__()[0] != CPU:
            raise ValueError("the tensor lies on its GPU, so its array is a copy")
        return np.array(self.numpy(), dtype, copy=copy)

    def __repr__(self) -> str:
        kind, ordinal = self.__dlpack_device__()
        return f"<pelwave.Tensor {self.shape} of {self.dtype} on {f'cuda:{ordinal}' if kind == CUDA else 'the host'}>"


def conversion_of(options: TensorOptions) -> dict[str, Any]:
    """As the bindings take them."""
    fields: dict[str, Any] = dict(options)
    if (dtype := options.get("dtype")) is not None:
        # PyTorch's types are none of NumPy's, but have its names.
        name = str(dtype).removeprefix("torch.") if type(dtype).__module__ == "torch" else dtype
        try:
            fields["dtype"] = sample_type(name).name
        except TypeError:
            raise ArgumentError(f"a tensor cannot have samples of {dtype}") from None
    for key in ("scale", "offset"):
        if fields.get(key) is not None:
            fields[key] = np.ravel(fields[key]).tolist()
    return fields


def tensor_of(
    outcome: "_core._TensorOutcome",
    device: Device,
    files: Sequence[object],
    options: TensorOptions,
    on_error: OnError,
    is_batch: bool = True,
) -> Tensor:
    """Issues the warnings, and raises or keeps the errors."""
    handle, notes = outcome
    failures = {
        index: located(error, files[index], index if is_batch else None)
        for index, _, error in notes
        if error is not None
    }
    if handle is None or (failures and on_error != "zeros"):
        raise next(iter(failures.values()), ArgumentError("a tensor needs at least one picture"))
    warn(list(dict.fromkeys(warning for _, warnings, _ in notes for warning in warnings)))
    tensor = Tensor(handle, device, is_batch=is_batch, channels_first=bool(options.get("channels_first")))
    tensor.failures = failures
    return tensor
