"""Writing a one-page PDF at size, in the picture's own colour space, and rasterising it again."""

import io
import math
import threading
import zlib
from typing import Any

import numpy as np
import pydyf
import pypdfium2 as pdfium
from PIL import ImageColor

from ..picture import Pixels
from ..picture.encoding import PNG_UP_FILTER, deflated_rows
from ..picture.raster import Background, ColourSpace, Raster
from .artwork import Artwork, CaptionShape
from .paths import PathSyntax, flat_areas, path_data, without_seams
from .printing import MM_PER_INCH

USUAL_DPI = 300  # for a picture that has no DPI and is given no width
PDFIUM_LOCK = threading.Lock()  # PDFium may be used by only one thread at a time.

_POINTS_PER_INCH = 72
_MM = _POINTS_PER_INCH / MM_PER_INCH
_LONGEST_PAGE = 14_400  # units. A longer page needs a unit larger than the point.
_MARK_GAP, _MARK_LENGTH, _SLUG = 3 * _MM, 5 * _MM, 10 * _MM  # from the trim to a crop mark, its length, to the edge
_MARK_WEIGHT = 0.25  # points
_SYNTAX = PathSyntax("{} m\n", "{} l\n", "{} c\n", "h\n")
_DEVICE_SPACES = {"L": "/DeviceGray", "RGB": "/DeviceRGB", "CMYK": "/DeviceCMYK"}
_INSET = 0.01  # pixels. PDFium resamples an image that a rounding error makes overhang the pixel grid.


def pdf_bytes(artwork: Artwork, underlay: Raster, crop_marks: bool = False) -> bytes:
    """The artwork's shapes over `underlay`, whose DPI gives the size. The trim box is the artwork."""
    pdf = pydyf.PDF()
    across, down = (_POINTS_PER_INCH / dpi for dpi in underlay.dpi or (USUAL_DPI, USUAL_DPI))
    width, height, slug = artwork.size[0] * across, artwork.size[1] * down, _SLUG * crop_marks
    unit = math.ceil((max(width, height) + 2 * slug) / _LONGEST_PAGE)
    space = _colour_space(pdf, underlay.space)
    resources: dict[str, Any] = {"ColorSpace": pydyf.Dictionary({"Own": space})}
    content = [
        f"{1 / unit:.8f} 0 0 {1 / unit:.8f} {slug / unit:f} {slug / unit:f} cm",
        *(_crop_marks(width, height) if crop_marks else ()),
        f"{across:.8f} 0 0 {-down:.8f} 0 {height:f} cm",  # From here on, the unit is the pixel and y runs down.
        "0 0 {} {} re W n /Own cs".format(*artwork.size),
    ]
    if areas := flat_areas(underlay):
        right, bottom = artwork.size
        content += [f"{_fill(colour)} {x} {y} {right - x} {bottom - y} re f" for x, y, colour in areas]
    else:
        resources["XObject"] = pydyf.Dictionary({"Picture": _image(pdf, underlay.values, space, underlay.alpha)})
        content.append("q {0} 0 0 -{1} 0 {1} cm /Picture Do Q".format(*artwork.size))
    opacities = resources["ExtGState"] = pydyf.Dictionary()
    for index, shape in enumerate(without_seams(artwork.shapes)):
        content.append("q")
        if shape.opacity < 1:
            opacities[f"Opacity{index}"] = pydyf.Dictionary({"ca": float(shape.opacity)})
            content.append(f"/Opacity{index} gs")
        content.append(_fill(underlay.space.from_srgb(np.array([[shape.colour]], np.uint8))[0, 0]))
        content.append(path_data(shape, artwork.code, _SYNTAX) + ("f Q" if isinstance(shape, CaptionShape) else "f* Q"))
    page = {
        "Type": "/Page",
        "Parent": pdf.pages.reference,
        "MediaBox": pydyf.Array(side / unit for side in (0, 0, width + 2 * slug, height + 2 * slug)),
        "TrimBox": pydyf.Array(side / unit for side in (slug, slug, width + slug, height + slug)),
        "UserUnit": unit,
        "Resources": pydyf.Dictionary(resources),
        "Contents": _stream(pdf, zlib.compress("\n".join(content).encode())),
    }
    pdf.add_page(pydyf.Dictionary(page))
    pdf.write(file := io.BytesIO())
    return file.getvalue()


def rasterise_pdf(data: bytes, size: tuple[int, int], background: Background) -> Pixels:
    """The trim box of one of our own pages, at exactly `size`."""
    red, green, blue = ImageColor.getrgb(background)[:3] if isinstance(background, str) else background
    with PDFIUM_LOCK, pdfium.PdfDocument(data) as document:
        page = document[0]
        left, bottom, right, top = page.get_trimbox()
        across, down = (size[0] - 2 * _INSET) / (right - left), (size[1] - 2 * _INSET) / (top - bottom)
        matrix = pdfium.raw.FS_MATRIX(across, 0, 0, down, _INSET - left * across, _INSET - bottom * down)
        bitmap = pdfium.PdfBitmap.new_native(*size, pdfium.raw.FPDFBitmap_BGR)
        bitmap.fill_rect((red, green, blue, 255), 0, 0, *size)
        pdfium.raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, pdfium.raw.FS_RECTF(0, 0, *size), 0)
        pixels = bitmap.to_numpy()[..., ::-1].copy()
        bitmap.close()
    return pixels


def _crop_marks(width: float, height: float) -> list[str]:
    lines = []
    for x, outward_x in ((0, -1), (width, 1)):
        for y, outward_y in ((0, -1), (height, 1)):
            near, far = _MARK_GAP, _MARK_GAP + _MARK_LENGTH
            lines.append(f"{x + outward_x * near:f} {y:f} m {x + outward_x * far:f} {y:f} l")
            lines.append(f"{x:f} {y + outward_y * near:f} m {x:f} {y + outward_y * far:f} l")
    return [f"0 G {_MARK_WEIGHT} w", *lines, "S"]


def _fill(colour: np.ndarray) -> str:
    return " ".join(f"{value / np.iinfo(colour.dtype).max:.6f}" for value in colour) + " sc"


def _colour_space(pdf: pydyf.PDF, space: ColourSpace) -> Any:
    if space.profile is None:
        return _DEVICE_SPACES[space.mode]
    profile = _stream(pdf, zlib.compress(space.profile), N=len(space.mode), Alternate=_DEVICE_SPACES[space.mode])
    return pydyf.Array(["/ICCBased", profile])


def _image(pdf: pydyf.PDF, values: np.ndarray, space: Any, alpha: np.ndarray | None = None) -> bytes:
    """Add a losslessly compressed image, and return the reference to it."""
    height, width, channels = values.shape
    depth = {"BitsPerComponent": 8 * values.itemsize}
    predictor = {"Predictor": 10 + PNG_UP_FILTER, "Colors": channels, "Columns": width, **depth}
    entries = {"Type": "/XObject", "Subtype": "/Image", "Width": width, "Height": height, "ColorSpace": space, **depth}
    if alpha is not None:
        entries["SMask"] = _image(pdf, alpha[..., None], _DEVICE_SPACES["L"])
    return _stream(pdf, b"".join(deflated_rows(values)), DecodeParms=pydyf.Dictionary(predictor), **entries)


def _stream(pdf: pydyf.PDF, deflated: bytes, **entries: Any) -> bytes:
    """Add a stream, and return the reference to it."""
    stream = pydyf.Stream([deflated], {"Filter": "/FlateDecode", **entries})
    pdf.add_object(stream)
    return stream.reference
