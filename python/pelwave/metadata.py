"""What travels with a picture beside its samples, and how it follows a change to the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from . import _core
from .errors import warn
from .options import EitherSpelling, Size


class ColourDescription(NamedTuple):
    """What the values of the colour components mean, as code points of ITU-T H.273. 2 is "unspecified"."""

    primaries: int = 2
    transfer: int = 2
    matrix: int = 0
    """0 is RGB or XYZ, and the others make Y'CbCr."""
    full_range: bool = True

    @staticmethod
    def named(name: str, *, ycbcr: bool = False) -> "ColourDescription":
        """What one of `colour_names()` says of RGB samples, or of Y'CbCr."""
        return ColourDescription(*_core.named_colour(name, ycbcr))

    def __str__(self) -> str:
        return _core.colour_text(self)


@dataclass(frozen=True)
class Metadata(EitherSpelling):
    """What boxes carry beside the samples. The resolution is in pixels per metre, across and down."""

    colour_space: Literal["unknown", "grey", "rgb", "sycc", "cmyk", "other", "lab"] = "unknown"
    icc_profile: bytes = b""
    alpha: Literal["none", "straight", "premultiplied"] = "none"
    resolution: tuple[float, float] | None = None
    xmp: str = ""
    exif: bytes = b""
    geotiff: bytes = b""
    colour: ColourDescription | None = None
    gml: str = ""
    """The georeferencing as GMLJP2 states it."""
    unread: tuple[str, ...] = ()
    """The names of what else the source holds. Whatever writes a file warns that these are lost."""
    dpx: bytes = b""
    """All that a DPX file holds besides its samples, so that `decode_files` can give it back byte for byte."""

    @staticmethod
    def _of(fields: dict[str, Any], warnings: Sequence[str] = ()) -> "Metadata":
        warn(warnings)
        if "colour" in fields:
            fields["colour"] = ColourDescription(*fields["colour"])
        return Metadata(**fields)

    @property
    def no_data(self) -> str | None:
        """The value of pixels that hold no data, as GDAL's tag spells it."""
        return _core.no_data_value(vars(self))

    def move_georeferencing(self, region: tuple[int, int, int, int], size: Size | None = None) -> "Metadata":
        """For the part (x, y, width, height) of the picture, resized to `size`."""
        return self._of(*_core.move_georeferencing(vars(self), region, size))

    def select_bands(self, bands: Sequence[int]) -> "Metadata":
        """Gives band i the name, scale, offset and other items of band `bands[i]`."""
        return self._of(*_core.select_bands(vars(self), bands))

    def drop_band_metadata(self) -> "Metadata":
        """For samples whose values change: drops the no-data value and the bands' items, and keeps the place."""
        return self._of(*_core.drop_band_metadata(vars(self)))

    def gml_to_geotiff(self) -> "Metadata":
        """Adds the GML's grid and CRS to `geotiff` where that has none, and clears `gml`."""
        return self._of(*_core.gml_to_geotiff(vars(self)))
