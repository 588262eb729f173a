"""Pictures to test with, and OpenJPEG as Pillow carries it."""

import io

import numpy as np
from PIL import Image, Jpeg2KImagePlugin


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
    image, file = Image.fromarray(array), io.BytesIO()
    image.encoderinfo = {"mct": int(array.ndim == 3 and array.shape[2] > 2), **options}
    Jpeg2KImagePlugin._save(image, file, "")
    return file.getvalue()


def psnr(first, second):
    return 10 * np.log10(255**2 / np.mean((first.astype(float) - second) ** 2))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
