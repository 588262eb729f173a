#!/usr/bin/env python3
"""Runs `pelwave bench --ops`, times CuPy, torch.compile and OpenCV's OpenCL path at the same work, and prints Markdown.

Needs an NVIDIA GPU, NumPy, CuPy, PyTorch and OpenCV. The peers' pictures lie on the device, and so do their results.
"""

import argparse
import functools
import importlib
import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RUNS = 8
BLUR = [[1 / 16, 2 / 16, 1 / 16], [2 / 16, 4 / 16, 2 / 16], [1 / 16, 2 / 16, 1 / 16]]
WEIGHTS = [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16]

Cases = dict[str, Callable[[], object]]


def five_steps(x: Any, y: Any) -> Any:
    return abs((2 * x + 1 + y) * x - y) * 0.5 - 1


def seconds_of(cases: Cases, finish: Callable[[], object]) -> dict[str, float]:
    """The mean of a batch, after a run that builds the kernels."""
    times = {}
    for name, work in cases.items():
        work()
        finish()
        start = time.perf_counter()
        for _ in range(RUNS):
            work()
        finish()
        times[name] = (time.perf_counter() - start) / RUNS
    return times


def time_cupy(height: int, width: int) -> dict[str, float]:
    cp: Any = importlib.import_module("cupy")
    ndimage: Any = importlib.import_module("cupyx.scipy.ndimage")
    f32 = [cp.random.random((height, width), dtype=cp.float32) for _ in range(3)]
    f16 = [picture.astype(cp.float16) for picture in f32]
    u8 = [(picture * 255).astype(cp.uint8) for picture in f32]
    blur, weights = cp.array(BLUR, dtype=cp.float32), cp.array(WEIGHTS, dtype=cp.float32)

    fused = cp.ElementwiseKernel("T x, T y", "T z", "z = abs((2 * x + 1 + y) * x - y) * T(0.5) - 1", "five_steps")

    def convolve() -> None:
        ndimage.convolve1d(f32[0], weights, 1, f32[1], mode="nearest")
        ndimage.convolve1d(f32[1], weights, 0, f32[2], mode="nearest")

    cases: Cases = {
        "add r8": lambda: cp.add(*u8),
        "add r16f": lambda: cp.add(*f16),
        "add r32f": lambda: cp.add(*f32),
        "r32f to r16f": lambda: cp.copyto(f16[2], f32[0]),
        "r16f to r32f": lambda: cp.copyto(f32[2], f16[0]),
        "five pointwise steps on r32f": lambda: fused(*f32[:2]),
        "rotate r32f by 30 degrees": lambda: ndimage.rotate(f32[0], 30, reshape=False, output=f32[2], order=1),
        "user's 3x3 on r32f": lambda: ndimage.correlate(f32[0], blur, f32[2], mode="nearest"),
        "user's 3x3 on r8": lambda: ndimage.correlate(u8[0], blur, u8[2], mode="nearest"),
        "convolve r32f, 5x5": convolve,
        "statistics of r32f": lambda: (f32[0].min(), f32[0].max(), f32[0].mean()),
        "histogram of r8": lambda: cp.bincount(u8[0].ravel(), minlength=256),
    }
    return seconds_of(cases, cp.cuda.runtime.deviceSynchronize)


def time_torch(height: int, width: int) -> dict[str, float]:
    torch: Any = importlib.import_module("torch")
    x, y = torch.rand((2, height, width), device="cuda")

    def convolve(picture: Any) -> Any:
        """As sums of shifted pictures, which the compiler can fuse."""
        padded = torch.nn.functional.pad(picture[None], (2, 2, 2, 2), "replicate")[0]
        across: Any = sum(weight * padded[:, tap : tap + width] for tap, weight in enumerate(WEIGHTS))
        return sum(weight * across[tap : tap + height] for tap, weight in enumerate(WEIGHTS))

    work = {
        "five pointwise steps on r32f": (five_steps, x, y),
        "convolve r32f, 5x5": (convolve, x),
        "statistics of r32f": (lambda picture: (picture.min(), picture.max(), picture.mean()), x),
    }
    cases: Cases = {name: functools.partial(torch.compile(call[0]), *call[1:]) for name, call in work.items()}
    return seconds_of(cases, torch.cuda.synchronize)


def time_opencv(height: int, width: int, device: str) -> dict[str, float]:
    os.environ["OPENCV_OPENCL_DEVICE"] = f"::{device}"
    cv: Any = importlib.import_module("cv2")
    np: Any = importlib.import_module("numpy")
    if not cv.ocl.useOpenCL() or cv.ocl.Device.getDefault().name() != device:
        raise SystemExit(f"OpenCV does not offer OpenCL on {device}")
    noise = np.random.default_rng(1).integers(0, 256, (height, width), dtype=np.uint8)
    u8 = [cv.UMat(noise) for _ in range(3)]
    f32 = [cv.multiply(picture, 1 / 255, dtype=cv.CV_32F) for picture in u8]
    rgb = cv.merge(u8)
    bgra = cv.cvtColor(rgb, cv.COLOR_RGB2BGRA)
    video = cv.cvtColor(rgb, cv.COLOR_RGB2YUV_I420)
    blur, weights = np.float32(BLUR), np.float32(WEIGHTS)
    edge = cv.BORDER_REPLICATE
    rotation = cv.getRotationMatrix2D((width / 2, height / 2), 30, 1)
    cases: Cases = {
        "rgb8 to NV12": lambda: cv.cvtColor(rgb, cv.COLOR_RGB2YUV_I420, video),
        "NV12 to rgb8": lambda: cv.cvtColor(video, cv.COLOR_YUV2RGB_NV12, rgb),
        "add r8": lambda: cv.add(*u8),
        "add r32f": lambda: cv.add(*f32),
        "rgb8 to bgra8": lambda: cv.cvtColor(rgb, cv.COLOR_RGB2BGRA, bgra),
        "user's 3x3 on r32f": lambda: cv.filter2D(f32[0], -1, blur, f32[2], borderType=edge),
        "user's 3x3 on r8": lambda: cv.filter2D(u8[0], -1, blur, u8[2], borderType=edge),
        "convolve r32f, 5x5": lambda: cv.sepFilter2D(f32[0], -1, weights, weights, f32[2], borderType=edge),
        "rotate r32f by 30 degrees": lambda: cv.warpAffine(f32[0], rotation, (width, height), f32[2]),
    }
    return seconds_of(cases, cv.ocl.finish)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build/pelwave")
    parser.add_argument("--seconds", default="0.2", help="how long pelwave measures each figure")
    arguments = parser.parse_args()
    command = [arguments.pelwave, "bench", "--ops", "--json", "--seconds", arguments.seconds]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    size = report["height"], report["width"]
    peers = [time_cupy(*size), time_torch(*size), time_opencv(*size, report["device"])]

    print(f"{report['device']}, {size[1]}x{size[0]}; a copy moves {report['copy_bytes_per_second'] / 1e9:.0f} GB/s\n")
    print("| work | ms | of the limit | CuPy, ms | torch.compile, ms | OpenCV, ms |\n|---|--:|--:|--:|--:|--:|")
    for row in report["operations"]:
        others = " | ".join(f"{1e3 * peer[row['name']]:.2f}" if row["name"] in peer else "" for peer in peers)
        print(
            f"| {row['name']} | {1e3 * row['seconds']:.2f} | {row['least_seconds'] / row['seconds']:.0%} | {others} |"
        )
    print(f"\nStreamed work held at most {report['streamed_share_of_budget']:.0%} of its budget.")


if __name__ == "__main__":
    main()
