#!/usr/bin/env python3
"""Encodes the Kodak pictures to byte targets with pelwave and OpenJPEG, prints Markdown, and can plot the curves.

Needs OpenJPEG's commands on PATH. OpenJPEG decodes every file, so no figure rests on pelwave's own decoder.
The exit status is 1 if a size or a mean PSNR is outside the bounds that docs/encoding.md states.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parent.parent
RATES = [0.25, 0.5, 1, 2]
PEER = "OpenJPEG"


@dataclass
class Coder:
    name: str
    extension: str
    colour: str
    most_loss: float = 0


CODERS = [
    Coder(PEER, ".jp2", "#777777"),
    Coder("pelwave Part 1", ".jp2", "#0072b2", 0.05),
    Coder("pelwave HT", ".jph", "#d55e00", 0.35),
]


@dataclass
class Result:
    share_of_target: float
    psnr: float


def run(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def measure(pelwave: Path, picture: Path, coder: Coder, rate: float) -> Result:
    width, height = map(int, picture.read_bytes().split(maxsplit=3)[1:3])
    with tempfile.TemporaryDirectory() as folder:
        coded, decoded = Path(folder, "coded" + coder.extension), Path(folder, "decoded.ppm")
        if coder.name == PEER:
            run("opj_compress", "-i", picture, "-o", coded, "-I", "-r", 24 / rate)
        else:
            run(pelwave, "encode", picture, coded, "--bpp", rate, "--quiet")
        run("opj_decompress", "-i", coded, "-o", decoded)
        psnr = json.loads(run(pelwave, "compare", picture, decoded, "--json"))["psnr"]
        return Result(coded.stat().st_size * 8 / (rate * width * height), psnr)


def panel(left: int, title: str, ticks: list[float], curves: dict[str, list[float]]) -> list[str]:
    def x(index: int) -> float:
        return left + 55 + index * 95

    def y(value: float) -> float:
        return round(270 - 230 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    parts = [f'<text x="{x(0)}" y="24" font-weight="bold">{title}</text>']
    for tick in ticks:
        parts.append(f'<path d="M{x(0)} {y(tick)}H{x(len(RATES) - 1)}" stroke="#dddddd"/>')
        parts.append(f'<text x="{x(0) - 8}" y="{y(tick) + 4}" text-anchor="end">{tick:g}</text>')
    parts += [f'<text x="{x(i)}" y="290" text-anchor="middle">{rate:g}</text>' for i, rate in enumerate(RATES)]
    parts.append(f'<text x="{(x(0) + x(len(RATES) - 1)) / 2}" y="310" text-anchor="middle">bits a pixel</text>')
    for coder in CODERS:
        points = " ".join(f"{x(i)},{y(value)}" for i, value in enumerate(curves[coder.name]))
        width = 5 if coder.name == PEER else 2
        parts.append(f'<polyline points="{points}" fill="none" stroke="{coder.colour}" stroke-width="{width}"/>')
    return parts


def plot(means: dict[str, list[float]]) -> str:
    gaps = {name: [own - peer for own, peer in zip(row, means[PEER], strict=True)] for name, row in means.items()}
    lowest, highest = int(min(map(min, means.values()))) // 2 * 2, int(max(map(max, means.values()))) + 2
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 320" font-family="sans-serif" font-size="13">',
        '<rect width="760" height="320" fill="white"/>',
        *panel(0, "Mean PSNR, dB", list(range(lowest, highest + 1, 2)), means),
        *panel(380, f"Against {PEER}, dB", [step / 5 for step in range(-4, 2)], gaps),
        *(f'<text x="240" y="{193 + 33 * i}" fill="{c.colour}">{c.name}</text>' for i, c in enumerate(CODERS)),
    ]
    return "\n".join([*parts, "</svg>\n"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build/pelwave")
    parser.add_argument("--shared", type=Path, default=os.environ.get("PELWAVE_SHARED", ROOT.parent / "shared"))
    parser.add_argument("--plot", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    sources = sorted((options.shared / "data/images/kodak").glob("*.png"))
    if not sources:
        parser.error(f"{options.shared} has no Kodak pictures")

    results: dict[str, list[list[Result]]] = {}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        pictures = [Path(folder, source.stem + ".ppm") for source in sources]
        for source, picture in zip(sources, pictures, strict=True):
            run(options.pelwave, "convert", source, picture)
        for coder in CODERS:
            jobs = [[pool.submit(measure, options.pelwave, p, coder, rate) for p in pictures] for rate in RATES]
            results[coder.name] = [[job.result() for job in row] for row in jobs]

    means = {name: [mean(result.psnr for result in row) for row in rows] for name, rows in results.items()}
    print("| | " + " | ".join(f"{rate:g} bpp" for rate in RATES) + " | size, of the target |")
    print("|---" * (len(RATES) + 2) + "|")
    holds = True
    for coder in CODERS:
        shares = [result.share_of_target for row in results[coder.name] for result in row]
        gaps = [own - peer for own, peer in zip(means[coder.name], means[PEER], strict=True)]
        cells = [f"{psnr:.2f} dB" for psnr in means[coder.name]]
        if coder.name != PEER:
            cells = [f"{cell} ({gap:+.2f})" for cell, gap in zip(cells, gaps, strict=True)]
            holds &= min(shares) >= 0.99 and max(shares) <= 1 and min(gaps) >= -coder.most_loss
        print(f"| {coder.name} | {' | '.join(cells)} | {min(shares):.2%} to {max(shares):.2%} |")
    if options.plot:
        options.plot.write_text(plot(means))
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
