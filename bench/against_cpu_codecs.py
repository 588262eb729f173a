#!/usr/bin/env python3
"""Times whole pelwave commands with default options against OpenJPH, OpenJPEG and OpenHTJ2K. Prints Markdown.

Each JPEG 2000 file is decoded, and its picture encoded again in the same way: losslessly, or to the same size or step.
The peers' commands must be on PATH; OpenHTJ2K's may be missing. All get the cores that this script has, so
`taskset -c 0` measures one. The exit status is 1 if a decoder's picture or an encoder's file is wrong.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from whole_commands import ROOT, Command, median_times, print_header, print_row, report_of, run

CORES = str(len(os.sched_getaffinity(0)))
LOSSY_STEP = "0.0195"


def decoders(file: Path, is_ht: bool, output: Path) -> dict[str, Command]:
    files: Command = ["-i", file, "-o", output]
    commands: dict[str, Command] = {"OpenJPEG": ["opj_decompress", "-threads", CORES, *files]}
    if is_ht:
        commands["OpenJPH"] = ["ojph_expand", *files]
    if shutil.which("open_htj2k_dec"):
        commands["OpenHTJ2K"] = ["open_htj2k_dec", "-num_threads", CORES, *files]
    return commands


def encoders(picture: Path, info: dict[str, Any], output: Path) -> tuple[list[str], dict[str, Command]]:
    """Our flags, and the peers' commands."""
    files: Command = ["-i", picture, "-o", output]
    is_lossless = info["wavelet"] == "5/3"
    if info["coder"] != "ht":
        ratio = picture.stat().st_size / info["bytes"]
        theirs = [] if is_lossless else ["-I", "-r", f"{ratio:.2f}"]
        ours = [] if is_lossless else ["--bytes", str(info["bytes"])]
        return ours, {"OpenJPEG": ["opj_compress", "-threads", CORES, *files, *theirs]}
    theirs = ["-reversible", "true"] if is_lossless else ["-qstep", LOSSY_STEP]
    commands: dict[str, Command] = {"OpenJPH": ["ojph_compress", *files, *theirs]}
    if shutil.which("open_htj2k_enc"):
        rate = "Creversible=yes" if is_lossless else f"Qstep={LOSSY_STEP}"
        commands["OpenHTJ2K"] = ["open_htj2k_enc", *files, rate, "-num_threads", CORES]
    return [] if is_lossless else ["--step", LOSSY_STEP], commands


def race(name: str, ours: Command, peers: dict[str, Command], repeats: int) -> None:
    # OpenHTJ2K crashes on some files.
    if "OpenHTJ2K" in peers and subprocess.run(peers["OpenHTJ2K"], capture_output=True, check=False).returncode != 0:
        del peers["OpenHTJ2K"]
    own, *others = median_times([ours, *peers.values()], repeats)
    times = dict(zip(peers, others, strict=True))
    walls = (f"{times[peer].wall:.0f}" if peer in times else "" for peer in ("OpenJPEG", "OpenJPH", "OpenHTJ2K"))
    ratio = min(other.wall for other in others) / own.wall
    memory = f"{times['OpenJPEG'].memory:.0f}" if "OpenJPEG" in times else ""
    print_row(name, f"{own.wall:.0f}", *walls, f"{ratio:.2f}", f"{own.memory:.0f}", memory)


def check(pelwave: Path, first: Path, second: Path, least_psnr: float | None) -> None:
    psnr = report_of([pelwave, "compare", first, second])["psnr"]
    if isinstance(psnr, float) and (least_psnr is None or psnr < least_psnr):
        sys.exit(f"{first.name} and {second.name} differ: {psnr:.1f} dB")


def run_file(pelwave: Path, file: Path, folder: Path, repeats: int) -> None:
    info: dict[str, Any] = report_of([pelwave, "info", file])
    is_ht, is_lossless = info["coder"] == "ht", info["wavelet"] == "5/3"
    extension = ".ppm" if len(info["components"]) == 3 else ".pgm"
    picture, theirs = folder / f"ours{extension}", folder / f"theirs{extension}"
    race(f"{file.name} decode", [pelwave, "decode", file, picture], decoders(file, is_ht, theirs), repeats)
    run(decoders(file, is_ht, theirs)["OpenJPEG"])
    check(pelwave, picture, theirs, None if is_lossless else 50)

    flags, peers = encoders(picture, info, folder / "theirs.j2c")
    coded = folder / "ours.j2c"
    race(f"{file.name} encode", [pelwave, "encode", picture, coded, "--coder", "ht" if is_ht else "mq", *flags], peers,
         repeats)  # fmt: skip
    run(decoders(coded, is_ht, theirs)["OpenJPEG"])
    check(pelwave, picture, theirs, None if is_lossless else 30)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JPEG 2000 files of grey or RGB")
    parser.add_argument("--repeats", type=int, default=5, help="each time is the median of so many")
    parser.add_argument("--folder", type=Path, default=Path("/dev/shm"), help="where the outputs go")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build" / "pelwave", help="the command")
    options = parser.parse_args()
    print_header("file", "ms", "OpenJPEG", "OpenJPH", "OpenHTJ2K", "times the fastest", "MB", "OpenJPEG's MB")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        for file in options.files:
            run_file(options.pelwave.resolve(), file, Path(folder), options.repeats)
    print(f"\nMedians of {options.repeats} runs on {CORES} cores.")


if __name__ == "__main__":
    main()
