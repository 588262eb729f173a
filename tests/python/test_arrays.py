import gc

import numpy as np
import pelwave
import pytest
from peers import assert_same, openjpeg_decode, scene


def unaligned(shape, dtype):
    return np.zeros(np.prod(shape) * np.dtype(dtype).itemsize + 1, np.uint8)[1:].view(dtype).reshape(shape)


# Each makes an array of a shape and type. Those that pitches describe must not be copied.
PITCHED = {
    "bottom-up": lambda shape, dtype: np.zeros(shape, dtype)[::-1],
    "cropped": lambda shape, dtype: np.zeros((99, 99, *shape[2:]), dtype)[3 : 3 + shape[0], 5 : 5 + shape[1]],
    "every other row": lambda shape, dtype: np.zeros((2 * shape[0], *shape[1:]), dtype)[::2],
    "planes": lambda shape, dtype: np.zeros((*shape[2:], *shape[:2]), dtype).T.swapaxes(0, 1),
    "pinned": pelwave.pinned_empty,
}
LAYOUTS = PITCHED | {
    "Fortran": lambda shape, dtype: np.zeros(shape, dtype, order="F"),
    "reversed": lambda shape, dtype: np.flip(np.zeros(shape, dtype)),
    "every other column": lambda shape, dtype: np.zeros((shape[0], 2 * shape[1], *shape[2:]), dtype)[:, ::2],
    "swapped": lambda shape, dtype: np.zeros(shape, np.dtype(dtype).newbyteorder()),
    "unaligned": unaligned,
    "field": lambda shape, dtype: np.zeros(shape, [("pad", "u1"), ("sample", dtype)])["sample"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("clean", [scene(), scene((45, 70), np.uint16)], ids=["rgb", "grey"])
def test_strides_change_no_result(layout, clean):
    array, out, batch_out = (LAYOUTS[layout](clean.shape, clean.dtype) for _ in range(3))
    array[...] = clean
    coded = pelwave.encode(clean)
    assert [pelwave.encode(array), *pelwave.encode_batch([array, clean, array])] == 4 * [coded]
    assert pelwave.decode(coded, out) is out
    pelwave.decode_batch([coded, coded], [batch_out, clean.copy()])
    np.testing.assert_array_equal([out, batch_out], [clean, clean])
    assert layout not in PITCHED or pelwave.views.viewable(array) is array


@pytest.mark.parametrize("part", [np.s_[:1], np.s_[:, :1], np.s_[:, :, :1], np.s_[:1, :1, :1]])
def test_broadcast_arrays(rgb, part):
    array = np.broadcast_to(rgb[part], rgb.shape)
    assert_same(openjpeg_decode(pelwave.encode(array)), array)


def test_only_the_part_that_is_given_is_written(rgb, jp2):
    canvas = np.full((60, 90, 3), 7, np.uint8)
    expected = canvas.copy()
    expected[50:5:-1, 10:80] = rgb
    pelwave.decode(jp2, canvas[50:5:-1, 10:80])
    assert_same(canvas, expected)


def test_many_components_come_last():
    cube = scene((45, 70, 6), np.uint16)
    coded = pelwave.encode(cube, colour_transform=False)
    assert pelwave.info(coded).shape == cube.shape
    assert_same(pelwave.decode(coded), cube)
    assert_same(pelwave.decode(coded, np.empty_like(cube)), cube)


def test_planar_results_lie_in_planes(rgb, jp2):
    planes = np.moveaxis(pelwave.decode(jp2, planar=True), -1, 0)
    assert planes.flags.c_contiguous
    assert_same(planes, np.moveaxis(rgb, -1, 0))


def test_pinned_memory_lasts_as_long_as_a_part_of_it(rgb):
    row, start = pelwave.pinned_copy(rgb)[7], pelwave.encode(rgb)[:200]
    expected = bytes(start)
    gc.collect()
    pelwave.pinned_empty(rgb.shape).fill(0)
    pelwave.encode(rgb[::-1])
    assert_same(row, rgb[7])
    assert start == expected
    assert pelwave.pinned_empty((0, 3)).shape == (0, 3)
