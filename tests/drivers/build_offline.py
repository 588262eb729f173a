#!/usr/bin/env python3
"""Usage: build_offline.py RECORD_PROGRAMS. Compiles the library's kernels for AMD's and Intel's GPUs, and runs none.

It fails if a kernel does not build, or spills more registers than KNOWN_SPILLS allows.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

INTEL = Path(__file__).resolve().parents[2] / "build/intel-compiler/usr"
AMD_LIBRARIES = next(Path("/usr/lib").glob("*/amdgcn/bitcode"), None)

# The most vector registers that any variant of a kernel spills, with Debian 12's compilers. All others spill none.
KNOWN_SPILLS: dict[str, dict[str, int]] = {
    "gfx906": {},
    "gfx1030": {},
    "tgllp": {"encode_solo": 13, "decode_solo": 26},
    "dg2": {"encode_solo": 18, "decode_solo": 45},
}


@dataclass
class Program:
    source: Path
    options: list[str]


def output_of(command: list[str | Path], **variables: str) -> str:
    return subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, env=os.environ | variables)


def build_for_amd(target: str, program: Program) -> dict[str, int]:
    machine = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", f"--rocm-device-lib-path={AMD_LIBRARIES}"]
    assembly = output_of(["clang-15", *machine, "-O3", "-S", "-o", "-", *program.options, program.source])
    found = re.findall(r"^    \.name: +(\w+)$.*?\.vgpr_spill_count: +(\d+)", assembly, re.MULTILINE | re.DOTALL)
    if not found:
        sys.exit(f"the assembly for {target} states no kernel's spills")
    return {kernel: int(count) for kernel, count in found}


def build_for_intel(target: str, program: Program) -> dict[str, int]:
    files = ["-file", program.source, "-out_dir", program.source.parent]
    log = output_of(
        [INTEL / "bin/ocloc", "compile", "-device", target, "-options", " ".join(program.options), *files],
        LD_LIBRARY_PATH=str(next(INTEL.glob("lib/*/libocloc.so")).parent),
    )
    return {kernel: int(count) for kernel, count in re.findall(r"kernel (\w+) .* spilled around (\d+)", log)}


TARGETS: dict[str, tuple[str, Callable[[str, Program], dict[str, int]]]] = {
    "gfx906": ("amd", build_for_amd),
    "gfx1030": ("amd", build_for_amd),
    "tgllp": ("intel", build_for_intel),
    "dg2": ("intel", build_for_intel),
}


def faults_on(target: str, folder: Path, pool: ThreadPoolExecutor) -> list[str]:
    maker, build = TARGETS[target]
    sources = sorted((folder / maker).glob("*.cl"))
    programs = [Program(source, source.with_suffix(".options").read_text().split()) for source in sources]
    builds = [pool.submit(build, target, program) for program in programs]
    faults = [] if programs else ["no program was recorded"]
    known = KNOWN_SPILLS[target]
    most: dict[str, int] = {}
    for program, result in zip(programs, builds, strict=True):
        options = " ".join(program.options)
        try:
            spills = result.result()
        except subprocess.CalledProcessError as failure:
            faults.append(f"a program does not build with {options}:\n{failure.output}")
            continue
        for kernel, count in spills.items():
            if count > 0:
                most[kernel] = max(most.get(kernel, 0), count)
            if count > known.get(kernel, 0):
                faults.append(f"{kernel} spills {count} registers, and may {known.get(kernel, 0)}, with {options}")
    # This also shows that the compiler's reports are still understood.
    faults += [f"{kernel} no longer spills; take it out of KNOWN_SPILLS" for kernel in known.keys() - most.keys()]
    print(f"{target}: {len(programs)} programs; spills: {most or 'none'}", flush=True)
    return [f"{target}: {fault}" for fault in faults]


def main() -> int:
    if not (shutil.which("clang-15") and AMD_LIBRARIES and (INTEL / "bin/ocloc").exists()):
        print("SKIPPED: clang-15, rocm-device-libs or Intel's ocloc is missing; ./test --slow installs them")
        return 1 if os.environ.get("CI") else 77
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        subprocess.check_call([sys.argv[1], folder])
        faults = [fault for target in TARGETS for fault in faults_on(target, Path(folder), pool)]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
