import subprocess
import sys
from pathlib import Path

import pytest
from peers import openjpeg_encode, scene


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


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
