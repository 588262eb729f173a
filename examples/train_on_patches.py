#!/usr/bin/env python3
"""Trains a small PyTorch network on random patches of a slide, which are decoded on the GPU while it learns.

The mask is a .npy file of class numbers that covers the slide, at any size. Without arguments the script draws a slide
of two textures, and its mask.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pelwave
import torch  # type: ignore[import-not-found]
from pelwave.formats import Array

PATCH = 64
BATCH = 128
STEPS = 150


def draw_slide(path: Path) -> Array:
    mask = np.random.default_rng(0).integers(0, 2, (4, 4))
    y, x = np.indices((4096, 4096))
    stripes = np.sin(np.where(mask[y // 1024, x // 1024], x, y) / 3)
    pelwave.save(path, (170 + stripes[..., None] * [50, 70, 40]).astype(np.uint8), psnr=40, tile=(256, 256))
    return mask


def train(slide: pelwave.Reader, mask: Array) -> float:
    """Returns the accuracy on the last batch, before the network has learnt from it."""
    size = np.array(slide.header.size)
    corners = np.random.default_rng(1).integers(0, size - PATCH, (STEPS * BATCH, 2))
    column, row = ((corners + PATCH // 2) * mask.shape[::-1] // size).T
    labels = torch.tensor(mask[row, column]).long()
    patches = [pelwave.Request(slide, region=(x, y, PATCH, PATCH)) for x, y in corners.tolist()]
    loader = pelwave.Loader(patches, BATCH, channels_first=True, scale=2 / 255, offset=-1)

    nn = torch.nn
    network = nn.Sequential(
        nn.Conv2d(3, 16, 5, stride=2), nn.BatchNorm2d(16), nn.ReLU(),
        nn.Conv2d(16, 32, 3, stride=2), nn.ReLU(),
        nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, int(mask.max()) + 1),
    )  # fmt: skip
    optimiser = torch.optim.Adam(network.parameters(), lr=3e-3)
    for batch in loader:
        pictures = torch.from_dlpack(batch.pictures)
        wanted = labels[batch.indices].to(pictures.device)
        scores = network.to(pictures.device)(pictures)
        optimiser.zero_grad()
        nn.functional.cross_entropy(scores, wanted).backward()
        optimiser.step()
    return float((scores.argmax(1) == wanted).float().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slide", nargs="?", type=Path, help="an RGB picture in SVS, TIFF or JPEG 2000")
    parser.add_argument("mask", nargs="?", type=Path)
    options = parser.parse_args()
    if options.slide and not options.mask:
        sys.exit("a slide needs its mask")
    with tempfile.TemporaryDirectory() as folder:
        path = options.slide or Path(folder) / "slide.jp2"
        mask = np.load(options.mask) if options.slide else draw_slide(path)
        print(f"accuracy {train(pelwave.open(path), mask):.2f}")


if __name__ == "__main__":
    main()
