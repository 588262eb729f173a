"""Runs the peer's own timing script, and teaches it pictures of more than 8 bits."""

import contextlib
import csv
import ctypes
import importlib
import io
import math
import sys
from pathlib import Path
from typing import Any

from deep_frames import BITS, deep_frame

Rows = dict[tuple[str, str, str], dict[str, str]]
UINT16 = 1


def version(library: Path) -> str:
    parts = [ctypes.c_int() for _ in range(3)]
    for index, part in enumerate(parts):
        ctypes.CDLL(str(library)).nvjpeg2kGetProperty(index, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)


def deepen(script: Any, pixels: Any, bits: int) -> None:
    """Changes the depth that the script declares, and the buffers that it sizes for bytes."""
    component, load = script.Component, script.Lane.load

    def load_deep(lane: Any, *arguments: object) -> None:
        load(lane, *arguments)
        lane.target = script.cp.zeros_like(lane.source)
        lane.bytes = script.cupyx.empty_pinned(pixels.nbytes + 65536, "uint8")
        lane.output.planes[0] = lane.target.data.ptr
        for picture in (lane.input, lane.output):
            picture.type, picture.pitches[0] = UINT16, pixels.strides[0]
        script.cp.cuda.Device().synchronize()

    def set_up(self: ctypes.Structure, width: int, height: int, _bits: int, signed: int) -> None:
        ctypes.Structure.__init__(self, width, height, bits, signed)

    component.__init__ = set_up
    script.Lane.load = load_deep
    script.frame = lambda _name: pixels


def time_frame(folder: Path, library: Path, frame: str, modes: list[str]) -> Rows:
    """The script's rows for one frame, by mode, direction and place of the pixels."""
    sys.path.insert(0, str(folder))
    sys.argv = ["nvjpeg2k.py", str(library), frame]
    sys.modules.pop("nvjpeg2k", None)
    script: Any = importlib.import_module("nvjpeg2k")
    script.MODES = {mode: script.MODES[mode] for mode in modes}
    if frame in BITS:
        deepen(script, deep_frame(frame, folder.parent / "data" / "images"), BITS[frame])
    with contextlib.redirect_stdout(io.StringIO()) as table:
        script.main()
    rows = list(csv.DictReader(table.getvalue().splitlines(), delimiter="\t"))
    for row in rows:
        if row["psnr"] != "exact":
            # The script's peak is 255.
            row["psnr"] = f"{float(row['psnr']) + 20 * math.log10((2 ** BITS.get(frame, 8) - 1) / 255):.2f}"
    return {(row["mode"], row["step"], row["pixels"]): row for row in rows}
