import errno
import pickle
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
        (lambda: pelwave.encode_batch([rgb, pelwave.upload(rgb)], bits=8), "bits is for arrays"),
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
        with pytest.raises(pelwave.FileError, match="too large") as caught:
            pelwave.save(path, 255 - picture)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [earlier]
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(path))


READS = [
    pelwave.decode,
    pelwave.decode_components,
    pelwave.info,
    pelwave.Reader,
    pelwave.transcode,
    lambda path: pelwave.decode_batch([path]),
    lambda path: pelwave.info_batch([path]),
    lambda path: pelwave.decode_files(path, path.with_name("out.png")),
]


@pytest.mark.parametrize("read", READS)
def test_a_missing_file_is_pythons_own_error(tmp_path, read):
    path = tmp_path / "absent.jp2"
    with pytest.raises(FileNotFoundError) as caught:
        read(path)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, pelwave.FileError) and isinstance(error, FileNotFoundError)
        assert (error.errno, error.filename, error.strerror) == (errno.ENOENT, str(path), "No such file or directory")
        assert str(error).count(str(path)) == 1


def test_the_file_at_fault_is_named(tmp_path, rgb, jp2):
    good, cut, nowhere = tmp_path / "good.jp2", tmp_path / "cut.jp2", tmp_path / "good.jp2" / "a.jph"
    good.write_bytes(jp2)
    cut.write_bytes(jp2[:-500])
    with cut.open("rb") as opened:
        for error, path, call in [
            (IsADirectoryError, tmp_path, lambda: pelwave.decode(tmp_path)),
            (NotADirectoryError, nowhere, lambda: pelwave.save(nowhere, rgb)),
            (NotADirectoryError, nowhere, lambda: pelwave.transcode(good, nowhere)),
            (pelwave.CutShortError, cut, lambda: pelwave.transcode(cut, tmp_path / "a.jph")),
            (pelwave.CutShortError, cut, lambda: pelwave.decode(cut)),
            (pelwave.CutShortError, cut, lambda: pelwave.decode(opened)),
            (pelwave.CutShortError, cut, lambda: pelwave.run_request(pelwave.Request(pelwave.Reader(cut))).get()),
        ]:
            with pytest.raises(error) as caught:
                call()
            assert (caught.value.filename, caught.value.index) == (str(path), None)
            assert str(caught.value).startswith(f"{path}: ") and " --" not in str(caught.value)
    assert sorted(tmp_path.iterdir()) == [cut, good]
    [failure] = pelwave.decode_files([(cut, tmp_path / "a.png"), (good, tmp_path / "b.png")]).failures
    assert failure.error.filename == str(cut) and " --" not in str(failure.error)


def test_a_batch_names_its_picture(tmp_path, rgb, jp2):
    (cut := tmp_path / "cut.jp2").write_bytes(jp2[:-500])
    for path, call in [
        (str(cut), lambda: pelwave.decode_batch([jp2, jp2, cut])),
        (str(cut), lambda: pelwave.decode_batch([jp2, jp2, cut], np.empty((3, *rgb.shape), np.uint8))),
        (str(cut), lambda: pelwave.info_batch([jp2, jp2, cut])),
        (str(tmp_path), lambda: pelwave.Decoder().decode_images([jp2, jp2, tmp_path])),
        (None, lambda: pelwave.decode_batch([jp2, jp2, b"foreign"])),
        (None, lambda: pelwave.encode_batch([rgb >> 1, rgb >> 1, rgb], bits=7)),
        (None, lambda: pelwave.encode_batch([rgb, rgb, rgb / 2])),
    ]:
        with pytest.raises(pelwave.Error, match="^picture 2 of the batch: ") as caught:
            call()
        assert (caught.value.index, caught.value.filename) == (2, path)
