import numpy as np
import pelwave
import PIL.Image
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_encode, scene

GREY = scene((45, 70))


@pytest.mark.parametrize("shape", [(9,), (5, 9), (5, 9, 3), (5, 9, 6), (2, 5, 9, 1), (2, 5, 9, 4)])
def test_an_image_has_the_shape_of_its_array(shape):
    array = scene(shape, np.int16)
    image = pelwave.upload(array)
    assert (image.shape, image.dtype, image.storage) == (shape, np.int16, "buffer")
    assert_same(np.asarray(image), array)


def test_parts_share_the_samples(rgb):
    image = pelwave.upload(rgb)
    pelwave.copy(rgb[:4, :5], image.crop(10, 20, 5, 4))
    rgb[20:24, 10:15] = rgb[:4, :5]
    assert_same(image.numpy(), rgb)
    assert_same(image.reinterpret(np.int8).numpy(), rgb.view(np.int8))
    assert_same(
        pelwave.upload(np.moveaxis(rgb.T.swapaxes(1, 2).copy(), 0, -1), planar=True).plane(1).numpy(), rgb[..., 1]
    )
    assert "buffer" in image.explain()


def test_transfers_convert(rgb):
    image = pelwave.upload(pelwave.View(rgb, normalised=True, blue_first=True), np.float32)
    np.testing.assert_allclose(image.upside_down(), rgb[::-1, :, ::-1] / 255, rtol=1e-6)
    fixed = pelwave.Format(np.uint16, fixed_point=(0.5, -8))
    assert pelwave.Image((4, 4), fixed).format == fixed


def test_fill():
    image = pelwave.Image((3, 4, 2))
    image.fill([1, 2])
    assert image.numpy().tolist() == 3 * [4 * [[1, 2]]]


def test_arithmetic_saturates_wherever_the_pictures_lie():
    other = GREY[::-1, ::-1]
    expected = np.minimum(GREY.astype(int) + other, 255).astype(np.uint8)
    assert_same(pelwave.add(GREY, other), expected)
    assert_same(pelwave.add(pelwave.upload(GREY), other).numpy(), expected)
    assert_same(pelwave.add(GREY, other, np.empty_like(GREY, order="F")), expected)
    assert_same(pelwave.subtract(GREY, other, format=np.int16), GREY.astype(np.int16) - other)


def test_resample_is_like_pillows():
    floats = GREY.astype(np.float32)
    expected = PIL.Image.fromarray(floats).resize((30, 20), PIL.Image.Resampling.LANCZOS)
    np.testing.assert_allclose(pelwave.resample(floats, (30, 20)), expected, atol=0.01)
    with pytest.raises(pelwave.ArgumentError, match=r"\(width, height\)"):
        pelwave.resample(floats, (30,))


def test_convolve_is_like_numpys():
    floats, weights = GREY.astype(np.float32), np.array([0.5, 0.3, 0.2])
    expected = [np.convolve(row, weights, "same") for row in floats]
    np.testing.assert_allclose(pelwave.convolve(floats, across=weights, border="zero"), expected, atol=0.001)


def test_compare_is_numpys(rgb):
    other = (rgb ^ 5).astype(np.uint16)
    errors = rgb.astype(np.int64) - other
    squares = (errors**2).sum()
    psnr = 10 * np.log10(65535**2 * errors.size / squares)
    expected = (np.abs(errors).max(), squares, squares / errors.size, pytest.approx(psnr), False)
    assert pelwave.compare(pelwave.upload(rgb), other) == expected
    zeros = np.zeros((2, 3), np.float32)
    assert pelwave.compare(zeros, -zeros) == (0, 0, 0, np.inf, True)
    with pytest.raises(pelwave.ArgumentError, match="cannot be compared"):
        pelwave.compare(rgb, zeros)


def test_statistics_are_numpys(rgb):
    green = rgb[..., 1]
    assert pelwave.statistics(rgb)[1] == pytest.approx((green.size, green.min(), green.max(), green.mean()))
    assert pelwave.value_range(rgb // 2) == (0, 127)
    counts, _ = pelwave.histogram(rgb)
    assert counts[1].tolist() == np.bincount(green.ravel(), minlength=256).tolist()


def test_the_reversible_colour_transform(rgb):
    red, green, blue = np.moveaxis(rgb.astype(int), -1, 0)
    planes = pelwave.rgb_to_yuv(rgb)
    np.testing.assert_array_equal(planes, [(red + 2 * green + blue) // 4, blue - green, red - green])
    assert_same(pelwave.yuv_to_rgb(planes, np.empty_like(rgb)), rgb)


def test_video_colours_of_ten_bits():
    red = np.full((6, 8, 3), (255, 0, 0), np.uint8)
    luma, chroma = pelwave.rgb_to_video(red, bits=10)
    assert (luma.tolist(), chroma.tolist()) == (6 * [8 * [250]], 3 * [4 * [[409, 960]]])
    assert_same(pelwave.video_to_rgb(luma, chroma, np.empty_like(red), bits=10), red)


def test_the_wavelets_lowest_band_is_openjpegs_reduction():
    bands = pelwave.forward_wavelet(GREY, levels=1)
    assert [band.shape for band in bands] == [(23, 35), (23, 35), (22, 35), (22, 35)]
    np.testing.assert_array_equal(bands[0].clip(0, 255), openjpeg_decode(openjpeg_encode(GREY), reduce=1))
    assert_same(pelwave.inverse_wavelet(bands, np.empty_like(GREY), levels=1), GREY)
