import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from fractions import Fraction

import numpy as np
import pelwave
import PIL.Image
import pytest
from peers import assert_same, openjpeg_decode, scene

CLIP = b"YUV4MPEG2 W2 H2 F25:1 Ip A1:1 Cmono\nFRAME\naaaaFRAME\nbbbb"


@pytest.fixture
def pictures(tmp_path, monkeypatch):
    """What the folder "in" holds, by name."""
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    scenes = {name: scene(seed=seed) for seed, name in enumerate("abcd")}
    for name, picture in scenes.items():
        PIL.Image.fromarray(picture).save(f"in/{name}.png")
    return scenes


@pytest.fixture
def endless_pipe(tmp_path):
    """Gives two frames, and then makes its reader wait."""
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "pipe", "r+b", buffering=0) as pipe:
        pipe.write(CLIP)
        yield tmp_path / "pipe"


def test_a_folder_goes_there_and_back(pictures, tmp_path):
    report = pelwave.encode_files("in", "part1", to="jp2", levels=2, verify=True)
    assert report.outputs == [f"part1/{name}.jp2" for name in pictures]
    assert (report.frames, report.failures, report.least_psnr) == (4, [], np.inf)
    assert report.coded_bytes == sum(map(os.path.getsize, report.outputs))
    assert report.frames_by_device == {"host": 4}
    assert pelwave.info("part1/a.jp2").levels == 2
    assert_same(openjpeg_decode((tmp_path / "part1/b.jp2").read_bytes()), pictures["b"])

    assert pelwave.transcode_files(tmp_path / "part1", "ht", device="all").frames == 4
    assert pelwave.info("ht/a.jph").coder == "ht"
    pelwave.decode_files("ht", "out/%d.png", region=(0, 0, 8, 4), start_number=1)
    assert_same(np.asarray(PIL.Image.open("out/3.png")), pictures["c"][:4, :8])


def test_one_bad_file_fails_alone(pictures, tmp_path):
    bad = os.fsdecode(b"in/\xff.png")
    (tmp_path / bad).write_text("no picture")
    heard = []
    report = pelwave.encode_files("in", "out", on_failure=heard.append)
    assert sorted(os.listdir("out")) == [f"{name}.jph" for name in pictures]
    assert heard == report.failures
    [failure] = pickle.loads(pickle.dumps(report)).failures
    assert (failure.input, type(failure.error)) == (bad, pelwave.UnsupportedError)
    assert pelwave.encode_files("in", "out", skip_existing=True).skipped == 4


def test_pairs_go_to_the_given_devices(pictures):
    pairs = ((f"in/{name}.png", f"{name}/f.j2c") for name in pictures)
    report = pelwave.encode_files(pairs, coder="ht", device=2 * [pelwave.default_device()])
    assert sum(report.frames_by_device.values()) == 4
    assert all(re.search(r"\(device [01]\)$", name) for name in report.frames_by_device)
    assert pelwave.info("d/f.j2c").coder == "ht"
    assert pelwave.decode_files([]).frames == 0


def test_raw_samples_and_rates(tmp_path):
    (tmp_path / "a.raw").write_bytes(bytes([1, 2, 3, 4]))
    raw = pelwave.RawLayout((2, 1), "grey", 12, byte_order="big")
    pelwave.encode_files(tmp_path / "a.raw", tmp_path / "a.jph", raw=raw, rate=29.97)
    pelwave.decode_files(tmp_path / "a.jph", tmp_path / "b.raw", byte_order="little")
    assert (tmp_path / "b.raw").read_bytes() == bytes([2, 1, 4, 3])
    for rate, tag in [(None, b" F30000:1001 "), (Fraction(25, 2), b" F25:2 ")]:
        pelwave.decode_files(tmp_path / "a.jph", tmp_path / "b.y4m", rate=rate)
        assert tag in (tmp_path / "b.y4m").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (["in"], {}, "an input and an output"),
        ([["in/a.png"]], {}, "a pair must be"),
        (["in", "a.jph"], {}, "several frames"),
        (["in", "out"], {"qualty": 1}, "qualty"),
        (["in", "out"], {"jobs": 0}, "jobs must be"),
        (["in", "out"], {"rate": 0}, "rate must be"),
        (["in", "out"], {"container": "jp2"}, "extension picks"),
        (["in", "out"], {"device": "0"}, "device must be"),
        (["in", "out"], {"raw": pelwave.RawLayout((2, 2), "grey", 12)}, "byte_order"),
    ],
)
def test_bad_arguments_are_refused(pictures, arguments, options, words):
    with pytest.raises(pelwave.ArgumentError, match=words):
        pelwave.encode_files(*arguments, **options)
    assert os.listdir() == ["in"]


def test_progress_comes_on_the_calling_thread(pictures):
    steps = []
    pelwave.encode_files("in", "out", on_progress=lambda step: steps.append((threading.get_ident(), step)))
    assert {(thread, step.expected) for thread, step in steps} == {(threading.get_ident(), 4)}
    done = [step.done for _, step in steps]
    assert (done[0], done[-1], done) == (0, 4, sorted(done))


def test_a_warning_of_every_file_is_given_three_times(pictures):
    for name, picture in pictures.items():
        pelwave.save(f"in/{name}.jph", picture, metadata=pelwave.Metadata("rgb", resolution=(100, 100)))
    with pytest.warns(pelwave.PelwaveWarning, match="no place for") as given:
        report = pelwave.decode_files("in", "out", to="raw")
    assert [warning.filename for warning in given] == 3 * [__file__]
    assert len(report.warnings) == 4


def test_an_event_cancels_while_the_gil_is_free(endless_pipe, tmp_path):
    cancel, written = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: written.wait(60) and cancel.set())
    other.start()
    with pytest.raises(pelwave.CancelledError):
        pelwave.encode_files(
            endless_pipe, tmp_path / "out/%d.jph", cancel=cancel, on_progress=lambda s: s.frames == 2 and written.set()
        )
    other.join()
    assert sorted(os.listdir(tmp_path / "out")) == ["0.jph", "1.jph"]
    (tmp_path / "clip.y4m").write_bytes(CLIP)
    with pytest.raises(pelwave.CancelledError):
        pelwave.encode_files(tmp_path / "clip.y4m", tmp_path / "late/%d.jph", cancel=cancel)
    assert not (tmp_path / "late").exists()


def test_an_exception_from_a_callback_ends_the_run(endless_pipe, tmp_path):
    with pytest.raises(ZeroDivisionError):
        pelwave.encode_files(endless_pipe, tmp_path / "out/%d.jph", on_progress=lambda step: 1 / (2 - step.frames))
    assert sorted(os.listdir(tmp_path / "out")) == ["0.jph", "1.jph"]


@pytest.mark.parametrize("call", ["decode_files('-', 'out.y4m')", "decode_files('big.jph', '-', to='raw')"])
def test_ctrl_c_ends_a_wait_for_a_pipe(tmp_path, call):
    pelwave.save(tmp_path / "big.jph", np.zeros((1024, 2048), np.uint8))
    script = f"""
import os, signal, sys, pelwave
signal.signal(signal.SIGINT, signal.default_int_handler)
pelwave.default_device()
try:
    os.write(1, b"!")
    pelwave.{call}
except KeyboardInterrupt:
    sys.exit(7)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as child:
        try:
            assert child.stdout.read(2 if "big" in call else 1).startswith(b"!")
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.3)
            child.send_signal(signal.SIGINT)
            assert child.wait(20) == 7
        finally:
            child.kill()
    assert os.listdir(tmp_path) == ["big.jph"]


def test_a_forked_child_is_refused_the_drivers(run_python, pictures):
    script = """
import os, warnings, pelwave
warnings.simplefilter("ignore", DeprecationWarning)
opencl = pelwave.default_device()
if os.fork() == 0:
    for device in [opencl, "all"]:
        try:
            pelwave.encode_files("in", "out", device=device)
        except pelwave.ForkError:
            print("refused", flush=True)
    print(*pelwave.encode_files("in", "out").frames_by_device, flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python(script).split() == ["refused", "refused", "host"]


def test_no_message_names_a_flag_of_the_command(root):
    def flags(source):
        strings = re.findall(r"""'(?:\\.|[^'\\\n])'|("{3}[\s\S]*?"{3}|"(?:\\.|[^"\\\n])*")""", source)
        return [text for text in strings if re.search(r"(?<![\w-])--[a-z{]", text)]

    assert flags("""if (--left == '"') fail("past the limit (--max-{})", --count);""") == [
        '"past the limit (--max-{})"'
    ]
    sources = [path for top in ["src", "include", "python"] for path in (root / top).rglob("*.[ch]pp")]
    sources += (root / "python").rglob("*.py")
    assert len(sources) > 100
    assert {str(path): found for path in sources if (found := flags(path.read_text()))} == {}
