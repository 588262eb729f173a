"""Takes the tensors of PyTorch, CuPy, JAX and whatever else offers DLPack, where pictures are wanted."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _core
from .device import Device, default_device
from .errors import ArgumentError
from .expression import Expression
from .formats import Format
from .image import Image
from .tensor import CPU, CUDA, CUDA_HOST, dlpack_device_of

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_KINDS_OF_NUMBER = {0: "int", 1: "uint", 2: "float"}
# DLPack's name for CUDA's legacy default stream, in which the copies run.
_LEGACY_STREAM = 1


@functools.lru_cache(maxsize=64)
def _is_tensor_type(kind: type) -> bool:
    return hasattr(kind, "__dlpack__") and not issubclass(kind, np.ndarray | Image)


def holds_tensors(value: object) -> bool:
    kinds = set(map(type, value)) if isinstance(value, list | tuple) else (type(value),)
    return any(map(_is_tensor_type, kinds))


class Mirrors:
    """The stand-ins for one call's tensors: an array over host memory, or an `Image` for CUDA's.

    OpenCL cannot reach another library's CUDA memory, so that costs a copy on the device.
    """

    def __init__(self, device: Callable[[], Device], bits: int | None = None) -> None:
        self._device, self._bits = device, bits
        self._outputs: list[tuple[_core.Tensor, _core.ForeignArray, list[int]]] = []
        self.has_images = False

    def of(self, value: Any, *, is_output: bool = False, is_stack: bool = False) -> Any:
        """Anything but a tensor stays. The first axis of a stack counts pictures."""
        if isinstance(value, list | tuple):
            return [self.of(one, is_output=is_output) for one in value]
        kind: type = type(value)
        if not _is_tensor_type(kind):
            return value
        if is_output and type(value).__module__.startswith("jax"):
            raise ArgumentError("JAX's arrays cannot be written to; take the result with jax.dlpack.from_dlpack")
        kind, ordinal = value.__dlpack_device__()
        if kind in (CPU, CUDA_HOST):
            return np.from_dlpack(value)
        device = self._device()
        if (kind, ordinal) != dlpack_device_of(device):
            place = f"cuda:{ordinal}" if kind == CUDA else f"DLPack device {kind}"
            raise ArgumentError(f"the tensor lies on {place}, which {device.info.name} cannot reach; name its device")
        images = self._copied(value, device, is_output, is_stack)
        return images if is_stack else images[0]

    def _copied(self, value: Any, device: Device, is_output: bool, is_stack: bool) -> list[Image]:
        # Its owner makes that stream wait for the work that is queued on the tensor.
        array = _core.foreign_array(value.__dlpack__(stream=_LEGACY_STREAM))
        sizes, strides, code, bits = array.fields()
        if code not in _KINDS_OF_NUMBER:
            raise ArgumentError(f"samples of {getattr(value, 'dtype', code)} are not supported")
        if is_stack and len(sizes) < 3:
            raise ArgumentError(f"a stack of pictures has three or four axes, and this one's shape is {tuple(sizes)}")
        count, shape = (sizes[0], sizes[1:]) if is_stack else (1, sizes)
        axes = list(range(len(sizes)))
        planar = len(shape) > 2 and shape[-1] > 1 and (shape[-1] > 4 or abs(strides[-1]) > abs(strides[-2]))
        if planar:
            axes.insert(int(is_stack), axes.pop())
        format = Format(f"{_KINDS_OF_NUMBER[code]}{bits}", self._bits)
        mirror = _core.new_tensor(device._handle, count, shape, format, planar)
        # An output too, so that a picture that fails stays as it was.
        mirror.copy_from(array, axes)
        if is_output:
            self._outputs.append((mirror, array, axes))
        self.has_images = True
        return [Image._of(mirror.image(index), device) for index in range(count)]

    def write_back(self) -> None:
        for mirror, array, axes in self._outputs:
            mirror.copy_to(array, axes)


def _device_of_call(given: dict[str, Any]) -> Device:
    keywords = given | given.get("choices", {})
    named = given["self"].device if "self" in given else keywords.get("device")
    images = (value.device for value in given.values() if isinstance(value, Image | Expression))
    return named or next(images, None) or default_device()


def takes_tensors(
    *names: str, stack: str = ""
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Lets the parameters of these names be tensors, or lists of them. "out" is written to, and returned."""

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        signature = inspect.signature(function)
        places = [(list(signature.parameters).index(name), name) for name in names]

        @functools.wraps(function)
        def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
            values = (arguments[place] if place < len(arguments) else keywords.get(name) for place, name in places)
            if not any(map(holds_tensors, values)):
                return function(*arguments, **keywords)
            bound = signature.bind(*arguments, **keywords)
            given, out = bound.arguments, bound.arguments.get("out")
            mirrors = Mirrors(lambda: _device_of_call(given), given.get("bits"))
            for name in given.keys() & names:
                given[name] = mirrors.of(given[name], is_output=name == "out", is_stack=name == stack)
            if mirrors.has_images and "bits" in given:
                given["bits"] = None
            result = function(*bound.args, **bound.kwargs)
            mirrors.write_back()
            return result if out is None or result is None else out

        return call

    return decorate
