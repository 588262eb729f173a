#!/usr/bin/env python3
"""Transcodes a folder of JPEG 2000 files to HTJ2K on Dask, with one device a worker.

Each task is a chunk of files, which a worker reads, transcodes and writes side by side. A file appears under
its name only once it is whole, and Dask gives a lost worker's chunks to the others. Files that are done already are
passed over, so a stopped run can be started again.

On many machines that share the folders, start a worker for each device, and give this script --scheduler:

    PELWAVE_DEVICE=0 dask worker tcp://SCHEDULER:8786 --nworkers 1 --nthreads 1
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import distributed
import pelwave

EXTENSIONS = {".jp2", ".jpx", ".jpf", ".j2k", ".j2c", ".jpc"}
LARGEST_CHUNK = 256
# Dask has no complete type annotations.
dask: Any = distributed


def local_cluster(devices: Sequence[str], threads: int = 1) -> Any:
    """A spawned process for each device, reachable from this machine only."""
    private = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    workers = {
        index: {"cls": dask.Nanny, "options": {"env": {"PELWAVE_DEVICE": device}, "nthreads": threads, **private}}
        for index, device in enumerate(devices)
    }
    return dask.SpecCluster(workers, {"cls": dask.Scheduler, "options": private})


def transcode_chunk(pairs: Sequence[tuple[Path, Path]]) -> list[tuple[Path, str | None]]:
    """Each source with its error if it has one. A bad file fails alone."""
    try:
        # A lost worker may have done a part of this chunk.
        report = pelwave.transcode_files(pairs, skip_existing=True)
    except pelwave.Error as error:
        return [(source, None if target.exists() else f"{source}: {error}") for source, target in pairs]
    errors = {Path(failure.input): str(failure.error) for failure in report.failures}
    return [(source, errors.get(source)) for source, _ in pairs]


def pending_files(source: Path, target: Path) -> dict[Path, Path]:
    """The source of each target that is still missing."""
    sources: dict[Path, Path] = {}
    for path in sorted(source.resolve().rglob("*")):
        if path.suffix.lower() in EXTENSIONS and path.is_file():
            result = target.resolve() / path.relative_to(source.resolve()).with_suffix(".jph")
            if sources.setdefault(result, path) != path:
                sys.exit(f"{sources[result]} and {path} would both become {result}")
    return {result: path for result, path in sources.items() if not result.exists()}


def transcode_files(client: Any, sources: dict[Path, Path]) -> Iterator[tuple[Path, str | None]]:
    """Each source as its chunk is finished, with its error if it has one."""
    pairs = [(source, target) for target, source in sources.items()]
    # At least 16 chunks, so that a short list is still shared out.
    size = max(1, min(LARGEST_CHUNK, len(pairs) // 16))
    chunks = [pairs[start : start + size] for start in range(0, len(pairs), size)]
    for _, results in dask.as_completed(client.map(transcode_chunk, chunks, pure=False), with_results=True):
        yield from results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--scheduler", help="the address of a running cluster")
    place.add_argument(
        "--devices", nargs="+", default=[""], help="indices or names on this machine (default: the best)"
    )
    options = parser.parse_args()
    if not options.source.is_dir():
        parser.error(f"{options.source} is not a folder")

    sources = pending_files(options.source, options.target)
    with dask.Client(options.scheduler or local_cluster(options.devices)) as client:
        failures = [error for _, error in transcode_files(client, sources) if error]
        if client.cluster:
            client.shutdown()
    print(f"{len(sources) - len(failures)} of {len(sources)} files transcoded")
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
