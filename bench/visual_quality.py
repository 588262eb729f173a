#!/usr/bin/env python3
"""Encodes the Kodak pictures to byte targets with --visual and with OpenJPEG, and prints their SSIMULACRA2 in Markdown.

Needs OpenJPEG's commands on PATH, and the package ssimulacra2. OpenJPEG decodes every file. The weights were fitted to
other pictures. The exit status is 1 if a mean is outside the bounds that docs/picture-quality.md states.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean

from rate_distortion import PEER, ROOT, run
from ssimulacra2 import compute_ssimulacra2  # type: ignore[import-not-found,import-untyped,unused-ignore]

RATES = [0.33, 0.66]
# The extension, the share of the bytes, and the least lead over OpenJPEG.
CODERS = {
    PEER: (".jp2", 1, 0),
    "Part 1": (".jp2", 1, 5),
    "HT": (".jph", 1, 0),
    "Part 1, 20% fewer bytes": (".jp2", 0.8, -100),
    "HT, 20% fewer bytes": (".jph", 0.8, -100),
}


def score(pelwave: Path, source: Path, name: str, rate: float) -> float:
    extension, share, _ = CODERS[name]
    with tempfile.TemporaryDirectory() as folder:
        picture, coded, decoded = (Path(folder, file) for file in ("in.ppm", "coded" + extension, "decoded.ppm"))
        run(pelwave, "convert", source, picture)
        if name == PEER:
            run("opj_compress", "-i", picture, "-o", coded, "-I", "-r", 24 / rate)
        else:
            run(pelwave, "encode", picture, coded, "--bpp", share * rate, "--visual")
        run("opj_decompress", "-i", coded, "-o", decoded)
        return float(compute_ssimulacra2(picture, decoded))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build/pelwave")
    parser.add_argument("--shared", type=Path, default=os.environ.get("PELWAVE_SHARED", ROOT.parent / "shared"))
    options = parser.parse_args()
    sources = sorted((options.shared / "data/images/kodak").glob("*.png"))
    if not sources:
        parser.error(f"{options.shared} has no Kodak pictures")

    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = {
            name: [[pool.submit(score, options.pelwave, source, name, rate) for source in sources] for rate in RATES]
            for name in CODERS
        }
        means = {name: [mean(job.result() for job in row) for row in rows] for name, rows in jobs.items()}

    print("| | " + " | ".join(f"{rate:g} bpp" for rate in RATES) + " |\n" + "|---" * (len(RATES) + 1) + "|")
    holds = True
    for name, scores in means.items():
        leads = [own - peer for own, peer in zip(scores, means[PEER], strict=True)]
        cells = [f"{own:.1f}" + f" ({lead:+.1f})" * (name != PEER) for own, lead in zip(scores, leads, strict=True)]
        print(f"| {name} | {' | '.join(cells)} |")
        holds &= min(leads) >= CODERS[name][2]
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
