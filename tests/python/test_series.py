import numpy as np
import pelwave
import pydicom
import pytest
from peers import assert_same, scene
from pydicom import uid
from studies import coded, ct_slice, peer_pixels

VOLUME = scene((5, 40, 56), np.int16)


@pytest.fixture
def folder(tmp_path):
    """Neither the names nor the numbers are in order, and one slice is uncompressed."""
    for name, index in enumerate([3, 0, 4, 1, 2]):
        syntax = uid.ImplicitVRLittleEndian if index == 2 else uid.JPEG2000Lossless
        rescale = {"RescaleSlope": 1 + index, "RescaleIntercept": -1024, "PixelSpacing": [0.5, 0.75]}
        ct_slice(VOLUME[index], 2.5 * index - 4, name, syntax, **rescale).save_as(tmp_path / f"IM{name}")
    (tmp_path / "notes.txt").write_text("not a slice")
    return tmp_path


def test_a_series_is_one_ordered_volume(folder):
    series = pelwave.read_series(folder)
    assert_same(series.volume.numpy(), (VOLUME * np.arange(1, 6)[:, None, None] - 1024).astype(np.float32))
    assert (series.spacing, series.modality) == ((2.5, 0.5, 0.75), "CT")
    assert [position[2] for position in series.positions] == [-4, -1.5, 1, 3.5, 6]
    assert series.files[0] == str(folder / "IM1")
    stored = pelwave.read_series(folder.glob("IM*"), rescale=False, channels_first=True)
    assert_same(stored.volume.numpy(), VOLUME[:, None])
    assert stored.slopes.tolist() == [1, 2, 3, 4, 5]


def test_a_gap_is_named(folder):
    (folder / "IM3").unlink()
    with pytest.warns(pelwave.PelwaveWarning, match=r"2\.5 to 5 mm apart"):
        assert pelwave.read_series(folder).volume.shape == (4, 40, 56)


def test_one_of_several_series_is_picked(folder):
    ct_slice(VOLUME[0], SeriesInstanceUID="1.2.3").save_as(folder / "scout.dcm")
    with pytest.raises(pelwave.ArgumentError, match=r"several series.*1\.2\.3 \(1 slices\)"):
        pelwave.read_series(folder)
    assert_same(pelwave.read_series(folder, uid="1.2.3", rescale=False).volume.numpy(), VOLUME[:1])


def test_a_bad_slice_fails_alone(folder):
    (folder / "IM0").write_bytes((folder / "IM0").read_bytes().replace(b"\xff\x4f\xff\x51", b"\xff\x4f\xff\x00"))
    with pytest.raises(pelwave.Error, match="IM0"):
        pelwave.read_series(folder)
    with pytest.warns(pelwave.PelwaveWarning, match="IM0.*blank"):
        volume = pelwave.read_series(folder, rescale=False, partial=True).volume
    assert list(volume.failures) == [3]
    assert_same(volume.numpy(), VOLUME * np.int16([1, 1, 1, 0, 1])[:, None, None])


def test_a_slice_of_another_size_is_named(folder):
    ct_slice(VOLUME[0, :35].copy(), 8.5).save_as(folder / "odd.dcm")
    with pytest.raises(pelwave.ArgumentError, match=r"odd\.dcm.*56x35"):
        pelwave.read_series(folder)


def test_an_enhanced_file_places_its_frames_in_functional_groups(tmp_path):
    def group(sequence, **elements):
        outer, inner = pydicom.Dataset(), pydicom.Dataset()
        inner.update(elements)
        setattr(outer, sequence, [inner])
        return outer

    dataset = ct_slice(VOLUME, syntax=uid.ExplicitVRLittleEndian)
    dataset.SharedFunctionalGroupsSequence = [group("PixelValueTransformationSequence", RescaleIntercept=7)]
    dataset.PerFrameFunctionalGroupsSequence = [
        group("PlanePositionSequence", ImagePositionPatient=[0, 0, -3 * index]) for index in range(5)
    ]
    coded(dataset, uid.JPEG2000Lossless).save_as(tmp_path / "a.dcm")
    series = pelwave.read_series(tmp_path / "a.dcm", dtype=np.int32)
    assert (series.frames, series.spacing[0]) == ([4, 3, 2, 1, 0], 3)
    assert_same(series.volume.numpy(), VOLUME[::-1].astype(np.int32) + 7)


@pytest.mark.filterwarnings("ignore::pelwave.PelwaveWarning")
def test_a_real_volume_agrees_with_pylibjpeg(shared):
    path = shared / "data/images/medical/mr_volume_j2k.dcm"
    series = pelwave.read_series(path, rescale=False)
    assert_same(series.volume.numpy(), peer_pixels(path)[series.frames])
