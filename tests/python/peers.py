"""Pictures to test with, and OpenJPEG as Pillow carries it."""

import io
import struct

import numpy as np
from PIL import Image, Jpeg2KImagePlugin


class CountingFile(io.BytesIO):
    reads = 0
    bytes_read = 0
    fault = None

    def read(self, size=-1):
        if self.fault is not None:
            raise self.fault
        content = super().read(size)
        self.reads += 1
        self.bytes_read += len(content)
        return content


def scene(shape=(45, 70, 3), dtype=np.uint8, bits=None, seed=0):
    """Slopes and noise over the whole range of the bits."""
    bits = bits or 8 * np.dtype(dtype).itemsize
    axes = np.indices(shape)
    slopes = sum(np.sin(axis / (7 + 3 * index) + seed) for index, axis in enumerate(axes))
    values = slopes + np.random.default_rng(seed).normal(0, 0.05, shape)
    unsigned = np.rint((values - values.min()) / np.ptp(values) * (2**bits - 1))
    return (unsigned - (2 ** (bits - 1) if np.dtype(dtype).kind == "i" else 0)).astype(dtype)


def openjpeg_image(content):
    return Jpeg2KImagePlugin.Jpeg2KImageFile(io.BytesIO(content))


def openjpeg_decode(content, reduce=0):
    image = openjpeg_image(content)
    image.reduce = reduce
    image.load()
    return np.asarray(image)


def openjpeg_encode(array, **options):
    return openjpeg_save(Image.fromarray(array), **{"mct": int(array.ndim == 3 and array.shape[2] > 2), **options})


def openjpeg_save(image, **options):
    image, file = image.copy(), io.BytesIO()
    image.encoderinfo = options
    Jpeg2KImagePlugin._save(image, file, "")
    return file.getvalue()


def box(kind, *contents):
    content = b"".join(contents)
    return struct.pack(">I4s", 8 + len(content), kind) + content


def with_header_boxes(jp2, *boxes):
    """Replaces all of the header box but the image header."""
    start = jp2.index(b"jp2h") - 4
    end = start + int.from_bytes(jp2[start : start + 4])
    return jp2[:start] + box(b"jp2h", jp2[start + 8 : start + 30], *boxes) + jp2[end:]


def with_palette(jp2, colours, has_alpha=False):
    """Makes the first component an index into a table of 8-bit RGB."""
    mapping = [struct.pack(">HBB", 0, 1, column) for column in range(3)] + [struct.pack(">HBB", 1, 0, 0)] * has_alpha
    return with_header_boxes(
        jp2,
        box(b"colr", struct.pack(">BBBI", 1, 0, 0, 16)),
        box(b"pclr", struct.pack(">HB3B", len(colours), 3, 7, 7, 7), colours.tobytes()),
        box(b"cmap", *mapping),
    )


def psnr(first, second):
    return 10 * np.log10(255**2 / np.mean((first.astype(float) - second) ** 2))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
