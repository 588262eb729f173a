import io
import json
import tomllib
from pathlib import Path

import numpy as np
import pelwave
import pelwave.dicom
import pelwave.opencl
import pelwave.pillow
import pelwave.zarr
import PIL.Image
import PIL.ImageCms
import pydicom
import pyopencl
import pyopencl.array
import pytest
import zarr
from numpy.testing import assert_array_equal
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import pixel_array

ZARR_NAME = "pelwave.jpeg2000"


@pytest.mark.parametrize(("name", "coder"), [("a.jp2", "mq"), ("a.jph", "ht")])
def test_pillow_saves_and_opens(rgb, tmp_path, name, coder):
    pelwave.pillow.register()
    profile = PIL.ImageCms.ImageCmsProfile(PIL.ImageCms.createProfile("sRGB")).tobytes()
    exif = PIL.Image.Exif()
    exif[0x010F] = "maker"
    given = {"icc_profile": profile, "dpi": (254, 508), "exif": exif, "xmp": b"<x/>", "levels": 2}
    PIL.Image.fromarray(rgb).save(tmp_path / name, **given)
    header = pelwave.info(tmp_path / name)
    assert (header.coder, header.container, header.levels) == (coder, name[2:], 2)

    with PIL.Image.open(tmp_path / name) as image:
        assert isinstance(image, pelwave.pillow.Jpeg2000File) and (image.format, image.mode) == ("JPEG2000", "RGB")
        assert (image.info["icc_profile"], image.info["xmp"], image.getexif()[0x010F]) == (profile, b"<x/>", "maker")
        assert image.info["dpi"] == pytest.approx((254, 508))
        assert_array_equal(np.asarray(image), rgb, strict=True)
    with PIL.Image.open(tmp_path / name) as image:
        image.reduce, image.layers = 1, 1
        image.load()
        assert_array_equal(np.asarray(image), pelwave.decode(tmp_path / name, reduce=1))
    with PIL.Image.open(tmp_path / name) as image:
        image.draft(mode=None, size=(8, 6))
        assert image.size == (8, 6)


def test_pillow_takes_formats_by_name_and_refuses_its_own_options(grey):
    pelwave.pillow.register()
    image, file = PIL.Image.fromarray(grey), io.BytesIO()
    image.save(file, "HTJ2K", no_jp2=True)
    assert file.getvalue() == bytes(pelwave.encode(grey))
    assert_array_equal(np.asarray(PIL.Image.open(file)), grey, strict=True)
    with pytest.raises(pelwave.ArgumentError):
        image.save(io.BytesIO(), "JPEG2000", quality_layers=[10])


@pytest.mark.parametrize(
    "syntax", [uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K]
)
def test_pydicom_decodes(rgb, syntax):
    pelwave.dicom.register()
    assert pelwave.dicom.is_available(syntax=syntax) and not pelwave.dicom.is_available(uid.RLELossless)
    frames = np.array([rgb, 255 - rgb])
    series = pydicom.Dataset()
    series.file_meta = pydicom.dataset.FileMetaDataset()
    series.set_pixel_data(frames, "RGB", 8)
    series.PhotometricInterpretation = "YBR_RCT"
    series.file_meta.TransferSyntaxUID = syntax
    coder = "mq" if syntax in (uid.JPEG2000Lossless, uid.JPEG2000) else "ht"
    series.PixelData = encapsulate([bytes(coded) for coded in pelwave.encode_batch(frames, coder=coder)])
    assert_array_equal(pixel_array(series, decoding_plugin="pelwave"), frames, strict=True)


@pytest.fixture
def zarr_codec():
    """Registers it as the entry point of an installed package does."""
    project = tomllib.loads((Path(__file__).resolve().parents[3] / "pyproject.toml").read_text())["project"]
    assert project["entry-points"]["zarr.codecs"][ZARR_NAME] == "pelwave.zarr:Jpeg2000"
    zarr.registry.register_codec(ZARR_NAME, pelwave.zarr.Jpeg2000)
    return pelwave.zarr.Jpeg2000


def test_stored_zarr_arrays_open(zarr_codec, files, rgb):
    volume = (np.arange(360).reshape(3, 10, 12) * 37 % 4001 - 2000).astype(np.int16)
    assert_array_equal(zarr.open_array(files / "volume.zarr", mode="r")[:], volume, strict=True)
    assert_array_equal(zarr.open_array(files / "rgb.zarr", mode="r")[:], rgb, strict=True)


def test_zarr_arrays_are_written(zarr_codec, rgb, tmp_path):
    codec = zarr_codec(channels_last=True, coder="mq", levels=2)
    zarr.create_array(tmp_path, data=rgb, chunks=(16, 32, 3), serializer=codec, compressors=None)
    assert_array_equal(zarr.open_array(tmp_path)[:], rgb, strict=True)
    assert_array_equal(pelwave.decode(tmp_path / "c/0/0/0"), rgb[:16], strict=True)
    (stored,) = json.loads((tmp_path / "zarr.json").read_text())["codecs"]
    assert stored == codec.to_dict() and stored["name"] == pelwave.zarr.NAME == ZARR_NAME
    assert zarr_codec.from_dict(stored) == codec and not zarr_codec().channels_last


def test_pyopencl_shares_queues_and_memory(rgb):
    queue = pelwave.opencl.queue_of(device=pelwave.default_device())
    device = pelwave.opencl.adopt(queue=queue, pool_bytes=0)
    array = pyopencl.array.to_device(queue, np.zeros_like(rgb))
    image = pelwave.opencl.wrap(memory=array, device=device, format=pelwave.Format(np.uint8))
    pelwave.decode(pelwave.encode(rgb), out=image)
    assert_array_equal(array.get(), rgb)
    uploaded = pelwave.upload(255 - rgb, storage="buffer", device=device)
    assert_array_equal(pelwave.opencl.as_array(image=uploaded).get(), 255 - rgb, strict=True)

    if queue.device.image_support:
        rgba = np.dstack([rgb, rgb[..., 0]])
        texels = pyopencl.image_from_array(queue.context, rgba, 4)
        assert_array_equal(pelwave.opencl.wrap(texels, device).numpy(), rgba, strict=True)
