#!/usr/bin/env python3
"""Times the whole pelwave command on one UHD frame, on a CPU device, against OpenJPH and OpenJPEG. Prints Markdown.

Needs their commands on PATH, NumPy and Pillow. All programs get the cores that this script has; OpenJPH can use one.
Both sides decode the peer's file, and what each side encodes is decoded by the other and measured against the frame.
"""

import argparse
import os
import runpy
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from whole_commands import ROOT, Command, median_times, print_header, print_row, report_of, run

CORES = len(os.sched_getaffinity(0))


@dataclass
class Peer:
    name: str
    encoder: list[str]
    decoder: list[str]
    # Of pelwave's file, which picks its block coder.
    extension: str


@dataclass
class Case:
    name: str
    peer: Peer
    our_flags: str = ""
    their_flags: str = ""


OPENJPH = Peer("OpenJPH", ["ojph_compress"], ["ojph_expand"], ".jhc")
OPENJPEG = Peer(
    "OpenJPEG", ["opj_compress", "-threads", str(CORES)], ["opj_decompress", "-threads", str(CORES)], ".j2k"
)
CASES = [
    Case("HT lossless", OPENJPH, "", "-reversible true"),
    Case("HT lossy", OPENJPH, "--step 0.0195", "-qstep 0.0195"),
    Case("Part 1 lossless", OPENJPEG),
    Case("Part 1 lossy", OPENJPEG, "--bpp 2", "-I -r 12"),
]


def race(name: str, peer: Peer, commands: list[Command], repeats: int) -> None:
    ours, theirs = median_times(commands, repeats)
    ratios = [f"{ours.wall / theirs.wall:.2f}", f"{ours.cpu / theirs.cpu:.2f}"]
    print_row(name, peer.name, f"{ours.wall:.0f}", f"{theirs.wall:.0f}", *ratios)


def run_case(case: Case, pelwave: Path, frame: Path, repeats: int) -> str:
    """Returns the size and the quality of both sides' files, in words."""
    peer = case.peer
    ours, theirs = frame.with_name("ours" + peer.extension), frame.with_name("theirs.j2c")
    our_back, their_back = frame.with_name("ours.ppm"), frame.with_name("theirs.ppm")
    encoders: list[Command] = [
        [pelwave, "encode", frame, ours, *case.our_flags.split()],
        [*peer.encoder, "-i", frame, "-o", theirs, *case.their_flags.split()],
    ]
    race(f"{case.name} encode", peer, encoders, repeats)
    decoders: list[Command] = [[pelwave, "decode", theirs, their_back], [*peer.decoder, "-i", theirs, "-o", our_back]]
    race(f"{case.name} decode", peer, decoders, repeats)

    run([*peer.decoder, "-i", ours.rename(frame.with_name("ours.j2c")), "-o", our_back])
    results = []
    for coded, back in ((frame.with_name("ours.j2c"), our_back), (theirs, their_back)):
        psnr = report_of([pelwave, "compare", frame, back])["psnr"]
        if psnr is not None and not case.our_flags:
            sys.exit(f"{case.name}: {coded.name} did not give the frame back")
        results.append(f"{coded.stat().st_size} bytes, " + (f"{psnr:.2f} dB" if isinstance(psnr, float) else "exact"))
    return f"- {case.name}: {results[0]}; {peer.name} {results[1]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="each time is the median of so many")
    parser.add_argument("--device", default="Portable", help="as for pelwave; by default PoCL")
    parser.add_argument("--folder", type=Path, default=Path("/dev/shm"), help="where the files go")
    parser.add_argument("--peer", type=Path, default=ROOT.parent / "shared" / "bench", help="the folder of frames.py")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build" / "pelwave", help="the command")
    options = parser.parse_args()
    os.environ["PELWAVE_DEVICE"] = options.device
    pelwave = options.pelwave.resolve()

    pixels = runpy.run_path(str(options.peer / "frames.py"))["frame"]("uhd")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        frame = Path(folder) / "uhd.ppm"
        frame.write_bytes(f"P6\n{pixels.shape[1]} {pixels.shape[0]}\n255\n".encode() + pixels.tobytes())
        device = report_of([pelwave, "encode", frame, frame.with_suffix(".jhc")])["device"]
        print_header("case", "peer", "ms", "peer's ms", "ratio", "ratio of CPU time")
        qualities = [run_case(case, pelwave, frame, options.repeats) for case in CASES]
    print(f"\nMedians of {options.repeats} runs on {device} and {CORES} cores.\n", *qualities, sep="\n")


if __name__ == "__main__":
    main()
