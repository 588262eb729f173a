import functools
import subprocess

import numpy as np
import pelwave
import pelwave.dicom
import pydicom
import pytest
from peers import assert_same, psnr, scene
from PIL import Image, Jpeg2KImagePlugin
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels import convert_color_space, iter_pixels
from studies import BUNDLED

pelwave.dicom.register()
# Unless one is named, pydicom hides a plug-in's failure by trying the next.
pixel_array = functools.partial(pydicom.pixels.pixel_array, decoding_plugin="pelwave")


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("MR_small_jp2klossless.dcm", 0),
        ("J2K_pixelrep_mismatch.dcm", 0),
        ("examples_jpeg2k.dcm", 0),
        ("SC_rgb_gdcm_KY.dcm", 1),
        ("JPEG2000.dcm", 1),
        ("693_J2KI.dcm", 1),
    ],
)
def test_bundled_files_agree_with_openjpeg(monkeypatch, name, tolerance):
    monkeypatch.setitem(Image.OPEN, "JPEG2000", (Jpeg2KImagePlugin.Jpeg2KImageFile, Jpeg2KImagePlugin._accept))
    ours, theirs = (pixel_array(BUNDLED / name, decoding_plugin=plugin) for plugin in ("pelwave", "pillow"))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, strict=True)


def test_a_boxed_frame_with_miscounted_tile_parts(tmp_path):
    """Pillow refuses this file, and OpenJPEG's command does not."""
    series = pydicom.dcmread(BUNDLED / "GDCMJ2K_TextGBR.dcm")
    (tmp_path / "a.jp2").write_bytes(get_frame(series.PixelData, 0, number_of_frames=1))
    subprocess.run(["opj_decompress", "-quiet", "-i", "a.jp2", "-o", "a.png"], cwd=tmp_path, check=True)
    with pytest.warns(pelwave.PelwaveWarning, match="tile-parts"):
        assert_same(pixel_array(series), np.asarray(Image.open(tmp_path / "a.png")))


def dataset(frames, syntax, photometric, bits, **options):
    result = pydicom.Dataset()
    result.file_meta = pydicom.dataset.FileMetaDataset()
    result.set_pixel_data(frames, "RGB" if frames.ndim == 4 else photometric, bits)
    result.PhotometricInterpretation = photometric
    result.file_meta.TransferSyntaxUID = syntax
    result.PixelData = encapsulate([bytes(coded) for coded in pelwave.encode_batch(frames, bits=bits, **options)])
    return result


@pytest.mark.parametrize(
    ("syntax", "profile"), [(uid.HTJ2KLossless, "dicom-lossless"), (uid.HTJ2KLosslessRPCL, "dicom-rpcl")]
)
def test_signed_ht_frames(syntax, profile):
    frames = scene((3, 45, 70), np.int16, bits=12)
    series = dataset(frames, syntax, "MONOCHROME2", 12, profile=profile)
    assert_same(pixel_array(series), frames)
    assert_same(pixel_array(series, index=2), frames[2])


def test_ybr_comes_as_rgb():
    frames = scene((2, 45, 70, 3))
    exact = dataset(frames, uid.HTJ2KLossless, "YBR_RCT", 8)
    exact.PlanarConfiguration = 1
    assert_same(pixel_array(exact), frames)
    lossy = dataset(frames, uid.HTJ2K, "YBR_ICT", 8, psnr=40)
    lossy.decompress()
    assert lossy.PhotometricInterpretation == "RGB"
    assert psnr(pixel_array(lossy), frames) >= 40


def test_a_frame_of_another_size_is_refused():
    series = dataset(scene((2, 45, 70)), uid.HTJ2KLossless, "MONOCHROME2", 8)
    series.Rows, series.Columns = 70, 45
    with pytest.raises(RuntimeError, match=r"\(45, 70, 1\), but the dataset's are \(70, 45, 1\)"):
        pixel_array(series)


def with_frames(series, *frames):
    series.PixelData = encapsulate([bytes(frame) for frame in frames])
    return series


def test_each_way_of_reading_gives_rgb():
    frames = scene((3, 45, 70, 3))
    series = dataset(frames, uid.JPEG2000Lossless, "YBR_RCT", 8, coder="mq")
    assert_same(pixel_array(series), frames)
    assert_same(pixel_array(series, index=1), frames[1])
    assert_same(np.array(list(iter_pixels(series, decoding_plugin="pelwave"))), frames)
    buffer, described = pydicom.pixels.get_decoder(uid.JPEG2000Lossless).as_buffer(series, decoding_plugin="pelwave")
    # pydicom 3.1 describes each frame.
    described = described.get(0, described)
    assert (bytes(buffer), described["photometric_interpretation"]) == (frames.tobytes(), "RGB")


def test_single_bits():
    frames = scene((3, 45, 70), bits=1)
    series = dataset(frames, uid.HTJ2KLossless, "MONOCHROME2", 1)
    series.BitsAllocated = 1
    assert_same(pixel_array(series), frames)
    assert_same(pixel_array(series, index=2), frames[2])


@pytest.mark.parametrize("rows", [1, 2])
def test_subsampled_chroma(rows):
    ybr = scene((45, 71, 3))
    planes = [ybr[..., 0], ybr[::rows, ::2, 1], ybr[::rows, ::2, 2]]
    ybr = np.dstack([planes[0], *(plane.repeat(rows, 0).repeat(2, 1)[:45, :71] for plane in planes[1:])])
    series = dataset(np.array([ybr] * 2), uid.HTJ2KLossless, "YBR_FULL_422", 8)
    with_frames(series, *[pelwave.encode_planes(planes)] * 2)
    rgb = convert_color_space(ybr, "YBR_FULL", "RGB")
    assert_same(pixel_array(series)[1], rgb)
    assert_same(pixel_array(series, raw=True)[1], ybr)
    series.PhotometricInterpretation = "YBR_ICT"
    with pytest.warns(pelwave.PelwaveWarning, match="subsampled"):
        assert_same(pixel_array(series)[1], rgb)


def test_endings_follow_the_policy():
    frames = scene((2, 45, 70))
    series = dataset(frames, uid.HTJ2KLossless, "MONOCHROME2", 8)
    # One of these has an odd length, and is padded.
    whole = [bytes(pelwave.encode(frames[0], comment=comment)) for comment in ("a", "ab")]
    assert_same(pixel_array(with_frames(series, *whole)), frames[[0, 0]])
    for coded in whole:
        with pytest.warns(pelwave.PelwaveWarning):
            assert_same(pixel_array(with_frames(series, coded[:-2], coded))[0], frames[0])
    with_frames(series, whole[0][:-300], whole[0])
    with pytest.raises(RuntimeError, match="partial"):
        pixel_array(series)
    with pytest.warns(pelwave.PelwaveWarning):
        assert psnr(pixel_array(series, partial=True)[0], frames[0]) > 25


def test_pelwave_goes_first(monkeypatch):
    frames = []
    monkeypatch.setattr(pelwave.dicom, "decode", lambda *given, **options: frames.append(1) or pelwave.decode(*given))
    pydicom.pixels.pixel_array(BUNDLED / "MR_small_jp2klossless.dcm")
    assert frames == [1]


@pytest.mark.parametrize("syntax", [uid.JPEG2000Lossless, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL])
@pytest.mark.parametrize("name", ["CT_small.dcm", "examples_rgb_color.dcm", "examples_overlay.dcm"])
def test_compress_is_lossless_for_pylibjpeg(name, syntax):
    original = pydicom.dcmread(BUNDLED / name)
    pixels = original.pixel_array
    original.compress(syntax, encoding_plugin="pelwave")
    assert pelwave.info(get_frame(original.PixelData, 0)).coder == ("mq" if syntax == uid.JPEG2000Lossless else "ht")
    assert_same(pixel_array(original, decoding_plugin="pylibjpeg"), pixels)


@pytest.mark.parametrize(("syntax", "prefix"), [(uid.JPEG2000, "j2k"), (uid.HTJ2K, "htj2k")])
def test_compress_keeps_to_a_ratio_or_a_psnr(syntax, prefix):
    def compressed(target, value):
        result = pydicom.dcmread(BUNDLED / "examples_rgb_color.dcm")
        result.compress(syntax, encoding_plugin="pelwave", **{f"{prefix}_{target}": [value]})
        return result

    pixels = pydicom.dcmread(BUNDLED / "examples_rgb_color.dcm").pixel_array
    assert 10 <= pixels.size / len(get_frame(compressed("cr", 10).PixelData, 0)) < 11
    assert 39.5 < psnr(pixel_array(compressed("psnr", 40), decoding_plugin="pylibjpeg"), pixels) < 42
