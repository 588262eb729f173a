"""Warps, turns and tables, against NumPy and Pillow."""

import numpy as np
import pelwave
import pytest
from peers import assert_same, scene
from PIL import Image


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("flip_across", np.fliplr),
        ("flip_down", np.flipud),
        ("half", lambda array: np.rot90(array, 2)),
        ("anticlockwise", np.rot90),
        ("clockwise", lambda array: np.rot90(array, -1)),
        ("transpose", lambda array: array.swapaxes(0, 1)),
    ],
)
def test_turns(rgb, turn, expected):
    assert_same(pelwave.turn(rgb, turn), expected(rgb))


def test_a_rotation_agrees_with_pillow():
    picture = scene((60, 80)).astype(np.float32)
    ours = pelwave.warp(picture, pelwave.rotation(30, (39.5, 29.5)))
    theirs = np.asarray(Image.fromarray(picture).rotate(30, Image.Resampling.BILINEAR))
    np.testing.assert_allclose(ours[15:45, 25:55], theirs[15:45, 25:55], atol=1e-3)


def test_an_affine_matrix_and_a_map_move_pixels(rgb):
    assert_same(pelwave.warp(rgb, [[1, 0, -5], [0, 1, -3]], (20, 10)), rgb[3:13, 5:25])
    y, x = np.indices((10, 20), np.float32)
    assert_same(pelwave.remap(rgb, np.dstack([2 * x, 40 - y]), filter="nearest"), rgb[40:30:-1, :40:2])
    with pytest.raises(pelwave.ArgumentError, match="2x3 or 3x3"):
        pelwave.warp(rgb, np.eye(2))


def test_curves_palettes_and_cubes(rgb):
    table = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)
    assert_same(pelwave.look_up(rgb, table[:, 0]), table[rgb, 0])
    assert_same(pelwave.look_up(rgb[..., 0], table), table[rgb[..., 0]])
    blue, green, red = np.indices((18,) * 3) * 15
    assert_same(pelwave.look_up(rgb, np.stack([blue, red, green], -1)), rgb[..., [2, 0, 1]])


def test_wavelets_of_volumes_and_layers():
    volume = scene((9, 20, 30, 1), np.uint16)
    bands = pelwave.forward_wavelet(volume, levels=2)
    assert [len(bands), bands[0].shape] == [15, (3, 5, 8, 1)]
    assert_same(pelwave.inverse_wavelet(bands, np.empty_like(volume), levels=2), volume)
    layers = pelwave.forward_wavelet(pelwave.View(volume, layered=True), levels=1)
    assert_same(layers[3].array[4, ..., 0], pelwave.forward_wavelet(volume[4, ..., 0], levels=1)[3])
