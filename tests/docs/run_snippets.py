#!/usr/bin/env python3
"""Usage: run_snippets.py BUILD_FOLDER COMPILER. Runs each sh, c and cpp block of the manual on fresh input files."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from snippets import Snippet, runnable_snippets

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LEFT_OUT = {"performance.md": "its commands need a GPU and nvJPEG2000", "python.md": "the Python tests run it"}


def skip_without_tools(build: Path) -> None:
    missing = [tool for tool in ("ffmpeg", "ojph_compress", "opj_compress") if not shutil.which(tool)]
    if not (build / "libpelwave_gl.so").exists():
        missing.append("the shared pelwave::gl")
    if missing:
        print(f"SKIPPED: the manual's snippets need {', '.join(missing)}")
        sys.exit(1 if os.environ.get("CI") else 77)


def compile_snippets(snippets: list[Snippet], build: Path, compiler: str, program: Path) -> None:
    """Into one program, which runs the snippet whose index it is given."""
    source = '#include "given.hpp"\n'
    for index, snippet in enumerate(snippets):
        source += f"struct Snippet{index} : Given {{ void run() {{\n"
        source += f'#line {snippet.line} "{snippet.page}"\n{snippet.code}}} }};\n'
    cases = "".join(f"case {index}: Snippet{index}().run(); return 0;\n" for index in range(len(snippets)))
    source += f"int main(int, char** arguments) {{ switch (std::atoi(arguments[1])) {{ {cases} }} return 1; }}\n"
    folders = [f"-I{HERE}", f"-I{ROOT}/include", f"-I{ROOT}/examples/gl", f"-L{build}", f"-Wl,-rpath,{build}"]
    libraries = [f"-l{name}" for name in ("pelwave", "pelwave_io", "pelwave_gl", "OpenCL", "OpenGL", "EGL")]
    command = [compiler, "-std=c++20", "-x", "c++", "-", "-o", str(program), *folders, *libraries]
    subprocess.run(command, input=source.encode(), check=True)


def compile_c(snippet: Snippet, build: Path, compiler: str, program: Path) -> list[str]:
    """The snippet is the body of main."""
    source = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "pelwave/pelwave"))
    source += f"int main(void) {{\n{snippet.code}}}\n"
    flags = [f"-I{ROOT}/include", f"-L{build}", f"-Wl,-rpath,{build}", "-lpelwave_c"]
    subprocess.run([compiler, "-std=c99", "-x", "c", "-", "-o", program, *flags], input=source.encode(), check=True)
    return [str(program)]


def passes(snippet: Snippet, command: list[str], inputs: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(inputs, folder, symlinks=True, dirs_exist_ok=True)
        result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    print(f"{snippet.page.relative_to(ROOT)}:{snippet.line}: {'FAILED' if result.returncode else 'ok'}", flush=True)
    if result.returncode:
        print(result.stdout + result.stderr)
    return result.returncode == 0


def main(build: Path, compiler: str, scratch: Path) -> bool:
    skip_without_tools(build)
    pages = [page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] if page.name not in LEFT_OUT]
    snippets = [snippet for page in sorted(pages) for snippet in runnable_snippets(page)]
    scripts = [snippet for snippet in snippets if snippet.language == "sh"]
    fragments = [snippet for snippet in snippets if snippet.language == "cpp"]
    assert scripts and fragments

    os.environ["PATH"] = f"{build}{os.pathsep}{os.environ['PATH']}"
    inputs = scratch / "inputs"
    inputs.mkdir()
    (inputs / "run").symlink_to(build / "pelwave")
    subprocess.run([HERE / "make_inputs"], cwd=inputs, stdin=subprocess.DEVNULL, check=True)
    program = scratch / "snippets"
    compile_snippets(fragments, build, compiler, program)

    results = [passes(script, ["bash", "-exo", "pipefail", "-c", script.code], inputs) for script in scripts]
    results += [passes(fragment, [str(program), str(index)], inputs) for index, fragment in enumerate(fragments)]
    for snippet in snippets:
        if snippet.language == "c":
            results.append(passes(snippet, compile_c(snippet, build, compiler, program), inputs))
    return all(results)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        sys.exit(0 if main(Path(sys.argv[1]).resolve(), sys.argv[2], Path(scratch_folder)) else 1)
