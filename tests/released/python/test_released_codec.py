import math
import pickle

import numpy as np
import pelwave
import pytest
from numpy.testing import assert_array_equal

NAMES = """
    ArgumentError Codestream CorruptError Counts CutShortError DecodeOptions Decoder Device DeviceError DeviceInfo
    EncodeOptions Encoder Error FileError ForkError Format Image Info Kernel LimitError Metadata OutOfMemoryError
    PelwaveWarning Ranges Sums UnsupportedError View __version__ absolute_difference add convolve copy decode
    decode_batch decode_components default_device encode encode_batch forward_wavelet histogram info info_batch
    inverse_wavelet multiply pinned_copy pinned_empty profile_names release_coders resample rgb_to_video rgb_to_yuv save
    set_default_device statistics subtract transcode upload value_range video_to_rgb yuv_to_rgb
"""
PROFILES = """
    dci-2k dci-4k imf-2k imf-4k imf-8k imf-2k-lossless imf-4k-lossless imf-8k-lossless dicom-lossless dicom-rpcl archive
    iiif
"""
LIMITS = dict.fromkeys(
    ["samples", "tiles", "components", "resolutions", "precincts", "blocks", "packets", "boxes", "box_depth"], 10000
)


def assert_same(actual, wanted):
    assert_array_equal(actual, wanted, strict=True)


def test_names():
    assert set(NAMES.split()) <= set(pelwave.__all__) & set(dir(pelwave))
    assert set(PROFILES.split()) <= set(pelwave.profile_names())
    assert pelwave.__version__[0].isdigit()


def test_errors_are_built_in_ones_too():
    values = ["ArgumentError", "UnsupportedError", "CorruptError", "CutShortError", "LimitError"]
    others = {"OutOfMemoryError": MemoryError, "DeviceError": RuntimeError, "FileError": OSError}
    for name, base in (dict.fromkeys(values, ValueError) | others | {"ForkError": pelwave.DeviceError}).items():
        assert issubclass(getattr(pelwave, name), base) and issubclass(getattr(pelwave, name), pelwave.Error)
    assert issubclass(pelwave.PelwaveWarning, UserWarning)


def test_failures_are_told_apart(rgb, tmp_path):
    coded = bytes(pelwave.encode(rgb))
    for error, file, options in [
        (pelwave.UnsupportedError, b"This is a text, and no picture.", {}),
        (pelwave.CutShortError, coded[:-40], {}),
        (pelwave.LimitError, coded, {"limits": {"samples": 10}}),
        (pelwave.FileError, tmp_path / "missing.jph", {}),
        (pelwave.ArgumentError, coded, {"reduce": -1}),
    ]:
        with pytest.raises(error):
            pelwave.decode(file, **options)
    with pytest.warns(pelwave.PelwaveWarning):
        assert pelwave.decode(coded[:-40], partial=True).shape == rgb.shape
    assert_same(pelwave.decode(coded), rgb)


def test_a_codestream_is_like_bytes(rgb, tmp_path):
    coded = pelwave.encode(rgb)
    plain = bytes(coded)
    assert isinstance(coded, pelwave.Codestream) and coded.psnr is None
    assert (len(coded), coded[1], bytes(coded[2:4])) == (len(plain), 0x4F, b"\xff\x51")
    assert pickle.loads(pickle.dumps(coded)) == plain
    (path := tmp_path / "a").write_bytes(coded)
    kinds = [coded, plain, bytearray(plain), memoryview(plain), pelwave.pinned_copy(plain), path, str(path)]
    assert_same(np.array([pelwave.decode(file) for file in kinds]), np.array([rgb] * len(kinds)))
    assert_same(np.array(pelwave.decode_batch(kinds)), np.array([rgb] * len(kinds)))
    header = pelwave.info(coded)
    assert (header.container, header.coder, header.reversible) == ("bare", "ht", True)


def test_the_functions(rgb, tmp_path):
    device, picture = pelwave.default_device(), rgb >> 1
    common = {"bits": 7, "metadata": pelwave.Metadata(xmp="<x/>"), "device": device, "levels": 2}
    pelwave.save(path=tmp_path / "a.jph", picture=picture, **common)
    coded = [
        tmp_path / "a.jph",
        pelwave.encode(picture=picture, container="jph", **common),
        *pelwave.encode_batch(pictures=np.array([picture] * 2), container="jph", **common),
    ]
    headers = pelwave.info_batch(files=coded, reduce=1)
    assert [(of.bits, of.metadata.xmp, of.size) for of in headers] == [(7, "<x/>", (16, 12))] * 4

    out, stack = np.zeros_like(picture), np.zeros((4, *picture.shape), np.uint8)
    assert pelwave.decode(file=coded[0], out=out, device=device, layers=1) is out
    assert pelwave.decode_batch(files=coded, out=stack, device=device, layers=1) is stack
    assert_same(out, picture)
    assert_same(stack, np.array([picture] * 4))
    pelwave.release_coders()
    assert_same(np.dstack(pelwave.decode_components(file=coded[1], device=device, layers=1)), picture)


def test_the_coders(rgb):
    device, picture = pelwave.default_device(), rgb >> 1
    encoder, decoder = pelwave.Encoder(device=device, container="jph"), pelwave.Decoder(device=device, layers=1)
    assert encoder.device is decoder.device is pelwave.Encoder().device is pelwave.Decoder().device is device
    common = {"bits": 7, "metadata": pelwave.Metadata("rgb")}
    coded = encoder.encode(picture=picture, **common)
    batch = encoder.encode_batch(pictures=[picture, pelwave.View(picture)], **common)
    assert bytes(batch[0]) == bytes(coded)
    batch.append(encoder.encode(pelwave.upload(picture)))

    images = [decoder.decode_image(file=coded), *decoder.decode_images(files=batch)]
    assert [type(image) for image in images] == [pelwave.Image] * 4
    filled = [
        decoder.decode(file=coded, out=pelwave.Image(picture.shape)),
        decoder.decode(coded, pelwave.View(np.zeros_like(picture))),
        *decoder.decode_batch(files=batch, out=[np.zeros_like(picture) for _ in batch]),
    ]
    made = [decoder.decode(coded), *decoder.decode_batch(batch), np.dstack(decoder.decode_components(file=coded))]
    for result in images + filled + made:
        assert_same(np.asarray(result), picture)


def test_every_option_reaches_the_file(rgb):
    options = pelwave.EncodeOptions(
        profile=None,
        container="jp2",
        coder="mq",
        quality=None,
        step=None,
        bytes=None,
        bpp=[12, math.inf],
        psnr=None,
        layers=None,
        levels=1,
        block=(16, 8),
        style=["bypass", "reset", "terminate", "causal", "predictable", "segmentation"],
        tile=(16, 32),
        precincts=[(16, 16), (32, 32)],
        order="RLCP",
        tile_parts="resolution",
        colour_transform=False,
        tlm=True,
        plt=True,
        sop=True,
        eph=True,
        fps=None,
        verify=True,
        frames_in_flight=2,
    )
    assert options.keys() <= pelwave.EncodeOptions.__annotations__.keys()
    metadata = pelwave.Metadata(
        colour_space="rgb", icc_profile=b"", alpha="none", resolution=(1000, 2000), xmp="<x/>", exif=b"", geotiff=b""
    )
    assert metadata == pelwave.Metadata("rgb", b"", "none", (1000, 2000), "<x/>", b"", b"")
    coded = pelwave.encode(rgb, metadata=metadata, **options)
    assert coded.psnr == math.inf
    assert_same(pelwave.decode(coded), rgb)

    header = pelwave.info(file=coded, limits=LIMITS)
    assert isinstance(header, pelwave.Info)
    channels = [((32, 24), 8, False, False, (1, 1))] * 3
    same = ["container", "coder", "levels", "block", "tile", "precincts", "order", "colour_transform"]
    wanted = {name: options[name] for name in [*same, "tlm", "plt", "sop", "eph"]} | {
        "bytes": len(coded),
        "size": (32, 24),
        "origin": (0, 0),
        "components": channels,
        "channels": channels,
        "palette_entries": 0,
        "colour_space": "sRGB",
        "metadata": metadata,
        "brand": "jp2 ",
        "capabilities": 0,
        "tiles": 2,
        "tile_parts": 4,
        "reversible": True,
        "layers": 2,
        "block_style": 63,
        "warnings": [],
        "has_uniform_channels": True,
        "shape": rgb.shape,
        "dtype": np.uint8,
        "bits": 8,
    }
    assert {name: getattr(header, name) for name in wanted} == wanted
    box, channel = header.boxes[0], header.channels[0]
    assert box == (box.type, box.offset, box.bytes, box.depth, box.text) == ("jP  ", 0, 12, 0, "")
    assert channel == (channel.size, channel.bits, channel.is_signed, channel.is_float, channel.subsampling)
    assert channel.dtype == np.uint8


def test_every_choice_is_taken(grey):
    for order in ("LRCP", "RLCP", "RPCL", "PCRL", "CPRL"):
        assert pelwave.info(pelwave.encode(grey, order=order, container="bare", coder="ht")).order == order
    for tile_parts in ("tile", "layer", "component"):
        assert pelwave.info(pelwave.encode(grey, tile_parts=tile_parts, order="CPRL", levels=0)).tile_parts == 1
    assert pelwave.info(pelwave.encode(grey, profile="imf-2k-lossless", fps=24)).capabilities & 0xF00 == 0x700
    for space, count, alpha in [("grey", 2, "straight"), ("grey", 2, "premultiplied"), ("sycc", 3, "none")]:
        metadata = pelwave.Metadata(space, alpha=alpha)
        coded = pelwave.encode(np.dstack([grey] * count), metadata=metadata, container="jph")
        assert pelwave.info(coded).metadata == metadata


@pytest.mark.filterwarnings("ignore::pelwave.PelwaveWarning")
def test_colour_spaces_that_strict_readers_lack(grey):
    for space in ("unknown", "cmyk", "other"):
        coded = pelwave.encode(np.dstack([grey] * 4), metadata=pelwave.Metadata(space), container="jph")
        assert (pelwave.info(coded).metadata.colour_space == "cmyk") == (space == "cmyk")


def test_targets_are_met(rgb):
    assert len(pelwave.encode(rgb, quality=20)) < len(pelwave.encode(rgb, quality=95))
    assert np.abs(pelwave.decode(pelwave.encode(rgb, step=1 / 256)) - rgb.astype(int)).max() <= 4
    assert len(pelwave.encode(rgb, bytes=400)) <= 400
    assert len(pelwave.encode(rgb, bpp=4)) <= 32 * 24 / 2
    assert pelwave.encode(rgb, psnr=35).psnr >= 35
    assert pelwave.info(pelwave.encode(rgb, coder="mq", layers=2)).layers == 2


def test_the_wanted_part_is_given(rgb):
    coded = pelwave.encode(rgb)
    options = pelwave.DecodeOptions(
        reduce=0,
        region=(4, 6, 10, 8),
        layers=1,
        colours="components",
        components=[2, 0],
        planar=True,
        partial=False,
        limits=LIMITS,
        frames_in_flight=2,
    )
    assert options.keys() <= pelwave.DecodeOptions.__annotations__.keys()
    assert_same(pelwave.decode(coded, **options), rgb[6:14, 4:14, [2, 0]])
    assert pelwave.info(coded, **options).shape == (8, 10, 2)
    assert_same(pelwave.decode(coded, components=1, colours="channels"), rgb[..., 1])
    assert_same(pelwave.decode(coded, colours="srgb"), rgb)
    assert pelwave.decode(coded, reduce=2).shape == (6, 8, 3)


def test_the_name_picks_the_form_and_transcoding_keeps_the_samples(rgb, tmp_path):
    def form(file):
        assert_same(pelwave.decode(file), rgb)
        return pelwave.info(file).container, pelwave.info(file).coder

    forms = {"jph": ("jph", "ht"), "jhc": ("bare", "ht"), "jp2": ("jp2", "mq")}
    for extension, wanted in (forms | dict.fromkeys(["j2k", "j2c"], ("bare", "mq"))).items():
        pelwave.save(tmp_path / f"a.{extension}", rgb)
        assert form(tmp_path / f"a.{extension}") == wanted
    assert form(pelwave.transcode(tmp_path / "a.jp2")) == ("jph", "ht")
    options = {"coder": "mq", "in_boxes": False, "limits": LIMITS, "device": pelwave.default_device()}
    assert pelwave.transcode(file=tmp_path / "a.jhc", path=tmp_path / "b", **options) is None
    assert form(tmp_path / "b") == ("bare", "mq")


def test_stored_files(files, rgb):
    for name in ("geo.jp2", "geo.jph"):
        assert_same(pelwave.decode(files / name), rgb)
        assert b"UTM zone 33N|" in pelwave.info(files / name).metadata.geotiff
    header = pelwave.info(files / "video.jph")
    assert header.comments == ["Video: F30000:1001 It A10:11 C420mpeg2 XCOLORRANGE=LIMITED"]
    assert not header.has_uniform_channels
    planes = rgb[..., 0], rgb[:12, :16, 1], rgb[:12, :16, 2]
    for actual, wanted in zip(pelwave.decode_components(files / "video.jph"), planes, strict=True):
        assert_same(actual, wanted)
