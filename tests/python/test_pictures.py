"""Picture files and field analysis."""

import numpy as np
import pelwave
import pytest
import tifffile
from peers import assert_same, scene
from PIL import Image


def test_picture_files_go_both_ways_with_pillow(rgb, tmp_path):
    Image.fromarray(rgb).save(tmp_path / "a.png", dpi=(254, 254))
    picture = pelwave.read_picture(tmp_path / "a.png")
    assert_same(picture.pixels, rgb)
    assert (picture.bits, picture.pages, picture.metadata.resolution) == (8, 1, (10000, 10000))
    pelwave.write_picture(tmp_path / "a.tif", pelwave.upload(rgb), metadata=picture.metadata)
    with Image.open(tmp_path / "a.tif") as image:
        assert_same(np.asarray(image), rgb)
        assert image.info["dpi"] == pytest.approx((254, 254))


def test_pages_depths_and_errors(tmp_path):
    stack = scene((5, 20, 30), np.uint16, bits=12)
    tifffile.imwrite(tmp_path / "a.tif", stack, metadata=None)
    assert_same(pelwave.read_picture((tmp_path / "a.tif").read_bytes(), 3).pixels, stack[3])
    pelwave.write_picture(tmp_path / "a.pgm", stack[0], bits=12)
    assert b"4095" in (tmp_path / "a.pgm").read_bytes()[:20]
    with pytest.raises(pelwave.UnsupportedError, match=r"a\.png"):
        pelwave.write_picture(tmp_path / "a.png", np.float32(stack[0]))
    with pytest.raises(FileNotFoundError):
        pelwave.read_picture(tmp_path / "absent.png")


def test_files_are_converted(rgb, tmp_path):
    Image.fromarray(rgb).save(tmp_path / "a.png")
    report = pelwave.convert_files(tmp_path, tmp_path / "out", to="ppm", crop=(1, 2, 30, 20), format="rgb16")
    assert_same(pelwave.read_picture(report.outputs[0]).pixels, rgb[2:22, 1:31] * np.uint16(257))


@pytest.mark.parametrize(("lead", "verdict"), [(0, "progressive"), (3, "tff"), (-3, "bff")])
def test_a_pan_is_classified(lead, verdict):
    wide = scene((96, 400))

    def frame(start):
        woven = wide[:, start : start + 128].copy()
        woven[1::2] = wide[1::2, start + lead : start + lead + 128]
        return woven

    report = pelwave.classify_fields(frame(10 + 6 * index) for index in range(30))
    assert (report.clip.verdict, len(report.frames), report.ranges[-1][0].stop) == (verdict, 30, 30)


def test_field_differences():
    frame = scene((32, 48))
    difference = np.abs(frame[::2].astype(int) - frame[1::2])
    assert_same(pelwave.field_difference(frame), difference.astype(np.uint8))
    assert_same(pelwave.field_block_sums(frame), difference.reshape(2, 8, 3, 16).sum((1, 3), np.uint32))
    assert pelwave.field_totals(frame) == [difference.sum()]
    combed = pelwave.draw_combing(np.uint8([[0] * 8, [200] * 8] * 4))
    assert combed[3, 3, 0] > 2 * combed[3, 3, 1]
