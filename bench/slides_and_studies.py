#!/usr/bin/env python3
"""Times files, a slide's patches and a DICOM series on their way into PyTorch, and a study to HTJ2K. Prints Markdown.

The peers run in a process for each core, and keep their pixels: they are spared the way back and the upload.
Needs the pelwave package, PyTorch, Pillow, tifffile, OpenSlide, pydicom and pylibjpeg-openjpeg.
"""

import argparse
import functools
import io
import itertools
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openslide
import pelwave
import PIL.Image
import pydicom
import tifffile
from pelwave.formats import Array
from pydicom.pixels.utils import pixel_array
from whole_commands import ROOT, print_header, print_row

SLIDE_SIDE, TILE, PATCH = 40_000, 240, 256
# As in real_work.
BATCH_LENGTH = 3072
LOADER_BATCH = 256
SERIES_SLICES, STUDY_SLICES = 1000, 10_000
CORES = len(os.sched_getaffinity(0))


def median_seconds(work: Callable[[], object], runs: int = 5) -> float:
    """After one run to warm up."""
    seconds = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def to_torch(tensor: pelwave.Tensor) -> Any:
    # The peers' processes load this file too, and do without it.
    import torch  # type: ignore[import-not-found]

    return torch.from_dlpack(tensor)


def require_close(ours: Any, theirs: Array, tolerance: int) -> None:
    if np.abs(ours.cpu().numpy().astype(float) - theirs).max() > tolerance:
        sys.exit("the samples differ from the peer's")


def time_batches(folder: Path, photo: Array, slice_: Array, options: argparse.Namespace) -> None:
    files = {
        "slide-tile.j2k": bytes(pelwave.encode(photo[:TILE, :TILE], coder="mq", bpp=2.2)),
        "mr-slice.j2k": bytes(pelwave.encode(slice_, coder="mq")),
        "ht-slide-tile.j2c": bytes(pelwave.encode(photo[:TILE, :TILE], bpp=3.3)),
        "ht-mr-slice.j2c": bytes(pelwave.encode(slice_)),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    command = [
        options.build / "real_work",
        "--only",
        "decode",
        "--match",
        "tile,slice",
        "--files",
        folder,
        "--seconds",
        "0.2",
    ]
    table = subprocess.check_output([*command, options.photo], text=True).splitlines()
    print_header("into a torch tensor, a second", "C++", "from bytes", "share", "from files", "to float16, first")
    for name, content in files.items():
        in_cpp = float(next(row for row in table if row.startswith(f"| {name} ")).split("|")[5])
        copies = [bytes(bytearray(content)) for _ in range(BATCH_LENGTH)]
        paths = [str(folder / f"{index}-{name}") for index in range(BATCH_LENGTH)]
        for path in paths:
            Path(path).write_bytes(content)

        def rate(batch: Sequence[bytes | str], **conversion: Any) -> float:
            return len(batch) / median_seconds(lambda: to_torch(pelwave.decode_tensor(batch, **conversion)), 9)

        plain, halves = rate(copies), rate(copies, dtype="float16", scale=1 / 255, channels_first=True)
        print_row(name, f"{in_cpp:.0f}", f"{plain:.0f}", f"{plain / in_cpp:.0%}", f"{rate(paths):.0f}", f"{halves:.0f}")


def write_slide(path: Path, photo: Array) -> None:
    """As Aperio's scanners code it: lossy Y'CbCr 4:2:2."""
    ycbcr = np.asarray(PIL.Image.fromarray(photo).convert("YCbCr"))
    tiles = []
    for y, x in np.random.default_rng(0).integers(0, np.subtract(photo.shape[:2], TILE), (64, 2)):
        luma, *chroma = np.moveaxis(ycbcr[y : y + TILE, x : x + TILE], 2, 0)
        tiles.append(bytes(pelwave.encode_planes([luma, *(plane[:, ::2] for plane in chroma)], coder="mq", bpp=2.2)))
    all_tiles = itertools.islice(itertools.cycle(tiles), len(range(0, SLIDE_SIDE, TILE)) ** 2)
    layout: dict[str, Any] = {
        "shape": (SLIDE_SIDE, SLIDE_SIDE, 3),
        "dtype": "u1",
        "tile": (TILE, TILE),
        "metadata": None,
    }
    tifffile.imwrite(path, all_tiles, compression=33003, photometric="rgb", description="Aperio layout", **layout)


open_slide = functools.cache(openslide.OpenSlide)


def openslide_patch(path: Path, corner: tuple[int, int]) -> Array:
    return np.asarray(open_slide(path).read_region(corner, 0, (PATCH, PATCH)))[..., :3]


def pydicom_slice(path: Path) -> Array:
    dataset = pydicom.dcmread(path)
    samples = pixel_array(dataset, decoding_plugin="pylibjpeg")
    return np.asarray(samples * np.float32(dataset.RescaleSlope) + np.float32(dataset.RescaleIntercept))


def discard(work: Callable[[Any], Array], item: object) -> None:
    work(item)


def peer_rate(work: Callable[[Any], Array], items: Callable[[], Sequence[Any]]) -> float:
    with multiprocessing.get_context("spawn").Pool(CORES) as pool:
        return len(items()) / median_seconds(lambda: pool.map(functools.partial(discard, work), items(), 8), 3)


def print_race(name: str, ours: float, theirs: float) -> None:
    print_row(name, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.1f}")


def time_patches(path: Path) -> None:
    random = np.random.default_rng(1)

    def corners(count: int = 1500) -> list[tuple[int, int]]:
        return [(x, y) for x, y in random.integers(0, SLIDE_SIDE - PATCH, (count, 2)).tolist()]

    slide, count = pelwave.open(path), 40 * LOADER_BATCH

    def load(places: list[tuple[int, int]]) -> Any:
        patches = [pelwave.Request(slide, region=(x, y, PATCH, PATCH)) for x, y in places]
        for batch in pelwave.Loader(patches, LOADER_BATCH):
            pictures = to_torch(batch.pictures)
        return pictures

    checked = corners(8)
    require_close(load(checked), np.stack([openslide_patch(path, corner) for corner in checked]), 3)
    ours = count / median_seconds(lambda: load(corners(count)), 3)
    print_race("patches, against OpenSlide", ours, peer_rate(functools.partial(openslide_patch, path), corners))


def write_study(folder: Path, slice_: Array, count: int) -> list[Path]:
    dataset = pydicom.dcmread(Path(pydicom.__file__).parent / "data/test_files/CT_small.dcm")
    dataset.set_pixel_data(slice_, "MONOCHROME2", 16)
    dataset.compress(pydicom.uid.JPEG2000Lossless, encoding_plugin="pylibjpeg")
    dataset.ImagePositionPatient = [0, 0, "123456"]
    file = io.BytesIO()
    dataset.save_as(file)
    folder.mkdir()
    for index in range(count):
        (folder / f"{index}.dcm").write_bytes(file.getvalue().replace(b"\\123456", b"\\%06d" % index, 1))
    return list(folder.iterdir())


def time_series(folder: Path, slice_: Array) -> None:
    paths = write_study(folder, slice_, SERIES_SLICES)
    require_close(to_torch(pelwave.read_series(folder).volume)[::100], pydicom_slice(paths[0]), 0)
    ours = len(paths) / median_seconds(lambda: to_torch(pelwave.read_series(folder).volume))
    print_race("slices, against pydicom and pylibjpeg", ours, peer_rate(pydicom_slice, lambda: paths))


def time_study(scratch: Path, slice_: Array, options: argparse.Namespace) -> None:
    """Start-up is the time for one file, on the GPU."""
    write_study(scratch / "study", slice_, STUDY_SLICES)
    write_study(scratch / "one", slice_, 1)

    def seconds(name: str, *flags: str) -> float:
        outputs = (scratch / f"out/{run}" for run in itertools.count())
        command = [options.build / "pelwave", "--quiet", "transcode", *flags, scratch / name]
        taken = median_seconds(lambda: subprocess.run([*command, f"{next(outputs)}/"], check=True), 3)
        shutil.rmtree(scratch / "out")
        return taken

    start_up = seconds("one", "--device", pelwave.default_device().info.name)
    print_header(f"{STUDY_SLICES} slices to HTJ2K", "seconds", "start-up", "files/s without it")
    for name, flags in {"transcode": [], "with --verify": ["--verify"]}.items():
        whole = seconds("study", *flags)
        print_row(name, f"{whole:.2f}", f"{start_up:.2f}", f"{STUDY_SLICES / (whole - start_up):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="8-bit RGB, for the slide's tiles")
    parser.add_argument("slice", type=Path, help="unsigned grey of 9 to 16 bits, such as a PGM of an MR slice")
    parser.add_argument("--only", nargs="+", default=["batches", "patches", "series", "study"])
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder of pelwave and real_work")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="it takes 10 GB")
    options = parser.parse_args()
    photo = np.asarray(PIL.Image.open(options.photo).convert("RGB"))
    print(f"{pelwave.default_device().info.name}, {CORES} cores")
    with tempfile.TemporaryDirectory(dir=options.scratch) as name:
        scratch = Path(name)
        # Pillow would scale the samples to 16 bits.
        pelwave.encode_files(options.slice, scratch / "slice.jph")
        slice_ = pelwave.decode(scratch / "slice.jph")
        if "batches" in options.only:
            time_batches(scratch, photo, slice_, options)
        print_header("into torch tensors, a second", "pelwave", "the peer", "ratio")
        if "patches" in options.only:
            write_slide(scratch / "slide.svs", photo)
            time_patches(scratch / "slide.svs")
        if "series" in options.only:
            time_series(scratch / "series", slice_)
        if "study" in options.only:
            time_study(scratch, slice_, options)


if __name__ == "__main__":
    main()
