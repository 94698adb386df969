"""Writing SVG. The file holds only numbers and an embedded PNG, so no text of the user's can become markup."""

import base64
import io
from collections.abc import Iterable

from ..picture import Pixels
from ..picture.encoding import encode
from ..picture.files import open_picture
from ..picture.raster import Background, Raster
from ..picture.svg import rasterise
from ..render.outlines import Shape
from ..symbol.code import Code
from ..symbol.frame import Box
from .artwork import Artwork, CaptionShape
from .paths import PathSyntax, flat_areas, path_data, without_seams
from .printing import MM_PER_INCH

_SYNTAX = PathSyntax("M{}", "L{}", "C{}", "Z")


def svg_markup(artwork: Artwork, underlay: Raster) -> str:
    """The artwork's shapes over `underlay`, which is in sRGB. Its DPI, if any, gives the size in millimetres."""
    width, height = artwork.size
    if areas := flat_areas(underlay):
        ground = "\n".join(
            f'<path fill="{_hex(colour)}" d="M{x} {y}H{width}V{height}H{x}Z"/>' for x, y, colour in areas
        )
    else:
        encode(Raster(underlay.values, alpha=underlay.alpha), png := io.BytesIO(), "PNG")
        link = f"data:image/png;base64,{base64.b64encode(png.getbuffer()).decode()}"
        ground = f'<image width="{width}" height="{height}" preserveAspectRatio="none" xlink:href="{link}"/>'
    size = f'width="{width}" height="{height}"'
    if underlay.dpi:
        across, down = (round(side * MM_PER_INCH / underlay.dpi[0], 4) for side in artwork.size)
        size = f'width="{across:.10g}mm" height="{down:.10g}mm"'
    paths = (_path(shape, artwork.code) for shape in without_seams(artwork.shapes))
    return _document(size, (0, 0, width, height), [ground, *paths])


def rasterise_svg(markup: str, size: tuple[int, int], background: Background) -> Pixels:
    """One of our own files as a viewer shows it, at the size of its view box.

    resvg rounds a size in millimetres to whole pixels before it scales, which would stretch the picture slightly.
    """
    head, view_box, rest = markup.partition(" viewBox=")
    head = head[: head.index(" width=")]
    in_pixels = f'{head} width="{size[0]}" height="{size[1]}"{view_box}{rest}'
    return open_picture(rasterise(in_pixels, image_rendering="optimize_speed"), background)  # Its other filter blurs.


def paint(shapes: Iterable[Shape], code: Code, box: Box) -> Pixels:
    """The part of the canvas in `box`, with only `shapes` on it."""
    size = f'width="{box[2] - box[0]}" height="{box[3] - box[1]}"'
    return open_picture(rasterise(_document(size, box, [_path(shape, code) for shape in shapes])))


def _document(size: str, view: Box, elements: list[str]) -> str:
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    view_box = f"{view[0]} {view[1]} {view[2] - view[0]} {view[3] - view[1]}"
    return "\n".join([f'<svg {namespaces} {size} viewBox="{view_box}">', *elements, "</svg>\n"])


def _path(shape: Shape, code: Code) -> str:
    rule = "nonzero" if isinstance(shape, CaptionShape) else "evenodd"
    opacity = f' fill-opacity="{shape.opacity:.4f}"' if shape.opacity < 1 else ""
    return f'<path fill="{_hex(shape.colour)}" fill-rule="{rule}"{opacity} d="{path_data(shape, code, _SYNTAX)}"/>'


def _hex(colour: Iterable[int]) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
