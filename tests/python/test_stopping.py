"""Ctrl-C, and threads that are at work when Python exits."""

import subprocess
import sys

import numpy as np
import pelwave
import pytest

# The alarm counts the process's own CPU time, so it comes while the call is at work however busy the machine is.
INTERRUPTED = """
import os, signal, sys, numpy as np, pelwave
noise = np.random.default_rng(0).integers(0, 256, (1024, 1024), np.uint8)
coded = open("noise.jp2", "rb").read()
pelwave.decode(coded)
pelwave.encode(noise, coder="mq")
signal.signal(signal.SIGPROF, signal.default_int_handler)
signal.setitimer(signal.ITIMER_PROF, 1)
try:
    {call}
except KeyboardInterrupt:
    print(sorted(os.listdir()), (pelwave.decode(coded) == noise).all())
"""


@pytest.fixture(scope="module")
def noise():
    return np.random.default_rng(0).integers(0, 256, (1024, 1024), np.uint8)


@pytest.fixture(scope="module")
def coded(noise):
    return bytes(pelwave.encode(noise, container="jp2"))


@pytest.mark.parametrize(
    "call",
    [
        # Without a stop, each would outlast the test's patience on a CPU.
        "pelwave.decode_batch([coded] * 20000, [np.empty_like(noise)] * 20000)",
        "pelwave.encode_batch([noise] * 20000, coder='mq', bytes=1000)",
    ],
)
def test_ctrl_c_stops_a_batch(tmp_path, coded, run_python, call):
    (tmp_path / "noise.jp2").write_bytes(coded)
    assert run_python(INTERRUPTED.format(call=call)) == "['noise.jp2', 'script.py'] True\n"


@pytest.mark.parametrize("call", ["decode(reader_file)", "run_request(pelwave.Request(pelwave.Reader(reader_file)))"])
def test_ctrl_c_does_not_wait_for_work_that_cannot_stop(tmp_path, coded, run_python, call):
    """The file's reads stand in for a long launch: they end only once the call has returned."""
    (tmp_path / "noise.jp2").write_bytes(coded)
    script = f"""
import io, os, signal, threading, pelwave
signal.signal(signal.SIGINT, signal.default_int_handler)
has_returned = threading.Event()
class Stuck(io.BytesIO):
    def read(self, size):
        if threading.current_thread() is not threading.main_thread() and not has_returned.is_set():
            os.kill(os.getpid(), signal.SIGINT)
            has_returned.wait()
        return super().read(size)
reader_file = Stuck(open("noise.jp2", "rb").read())
try:
    pelwave.{call}
except KeyboardInterrupt:
    has_returned.set()
    print(pelwave.decode("noise.jp2").shape)
"""
    if pelwave.default_device().info.kind != "cpu":
        (tmp_path / "noise.jp2").write_bytes(pelwave.encode(np.tile(pelwave.decode(coded), (12, 12))))
    assert run_python(script) == f"{pelwave.info(tmp_path / 'noise.jp2').shape}\n"


@pytest.mark.parametrize(
    "call",
    [
        "pelwave.decode(coded)",
        "pelwave.decode(Path('noise.jp2'), region=(0, 0, 8, 8))",
        "pelwave.decode(io.BytesIO(coded), reduce=3)",
        "pelwave.run_requests([pelwave.Request(pelwave.Reader(io.BytesIO(coded)), reduce=3)] * 4)",
        "pelwave.transcode(coded, 'out.jph')",
        "pelwave.decode_files('noise.jp2', 'out.pgm')",
        "pelwave.info(coded)",
    ],
)
def test_daemon_threads_at_work_let_python_exit(tmp_path, coded, call):
    (tmp_path / "noise.jp2").write_bytes(coded)
    script = f"""
import io, sys, threading, pelwave
from pathlib import Path
coded, begun = Path("noise.jp2").read_bytes(), threading.Semaphore(0)
def work():
    while True:
        {call}
        begun.release()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
for _ in range(3):
    begun.acquire()
print("the end")
sys.exit(5)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout, done.stderr) == (5, "the end\n", "")
    assert not list(tmp_path.glob(".pelwave-*"))
