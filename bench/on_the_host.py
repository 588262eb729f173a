#!/usr/bin/env python3
"""Times the host device from Python: a 64x64 tile against imagecodecs, and all cores against one. Prints Markdown.

Needs pelwave, Pillow and imagecodecs. The picture is RGB at 8 bits, and is also cut into tiles of 256x256.
"""

import argparse
import importlib
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pelwave
import PIL.Image
from whole_commands import print_header, print_row

SECONDS = 0.5
TILE = 256
CODERS: dict[str, dict[str, Any]] = {"HT": {"coder": "ht"}, "Part 1": {"coder": "mq"}}


def median_ms(call: Callable[[], object]) -> float:
    call()
    times: list[float] = []
    while len(times) < 3 or sum(times) < SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def against_imagecodecs(path: Path) -> None:
    peer = importlib.import_module("imagecodecs")
    tile = np.asarray(PIL.Image.open(path))[200:264, 200:264].copy()
    print_header("64x64 RGB, lossless", "ms", "imagecodecs", "times its speed")
    for name, options in CODERS.items():
        prefix = "htj2k" if name == "HT" else "jpeg2k"
        encode, decode = getattr(peer, f"{prefix}_encode"), getattr(peer, f"{prefix}_decode")
        coded = bytes(pelwave.encode(tile, **options))
        if not np.array_equal(decode(coded), tile) or not np.array_equal(pelwave.decode(coded), tile):
            raise SystemExit(f"the {name} tile did not come back")
        for way, ours, theirs in [
            ("decode", median_ms(partial(pelwave.decode, coded)), median_ms(partial(decode, coded))),
            (
                "encode",
                median_ms(partial(pelwave.encode, tile, **options)),
                median_ms(partial(encode, tile, reversible=True)),
            ),
        ]:
            print_row(f"{name} {way}", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}")


def times_on(cores: set[int], path: Path) -> dict[str, float]:
    """The library counts the cores at its first use, so this needs a new process."""
    os.sched_setaffinity(0, cores)
    pelwave.set_default_device(pelwave.Device("host"))
    frame = np.asarray(PIL.Image.open(path))
    rows, columns = (range(0, side - TILE + 1, TILE) for side in frame.shape[:2])
    tiles = [frame[y : y + TILE, x : x + TILE].copy() for y in rows for x in columns]
    times = {}
    for name, options in CODERS.items():
        coded, batch = pelwave.encode(frame, **options), pelwave.encode_batch(tiles, **options)
        times[f"{name} frame, decode"] = median_ms(partial(pelwave.decode, coded))
        times[f"{name} frame, encode"] = median_ms(partial(pelwave.encode, frame, **options))
        times[f"{name}, {len(tiles)} tiles, decode"] = median_ms(partial(pelwave.decode_batch, batch))
        times[f"{name}, {len(tiles)} tiles, encode"] = median_ms(partial(pelwave.encode_batch, tiles, **options))
    return times


def against_one_core(path: Path) -> None:
    cores = os.sched_getaffinity(0)
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        one, every = (pool.apply(times_on, (chosen, path)) for chosen in ({min(cores)}, cores))
    print_header("lossless", "ms, one core", f"ms, {len(cores)} cores", "ratio")
    for name, alone in one.items():
        print_row(name, f"{alone:.1f}", f"{every[name]:.1f}", f"{alone / every[name]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="a photograph, such as a UHD frame")
    parser.add_argument("--only", choices=["tile", "cores"], help="one of the two tables")
    options = parser.parse_args()
    if options.only != "cores":
        against_imagecodecs(options.picture)
        print()
    if options.only != "tile":
        against_one_core(options.picture)


if __name__ == "__main__":
    main()
