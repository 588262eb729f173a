import os
import subprocess
import sys
from pathlib import Path

import pelwave
import pytest
from peers import openjpeg_encode, scene


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def shared(root):
    folder = Path(os.environ.get("PELWAVE_SHARED", root.parent / "shared"))
    if not (folder / "data").exists():
        (pytest.fail if "CI" in os.environ else pytest.skip)("missing: the test data in ../shared")
    return folder


@pytest.fixture
def type_in(tmp_path):
    """Runs a line of bash in the test's folder, with the built command, and gives all that it printed."""
    build = Path(pelwave.__file__).parents[2]

    def run(line, status=0):
        environment = {"PELWAVE_DEVICE": "host", **os.environ, "PATH": f"{build}:{os.environ['PATH']}"}
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, env=environment, capture_output=True, timeout=300)
        printed = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == status, printed
        return printed

    return run


@pytest.fixture
def rgb():
    return scene()


@pytest.fixture
def jp2(rgb):
    """OpenJPEG's file of `rgb`."""
    return openjpeg_encode(rgb)


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a fresh interpreter, and gives what it printed."""

    def run(script, **options):
        (tmp_path / "script.py").write_text(script)
        command = [sys.executable, "script.py"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
