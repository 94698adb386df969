"""Rasterising SVG. A user's file can draw only what it contains: it reads no other file and fetches nothing."""

import base64
import io
import re
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from PIL import Image

from ..errors import QrError

MOST_BYTES = 32_000_000
DEFAULT_FONT = Path(__file__).parent / "fonts" / "DejaVuSans.ttf"

_NAMESPACE = "http://www.w3.org/2000/svg"
_SHORTEST, _LONGEST = 1200, 4096  # The longer side of the raster is the SVG's own, within this range of pixels.
_MOST_NESTED = 2  # How deep an SVG may embed other SVGs.
_CSS_DPI = 96
_UNITS_PER_INCH = {"": _CSS_DPI, "px": _CSS_DPI, "pt": 72, "pc": 6, "mm": 25.4, "cm": 2.54, "in": 1}
_LENGTH = re.compile(r"\s*(\d*\.?\d+)\s*(px|pt|pc|mm|cm|in|)\s*")
_OWN_ELEMENT = re.compile(r"#[^/\\]+")
_EMBEDDED = re.compile(r"\s*data:image/(png|jpe?g|gif|webp|svg\+xml)(?:;charset=[\w-]+)?;base64,([\w\s+/=%]*)")


def rasterise(markup: str, **options: object) -> Image.Image:
    """Markup that we wrote, as an RGBA image. `options` are resvg's."""
    return Image.open(io.BytesIO(_png_of(markup, **options)))


def open_svg(path: Path, name: str) -> Image.Image:
    """A user's SVG as an RGBA image. `info["note"]` says if something was left out."""
    if path.stat().st_size > MOST_BYTES:
        raise QrError(f"{name} is over the limit of {MOST_BYTES // 10**6} MB for an SVG. Export it as PNG.")
    try:
        png, info = _cleaned_png(path.read_bytes())
    except (ElementTree.ParseError, RecursionError, LookupError) as error:
        raise QrError(f"{name} is not a valid SVG ({error}). Export it again.") from None
    image = Image.open(io.BytesIO(png))
    image.format, image.filename = "SVG", str(path)
    image.info.update(info)
    return image


@lru_cache(maxsize=1)  # A job opens its picture several times, which for other formats reads only the header.
def _cleaned_png(data: bytes) -> tuple[bytes, dict[str, object]]:
    root, info = _parsed(data), dict[str, object]()
    if _remove_links(root):
        info["note"] = "The SVG links to other files, which were left out. Embed them in it to have them drawn."
    inches, is_physical = _longer_side(root)
    side = min(max(round(inches * _CSS_DPI), _SHORTEST), _LONGEST)
    if is_physical:
        info["dpi"] = (side / inches, side / inches)
    with tempfile.TemporaryDirectory() as empty:  # resvg takes an unknown "#name" for a file in this folder.
        png = _png_of(
            ElementTree.tostring(root, encoding="unicode"),
            width=side,
            height=side,
            resources_dir=empty,
            skip_system_fonts=root.find(".//{*}text") is None,
            font_files=[str(DEFAULT_FONT)],
            **dict.fromkeys(("font_family", "serif_family", "sans_serif_family"), "DejaVu Sans"),
        )
    return png, info


def _png_of(markup: str, **options: Any) -> bytes:
    import resvg_py

    return resvg_py.svg_to_bytes(markup, **{"dpi": _CSS_DPI, "skip_system_fonts": True, **options})


def _parsed(data: bytes) -> ElementTree.Element:
    """Python's parser loads no external entities, and drops style sheet instructions."""
    root = ElementTree.fromstring(data)
    if root.tag == "svg":  # Markup copied from a web page has no namespace.
        root.set("xmlns", _NAMESPACE)
    elif root.tag != f"{{{_NAMESPACE}}}svg":
        raise ElementTree.ParseError("its first element is not <svg>")
    return root


def _remove_links(root: ElementTree.Element, depth: int = 0) -> int:
    """Keep only references to the SVG's own elements and to embedded pictures. Returns how many were removed."""
    removed = 0
    for element in root.iter():
        for key in [key for key in element.attrib if key.rpartition("}")[2] == "href"]:
            target = element.attrib[key]
            embedded = _EMBEDDED.fullmatch(target)
            if embedded and embedded[1] == "svg+xml" and depth < _MOST_NESTED:
                inner = _parsed(base64.b64decode(embedded[2]))
                removed += _remove_links(inner, depth + 1)
                element.set(key, f"data:image/svg+xml;base64,{base64.b64encode(ElementTree.tostring(inner)).decode()}")
            elif not (_OWN_ELEMENT.fullmatch(target) or (embedded and embedded[1] != "svg+xml")):
                del element.attrib[key]
                removed += element.tag.rpartition("}")[2] not in ("a", "script")  # These would draw nothing.
    return removed


def _longer_side(root: ElementTree.Element) -> tuple[float, bool]:
    """The declared length in inches, or 0, and whether its unit is one of print."""
    width, height = (_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height"))
    if not (width and height):
        return 0, False
    inches = max(float(length[1]) / _UNITS_PER_INCH[length[2]] for length in (width, height))
    return inches, inches > 0 and width[2] not in ("", "px")
