"""Conversions to and from cinema's X'Y'Z', against the colour-science package."""

import warnings

import numpy as np
import pelwave
import pytest
from peers import openjpeg_decode
from PIL import Image

with warnings.catch_warnings():
    # It misses SciPy and Matplotlib, which these parts of it do not need.
    warnings.simplefilter("ignore")
    import colour
    from colour import models

# Reference white is 48 cd/m² on a screen, and 203 in PQ.
TO_LIGHT = {
    "rec709": ("ITU-R BT.709", models.eotf_BT1886),
    "srgb": ("sRGB", models.eotf_sRGB),
    "rec2020": ("ITU-R BT.2020", models.eotf_BT1886),
    "p3-d65": ("P3-D65", lambda signal: signal**2.6),
    "dci-p3": ("DCI-P3", lambda signal: signal**2.6),
    "linear": ("ITU-R BT.709", lambda light: light),
}
PATCH = 16


def patches(count=12, seed=0):
    values = np.random.default_rng(seed).uniform(0.05, 0.95, (2, count, 3))
    values[0, :3] = [[1, 1, 1], [0, 0, 0], [0.5, 0.5, 0.5]]
    return values


def spread(values):
    return values.repeat(PATCH, 0).repeat(PATCH, 1)


def middles(picture):
    return picture[PATCH // 2 :: PATCH, PATCH // 2 :: PATCH].astype(float)


def to_xyz(space):
    gamut = colour.RGB_COLOURSPACES[space]
    return colour.normalised_primary_matrix(gamut.primaries, gamut.whitepoint)


def cinema_codes(signal, name):
    space, to_light = TO_LIGHT[name]
    return models.eotf_inverse_DCDM(48 * to_light(signal) @ to_xyz(space).T) * 4095


def cinema_frame(picture, **options):
    return pelwave.encode(picture, profile="dci-2k", **options)


@pytest.mark.parametrize("name", TO_LIGHT)
def test_rgb_becomes_xyz(name):
    samples = spread(patches())
    picture = samples.astype(np.float32) if name == "linear" else np.rint(samples * 65535).astype(np.uint16)
    frame = cinema_frame(picture, input_colour=name)
    assert np.abs(middles(pelwave.decode(frame)) - cinema_codes(patches(), name)).max() <= 1.5


@pytest.mark.parametrize(("name", "weights"), [("rec709", "ITU-R BT.709"), ("rec2020", "ITU-R BT.2020")])
@pytest.mark.parametrize("is_limited", [True, False])
def test_subsampled_video_becomes_xyz(name, weights, is_limited):
    coding = {"K": colour.WEIGHTS_YCBCR[weights]}
    codes = colour.RGB_to_YCbCr(patches(), out_bits=10, out_legal=is_limited, out_int=True, **coding)
    luma, blue, red = np.moveaxis(spread(codes).astype(np.uint16), 2, 0)
    planes = [np.ascontiguousarray(plane) for plane in (luma, blue[::2, ::2], red[::2, ::2])]
    stated = f"{name}-{'limited' if is_limited else 'full'}"
    frame = pelwave.encode_planes(planes, bits=10, profile="dci-2k", input_colour=stated)

    signal = colour.YCbCr_to_RGB(codes, in_bits=10, in_legal=is_limited, in_int=True, **coding)
    assert np.abs(middles(pelwave.decode(frame)) - cinema_codes(np.clip(signal, 0, 1), name)).max() <= 2


@pytest.mark.parametrize("name", TO_LIGHT)
def test_xyz_becomes_rgb(name):
    codes = np.rint(cinema_codes(patches(), name)).astype(np.uint16)
    frame = pelwave.encode(codes, bits=12, container="jph", input_colour="xyz")
    space, to_light = TO_LIGHT[name]
    light = models.eotf_DCDM(codes / 4095) / 48 @ np.linalg.inv(to_xyz(space)).T

    decoded = pelwave.decode(frame, output_colour=name, output_bits=32 if name == "linear" else 16)
    signal = decoded if name == "linear" else decoded / 65535
    assert np.abs(to_light(signal) - (light if name == "linear" else np.clip(light, 0, 1))).max() < 2e-4


@pytest.mark.filterwarnings("ignore:::colour")
@pytest.mark.parametrize("name", ["rec2020-pq", "rec2020-hlg"])
def test_hdr_becomes_srgb(name):
    # Tone mapping leaves light up to half of reference white as it is.
    wanted = 0.5 * models.eotf_sRGB(patches())
    nits = 203 * wanted @ (np.linalg.inv(to_xyz("ITU-R BT.2020")) @ to_xyz("sRGB")).T
    signal = models.eotf_inverse_BT2100_PQ(nits) if name.endswith("pq") else models.eotf_inverse_BT2100_HLG(nits)
    highlights = np.repeat(np.linspace(0.6, 1, 12), 3).reshape(1, 12, 3)
    samples = np.rint(np.concatenate([np.nan_to_num(signal), highlights]) * 65535).astype(np.uint16)

    shown = pelwave.decode(pelwave.encode(samples, container="jph", input_colour=name), colours="srgb").astype(int)
    assert np.abs(shown[:2] - 255 * models.eotf_inverse_sRGB(wanted)).max() <= 1
    greys = shown[2, :, 0]
    assert greys[0] < 240 < greys[-1]
    assert (np.diff(greys) >= 0).all()


def test_untagged_twelve_bits_are_xyz_already_and_sixteen_are_narrowed():
    codes = np.rint(spread(patches()) * 4095).astype(np.uint16)
    frame = cinema_frame(codes, bits=12)
    assert np.abs(middles(pelwave.decode(frame)) - middles(codes)).max() <= 1
    assert cinema_frame(codes << 4, input_colour="xyz") == frame
    with pytest.raises(pelwave.ArgumentError, match="does not say what its colours are"):
        cinema_frame(codes)


@pytest.mark.parametrize(
    ("size", "fit", "container", "picture"),
    [
        ((320, 180), "auto", (1998, 1080), (1920, 1080)),
        ((400, 160), "auto", (2048, 858), (2048, 819)),
        ((320, 180), "scope", (2048, 858), (1525, 858)),
    ],
)
def test_a_picture_is_scaled_and_padded_as_pillow_does_it(size, fit, container, picture):
    x, y = np.meshgrid(np.arange(size[0]), np.arange(size[1]))
    grey = (32768 + 12000 * np.sin(x / 9) + 12000 * np.cos(y / 7)).astype(np.uint16)
    frame = cinema_frame(np.dstack([grey] * 3), input_colour="srgb", fit=fit)
    assert pelwave.info(frame).size == container
    assert pelwave.info(frame).broken_rules == []

    expected = np.zeros(container[::-1])
    left, top = (np.array(container) - picture) // 2
    scaled = Image.fromarray(grey.astype(np.float32)).resize(picture, Image.Resampling.LANCZOS)
    expected[top : top + picture[1], left : left + picture[0]] = np.asarray(scaled) / 65535
    luminance = models.eotf_inverse_DCDM(48 * models.eotf_sRGB(expected)) * 255
    error = np.abs(openjpeg_decode(frame)[..., 1] - luminance)
    assert error.mean() < 0.7
    assert error[top + 4 : top + picture[1] - 4, left + 4 : left + picture[0] - 4].max() < 2
    assert (error[expected == 0] < 2).all()
