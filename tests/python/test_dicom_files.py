"""DICOM files through the command, against pydicom with pylibjpeg, GDCM and dciodvfy."""

import json
import shutil
import struct

import numpy as np
import pelwave
import pydicom
import pytest
import tifffile
from peers import assert_same, scene
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate, encapsulate_extended, generate_frames, parse_basic_offsets
from studies import BUNDLED, colour_frames, ct_slice, peer_pixels, whole_slide

SLICE = scene((40, 56), np.int16)
FRAMES = scene((3, 45, 71, 3))
SYNTAXES = {"ht": uid.HTJ2KLossless, "mq": uid.JPEG2000Lossless, "none": uid.ExplicitVRLittleEndian}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydicom")


def other_elements(path):
    """All but those that say how the pixels are stored."""
    dataset = pydicom.dcmread(path)
    coding = ("PixelData", "PhotometricInterpretation", "PlanarConfiguration", "TransferSyntaxUID")
    elements = [*dataset.file_meta, *dataset.iterall()]
    return [
        (element.tag, len(element.value) if element.VR == "SQ" else element.value)
        for element in elements
        if element.keyword not in coding and element.tag.element != 0
    ]


def complaints(type_in, name):
    return {line for line in type_in(f"dciodvfy {name} || true").splitlines() if line.startswith("Error")}


@pytest.mark.parametrize(
    "name",
    [
        "CT_small.dcm",
        "MR_small_implicit.dcm",
        "MR_small_bigendian.dcm",
        "MR_small_padded.dcm",
        "MR_small_jp2klossless.dcm",
        "J2K_pixelrep_mismatch.dcm",
        "examples_jpeg2k.dcm",
        "examples_overlay.dcm",
        "examples_palette.dcm",
        "ExplVR_BigEnd.dcm",
        "SC_rgb_small_odd.dcm",
    ],
)
def test_a_file_goes_to_ht_and_back_with_its_samples_and_elements(tmp_path, type_in, name):
    shutil.copy(BUNDLED / name, tmp_path / "in.dcm")
    pixels, source = peer_pixels(BUNDLED / name), "in"
    for coder, syntax in SYNTAXES.items():
        type_in(f"pelwave transcode {source}.dcm {coder}.dcm --coder {coder} --verify")
        made, source = tmp_path / f"{coder}.dcm", coder
        assert pydicom.dcmread(made).file_meta.TransferSyntaxUID == syntax
        np.testing.assert_array_equal(peer_pixels(made), pixels)
        assert other_elements(made) == other_elements(BUNDLED / name)
        # This dciodvfy is older than HTJ2K.
        assert coder == "ht" or complaints(type_in, made) <= complaints(type_in, "in.dcm")
    type_in("gdcmconv --raw mq.dcm gdcm.dcm")
    np.testing.assert_array_equal(peer_pixels(tmp_path / "gdcm.dcm"), pixels)
    assert (tmp_path / "in.dcm").read_bytes() == (BUNDLED / name).read_bytes()


@pytest.mark.parametrize("is_implicit", [False, True])
def test_a_bare_dataset_becomes_a_file(tmp_path, type_in, is_implicit):
    dataset = ct_slice(SLICE, syntax=uid.ExplicitVRLittleEndian)
    pydicom.dcmwrite(tmp_path / "in", pydicom.Dataset(dict(dataset)), implicit_vr=is_implicit, little_endian=True)
    type_in("pelwave transcode in out.dcm --coder mq")
    assert_same(peer_pixels(tmp_path / "out.dcm"), SLICE)
    assert pydicom.dcmread(tmp_path / "out.dcm").file_meta.MediaStorageSOPInstanceUID == dataset.SOPInstanceUID


@pytest.mark.parametrize("name", ["CT_small.dcm", "MR_small_bigendian.dcm", "ExplVR_BigEnd.dcm", "examples_jpeg2k.dcm"])
def test_the_stored_samples_leave_as_pictures_or_codestreams(tmp_path, type_in, name):
    type_in(f"pelwave decode {BUNDLED / name} a.tif --unpacked && pelwave transcode {BUNDLED / name} a.jph")
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "a.tif"), peer_pixels(BUNDLED / name))
    np.testing.assert_array_equal(pelwave.decode(tmp_path / "a.jph"), peer_pixels(BUNDLED / name))


def test_a_sign_that_only_the_dataset_has(tmp_path, type_in):
    path = BUNDLED / "J2K_pixelrep_mismatch.dcm"
    type_in(f"pelwave decode {path} a.tif --unpacked")
    assert_same(tifffile.imread(tmp_path / "a.tif"), peer_pixels(path))
    assert "only the dataset says" in type_in(f"pelwave transcode {path} a.jph")


def test_lossy_frames_keep_their_samples_and_say_so(tmp_path, type_in):
    type_in(f"pelwave transcode {BUNDLED}/JPEG2000.dcm ht.dcm --verify && pelwave transcode ht.dcm mq.dcm --coder mq")
    for name, syntax in [("ht.dcm", uid.HTJ2K), ("mq.dcm", uid.JPEG2000)]:
        assert pydicom.dcmread(tmp_path / name).file_meta.TransferSyntaxUID == syntax
        assert_same(peer_pixels(tmp_path / name), peer_pixels(BUNDLED / "JPEG2000.dcm"))


@pytest.mark.parametrize("name", ["ct_head_j2k.dcm", "mr_volume_j2k.dcm"])
def test_real_studies(shared, tmp_path, type_in, name):
    path = shared / "data/images/medical" / name
    type_in(f"pelwave transcode {path} ht.dcm --verify")
    assert_same(peer_pixels(tmp_path / "ht.dcm"), peer_pixels(path))
    assert other_elements(tmp_path / "ht.dcm") == other_elements(path)


def test_subsampled_chroma_decodes_to_rgb(shared, tmp_path, type_in):
    folder = shared / "faults/pictures"
    type_in(f"pelwave decode {folder}/ycc422.dcm a.png --srgb")
    ours, wanted = (np.asarray(Image.open(path)) for path in (tmp_path / "a.png", folder / "ycc422.dcm.want.png"))
    np.testing.assert_allclose(ours, wanted, rtol=0, atol=2)


@pytest.mark.parametrize("table", ["basic", "none", "extended", "damaged"])
def test_frames_are_found_whatever_the_table(tmp_path, type_in, table):
    dataset = colour_frames(FRAMES, uid.JPEG2000Lossless)
    frames = list(generate_frames(dataset.PixelData, number_of_frames=3))
    dataset.PixelData = encapsulate(frames, fragments_per_frame=3, has_bot=table != "none")
    if table == "extended":
        dataset.PixelData, dataset.ExtendedOffsetTable, dataset.ExtendedOffsetTableLengths = encapsulate_extended(
            frames
        )
    if table == "damaged":
        dataset.PixelData = dataset.PixelData[:12] + struct.pack("<I", 1 << 30) + dataset.PixelData[16:]
    dataset.save_as(tmp_path / "in.dcm")
    said = type_in("pelwave transcode in.dcm ht.dcm && pelwave decode in.dcm f%d.png")
    assert ("Offset Table is damaged" in said) == (table == "damaged")
    assert_same(peer_pixels(tmp_path / "ht.dcm"), FRAMES)
    assert len(parse_basic_offsets(pydicom.dcmread(tmp_path / "ht.dcm").PixelData)) == 3
    assert_same(np.stack([Image.open(path) for path in sorted(tmp_path.glob("f*.png"))]), FRAMES)


def test_a_whole_slide_is_one_picture(tmp_path, type_in):
    picture = scene((150, 200, 3))
    whole_slide(picture, 64, uid.ExplicitVRLittleEndian).save_as(tmp_path / "in.dcm")
    type_in("pelwave transcode in.dcm ht.dcm --verify && pelwave decode ht.dcm a.tif --region 50,60,140,80")
    assert_same(peer_pixels(tmp_path / "ht.dcm"), peer_pixels(tmp_path / "in.dcm"))
    assert_same(tifffile.imread(tmp_path / "a.tif"), picture[60:140, 50:190])
    report = json.loads(type_in("pelwave info ht.dcm --json"))
    assert (report["width"], report["coder"], report["dicom"]["frames"]) == (200, "ht", 12)


def test_a_study_keeps_its_names_and_names_what_it_cannot_code(tmp_path, type_in):
    (tmp_path / "study/series").mkdir(parents=True)
    good = ["series/IM0001", "series/1.2.840.5", "series/b.DCM"]
    for name in good:
        ct_slice(SLICE).save_as(tmp_path / "study" / name)
    for name in ("MR_small_RLE.dcm", "JPEG-lossy.dcm", "MR_truncated.dcm", "rtplan.dcm"):
        shutil.copy(BUNDLED / name, tmp_path / "study")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.warns(pelwave.PelwaveWarning, match="rtplan.dcm: it has no Pixel Data"):
        report = pelwave.transcode_files(tmp_path / "study", tmp_path / "ht", recursive=True, verify=True)
    causes = {failure.input.rpartition("/")[2]: str(failure.error) for failure in report.failures}
    assert causes.keys() == {"MR_small_RLE.dcm", "JPEG-lossy.dcm", "MR_truncated.dcm"}
    assert "RLE (" in causes["MR_small_RLE.dcm"]
    assert "cut short" in causes["MR_truncated.dcm"]
    for name in good:
        assert_same(peer_pixels(tmp_path / "ht" / name), SLICE)
    assert (tmp_path / "ht/rtplan.dcm").read_bytes() == (BUNDLED / "rtplan.dcm").read_bytes()
    assert sum(path.is_file() for path in (tmp_path / "ht").rglob("*")) == 4
    type_in("pelwave transcode study/series study/series --force", 2)
    assert {path: path.read_bytes() for path in before} == before
    type_in("pelwave decode ht/series pictures --to tif")
    assert [tifffile.imread(path).tobytes() for path in (tmp_path / "pictures").iterdir()] == [SLICE.tobytes()] * 3


def test_a_failed_write_leaves_nothing(tmp_path, type_in):
    colour_frames(FRAMES, uid.JPEG2000Lossless).save_as(tmp_path / "in.dcm")
    assert "too large" in type_in("ulimit -f 8; pelwave decode in.dcm out.dcm", 1)
    assert [path.name for path in tmp_path.iterdir()] == ["in.dcm"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda content: content[:700], "cut short"),
        (lambda content: content[:-300], "cut short: its Pixel Data needs"),
        (lambda content: content[:-8] + b"\x10\x00\x10\x00\0\0\0\0", "(0010,0010) in place of an item"),
        (lambda content: content.replace(b"\x08\x00IS\x02\x003 ", b"\x08\x00IS\x02\x004 "), "states 4 frames"),
        (lambda content: content.replace(b"\xff\x4f\xff\x51", b"\xff\x4f\xff\x00", 1), "frame 0"),
    ],
)
def test_damage_is_named(tmp_path, type_in, damage, words):
    dataset = colour_frames(FRAMES, uid.JPEG2000Lossless)
    dataset.pop("DataSetTrailingPadding", None)
    dataset.save_as(tmp_path / "in.dcm")
    (tmp_path / "in.dcm").write_bytes(damage((tmp_path / "in.dcm").read_bytes()))
    assert words in type_in("pelwave transcode in.dcm out.dcm", 1)
    assert not (tmp_path / "out.dcm").exists()


def test_a_value_longer_than_its_file_gets_no_memory(tmp_path, type_in):
    ct_slice(SLICE, ICCProfile=b"abcd").save_as(tmp_path / "in.dcm")
    content = (tmp_path / "in.dcm").read_bytes()
    (tmp_path / "in.dcm").write_bytes(content.replace(b"\4\0\0\0abcd", struct.pack("<I", 4_000_000_000) + b"abcd"))
    assert "cut short" in type_in("ulimit -v 2000000; pelwave info in.dcm", 1)


def test_stray_high_bits_are_not_dropped(tmp_path, type_in):
    """Old files keep overlays above Bits Stored."""
    ct_slice(SLICE, syntax=uid.ExplicitVRLittleEndian, BitsStored=12, HighBit=11).save_as(tmp_path / "in.dcm")
    assert "outside the 12-bit range" in type_in("pelwave transcode in.dcm out.dcm", 1)
