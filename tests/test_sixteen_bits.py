"""PNG and TIFF files with 16 bits a channel keep every bit, and open as a viewer shows them."""

import io

import cv2
import numpy as np
import pytest
import segno
import tifffile
from PIL import Image, ImageOps

import qrcore
from qrcore import QrError
from qrcore.picture.files import open_mask, open_picture
from qrcore.picture.original import open_original

VALUES = np.random.default_rng(0).integers(65536, size=(40, 50, 4)).astype(np.uint16)
KINDS = {
    "grey": ("minisblack", 1, []),
    "min-is-white": ("miniswhite", 1, []),
    "grey and alpha": ("minisblack", 2, [2]),
    "RGB": ("rgb", 3, []),
    "RGBA": ("rgb", 4, [2]),
    "CMYK": ("separated", 4, []),
}


def lzw(data):
    """Pillow's LZW of these bytes."""
    Image.frombytes("L", (len(data), 1), data).save(file := io.BytesIO(), "TIFF", compression="tiff_lzw")
    tags = Image.open(file).tag_v2
    return file.getvalue()[tags[273][0] :][: tags[279][0]]


def write_tiff(path, values, photometric, planar="contig", compression=None, **options):
    stored = values[..., 0] if values.shape[2] == 1 else np.moveaxis(values, -1, 0) if planar == "separate" else values
    options |= {"photometric": photometric, "planarconfig": planar if values.shape[2] > 1 else None}
    with pytest.MonkeyPatch.context() as patch:
        if compression == "lzw":  # tifffile cannot write it, so it takes the place of ZIP.
            patch.setattr(tifffile.TIFF, "COMPRESSORS", {8: lambda part, **_: lzw(bytes(part))})
        tifffile.imwrite(path, stored, compression=compression and "zlib", predictor=bool(compression), **options)
    if compression == "lzw":
        with tifffile.TiffFile(path, mode="r+b") as tiff:
            tiff.pages.first.tags["Compression"].overwrite(5)
    return path


@pytest.mark.parametrize("layout", [{"rowsperstrip": 7}, {"tile": (16, 32), "byteorder": ">"}], ids=["strips", "tiles"])
@pytest.mark.parametrize("compression", [None, "zlib", "lzw"])
@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_layout_of_a_tiff_keeps_every_bit(tmp_path, capfd, kind, planar, compression, layout):
    photometric, count, extra = KINDS[kind]
    values = VALUES[..., :count]
    path = write_tiff(tmp_path / "a.tif", values, photometric, planar, compression, extrasamples=extra, **layout)
    original = open_original(path)
    assert np.array_equal(original.raster.channels, ~values if kind == "min-is-white" else values)
    assert np.array_equal(open_picture(path), original.pixels)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("byteorder", "<>")
def test_a_min_is_white_tiff_is_no_negative_as_a_mask_or_a_code(tmp_path, byteorder):
    ink = np.pad(np.uint16(segno.make_qr("Hello").matrix), 4).repeat(12, 0).repeat(12, 1)[..., None]
    path = write_tiff(tmp_path / "a.tif", ink * 65535, "miniswhite", byteorder=byteorder, resolution=(300, 300))
    assert np.array_equal(open_mask(path), 1 - ink[..., 0])
    assert open_original(path).raster.dpi == (300, 300)
    assert qrcore.check(path, "Hello").ok


def test_a_min_is_white_tiff_that_the_caller_has_loaded_is_no_negative(tmp_path):
    with Image.open(write_tiff(tmp_path / "a.tif", VALUES[..., :1], "miniswhite")) as image:
        image.load()
        assert np.array_equal(open_original(image).raster.values, ~VALUES[..., :1])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_turned_upright(tmp_path, orientation):
    tag = [(274, "H", 1, orientation, True)]
    path = write_tiff(tmp_path / "a.tif", VALUES[..., :3], "rgb", "separate", "lzw", extratags=tag, resolution=(90, 60))
    stored = Image.fromarray((VALUES[..., :3] >> 8).astype(np.uint8))
    stored.getexif()[274] = orientation
    original = open_original(path)
    assert np.array_equal(original.pixels, ImageOps.exif_transpose(stored))
    assert original.raster.dpi == ((60, 90) if orientation > 4 else (90, 60))


def test_premultiplied_transparency_is_made_straight(tmp_path):
    values = np.full((4, 4, 4), (13107, 0, 6554, 13107), np.uint16)
    original = open_original(write_tiff(tmp_path / "a.tif", values, "rgb", extrasamples=[1]))
    assert original.raster.channels[0, 0].tolist() == [65535, 0, 32770, 13107]
    assert "premultiplied" in original.notes[0]


def test_a_png_keeps_every_bit_each_time_that_it_is_opened():
    image = Image.open(io.BytesIO(cv2.imencode(".png", VALUES[..., [2, 1, 0, 3]])[1]))
    for _ in range(2):
        assert np.array_equal(open_original(image).raster.channels, VALUES)


@pytest.mark.parametrize("compression", [None, "zlib", "lzw"])
def test_a_tiff_that_is_cut_short_is_refused(tmp_path, compression):
    path = write_tiff(tmp_path / "a.tif", VALUES[..., :3], "rgb", "separate", compression)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(QrError, match=r"a\.tif' is damaged"):
        open_picture(path)
