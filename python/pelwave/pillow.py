"""A Pillow plug-in that opens and saves JPEG 2000 and HTJ2K."""

import math
import struct
from typing import Any

from PIL import Image, ImageFile, Jpeg2KImagePlugin

from .errors import CorruptError, CutShortError, Error, warn
from .headers import Info
from .metadata import Metadata
from .pillow_modes import Reading
from .pillow_saving import EXIF_PREFIX, METRES_PER_INCH, save
from .planes import reduced_size
from .reader import Reader


def register() -> None:
    """Takes over the format "JPEG2000", and adds "HTJ2K" for saving .jph and .jhc."""
    signatures = (b"\xff\x4f\xff\x51", b"\0\0\0\x0cjP  \r\n\x87\n")
    Image.register_open("JPEG2000", Jpeg2000File, lambda prefix: prefix.startswith(signatures))
    Image.register_decoder("pelwave", _Decoder)
    Image.register_save("JPEG2000", lambda image, file, name: save(image, file, name, "mq"))
    Image.register_save("HTJ2K", lambda image, file, name: save(image, file, name, "ht"))
    Image.register_extensions("HTJ2K", [".jph", ".jhc"])
    Image.register_mime("HTJ2K", "image/jph")


class Jpeg2000File(Jpeg2KImagePlugin.Jpeg2KImageFile):
    """Like its base, it heeds `reduce` and `layers`. `thumbnail` decodes only the resolutions that it needs."""

    def _open(self) -> None:
        assert self.fp is not None
        self._reduce = self.layers = self._drafted = 0
        self._reading: Reading | None = None
        # Broken boxes are refused as the base refuses them. Pictures that it has no mode for still open.
        refusal = None
        try:
            super()._open()
        except (SyntaxError, ValueError, IndexError, AssertionError, struct.error) as error:
            if str(error) in ("Invalid header length", "Not enough data in header"):
                raise
            refusal = error
        try:
            reader = Reader(self.fp, partial=True)
            self._reading = Reading.of(reader, self.mode, self.palette)
        except Error:
            # As with the base, bad headers that give a size are an error of loading.
            if refusal is not None:
                raise refusal from None
        if self._reading is not None:
            self._mode, self.palette, self._size = self._reading.mode, self._reading.palette, self._reading.header.size
            self._add_info(self._reading.header, self._reading.metadata)
        self.tile = [ImageFile._Tile("pelwave", (0, 0, *self.size), 0, None)]

    def _add_info(self, header: Info, metadata: Metadata) -> None:
        found = {
            "icc_profile": metadata.icc_profile,
            "exif": metadata.exif and EXIF_PREFIX + metadata.exif,
            "xmp": metadata.xmp.encode(),
            "comment": header.comments and header.comments[0].encode(),
            "premultiplied_alpha": metadata.alpha == "premultiplied",
        }
        for key, value in found.items():
            if value:
                self.info.setdefault(key, value)
        if metadata.resolution:
            dpi = tuple(value * METRES_PER_INCH for value in metadata.resolution)
            # The base's own rounding stays, but not its misreading of negative exponents.
            if not all(map(math.isclose, dpi, self.info.get("dpi", (0, 0)))):
                self.info["dpi"] = dpi
        if header.container == "jph":
            self.custom_mimetype = "image/jph"

    def draft(self, mode: str | None, size: tuple[int, int] | None) -> tuple[str, tuple[int, int, float, float]] | None:
        # A reduction would blend a palette's indices.
        if not self.tile or size is None or not self._reading or self._reading.header.palette_entries:
            return None
        if self._drafted or self._reduce:
            return None
        header = self._reading.header
        scale = min(full // max(wanted, 1) for full, wanted in zip(self.size, size, strict=True))
        self._drafted = min(max(scale, 1).bit_length() - 1, header.levels)
        self._size = reduced_size(header, self._drafted)
        width, height = (min(full / 2**self._drafted, own) for full, own in zip(header.size, self.size, strict=True))
        return self.mode, (0, 0, width, height)

    def load_seek(self, position: int) -> None:
        """Its presence makes `ImageFile.Parser` gather the whole file first."""
        assert self.fp is not None
        self.fp.seek(position)

    def load(self) -> Any:
        if self.tile:
            reduce = self._reduce or self._drafted
            if reduce > 0 and self._reading is not None:
                self._size = reduced_size(self._reading.header, reduce)
            self.tile = [ImageFile._Tile("pelwave", (0, 0, *self.size), 0, (self._reading, reduce, self.layers))]
        pixels = ImageFile.ImageFile.load(self)
        # The method `reduce` can now be called again.
        self._reduce = 0
        return pixels


class _Decoder(ImageFile.PyDecoder):
    _pulls_fd = True

    def decode(self, buffer: Any) -> tuple[int, int]:
        assert self.fd is not None
        reading, reduce, layers = self.args
        partial = ImageFile.LOAD_TRUNCATED_IMAGES
        try:
            # One read is the fastest way to all of a file.
            file = self.fd if reduce or layers else self.fd.read()
            reading = reading or Reading.of(Reader(file, partial=partial), self.mode, None)
            self.set_as_raw(reading.decode(file, reduce, layers, partial).tobytes())
        except Error as error:
            message = str(error).replace("the option partial", "ImageFile.LOAD_TRUNCATED_IMAGES")
            if not partial or not isinstance(error, CutShortError | CorruptError):
                raise OSError(message) from error
            warn([f"the picture stays blank: {message}"])
        return -1, 0
