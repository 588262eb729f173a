#!/usr/bin/env python3
"""Times the whole pelwave command on a clip of UHD frames against one OpenJPH process a core, and prints Markdown.

Needs OpenJPH's commands on PATH, NumPy, Pillow, and room for the clip four times over in a folder in memory.
Each program decodes what the other has encoded, and every frame must come back exactly.
"""

import argparse
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

ROOT = Path(__file__).resolve().parent.parent
CORES = len(os.sched_getaffinity(0))
WIDTH, HEIGHT = 3840, 2160


@dataclass
class Form:
    name: str
    extension: str
    header: bytes
    planes: list[bytes]
    pelwave_flags: list[str]
    openjph_flags: list[str]

    def frame(self, number: int) -> bytes:
        """The picture scrolls, so that no two frames are the same."""
        parts = [memoryview(self.header)]
        for plane in self.planes:
            cut = len(plane) // HEIGHT * (number % HEIGHT)
            parts += [memoryview(plane)[cut:], memoryview(plane)[:cut]]
        return b"".join(parts)


def make_forms(rgb: Any) -> list[Form]:
    red, green, blue = (rgb[:, :, channel] / 255 for channel in range(3))
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    chroma = [512 + 448 * (part[:, ::2] + part[:, 1::2]) for part in ((blue - luma) / 1.8556, (red - luma) / 1.5748)]
    video = [plane.round().astype("<u2").tobytes() for plane in (64 + 876 * luma, *chroma)]
    ours = f"--size {WIDTH}x{HEIGHT} --layout yuv422 --bits 10 --byte-order little"
    theirs = f"-dims {{{WIDTH},{HEIGHT}}} -num_comps 3 -signed false -bit_depth 10 -downsamp {{1,1}},{{2,1}},{{2,1}}"
    return [
        Form("RGB 8-bit PPM", ".ppm", f"P6\n{WIDTH} {HEIGHT}\n255\n".encode(), [rgb.tobytes()], [], []),
        Form("4:2:2 10-bit raw", ".yuv", b"", video, ours.split(), theirs.split()),
    ]


@dataclass
class Files:
    folder: Path
    extension: str

    def __getitem__(self, number: int) -> Path:
        return self.folder / f"f{number:05}{self.extension}"

    @property
    def pattern(self) -> str:
        return str(self.folder / f"f%05d{self.extension}")

    def empty(self) -> None:
        self.folder.mkdir(exist_ok=True)
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(Path.unlink, list(self.folder.iterdir())))


def print_row(cells: list[str], is_header: bool = False) -> None:
    print("| " + " | ".join(cells) + " |" + ("\n" + "|---" * len(cells) + "|" if is_header else ""), flush=True)


class Race:
    def __init__(self, options: argparse.Namespace) -> None:
        self.frames: int = options.frames
        self.repeats: int = options.repeats
        self.command = str(options.pelwave.resolve())
        self.device = ""

    def for_each_frame(self, work: Callable[[int], object]) -> list[object]:
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(work, range(self.frames)))

    def seconds(self, target: Files, work: Callable[[], object]) -> float:
        times = []
        for _ in range(self.repeats):
            target.empty()
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return min(times)

    def pelwave(self, *arguments: str | Path) -> None:
        output = subprocess.run([self.command, *arguments, "--json"], check=True, stdout=subprocess.PIPE).stdout
        self.device = json.loads(output)["device"]

    def openjph(self, program: str, source: Files, target: Files, flags: list[str]) -> float:
        def run(n: int) -> None:
            subprocess.run([program, "-i", source[n], "-o", target[n], *flags], check=True, stdout=subprocess.DEVNULL)

        return self.seconds(target, lambda: self.for_each_frame(run))

    def files_alone(self, source: Files, like: Files, target: Files) -> float:
        """Reads every input and writes as many bytes as its output has, with no codec between."""
        sizes = [like[n].stat().st_size for n in range(self.frames)]
        room = max(*sizes, *(source[n].stat().st_size for n in range(self.frames)))
        own = threading.local()

        def move(n: int) -> None:
            if not hasattr(own, "memory"):
                own.memory = memoryview(bytearray(room))
            with source[n].open("rb") as reader, target[n].open("wb") as writer:
                reader.readinto(own.memory)
                writer.write(own.memory[: sizes[n]])

        return self.seconds(target, lambda: self.for_each_frame(move))

    def check_same(self, who: str, first: Files, second: Files) -> None:
        if any(self.for_each_frame(lambda n: subprocess.call(["cmp", first[n], second[n]]))):
            sys.exit(f"{who} did not give the frames back")

    def row(self, case: str, ours: float, theirs: float, files: float, start_up: float) -> None:
        rates = [f"{self.frames / seconds:.0f}" for seconds in (ours, theirs)]
        times = [f"{seconds:.2f}" for seconds in (ours, start_up, files)]
        print_row([case, *rates, f"{theirs / ours:.1f}", *times, f"{theirs / files:.1f}"])

    def run(self, form: Form, folder: Path) -> None:
        source, back = Files(folder / "source", form.extension), Files(folder / "back", form.extension)
        ours, theirs = Files(folder / "ours", ".jhc"), Files(folder / "theirs", ".j2c")
        source.empty()
        self.for_each_frame(lambda n: source[n].write_bytes(form.frame(n)))

        peer = self.openjph("ojph_compress", source, theirs, ["-reversible", "true", *form.openjph_flags])
        files = self.files_alone(source, theirs, back)
        # The single frame comes first, and so fills the kernel cache.
        start_up = self.seconds(ours, lambda: self.pelwave("encode", source[0], ours[0], *form.pelwave_flags))
        whole = self.seconds(ours, lambda: self.pelwave("encode", source.pattern, ours.pattern, *form.pelwave_flags))
        self.row(f"{form.name}, encode", whole, peer, files, start_up)

        files = self.files_alone(theirs, source, back)
        peer = self.openjph("ojph_expand", ours, back, [])
        self.check_same("OpenJPH", source, back)
        start_up = self.seconds(back, lambda: self.pelwave("decode", theirs[0], back[0]))
        whole = self.seconds(back, lambda: self.pelwave("decode", theirs.pattern, back.pattern))
        self.check_same("pelwave", source, back)
        self.row(f"{form.name}, decode", whole, peer, files, start_up)

    def watch(self, case: str, frames: int, *arguments: str | Path, stdin: IO[bytes] | None = None) -> None:
        """Prints the rate and the peak memory of one command."""
        start, peak_kib = time.perf_counter(), 0
        with subprocess.Popen([self.command, *arguments, "--quiet"], stdin=stdin) as process:
            while process.poll() is None:
                if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                    peak_kib = int(peak[1])
                time.sleep(0.005)
        if process.returncode != 0:
            sys.exit(f"{case} failed")
        print_row([case, str(frames), f"{frames / (time.perf_counter() - start):.0f}", str(peak_kib // 1024)])

    def run_y4m(self, form: Form, frames: int, folder: Path) -> None:
        clip, back, coded = folder / "clip.y4m", folder / "back.y4m", Files(folder / "coded", ".jph")
        with clip.open("wb") as writer:
            writer.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip A1:1 C422p10\n".encode())
            for number in range(frames):
                writer.writelines([b"FRAME\n", form.frame(number)])
        self.watch("encode from a file", frames, "encode", clip, coded.pattern)
        coded.empty()
        with subprocess.Popen(["cat", clip], stdout=subprocess.PIPE) as cat:
            self.watch("encode from a pipe", frames, "encode", "-", coded.pattern, stdin=cat.stdout)
        self.watch("decode to a file", frames, "decode", coded.pattern, back)
        subprocess.run(["cmp", clip, back], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=500, help="the clip's length")
    parser.add_argument("--repeats", type=int, default=2, help="each time is the best of so many")
    parser.add_argument("--folder", type=Path, default=Path("/dev/shm"), help="where the files go")
    parser.add_argument("--peer", type=Path, default=ROOT.parent / "shared" / "bench", help="the folder of frames.py")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build" / "pelwave", help="the command")
    options = parser.parse_args()

    race = Race(options)
    forms = make_forms(runpy.run_path(str(options.peer / "frames.py"))["frame"]("uhd"))
    print_row(["case", "frames/s", "OpenJPH", "ratio", "seconds", "one frame", "files alone", "ceiling"], True)
    for form in forms:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            race.run(form, Path(folder))
    print(f"\n{options.frames} frames, lossless, on {race.device} and {CORES} cores.\n")
    print_row(["4:2:2 10-bit Y4M", "frames", "frames/s", "peak memory, MiB"], True)
    for frames in (max(options.frames // 5, 1), options.frames):
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            race.run_y4m(forms[1], frames, Path(folder))


if __name__ == "__main__":
    main()
