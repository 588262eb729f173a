import subprocess
from pathlib import Path

import numpy as np
import pelwave
import pelwave.dicom
import pydicom
import pytest
from peers import assert_same, psnr, scene
from PIL import Image, Jpeg2KImagePlugin
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels import pixel_array

pelwave.dicom.register()
BUNDLED = Path(pydicom.__file__).parent / "data" / "test_files"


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
        assert_same(pixel_array(series, decoding_plugin="pelwave"), np.asarray(Image.open(tmp_path / "a.png")))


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
    assert_same(series.pixel_array, frames)
    assert_same(pixel_array(series, index=2), frames[2])


def test_ybr_comes_as_rgb():
    frames = scene((2, 45, 70, 3))
    exact = dataset(frames, uid.HTJ2KLossless, "YBR_RCT", 8)
    exact.PlanarConfiguration = 1
    assert_same(exact.pixel_array, frames)
    lossy = dataset(frames, uid.HTJ2K, "YBR_ICT", 8, psnr=40)
    lossy.decompress()
    assert lossy.PhotometricInterpretation == "RGB"
    assert psnr(lossy.pixel_array, frames) >= 40


def test_a_frame_of_another_size_is_refused():
    series = dataset(scene((2, 45, 70)), uid.HTJ2KLossless, "MONOCHROME2", 8)
    series.Rows, series.Columns = 70, 45
    with pytest.raises(RuntimeError, match=r"\(45, 70, 1\), but the dataset's are \(70, 45, 1\)"):
        pixel_array(series)
