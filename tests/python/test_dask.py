import os
import signal

import distributed
import pelwave
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_encode, scene


@pytest.fixture
def example(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples")
    return __import__("dask_transcode")


def test_no_file_is_lost_with_a_worker(tmp_path, example):
    source, target = tmp_path / "in", tmp_path / "out"
    pictures = {f"{seed % 3}/{seed}": scene(seed=seed) for seed in range(60)}
    for name, picture in pictures.items():
        (path := source / f"{name}.jp2").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(openjpeg_encode(picture))
    (source / "bad.jp2").write_bytes(openjpeg_encode(scene())[:-500])

    errors = {}
    with example.local_cluster(["0", "0"], threads=1) as cluster, distributed.Client(cluster) as client:
        workers = client.run(os.getpid)
        assert [address.split(":")[1] for address in [cluster.scheduler_address, *workers]] == 3 * ["//127.0.0.1"]
        assert list(client.run(os.getenv, "PELWAVE_DEVICE").values()) == ["0", "0"]
        victim = None
        for path, error in example.transcode_files(client, example.pending_files(source, target)):
            errors[path] = error
            if len(errors) == 10:
                victim = max(workers, key=lambda address: len(cluster.scheduler.workers[address].processing))
                os.kill(workers[victim], signal.SIGKILL)
                assert len(list(target.rglob("*.jph"))) < len(pictures)
        assert victim not in cluster.scheduler.workers

    assert [path.name for path, error in errors.items() if error] == ["bad.jp2"]
    assert {str(path.relative_to(target).with_suffix("")) for path in target.rglob("*.jph")} == pictures.keys()
    for name, picture in pictures.items():
        assert pelwave.info(target / f"{name}.jph").coder == "ht"
        assert_same(openjpeg_decode((target / f"{name}.jph").read_bytes()), picture)
    assert list(example.pending_files(source, target).values()) == [source / "bad.jp2"]


def test_names_that_would_collide_are_refused(tmp_path, example):
    (tmp_path / "a.jp2").touch()
    (tmp_path / "a.j2k").touch()
    with pytest.raises(SystemExit, match="would both become"):
        example.pending_files(tmp_path, tmp_path / "out")
