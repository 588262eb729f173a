import io

import numpy as np
import pelwave
import pelwave.pillow
import pytest
from peers import CountingFile, assert_same, openjpeg_decode, openjpeg_encode, openjpeg_image, psnr, scene, with_palette
from PIL import Image, ImageCms, ImageFile, UnidentifiedImageError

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


def assert_as_pillow(coded, reduce=0):
    ours, theirs = Image.open(io.BytesIO(coded)), openjpeg_image(bytes(coded))
    assert (ours.mode, ours.size, ours.codec) == (theirs.mode, theirs.size, theirs.codec)
    assert theirs.info.items() <= ours.info.items()
    ours.reduce = reduce
    ours.load()
    assert_same(np.asarray(ours), openjpeg_decode(bytes(coded), reduce))
    return ours


@pytest.mark.parametrize("container", ["bare", "jp2"])
@pytest.mark.parametrize("shape", [(45, 70), (45, 70, 2), (45, 70, 3), (45, 70, 4)])
@pytest.mark.parametrize(
    ("dtype", "bits"), [(np.int16, 12), (np.uint16, 9), (np.uint16, 16), (np.int8, 8), (np.uint8, 5), (np.uint32, 20)]
)
def test_depths_are_scaled_and_rounded_as_pillow_does(container, shape, dtype, bits):
    # Pillow wraps the brightest values round.
    picture = (scene(shape, dtype, bits) * 0.99).astype(dtype)
    assert_as_pillow(pelwave.encode(picture, bits=bits, coder="mq", container=container))


def test_white_stays_white():
    coded = pelwave.encode(np.full((4, 4, 3), 65535, np.uint16))
    assert Image.open(io.BytesIO(coded)).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("array", [scene((9, 9), np.int32), scene((9, 9)).astype(np.float32) / 3])
def test_modes_that_pillows_own_lacks_come_back(array):
    assert_same(np.asarray(Image.open(io.BytesIO(saved(Image.fromarray(array), "HTJ2K")))), array)


@pytest.mark.parametrize("container", ["bare", "jp2"])
def test_subsampled_chroma_is_converted_as_pillow_does(container):
    planes = [scene((48, 64)), scene((24, 32), seed=1), scene((24, 32), seed=2)]
    assert_as_pillow(pelwave.encode_planes(planes, coder="mq", container=container))


def test_ycbcr_is_converted_as_pillow_does(rgb):
    assert_as_pillow(saved(Image.fromarray(rgb).convert("YCbCr"), "JPEG2000"))


def test_premultiplied_alpha_opens_as_rgba():
    image = Image.fromarray(scene((45, 70, 4))).convert("RGBa")
    opened = assert_as_pillow(saved(image, "JPEG2000"))
    assert opened.info["premultiplied_alpha"] and opened.tobytes() == image.tobytes()
    assert Image.open(io.BytesIO(saved(opened, "PNG"))).mode == "RGBA"


@pytest.mark.parametrize(("mode", "shape"), [("P", (45, 70)), ("PA", (45, 70, 2))])
def test_a_palette_stays_one(mode, shape):
    samples, colours = scene(shape), np.random.default_rng(3).integers(0, 256, (256, 3), np.uint8)
    # Pillow's own plug-in would drop this, and shift all later colours.
    colours[7] = colours[3]
    opened = assert_as_pillow(with_palette(openjpeg_encode(samples), colours, mode == "PA"))
    assert opened.mode == mode
    assert_same(np.asarray(opened.convert("RGB")), colours[np.atleast_3d(samples)[..., 0]])


def test_opening_reads_only_headers():
    noise = np.random.default_rng(1).integers(0, 256, (1536, 1536), np.uint8)
    file = CountingFile(pelwave.encode(noise, container="jph", tile=(128, 128)))
    opened = Image.open(file)
    assert opened.size == noise.shape and file.bytes_read < noise.size / 16
    assert_same(np.asarray(opened), noise)


def test_the_open_file_is_read_and_not_its_name(tmp_path, rgb, jp2):
    (path := tmp_path / "a.jp2").write_bytes(jp2)
    with Image.open(path) as opened:
        path.unlink()
        opened.reduce = 1
        opened.load()
        assert_same(np.asarray(opened), openjpeg_decode(jp2, reduce=1))


def test_the_parser_takes_pieces(rgb, jp2):
    parser = ImageFile.Parser()
    for start in range(0, len(jp2), 100):
        parser.feed(jp2[start : start + 100])
    assert_same(np.asarray(parser.close()), rgb)


def test_layers_are_heeded(rgb):
    coded = openjpeg_encode(rgb, quality_layers=[20, 0])
    opened = Image.open(io.BytesIO(coded))
    opened.layers = 1
    assert_same(np.asarray(opened), pelwave.decode(coded, layers=1))
    assert (np.asarray(opened) != rgb).any()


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


def test_bad_files_fail_where_pillows_do(jp2):
    with pytest.raises(UnidentifiedImageError):
        Image.open(io.BytesIO(jp2[:12] + bytes([0, 0, 0, 3]) + jp2[16:]))
    for length in (jp2.index(b"jp2c") - 4, len(jp2) - 500):
        opened = Image.open(io.BytesIO(jp2[:length]))
        assert opened.size == (70, 45)
        with pytest.raises(OSError, match="cut|ends|truncated"):
            opened.load()


def test_truncated_files_load_on_request(rgb, jp2, monkeypatch):
    with pytest.raises(OSError, match="LOAD_TRUNCATED_IMAGES"):
        Image.open(io.BytesIO(jp2[:-500])).load()
    opened = Image.open(io.BytesIO(jp2[:-500]))
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    with pytest.warns(pelwave.PelwaveWarning):
        assert psnr(np.asarray(opened), rgb) > 30
    with pytest.warns(pelwave.PelwaveWarning, match="blank"):
        assert not np.asarray(Image.open(io.BytesIO(jp2[: jp2.index(b"jp2c") - 4]))).any()
