#!/usr/bin/env python3
"""Times unchanged programs on their own OpenJPEG and on pelwave's stand-in, in /dev/shm. Prints Markdown.

Each side is a process that is already running, but for the rows of commands. Needs rasterio, which brings GDAL, and
Pillow; opj_decompress and vips are timed if they are on PATH. Exits with 1 if the two sides' pixels differ.
"""

import argparse
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import PIL.Image
import rasterio  # type: ignore[import-not-found,import-untyped,unused-ignore]

SIDES = (64, 256, 1024)
LOSSLESS = {"driver": "JP2OpenJPEG", "quality": 100, "reversible": "YES"}


def make_inputs(folder: Path, photos: list[Path], band_side: int) -> None:
    row = np.hstack([np.asarray(PIL.Image.open(path).convert("RGB"))[:512, :512] for path in photos])
    scene = np.vstack([np.roll(row, 700 * index, 1) for index in range(8)])
    scene = np.tile(scene, (1, 4096 // scene.shape[1] + 1, 1))[:, :4096]
    for side in SIDES:
        PIL.Image.fromarray(scene[200 : 200 + side, 200 : 200 + side]).save(folder / f"{side}.jp2", mct=1)
    PIL.Image.fromarray(scene).save(
        folder / "tiles.jp2", mct=1, tile_size=(256, 256), irreversible=True, quality_layers=[12]
    )
    grey = np.tile(scene[..., 1], (3, 3))[:band_side, :band_side].astype(np.uint16)
    band = 1000 + 8 * grey + np.random.default_rng(0).integers(0, 16, grey.shape, np.uint16)
    raw_tiles = {"tiled": True, "blockxsize": 1024, "blockysize": 1024}
    files: dict[str, Mapping[str, object]] = {"band.jp2": LOSSLESS, "band.tif": raw_tiles}
    for name, options in files.items():
        with rasterio.open(
            folder / name, "w", width=band_side, height=band_side, count=1, dtype="uint16", **options
        ) as file:
            file.write(band, 1)


def jobs_in(folder: Path) -> dict[str, Callable[[], object]]:
    """Those that return an array are lossless, and must agree."""

    def gdal_read(name: str, window: tuple[tuple[int, int], ...] | None = None) -> object:
        with rasterio.open(folder / name) as file:
            return file.read(window=window)

    def gdal_write() -> None:
        with rasterio.open(
            folder / "out.jp2", "w", width=4096, height=4096, count=1, dtype="uint16", **LOSSLESS
        ) as file:
            file.write(corner)

    def command(*words: object) -> Callable[[], object]:
        return lambda: subprocess.run([str(word) for word in words], cwd=folder, check=True, capture_output=True)

    def add_tile_jobs(side: int) -> None:
        picture = PIL.Image.open(folder / f"{side}.jp2").copy()
        jobs[f"Pillow reads {side}²"] = lambda: np.asarray(PIL.Image.open(folder / f"{side}.jp2"))
        jobs[f"Pillow writes {side}²"] = lambda: picture.save(io.BytesIO(), "JPEG2000", mct=1)
        if shutil.which("opj_decompress"):
            jobs[f"opj_decompress, {side}², whole command"] = command(
                "opj_decompress", "-i", f"{side}.jp2", "-o", "out.raw", "-threads", "ALL_CPUS"
            )

    corner = gdal_read("band.tif", ((0, 4096), (0, 4096)))
    jobs: dict[str, Callable[[], object]] = {}
    for side in SIDES:
        add_tile_jobs(side)
    jobs["Pillow reads 4096², lossy in 256² tiles"] = lambda: PIL.Image.open(folder / "tiles.jp2").load()
    if shutil.which("vips"):
        jobs["vips, the same, whole command"] = command("vips", "avg", "tiles.jp2")
    jobs["GDAL, the same"] = lambda: gdal_read("tiles.jp2") is None
    jobs["GDAL reads a 512² window of a band"] = lambda: gdal_read("band.jp2", ((2100, 2612), (3100, 3612)))
    jobs["GDAL reads the band"] = lambda: gdal_read("band.jp2")
    jobs["the limit: GDAL reads it from raw tiles"] = lambda: gdal_read("band.tif")
    jobs["GDAL writes 4096² of it"] = gdal_write
    return jobs


def time_jobs(folder: Path) -> dict[str, tuple[float, int]]:
    """The median seconds of each, and a checksum."""
    jobs = jobs_in(folder)
    # As in a program that has been at work for a while, which is when a GPU's driver has started.
    for _ in range(2):
        jobs["GDAL reads the band"]()
    results = {}
    for name, job in jobs.items():
        pixels = job()
        seconds: list[float] = []
        while len(seconds) < 3 or sum(seconds) < 0.4:
            start = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - start)
        results[name] = (
            statistics.median(seconds),
            zlib.crc32(pixels.tobytes()) if isinstance(pixels, np.ndarray) else 0,
        )
    return results


def main() -> None:
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    if sys.argv[1:2] == ["--child"]:
        return print(json.dumps(time_jobs(Path(sys.argv[2]))))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stand_in", type=Path, help="its libopenjp2.so.7")
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--band", type=int, default=10980, help="the side of the 16-bit band, from 4096")
    parser.add_argument("--devices", nargs="+", default=["host", "auto"])
    options = parser.parse_args()

    def side(**environment: str) -> dict[str, tuple[float, int]]:
        child = [sys.executable, __file__, "--child", folder]
        return dict(
            json.loads(subprocess.check_output(child, env={"GDAL_CACHEMAX": "2048", **os.environ, **environment}))
        )

    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        make_inputs(Path(folder), options.photos, options.band)
        real = side()
        ours = [side(LD_PRELOAD=str(options.stand_in.resolve()), PELWAVE_DEVICE=name) for name in options.devices]
    print(f"GDAL {rasterio.__gdal_version__}, Pillow {PIL.__version__}, {len(os.sched_getaffinity(0))} cores\n")
    print(f"| job | OpenJPEG, ms | {' | '.join(options.devices)} |\n|---|---|{'---|' * len(ours)}")
    for name, (seconds, checksum) in real.items():
        print(f"| {name} | {1e3 * seconds:.1f} | {' | '.join(f'{seconds / own[name][0]:.2f}x' for own in ours)} |")
        if any(own[name][1] != checksum for own in ours):
            sys.exit("the pixels differ")


if __name__ == "__main__":
    main()
