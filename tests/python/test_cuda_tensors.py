"""PyTorch, CuPy and JAX on an NVIDIA GPU. Without one there is nothing to test here."""

import gc
import os
import subprocess
import sys

import numpy as np
import pelwave
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_encode, scene

if not os.path.exists("/dev/nvidiactl"):
    pytest.skip("these need an NVIDIA GPU", allow_module_level=True)
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
torch, cupy, jax = map(pytest.importorskip, ("torch", "cupy", "jax"))

PICTURES = np.stack([scene(seed=seed) for seed in range(7)])
FILES = [openjpeg_encode(picture) for picture in PICTURES]
BUSY_CYCLES = 400_000_000


def decoded(coded):
    return openjpeg_decode(bytes(coded))


def test_all_three_take_the_same_cuda_memory():
    tensor = pelwave.decode_tensor(FILES, channels_first=True, dtype=torch.float16, scale=0.5)
    expected = (np.moveaxis(PICTURES, 3, 1) * 0.5).astype(np.float16)
    in_torch, in_cupy, in_jax = torch.from_dlpack(tensor), cupy.from_dlpack(tensor), jax.dlpack.from_dlpack(tensor)
    assert in_torch.is_cuda
    assert in_torch.data_ptr() == in_cupy.data.ptr == in_jax.unsafe_buffer_pointer()
    for array in (in_torch.cpu().numpy(), in_cupy.get(), np.asarray(in_jax), tensor.numpy()):
        assert_same(array, expected)
    assert_same(torch.from_dlpack(pelwave.upload(PICTURES[0])).cpu().numpy(), PICTURES[0])


@pytest.mark.parametrize("to_gpu", [lambda array: torch.tensor(array).cuda(), cupy.asarray, jax.numpy.asarray])
def test_theirs_are_encoded(to_gpu):
    assert_same(decoded(pelwave.encode(to_gpu(PICTURES[0]), coder="mq")), PICTURES[0])
    assert_same(np.stack([decoded(one) for one in pelwave.encode_batch(to_gpu(PICTURES), coder="mq")]), PICTURES)


def test_views_of_any_strides_are_read_and_written():
    planes = torch.tensor(np.moveaxis(PICTURES, 3, 1).copy()).cuda()
    window = planes.permute(0, 2, 3, 1)[2, 5:40, 3:60:2]
    assert_same(decoded(pelwave.encode(window, coder="mq")), PICTURES[2, 5:40, 3:60:2])
    assert_same(decoded(pelwave.encode(cupy.asarray(PICTURES[0])[::-1], coder="mq")), PICTURES[0, ::-1])
    pelwave.decode_batch(FILES[::-1], out=planes.permute(0, 2, 3, 1))
    assert_same(planes.cpu().numpy(), np.moveaxis(PICTURES[::-1], 3, 1))
    out = cupy.zeros_like(cupy.asarray(PICTURES[0]))
    assert pelwave.absolute_difference(cupy.asarray(PICTURES[0]), PICTURES[1], out=out) is out
    assert_same(out.get(), np.abs(PICTURES[0].astype(int) - PICTURES[1]).astype(np.uint8))
    with pytest.raises(pelwave.ArgumentError, match="cannot be written"):
        pelwave.decode(FILES[0], out=jax.numpy.asarray(PICTURES[0]))


def test_work_in_the_callers_stream_comes_first():
    wanted, picture = torch.tensor(PICTURES[0]).cuda(), torch.tensor(PICTURES[1]).cuda()
    pelwave.encode(picture, coder="mq")
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(BUSY_CYCLES)
        picture.copy_(wanted)
        assert_same(decoded(pelwave.encode(picture, coder="mq")), PICTURES[0])
        torch.cuda._sleep(BUSY_CYCLES)
        picture.zero_()
        pelwave.decode(FILES[2], out=picture)
        assert_same(picture.cpu().numpy(), PICTURES[2])


def test_memory_is_not_used_again_while_a_stream_reads_it():
    with torch.cuda.stream(torch.cuda.Stream()):
        batch = torch.from_dlpack(pelwave.decode_tensor(FILES))
        copy = batch.clone().zero_()
        torch.cuda._sleep(BUSY_CYCLES)
        copy.copy_(batch)
        del batch
        gc.collect()
        for _ in range(5):
            pelwave.decode_tensor(FILES[::-1])
        assert_same(copy.cpu().numpy(), PICTURES)


def test_batches_leave_no_memory_or_descriptors_behind():
    def use():
        for count in range(1, 200):
            torch.from_dlpack(pelwave.decode_tensor(FILES[:1] * count, dtype="float32")).sum()
        torch.cuda.synchronize()
        return torch.cuda.mem_get_info()[0], len(os.listdir("/proc/self/fd"))

    (free, descriptors), (later_free, later_descriptors) = use(), use()
    assert later_descriptors <= descriptors + 2
    assert later_free > free - (64 << 20)


def test_the_training_example_learns(root):
    example = [sys.executable, root / "examples/train_on_patches.py"]
    assert float(subprocess.check_output(example, text=True).removeprefix("accuracy")) > 0.9
