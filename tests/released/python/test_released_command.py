import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

COMMANDS = ["encode", "decode", "transcode", "info", "compare", "convert", "tune", "fields", "devices", "bench", "demo"]
LIMITS = ["samples", "tiles", "components", "resolutions", "precincts", "blocks", "packets", "boxes", "box-depth"]
COMMON_FLAGS = ["--memory", "512M", "--quiet", "--json", *(f"--max-{name}=1000" for name in LIMITS)]
FAILED_WORK, BAD_USAGE = 1, 2


def listed_flags():
    """The lists of arguments to try, by the command that they follow."""
    commands = {}
    for line in Path(__file__).with_name("flags.txt").read_text().splitlines():
        if line.startswith("["):
            flags = commands[line.strip("[]")] = []
        elif line.startswith("--"):
            *first, last = line.split()
            flags += [[*first, value] for value in last.split("|")]
    return commands


@pytest.mark.parametrize(("start", "flags"), listed_flags().items(), ids=listed_flags())
def test_every_flag_is_accepted(command, start, flags):
    words = start.split()
    lines = [words + more for more in [[], COMMON_FLAGS, *flags]] + [COMMON_FLAGS + words]
    results = {" ".join(line): command(*line) for line in lines}
    assert {line: done.stderr for line, done in results.items() if done.returncode != FAILED_WORK} == {}
    assert command(*words, "--no-such-flag").returncode == BAD_USAGE


def test_devices_help_and_version(command):
    for device in ("0", "all"):
        assert json.loads(command("--device", device, "devices", *COMMON_FLAGS).stdout)
    assert command("--version").stdout.startswith("pelwave ")
    for line in [["-h"], ["--help"], *([name, flag] for name in COMMANDS for flag in ("-h", "--help"))]:
        done = command(*line)
        assert done.returncode == 0 and done.stdout, line


@pytest.mark.parametrize("name", ["geo.jp2", "geo.jph"])
def test_stored_geotiff_tags_reach_a_tiff(command, files, tmp_path, rgb, name):
    done = command("decode", files / name, "out.tif", "--quiet")
    assert (done.returncode, done.stderr) == (0, "")
    with PIL.Image.open(tmp_path / "out.tif") as tiff:
        assert np.array_equal(tiff, rgb)
        assert {tag: value for tag, value in tiff.tag_v2.items() if tag > 33000} == {
            33550: (30, 20, 0),
            33922: (0, 0, 0, 500000, 4100000, 0),
            34735: (1, 1, 0, 3, 1024, 0, 1, 1, 1026, 34737, 13, 0, 3072, 0, 1, 32633),
            34737: "UTM zone 33N|",
            42113: "255",
        }


def test_stored_video_tags_reach_a_clip(command, files, tmp_path, rgb):
    done = command("decode", files / "video.jph", "out.y4m", "--quiet")
    assert (done.returncode, done.stderr) == (0, "")
    header = b"YUV4MPEG2 W32 H24 F30000:1001 It A10:11 C420mpeg2 XCOLORRANGE=LIMITED\nFRAME\n"
    planes = rgb[..., 0], rgb[:12, :16, 1], rgb[:12, :16, 2]
    assert (tmp_path / "out.y4m").read_bytes() == header + b"".join(plane.tobytes() for plane in planes)
