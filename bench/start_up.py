#!/usr/bin/env python3
"""Times whole pelwave commands on a tiny picture, with a warm cache, against the driver's own start. Prints Markdown.

The driver's own is the whole life of bench/open_device.cpp: it loads the drivers, lists their devices, makes a context
and a queue on pelwave's device, releases them and ends. Loading programs and allocating memory count as pelwave's.
Needs only the targets pelwave_command and open_device. $PELWAVE_DEVICE picks the device; by default the first.
"""

import argparse
import os
import random
import sys
import tempfile
from pathlib import Path

from whole_commands import ROOT, Command, median_times, print_header, print_row, report_of

SIDE = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=15, help="each time is the median of so many")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build" / "pelwave", help="the command")
    parser.add_argument("--baseline", type=Path, default=ROOT / "build" / "open_device", help="the baseline")
    options = parser.parse_args()
    os.environ.setdefault("PELWAVE_DEVICE", "0")
    pelwave = options.pelwave.resolve()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        picture = folder / "tiny.ppm"
        picture.write_bytes(f"P6\n{SIDE} {SIDE}\n255\n".encode() + random.Random(1).randbytes(3 * SIDE * SIDE))
        device = str(report_of([pelwave, "encode", picture, folder / "first.jph"])["device"])
        cases: dict[str, Command] = {"the driver's own": [options.baseline.resolve(), device]}
        results = {"HT": folder / "ht.jph", "Part 1": folder / "part1.jp2"}
        for coder, coded in results.items():
            cases[f"{coder} encode"] = [pelwave, "encode", picture, coded]
            cases[f"{coder} decode"] = [pelwave, "decode", coded, coded.with_suffix(".ppm")]
        all_times = median_times(list(cases.values()), options.repeats)
        if any(coded.with_suffix(".ppm").read_bytes() != picture.read_bytes() for coded in results.values()):
            sys.exit("pelwave did not give the picture back")

    print_header("command", "ms", "above the driver's", "CPU ms")
    for case, times in zip(cases, all_times, strict=True):
        print_row(case, f"{times.wall:.0f}", f"{times.wall - all_times[0].wall:.0f}", f"{times.cpu:.0f}")
    print(f"\nMedians of {options.repeats} runs on {device}.")


if __name__ == "__main__":
    main()
