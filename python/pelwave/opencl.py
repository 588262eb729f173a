"""Shares queues and memory with PyOpenCL, without copies. Commands of both run in the order of the shared queue."""

from typing import Unpack

import pyopencl
import pyopencl.array

from . import _core
from .device import Device, DeviceOptions
from .errors import ArgumentError
from .formats import Format
from .image import Image


def adopt(queue: pyopencl.CommandQueue, **options: Unpack[DeviceOptions]) -> Device:
    """A device that works in your context and in-order queue."""
    return Device._of(_core.adopt_device(queue.context.int_ptr, queue.int_ptr, options))


def queue_of(device: Device) -> pyopencl.CommandQueue:
    return pyopencl.CommandQueue.from_int_ptr(device._handle.queue())


def wrap(memory: pyopencl.array.Array | pyopencl.Image, device: Device, format: Format | None = None) -> Image:
    """An Image in your array or OpenCL image, of the device's context. A format gives it bits or a meaning."""
    if isinstance(memory, pyopencl.Image):
        image = Image._of(_core.wrap_image(device._handle, memory.int_ptr), device)
        return image if format is None else image.reinterpret(format)
    if not isinstance(memory.base_data, pyopencl.MemoryObjectHolder):
        raise ArgumentError("the array must lie in an OpenCL buffer, and this one is empty or in shared memory")
    if not memory.dtype.isnative or (format is not None and format.dtype != memory.dtype):
        raise ArgumentError(f"an array of {memory.dtype} cannot be wrapped as {(format or Format(memory.dtype)).dtype}")
    place = (memory.base_data.int_ptr, memory.offset, memory.shape, memory.strides)
    image = Image._of(_core.wrap_buffer(device._handle, *place, format or Format(memory.dtype)), device)
    if memory.events:
        pyopencl.enqueue_barrier(queue_of(device), wait_for=memory.events)
    # PyOpenCL's pools would hand the buffer out again.
    image._owner = memory.base_data
    return image


def as_array(image: Image) -> pyopencl.array.Array:
    """The samples of an image that lies in one buffer. Rows are aligned to 16 bytes, so they may have gaps."""
    if image.storage != "buffer":
        raise ArgumentError(f"only an image in a buffer is an array, and this one's storage is {image.storage!r}")
    memory, offset, row, slice_, plane = image._handle.memory()
    layout, sample = image.layout, image.dtype.itemsize
    pixel = (sample, plane) if layout.planar else (sample * layout.components, sample)
    strides = {1: pixel[:1], 2: (row, pixel[0]), 3: (row, *pixel), 4: (slice_, row, *pixel)}[len(layout.shape)]
    buffer = pyopencl.Buffer.from_int_ptr(memory)
    # Without its image, the buffer would go back to the device's pool.
    vars(buffer)["image"] = image
    queue = queue_of(image.device)
    return pyopencl.array.Array(queue, layout.shape, image.dtype, data=buffer, offset=offset, strides=strides)
