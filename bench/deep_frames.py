"""The benchmark's frames of more than 8 bits, built from real pictures."""

import importlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BITS = {"4k12": 12, "slice16": 16}


def deep_frame(name: str, images: Path) -> NDArray[np.uint16]:
    """As (height, width, channels)."""
    if name == "slice16":
        signed = np.fromfile(images / "medical" / "ct_head_512x512_s16le.raw", "<i2").reshape(512, 512, 1)
        return (signed.astype(np.int32) + 32768).astype(np.uint16)
    # Pillow would read this PNG at 8 bits.
    cv2 = importlib.import_module("cv2")
    room = cv2.imread(str(images / "hdr" / "hdr_room.png"), cv2.IMREAD_UNCHANGED)[:, :, 2::-1] >> 4
    margins = ((0, 2160 - room.shape[0]), (0, 4096 - room.shape[1]), (0, 0))
    return np.ascontiguousarray(np.pad(room, margins, "symmetric"), np.uint16)


def save_deep_frame(name: str, images: Path, folder: Path) -> None:
    pixels = deep_frame(name, images)
    height, width, channels = pixels.shape
    magic, extension = ("P6", "ppm") if channels == 3 else ("P5", "pgm")
    header = f"{magic} {width} {height} {2 ** BITS[name] - 1}\n"
    (folder / f"{name}.{extension}").write_bytes(header.encode() + pixels.astype(">u2").tobytes())
