import numpy as np
import pelwave
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def device():
    return pelwave.default_device()


def row(*values):
    return np.array([values], np.uint8)


def test_devices(device, tmp_path):
    own = device.info
    assert isinstance(own, pelwave.DeviceInfo) and own.kind in ("gpu", "accelerator", "cpu", "other")
    assert all([own.name, own.vendor, own.platform, own.driver, own.memory_bytes, own.compute_units, own.extensions])
    index = [listed.name for listed in pelwave.Device.list()].index(own.name)
    assert pelwave.Device(index).info.name == pelwave.Device(own.name).info.name == pelwave.Device().info.name
    for teamwork in ("automatic", "local_memory"):
        assert pelwave.Device(index, teamwork=teamwork).info.name == own.name

    small = pelwave.Device(
        which=index,
        memory_budget=1 << 24,
        pool_bytes=0,
        cache_folder=tmp_path,
        teamwork="solo",
        specialise_from_pixels=1 << 20,
    )
    pelwave.set_default_device(device=small)
    try:
        image = pelwave.Image((512, 512))
        with pytest.raises(pelwave.OutOfMemoryError):
            pelwave.Image((8192, 8192))
    finally:
        pelwave.set_default_device(device)
    small.finish()
    use = small.memory_use()
    budget, in_use, most_held = use
    assert (budget, in_use, most_held) == (use.budget, use.in_use, use.most_held)
    assert image.device is small and 1 << 24 == budget >= most_held >= in_use >= 1 << 18


def test_pinned_arrays(device, rgb):
    empty = pelwave.pinned_empty(shape=(2, 3), dtype=np.int16, device=device)
    assert (empty.shape, empty.dtype, pelwave.pinned_empty(5).nbytes) == ((2, 3), np.int16, 5)
    assert_array_equal(pelwave.pinned_copy(source=rgb, device=device), rgb, strict=True)


def test_formats_and_views(rgb):
    choices = {"bits": 7, "normalised": True, "blue_first": True, "fixed_point": None}
    format = pelwave.Format(dtype=np.uint8, **choices)
    assert format == pelwave.Format("uint8", 7, True, True, None)
    assert {name: getattr(format, name) for name in choices} == choices
    view = pelwave.View(array=rgb, layered=False, **choices)
    assert view.array is rgb and (view.format, view.layered, view.layout.shape) == (format, False, rgb.shape)
    assert_array_equal(np.asarray(view), rgb)

    values = np.zeros((1, 2), np.float32)
    pelwave.copy(pelwave.View(np.array([[0, 8]], np.uint16), fixed_point=(0.5, -3)), values)
    assert values.tolist() == [[-3, 1]]
    for dtype in ("uint8", "int8", "uint16", "int16", "uint32", "int32", "int64", "float16", "float32"):
        assert pelwave.Image((2, 2), dtype).dtype == pelwave.Format(dtype).dtype == dtype


def test_images(device, rgb, grey):
    options = {"planar": True, "storage": "buffer", "use": "transform", "device": device}
    image = pelwave.upload(picture=rgb, format=np.uint8, **options)
    assert (image.shape, image.format, image.storage) == (rgb.shape, pelwave.Format(np.uint8), "buffer")
    assert image.layout.planar and image.layout.components == 3 and image.explain() and repr(image)
    assert_array_equal(image.plane(index=1).upside_down().numpy(), rgb[::-1, :, 1], strict=True)
    assert_array_equal(np.asarray(image.crop(1, 2, 3, 4)), rgb[2:6, 1:4], strict=True)
    assert_array_equal(image.plane(2).reinterpret(format=np.int8).numpy(), rgb[..., 2].view(np.int8), strict=True)

    layers = pelwave.Image(shape=(2, 4, 4, 3), format=np.uint8, layered=True, **options)
    layers.fill(0)
    layers.crop(x=1, y=1, width=1, height=1, z=1, depth=1).fill(values=[1, 2, 3])
    back = np.ones(layers.shape, np.uint8)
    pelwave.copy(picture=layers, out=pelwave.View(back, layered=True), device=device)
    assert layers.layout.layered and back[1, 1, 1].tolist() == [1, 2, 3] and back.sum() == 6

    uses = ["pointwise", "neighbourhood", "sampling", "pointwise"]
    for storage, use in zip(["automatic", "image", "packed_4", "packed_16"], uses, strict=True):
        assert_array_equal(pelwave.upload(grey, storage=storage, use=use).numpy(), grey, strict=True)


@pytest.mark.parametrize(
    ("operation", "wanted"),
    [
        (pelwave.add, [300, 8]),
        (pelwave.subtract, [100, -2]),
        (pelwave.multiply, [20000, 15]),
        (pelwave.absolute_difference, [100, 2]),
    ],
)
def test_arithmetic(device, operation, wanted):
    first, second, out = row(200, 3), row(100, 5), row(0, 0)
    assert operation(first=first, second=second, format=np.int16, device=device).tolist() == [wanted]
    assert operation(first, second, out=out) is out
    assert_array_equal(out, np.clip([wanted], 0, 255))
    for kind, picture in [(pelwave.Image, pelwave.upload(first)), (pelwave.View, pelwave.View(first))]:
        result = operation(picture, second)
        assert isinstance(result, kind) and np.array_equal(result, out)


def test_filters(device):
    steps, out = row(10, 30, 50, 90), row(0, 0, 0, 0)
    halved = pelwave.resample(picture=steps, size=(2, 1), filter="area", format=np.int16, device=device)
    assert (halved.tolist(), halved.dtype) == ([[20, 70]], np.int16)
    assert pelwave.resample(row(0, 40), filter="linear", out=out) is out and out.tolist() == [[0, 10, 30, 40]]
    assert pelwave.resample(row(1, 2), (4, 1), "nearest").tolist() == [[1, 1, 2, 2]]
    assert_array_equal(pelwave.resample(steps, (7, 1)), pelwave.resample(steps, (7, 1), "lanczos"))

    shift = [0, 0, 0, 0, 1]
    for border, start in {"clamp": [10, 10], "zero": [0, 0], "mirror": [30, 10], "wrap": [50, 90]}.items():
        assert pelwave.convolve(steps, shift, border=border, out=out) is out and out.tolist() == [[*start, 10, 30]]
    column = pelwave.convolve(picture=steps.T, across=(), down=shift, deep=(), format=np.int16, device=device)
    assert (column.T.tolist(), column.dtype) == ([[10, 10, 10, 30]], np.int16)


def test_statistics(device):
    picture = row(10, 30, 30, 210)
    (found,) = pelwave.statistics(picture=picture, device=device)
    assert found == (found.finite, found.minimum, found.maximum, found.mean) == (4, 10, 210, 70)
    assert pelwave.value_range(picture=picture, device=device) == (10, 210)
    counts, span = pelwave.histogram(picture=picture, bins=2, range=(0, 39), device=device)
    assert (counts.tolist(), span) == ([[1, 2]], (0, 39))
    assert_array_equal(pelwave.histogram(picture)[0], [np.bincount(picture[0], minlength=256)])


def test_colour_transforms(device):
    pixel = np.array([[[200, 100, 40]]], np.uint8)
    planes = pelwave.rgb_to_yuv(pixel)
    assert [plane.item() for plane in planes] == [110, -60, 100]
    assert_array_equal(pelwave.yuv_to_rgb(planes, np.zeros_like(pixel), "reversible"), pixel)
    planes = pelwave.rgb_to_yuv(rgb=pixel, transform="irreversible", device=device)
    assert_allclose(planes[0], pixel @ [0.299, 0.587, 0.114], atol=0.01)
    back = pelwave.yuv_to_rgb(planes=planes, out=np.zeros_like(pixel), transform="irreversible", device=device)
    assert_array_equal(back, pixel)


@pytest.mark.parametrize(
    ("options", "level", "chroma_shape"),
    [
        ({}, 63, (1, 2, 2)),
        ({"subsampling": "420", "matrix": "bt709", "range": "video", "siting": "left", "bits": 8}, 63, (1, 2, 2)),
        ({"subsampling": "422", "matrix": "bt601", "range": "full", "siting": "centre"}, 76, (2, 2, 2)),
        ({"subsampling": "444", "matrix": "bt2020", "interleaved_chroma": True}, 74, (2, 4, 2)),
    ],
)
def test_video_colour(device, options, level, chroma_shape):
    red = np.full((2, 4, 3), [255, 0, 0], np.uint8)
    luma, chroma = pelwave.rgb_to_video(rgb=red, device=device, **options)
    assert (luma == level).all() and chroma.shape == chroma_shape
    back = pelwave.video_to_rgb(luma=luma, chroma=chroma, out=np.zeros_like(red), device=device, **options)
    assert_allclose(back.astype(int), red, atol=1)


def test_wavelets(device, rgb):
    bands = pelwave.forward_wavelet(np.array([[10, 30], [10, 30]], np.uint8), wavelet="5/3", levels=1)
    assert [band.item() for band in bands] == [20, 20, 0, 0]
    options = {"wavelet": "9/7", "levels": 2, "origin": (1, 0), "level_shift": True, "colour_transform": True}
    bands = pelwave.forward_wavelet(picture=rgb, device=device, **options)
    assert len(bands) == 7 and bands[0].dtype == np.float32
    assert_array_equal(pelwave.inverse_wavelet(bands=bands, out=np.zeros_like(rgb), device=device, **options), rgb)


def test_kernels(device):
    kernel = pelwave.Kernel(
        source="""PIXEL_KERNEL void next(Position at, INPUT(a), OUTPUT(b), float gain, __constant float* table) {
            write(b, gain * read(a, at.x + STEP, at.y) + table[1]);
        }""",
        halo=1,
        border="wrap",
        pixels_per_call=1,
        format=np.float32,
        channels=1,
        defines={"STEP": 1},
        name="mix",
        check_reads=True,
        device=device,
    )
    picture, out = row(1, 2, 3, 4), np.zeros((1, 4), np.float32)
    assert kernel.device is device
    assert kernel(pelwave.upload(picture), 2, [0, 0.5]).numpy().tolist() == [[4.5, 6.5, 8.5, 2.5]]
    kernel.run(picture, out, 4, np.array([0, 0.5]), footprint=lambda x, y, z, index: ((x[0], x[1] + 1), y, z))
    assert out.tolist() == [[8.5, 12.5, 16.5, 4.5]]


def test_reductions():
    source = """PIXEL_KERNEL void reduce(Position at, INPUT(a), SUM(sum), RANGE(range), COUNTS(odd)) {
        sum_add(sum, read(a, at.x, at.y));
        range_add(range, read(a, at.x, at.y));
        count_add(odd, read_int(a, at.x, at.y).x & 1);
    }"""
    sums, ranges, counts = pelwave.Sums(values=[]), pelwave.Ranges(values=[]), pelwave.Counts(bins=2, values=[])
    pelwave.Kernel(source).run(row(1, 2, 3, 5), sums, ranges, counts)
    assert (sums.values[0], ranges.values[0], counts.values) == (11, (1, 5), [1, 3])
