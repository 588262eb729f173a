"""DICOM files to test with, written by pydicom and coded by OpenJPEG."""

from pathlib import Path

import numpy as np
import pydicom
from pydicom import uid

BUNDLED = Path(pydicom.__file__).parent / "data" / "test_files"


def ct_slice(samples, depth=0.0, number=1, syntax=uid.JPEG2000Lossless, **elements):
    """With the elements, private ones too, of a scanner's file."""
    dataset = pydicom.dcmread(BUNDLED / "CT_small.dcm")
    dataset.set_pixel_data(samples, "MONOCHROME2", 16)
    dataset.update({"ImagePositionPatient": [0, 0, depth], "InstanceNumber": number, **elements})
    return coded(dataset, syntax)


def coded(dataset, syntax):
    if syntax.is_compressed:
        dataset.compress(syntax, encoding_plugin="pylibjpeg")
    dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def colour_frames(frames, syntax, **elements):
    dataset = pydicom.dcmread(BUNDLED / "examples_rgb_color.dcm")
    dataset.set_pixel_data(frames, "RGB", 8)
    dataset.update(elements)
    return coded(dataset, syntax)


def whole_slide(picture, tile, syntax):
    height, width = picture.shape[:2]
    padded = np.pad(picture, [(0, -height % tile), (0, -width % tile), (0, 0)])
    tiles = [padded[y : y + tile, x : x + tile] for y in range(0, height, tile) for x in range(0, width, tile)]
    sizes = {"TotalPixelMatrixRows": height, "TotalPixelMatrixColumns": width}
    return colour_frames(np.stack(tiles), syntax, DimensionOrganizationType="TILED_FULL", **sizes)


def peer_pixels(path):
    is_coded = pydicom.dcmread(path, stop_before_pixels=True).file_meta.TransferSyntaxUID.is_compressed
    return pydicom.pixels.pixel_array(pydicom.dcmread(path), decoding_plugin="pylibjpeg" if is_coded else "")
