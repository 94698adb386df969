"""PDF: one page at size, with the picture in its own colour space and each shape in its own inks."""

import math
import threading
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pydyf
import pypdfium2 as pdfium
from PIL import ImageColor

from ...picture import Pixels
from ...picture.raster import ColourSpace
from ..document import Document
from ..filling import filled
from ..flat import flat_areas
from ..paths import PathSyntax, path_data, without_seams
from ..shapes import NonzeroShape
from .pdf_colours import DEVICE_SPACES, PageColours, add_output_intent, add_stream
from .pdf_marks import MM, crop_marks
from .png import UP_FILTER, deflated_rows

PDFIUM_LOCK = threading.Lock()  # PDFium may be used by only one thread at a time.

_POINTS_PER_INCH = 72
_LONGEST_PAGE = 14_400  # units. A longer page needs a unit larger than the point.
_MARK_GAP, _MARK_LENGTH = 3 * MM, 5 * MM  # from the trim to a crop mark, unless the bleed is wider, and its length
_PAST_MARKS = 2 * MM  # from a crop mark to the edge of the page
_SYNTAX = PathSyntax("{} m\n", "{} l\n", "{} c\n", "h\n")
_KINDS_OF_RESOURCE = ("XObject", "ExtGState", "Shading")
_INSET = 0.01  # pixels. PDFium resamples an image that a rounding error makes overhang the pixel grid.


def write(document: Document, file: BinaryIO) -> None:
    assert document.dpi
    pdf, cut, scale = pydyf.PDF(), document.cut, _POINTS_PER_INCH / document.dpi
    width, height = (scale * (side - 2 * cut.margin) for side in document.size)
    bleed = scale * cut.bleed
    gap = max(_MARK_GAP, bleed)
    border = gap + _MARK_LENGTH + _PAST_MARKS if cut.crop_marks else bleed
    unit = math.ceil((max(width, height) + 2 * border) / _LONGEST_PAGE)
    colours = PageColours(pdf, document)
    resources = {"ColorSpace": colours.spaces} | {kind: pydyf.Dictionary() for kind in _KINDS_OF_RESOURCE}

    content = [f"{1 / unit:.8f} 0 0 {1 / unit:.8f} {border / unit:f} {border / unit:f} cm"]
    if cut.crop_marks:
        content.append(crop_marks((0, 0, width, height), gap, _MARK_LENGTH, colours.spaces))
        content.append(f"{-bleed:f} {-bleed:f} {width + 2 * bleed:f} {height + 2 * bleed:f} re W n")
    # From here on, the unit is the pixel and y runs down.
    content.append(f"{scale:.8f} 0 0 {-scale:.8f} {-scale * cut.margin:f} {height + scale * cut.margin:f} cm")
    content += _ground(pdf, document, colours, resources["XObject"])
    content += _shapes(document, colours, resources)

    def box(inset: float) -> pydyf.Array:
        far = 2 * border - inset
        return pydyf.Array(side / unit for side in (inset, inset, width + far, height + far))

    page = {
        "Type": "/Page",
        "Parent": pdf.pages.reference,
        "MediaBox": box(0),
        "BleedBox": box(border - bleed),
        "TrimBox": box(border),
        "UserUnit": unit,
        "Resources": pydyf.Dictionary(resources),
        "Contents": add_stream(pdf, zlib.compress("\n".join(content).encode())),
    }
    pdf.add_page(pydyf.Dictionary(page))
    add_output_intent(pdf, document.picture.space)
    pdf.write(file)


def read(data: bytes, document: Document) -> Iterator[Pixels]:
    """The page as PDFium shows it. PDFium ignores an output intent, so the inks are then shown through that too."""
    yield _rasterised(data, document)
    if document.picture.space.mode == "CMYK" and document.picture.space.profile:
        yield filled(document).shown(document.background)


def _rasterised(data: bytes, document: Document) -> Pixels:
    size, margin, background = document.size, document.cut.margin + _INSET, document.background
    red, green, blue = ImageColor.getrgb(background)[:3] if isinstance(background, str) else background
    with PDFIUM_LOCK, pdfium.PdfDocument(data) as pdf:
        page = pdf[0]
        left, bottom, right, top = page.get_trimbox()
        across, down = (size[0] - 2 * margin) / (right - left), (size[1] - 2 * margin) / (top - bottom)
        matrix = pdfium.raw.FS_MATRIX(across, 0, 0, down, margin - left * across, margin - bottom * down)
        bitmap = pdfium.PdfBitmap.new_native(*size, pdfium.raw.FPDFBitmap_BGR)
        bitmap.fill_rect((red, green, blue, 255), 0, 0, *size)
        pdfium.raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, pdfium.raw.FS_RECTF(0, 0, *size), 0)
        pixels = bitmap.to_numpy()[..., ::-1].copy()
        bitmap.close()
    return pixels


def _ground(pdf: pydyf.PDF, document: Document, colours: PageColours, images: pydyf.Dictionary) -> list[str]:
    """What lies under the shapes."""
    picture, (width, height) = document.picture, document.size
    if document.is_ink_alone:
        return []
    if areas := flat_areas(picture):
        return [f"{colours.own_fill(values)} {x} {y} {width - x} {height - y} re f" for x, y, values in areas]
    images["Picture"], drawn = _image(pdf, picture.values, colours.spaces["Own"], picture.alpha), "/Picture Do"
    paper = document.palette.paper
    if paper in dict(document.palette.process) and picture.space == ColourSpace():
        # The press would give the picture's paper other inks than the shapes', so a stencil paints it again.
        is_paper = (picture.shown() == paper).all(-1) & (True if picture.alpha is None else picture.alpha > 0)
        entries = {"Type": "/XObject", "Subtype": "/Image", "Width": width, "Height": height, "ImageMask": "true"}
        images["Paper"] = add_stream(pdf, zlib.compress(np.packbits(~is_paper, axis=1).tobytes()), **entries)
        drawn += f" {colours.fill(paper)} /Paper Do"
    return [f"q {width} 0 0 -{height} 0 {height} cm {drawn} Q"]


def _shapes(document: Document, colours: PageColours, resources: dict[str, pydyf.Dictionary]) -> Iterator[str]:
    for index, shape in enumerate(without_seams(document.shapes)):
        yield "q"
        if shape.opacity < 1:
            resources["ExtGState"][f"Opacity{index}"] = pydyf.Dictionary({"ca": float(shape.opacity)})
            yield f"/Opacity{index} gs"
        path = path_data(shape, document.origin, document.pitch, _SYNTAX)
        rule = "" if isinstance(shape, NonzeroShape) else "*"
        if gradient := shape.gradient:
            resources["Shading"][f"Gradient{index}"] = colours.shading(gradient)
            matrix = " ".join(f"{value:.8f}" for value in gradient.scaled(document.pitch, document.origin).matrix)
            yield f"{path}W{rule} n {matrix} cm"
            if min(gradient.opacities) < 1:
                mask = colours.soft_mask(gradient, shape.contours)
                resources["ExtGState"][f"Mask{index}"] = pydyf.Dictionary({"SMask": mask})
                yield f"/Mask{index} gs"
            yield f"/Gradient{index} sh Q"
        else:
            yield f"{colours.fill(shape.colour)}\n{path}f{rule} Q"


def _image(pdf: pydyf.PDF, values: np.ndarray, space: Any, alpha: np.ndarray | None = None) -> bytes:
    """Add a losslessly compressed image, and return the reference to it."""
    height, width, channels = values.shape
    depth = {"BitsPerComponent": 8 * values.itemsize}
    predictor = {"Predictor": 10 + UP_FILTER, "Colors": channels, "Columns": width, **depth}
    entries = {"Type": "/XObject", "Subtype": "/Image", "Width": width, "Height": height, "ColorSpace": space, **depth}
    if alpha is not None:
        entries["SMask"] = _image(pdf, alpha[..., None], DEVICE_SPACES["L"])
    return add_stream(pdf, b"".join(deflated_rows(values)), DecodeParms=pydyf.Dictionary(predictor), **entries)
