"""A PDF page on which codes, text and lines are laid out. Lengths are millimetres from the page's top left."""

import io
from collections.abc import Sequence

import numpy as np
import pydyf
import pypdfium2 as pdfium

from ..picture.raster import Raster
from ..picture.resize import within
from ..symbol.frame import region
from .artwork import Artwork
from .document import Document
from .formats import PDF
from .formats.pdf import PDFIUM_LOCK
from .formats.pdf_marks import MM, crop_marks
from .printing import MM_PER_INCH

Place = tuple[float, float, float]
"""The left, the top and the width of a print's trim."""

_MOST_DPI = 600  # An office printer shows no finer detail, so more would only make the file larger.
_LINE_SPACING = 1.3
_LINE_WEIGHT = 0.25


class Page:
    def __init__(self, width: float, height: float) -> None:
        self._width, self._height = width, height
        self._content = pydyf.Stream()
        self._content.push_state()
        self._content.set_matrix(MM, 0, 0, MM, 0, 0)
        self._content.set_line_width(_LINE_WEIGHT)
        self._marks: list[str] = []
        self._spaces = pydyf.Dictionary()
        self.placed: list[tuple[bytes, Sequence[Place]]] = []

    def write(self, left: float, top: float, text: str, size: float) -> None:
        """Set ASCII text in Helvetica, which every PDF reader has."""
        for index, line in enumerate(text.splitlines()):
            self._content.begin_text()
            self._content.set_font_size("Font", size)
            self._content.move_text_to(left, self._height - top - size * (1 + index * _LINE_SPACING))
            self._content.show_text_string(line)
            self._content.end_text()

    def line(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self._content.move_to(start[0], self._height - start[1])
        self._content.line_to(end[0], self._height - end[1])
        self._content.stroke()

    def crop_marks(self, trim: tuple[float, float, float, float], gap: float, length: float) -> None:
        """Mark a trim, given as its left, top, right and bottom."""
        left, top, right, bottom = trim
        box = left * MM, (self._height - bottom) * MM, right * MM, (self._height - top) * MM
        self._marks.append(crop_marks(box, gap * MM, length * MM, self._spaces))

    def place(self, artwork: Artwork, places: Sequence[Place]) -> None:
        """Draw the symbol and its quiet zone at each place."""
        code, (left, top, right, _) = artwork.code, artwork.code.reach
        most_pixels = round(max(width for _, _, width in places) * _MOST_DPI / MM_PER_INCH)
        underlay = within(artwork.underlay[region(code.reach)], most_pixels)
        scale = underlay.shape[1] / (right - left)
        document = Document(
            (Raster(underlay),),
            _MOST_DPI,
            shapes=artwork.shapes,
            origin=((code.frame.box[0] - left) * scale, (code.frame.box[1] - top) * scale),
            pitch=code.pitch * scale,
            palette=code.palette,
        )
        self.place_pdf(PDF.write(document), places)

    def place_pdf(self, data: bytes, places: Sequence[Place]) -> None:
        """Draw a one-page PDF at each place, with its bleed but not its crop marks. The file holds it only once."""
        self.placed.append((data, places))

    def draw_codes(self, document: pdfium.PdfDocument, index: int) -> None:
        """Add what was placed to a page that holds `without_codes`. The caller holds PDFium's lock."""
        page = document[index]
        for data, places in self.placed:
            with pdfium.PdfDocument(data) as source:
                own = source[0]
                bleed = own.get_bleedbox()
                trim_left, _, trim_right, trim_top = np.subtract(own.get_trimbox(), bleed[:2] * 2)
                own.set_cropbox(*bleed)
                own.close()  # PDFium reads the box when it next loads the page, and measures the form from its corner.
                form = source.page_as_xobject(0, document)
            for left, top, width in places:
                scale, copy = width * MM / (trim_right - trim_left), form.as_pageobject()
                shift = left * MM - trim_left * scale, (self._height - top) * MM - trim_top * scale
                copy.transform(pdfium.PdfMatrix(scale, 0, 0, scale, *shift))
                page.insert_obj(copy)
        page.gen_content()
        page.close()

    def without_codes(self) -> bytes:
        """The page's text and lines, as a PDF."""
        pdf, font = pydyf.PDF(), {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"}
        fonts = pydyf.Dictionary({"Font": pydyf.Dictionary(font | {"Encoding": "/WinAnsiEncoding"})})
        content = pydyf.Stream([*self._content.stream, "Q", *self._marks])
        pdf.add_object(content)
        page = {
            "Type": "/Page",
            "Parent": pdf.pages.reference,
            "MediaBox": pydyf.Array([0, 0, self._width * MM, self._height * MM]),
            "Resources": pydyf.Dictionary({"Font": fonts, "ColorSpace": self._spaces}),
            "Contents": content.reference,
        }
        pdf.add_page(pydyf.Dictionary(page))
        pdf.write(file := io.BytesIO())
        return file.getvalue()


def trim_and_bleed(data: bytes) -> tuple[float, float, float]:
    """The trimmed width and height of a one-page PDF, and its bleed."""
    with PDFIUM_LOCK, pdfium.PdfDocument(data) as document:
        page = document[0]
        left, bottom, right, top = page.get_trimbox()
        return (right - left) / MM, (top - bottom) / MM, (left - page.get_bleedbox()[0]) / MM
