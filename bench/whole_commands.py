"""Times whole commands for the benchmarks that compare them."""

import json
import resource
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]


@dataclass
class Times:
    """In milliseconds."""

    wall: float
    cpu: float


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Command) -> Times:
    start, cpu = time.perf_counter(), cpu_of_children()
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed: {result.stderr}")
    return Times(1000 * (time.perf_counter() - start), 1000 * (cpu_of_children() - cpu))


def median_times(commands: Sequence[Command], repeats: int) -> list[Times]:
    """The commands take turns, so that a drift of the machine meets them all. A first round fills the caches."""
    rounds = [[run(command) for command in commands] for _ in range(repeats + 1)][1:]
    return [
        Times(statistics.median(times.wall for times in own), statistics.median(times.cpu for times in own))
        for own in zip(*rounds, strict=True)
    ]


def report_of(pelwave: Command) -> dict[str, object]:
    report: dict[str, object] = json.loads(subprocess.check_output([*pelwave, "--json"]))
    return report


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")
