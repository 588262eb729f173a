import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

RELEASED = Path(__file__).resolve().parent.parent


@pytest.fixture
def files():
    return RELEASED / "files"


@pytest.fixture
def rgb():
    """The stored files hold this too."""
    y, x, component = np.ogrid[:24, :32, :3]
    return ((3 * x + 5 * y + 40 * component + x * y % 7) % 256).astype(np.uint8)


@pytest.fixture
def grey(rgb):
    return rgb[..., 0].copy()


@pytest.fixture
def command(tmp_path):
    """Runs build/pelwave, or $PELWAVE, in the test's folder."""
    program = os.environ.get("PELWAVE", RELEASED.parent.parent / "build" / "pelwave")

    def run(*arguments):
        return subprocess.run(
            [program, *arguments], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
        )

    return run
