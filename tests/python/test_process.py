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


def test_without_a_driver_the_host_is_the_default(tmp_path, run_python):
    (tmp_path / "none").mkdir()
    script = """
import pelwave
print(pelwave.default_device().info.name)
try:
    pelwave.Device(0)
except pelwave.DeviceError as error:
    print(error)
"""
    no_drivers = os.environ | {"OCL_ICD_VENDORS": str(tmp_path / "none"), "PELWAVE_DEVICE": ""}
    assert run_python(script, env=no_drivers).startswith("host\nno OpenCL device found")


def test_small_work_starts_no_driver_but_images_are_on_opencl(run_python):
    script = """
from pathlib import Path
import numpy as np
import pelwave
decoder = pelwave.Decoder()
coded = pelwave.transcode(pelwave.encode(np.zeros((64, 64), np.uint8), coder="mq"))
decoder.decode(coded), decoder.decode_batch([coded]), pelwave.decode_components(coded)
print("libOpenCL" in Path("/proc/self/maps").read_text())
print(decoder.decode_image(coded).device.info in pelwave.Device.list())
pelwave.set_default_device(named := pelwave.Device("host"))
pelwave.decode(coded)
print(named.memory_use().most_held > 0)
"""
    assert run_python(script, env=os.environ | {"PELWAVE_DEVICE": ""}) == "False\nTrue\nTrue\n"


def test_a_forked_child_goes_on_with_the_host(run_python):
    script = """
import gc, os, sys, warnings
import numpy as np
import pelwave
warnings.simplefilter("ignore", DeprecationWarning)
picture = np.full((450, 700, 3), 9, np.uint8)

def in_child(work):
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        work()
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0

decoder, plain = pelwave.Decoder(), bytes(pelwave.encode(picture))
on_host = pelwave.Decoder(device=pelwave.Device("host"))
for one in (decoder, on_host):
    one.decode_batch([plain] * 9)
in_child(lambda: print("before the driver", decoder.decode(plain).max(), on_host.decode_batch([plain] * 9)[8].max()))

encoder, image, pinned = pelwave.Encoder(device=pelwave.Device()), pelwave.upload(picture), pelwave.pinned_empty(9)
coded = encoder.encode_batch([picture, picture[1:], picture[2:]])[0]

def after():
    global encoder, image, pinned
    for call in (lambda: pelwave.Device(0), image.numpy, lambda: encoder.encode(picture)):
        try:
            call()
        except pelwave.ForkError as error:
            print("spawn" in str(error), end=" ")
    del encoder, image, pinned
    gc.collect()
    print(decoder.decode(plain).max(), pelwave.decode(pelwave.encode(picture)).max(), pelwave.Device().info.name)

in_child(after)
print("parent", pelwave.decode(coded).max())
"""
    printed = run_python(script, env=os.environ | {"PELWAVE_DEVICE": ""})
    assert printed == "before the driver 9 9\nTrue True True 9 9 host\nparent 9\n"


def test_other_threads_run_during_a_call(rgb, jp2):
    """With switching off, another thread runs only where a call lets go of the GIL."""
    decoder, encoder, stack = pelwave.Decoder(), pelwave.Encoder(), [rgb] * 50

    def repeat(call, events):
        # On a busy machine, one call may be over before the other thread gets a core.
        for _ in range(200):
            call()
            if events:
                break
        events.append("call")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        for call in (lambda: encoder.encode_batch(stack), lambda: decoder.decode_images([jp2] * 50)):
            events = []
            thread = threading.Thread(target=repeat, args=(call, events))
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
