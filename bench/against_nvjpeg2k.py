#!/usr/bin/env python3
"""Times pelwave and nvJPEG2000 on the same frames in one run, and prints the ratios as Markdown.

Needs an NVIDIA GPU, and real_work built with nvJPEG2000, which makes the frames and times the peer.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from speed_chart import Bar, save_chart

ROOT = Path(__file__).resolve().parent.parent
CODERS = {"ht": "HT", "mq": "Part 1"}
MODES = ("lossless", "lossy")
FRAMES = {"uhd": "UHD", "hd": "HD", "small": "512x512", "4k12": "4K, 12 bits", "slice16": "CT slice, 16 bits"}
RUNS = ["uhd:ht", "uhd:mq", "hd:ht", "small:ht", "4k12:ht", "slice16:ht"]
WAYS = ("batch", "submit")
SECONDS = "0.4"
SIZE_TOLERANCE = 0.02
PSNR_TOLERANCE_DB = 0.1

Report = dict[str, Any]
PeerRows = dict[tuple[str, str, str], dict[str, str]]


def output_of(*arguments: str | Path) -> str:
    """A program that fails has said why."""
    done = subprocess.run(arguments, check=False, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{arguments[0]} ended with status {done.returncode}")
    return done.stdout


def time_peer(real_work: Path, picture: Path, coder: str) -> PeerRows:
    """By mode, direction and place of the pixels."""
    table = output_of(real_work, "--peer-rows", picture, "--coder", coder, "--seconds", SECONDS)
    return {
        (row["mode"], row["work"], row["pixels"]): row for row in csv.DictReader(table.splitlines(), delimiter="\t")
    }


def time_pelwave(command: Path, picture: Path, coder: str, lossy_bytes: str) -> Report:
    arguments = ["bench", "--json", "--device", "NVIDIA", "--coder", coder, "--seconds", SECONDS]
    arguments += ["--lossy-bytes", lossy_bytes, *(["--target"] if (picture.stem, coder) == ("uhd", "ht") else [])]
    report: Report = json.loads(output_of(command, *arguments, picture))
    return report


def unequal_work(case: Report, peer: dict[str, str]) -> list[str]:
    faults = []
    if abs(case["bytes"] / int(peer["bytes"]) - 1) > SIZE_TOLERANCE:
        faults.append(f"{case['bytes']} bytes are not within 2% of the peer's {peer['bytes']}")
    if case["psnr"] is not None and case["psnr"] < float(peer["psnr"]) - PSNR_TOLERANCE_DB:
        faults.append(f"{case['psnr']:.2f} dB is more than 0.1 dB below the peer's {peer['psnr']}")
    return [f"{Path(case['frame']).stem} {case['mode']}: {fault}" for fault in faults]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def link_limit(report: Report, case: Report, work: str, place: str) -> float:
    """The frames a second that the busier direction of PCIe would carry if it had no other work."""
    pixels = case["pixel_bytes"] if place == "host" else 0
    up, down = (pixels, case["bytes"]) if work == "encode" else (case["bytes"], pixels)
    link = report["link_gb_per_s"]
    return float(1e9 / max(up / link["upload"], down / link["download"]))


def best_rate(ours: Report) -> float:
    """The peer, too, gets its best way of keeping frames in flight."""
    return float(max(ours[way]["frames_per_s"] for way in WAYS))


def speed_row(ours: Report, peer: dict[str, str], limit: float) -> list[str]:
    rate, latency = best_rate(ours), ours["one"]["latency_ms"]
    peer_rate, peer_latency = float(peer["frames_per_s"]), float(peer["latency_ms"])
    return [
        *(f"{ours[way]['frames_per_s']:.0f}" for way in WAYS),
        *(f"{peer_rate:.0f}", f"{rate / peer_rate:.2f}", f"{rate / limit:.0%}"),
        *(f"{latency:.2f}", f"{peer_latency:.2f}", f"{latency / peer_latency:.2f}"),
        *("{device:.0f} + {host:.0f}".format(**ours[way]["memory_mb"]) for way in ("batch", "one")),
    ]


def print_memory(cases: dict[str, Report]) -> None:
    rows = []
    for mode in MODES:
        for work in ("encode", "decode"):
            timing = cases[mode][work]["device"]
            small, megabytes = timing["small_budget"], timing["batch"]["memory_mb"]["device"]
            figures = (best_rate(timing), megabytes, small["frames_per_s"], small["memory_mb"]["device"])
            share = small["frames_per_s"] / best_rate(timing)
            rows.append([f"{mode} {work}", *(f"{figure:.0f}" for figure in figures), f"{share:.0%}"])
    print_table(["case", "frames/s", "MB", f"within {small['budget_mb']} MB", "MB", "share"], rows)


def print_target(fixed: Report, target: Report) -> None:
    """The peer has no byte target, so rate control is held against a fixed step."""
    rows = []
    for name, case in (("fixed step", fixed), ("byte target", target)):
        timing = case["encode"]["device"]
        rates = [f"{timing[way]['frames_per_s']:.0f}" for way in WAYS]
        rows.append([name, str(case["bytes"]), f"{case['psnr']:.2f}", *rates, f"{timing['one']['latency_ms']:.2f}"])
    print_table(["encode, pixels on the device", "bytes", "PSNR", "batch", "submit", "latency, ms"], rows)


def print_run(title: str, report: Report, peer: PeerRows) -> list[Bar]:
    """Returns the ratios with the pixels on the device."""
    sizes, speeds, bars = [], [], []
    cases = {case["mode"]: case for case in report["cases"]}
    for mode in MODES:
        case, first = cases[mode], peer[mode, "encode", "device"]
        step, psnr = (f"{case['step']:.5f}", f"{case['psnr']:.2f}") if case["step"] else ("", "exact")
        sizes.append([mode, step, str(case["bytes"]), first["bytes"], psnr, first["psnr"]])
        for work in ("encode", "decode"):
            for place in ("device", "host"):
                limit = link_limit(report, case, work, place)
                row = speed_row(case[work][place], peer[mode, work, place], limit)
                speeds.append([place, f"{mode} {work}", *row])
            theirs = float(peer[mode, work, "device"]["frames_per_s"])
            bars.append(Bar(title, f"{mode} {work}", best_rate(case[work]["device"]) / theirs))
    link = report["link_gb_per_s"]
    print(f"### {title}\n\n{report['device']}, driver {report['driver']}.", end=" ")
    print(f"PCIe: {link['upload']:.1f} GB/s up, {link['download']:.1f} GB/s down.\n")
    print_table(["mode", "step", "bytes", "peer's bytes", "PSNR", "peer's PSNR"], sizes)
    header = ["pixels", "case", "batch", "submit", "peer's", "ratio", "of PCIe"]
    header += ["latency, ms", "peer's", "ratio", "MB, batch", "MB, one"]
    print_table(header, sorted(speeds, key=lambda row: row[0]))
    print_memory(cases)
    if "target" in cases:
        print_target(cases["lossy"], cases["target"])
    for work in ("encode", "decode"):
        columns = [cases[mode][work]["stages_ms"] for mode in MODES]
        stages = [[stage, *(f"{1e3 * column[stage]:.0f}" for column in columns)] for stage in columns[0]]
        print_table([f"{work} stage", "lossless, µs", "lossy, µs"], stages)
    return bars


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", nargs="+", type=Path, metavar="PHOTO", help="pictures, or folders of them")
    parser.add_argument("--hdr", type=Path, help="an RGB picture of 12 to 16 bits, for the frame 4k12")
    parser.add_argument("--ct", type=Path, help="512x512 raw signed little-endian 16-bit samples, for slice16")
    parser.add_argument("--runs", default=",".join(RUNS), help="FRAME:CODER,... (default: %(default)s)")
    parser.add_argument("--pelwave", type=Path, default=ROOT / "build" / "pelwave", help="the command")
    parser.add_argument("--real-work", type=Path, default=ROOT / "build" / "real_work", help="the benchmark program")
    parser.add_argument("--chart", type=Path, help="an SVG file for the ratios with the pixels on the device")
    options = parser.parse_args()
    command, real_work = options.pelwave.resolve(), options.real_work.resolve()
    runs = [run.partition(":")[::2] for run in options.runs.split(",")]
    if any(frame not in FRAMES or coder not in CODERS for frame, coder in runs):
        parser.error(f"a run is one of {', '.join(FRAMES)}, a colon, and one of {', '.join(CODERS)}")
    for program in (command, real_work):
        if not program.is_file():
            parser.error(f"{program} is not built")

    bars: list[Bar] = []
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        deep = [*(["--hdr", options.hdr] if options.hdr else []), *(["--ct", options.ct] if options.ct else [])]
        output_of(real_work, "--write-frames", folder, *deep, *options.photographs)
        pictures = {path.stem: path for path in Path(folder).iterdir()}
        for frame, coder in runs:
            if frame not in pictures:
                print(f"{frame}:{coder} is left out, since its picture is not given (--hdr, --ct).\n")
                continue
            peer = time_peer(real_work, pictures[frame], coder)
            encodings = [peer[mode, "encode", "device"] for mode in MODES]
            peer_name = f"nvJPEG2000 {encodings[0]['version']}"
            if not bars:
                print(f"The peer is {peer_name}.\n")
            report = time_pelwave(command, pictures[frame], coder, encodings[1]["bytes"])
            for case, encoding in zip(report["cases"], encodings, strict=False):
                faults += unequal_work(case, encoding)
            bars += print_run(f"{CODERS[coder]}, {FRAMES[frame]}", report, peer)
    if not bars:
        sys.exit("No run has its picture.")
    if faults:
        sys.exit("The two sides did not do the same work:\n" + "\n".join(faults))
    if options.chart:
        save_chart(options.chart, f"Frames a second, as multiples of {peer_name}'s", report["device"], bars)


if __name__ == "__main__":
    main()
