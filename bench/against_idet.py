#!/usr/bin/env python3
"""Counts the frames that `pelwave fields` and FFmpeg's idet get right, and prints Markdown.

Needs ffmpeg and the test data. Fails if a clip's verdict is wrong, or if idet has more frames of a clip right.
idet has no names for pulldown and shifted fields, so there any answer but "undetermined" counts as right for it,
unless it calls a combed frame progressive. Of its single-frame and multi-frame answers, the better counts.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FRAMES = 20
GARDEN, AERIAL, MOBILE = "flower_garden_480x320_tff.y4m", "aerial_352x288_bff.y4m", "mobile_352x288_progressive.y4m"
# The filter that makes each kind from progressive frames.
KINDS = {
    "progressive": "null",
    "tff": "tinterlace=interleave_top",
    "bff": "tinterlace=interleave_bottom",
    "telecine": "telecine=top:23",
    "field-shifted": "phase=t,trim=start_frame=1",
}
MPEG2 = ["-c:v", "mpeg2video", "-q:v", "6", "-flags", "+ildct+ilme"]
H264 = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "26"]


@dataclass
class Clip:
    group: str
    verdict: str
    source: list[str]
    filters: str
    codec: list[str] | None = None
    # For a mixed clip, the kind of each run of FRAMES frames.
    parts: list[str] | None = None


def pan(across: float, down: float, width: int = 352, height: int = 288, fine: int = 4) -> str:
    """Moves by so many pixels a picture, in steps of 1/fine."""
    window = f"{fine * width}:{fine * height}:{fine * across}*n:{fine * down}*n"
    whole = f"{round(2.2 * fine * width)}:{round(1.8 * fine * height)}"
    return f"scale={whole},format=gray,loop=-1:1,crop={window},scale={width}:{height}:flags=area"


def every_kind(group: str, source: list[str], motion: str, after: str = "null") -> Iterator[Clip]:
    for kind, filters in KINDS.items():
        codec = MPEG2 if "MPEG-2" in group else H264 if "H.264" in group else None
        yield Clip(group, kind, source, f"{motion},{filters},{after}", codec)


def stripes(group: str, source: list[str], pattern: str) -> Clip:
    return Clip(group, "progressive", source, f"{pan(2, 0.5)},geq='{pattern}':i=n")


def mixed(group: str, source: list[str], parts: list[str]) -> Clip:
    graph = f"{pan(1.5, 0.25)},split={len(parts)}" + "".join(f"[in{n}]" for n in range(len(parts)))
    for n, kind in enumerate(parts):
        cut = f"trim=start_frame={2 * FRAMES * n},{KINDS[kind]},trim=end_frame={FRAMES}"
        graph += f";[in{n}]{cut},setpts=N/25/TB,setsar=1[out{n}]"
    joined = "".join(f"[out{n}]" for n in range(len(parts))) + f"concat={len(parts)}"
    return Clip(group, "mixed", source, f"{graph};{joined}", parts=parts)


def photographs(images: Path) -> list[list[str]]:
    return [["-i", str(images / f"kodak/kodim{number:02}.png")] for number in (1, 3, 5, 15, 19, 23)]


def drawn(source: str) -> list[str]:
    return ["-f", "lavfi", "-i", source]


def tuning_clips(images: Path) -> Iterator[Clip]:
    """The classifier's rules and constants were chosen with these in view."""
    garden, aerial, mobile = (["-i", str(images / "video" / name)] for name in (GARDEN, AERIAL, MOBILE))
    wall, hats, bikes, girl, lighthouse, parrots = photographs(images)
    yield Clip("Flower Garden, as it is", "tff", garden, "null")
    yield Clip("Aerial, as it is", "bff", aerial, "null")
    yield from every_kind("Mobile and Calendar", mobile, "null")
    yield from every_kind("Flower Garden, deinterlaced first", garden, "yadif=1")
    yield from every_kind("kodim01, pan of 2 pixels", wall, pan(2, 0))
    yield from every_kind("kodim01, tilt of 1", wall, pan(0, 1))
    yield from every_kind("kodim03, pan of 3, H.264", hats, pan(3, 1))
    yield from every_kind("kodim05, drift of 0.25", bikes, pan(0.25, 0.25))
    yield from every_kind("kodim05, pan of 10", bikes, pan(10, 1))
    yield from every_kind("kodim15, drift of 0.5, noise", girl, pan(0.5, 0), "noise=c0s=12:c0f=t")
    yield from every_kind("kodim19, tilt of 2, MPEG-2", lighthouse, pan(0.25, 2))
    yield from every_kind("kodim19, HD, pan of 24", lighthouse, pan(24, 3, 1920, 1080, 1))
    yield from every_kind("kodim23, pan of 1, noise, MPEG-2", parrots, pan(1, 0.5), "noise=c0s=8:c0f=t")
    yield from every_kind("FFmpeg's testsrc2", drawn("testsrc2=640x360"), "null")
    yield from every_kind("FFmpeg's mandelbrot zoom", drawn("mandelbrot=352x288"), "format=gray")
    yield stripes("kodim23 under one-row stripes", parrots, "0.6*p(X,Y)+100*mod(Y,2)")
    yield stripes("kodim15 times one-row stripes", girl, "p(X,Y)*(0.5+0.5*mod(Y,2))")
    yield stripes("kodim19 with every other row black", lighthouse, "p(X,Y)*mod(Y,2)")
    yield stripes("kodim01 with a moving striped patch", wall, "if(between(X-3*N,50,200),255*mod(Y,2),p(X,Y))")
    yield stripes("kodim03 under rolling three-row stripes", hats, "0.7*p(X,Y)+70*eq(mod(Y+N,3),0)")
    yield stripes("kodim19 with rolling one-row stripes", lighthouse, "if(lt(X,176),255*mod(Y+N,2),p(X,Y))")
    yield mixed("kodim05, progressive + tff + progressive", bikes, ["progressive", "tff", "progressive"])
    yield mixed("kodim03, bff + telecine + tff", hats, ["bff", "telecine", "tff"])


def held_out_clips(images: Path) -> Iterator[Clip]:
    """Nothing was chosen on these. One that leads to a change moves to the others."""
    wall, hats, bikes, girl, lighthouse, parrots = photographs(images)
    room = ["-i", str(images / "hdr/hdr_room.png")]
    shoulder = ["-i", str(images / "medical/mr_shoulder_512x512_12bit.pgm")]
    mobile = ["-i", str(images / "video" / MOBILE)]
    looped = "format=gray,loop=-1:1,settb=1/25,setpts=N"
    shaking = f"{looped},crop=352:288:200+30*sin(n/3):100+12*sin(n/2)"
    crossing = f"{looped},split[a][b];[a]crop=640:480[back];[b]crop=48:48[thing];[back][thing]overlay=20+6*n:200"
    yield from every_kind("HDR room, 10 bits, pan of 1.5", room, pan(1.5, 0.75), "format=gray10le")
    yield from every_kind("MR shoulder, pan of 4", shoulder, pan(4, 2))
    yield from every_kind("Mobile and Calendar, backwards, H.264", mobile, "reverse")
    yield from every_kind("kodim01, turning, MPEG-2", wall, f"{looped},rotate=n/150:352:288")
    yield from every_kind("kodim15, shaking, H.264", girl, shaking)
    yield from every_kind("kodim05, a small patch moving, noise", bikes, crossing, "format=gray,noise=c0s=5:c0f=t")
    yield from every_kind("kodim23, tilt of 4, fading in", parrots, f"{pan(0, 4)},fade=in:0:30:c=gray,format=gray")
    yield from every_kind("FFmpeg's testsrc", drawn("testsrc=640x360"), "format=gray")
    yield stripes("kodim05 under two-row stripes", bikes, "0.5*p(X,Y)+120*lt(mod(Y,4),2)")
    yield stripes("kodim03 times slanting stripes", hats, "p(X,Y)*(0.65+0.35*sin(2.8*Y+0.2*X+N))")
    yield stripes("kodim19 with every other row inverted", lighthouse, "abs(255*mod(Y,2)-p(X,Y))")
    yield mixed("kodim23, tff + field-shifted + bff", parrots, ["tff", "field-shifted", "bff"])


def ffmpeg(*arguments: str | Path) -> str:
    command = ["ffmpeg", "-nostdin", "-y", "-v", "error", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def make(clip: Clip, path: Path) -> None:
    frames = FRAMES * len(clip.parts or [clip.verdict])
    source = [*clip.source, "-filter_complex", f"{clip.filters},settb=1/25,setpts=N", "-frames:v", str(frames)]
    source += ["-r", "25"]
    if clip.codec:
        coded = path.with_suffix(".mkv")
        ffmpeg(*source, "-pix_fmt", "yuv420p", *clip.codec, coded)
        source = ["-i", str(coded)]
    ffmpeg(*source, "-strict", "-1", path)


def is_right_for_idet(answer: str, kind: str, frame: int) -> bool:
    if kind == "telecine" and frame % 5 not in (2, 3):
        return answer != "undetermined"
    return answer in ("tff", "bff") if kind in ("telecine", "field-shifted") else answer == kind


def measure(clip: Clip, path: Path, pelwave: Path) -> tuple[int, int, int, str]:
    """The frames, those that pelwave and idet have right, and pelwave's verdict."""
    report = json.loads(subprocess.run([pelwave, "fields", path, "--json"], check=True, stdout=subprocess.PIPE).stdout)
    truth = [clip.parts[n // FRAMES] if clip.parts else clip.verdict for n in range(len(report["frames"]))]
    ours = sum(frame["verdict"] == kind for frame, kind in zip(report["frames"], truth, strict=True))
    log = ffmpeg("-i", path, "-vf", "idet,metadata=print:file=-", "-f", "null", "-")
    theirs = 0
    for mode in ("single", "multiple"):
        answers = zip(re.findall(rf"idet\.{mode}\.current_frame=(\w+)", log), truth, strict=True)
        theirs = max(theirs, sum(is_right_for_idet(answer, kind, n) for n, (answer, kind) in enumerate(answers)))
    return len(truth), ours, theirs, report["verdict"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build/pelwave")
    parser.add_argument("--images", type=Path, default=ROOT.parent / "shared/data/images")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the clips for the next run")
    options = parser.parse_args()
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for title, clips in (("tuning clips", tuning_clips), ("held-out clips", held_out_clips)):
            rows: dict[str, list[tuple[int, ...]]] = {}
            for clip in clips(options.images):
                path = folder / (re.sub(r"\W+", "_", f"{clip.group} {clip.verdict}") + ".y4m")
                if not path.exists():
                    make(clip, Path(scratch) / "new.y4m")
                    shutil.move(Path(scratch) / "new.y4m", path)
                frames, ours, theirs, verdict = measure(clip, path, options.pelwave)
                rows.setdefault(clip.group, []).append((1, verdict == clip.verdict, frames, ours, theirs))
                if verdict != clip.verdict or ours < theirs:
                    faults.append(f"{clip.group}, {clip.verdict}: called {verdict}; {ours} frames right, idet {theirs}")
            rows["**all**"] = [row for group in rows.values() for row in group]
            print(f"| {title} | clips | verdicts right | frames | pelwave right | idet right |\n|---{'|--:' * 5}|")
            for name, group in rows.items():
                print(f"| {name} | " + " | ".join(str(sum(column)) for column in zip(*group, strict=True)) + " |")
            print(flush=True)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
