import resource

import numpy as np
import pelwave
import pytest
from peers import assert_same, openjpeg_encode, scene


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"qualty": 5}, "must be one of .*'quality'.*not 'qualty'"),
        ({"quality": 101}, "1 to 100"),
        ({"quality": 85.5}, "quality must be a whole number"),
        ({"quality": 50, "bpp": 1}, "not both"),
        ({"bytes": -1}, "bytes must be a whole number from 0"),
        ({"bpp": "1"}, "bpp must be"),
        ({"coder": "HT"}, "one of 'ht', 'mq'"),
        ({"tile": 64}, r"tile must be \(width, height\)"),
        ({"tlm": "no"}, "True or False"),
        ({"profile": "dci"}, "dci-2k"),
        ({"bits": 9}, "9"),
        ({"bits": 7}, "7"),
        ({"metadata": pelwave.Metadata(icc_profile="sRGB")}, "icc_profile must be bytes"),
    ],
)
def test_bad_options_are_named(rgb, options, message):
    with pytest.raises(pelwave.ArgumentError, match=message):
        pelwave.encode(rgb, **options)


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (np.zeros((4, 4)), "float64"),
        (np.zeros((4, 4), bool), "bool"),
        (np.zeros((4, 4), "M8[s]"), "datetime64"),
        (np.zeros((4, 4), np.int64), "64"),
        (np.zeros((0, 4), np.uint8), "empty|0"),
        (np.zeros((4, 4, 0), np.uint8), "0 components"),
        (np.zeros((2, 4, 4, 3), np.uint8), "volume"),
        (np.zeros((1,) * 5, np.uint8), "has 5"),
        (np.uint8(3), "has 0"),
        (None, "object"),
    ],
)
def test_bad_pictures_are_named(picture, message):
    with pytest.raises(pelwave.Error, match=message):
        pelwave.encode(picture)


def test_each_kind_of_failure_has_its_class(tmp_path, rgb, jp2):
    bare = openjpeg_encode(rgb, no_jp2=True)
    for error, built_in, call in [
        (pelwave.UnsupportedError, ValueError, lambda: pelwave.decode(b"GIF89a and so on")),
        (pelwave.CutShortError, ValueError, lambda: pelwave.decode(jp2[:-500])),
        (pelwave.CorruptError, ValueError, lambda: pelwave.decode(bare[:8] + bytes(4) + bare[12:])),
        (pelwave.LimitError, ValueError, lambda: pelwave.info(jp2, limits={"samples": 100})),
        (pelwave.FileError, OSError, lambda: pelwave.decode(tmp_path / "absent\udcff.jp2")),
        (pelwave.OutOfMemoryError, MemoryError, lambda: pelwave.Image((1 << 20, 1 << 20))),
        (pelwave.ArgumentError, ValueError, lambda: pelwave.decode(17)),
    ]:
        with pytest.raises(error) as caught:
            call()
        assert isinstance(caught.value, built_in)
    assert_same(pelwave.decode(jp2), rgb)


def test_bad_outputs_are_refused(rgb, jp2):
    for out, message in [
        (np.empty((45, 71, 3), np.uint8), "71x45"),
        (np.empty(rgb.shape, np.int8), "8-bit signed"),
        (np.broadcast_to(rgb, rgb.shape), "read-only"),
        ([], "not list"),
    ]:
        with pytest.raises(pelwave.ArgumentError, match=message):
            pelwave.decode(jp2, out)


def test_bad_batches_are_refused(rgb, jp2):
    for call, message in [
        (lambda: pelwave.decode_batch([jp2, jp2[:50]]), "picture 1 of the batch"),
        (lambda: pelwave.decode_batch([jp2, jp2], [rgb, rgb[1:]]), "picture 1 of the batch"),
        (lambda: pelwave.decode_batch([jp2, jp2], [rgb]), "2 files, but 1 outputs"),
        (lambda: pelwave.decode_batch(jp2), "list of files"),
        (lambda: pelwave.encode_batch(rgb[..., 0]), "three or four axes"),
        (lambda: pelwave.encode_batch([rgb, pelwave.upload(rgb)]), "not both"),
    ]:
        with pytest.raises(pelwave.Error, match=message):
            call()


def test_oddities_are_warnings(rgb, jp2):
    with pytest.warns(pelwave.PelwaveWarning, match="region"):
        assert_same(pelwave.decode(jp2, region=(60, 40, 50, 50)), rgb[40:, 60:])
    with pytest.warns(pelwave.PelwaveWarning):
        assert pelwave.decode_batch([jp2, jp2[:-500]], partial=True)[1].shape == rgb.shape
    assert_same(pelwave.decode(jp2, partial=True), rgb)


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    path, picture = tmp_path / "a.jph", scene()
    pelwave.save(path, picture)
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(pelwave.FileError, match="too large"):
            pelwave.save(path, 255 - picture)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [earlier]
