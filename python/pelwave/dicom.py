"""A pydicom decoder for the JPEG 2000 and HTJ2K transfer syntaxes."""

from pydicom import uid
from pydicom.pixels.common import PhotometricInterpretation
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

from .codec import decode
from .errors import CorruptError
from .headers import info

END_OF_CODESTREAM = b"\xff\xd9"
TRANSFER_SYNTAXES = (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)


def register() -> None:
    """Adds the decoding plug-in "pelwave", after those that pydicom has."""
    for syntax in TRANSFER_SYNTAXES:
        if "pelwave" not in (decoder := get_decoder(syntax)).available_plugins:
            decoder.add_plugin("pelwave", (__name__, decode_frame.__name__))


def is_available(syntax: str) -> bool:
    return syntax in TRANSFER_SYNTAXES


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytearray:
    # DICOM pads a frame to an even length.
    if frame[-3:-1] == END_OF_CODESTREAM:
        frame = frame[:-1]
    header = info(frame)
    width, height = header.size
    own, wanted = (height, width, len(header.channels)), (runner.rows, runner.columns, runner.samples_per_pixel)
    if own != wanted:
        raise CorruptError(f"the frame's rows, columns and samples are {own}, but the dataset's are {wanted}")
    if header.bits > 8 * runner.pixel_dtype.itemsize:
        raise CorruptError(f"the frame has {header.bits} bits a sample, but Bits Allocated is {runner.bits_allocated}")
    # Where the two disagree about the sign, the bits are kept, and pydicom corrects it.
    pixels = decode(frame).astype(runner.pixel_dtype, copy=False)
    if runner.photometric_interpretation in (PhotometricInterpretation.YBR_RCT, PhotometricInterpretation.YBR_ICT):
        runner.set_option("photometric_interpretation", PhotometricInterpretation.RGB)
    if runner.samples_per_pixel > 1:
        runner.set_option("planar_configuration", 0)
    return bytearray(pixels.data)
