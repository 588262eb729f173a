import gc

import numpy as np
import pelwave
import pelwave.opencl
import pyopencl
import pyopencl.array
import pytest
from peers import assert_same, openjpeg_decode


@pytest.fixture
def device():
    return pelwave.default_device()


@pytest.fixture
def queue(device):
    return pelwave.opencl.queue_of(device)


def test_the_codec_works_in_the_arrays_of_your_own_context(queue, rgb, jp2):
    own = pyopencl.CommandQueue(pyopencl.Context([queue.device]))
    device = pelwave.opencl.adopt(own)
    stack = pyopencl.array.to_device(own, np.zeros((2, *rgb.shape), np.uint8))
    image = pelwave.opencl.wrap(stack[1], device)
    pelwave.decode(jp2, image)
    assert_same(stack.get(), np.array([0 * rgb, rgb]))
    stack[1].set(255 - rgb)
    assert_same(openjpeg_decode(pelwave.encode(image)), 255 - rgb)
    with pytest.raises(pelwave.ArgumentError, match="context"):
        pelwave.opencl.wrap(stack[1], pelwave.default_device())


def test_slices_keep_their_place(device, queue, rgb):
    array = pyopencl.array.to_device(queue, rgb)
    assert_same(pelwave.opencl.wrap(array[5:30:2, 7:20], device).numpy(), rgb[5:30:2, 7:20])
    assert_same(pelwave.opencl.wrap(array[::-1], device).numpy(), rgb[::-1])
    with pytest.raises(pelwave.ArgumentError, match="strides"):
        pelwave.opencl.wrap(array[:, ::2], device)


def test_an_array_shares_and_keeps_its_image(device, rgb):
    picture = rgb[:, :64].copy()
    image = pelwave.upload(picture)
    array = pelwave.opencl.as_array(image)
    array[3].set(picture[4])
    picture[3] = picture[4]
    assert_same(image.numpy(), picture)
    del image
    gc.collect()
    pelwave.upload(0 * picture)
    assert_same(array.get(), picture)


def test_the_strides_of_a_part_lead_to_its_samples(device, rgb):
    array = pelwave.opencl.as_array(pelwave.upload(rgb).crop(3, 2, 50, 40).upside_down())
    assert_same(array[1].get(), rgb[40, 3:53])
    assert_same(pelwave.opencl.wrap(array, device).numpy(), rgb[41:1:-1, 3:53])


def test_an_opencl_image_gives_its_shape_and_format(device, queue):
    texel = pyopencl.ImageFormat(pyopencl.channel_order.RGBA, pyopencl.channel_type.UNORM_INT8)
    image = pelwave.opencl.wrap(
        pyopencl.create_image(queue.context, pyopencl.mem_flags.READ_WRITE, texel, (8, 5)), device
    )
    assert (image.shape, image.format) == ((5, 8, 4), pelwave.Format(np.uint8, normalised=True))
    with pytest.raises(pelwave.ArgumentError, match="storage"):
        pelwave.opencl.as_array(image)
