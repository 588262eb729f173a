"""JPEG 2000 tiles in TIFF, as tifffile and libvips write them and OpenSlide reads them."""

import json
import struct
import subprocess

import imagecodecs
import numpy as np
import openslide
import pelwave
import pytest
import tifffile
from peers import CountingFile, assert_same, scene
from PIL import Image

TILE = 48
PICTURE = scene((301, 410, 3))


def tiles_of(picture):
    padded = np.pad(picture, [(0, -side % TILE) for side in picture.shape[:2]] + [(0, 0)], "edge")
    return [
        padded[y : y + TILE, x : x + TILE].copy()
        for y in range(0, picture.shape[0], TILE)
        for x in range(0, picture.shape[1], TILE)
    ]


def rgb_tile(tile):
    return imagecodecs.jpeg2k_encode(tile, codecformat="j2k", reversible=True, resolutions=3)


def ycbcr_tile(tile, folder, step):
    y, cb, cr = np.moveaxis(np.asarray(Image.fromarray(tile).convert("YCbCr")), 2, 0)
    (folder / "tile.raw").write_bytes(y.tobytes() + cb[:, ::step].tobytes() + cr[:, ::step].tobytes())
    layout = f"{TILE},{TILE},3,8,u@1x1:{step}x1:{step}x1"
    command = ["opj_compress", "-i", "tile.raw", "-o", "tile.j2k", "-F", layout, "-n", "3", "-mct", "0"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "tile.j2k").read_bytes()


def write_svs(path, code_tile=rgb_tile, compression=33005):
    """As a scanner lays it out: the full size, a thumbnail, a level of a quarter, and the label."""
    options = {"photometric": "rgb", "metadata": None}
    with tifffile.TiffWriter(path) as file:
        for level in (PICTURE, PICTURE[:300:4, :408:4]):
            tiles = iter([code_tile(tile) for tile in tiles_of(level)])
            coding = {"tile": (TILE, TILE), "compression": compression, "shape": level.shape, "dtype": "u1"}
            file.write(tiles, description="Aperio Image Library\n|AppMag = 20|MPP = 0.5", **coding, **options)
            if level is PICTURE:
                file.write(PICTURE[::8, ::8], description="Aperio Image Library", **options)
        file.write(PICTURE[:40, :40], description="Aperio Image Library\nlabel 40x40", subfiletype=1, **options)
    return path


@pytest.fixture(scope="module")
def svs(tmp_path_factory):
    return write_svs(tmp_path_factory.mktemp("slide") / "a.svs")


def read(reader, **selection):
    return pelwave.run_request(pelwave.Request(reader, **selection)).get()


def openslide_region(path, level, x, y, width, height):
    with openslide.OpenSlide(path) as slide:
        return np.asarray(slide.read_region((x, y), level, (width, height)))[..., :3]


@pytest.mark.parametrize("step", [1, 2])
def test_ycbcr_tiles_agree_with_openslide(tmp_path, step):
    path = write_svs(tmp_path / "a.svs", lambda tile: ycbcr_tile(tile, tmp_path, step), 33003)
    reader = pelwave.open(path)
    for region in [(0, 0, 410, 301), (47, 33, 131, 70)]:
        ours, theirs = read(reader, region=region), openslide_region(path, 0, *region)
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1, strict=True)


def test_a_slide_has_the_levels_and_the_pixels_that_openslide_finds(svs):
    reader = pelwave.open(svs)
    with openslide.OpenSlide(svs) as slide:
        assert reader.header.pyramid == list(slide.level_dimensions) == [(410, 301), (102, 75)]
    assert (reader.header.file_format, reader.header.pages) == ("SVS", 1)
    assert reader.header.metadata.resolution == (2e6, 2e6)
    assert_same(pelwave.decode(svs), openslide_region(svs, 0, 0, 0, 410, 301))
    assert_same(read(reader, reduce=2), openslide_region(svs, 1, 0, 0, 102, 75))
    assert_same(read(reader.level(1), region=(40, 30, 20, 25)), PICTURE[:300:4, :408:4][30:55, 40:60])


def test_a_reduction_between_levels_comes_from_the_wavelet(svs):
    half = read(pelwave.open(svs), reduce=1, region=(TILE, TILE, TILE, TILE))
    tile = rgb_tile(PICTURE[TILE : 2 * TILE, TILE : 2 * TILE].copy())
    assert_same(half, pelwave.decode(tile, reduce=1))
    with pytest.raises(pelwave.ArgumentError, match="allow a reduction of 4, but not of 5"):
        read(pelwave.open(svs), reduce=5)


def test_patches_read_each_tile_once(svs):
    file = CountingFile(svs.read_bytes())
    reader = pelwave.open(file)
    corners = np.random.default_rng(1).integers(0, 230, (200, 2)).tolist()
    patches = pelwave.decode_tensor([pelwave.Request(reader, region=(x, y, 64, 64)) for x, y in corners])
    assert_same(patches.numpy(), np.stack([PICTURE[y : y + 64, x : x + 64] for x, y in corners]))
    assert file.bytes_read < 2 * svs.stat().st_size


@pytest.mark.parametrize(("planar", "dtype", "order"), [("contig", np.uint16, "<"), ("separate", np.uint8, ">")])
def test_ome_tiff_has_pages_with_pyramids(tmp_path, planar, dtype, order):
    stack = scene((2, 100, 130, 3), dtype)
    stored = stack if planar == "contig" else np.moveaxis(stack, 3, 1)
    small = stack[:, ::2, ::2] if planar == "contig" else stored[..., ::2, ::2]
    options = {"tile": (32, 48), "photometric": "rgb", "planarconfig": planar, "compression": "jpeg2000"}
    with tifffile.TiffWriter(tmp_path / "a.ome.tif", bigtiff=True, byteorder=order) as file:
        file.write(stored, subifds=1, compressionargs={"reversible": True}, **options)
        file.write(small, subfiletype=1, compressionargs={"reversible": True}, **options)
    reader = pelwave.open(tmp_path / "a.ome.tif")
    assert (reader.header.file_format, reader.header.pages) == ("OME-TIFF", 2)
    assert_same(read(reader.page(1), region=(20, 10, 100, 70)), stack[1, 10:80, 20:120])
    assert_same(read(reader.page(1), reduce=1), stack[1, ::2, ::2])
    assert_same(read(reader, components=[2]), stack[0, ..., 2])
    with pytest.raises(pelwave.ArgumentError, match="page"):
        reader.page(2)


def test_strips_of_signed_samples(tmp_path):
    picture = scene((100, 70), np.int16)
    tifffile.imwrite(tmp_path / "a.tif", picture, rowsperstrip=32, compression=34712, compressionargs={"level": 0})
    assert_same(pelwave.decode(tmp_path / "a.tif"), picture)


@pytest.mark.parametrize("options", ["--lossless", "--Q 60"])
def test_what_libvips_writes(tmp_path, type_in, options):
    Image.fromarray(PICTURE).save(tmp_path / "a.ppm")
    type_in(f"vips tiffsave a.ppm a.tif --tile --pyramid --compression jp2k {options}")
    type_in("vips copy a.tif theirs.ppm && pelwave decode a.tif ours.ppm")
    ours, theirs = (np.asarray(Image.open(tmp_path / name)) for name in ("ours.ppm", "theirs.ppm"))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=3)
    assert len(pelwave.info(tmp_path / "a.tif").pyramid) == 3


def test_a_file_that_users_have(shared, tmp_path, type_in):
    path = shared / "faults/pictures/jpeg2000-tiles.tif"
    type_in(f"vips copy {path} theirs.tif")
    np.testing.assert_allclose(
        pelwave.decode(path), tifffile.imread(tmp_path / "theirs.tif"), rtol=0, atol=3, strict=True
    )


def test_the_command_describes_and_decodes_a_slide(svs, tmp_path, type_in):
    report = json.loads(type_in(f"pelwave info {svs} --json"))
    assert (report["file_format"], report["pyramid"][1]) == ("SVS", {"width": 102, "height": 75})
    type_in(f"pelwave decode {svs} part.png --region 30,40,200,100 && pelwave decode {svs} all.tif")
    assert_same(np.asarray(Image.open(tmp_path / "part.png")), PICTURE[40:140, 30:230])
    assert_same(tifffile.imread(tmp_path / "all.tif"), PICTURE)
    assert "without decoding" in type_in(f"pelwave transcode {svs} a.jph", 1)
    assert "decode reads it" in type_in(f"pelwave encode {svs} a.jph", 1)


def changed(svs, tag, index, value):
    """With another value in a tag of the first directory."""
    content = bytearray(svs.read_bytes())
    with tifffile.TiffFile(svs) as file:
        entry = file.pages[0].tags[tag]
        size = entry.valuebytecount // entry.count
        content[entry.valueoffset + size * index : entry.valueoffset + size * (index + 1)] = value.to_bytes(
            size, "little"
        )
    return bytes(content)


@pytest.mark.parametrize(
    ("tag", "value", "words"),
    [("TileOffsets", 1 << 30, "cut short"), ("TileOffsets", 8, "not JPEG 2000"), ("TileByteCounts", 200, "cut short")],
)
@pytest.mark.parametrize("tile", [0, 10])
def test_a_bad_tile_fails_alone(svs, tag, value, words, tile):
    content = changed(svs, tag, tile, value)
    reader = pelwave.open(content)
    bad, good = pelwave.run_requests([pelwave.Request(reader, region=(x, 0, 96, 96)) for x in (0, 96)])
    assert f"tile {tile}: " in str(bad.error)
    assert words in str(bad.error)
    assert_same(good.get(), PICTURE[:96, 96:192])
    with pytest.warns(pelwave.PelwaveWarning):
        assert_same(pelwave.decode(content, partial=True)[96:], PICTURE[96:])


def test_an_absent_tile_is_black(svs):
    expected = PICTURE.copy()
    expected[:TILE, TILE : 2 * TILE] = 0
    assert_same(pelwave.decode(changed(svs, "TileByteCounts", 1, 0)), expected)


def test_damaged_tables_are_named(svs):
    with pytest.raises(pelwave.CorruptError, match="tables have 63 offsets"):
        pelwave.open(changed(svs, "ImageWidth", 0, 4000))
    with pytest.raises(pelwave.CorruptError, match="tiles of 0x48"):
        pelwave.open(changed(svs, "TileWidth", 0, 0))
    content = bytearray(svs.read_bytes())
    (first,) = struct.unpack_from("<I", content, 4)
    link = first + 2 + 12 * struct.unpack_from("<H", content, first)[0]
    for target, words in [(first, "comes twice"), (len(content) - 1, "cut short")]:
        struct.pack_into("<I", content, link, target)
        with pytest.raises(pelwave.Error, match=words):
            pelwave.open(bytes(content))
        with pytest.warns(pelwave.PelwaveWarning, match="later pages and levels are lost"):
            assert_same(pelwave.decode(bytes(content), partial=True), PICTURE)


def test_other_compressions_are_named(tmp_path):
    tifffile.imwrite(tmp_path / "a.svs", PICTURE, tile=(64, 64), compression="jpeg")
    with pytest.raises(pelwave.UnsupportedError, match="TIFF"):
        pelwave.open(tmp_path / "a.svs")
