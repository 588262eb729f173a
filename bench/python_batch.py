#!/usr/bin/env python3
"""Times Python's batch calls against those of C++ on the same pictures, in one run. Prints Markdown.

`pelwave bench` gives the C++ rates. Python then gets as many copies, in the same places, with as many frames in flight.
Needs the pelwave package and Pillow, and pictures of 8 bits. $PELWAVE_DEVICE picks the device.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pelwave
import PIL.Image
from pelwave.formats import Array
from pelwave.operands import Picture
from whole_commands import ROOT, print_header, print_row

# As in `pelwave bench`.
ROUNDS_IN_BATCH = 3
MOST_STACKS = 4
POOL_BYTES = 4 << 30


def copies_of(pixels: Array, count: int, place: str) -> list[Picture]:
    height, width = pixels.shape[:2]
    stacks = min(count, MOST_STACKS)
    copies: list[Picture] = []
    for _ in range(stacks):
        stack = pelwave.pinned_copy(np.concatenate([pixels] * (count // stacks)))
        tops = range(0, len(stack), height)
        if place == "host":
            copies += [stack[top : top + height] for top in tops]
        else:
            image = pelwave.upload(stack, storage="buffer")
            copies += [image.crop(0, top, width, height) for top in tops]
    return copies


def calls_per_second(call: Callable[[], object], seconds: float) -> float:
    call()
    call()
    start, count = time.perf_counter(), 0
    while count == 0 or time.perf_counter() - start < seconds:
        call()
        count += 1
    return count / (time.perf_counter() - start)


def frames_per_second(case: dict[str, Any], place: str, batch: Sequence[Picture], seconds: float) -> dict[str, float]:
    depths = {work: case[work][place]["batch"]["frames_in_flight"] for work in ("encode", "decode")}
    encoder = pelwave.Encoder(step=case["step"], frames_in_flight=depths["encode"])
    rates = {"encode": len(batch) * calls_per_second(lambda: encoder.encode_batch(batch), seconds)}
    files = encoder.encode_batch(batch[: len(batch) // ROUNDS_IN_BATCH]) * ROUNDS_IN_BATCH
    if any(len(file) != case["bytes"] for file in files):
        sys.exit("Python's files differ from those of C++")
    decoder = pelwave.Decoder(frames_in_flight=depths["decode"])
    rates["decode"] = len(batch) * calls_per_second(lambda: decoder.decode_batch(files, out=batch), seconds)
    if not np.array_equal(np.asarray(batch[-1]), decoder.decode(files[0])):
        sys.exit("a batch decodes differently from one picture")
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each figure")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build" / "pelwave", help="the command")
    options = parser.parse_args()
    command = [options.pelwave.resolve(), "bench", "--json", "--seconds", str(options.seconds), "--", *options.pictures]
    report = json.loads(subprocess.check_output(command))

    pelwave.set_default_device(pelwave.Device(pool_bytes=POOL_BYTES))
    print_header("picture", "pixels", "case", "Python's frames/s", "C++'s", "ratio")
    for case in report["cases"]:
        pixels = np.asarray(PIL.Image.open(case["frame"]))
        for place in ("device", "host"):
            count = case["encode"][place]["batch"]["frames_in_batch"] // ROUNDS_IN_BATCH
            batch = copies_of(pixels, count, place) * ROUNDS_IN_BATCH
            for work, rate in frames_per_second(case, place, batch, options.seconds).items():
                native = case[work][place]["batch"]["frames_per_s"]
                names = Path(case["frame"]).stem, place, f"{case['mode']} {work}"
                print_row(*names, f"{rate:.0f}", f"{native:.0f}", f"{rate / native:.0%}")
    print(f"\nOn {report['device']}.")


if __name__ == "__main__":
    main()
