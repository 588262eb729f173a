import json
import tomllib

import numpy as np
import pelwave
import pytest
import zarr
from peers import assert_same, openjpeg_decode, openjpeg_encode, psnr, scene
from pelwave.zarr import Jpeg2000

# What version 1 stores. Arrays like it exist, so it must never be edited to make a test pass.
STORED = {
    "zarr_format": 3,
    "node_type": "array",
    "shape": [3, 15, 70, 3],
    "data_type": "uint8",
    "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [3, 15, 70, 3]}},
    "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
    "fill_value": 0,
    "codecs": [
        {"name": "pelwave.jpeg2000", "configuration": {"version": 1, "channels_last": True, "options": {"coder": "mq"}}}
    ],
}


@pytest.fixture(autouse=True)
def registered():
    """The entry point does this for an installed package."""
    zarr.registry.register_codec("pelwave.jpeg2000", Jpeg2000)


def create(store, data, chunks, shards=None, **options):
    return zarr.create_array(
        store, data=data, chunks=chunks, shards=shards, serializer=Jpeg2000(**options), compressors=None
    )


def test_a_stored_array_opens_without_an_import(root, tmp_path, run_python, rgb):
    entry_points = tomllib.loads((root / "pyproject.toml").read_text())["project"]["entry-points"]["zarr.codecs"]
    (installed := tmp_path / "pelwave-0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: pelwave\nVersion: 0\n")
    (installed / "entry_points.txt").write_text("\n".join(["[zarr.codecs]", *map(" = ".join, entry_points.items())]))
    (store := tmp_path / "a.zarr").mkdir()
    (store / "zarr.json").write_text(json.dumps(STORED))
    (store / "c.0.0.0.0").write_bytes(openjpeg_encode(rgb, no_jp2=True))
    run_python("import numpy, zarr; numpy.save('a.npy', zarr.open_array('a.zarr')[:])")
    assert_same(np.load(tmp_path / "a.npy"), rgb.reshape(3, 15, 70, 3))


def test_openjpeg_reads_what_is_stored(tmp_path, rgb):
    create(tmp_path, rgb.reshape(3, 15, 70, 3), (3, 15, 70, 3), channels_last=True, coder="mq")
    assert json.loads((tmp_path / "zarr.json").read_text())["codecs"] == STORED["codecs"]
    assert_same(openjpeg_decode((tmp_path / "c/0/0/0/0").read_bytes()), rgb)


@pytest.mark.parametrize(("dtype", "shards"), [("<i2", None), (">i2", (4, 64, 64))])
def test_ragged_chunks_and_partial_writes(tmp_path, dtype, shards):
    volume = scene((5, 45, 70), np.int16)
    create(tmp_path, volume.astype(dtype), (2, 32, 32), shards)
    array = zarr.open_array(tmp_path)
    array[1:3, 20:40, 5] = volume[1:3, 20:40, 5] = -7
    np.testing.assert_array_equal(array[:], volume)


def test_lossy_options_are_used(rgb):
    assert 38 <= psnr(create({}, rgb, rgb.shape, channels_last=True, psnr=38)[:], rgb) < 39


def test_bad_input_is_named(tmp_path, rgb):
    with pytest.raises(pelwave.ArgumentError, match="qualty"):
        Jpeg2000(qualty=1)
    with pytest.raises(pelwave.ArgumentError, match="float64"):
        create({}, np.zeros((4, 4)), (4, 4))
    with pytest.raises(pelwave.UnsupportedError, match="has 2"):
        Jpeg2000.from_dict({"name": "pelwave.jpeg2000", "configuration": {"version": 2}})
    array = create(tmp_path, rgb, rgb.shape, channels_last=True)
    (tmp_path / "c/0/0/0").write_bytes(openjpeg_encode(rgb.swapaxes(0, 1)))
    with pytest.raises(pelwave.CorruptError, match=r"\(70, 45, 3\)"):
        array[:]
