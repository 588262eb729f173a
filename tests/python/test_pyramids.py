"""The tiled TIFFs that pelwave writes, as tifffile, libvips, OpenSlide and GDAL read them."""

import itertools
import json

import numpy as np
import openslide
import pelwave
import pytest
import tifffile
from peers import assert_same, psnr, scene

PICTURE = scene((301, 410, 3))


def halved(picture):
    padded = np.pad(picture, [(0, side % 2) for side in picture.shape[:2]] + [(0, 0)] * (picture.ndim - 2), "edge")
    return sum(padded[y::2, x::2].astype(float) for y in (0, 1) for x in (0, 1)) / 4


def levels_in(path):
    with tifffile.TiffFile(path) as file:
        return [level.asarray() for level in file.series[0].levels]


def assert_pyramid(levels, picture, count):
    assert len(levels) == count
    assert_same(levels[0], picture)
    for large, small in itertools.pairwise(levels):
        np.testing.assert_allclose(small, halved(large), rtol=1e-6, atol=0.51)


@pytest.mark.parametrize("coder", ["mq", "ht"])
@pytest.mark.parametrize("picture", [PICTURE, scene((150, 257), np.uint16), scene((70, 200, 4))], ids=np.shape)
def test_tifffile_and_libvips_open_a_pyramid(tmp_path, type_in, picture, coder):
    tifffile.imwrite(tmp_path / "in.tif", picture)
    type_in(f"pelwave encode in.tif a.tif --tile 64x64 --coder {coder} && vips copy a.tif back.tif")
    levels = levels_in(tmp_path / "a.tif")
    assert_pyramid(levels, picture, 3 if picture.shape[1] == 200 else 4)
    back = tifffile.imread(tmp_path / "back.tif")
    # OpenSlide adds alpha.
    assert_same(back[..., :3] if picture is PICTURE else back, picture)
    assert_same(pelwave.decode(tmp_path / "a.tif", reduce=2), levels[2])


def test_libvips_refuses_deep_rgb_and_shows_no_false_colours(tmp_path, type_in):
    picture = scene((100, 90, 3), np.uint16)
    tifffile.imwrite(tmp_path / "in.tif", picture)
    type_in("pelwave encode in.tif a.tif --tile 64x64 && ! vips copy a.tif[fail_on=error] back.tif")
    assert_pyramid(levels_in(tmp_path / "a.tif"), picture, 2)


def test_openslide_opens_an_svs(tmp_path):
    tifffile.imwrite(tmp_path / "in.tif", PICTURE, resolution=(40000, 40000), resolutionunit="centimeter")
    pelwave.encode_files(tmp_path / "in.tif", tmp_path / "a.svs", tile=(128, 128), psnr=40)
    with openslide.OpenSlide(tmp_path / "a.svs") as slide:
        assert slide.level_dimensions == ((410, 301), (205, 151), (103, 76))
        assert psnr(np.asarray(slide.associated_images["thumbnail"])[..., :3], halved(halved(PICTURE))) > 50
        assert float(slide.properties["openslide.mpp-x"]) == 0.25
        assert 38 < psnr(np.asarray(slide.read_region((0, 0), 0, (410, 301)))[..., :3], PICTURE) < 45
        assert psnr(np.asarray(slide.read_region((0, 0), 1, (205, 151)))[..., :3], halved(PICTURE)) > 38


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("grey.tif a.svs", 1, "SVS holds 8-bit RGB"),
        ("grey.tif a.tif --tile 100x100", 2, "multiples of 16"),
        ("grey.tif a.tif --bytes 1000", 2, "--bpp caps each tile"),
    ],
)
def test_what_a_pyramid_cannot_be(tmp_path, type_in, line, status, words):
    tifffile.imwrite(tmp_path / "grey.tif", PICTURE[..., 0])
    assert words in type_in(f"pelwave encode {line}", status)
    assert [path.name for path in tmp_path.iterdir()] == ["grey.tif"]


@pytest.mark.parametrize("picture", [scene((1100, 700), np.int16), scene((600, 1030, 3))], ids=np.shape)
def test_gdal_takes_a_cloud_optimised_geotiff(tmp_path, type_in, picture):
    tifffile.imwrite(tmp_path / "in.tif", picture)
    type_in("gdal_translate -q -of JP2OpenJPEG -co REVERSIBLE=YES -co QUALITY=100 "
            "-a_srs EPSG:32633 -a_ullr 500000 6000000 507000 5989000 in.tif in.jp2")  # fmt: skip
    type_in("pelwave decode in.jp2 a.tif --cog && gdal_translate -q a.tif back.tif")
    verdict = type_in("/usr/bin/python3 -m osgeo_utils.samples.validate_cloud_optimized_geotiff --full-check=yes a.tif")
    assert "is a valid cloud optimized GeoTIFF" in verdict
    assert "warning" not in verdict.lower()
    ours, theirs = (json.loads(type_in(f"gdalinfo -json {name}")) for name in ("a.tif", "in.jp2"))
    assert ours["metadata"]["IMAGE_STRUCTURE"]["LAYOUT"] == "COG"
    assert (ours["geoTransform"], ours["coordinateSystem"]) == (theirs["geoTransform"], theirs["coordinateSystem"])
    assert_same(tifffile.imread(tmp_path / "back.tif"), picture)
    assert_pyramid(levels_in(tmp_path / "a.tif"), picture, 3)


def test_floats_go_into_a_cloud_optimised_geotiff(tmp_path):
    picture = scene((520, 90), np.uint16).astype(np.float32) / 7
    pelwave.save(tmp_path / "a.jph", picture)
    pelwave.decode_files(tmp_path / "a.jph", tmp_path / "a.tif", cog=True)
    assert_pyramid(levels_in(tmp_path / "a.tif"), picture, 2)
    with pytest.raises(pelwave.ArgumentError, match=r"for \.tif"):
        pelwave.decode_files(tmp_path / "a.jph", tmp_path / "a.exr", cog=True)
