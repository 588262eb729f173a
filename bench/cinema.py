#!/usr/bin/env python3
"""Times a film's way into a DCP track and back, and OpenEXR's HTJ2K, in /dev/shm with the device open. Prints Markdown.

OpenJPEG runs in a process for each core, on frames that are X'Y'Z' already: it is spared conversion and wrapping.
Needs the pelwave package, Pillow, OpenEXR 3.4 or later, and OpenJPEG's commands on PATH.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import OpenEXR  # type: ignore[import-not-found,import-untyped,unused-ignore]
import pelwave
import PIL.Image
from pelwave.formats import Array

CORES = len(os.sched_getaffinity(0))


def rate_of(work: Callable[[], object], frames: int, runs: int = 3) -> float:
    """The median, after one run to warm up."""
    seconds = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return frames / statistics.median(seconds[1:])


def peer_rate(command: Callable[[int], list[object]]) -> float:
    def run(core: int) -> None:
        subprocess.run([str(word) for word in command(core)], check=True, capture_output=True)

    with ThreadPoolExecutor(CORES) as pool:
        return rate_of(lambda: list(pool.map(run, range(CORES))), CORES, runs=1)


def print_row(name: str, ours: float, theirs: float) -> None:
    print(f"| {name} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.1f}x |", flush=True)


def mosaic(photos: list[PIL.Image.Image], width: int, height: int, mode: str) -> Array:
    """From 0 to 1, with grain."""
    canvas = PIL.Image.new(mode, (width, height))
    places = [(x, y) for y in range(0, height, 512) for x in range(0, width, 512)]
    for index, place in enumerate(places):
        canvas.paste(photos[index % len(photos)].convert(mode).crop((0, 0, 512, 512)), place)
    grain = np.random.default_rng(0).standard_normal((height, width, 3), np.float32)
    picture: Array = np.clip((np.asarray(canvas) + grain) / np.float32(255), 0, 1)
    return picture


def write_film(path: Path, picture: Array, frames: int) -> None:
    height, width, _ = picture.shape
    codes = (64 + 876 * picture).astype("<u2")
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F24:1 Ip A1:1 C422p10 XCOLORRANGE=LIMITED\n".encode())
        for frame in range(frames):
            moved = np.roll(codes, frame, 0)
            file.writelines(
                [b"FRAME\n", *(plane.tobytes() for plane in (moved[..., 0], moved[:, ::2, 1], moved[:, ::2, 2]))]
            )


def time_track(folder: Path, photos: list[PIL.Image.Image], scale: int, frames: int, device: pelwave.Device) -> None:
    film, reel, name = folder / "film.y4m", folder / "reel.mxf", f"{2 * scale}K"
    write_film(film, mosaic(photos, 1920 * scale, 1080 * scale, "YCbCr"), frames)
    options = {"profile": f"dci-{name.lower()}", "input_colour": "rec709", "device": device}
    ours = rate_of(lambda: pelwave.encode_files(film, reel, **options), frames)  # type: ignore[arg-type]
    film.unlink()
    track = pelwave.Track(reel)
    if len(track) != frames or track.check_profile()[1]:
        sys.exit(f"the track is short, or breaks a rule: {track.check_profile()}")

    pelwave.decode_files(reel, folder / "xyz.ppm", frame_range=(0, 0), device=device)
    pelwave.transcode_files(reel, folder / "frame.j2c", frame_range=(0, 0), device=device)
    cinema = ["-cinema2K", 24] if scale == 1 else ["-cinema4K"]
    theirs = peer_rate(lambda core: ["opj_compress", "-i", folder / "xyz.ppm", "-o", folder / f"{core}.j2c", *cinema])
    print_row(f"{name}: 10-bit Y4M to MXF", ours, theirs)

    decoder = pelwave.Decoder(device=device, colours="srgb")

    def play(first: int) -> None:
        for result in decoder.run_batch([pelwave.Request(frame, on_device=True) for frame in track[first : first + 8]]):
            result.get()

    with ThreadPoolExecutor(8) as pool:
        ours = rate_of(lambda: list(pool.map(play, range(0, frames, 8))), frames)
    theirs = peer_rate(lambda core: ["opj_decompress", "-i", folder / "frame.j2c", "-o", folder / f"{core}.raw"])
    print_row(f"{name}: MXF to sRGB on the device", ours, theirs)


def time_exr(folder: Path, photos: list[PIL.Image.Image], device: pelwave.Device) -> None:
    light = mosaic(photos, 7680, 4320, "RGB") ** 2.2
    picture = np.dstack([light, np.ones(light.shape[:2], np.float32)]).astype(np.float16)
    path = folder / "light.exr"
    OpenEXR.set_global_thread_count(CORES)
    OpenEXR.File({"compression": OpenEXR.HTJ2K256_COMPRESSION}, {"RGBA": picture}).write(str(path))
    decoder = pelwave.Decoder(device=device)
    if not np.array_equal(decoder.decode_image(path).numpy(), picture):
        sys.exit("the samples differ from OpenEXR's")
    theirs = rate_of(lambda: OpenEXR.File(str(path), num_threads=CORES), 1)
    print_row("8K RGBA half: OpenEXR to the device", rate_of(lambda: decoder.decode_image(path), 1, runs=7), theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=960, help="of 2K; 4K has a quarter")
    options = parser.parse_args()
    photos: list[PIL.Image.Image] = [PIL.Image.open(path) for path in options.photos]
    device = pelwave.default_device()
    print(f"{device.info.name}, {CORES} cores\n\n| frames a second | pelwave | the peer | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        time_track(Path(folder), photos, 1, options.frames, device)
        time_track(Path(folder), photos, 2, options.frames // 4, device)
        time_exr(Path(folder), photos, device)


if __name__ == "__main__":
    main()
