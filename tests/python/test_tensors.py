"""DLPack. NumPy stands for a consumer on the host; test_cuda_tensors.py has those on NVIDIA's GPUs."""

import gc

import numpy as np
import pelwave
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_encode, scene

PICTURES = np.stack([scene(seed=seed) for seed in range(7)])
FILES = [openjpeg_encode(picture) for picture in PICTURES]


class Foreign:
    """Offers nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    def __dlpack__(self):
        raise AssertionError("each has its own")


@pytest.fixture(params=["host", "opencl"])
def device(request):
    return pelwave.Device("host") if request.param == "host" else pelwave.default_device()


def taken(tensor):
    return np.from_dlpack(tensor, device="cpu")


def test_a_batch_or_one_picture_with_channels_first_or_last(device):
    assert_same(taken(pelwave.decode_tensor(FILES, device=device)), PICTURES)
    first = taken(pelwave.decode_tensor(FILES, channels_first=True, device=device))
    assert_same(first, np.moveaxis(PICTURES, 3, 1))
    assert first.flags.c_contiguous
    assert_same(taken(pelwave.decode_tensor(FILES[2], reduce=1, device=device)), openjpeg_decode(FILES[2], 1))


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_scale_and_offset_by_channel(device, dtype, channels_first):
    scale, offset = np.float32([1 / 255, 0.5, -2]), np.float32([-0.5, 0, 3])
    options = {"dtype": dtype, "scale": scale, "offset": offset, "channels_first": channels_first, "device": device}
    made = taken(pelwave.decode_tensor(FILES, **options))
    made = np.moveaxis(made, 1, 3) if channels_first else made
    expected = (PICTURES * scale + offset).astype(dtype)
    np.testing.assert_allclose(made, expected, rtol=np.finfo(dtype).eps, atol=1e-6, strict=True)


def test_integers_round_and_saturate(device):
    made = pelwave.decode_tensor(FILES[0], dtype=np.int8, scale=2, offset=-200.25, device=device)
    assert_same(taken(made), np.clip(PICTURES[0] * 2.0 - 200, -128, 127).astype(np.int8))


def test_the_memory_outlives_the_tensor_and_the_decoder(device):
    kept = taken(pelwave.Decoder(device=device).decode_tensor(FILES))
    gc.collect()
    pelwave.decode_tensor(FILES[::-1], device=device)
    assert_same(kept, PICTURES)


def test_a_host_tensor_is_shared():
    tensor = pelwave.decode_tensor(FILES, device=pelwave.Device("host"))
    assert np.shares_memory(np.from_dlpack(tensor), tensor.numpy())
    assert not np.shares_memory(np.from_dlpack(tensor, copy=True), tensor.numpy())


def test_an_image_offers_dlpack(device):
    assert_same(taken(pelwave.Decoder(device=device).decode_image(FILES[0])), PICTURES[0])


def test_a_bad_picture_fails_alone(device, tmp_path):
    files = [b"junk", FILES[1], openjpeg_encode(PICTURES[2, :20]), tmp_path / "absent.jp2", FILES[4]]
    with pytest.raises(pelwave.Error, match="not JPEG 2000"):
        pelwave.decode_tensor(files, device=device)
    tensor = pelwave.decode_tensor(files, on_error="zeros", device=device)
    assert_same(taken(tensor), PICTURES[:5] * np.uint8([0, 1, 0, 0, 1])[:, None, None, None])
    assert list(tensor.failures) == [0, 2, 3]
    assert "70x20" in str(tensor.failures[2])
    assert "absent.jp2" in str(tensor.failures[3])


@pytest.mark.parametrize(
    ("files", "options", "words"),
    [
        ([], {}, "at least one picture"),
        (FILES, {"scale": [1, 2]}, "one for each of the 3 channels"),
        (FILES, {"dtype": np.complex64}, "complex64"),
        (FILES, {"on_error": "skip"}, "'raise' or 'zeros'"),
    ],
)
def test_bad_arguments(files, options, words):
    with pytest.raises(pelwave.ArgumentError, match=words):
        pelwave.decode_tensor(files, **options)


def test_tensors_are_taken_by_encode_the_operations_and_out():
    assert_same(openjpeg_decode(bytes(pelwave.encode(Foreign(PICTURES[0]), coder="mq"))), PICTURES[0])
    coded = pelwave.encode_batch(pelwave.decode_tensor(FILES), coder="mq")
    assert_same(np.stack([openjpeg_decode(bytes(one)) for one in coded]), PICTURES)
    batch = np.zeros_like(PICTURES)
    out = Foreign(batch)
    assert pelwave.decode_batch(FILES, out=out) is out
    assert_same(batch, PICTURES)
    pelwave.absolute_difference(Foreign(PICTURES[0]), PICTURES[1], out=Foreign(batch[0]))
    assert_same(batch[0], np.abs(PICTURES[0].astype(int) - PICTURES[1]).astype(np.uint8))


def test_the_loader_gives_each_picture_once_an_epoch():
    loader = pelwave.Loader(FILES, 3, shuffle=True, seed=1, channels_first=True)
    orders = []
    for _ in range(2):
        batches = list(loader)
        assert [len(batch.pictures) for batch in batches] == [3, 3, 1]
        for pictures, indices in batches:
            assert_same(taken(pictures), np.moveaxis(PICTURES[indices], 3, 1))
        orders.append(np.concatenate([batch.indices for batch in batches]).tolist())
    assert sorted(orders[0]) == sorted(orders[1]) == list(range(7))
    assert orders[0] != orders[1]
    assert len(loader) == 3
    assert len(list(pelwave.Loader(FILES, 3, drop_last=True))) == 2


def test_the_loader_reads_only_so_far_ahead():
    drawn = []

    class Items:
        def __len__(self):
            return 1000

        def __getitem__(self, index):
            drawn.append(index)
            return FILES[0]

    next(iter(pelwave.Loader(Items(), 2, ahead=2)))
    assert drawn == list(range(6))
