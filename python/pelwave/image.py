"""Pictures on a device."""

import functools
from collections.abc import Sequence
from typing import Any, Literal, Self, final

import numpy as np

from . import _core
from .device import Device, default_device
from .formats import Array, Format, FormatLike, Layout, as_format
from .tensor import Tensor, dlpack_device_of

Storage = Literal["automatic", "buffer", "image", "packed_4", "packed_16"]
Use = Literal["pointwise", "neighbourhood", "sampling", "transform"]


@final
class Image:
    """A picture on a device, with unset samples at first. Its shape is that of the array that it downloads to."""

    _owner: object = None
    """Whatever must last as long as the samples are used."""

    def __init__(
        self,
        shape: Sequence[int],
        format: FormatLike = np.uint8,
        *,
        planar: bool = False,
        layered: bool = False,
        storage: Storage = "automatic",
        use: Use = "pointwise",
        true_texels: bool = False,
        device: Device | None = None,
    ) -> None:
        self.device = device or default_device()
        options = {"planar": planar, "layered": layered, "storage": storage, "use": use, "true_texels": true_texels}
        self._handle = _core.new_image(self.device._handle, shape, as_format(format), options)

    @classmethod
    def _of(cls, handle: _core.Image, device: Device) -> Self:
        image = cls.__new__(cls)
        image.device, image._handle = device, handle
        return image

    def _alias(self, handle: _core.Image) -> Self:
        alias = self._of(handle, self.device)
        alias._owner = self._owner
        return alias

    @functools.cached_property
    def layout(self) -> Layout:
        return Layout.from_fields(self._handle.layout())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.layout.shape

    @property
    def format(self) -> Format:
        return self.layout.format

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.format.dtype

    @property
    def storage(self) -> Storage:
        """What it got, which is never "automatic"."""
        return self._handle.storage()

    def explain(self) -> str:
        """What it is made of, and why."""
        return self._handle.explain()

    def crop(self, x: int, y: int, width: int, height: int, z: int = 0, depth: int = 1) -> Self:
        """A part that shares the samples, as do `plane`, `upside_down` and `reinterpret`."""
        return self._alias(self._handle.crop((x, y, width, height), z, depth))

    def plane(self, index: int) -> Self:
        return self._alias(self._handle.plane(index))

    def upside_down(self) -> Self:
        return self._alias(self._handle.upside_down())

    def reinterpret(self, format: FormatLike) -> Self:
        """The same bits under another format of the same size."""
        return self._alias(self._handle.reinterpret(as_format(format)))

    def as_greys(self, format: FormatLike | None = None) -> Self:
        """A wider picture of the greys that each pixel's bytes hold, which by default are its channels."""
        return self._alias(self._handle.as_greys(None if format is None else as_format(format)))

    def fill(self, values: float | Sequence[float]) -> None:
        """Takes one value for all components, or one for each."""
        self._handle.fill(values)

    def numpy(self) -> Array:
        """Downloads the numbers as they are stored."""
        array = self.layout.empty()
        _core.copy(self.device._handle, self._handle, (array, self.format, self.layout.layered))
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an Image lies on its device, so its array is a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack_device_of(self.device)

    def __dlpack__(self, *, copy: bool | None = None, **request: Any) -> Any:
        """Gives a copy: on the device for NVIDIA's GPUs, and on the host for others. `decode_tensor` needs none."""
        if copy is False:
            raise BufferError("an Image lies in OpenCL's memory, so its tensor is a copy")
        return Tensor(_core.tensor_of_image(self._handle), self.device, is_batch=False).__dlpack__(**request)

    def __repr__(self) -> str:
        return f"<pelwave.Image {self.shape} of {self.dtype}>"
