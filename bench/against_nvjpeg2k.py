#!/usr/bin/env python3
"""Times pelwave and nvJPEG2000 on the same frames in one run, and prints the ratios as Markdown.

Needs an NVIDIA GPU, NumPy, Pillow, CuPy and libnvjpeg2k.so.0. The peer's folder holds frames.py, which builds
the frames, and nvjpeg2k.py, which times nvJPEG2000.
"""

import argparse
import contextlib
import csv
import ctypes
import io
import itertools
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CODERS = {"ht": "HT", "mq": "Part 1"}
PEER_MODES = {
    "ht": {"lossless": "ht-lossless", "lossy": "ht-q85"},
    "mq": {"lossless": "part1-lossless", "lossy": "part1-q85"},
}
SIZE_TOLERANCE = 0.02
PSNR_TOLERANCE_DB = 0.1

Report = dict[str, Any]
PeerRows = dict[tuple[str, str, str], dict[str, str]]


def peer_version(library: Path) -> str:
    parts = [ctypes.c_int() for _ in range(3)]
    for index, part in enumerate(parts):
        ctypes.CDLL(str(library)).nvjpeg2kGetProperty(index, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)


def time_peer(folder: Path, library: Path, frame: str, coder: str) -> PeerRows:
    """The peer's rows for one frame, by mode, direction and place of the pixels."""
    sys.path.insert(0, str(folder))
    sys.argv = ["nvjpeg2k.py", str(library), frame]
    peer = runpy.run_path(str(folder / "nvjpeg2k.py"))
    for mode in set(peer["MODES"]) - set(PEER_MODES[coder].values()):
        del peer["MODES"][mode]
    with contextlib.redirect_stdout(io.StringIO()) as table:
        peer["main"]()
    rows = csv.DictReader(table.getvalue().splitlines(), delimiter="\t")
    return {(row["mode"], row["step"], row["pixels"]): row for row in rows}


def time_pelwave(command: Path, picture: Path, coder: str, lossy_bytes: str) -> Report:
    arguments = [str(command), "bench", "--json", "--device", "NVIDIA", "--coder", coder, str(picture)]
    arguments += ["--lossy-bytes", lossy_bytes, *(["--target"] if coder == "ht" else [])]
    report: Report = json.loads(subprocess.run(arguments, check=True, stdout=subprocess.PIPE).stdout)
    return report


def check_equal_work(frame: str, case: Report, peer: dict[str, str]) -> None:
    if abs(case["bytes"] / int(peer["bytes"]) - 1) > SIZE_TOLERANCE:
        sys.exit(f"{frame} {case['mode']}: {case['bytes']} bytes are not within 2% of the peer's {peer['bytes']}")
    if case["psnr"] is not None and case["psnr"] < float(peer["psnr"]) - PSNR_TOLERANCE_DB:
        sys.exit(f"{frame} {case['mode']}: {case['psnr']:.2f} dB is more than 0.1 dB below the peer's {peer['psnr']}")


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def speed_row(ours: Report, peer: dict[str, str]) -> list[str]:
    rate, latency = float(peer["frames_per_s"]), float(peer["latency_ms"])
    return [
        *(f"{ours['frames_per_s']:.0f}", f"{rate:.0f}", f"{ours['frames_per_s'] / rate:.2f}"),
        *(f"{ours['latency_ms']:.2f}", f"{latency:.2f}", f"{ours['latency_ms'] / latency:.2f}"),
    ]


def print_target(fixed: Report, target: Report) -> None:
    """The peer has no byte target, so rate control is held against a fixed step."""
    rows = []
    for name, case in (("fixed step", fixed), ("byte target", target)):
        timing = case["encode"]["device"]
        ratio = timing["frames_per_s"] / fixed["encode"]["device"]["frames_per_s"]
        figures = [f"{timing['frames_per_s']:.0f}", f"{ratio:.2f}", f"{timing['latency_ms']:.2f}"]
        rows.append([name, str(case["bytes"]), f"{case['psnr']:.2f}", *figures])
    print_table(["encode, pixels on the device", "bytes", "PSNR", "frames/s", "ratio", "latency, ms"], rows)


def print_frame(frame: str, coder: str, report: Report, peer: PeerRows) -> None:
    sizes, speeds = [], []
    cases = {case["mode"]: case for case in report["cases"]}
    for mode, peer_mode in PEER_MODES[coder].items():
        case = cases[mode]
        first = peer[peer_mode, "encode", "device"]
        check_equal_work(frame, case, first)
        step, psnr = (f"{case['step']:.5f}", f"{case['psnr']:.2f}") if case["step"] else ("", "exact")
        sizes.append([mode, step, str(case["bytes"]), first["bytes"], psnr, first["psnr"]])
        speeds += [
            [place, f"{mode} {work}", *speed_row(case[work][place], peer[peer_mode, work, place])]
            for place in ("device", "host")
            for work in ("encode", "decode")
        ]
        if batch := case["decode"].get("batch"):
            ours, theirs = batch["frames_per_s"], float(peer[peer_mode, "decode", "device"]["frames_per_s"])
            name = f"{mode} decode, {batch['frames_in_batch']} in a batch"
            speeds.append(["device", name, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}", "", "", ""])
    link = report["link_gb_per_s"]
    print(f"### {frame}, {CODERS[coder]}\n\n{report['device']}, driver {report['driver']}.", end=" ")
    print(f"Link: {link['upload']:.1f} GB/s up, {link['download']:.1f} GB/s down.\n")
    print_table(["mode", "step", "bytes", "peer's bytes", "PSNR", "peer's PSNR"], sizes)
    speeds.sort(key=lambda row: row[0])
    print_table(["pixels", "case", "frames/s", "peer's", "ratio", "latency, ms", "peer's", "ratio"], speeds)
    if "target" in cases:
        print_target(cases["lossy"], cases["target"])
    for work in ("encode", "decode"):
        columns = [cases[mode][work]["stages_ms"] for mode in PEER_MODES[coder]]
        stages = [[stage, *(f"{1e3 * column[stage]:.0f}" for column in columns)] for stage in columns[0]]
        print_table([f"{work} stage", "lossless, µs", "lossy, µs"], stages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of libnvjpeg2k.so.0")
    parser.add_argument("frames", nargs="*", default=["uhd", "hd", "small"], help="uhd, hd or small (default: all)")
    parser.add_argument("--coder", choices=CODERS, help="only this block coder (default: both)")
    parser.add_argument("--peer", type=Path, default=ROOT.parent / "shared" / "bench", help="the peer's folder")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build" / "pelwave", help="the command")
    options = parser.parse_args()
    library = options.library.resolve()

    print(f"The peer is nvJPEG2000 {peer_version(library)}.\n")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, str(options.peer / "frames.py"), folder], check=True)
        pictures = {path.stem: path for path in Path(folder).iterdir()}
        if unknown := set(options.frames) - set(pictures):
            parser.error(f"no frame is called {', '.join(sorted(unknown))}")
        for frame, coder in itertools.product(options.frames, [options.coder] if options.coder else CODERS):
            peer = time_peer(options.peer, library, frame, coder)
            lossy_bytes = peer[PEER_MODES[coder]["lossy"], "encode", "device"]["bytes"]
            report = time_pelwave(options.pelwave.resolve(), pictures[frame], coder, lossy_bytes)
            print_frame(frame, coder, report, peer)


if __name__ == "__main__":
    main()
