import gc

import numpy as np
import pelwave
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_encode, scene

BLUR = [0.25, 0.5, 0.25]
SHARPEN = """
PIXEL_KERNEL void sharpen(Position at, INPUT(a), OUTPUT(b), float gain) {
    const float4 own = read(a, at.x, at.y);
    write(b, own + gain * (2 * own - read(a, at.x - 1, at.y) - read(a, at.x + 1, at.y)));
}"""


def test_from_a_file_to_a_file_in_one_statement(rgb, jp2):
    sharpen = pelwave.Kernel(SHARPEN, halo=1)
    result = sharpen(pelwave.resample(pelwave.lazy(jp2).crop(3, 2, 60, 40), (33, 25)), 0.5)
    assert [line.split()[1] for line in result.explain().splitlines()[1:]] == ["decode:", "resample:", "sharpen:"]
    expected = sharpen(pelwave.resample(rgb[2:42, 3:63], (33, 25)), 0.5).numpy()
    assert_same(openjpeg_decode(bytes(pelwave.encode(result, coder="mq"))), expected)
    assert_same(pelwave.lazy(jp2, reduce=1).numpy(), openjpeg_decode(jp2, 1))


def test_operators_become_one_kernel():
    a, b = (scene(seed=seed).astype(np.float32) for seed in (1, 2))
    x = pelwave.lazy(a)
    result = (2 * x + b) * x - [1, 2, 3] - x
    assert "scale, add, multiply, scale, subtract in one kernel" in result.explain()
    assert_same(np.asarray(result), (2 * a + b) * a - np.float32([1, 2, 3]) - a)
    assert_same(pelwave.upload(pelwave.convert(result, np.int32)).numpy(), result.numpy().astype(np.int32))


def test_an_expression_keeps_what_it_reads_and_reads_it_anew(rgb):
    source = rgb.copy()
    result = pelwave.add(pelwave.lazy(source[::-1]), np.ones_like(rgb))
    source[:] = 7
    del source
    gc.collect()
    junk = [np.zeros_like(rgb) for _ in range(10)]
    assert_same(result.numpy(), junk[0] + 8)


def test_producers_and_consumers_stream_through_a_small_budget():
    picture = scene((300, 400)).astype(np.float32)
    result, indices = np.zeros_like(picture), []
    device = pelwave.Device(memory_budget=300_000)
    producer = pelwave.Producer(picture.shape, np.float32, lambda index: indices.append(index) or picture[index])
    blurred = pelwave.convolve(pelwave.lazy(producer, device=device), BLUR, BLUR)
    assert not indices
    pelwave.copy(blurred, pelwave.Consumer(picture.shape, np.float32, result.__setitem__))
    assert len(indices) > 4
    assert_same(result, pelwave.convolve(picture, BLUR, BLUR))


def test_a_producer_is_encoded_and_its_errors_come_through(rgb):
    producer = pelwave.Producer(rgb.shape, np.uint8, rgb.__getitem__)
    assert_same(openjpeg_decode(bytes(pelwave.encode(producer, coder="mq"))), rgb)
    with pytest.raises(ZeroDivisionError):
        pelwave.statistics(pelwave.Producer((4, 4), np.uint8, lambda index: 1 // 0))
    with pytest.raises(pelwave.ArgumentError, match="Consumer cannot be read"):
        pelwave.statistics(pelwave.Consumer((4, 4), np.uint8, print))


def test_a_lazy_files_warnings_come_at_evaluation():
    content = openjpeg_encode(scene(), no_jp2=True)[:-200]
    picture = pelwave.lazy(content, partial=True)
    with pytest.warns(pelwave.PelwaveWarning):
        assert picture.numpy().shape == (45, 70, 3)


def test_fixed_point_sums_do_not_clip():
    quarters = pelwave.View(np.full((2, 2), 60000, np.uint16), fixed_point=(0.25, 0))
    assert pelwave.statistics(pelwave.add(quarters, quarters))[0].mean == pytest.approx(30000, abs=1)
