import ast
import os
import sys
import threading
from pathlib import Path

import pelwave


def test_importing_and_info_need_no_driver(tmp_path, jp2, run_python):
    (tmp_path / "a.jp2").write_bytes(jp2)
    script = """
from pathlib import Path
def libraries():
    return {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if ".so" in line}
import pelwave
print(pelwave.info("a.jp2").shape)
before = libraries()
pelwave.Device.list()
print(bool(libraries() - before))
"""
    assert run_python(script) == "(45, 70, 3)\nTrue\n"


def test_a_missing_driver_is_a_device_error(tmp_path, run_python):
    (tmp_path / "none").mkdir()
    script = "import pelwave\ntry: pelwave.default_device()\nexcept pelwave.DeviceError as error: print(error)"
    assert "OpenCL" in run_python(script, env=os.environ | {"OCL_ICD_VENDORS": str(tmp_path / "none")})


def test_a_forked_child_is_told_to_spawn_and_ends(run_python):
    script = """
import gc, os, sys, warnings
import numpy as np
import pelwave
warnings.simplefilter("ignore", DeprecationWarning)
picture = np.full((45, 70, 3), 9, np.uint8)

def in_child(work):
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        work()
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0

in_child(lambda: print("before the driver", pelwave.decode(pelwave.encode(picture)).max()))

encoder, image, pinned = pelwave.Encoder(), pelwave.upload(picture), pelwave.pinned_empty(9)
coded = encoder.encode_batch([picture, picture[1:], picture[2:]])[0]
plain = bytes(coded)
pelwave.decode_batch([coded, coded])

def after():
    global encoder, image, pinned
    for call in (pelwave.Device, image.numpy, lambda: encoder.encode(picture), lambda: pelwave.decode(plain)):
        try:
            call()
        except pelwave.ForkError as error:
            print("spawn" in str(error), end=" ")
    del encoder, image, pinned
    gc.collect()
    print(pelwave.info(plain).shape)

in_child(after)
print("parent", pelwave.decode(coded).max())
"""
    assert run_python(script) == "before the driver 9\nTrue True True True (45, 70, 3)\nparent 9\n"


def test_other_threads_run_during_a_call(rgb, jp2):
    """With switching off, another thread runs only where a call lets go of the GIL."""
    decoder, encoder, stack = pelwave.Decoder(), pelwave.Encoder(), [rgb] * 50
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        for call in (lambda: encoder.encode_batch(stack), lambda: decoder.decode_images([jp2] * 50)):
            events = []
            thread = threading.Thread(target=lambda call=call, events=events: (call(), events.append("call")))
            thread.start()
            events.append("other")
            thread.join()
            assert events == ["other", "call"]
    finally:
        sys.setswitchinterval(interval)


def test_the_stub_names_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(pelwave.__file__).with_name("_core.pyi").read_text())
    names = {
        getattr(node, "name", None) or node.target.id for node in stub.body if not isinstance(node, ast.ImportFrom)
    }
    assert public(names) == public(dir(pelwave._core))
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            methods = [item.name for item in node.body if isinstance(item, ast.FunctionDef)]
            assert public(methods) == public(dir(getattr(pelwave._core, node.name)))


def test_every_typed_option_is_known():
    assert pelwave.Encoder(**dict.fromkeys(pelwave.EncodeOptions.__annotations__)).device is pelwave.default_device()
    assert pelwave.Decoder(**dict.fromkeys(pelwave.DecodeOptions.__annotations__)).device is pelwave.default_device()
    assert pelwave.default_device().info in pelwave.Device.list()
