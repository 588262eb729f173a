#!/usr/bin/env python3
"""Decodes a 20,000 x 20,000 RGB picture within a small budget, times a region against the whole, and prints Markdown.

Needs NumPy, Pillow, 4 GB of disk and `cmake --build build --target time_region`. The picture is a mosaic of the Kodak
photographs, coded losslessly. The exit status is 1 if a decode differs from it.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from large_picture import ROOT, write_tiff

INDEXED = "--precincts 256x256 --plt"
CASES = [f".jp2 {INDEXED}", f".jp2 {INDEXED} --tile 1024x1024 --tlm", f".jph {INDEXED}"]


def check_part(path: Path, mosaic: Any, corner: int, side: int) -> None:
    wide = mosaic.take(range(corner, corner + side), axis=1, mode="wrap")
    # Row by row, since a child's peak memory counts this process's too.
    with path.open("rb") as file:
        file.seek(-3 * side * side, os.SEEK_END)
        if any(file.read(3 * side) != wide[(corner + y) % len(wide)].tobytes() for y in range(side)):
            sys.exit(f"the {side}x{side} pixels at {corner} differ from the source")


def decode_within(pelwave: Path, coded: Path, output: Path, memory: str) -> tuple[str, float, int]:
    """The device, the seconds and the host's bytes."""
    command: list[str | Path] = [pelwave, "decode", coded, output, "--memory", memory, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return report["device"], report["seconds"], usage.ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help="each an extension and flags of encode")
    parser.add_argument("--programs", type=Path, default=ROOT / "build", help="holds pelwave and time_region")
    parser.add_argument("--shared", type=Path, default=os.environ.get("PELWAVE_SHARED", ROOT.parent / "shared"))
    parser.add_argument("--folder", type=Path, default="/var/tmp")
    parser.add_argument("--side", type=int, default=20000, choices=range(2048, 37001), metavar="2048..37000")
    parser.add_argument("--memory", default="256M")
    options = parser.parse_args()
    mosaic = runpy.run_path(str(options.shared / "bench/frames.py"))["frame"]("hd")
    pelwave = options.programs / "pelwave"

    print("| file | region : whole, to a file | to nothing | whole command within the budget | host memory |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        picture, output = Path(folder, "picture.tif"), Path(folder, "decoded.ppm")
        write_tiff(picture, options.side, mosaic)
        for case in options.cases:
            extension, *flags = case.split()
            coded = picture.with_suffix(extension)
            subprocess.run([pelwave, "encode", picture, coded, "--quiet", *flags], check=True)
            timed = subprocess.check_output([options.programs / "time_region", coded, output], text=True)
            pairs = [[float(word) for word in line.split()] for line in timed.splitlines()]
            shares = [f"{1e3 * part:.0f} : {1e3 * whole:.0f} ms, {part / whole:.1%}" for part, whole in pairs]

            corner = options.side // 2 - 77
            region = f"{corner},{corner},1024,1024"
            subprocess.run([pelwave, "decode", coded, output, "--quiet", "--region", region], check=True)
            check_part(output, mosaic, corner, 1024)
            device, seconds, host_bytes = decode_within(pelwave, coded, output, options.memory)
            check_part(output, mosaic, 0, options.side)
            output.unlink()
            print(f"| `{case}` | {' | '.join(shares)} | {seconds:.1f} s | {host_bytes / 1e6:.0f} MB |")
    print(f"\nOn {device}, with --memory {options.memory}.")


if __name__ == "__main__":
    main()
