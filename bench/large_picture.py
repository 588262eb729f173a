#!/usr/bin/env python3
"""Encodes a 30,000 x 30,000 RGB TIFF, and one with a tenth of its pixels, within a small budget, and prints Markdown.

Needs NumPy, Pillow and 6 GB of disk. The pictures are mosaics of the Kodak photographs.
The exit status is 1 if a run takes more than 1 GB of host memory, or the larger more than 11 times as long.
"""

import argparse
import json
import math
import os
import runpy
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CASES = [".jph", ".jph --bpp 1", ".jp2", ".jp2 --profile archive"]
STRIP_ROWS = 64


@dataclass
class Run:
    seconds: float
    host_bytes: int
    report: dict[str, Any]


def write_tiff(path: Path, side: int, mosaic: Any) -> None:
    tops = range(0, side, STRIP_ROWS)
    counts = [3 * side * min(STRIP_ROWS, side - top) for top in tops]
    tables = 1024
    start = tables + 8 * len(tops)
    fields = {256: side, 257: side, 258: 8, 259: 1, 262: 2, 273: tables, 277: 3, 278: STRIP_ROWS}
    fields[279] = tables + 4 * len(tops)
    entries = [struct.pack("<HHII", tag, 4, len(tops) if tag in (273, 279) else 1, n) for tag, n in fields.items()]
    wide = mosaic.take(range(side), axis=1, mode="wrap")
    with path.open("wb") as file:
        file.write(b"".join([b"II*\0", struct.pack("<IH", 8, len(entries)), *entries]).ljust(tables, b"\0"))
        file.write(struct.pack(f"<{2 * len(tops)}I", *(start + 3 * side * top for top in tops), *counts))
        for top in tops:
            file.write(wide.take(range(top, min(top + STRIP_ROWS, side)), axis=0, mode="wrap"))


def encode(pelwave: Path, picture: Path, case: str, memory: str) -> Run:
    extension, *flags = case.split()
    output = picture.with_suffix(extension)
    start = time.perf_counter()
    command = [str(pelwave), "encode", str(picture), str(output), "--memory", memory, "--json", *flags]
    report = picture.with_suffix(".json")
    with report.open("w") as file, subprocess.Popen(command, stdout=file) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{case} failed")
    output.unlink()
    return Run(seconds, usage.ru_maxrss * 1024, json.loads(report.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help="each an extension and flags")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build/pelwave")
    parser.add_argument("--shared", type=Path, default=os.environ.get("PELWAVE_SHARED", ROOT.parent / "shared"))
    parser.add_argument("--folder", type=Path, default="/var/tmp")
    parser.add_argument("--side", type=int, default=30000, choices=range(1000, 37001), metavar="1000..37000")
    parser.add_argument("--memory", default="512M")
    options = parser.parse_args()
    mosaic = runpy.run_path(str(options.shared / "bench/frames.py"))["frame"]("hd")

    holds = True
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        sides = [300, round(options.side / math.sqrt(10)), options.side]
        pictures = [Path(folder, f"{side}.tif") for side in sides]
        for side, picture in zip(sides, pictures, strict=True):
            write_tiff(picture, side, mosaic)
        print(f"| output | {sides[1]}² | {sides[2]}² | ratio | host memory | file |\n|---|---|---|---|---|---|")
        for case in options.cases:
            # The first run only builds the kernels.
            _, small, large = (encode(options.pelwave, picture, case, options.memory) for picture in pictures)
            ratio = large.seconds / small.seconds
            holds &= ratio <= 11 and large.host_bytes <= 1e9
            print(
                f"| `{case}` | {small.seconds:.1f} s | {large.seconds:.1f} s | {ratio:.1f} "
                f"| {large.host_bytes / 1e6:.0f} MB | {large.report['coded_bytes'] / 1e6:.1f} MB |"
            )
    print(f"\nOn {large.report['device']}, with --memory {options.memory}.")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
