"""Times whole commands for the benchmarks that compare them. It needs GNU time."""

import json
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]


@dataclass
class Times:
    """In milliseconds, with the peak resident memory in megabytes."""

    wall: float
    cpu: float
    memory: float


def run(command: Command) -> Times:
    # A child's peak memory counts that of whatever started it, so a small program stands in between.
    with tempfile.NamedTemporaryFile("r") as peak:
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        result = subprocess.run(
            ["time", "-f%M", "-o", peak.name, *command], capture_output=True, text=True, check=False
        )
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        if result.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, command))} failed: {result.stderr}")
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Times(1000 * wall, 1000 * cpu, int(peak.read()) * 1024 / 1e6)


def median_times(commands: Sequence[Command], repeats: int) -> list[Times]:
    """The commands take turns, so that a drift of the machine meets them all. A first round fills the caches."""
    rounds = [[astuple(run(command)) for command in commands] for _ in range(repeats + 1)][1:]
    return [Times(*map(statistics.median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]


def report_of(pelwave: Command) -> dict[str, object]:
    report: dict[str, object] = json.loads(subprocess.check_output([*pelwave, "--json"]))
    return report


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")
