import gc
import io
import mmap
import tempfile
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pelwave
import pytest
from peers import CountingFile, assert_same, openjpeg_decode, openjpeg_encode, scene
from pelwave import Reader, Request


@pytest.fixture(scope="module")
def noise():
    return np.random.default_rng(1).integers(0, 256, (1536, 1536), np.uint8)


@pytest.fixture(scope="module", params=["bare", "jph"])
def tiled(request, noise):
    return bytes(pelwave.encode(noise, tile=(384, 384), tlm=True, container=request.param))


def test_each_request_has_its_own_selection(rgb, jp2):
    reader = Reader(jp2)
    whole, window, small, green, planes = pelwave.run_requests(
        [
            Request(reader),
            Request(reader, region=(3, 5, 40, 20)),
            Request(reader, reduce=1),
            Request(reader, components=1),
            Request(reader, planar=True),
        ]
    )
    assert_same(whole.get(), rgb)
    assert_same(window.get(), rgb[5:25, 3:43])
    assert_same(small.get(), pelwave.decode(jp2, reduce=1))
    assert_same(green.get(), rgb[..., 1])
    assert_same(planes.get(), rgb)
    assert planes.picture[..., 0].flags.c_contiguous and whole.picture.flags.writeable
    assert reader.header.shape == rgb.shape and reader.info(reduce=1).shape == small.picture.shape


def test_layers_are_those_of_openjpeg(rgb):
    layered = openjpeg_encode(rgb, quality_layers=[20, 0])
    first, both = pelwave.run_requests([Request(Reader(layered), layers=count) for count in (1, 2)])
    assert_same(both.get(), openjpeg_decode(layered))
    assert_same(first.get(), pelwave.decode(layered, layers=1))
    assert (first.picture != both.picture).any()


def test_the_decoder_fills_what_a_request_leaves_out(rgb, jp2):
    result = pelwave.Decoder(components=2, region=(0, 0, 9, 9)).run(Request(Reader(jp2), region=(1, 2, 3, 4)))
    assert_same(result.get(), rgb[2:6, 1:4, 2])


def test_every_kind_of_target_is_filled(rgb, jp2):
    reader = Reader(jp2)
    array, strided, image = np.empty_like(rgb), np.empty((45, 140, 3), np.uint8)[:, ::2], pelwave.upload(rgb * 0)
    requests = [Request(reader, out) for out in (array, strided, image)] + [Request(reader, on_device=True)]
    results = pelwave.run_requests(requests)
    assert results[0].picture is array and results[2].picture is image
    for picture in (array, strided, image.numpy(), results[3].picture.numpy()):
        assert_same(picture, rgb)


def test_errors_and_warnings_stay_with_their_request(rgb, jp2):
    reader = Reader(jp2)
    good, outside, clipped, misfit = pelwave.run_requests(
        [
            Request(reader, region=(0, 0, 8, 8)),
            Request(reader, region=(500, 0, 8, 8)),
            Request(reader, region=(60, 40, 50, 50)),
            Request(reader, np.empty((2, 2), np.uint8)),
        ]
    )
    assert (good.warnings, good.error) == ([], None)
    assert_same(good.picture, rgb[:8, :8])
    assert outside.picture is None and isinstance(misfit.error, pelwave.ArgumentError)
    with pytest.raises(pelwave.ArgumentError, match="region"):
        outside.get()
    with pytest.warns(pelwave.PelwaveWarning, match="region"):
        assert_same(clipped.get(), rgb[40:, 60:])


def test_mistakes_are_named(jp2, tmp_path):
    for call, message in [
        (lambda: Reader(5), "not int"),
        (lambda: Reader(io.StringIO("text")), "'rb'"),
        (lambda: Reader(io.RawIOBase()), "cannot seek"),
        (lambda: Request(jp2), "needs a Reader"),
        (lambda: Request(Reader(jp2), np.empty(1), on_device=True), "not both"),
        (lambda: pelwave.run_request(Request(Reader(jp2), regoin=(0, 0, 1, 1))), "regoin"),
    ]:
        with pytest.raises(pelwave.ArgumentError, match=message):
            call()
    with pytest.raises(pelwave.FileError):
        Reader(tmp_path / "absent.jp2")
    with pytest.raises(pelwave.UnsupportedError):
        Reader(io.BytesIO(b"GIF89a and so on"))


def test_a_reader_keeps_its_bytes(rgb, jp2):
    content = bytearray(jp2)
    reader = Reader(content)
    with pytest.raises(BufferError):
        content.clear()
    del content
    gc.collect()
    assert_same(pelwave.run_request(Request(reader)).get(), rgb)


def test_a_window_in_one_tile_costs_four_reads(noise, tiled):
    file = CountingFile(tiled)
    reader = Reader(file)
    assert_same(pelwave.run_request(Request(reader, region=(800, 800, 256, 256))).get(), noise[800:1056, 800:1056])
    assert file.reads <= 4 and file.bytes_read < len(tiled) / 4
    reads = file.reads
    assert_same(pelwave.run_request(Request(reader, region=(770, 770, 64, 64))).get(), noise[770:834, 770:834])
    assert file.reads == reads


def test_threads_share_a_file_object(noise, tiled):
    reader = Reader(io.BytesIO(tiled))
    corners = np.random.default_rng(2).integers(0, 1536 - 64, (24, 2)).tolist()
    requests = [Request(reader, region=(x, y, 64, 64)) for x, y in corners]
    with ThreadPoolExecutor(4) as pool:
        batch = pool.submit(pelwave.run_requests, requests)
        results = list(pool.map(pelwave.run_request, requests)) + batch.result()
    for (x, y), result in zip(corners * 2, results, strict=True):
        assert_same(result.get(), noise[y : y + 64, x : x + 64])


def test_what_a_file_object_raises_is_the_error(noise, tiled):
    file = CountingFile(tiled)
    request = Request(Reader(file), region=(800, 800, 8, 8))
    file.fault = ConnectionError("the server went away")
    assert [result.error for result in pelwave.run_requests([request, request])] == [file.fault] * 2
    file.fault = None
    assert_same(pelwave.run_request(request).get(), noise[800:808, 800:808])


def test_a_file_that_shrinks_is_an_error(tiled):
    file = io.BytesIO(tiled)
    reader = Reader(file)
    file.truncate(100_000)
    assert isinstance(pelwave.run_request(Request(reader)).error, pelwave.FileError)


def test_the_plain_calls_take_file_objects(rgb, jp2):
    with tempfile.NamedTemporaryFile() as file:
        file.write(jp2)
        assert_same(pelwave.decode(file, region=(1, 1, 9, 9)), rgb[1:10, 1:10])
        assert_same(pelwave.Decoder().decode_image(file).numpy(), rgb)
        assert_same(pelwave.decode_batch([jp2, file])[1], rgb)
        assert_same(pelwave.decode_components(file)[2], rgb[..., 2])
        assert_same(pelwave.decode(pelwave.transcode(file)), rgb)
        assert pelwave.info(file).shape == rgb.shape and pelwave.info(file, reduce=1).size == (35, 23)
        with mmap.mmap(file.fileno(), 0) as mapping:
            assert_same(pelwave.decode(mapping), rgb)
            assert mapping.tell() == 0


def test_progress_rises_to_one_and_cancel_stops(jp2):
    requests, shares, cancel = [Request(Reader(jp2))] * 5, [], threading.Event()
    assert not any(result.error for result in pelwave.run_requests(requests, cancel=cancel, on_progress=shares.append))
    assert shares == sorted(set(shares)) and shares[-1] == 1
    cancel.set()
    assert all(isinstance(one.error, pelwave.CancelledError) for one in pelwave.run_requests(requests, cancel=cancel))


@pytest.mark.parametrize(
    "call",
    [
        lambda file: pelwave.decode(file, partial=True),
        lambda file: pelwave.decode(io.BytesIO(file), partial=True),
        lambda file: pelwave.decode_batch([file, file], partial=True),
        lambda file: pelwave.decode_components(file, partial=True),
    ],
)
def test_threads_hear_only_their_own_warnings(jp2, call):
    files = [jp2, jp2[:-500], jp2, jp2[:-900]]

    def warnings_in(file):
        try:
            call(file)
        except pelwave.PelwaveWarning as warning:
            return str(warning)
        return None

    with warnings.catch_warnings(), ThreadPoolExecutor(4) as pool:
        warnings.simplefilter("error")
        alone = list(map(warnings_in, files))
        assert [warning is None for warning in alone] == [True, False, True, False]
        assert list(pool.map(lambda file: {warnings_in(file) for _ in range(25)}, files)) == [{one} for one in alone]


def test_planes_keep_their_sizes():
    planes = [scene((45, 70), np.uint16, 10), scene((23, 35), np.uint16, 10, 1), scene((23, 35), np.uint16, 10, 2)]
    coded = pelwave.encode_planes(planes, bits=10, container="jph")
    header = pelwave.info(coded)
    assert [(one.subsampling, one.bits) for one in header.components] == [((1, 1), 10), ((2, 2), 10), ((2, 2), 10)]
    assert header.metadata.colour_space == "sycc"
    for decoded, plane in zip(pelwave.decode_components(coded), planes, strict=True):
        assert_same(decoded, plane)
    assert pelwave.encode_planes([pelwave.upload(plane) for plane in planes]) == pelwave.encode_planes(planes)
