"""OpenEXR with HTJ2K and LJ2K, against the OpenEXR library."""

import numpy as np
import OpenEXR
import pelwave
import pytest
from peers import assert_same, scene

SHAPE = (300, 70)


def light(dtype, seed=0, shape=SHAPE):
    samples = scene(shape, np.uint16, seed=seed)
    return samples.astype(dtype) * 9 if dtype == np.uint32 else (samples / 9000 - 1).astype(dtype)


def channels_of(names, dtype):
    return {name: light(dtype, seed) for seed, name in enumerate(names)}


def write(path, channels, compression=OpenEXR.HTJ2K256_COMPRESSION, **attributes):
    OpenEXR.File({"compression": compression, **attributes}, dict(channels)).write(str(path))
    return path


def read(path, part=0):
    file = OpenEXR.File(str(path), separate_channels=True)
    return file.header(part), {name: channel.pixels for name, channel in file.channels(part).items()}


def assert_same_bits(actual, expected):
    assert_same(actual.view(f"u{actual.itemsize}"), expected.view(f"u{expected.itemsize}"))


def stacked(channels, names):
    return np.dstack([channels[name] for name in names]).squeeze()


@pytest.mark.parametrize("compression", [OpenEXR.HTJ2K256_COMPRESSION, OpenEXR.HTJ2K32_COMPRESSION])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.uint32])
@pytest.mark.parametrize("names", ["RGBA", "Y"])
def test_reading_is_exact(tmp_path, compression, dtype, names):
    channels = channels_of(names, dtype)
    if dtype != np.uint32:
        channels[names[0]][0, :4] = [np.nan, np.inf, -np.inf, -0.0]
    path = write(tmp_path / "a.exr", channels, compression)
    assert_same_bits(pelwave.decode(path), stacked(channels, names))
    assert_same_bits(pelwave.decode(path, region=(5, 250, 30, 20)), stacked(channels, names)[250:270, 5:35])


def test_tiles_mixed_types_and_chunks_that_are_stored(tmp_path):
    channels = channels_of("RGB", np.float16) | {"A": light(np.float32)}
    random = np.random.default_rng(1)
    for plane in channels.values():
        noise = plane[64:128].view(np.uint8)
        noise[:] = random.integers(0, 256, noise.shape)
    tiles = OpenEXR.TileDescription()
    tiles.xSize = tiles.ySize = 32
    path = write(tmp_path / "a.exr", channels, type=OpenEXR.tiledimage, tiles=tiles)
    with pytest.warns(pelwave.PelwaveWarning, match="widened"):
        np.testing.assert_array_equal(pelwave.decode(path), stacked(channels, "RGBA"), strict=True)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_lossy_lj2k_gives_what_openexr_does(tmp_path, dtype):
    path = write(tmp_path / "a.exr", channels_of("RGB", dtype), OpenEXR.LJ2K_COMPRESSION)
    np.testing.assert_allclose(pelwave.decode(path), stacked(read(path)[1], "RGB"), rtol=2e-3, atol=1e-4)


@pytest.mark.filterwarnings("ignore:.*not carried over")
@pytest.mark.parametrize("name", ["htj2k.exr", "lj2k.exr"])
def test_files_that_users_have(shared, name):
    path = shared / "faults/pictures" / name
    channels = read(path)[1]
    expected = stacked(channels, [name for name in "RGBA" if name in channels])
    np.testing.assert_allclose(pelwave.decode(path), expected, rtol=2e-3 * (name == "lj2k.exr"))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.uint32])
def test_writing_keeps_the_samples_the_names_and_the_attributes(type_in, tmp_path, dtype):
    channels = channels_of(["R", "G", "B", "A", "Z", "a.rather.long.name.of.a.render.layer"], dtype)
    window = (np.array([-3, 10], np.int32), np.array([66, 309], np.int32))
    write(tmp_path / "zip.exr", channels, OpenEXR.ZIP_COMPRESSION, owner="a studio", dataWindow=window)
    assert "warning" not in type_in("pelwave encode zip.exr ht.exr --verify && pelwave encode ht.exr again.exr")
    assert (tmp_path / "again.exr").read_bytes() == (tmp_path / "ht.exr").read_bytes()

    header, written = read(tmp_path / "ht.exr")
    assert (header["compression"], header["owner"]) == (OpenEXR.HTJ2K256_COMPRESSION, "a studio")
    assert np.array_equal(header["dataWindow"], window)
    assert written.keys() == channels.keys()
    for name, plane in channels.items():
        assert_same_bits(written[name], plane)


def test_writing_other_pictures_and_noise(type_in, tmp_path):
    picture = stacked(channels_of("RGB", np.float32), "RGB")
    picture[256:] = np.random.default_rng(0).integers(0, 2**32, picture[256:].shape, np.uint32).view(np.float32)
    pelwave.write_picture(tmp_path / "a.tif", picture)
    type_in("pelwave encode a.tif - --to exr | cat >a.exr && pelwave encode a.exr a.jph")
    assert_same_bits(stacked(read(tmp_path / "a.exr")[1], "RGB"), picture)
    assert_same_bits(pelwave.decode(tmp_path / "a.exr"), picture)
    assert_same_bits(pelwave.decode(tmp_path / "a.jph"), picture)

    pelwave.write_picture(tmp_path / "a.png", scene())
    assert "OpenEXR holds floats" in type_in("pelwave encode a.png b.exr", status=1)
    assert "losslessly" in type_in("pelwave encode a.tif b.exr --quality 80", status=2)


def test_a_truncated_file_gives_its_whole_chunks(tmp_path):
    channels = channels_of("RGB", np.float16)
    content = write(tmp_path / "a.exr", channels).read_bytes()[:-500]
    with pytest.raises(pelwave.CutShortError):
        pelwave.decode(content)
    with pytest.warns(pelwave.PelwaveWarning):
        assert_same_bits(pelwave.decode(content, partial=True)[:256], stacked(channels, "RGB")[:256])
