"""Debian's own programs, unchanged, on OpenJPEG and on the stand-in for it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pelwave
import pytest
import tifffile
from peers import assert_same, psnr, scene
from PIL import Image

FOLDER = Path(pelwave.__file__).parents[2] / "openjp2"
PICTURE = scene((600, 700, 3))
PILLOW = "/usr/bin/python3 -c 'from PIL import Image; {}'"


@pytest.fixture
def on_both(tmp_path):
    """Runs a line of bash in the folders real and ours. Inputs lie above them."""
    if not (FOLDER / "libopenjp2.so.7").exists():
        (pytest.fail if "CI" in os.environ else pytest.skip)("missing: the stand-in, which needs openjpeg.h")
    Image.fromarray(PICTURE).save(tmp_path / "in.png")

    def run(line, variable="LD_LIBRARY_PATH", status=0):
        for name in ("real", "ours"):
            (tmp_path / name).mkdir(exist_ok=True)
            environment = {"PATH": "/usr/bin:/bin", "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": f"{tmp_path}/{name}/loaded"}
            if name == "ours":
                environment[variable] = str(FOLDER / "libopenjp2.so.7" if variable == "LD_PRELOAD" else FOLDER)
            done = subprocess.run(
                ["bash", "-c", line], cwd=tmp_path / name, env=environment, capture_output=True, timeout=120
            )
            assert done.returncode == status, done.stderr.decode()
            loaded = "".join(log.read_text() for log in (tmp_path / name).glob("loaded.*"))
            assert (f"calling init: {FOLDER}/libopenjp2" in loaded) == (name == "ours")

    return run


def both_pictures(folder, name):
    return [np.asarray(Image.open(folder / side / name)).astype(int) for side in ("real", "ours")]


READERS = {
    "opj": "opj_decompress -i ../a.jp2 -o out.png",
    "opj area": "opj_decompress -i ../a.jp2 -o out.png -d 100,90,420,333 -r 1 -threads 2",
    "opj tile": "opj_decompress -i ../a.jp2 -o out.png -t 0 -l 1",
    "gdal": "gdal_translate -q -of PNG ../a.jp2 out.png",
    "gdal overview": "gdal_translate -q -of PNG -srcwin 64 64 512 512 -outsize 25% 25% ../a.jp2 out.png",
    "pillow": PILLOW.format('Image.open("../a.jp2").save("out.png")'),
    "pillow reduced": PILLOW.format('i = Image.open("../a.jp2"); i.reduce = 2; i.load(); i.save("out.png")'),
    "vips": "vips copy ../a.jp2 out.png",
    "vips page": "vips copy '../a.jp2[page=1]' out.png",
    "imagemagick": "convert ../a.jp2 out.png",
    "poppler": "pdfimages -png ../a.pdf out && mv out-000.png out.png",
}


def pdf_with(jp2):
    """Poppler finds the objects without a table of them."""
    picture = b"<</Subtype/Image/Width 700/Height 600/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/JPXDecode"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 1 1]/Resources<</XObject<</A 4 0 R>>>>/Contents 5 0 R>>",
        picture + b"/Length %d>>stream\n%b\nendstream" % (len(jp2), jp2),
        b"<</Length 5>>stream\n/A Do\nendstream",
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.5\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n"


@pytest.mark.parametrize("lossy", [False, True], ids=["lossless tiles", "lossy"])
@pytest.mark.parametrize("reader", READERS)
def test_programs_read_the_same_picture(tmp_path, on_both, reader, lossy):
    options = {"irreversible": True, "quality_layers": [40, 10]} if lossy else {"tile_size": (256, 256)}
    Image.fromarray(PICTURE).save(tmp_path / "a.jp2", mct=1, **options)
    (tmp_path / "a.pdf").write_bytes(pdf_with((tmp_path / "a.jp2").read_bytes()))
    on_both(READERS[reader], "LD_PRELOAD" if lossy else "LD_LIBRARY_PATH")
    real, ours = both_pictures(tmp_path, "out.png")
    assert real.shape == ours.shape
    assert real.std() > 10
    assert np.abs(real - ours).max() <= lossy


GDAL_WRITES = "gdal_translate -q -of JP2OpenJPEG ../in.png a.jp2"
LOSSLESS_WRITERS = {
    "opj": "opj_compress -i ../in.png -o a.jp2 -t 256,200 -p RPCL -c [128,128] -PLT",
    "gdal": f"{GDAL_WRITES} -co REVERSIBLE=YES -co QUALITY=100 -co BLOCKXSIZE=256",
    "pillow": PILLOW.format('Image.open("../in.png").save("a.jp2", tile_size=(128, 128))'),
    "vips": "vips jp2ksave ../in.png a.jp2 --lossless",
    "imagemagick": "convert ../in.png a.jp2",
}
LOSSY_WRITERS = {
    "opj": "opj_compress -i ../in.png -o a.jp2 -I -q 30,42",
    "gdal": f"{GDAL_WRITES} -co QUALITY=5,20 -co YCBCR420=YES",
    "pillow": PILLOW.format('Image.open("../in.png").save("a.jp2", quality_layers=[20], irreversible=True)'),
    "vips": "vips jp2ksave ../in.png a.jp2 --Q 40",
    "imagemagick": "convert ../in.png -define jp2:rate=20 a.jp2",
}


@pytest.mark.parametrize("writer", LOSSLESS_WRITERS)
def test_programs_write_lossless_files(tmp_path, on_both, writer):
    on_both(LOSSLESS_WRITERS[writer])
    assert_same(np.asarray(Image.open(tmp_path / "ours/a.jp2")), PICTURE)
    assert (tmp_path / "ours/a.jp2").stat().st_size < 1.005 * (tmp_path / "real/a.jp2").stat().st_size


@pytest.mark.parametrize("writer", LOSSY_WRITERS)
def test_programs_write_lossy_files_as_good_and_as_small(tmp_path, on_both, writer):
    on_both(LOSSY_WRITERS[writer])
    real, ours = both_pictures(tmp_path, "a.jp2")
    assert psnr(ours, PICTURE) > psnr(real, PICTURE) - 0.3
    assert (tmp_path / "ours/a.jp2").stat().st_size < 1.03 * (tmp_path / "real/a.jp2").stat().st_size


def test_openslide_reads_a_slide(tmp_path, type_in, on_both):
    type_in("pelwave encode in.png a.svs --coder mq")
    on_both("openslide-write-png ../a.svs 100 50 0 500 400 out.png")
    for picture in both_pictures(tmp_path, "out.png"):
        assert_same(picture[..., :3], PICTURE[50:450, 100:600].astype(int))


def test_gdcm_decodes_and_encodes_a_signed_ct(tmp_path, shared, on_both):
    medical = shared / "data/images/medical"
    (tmp_path / "ct.dcm").write_bytes((medical / "ct_head_j2k.dcm").read_bytes())
    on_both("gdcmconv --raw ../ct.dcm raw.dcm && gdcmconv --j2k raw.dcm again.dcm")
    on_both("gdcmconv --raw ../ours/again.dcm back.dcm")
    for path in [*tmp_path.glob("*/raw.dcm"), *tmp_path.glob("*/back.dcm")]:
        assert (medical / "ct_head_512x512_s16le.raw").read_bytes() in path.read_bytes()


def test_gdal_keeps_sixteen_bits_in_many_bands(tmp_path, on_both):
    bands = scene((300, 300, 6), np.int16)
    tifffile.imwrite(tmp_path / "in.tif", bands, photometric="minisblack", planarconfig="contig")
    on_both("gdal_translate -q -of JP2OpenJPEG ../in.tif a.jp2 -co REVERSIBLE=YES -co QUALITY=100")
    on_both("gdal_translate -q ../ours/a.jp2 back.tif")
    for side in ("real", "ours"):
        assert_same(tifffile.imread(tmp_path / side / "back.tif"), bands)


def test_opj_dump_describes_a_file_and_a_truncated_one_fails(tmp_path, on_both):
    Image.fromarray(PICTURE).save(tmp_path / "a.j2k", tile_size=(256, 256))
    on_both("opj_dump -i ../a.j2k > dump")
    assert "tiles: 3x3 of 256x256" in (tmp_path / "ours/dump").read_text()
    on_both("head -c 200000 ../a.j2k > cut.j2k && opj_decompress -i cut.j2k -o out.png", status=1)
    on_both("opj_decompress -allow-partial -i cut.j2k -o out.png")
    real, ours = both_pictures(tmp_path, "out.png")
    assert_same(ours[:256, :256], real[:256, :256])
