import io

import numpy as np
import pelwave
import pelwave.pillow
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_encode, openjpeg_image, psnr, scene
from PIL import Image, ImageCms, ImageFile

pelwave.pillow.register()


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("mode", "array"),
    [("L", scene((45, 70))), ("I;16", scene((45, 70), np.uint16)), ("RGB", scene()), ("RGBA", scene((45, 70, 4)))],
)
def test_modes_agree_with_openjpeg(tmp_path, mode, array):
    opened = Image.open(io.BytesIO(openjpeg_encode(array)))
    assert (type(opened), opened.mode) == (pelwave.pillow.Jpeg2000File, mode)
    assert_same(np.asarray(opened), array)
    for name, coder in [("a.jph", "ht"), ("a.jp2", "mq")]:
        opened.save(tmp_path / name)
        assert pelwave.info(tmp_path / name).coder == coder
        assert_same(openjpeg_decode((tmp_path / name).read_bytes()), array)
        assert_same(np.asarray(Image.open(tmp_path / name)), array)


@pytest.mark.parametrize(("dtype", "bits"), [(np.int16, 12), (np.uint16, 12), (np.int16, 16), (np.uint8, 5)])
def test_depths_are_scaled_as_pillow_does(dtype, bits):
    coded = pelwave.encode(scene((45, 70), dtype, bits), bits=bits)
    assert_same(np.asarray(Image.open(io.BytesIO(coded))), openjpeg_decode(coded))


def test_options_and_metadata_are_saved(rgb):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif[0x010F] = "maker"
    content = saved(Image.fromarray(rgb), "HTJ2K", bytes=3000, icc_profile=profile, dpi=(300, 72), exif=exif)
    assert len(content) <= 3000
    assert psnr(openjpeg_decode(content), rgb) > 35
    opened = Image.open(io.BytesIO(content))
    assert (opened.info["icc_profile"], opened.getexif()[0x010F]) == (profile, "maker")
    assert opened.info["dpi"] + openjpeg_image(content).info["dpi"] == pytest.approx(2 * (300, 72))


def test_small_versions_are_decoded_small(rgb, jp2):
    reduced, drafted, thumbnail = (Image.open(io.BytesIO(jp2)) for _ in range(3))
    reduced.reduce = 1
    reduced.load()
    drafted.draft(None, (30, 20))
    for image in (reduced, drafted):
        assert_same(np.asarray(image), openjpeg_decode(jp2, reduce=1))
    thumbnail.thumbnail((14, 9))
    assert psnr(np.asarray(thumbnail), np.asarray(Image.fromarray(rgb).resize((14, 9)))) > 30


def test_bad_input_is_named(rgb, jp2, monkeypatch):
    with pytest.raises(pelwave.ArgumentError, match="quality_layers"):
        saved(Image.fromarray(rgb), "JPEG2000", quality_layers=[20])
    with pytest.raises(OSError, match="mode P"):
        saved(Image.fromarray(rgb).quantize(), "HTJ2K")
    with pytest.raises(OSError, match="cut|ends"):
        Image.open(io.BytesIO(jp2[:-500])).load()
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    with pytest.warns(pelwave.PelwaveWarning):
        assert psnr(np.asarray(Image.open(io.BytesIO(jp2[:-500]))), rgb) > 30
