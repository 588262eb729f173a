"""MXF tracks, against FFmpeg, MediaInfo and bmx."""

import hashlib
import json
from fractions import Fraction

import mxfuse
import numpy as np
import pelwave
import pytest

PLANES_OF_SAMPLES = "b830a333f1df4e1553b38b7f878738d9"


def film(size="320x180", rate=24, frames=3, pixels="yuv422p10le"):
    """The start of a command that draws a clip."""
    return f"ffmpeg -v error -f lavfi -i testsrc2=s={size}:r={rate} -frames:v {frames} -pix_fmt {pixels} -strict -1"


def probed(type_in, name):
    return json.loads(type_in(f"ffprobe -v quiet -count_packets -show_streams -of json {name}"))["streams"][0]


def media_info(type_in, name):
    general, video, *_ = json.loads(type_in(f"mediainfo --Output=JSON {name}"))["media"]["track"]
    assert "IsTruncated" not in general.get("extra", {})
    return general, video


def frames_by_bmx(path):
    with path.open("rb") as file:
        clip = mxfuse.open_mxf(file)
        return clip.edit_rate, [bytes(package.frames[0].data) for package in clip.read(clip.duration)]


def frames_by_pelwave(type_in, tmp_path, name):
    type_in(f"pelwave transcode {name} taken/ --to {'jhc' if 'ht' in name else 'j2c'}")
    return [path.read_bytes() for path in sorted((tmp_path / "taken").iterdir())]


def test_a_film_becomes_a_dcp_track_and_plays_again(type_in, tmp_path):
    printed = type_in(f"{film()} -f yuv4mpegpipe - | pelwave encode - reel.mxf --profile dci-2k --input-colour rec709")
    assert "warning" not in printed
    assert "of 1197916 allowed" in printed

    stream = probed(type_in, "reel.mxf")
    assert (stream["width"], stream["height"], stream["pix_fmt"]) == (1998, 1080, "xyz12le")
    assert (stream["r_frame_rate"], stream["nb_read_packets"]) == ("24/1", "3")
    general, video = media_info(type_in, "reel.mxf")
    assert (general["Format_Profile"], general["Format_Settings"]) == ("OP-Atom", "Closed / Complete")
    assert (video["Format_Profile"], video["FrameCount"]) == ("D-Cinema 2k", "3")
    assert frames_by_bmx(tmp_path / "reel.mxf") == ((24, 1), frames_by_pelwave(type_in, tmp_path, "reel.mxf"))
    assert pelwave.Track(tmp_path / "reel.mxf").check_profile() == ("dci-2k", [])

    # A player must take the Y4M's range and matrix as they are meant.
    to_rgb = "-frames:v 1 -f rawvideo -pix_fmt rgb24"
    type_in(f"pelwave decode reel.mxf - --srgb --to y4m --frame-range 0 | ffmpeg -v error -i - {to_rgb} ours.raw")
    type_in("pelwave decode reel.mxf theirs.raw --srgb --interleaved --frame-range 0")
    ours, theirs = (np.fromfile(tmp_path / name, np.uint8).astype(int) for name in ("ours.raw", "theirs.raw"))
    assert np.abs(ours - theirs).max() <= 2


@pytest.mark.parametrize(
    ("name", "flags", "profile"),
    [
        ("plain.mxf", "", ""),
        ("imf.mxf", "--profile imf-2k-lossless", "imf-2k-lossless"),
        ("ht.mxf", "--profile imf-ht-lossless", "imf-ht-lossless"),
    ],
)
def test_lossless_tracks_are_read_by_others(type_in, tmp_path, name, flags, profile):
    type_in(f"{film(rate='30000/1001')} film.y4m && ffmpeg -v error -i film.y4m -f rawvideo film.raw")
    assert "warning" not in type_in(f"pelwave encode film.y4m {name} {flags} --input-colour rec709")
    assert pelwave.Track(tmp_path / name).check_profile() == (profile, [])

    stream = probed(type_in, name)
    assert (stream["r_frame_rate"], stream["nb_read_packets"]) == ("30000/1001", "3")
    assert (stream["color_range"], stream["color_space"], stream["color_primaries"]) == ("tv", "bt709", "bt709")
    general, video = media_info(type_in, name)
    assert (general["Format_Profile"], general["Format_Settings"]) == ("OP-1a", "Closed / Complete")
    assert (video["ChromaSubsampling"], video["BitDepth"], video["FrameCount"]) == ("4:2:2", "10", "3")
    assert frames_by_bmx(tmp_path / name) == ((30000, 1001), frames_by_pelwave(type_in, tmp_path, name))
    # FFmpeg knows HTJ2K only from version 6.1 on.
    type_in(f"pelwave decode {name} back.raw" if "ht" in name else f"ffmpeg -v error -i {name} -f rawvideo back.raw")
    type_in("cmp film.raw back.raw")


def test_a_long_track_has_partitions_and_a_piped_one_its_length_at_the_end(type_in, tmp_path):
    type_in(f"{film('16x16', rate=2, frames=250)} film.y4m")
    encode = "pelwave encode film.y4m --input-colour rec709 --levels 1"
    type_in(f"{encode} file.mxf && {encode} - --to mxf | cat >piped.mxf")
    expected = ((2, 1), frames_by_pelwave(type_in, tmp_path, "file.mxf"))
    assert len(expected[1]) == 250
    for name in ("file.mxf", "piped.mxf"):
        assert frames_by_bmx(tmp_path / name) == expected
        assert probed(type_in, name)["nb_read_packets"] == "250"
        type_in(f"pelwave transcode {name} one.j2c --frame-range 241")
        assert (tmp_path / "one.j2c").read_bytes() == expected[1][241]


def test_lossy_ht_keeps_one_main_header(type_in, tmp_path):
    fading = "-vf fade=in:0:3 film.y4m"
    type_in(f"{film(frames=4)} {fading}")
    assert "warning" not in type_in(
        "pelwave encode film.y4m ht.mxf --profile imf-ht --bytes 9000 --input-colour rec709"
    )
    _, frames = frames_by_bmx(tmp_path / "ht.mxf")
    assert len({frame[: frame.index(b"\xff\x55")] for frame in frames}) == 1
    assert all(8700 < len(frame) <= 9000 for frame in frames[2:])
    assert pelwave.Track(tmp_path / "ht.mxf").check_profile() == ("imf-ht", [])


def test_a_part_1_imf_track_becomes_ht(type_in, tmp_path):
    type_in(f"{film(pixels='yuv422p12le')} film.y4m")
    type_in("pelwave encode film.y4m old.mxf --profile imf-2k-lossless --input-colour rec2020-pq")
    assert "warning" not in type_in("pelwave transcode old.mxf ht.mxf --verify")
    assert pelwave.Track(tmp_path / "ht.mxf").check_profile() == ("imf-ht-lossless", [])
    assert probed(type_in, "ht.mxf")["color_transfer"] == "smpte2084"
    type_in("pelwave decode old.mxf old.y4m && pelwave decode ht.mxf new.y4m && cmp old.y4m new.y4m")


@pytest.mark.parametrize("name", ["imf-part1.mxf", "imf-ht.mxf"])
def test_tracks_of_asdcplib(shared, name):
    track = pelwave.Track(shared / "data/formats/mxf" / name)
    assert (len(track), track.rate, track.interlacing) == (3, Fraction(24), "progressive")
    assert track[-1].header.metadata.colour == pelwave.ColourDescription.named("rec709", ycbcr=True)
    planes = [pelwave.run_request(pelwave.Request(frame, components=c)).get() for frame in track for c in range(3)]
    assert hashlib.md5(b"".join(plane.tobytes() for plane in planes)).hexdigest() == PLANES_OF_SAMPLES


def test_a_dcp_of_asdcplib_is_unwrapped_and_wrapped_again(shared, type_in, tmp_path):
    original = shared / "data/formats/mxf/dcp-2k.mxf"
    assert pelwave.Track(original).asset_id == "a2d566df-1168-4fdc-adc4-027e9b2098a3"
    type_in(f"pelwave transcode {original} f%d.j2c && pelwave transcode f%d.j2c again.mxf --fps 24")
    assert frames_by_bmx(tmp_path / "again.mxf") == frames_by_bmx(original)
    assert pelwave.Track(tmp_path / "again.mxf").check_profile() == ("dci-2k", [])


def test_a_track_of_ffmpeg_with_sound(type_in, tmp_path):
    sources = "-f lavfi -i testsrc2=s=64x48:r=25 -f lavfi -i sine=r=48000"
    type_in(f"ffmpeg -v error {sources} -t 1 -pix_fmt yuv422p -c:v libopenjpeg -c:a pcm_s24le both.mxf")
    type_in("ffmpeg -v error -i both.mxf -f rawvideo - | tail -c $((5 * 64 * 48 * 2)) >theirs.raw")
    assert "its sound and other tracks are passed over" in type_in("pelwave decode both.mxf a.raw --frame-range 20-")
    type_in("cmp a.raw theirs.raw")

    type_in(f"ffmpeg -v error {sources} -t 0.2 -c:v mpeg2video -c:a pcm_s24le other.mxf")
    assert "not JPEG 2000" in type_in("pelwave decode other.mxf a.y4m", status=1)


def test_a_truncated_track(shared, tmp_path):
    path = tmp_path / "cut.mxf"
    path.write_bytes((shared / "data/formats/mxf/imf-ht.mxf").read_bytes()[:120000])
    with pytest.raises(pelwave.CutShortError, match="its whole frames are 2 of 3"):
        pelwave.Track(path)
    with pytest.warns(pelwave.PelwaveWarning, match="cut short"):
        assert len(pelwave.Track(path, partial=True)[:]) == 2
    report = pelwave.decode_files(path, tmp_path / "frames.y4m", frame_range=(1, None))
    assert (report.frames, len(report.failures)) == (1, 1)
