"""The keywords of Pillow's own encoder, against the files that it writes for them."""

import io

import numpy as np
import pelwave
import pelwave.pillow
import pytest
from peers import assert_same, openjpeg_decode, openjpeg_image, openjpeg_save, psnr, scene
from PIL import Image

pelwave.pillow.register()
PICTURE = scene((192, 256, 3))
IMAGE = Image.fromarray(PICTURE)


def saved(image=IMAGE, format="JPEG2000", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("options", "fields"),
    [
        ({"tile_size": (128, 64), "offset": (0, 0), "tile_offset": (0, 0)}, "tile tiles levels"),
        ({"tile_size": (16, 16)}, "tile levels"),
        ({"num_resolutions": 3}, "levels"),
        ({"codeblock_size": (16, 32)}, "block"),
        ({"precinct_size": (128, 64), "codeblock_size": (16, 16)}, "precincts levels"),
        ({"precinct_size": (64, 64), "num_resolutions": 3}, "precincts"),
        ({"progression": "PCRL"}, "order"),
        ({"mct": 0}, "colour_transform"),
        ({"mct": 1}, "colour_transform"),
        ({"plt": 1}, "plt"),
        ({"no_jp2": True}, "container"),
        ({"comment": "caf\xe9"}, "comments"),
        ({"quality_layers": [40, 10, 0]}, "layers order reversible"),
        ({"quality_layers": [0]}, "layers reversible"),
        ({"quality_mode": "dB", "quality_layers": [30, 0]}, "layers reversible"),
    ],
)
def test_lossless_layouts(options, fields):
    ours, theirs = saved(**options), openjpeg_save(IMAGE, **options)
    for field in fields.split():
        assert getattr(pelwave.info(ours), field) == getattr(pelwave.info(theirs), field), field
    assert_same(openjpeg_decode(ours), PICTURE)


@pytest.mark.parametrize("irreversible", [False, True])
@pytest.mark.parametrize("ratios", [[20], [80, 40, 10.5], [1.2]])
def test_rates(irreversible, ratios):
    options = {"quality_layers": ratios, "irreversible": irreversible, "mct": 1}
    ours, theirs = saved(**options), openjpeg_save(IMAGE, **options)
    assert (pelwave.info(ours).layers, pelwave.info(ours).reversible) == (len(ratios), not irreversible)
    assert len(ours) <= PICTURE.size / ratios[-1]
    if ratios == [1.2] and not irreversible:
        assert_same(openjpeg_decode(ours), PICTURE)
        return
    for layers in range(1, len(ratios) + 1):
        own, peer = (pelwave.decode(file, layers=layers).astype(float) - PICTURE for file in (ours, theirs))
        assert np.mean(own**2) <= 1.1 * np.mean(peer**2)


@pytest.mark.parametrize("irreversible", [False, True])
@pytest.mark.parametrize("decibels", [[40], [30, 38, 44]])
def test_targets_in_decibels(irreversible, decibels):
    coded = saved(quality_mode="dB", quality_layers=decibels, irreversible=irreversible)
    assert (pelwave.info(coded).layers, pelwave.info(coded).reversible) == (len(decibels), not irreversible)
    reached = [psnr(pelwave.decode(coded, layers=count + 1), PICTURE) for count in range(len(decibels))]
    assert reached == pytest.approx(decibels, abs=0.7)


@pytest.mark.parametrize("format", ["JPEG2000", "HTJ2K"])
def test_irreversible_without_a_target(format):
    ours, theirs = saved(format=format, irreversible=True, mct=1), openjpeg_save(IMAGE, irreversible=True, mct=1)
    assert not pelwave.info(ours).reversible
    assert psnr(openjpeg_decode(ours), PICTURE) == pytest.approx(psnr(openjpeg_decode(theirs), PICTURE), abs=1.5)


def test_cinema_mode():
    ours, theirs = (
        pelwave.info(save(cinema_mode="cinema2k-24")) for save in (saved, lambda **o: openjpeg_save(IMAGE, **o))
    )
    for field in ("block", "order", "reversible", "precincts", "tile_parts", "capabilities"):
        assert getattr(ours, field) == getattr(theirs, field), field


@pytest.mark.parametrize("array", [scene((45, 70)), scene((45, 70), np.uint16), scene()])
def test_signed(array):
    image = Image.fromarray(array)
    assert_same(pelwave.decode(saved(image, signed=True)), pelwave.decode(openjpeg_save(image, signed=True)))


@pytest.mark.parametrize("comment", [b"\xff\xfe bytes", "caf\xe9".encode()])
def test_a_comment_keeps_its_bytes(comment):
    coded = saved(comment=comment)
    assert Image.open(io.BytesIO(coded)).info["comment"] == openjpeg_image(coded).info["comment"] == comment


def test_what_is_not_stored_is_named():
    with pytest.warns(pelwave.PelwaveWarning, match="offset"):
        assert_same(openjpeg_decode(saved(offset=(32, 32), tile_size=(64, 64))), PICTURE)
    with pytest.warns(pelwave.PelwaveWarning, match="codeblock_size"):
        assert pelwave.info(saved(codeblock_size=(128, 128))).block == (64, 64)


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ValueError, {"progression": "sideways"}),
        (ValueError, {"cinema_mode": "imax"}),
        (ValueError, {"quality_layers": "20"}),
        (ValueError, {"comment": b" " * 65532}),
        (ValueError, {"tile_size": (32, 32), "offset": (32, 0)}),
        (OSError, {"num_resolutions": 9}),
    ],
)
def test_mistakes_raise_what_pillows_encoder_does(error, options):
    with pytest.raises(error):
        saved(**options)
    # Pillow 11.0 forgets to name some of them.
    with pytest.raises((error, SystemError)):
        openjpeg_save(IMAGE, **options)


def test_what_cannot_be_written_is_named():
    with pytest.raises(OSError, match="mode P"):
        saved(IMAGE.quantize())
    with pytest.raises(pelwave.ArgumentError, match="headers"):
        saved(quality_layers=[5000])
