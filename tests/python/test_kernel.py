import numpy as np
import pelwave
import pytest
from peers import assert_same, scene

GREY = scene((45, 70))
SOURCE = """
PIXEL_KERNEL void look_up(Position at, INPUT(a), OUTPUT(b), __global const int* table, int2 step,
                          SUM(total), INT_RANGE(span), COUNTS(odd)) {
    const int value = table[read_int(a, at.x + step.x, at.y + step.y).x] + EXTRA;
    write_int(b, value);
    sum_add_int(total, (int4)(value));
    range_add_int(span, (int4)(value));
    count_add(odd, value & 1);
}"""
TABLE = np.arange(256)[::-1] // 2
EXPECTED = (TABLE[np.roll(GREY, -1, axis=1)] + 3).astype(np.uint8)


@pytest.fixture(scope="module")
def kernel():
    return pelwave.Kernel(SOURCE, halo=1, border="wrap", defines={"EXTRA": 3})


def reductions():
    return pelwave.Sums(), pelwave.Ranges(), pelwave.Counts(2)


def test_a_call_returns_an_image_and_fills_reductions(kernel):
    total, span, odd = reductions()
    assert_same(kernel(pelwave.upload(GREY), TABLE, (1, 0), total, span, odd).numpy(), EXPECTED)
    assert (total.values[0], span.values[0]) == (EXPECTED.sum(), (3, 130))
    assert odd.values == np.bincount(EXPECTED.ravel() & 1).tolist()


@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_of_any_strides_are_changed_in_place(kernel, order):
    array = GREY.copy(order)
    kernel.run(array, array, TABLE, (1, 0), *reductions())
    assert_same(array, EXPECTED)


def test_a_footprint_is_a_python_function(kernel):
    out = np.empty((40, 60), np.uint8)
    arguments = GREY, out, TABLE, (10, 5), *reductions()
    kernel.run(*arguments, footprint=lambda x, y, z, _: ((x[0] + 10, x[1] + 10), (y[0] + 5, y[1] + 5), z))
    assert_same(out, (TABLE[GREY[5:, 10:]] + 3).astype(np.uint8))
    with pytest.raises(ZeroDivisionError):
        kernel.run(*arguments, footprint=lambda *_: 1 / 0)


def test_bad_arguments_are_named(kernel):
    for out, step, message in [
        (np.empty_like(GREY), (0.5, 0), "step cannot hold 0.5"),
        (np.empty_like(GREY), "up", "not 'up'"),
        (np.empty_like(GREY), (2, 0), "halo"),
        (np.broadcast_to(GREY[0], GREY.shape), (1, 0), "b"),
    ]:
        with pytest.raises(pelwave.ArgumentError, match=message):
            kernel.run(GREY, out, TABLE, step, *reductions())


def test_a_build_error_names_the_line():
    broken = pelwave.Kernel("PIXEL_KERNEL void f(Position at, INPUT(a), OUTPUT(b)) {\n  oops;\n}", name="mine")
    with pytest.raises(pelwave.Error, match="mine:2"):
        broken(GREY)


def test_structs_and_writable_buffers():
    source = """
    struct Step { int by; float gain; };
    PIXEL_KERNEL void count(Position at, INPUT(a), struct Step step, __global int* sums) {
        atomic_add(sums + at.y, step.by + (int)(step.gain * read(a, at.x, at.y).x));
    }"""
    picture, sums = np.arange(12, dtype=np.uint8).reshape(3, 4), np.zeros(3, np.int32)
    step = np.array((10, 2), [("by", "i4"), ("gain", "f4")])
    pelwave.Kernel(source).run(picture, step, pelwave.WritableBuffer(sums))
    assert sums.tolist() == (10 + 2 * picture).sum(1).tolist()


def test_a_call_returns_another_size():
    source = "PIXEL_KERNEL void f(Position at, INPUT(a), OUTPUT(b)) { write(b, read(a, at.y, at.x)); }"
    transpose = pelwave.Kernel(
        source, footprint=lambda x, y, z, _: (y, x, z), size=lambda width, height: (height, width)
    )
    picture = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert (
        transpose(picture).numpy().tolist() == transpose(pelwave.lazy(picture)).numpy().tolist() == picture.T.tolist()
    )


def test_a_plain_kernel_runs_unchanged(rgb):
    source = """
    __kernel void mirror(__read_only image2d_t in, sampler_t sampler, __global uchar4* out,
                         __local int* unused, int width) {
        const int x = get_global_id(0), y = get_global_id(1);
        out[y * width + x] = convert_uchar4(read_imageui(in, sampler, (int2)(width - 1 - x, y)));
    }"""
    rgba = np.dstack([rgb, rgb[..., 0]])
    out = pelwave.Image(rgba.shape)
    image = pelwave.upload(rgba, true_texels=True)
    pelwave.PlainKernel(source).run((70, 45), image, pelwave.Sampler(), out, pelwave.LocalMemory(4), 70)
    assert (out.as_greys().numpy() == rgba[:, ::-1].reshape(45, 280)).all()
