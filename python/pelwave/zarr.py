"""A codec for Zarr's format 3, which Zarr finds by its entry point.

Stored arrays rely on this, which must stay readable. The name is "pelwave.jpeg2000". The configuration has "version",
which is 1, "channels_last", and "options", which only writing needs. A chunk is one bare codestream. With
"channels_last" the last axis is its components. The last of the other axes is its columns, and the rest, in C order,
are its rows.
"""

import asyncio
import json
import math
from dataclasses import dataclass
from typing import Any, Self, Unpack

from zarr.abc.buffer import Buffer, NDBuffer
from zarr.abc.codec import ArrayBytesCodec

from . import _core
from .codec import decode, encode
from .errors import ArgumentError, CorruptError, UnsupportedError
from .formats import SAMPLE_TYPES
from .headers import info
from .options import EncodeOptions

NAME = "pelwave.jpeg2000"
VERSION = 1


@dataclass(frozen=True, init=False)
class Jpeg2000(ArrayBytesCodec):
    """An array's `serializer`. It takes the options of `pelwave.encode`, and so is lossless HTJ2K by default."""

    is_fixed_size = False
    channels_last: bool
    _options_json: str

    def __init__(self, *, channels_last: bool = False, **options: Unpack[EncodeOptions]) -> None:
        _core.check_encode_options(options)
        self._set(channels_last, options)

    def _set(self, channels_last: bool, options: object) -> None:
        vars(self).update(
            channels_last=channels_last, _options_json=json.dumps(options, sort_keys=True, allow_nan=False)
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        stored = data.get("configuration", {})
        if stored.get("version") != VERSION:
            raise UnsupportedError(f"{NAME} is read in version {VERSION}, and the array has {stored.get('version')}")
        # Unknown options of a later writer do not keep an array from being read.
        codec = cls.__new__(cls)
        codec._set(stored.get("channels_last", False), stored.get("options", {}))
        return codec

    def to_dict(self) -> dict[str, Any]:
        options = json.loads(self._options_json)
        return {
            "name": NAME,
            "configuration": {"version": VERSION, "channels_last": self.channels_last, "options": options},
        }

    def validate(self, *, shape: tuple[int, ...], dtype: Any, chunk_grid: Any) -> None:
        if (name := dtype.to_native_dtype().name) not in SAMPLE_TYPES or name == "int64":
            raise ArgumentError(f"{NAME} takes integers of up to 32 bits, float16 and float32, not {name}")
        if self.channels_last and len(shape) < 2:
            raise ArgumentError(f"channels_last needs two or more axes, and the shape is {shape}")

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: Any) -> int:
        raise NotImplementedError("the size of a codestream depends on its picture")

    def _picture_shape(self, chunk: tuple[int, ...]) -> tuple[int, ...]:
        pixels, components = (chunk[:-1], chunk[-1]) if self.channels_last else (chunk or (1,), 1)
        flat = math.prod(pixels[:-1]), pixels[-1]
        return flat if components == 1 else (*flat, components)

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: Any) -> Buffer:
        picture = chunk_data.as_numpy_array().reshape(self._picture_shape(chunk_spec.shape))
        coded = await asyncio.to_thread(encode, picture, **json.loads(self._options_json))
        # A store may keep its chunks, which should not hold pinned memory.
        buffer: Buffer = chunk_spec.prototype.buffer.from_bytes(bytes(coded))
        return buffer

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: Any) -> NDBuffer:
        coded, dtype = chunk_data.as_numpy_array(), chunk_spec.dtype.to_native_dtype()
        header, shape = info(coded), self._picture_shape(chunk_spec.shape)
        if (header.shape, header.dtype.name) != (shape, dtype.name):
            raise CorruptError(f"a chunk holds {header.shape} of {header.dtype}, but must hold {shape} of {dtype.name}")
        picture = await asyncio.to_thread(decode, coded)
        chunk = picture.reshape(chunk_spec.shape).astype(dtype, copy=False)
        buffer: NDBuffer = chunk_spec.prototype.nd_buffer.from_numpy_array(chunk)
        return buffer
