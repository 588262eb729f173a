"""A Pillow plug-in that opens and saves JPEG 2000 and HTJ2K."""

import os
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile, Jpeg2KImagePlugin

from .codec import FORMS, decode, encode
from .errors import ArgumentError, Error
from .formats import Array
from .headers import Info, Metadata, info
from .options import DecodeOptions, EncodeOptions

METRES_PER_INCH = 0.0254
EXIF_PREFIX = b"Exif\0\0"

MEANINGS = {
    **dict.fromkeys(["L", "I", "F", "I;16", "I;16L", "I;16B"], Metadata("grey")),
    "LA": Metadata("grey", alpha="straight"),
    "La": Metadata("grey", alpha="premultiplied"),
    "RGB": Metadata("rgb"),
    "RGBA": Metadata("rgb", alpha="straight"),
    "RGBa": Metadata("rgb", alpha="premultiplied"),
    "YCbCr": Metadata("sycc"),
    "CMYK": Metadata("cmyk"),
}

# Of Pillow's own encoder. To pass over one would write another file than was asked for.
FOREIGN_OPTIONS = {
    *("offset", "tile_offset", "tile_size", "quality_mode", "quality_layers", "num_resolutions", "codeblock_size"),
    *("precinct_size", "irreversible", "progression", "cinema_mode", "mct", "signed", "comment"),
}


def register() -> None:
    """Takes over the format "JPEG2000", and adds "HTJ2K" for saving .jph and .jhc."""
    signatures = (b"\xff\x4f\xff\x51", b"\0\0\0\x0cjP  \r\n\x87\n")
    Image.register_open("JPEG2000", Jpeg2000File, lambda prefix: prefix.startswith(signatures))
    Image.register_decoder("pelwave", _Decoder)
    Image.register_save("JPEG2000", lambda image, file, name: _save(image, file, name, ".jp2"))
    Image.register_save("HTJ2K", lambda image, file, name: _save(image, file, name, ".jph"))
    Image.register_extensions("HTJ2K", [".jph", ".jhc"])
    Image.register_mime("HTJ2K", "image/jph")


def _stored_mode(header: Info) -> str | None:
    """The mode that holds the channels as they are, if there is one."""
    count, metadata = len(header.channels), header.metadata
    if not header.has_uniform_channels or count > 4 or metadata.colour_space == "sycc":
        return None
    if count == 1:
        return "F" if header.dtype.kind == "f" else "L" if header.bits <= 8 else "I;16" if header.bits <= 16 else "I"
    if header.dtype.kind == "f":
        return None
    if count == 4 and metadata.colour_space == "cmyk":
        return "CMYK"
    alpha = "a" if metadata.alpha == "premultiplied" else "A"
    return {2: "L" + alpha, 3: "RGB", 4: "RGB" + alpha}[count]


def _fitted(pixels: Array, bits: int, mode: str) -> Array:
    """As in Pillow's own plug-in, integers are made unsigned and shifted to fill the mode's 8 or 16 bits."""
    if mode == "F":
        return pixels.astype(np.float32)
    if mode == "I":
        if pixels.max() >= 1 << 31:
            raise OSError("the samples pass 2^31, which no mode of Pillow holds")
        return pixels.astype(np.int32)
    target = np.dtype(np.uint16 if mode == "I;16" else np.uint8)
    unsigned = pixels.view(f"u{pixels.itemsize}")
    if pixels.dtype.kind == "i":
        unsigned += 1 << (bits - 1)
    shift = 8 * target.itemsize - bits
    shifted: Array = unsigned << shift if shift > 0 else unsigned >> -shift if shift < 0 else unsigned
    return shifted.astype(target, copy=False)


class Jpeg2000File(Jpeg2KImagePlugin.Jpeg2KImageFile):
    """Like its base, it heeds `reduce` and `layers`. `thumbnail` decodes only the resolutions that it needs."""

    def _open(self) -> None:
        assert self.fp is not None
        self._file = os.fsdecode(self.filename) if os.path.isfile(self.filename) else self.fp.read()
        self._options: DecodeOptions = {"partial": ImageFile.LOAD_TRUNCATED_IMAGES}
        header = self._header()
        mode = _stored_mode(header)
        if mode is None:
            self._options["colours"] = "srgb"
            header = self._header()
        self._mode = mode or _stored_mode(header) or "RGB"
        self._size = self._full_size = header.shape[1], header.shape[0]
        self._bits, self._levels = header.bits, header.levels
        self._reduce = self.layers = 0
        self.tile = [ImageFile._Tile("pelwave", (0, 0, *self.size))]

        metadata = header.metadata
        dpi = metadata.resolution and tuple(value * METRES_PER_INCH for value in metadata.resolution)
        exif = metadata.exif and EXIF_PREFIX + metadata.exif
        comment = header.comments and header.comments[0].encode()
        found = {"icc_profile": metadata.icc_profile, "dpi": dpi, "exif": exif, "xmp": metadata.xmp.encode()}
        self.info.update({key: value for key, value in (found | {"comment": comment}).items() if value})

    def _header(self) -> Info:
        try:
            return info(self._file, **self._options)
        except Error as error:
            raise OSError(str(error)) from error

    def _plan(self, reduce: int) -> None:
        self._options.update({"reduce": reduce, "layers": self.layers or None})
        height, width = self._header().shape[:2]
        self._size = width, height

    def draft(self, mode: str | None, size: tuple[int, int] | None) -> tuple[str, tuple[int, int, float, float]] | None:
        if not self.tile or size is None or self.size != self._full_size:
            return None
        scale = min(full // max(wanted, 1) for full, wanted in zip(self.size, size, strict=True))
        reduce = min(max(scale, 1).bit_length() - 1, self._levels)
        self._plan(reduce)
        width, height = (min(full / 2**reduce, own) for full, own in zip(self._full_size, self.size, strict=True))
        return self.mode, (0, 0, width, height)

    def load(self) -> Any:
        if self.tile:
            if self._reduce or self.layers:
                self._plan(self._reduce or self._options.get("reduce") or 0)
            self.tile = [ImageFile._Tile("pelwave", (0, 0, *self.size), 0, (self._options, self._bits))]
        pixels = ImageFile.ImageFile.load(self)
        self._file, self._reduce = b"", 0
        return pixels


class _Decoder(ImageFile.PyDecoder):
    _pulls_fd = True

    def decode(self, buffer: Any) -> tuple[int, int]:
        assert self.fd is not None
        options, bits = self.args
        try:
            pixels = decode(self.fd.read(), **options)
        except Error as error:
            raise OSError(str(error)) from error
        self.set_as_raw(_fitted(pixels, bits, self.mode).tobytes())
        return -1, 0


def _metadata(image: Image.Image) -> Metadata:
    if image.mode not in MEANINGS:
        raise OSError(f"cannot write mode {image.mode} as JPEG 2000; convert() the image first")
    given, meaning = image.encoderinfo, MEANINGS[image.mode]
    dpi, exif, xmp = given.get("dpi"), given.get("exif") or b"", given.get("xmp") or ""
    return Metadata(
        meaning.colour_space,
        given.get("icc_profile", image.info.get("icc_profile")) or b"",
        meaning.alpha,
        dpi and (dpi[0] / METRES_PER_INCH, dpi[1] / METRES_PER_INCH),
        xmp.decode() if isinstance(xmp, bytes) else xmp,
        (exif.tobytes() if isinstance(exif, Image.Exif) else exif).removeprefix(EXIF_PREFIX),
    )


def _save(image: Image.Image, file: IO[bytes], name: str | bytes, usual_extension: str) -> None:
    given = image.encoderinfo
    if foreign := FOREIGN_OPTIONS & given.keys():
        raise ArgumentError(f"pelwave has no option {', '.join(sorted(foreign))}; it takes those of pelwave.encode")
    usual = FORMS[usual_extension]
    named = FORMS.get(os.path.splitext(os.fsdecode(name))[1].lower(), usual)
    options: dict[str, Any] = {**(named if named["coder"] == usual["coder"] else usual)}
    if given.get("no_jp2"):
        options["container"] = "bare"
    options |= {key: value for key, value in given.items() if key in EncodeOptions.__annotations__}
    metadata = _metadata(image)
    file.write(memoryview(encode(np.asarray(image), metadata=metadata, **options)))
