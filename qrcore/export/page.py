"""A PDF page on which codes, text and lines are laid out. Lengths are millimetres from the page's top left."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pydyf
import pypdfium2 as pdfium

from ..picture.raster import Raster
from ..picture.resize import within
from ..symbol.frame import Frame, region
from .artwork import Artwork
from .pdf import PDFIUM_LOCK, pdf_bytes
from .printing import MM_PER_INCH
from .writing import replacing

_POINTS_PER_MM = 72 / MM_PER_INCH
_MOST_DPI = 600  # An office printer shows no finer detail, so more would only make the file larger.
_LINE_SPACING = 1.3
_LINE_WEIGHT = 0.25


class Page:
    def __init__(self, width: float, height: float) -> None:
        self._width, self._height = width, height
        self._content = pydyf.Stream()
        self._content.set_matrix(_POINTS_PER_MM, 0, 0, _POINTS_PER_MM, 0, 0)
        self._content.set_line_width(_LINE_WEIGHT)
        self._codes: list[tuple[bytes, Sequence[tuple[float, float, float]]]] = []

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

    def place(self, artwork: Artwork, places: Sequence[tuple[float, float, float]]) -> None:
        """Draw the symbol and its quiet zone at each (left, top, width). The file holds its picture only once."""
        code, area = artwork.code, region(artwork.code.reach)
        pixels, (left, top, _, _), box = artwork.pixels[area], code.reach, code.frame.box
        frame = Frame.around(pixels.shape[1::-1], (box[0] - left, box[1] - top, box[2] - left, box[3] - top))
        most_pixels = round(max(width for _, _, width in places) * _MOST_DPI / MM_PER_INCH)
        underlay = Raster(within(artwork.underlay[area], most_pixels))
        cropped = Artwork(pixels, replace(code, frame=frame), rendering=artwork.rendering)
        self._codes.append((pdf_bytes(cropped, underlay), places))

    def save(self, path: Path) -> None:
        with PDFIUM_LOCK, pdfium.PdfDocument(self._without_codes()) as document:
            page = document[0]
            for data, places in self._codes:
                with pdfium.PdfDocument(data) as source:
                    form, (across, down) = source.page_as_xobject(0, document), source.get_page_size(0)
                for left, top, width in places:
                    scale, copy = width * _POINTS_PER_MM / across, form.as_pageobject()
                    bottom = (self._height - top) * _POINTS_PER_MM - down * scale
                    copy.transform(pdfium.PdfMatrix(scale, 0, 0, scale, left * _POINTS_PER_MM, bottom))
                    page.insert_obj(copy)
            page.gen_content()
            with replacing(path) as temporary, temporary.open("wb") as file:
                document.save(file)

    def _without_codes(self) -> bytes:
        pdf, font = pydyf.PDF(), {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"}
        fonts = pydyf.Dictionary({"Font": pydyf.Dictionary(font | {"Encoding": "/WinAnsiEncoding"})})
        pdf.add_object(self._content)
        page = {
            "Type": "/Page",
            "Parent": pdf.pages.reference,
            "MediaBox": pydyf.Array([0, 0, self._width * _POINTS_PER_MM, self._height * _POINTS_PER_MM]),
            "Resources": pydyf.Dictionary({"Font": fonts}),
            "Contents": self._content.reference,
        }
        pdf.add_page(pydyf.Dictionary(page))
        pdf.write(file := io.BytesIO())
        return file.getvalue()
