import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pelwave
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_encode, openjpeg_image, psnr, scene


@pytest.mark.parametrize(
    ("name", "container", "coder"),
    [("a.jph", "jph", "ht"), ("a.jhc", "bare", "ht"), ("a.JP2", "jp2", "mq"), ("ä b.j2k", "bare", "mq")],
)
def test_openjpeg_reads_each_form(tmp_path, rgb, name, container, coder):
    path = tmp_path / name
    pelwave.save(path, rgb)
    assert_same(openjpeg_decode(path.read_bytes()), rgb)
    assert_same(pelwave.decode(path), rgb)
    header = pelwave.info(str(path))
    assert (header.container, header.coder, header.shape, header.dtype) == (container, coder, rgb.shape, rgb.dtype)


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, pelwave.pinned_copy])
def test_decodes_openjpegs_file_from_any_bytes(rgb, jp2, kind):
    assert_same(pelwave.decode(kind(jp2)), rgb)


def test_parts_are_those_of_the_whole(rgb, jp2):
    assert_same(pelwave.decode(jp2, region=(10, 5, 30, 20)), rgb[5:25, 10:40])
    assert_same(pelwave.decode(jp2, reduce=1), openjpeg_decode(jp2, reduce=1))
    assert_same(pelwave.decode(jp2, components=[2, 0]), rgb[..., [2, 0]])
    assert_same(np.dstack(pelwave.decode_components(jp2)), rgb)
    assert pelwave.info(jp2, reduce=1, components=1).shape == (23, 35)


def test_signed_samples_keep_their_bits(tmp_path):
    slice_ = scene((45, 70), np.int16, bits=12)
    pelwave.save(tmp_path / "a.j2k", slice_, bits=12)
    subprocess.run(["opj_decompress", "-quiet", "-i", "a.j2k", "-o", "a.pgx"], cwd=tmp_path, check=True)
    header, samples = (tmp_path / "a_0.pgx").read_bytes().split(b"\n", 1)
    assert header.split()[2:] == [b"-", b"12", b"70", b"45"]
    assert_same(np.frombuffer(samples, ">i2").reshape(45, 70).astype(np.int16), slice_)
    assert_same(pelwave.decode(tmp_path / "a.j2k"), slice_)


def test_halves_keep_every_bit():
    bits = scene((45, 70), np.uint16)
    back = pelwave.decode(pelwave.encode(bits.view(np.float16)))
    assert back.dtype == np.float16
    assert_same(back.view(np.uint16), bits)


def test_lossy_targets_hold_for_openjpeg(rgb):
    assert 1900 <= len(pelwave.encode(rgb, bytes=2000)) <= 2000
    assert len(pelwave.encode(rgb, bpp=4)) <= 45 * 70 * 4 / 8
    coded = pelwave.encode(rgb, psnr=38)
    assert 38 <= coded.psnr == pytest.approx(psnr(openjpeg_decode(coded), rgb), abs=0.1)
    assert len(pelwave.encode(rgb, quality=50)) < len(pelwave.encode(rgb, quality=90))
    assert len(pelwave.encode(rgb, step=0.1)) < len(pelwave.encode(rgb, step=0.01))


def test_layout_options_reach_the_file(rgb):
    shown = {"levels": 2, "layers": 3, "block": (32, 16), "tile": (64, 32), "order": "LRCP", "container": "jp2"}
    shown |= {"precincts": [(32, 32), (64, 64), (128, 64)], "tlm": True, "plt": True, "sop": True, "eph": True}
    coded = pelwave.encode(rgb, **shown, style=["reset", "causal"], tile_parts="layer", verify=True)
    header = pelwave.info(coded)
    assert {name: getattr(header, name) for name in shown} == shown
    assert (header.block_style, header.tiles, header.tile_parts, coded.psnr) == (0b1010, 4, 12, np.inf)
    assert_same(openjpeg_decode(coded), rgb)
    assert psnr(pelwave.decode(coded, layers=1), rgb) < psnr(pelwave.decode(coded, layers=2), rgb)


def test_a_profile_gives_the_defaults_and_checks_the_rest(rgb):
    assert "dicom-rpcl" in pelwave.profile_names()
    assert pelwave.info(pelwave.encode(rgb, profile="dicom-rpcl")).tlm
    with pytest.raises(pelwave.ArgumentError, match="dicom-rpcl"):
        pelwave.encode(rgb, profile="dicom-rpcl", quality=50)


def test_metadata_travels_in_boxes(rgb):
    metadata = pelwave.Metadata("rgb", resolution=(10000, 5000), xmp="<x>é</x>", exif=b"II*\0\x08\0\0\0\0\0\0\0\0\0")
    coded = pelwave.encode(rgb, container="jph", metadata=metadata)
    assert pelwave.info(coded).metadata == metadata
    assert "uuid" in [box.type for box in pelwave.info(coded).boxes]
    assert openjpeg_image(coded).info["dpi"] == pytest.approx((254, 127))
    with pytest.warns(pelwave.PelwaveWarning, match="XMP") as caught:
        pelwave.encode(rgb, metadata=metadata)
    assert caught[0].filename == __file__


def test_a_codestream_is_like_bytes(rgb):
    coded = pelwave.encode(rgb)
    plain = bytes(coded)
    assert (coded == plain, plain == coded, coded != plain + b"x", coded == None) == (True, True, True, False)  # noqa: E711
    assert (len(coded), coded[0], coded[-2:]) == (len(plain), 0xFF, b"\xff\xd9")
    assert pickle.loads(pickle.dumps(coded)) == plain
    assert memoryview(coded).readonly


def test_batches_of_mixed_pictures():
    pictures = [scene(seed=1), scene(seed=2), scene((33, 20)), scene((45, 70), np.uint16), scene(seed=3)]
    for coded, picture in zip(pelwave.encode_batch(pictures), pictures, strict=True):
        assert_same(openjpeg_decode(coded), picture)
    files = [openjpeg_encode(picture) for picture in pictures]
    for back, picture in zip(pelwave.decode_batch(files), pictures, strict=True):
        assert_same(back, picture)
    assert [header.shape for header in pelwave.info_batch(files)] == [picture.shape for picture in pictures]
    assert pelwave.encode_batch([]) == pelwave.decode_batch([]) == []


def test_a_stack_of_mixed_depths_is_decoded_in_place(tmp_path):
    stack = pelwave.pinned_copy([scene((45, 70), np.int16, bits=12, seed=seed) for seed in range(4)])
    files = pelwave.encode_batch(stack, bits=12)
    assert files == [pelwave.encode(picture, bits=12) for picture in stack]
    files[2] = tmp_path / "deeper.jph"
    pelwave.save(files[2], stack[2])
    out = pelwave.pinned_empty(stack.shape, np.int16)
    assert pelwave.decode_batch(files, out) is out
    assert_same(out, stack)


def test_pictures_stay_on_the_device(rgb, jp2):
    encoder, decoder = pelwave.Encoder(), pelwave.Decoder()
    images = [decoder.decode_image(jp2), *decoder.decode_images([jp2, jp2])]
    images += decoder.decode_batch([jp2], [pelwave.Image(rgb.shape)])
    assert encoder.encode_batch(images) == 4 * [pelwave.encode(rgb)]
    assert_same(images[1].numpy(), rgb)


def test_plain_calls_keep_their_coders(rgb, monkeypatch):
    made = []
    monkeypatch.setattr(pelwave.codec, "Encoder", lambda **given: made.append(given) or pelwave.Encoder(**given))
    pelwave.release_coders()
    host = pelwave.Device("host")
    for levels in (1, 2, 1, 2):
        assert pelwave.info(pelwave.encode(rgb, levels=levels, precincts=[[64, 64]], device=host)).levels == levels
    assert len(made) == 2
    held = host.memory_use().in_use
    pelwave.release_coders()
    assert host.memory_use().in_use < held


def test_threads_share_the_coders():
    pictures = [scene(seed=seed) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert_same(np.array(list(pool.map(pelwave.decode, pool.map(pelwave.encode, pictures)))), np.array(pictures))


def test_transcoding_keeps_the_samples(tmp_path, rgb, jp2):
    ht = pelwave.transcode(jp2)
    assert (pelwave.info(ht).coder, pelwave.info(ht).container) == ("ht", "jph")
    assert_same(openjpeg_decode(ht), rgb)
    with pytest.warns(pelwave.PelwaveWarning, match="drops the boxes"):
        pelwave.transcode(ht, tmp_path / "a.j2k")
    assert (pelwave.info(tmp_path / "a.j2k").coder, pelwave.info(tmp_path / "a.j2k").container) == ("mq", "bare")
    assert_same(openjpeg_decode((tmp_path / "a.j2k").read_bytes()), rgb)
