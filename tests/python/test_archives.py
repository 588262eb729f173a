"""What archives keep beside the samples: comments, XML, resolution, DPX headers, and the tags of TIFF."""

import struct

import numpy as np
import pelwave
import pytest
import tifffile
from peers import scene
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

DOCUMENT = "<?xml version='1.0' encoding='UTF-8'?>\n<record title='Æsop &amp; co'/>\n"


def test_comments_xml_and_resolution(type_in, tmp_path):
    pelwave.write_picture(tmp_path / "a.png", scene())
    (tmp_path / "a.xml").write_text(DOCUMENT)
    type_in("pelwave encode a.png a.jp2 --comment 'Shelf 4, box 2' --comment second --xml a.xml --dpi 400")
    info = pelwave.info(tmp_path / "a.jp2")
    assert info.comments == ["Shelf 4, box 2", "second"]
    assert [box.text for box in info.boxes if box.type == "xml "] == [DOCUMENT]
    content = (tmp_path / "a.jp2").read_bytes()
    for kind in (b"resc", b"resd"):
        above, below, _, _, exponent, _ = struct.unpack_from(">4H2b", content, content.index(kind) + 4)
        assert above / below * 10**exponent * 0.0254 == pytest.approx(400)
    assert b"\xff\x64\0\x0a\0\1second" in content

    (tmp_path / "bad.xml").write_text("<open>")
    assert "not well-formed" in type_in("pelwave encode a.png b.jp2 --xml bad.xml", status=2)
    assert "XML needs boxes" in type_in("pelwave encode a.png b.j2c --xml a.xml", status=2)
    assert pelwave.info(pelwave.encode(scene(), comments="one")).comments == ["one"]


def scanned_dpx(random, order, bits, packing, components, has_clean_padding):
    """With a header full of fields, user data, and a trailer."""
    width, height, offset = 37, 9, 2048 + 300
    samples = width * components
    sample_bits = bits if packing == 0 else 32 / 3 if bits == 10 else 16
    row_bytes = 4 * int(np.ceil(round(samples * sample_bits, 6) / 32))
    frame = bytes(row_bytes * height) if has_clean_padding else random.bytes(row_bytes * height)
    header = bytearray(random.bytes(offset))
    struct.pack_into(order + "II8sI", header, 0, 0x53445058, offset, b"V2.0", offset + len(frame) + 17)
    struct.pack_into(order + "HHIII", header, 768, 0, 1, width, height, 0)
    descriptor = {1: 6, 3: 50, 4: 51}[components]
    struct.pack_into(order + "4BHHII", header, 800, descriptor, 1, 1, bits, packing, 0, offset, 0)
    return bytes(header) + frame + random.bytes(17)


@pytest.mark.parametrize("extension", ["jph", "jp2"])
def test_a_dpx_sequence_comes_back_byte_for_byte(type_in, tmp_path, extension):
    random = np.random.default_rng(0)
    depths = [(8, 0), (10, 0), (10, 1), (10, 2), (12, 0), (12, 1), (12, 2), (16, 0)]
    kinds = [(order, *depth, components) for order in "<>" for depth in depths for components in (1, 3, 4)]
    (tmp_path / "scan").mkdir()
    for number, kind in enumerate(kinds):
        # Bits above a 12-bit sample would put it out of its range.
        is_clean = number % 5 == 0 or kind[1:3] == (12, 2)
        (tmp_path / f"scan/{number:03}.dpx").write_bytes(scanned_dpx(random, *kind, is_clean))
    assert "not carried" not in type_in(f"pelwave encode scan/ kept/ --to {extension}")
    assert "warning" not in type_in("pelwave decode kept/ back/ --to dpx")
    type_in("diff -r scan back")
    type_in("pelwave transcode kept/ other/ && pelwave decode other/ again/ --to dpx && diff -r scan again")

    for lossy in (f"decode kept/007.{extension} a.dpx --reduce 1", "encode scan/007.dpx a.j2c"):
        assert "not carried over: " in type_in(f"pelwave {lossy}")


def test_the_archive_profile_keeps_a_dpx_header_too(type_in, tmp_path):
    (tmp_path / "scan.dpx").write_bytes(scanned_dpx(np.random.default_rng(1), ">", 10, 1, 3, False))
    type_in("pelwave encode scan.dpx kept.jp2 --profile archive && pelwave decode kept.jp2 back.dpx")
    type_in("cmp scan.dpx back.dpx")


def described_tiff(path):
    exif = Image.Exif()
    exif.update(
        {ExifTags.Base.Artist: "A scanner", ExifTags.Base.ImageDescription: "Folio", ExifTags.Base.Make: "Acme"}
    )
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ExposureTime: IFDRational(1, 60), ExifTags.Base.LensModel: "50 mm"}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    Image.fromarray(scene((40, 40))).save(path, exif=exif.tobytes())


def description_of(path):
    with Image.open(path) as image:
        exif = image.getexif()
        camera, gps = exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)
        return [exif.get(tag) for tag in (270, 271, 315)], dict(camera), dict(gps)


@pytest.mark.parametrize("middle", ["a.jp2", "pyramid.tif"])
def test_the_tags_of_a_tiff_and_its_exif_are_kept(type_in, tmp_path, middle):
    described_tiff(tmp_path / "a.tif")
    expected = description_of(tmp_path / "a.tif")
    assert all(expected[0]) and expected[1] and expected[2]
    assert "warning" not in type_in(f"pelwave encode a.tif {middle}")
    for output in ("b.tif", "b.jpg", "cog.tif --cog"):
        assert "warning" not in type_in(f"pelwave decode {middle} {output}")
        assert description_of(tmp_path / output.split()[0]) == expected


def test_big_endian_tags_are_kept_but_not_those_of_a_layout(type_in, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", scene(), byteorder=">", datetime="2020:01:02 03:04:05", bigtiff=True)
    assert "warning" not in type_in("pelwave encode a.tif a.jph && pelwave decode a.jph b.tif")
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        assert file.pages[0].tags["DateTime"].value == "2020:01:02 03:04:05"
        assert "ImageDescription" not in file.pages[0].tags
