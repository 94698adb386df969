"""Opening a user's SVG as a picture."""

import io
import re
import tempfile
from collections.abc import Callable
from functools import lru_cache
from typing import IO
from xml.etree import ElementTree

from PIL import Image

from ...errors import QrError
from .fonts import FONT_OPTIONS, font_notes, require_letters
from .markup import Undrawable
from .preparing import MOST_BYTES, Preparation
from .resvg import CSS_DPI, png_of

_SHORTEST, _LONGEST = 1200, 4096  # The longer side of the raster is the SVG's own, within this range of pixels.
_UNITS_PER_INCH = {"": CSS_DPI, "px": CSS_DPI, "pt": 72, "pc": 6, "mm": 25.4, "cm": 2.54, "in": 1}
_LENGTH = re.compile(r"\s*(\d*\.?\d+)\s*(px|pt|pc|mm|cm|in|)\s*")


def open_svg(file: IO[bytes], name: str, open_embedded: Callable[[bytes], Image.Image]) -> Image.Image:
    """An RGBA image. `info["notes"]` says what is not as a browser shows it."""
    file.seek(0)
    if len(data := file.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise QrError(f"{name} is over the limit of {MOST_BYTES // 10**6} MB for an SVG. Export it as PNG.")
    try:
        png, info = _drawn(data, open_embedded)
    except Undrawable as refusal:
        raise QrError(f"{name} {refusal}") from None
    except (ElementTree.ParseError, RecursionError, LookupError, ValueError) as error:
        raise QrError(f"{name} is not a valid SVG ({error}). Export it again.") from None
    image = Image.open(io.BytesIO(png))
    image.format = "SVG"
    image.info.update(info)
    return image


@lru_cache(maxsize=1)  # A job opens its picture several times, which for other formats reads only the header.
def _drawn(data: bytes, open_embedded: Callable[[bytes], Image.Image]) -> tuple[bytes, dict[str, object]]:
    preparation = Preparation(open_embedded)
    root = preparation.prepared(data)
    require_letters("".join(preparation.texts))
    info: dict[str, object] = {"notes": (*sorted(preparation.notes), *font_notes(preparation.families))}
    inches, is_physical = _longer_side(root)
    side = min(max(round(inches * CSS_DPI), _SHORTEST), _LONGEST)
    if is_physical:
        info["dpi"] = (side / inches, side / inches)
    markup = ElementTree.tostring(root, encoding="unicode")
    return drawn_at(markup, side, bool(preparation.texts)), info | {"markup": markup}


def drawn_at(markup: str, side: int, has_text: bool = True) -> bytes:
    """Markup that has been prepared, as a PNG with this longer side."""
    with tempfile.TemporaryDirectory() as empty:  # resvg takes an unknown "#name" for a file in this folder.
        return png_of(markup, width=side, height=side, resources_dir=empty, **(FONT_OPTIONS if has_text else {}))


def _longer_side(root: ElementTree.Element) -> tuple[float, bool]:
    """The declared length in inches, or 0, and whether its unit is one of print."""
    width, height = (_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height"))
    if not (width and height):
        return 0, False
    inches = max(float(length[1]) / _UNITS_PER_INCH[length[2]] for length in (width, height))
    return inches, inches > 0 and width[2] not in ("", "px")
