"""SVG. The file holds only numbers and embedded PNGs, so no text of the user's can become markup."""

import base64
from collections.abc import Iterable, Iterator
from itertools import product
from typing import BinaryIO

import numpy as np
from PIL import Image

from ...picture import Pixels
from ...picture.files import open_picture
from ...picture.raster import ColourSpace, Raster
from ...picture.svg import rasterise
from ...render.outlines import Shape
from ...symbol.code import Gradient
from ..document import Document
from ..flat import flat_areas
from ..paths import PathSyntax, path_data, without_seams
from ..printing import MM_PER_INCH
from ..shapes import NonzeroShape
from . import PNG

_SYNTAX = PathSyntax("M{}", "l{}", "c{}", "z", is_relative=True)
_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
_LONGEST_LINK = 9_000_000  # characters. libxml2, which many programs read SVG with, refuses 10,000,000.
_TILE = 1024  # pixels. A picture whose link would be longer is cut into tiles of this size.
_OVERLAP = 32  # pixels that each tile runs on under the next, so that no seam shows when the picture is scaled
_PAUSE = " " * 8192  # libxml2 also counts links that follow one another together, unless its buffer runs out between.


def write(document: Document, file: BinaryIO) -> None:
    left, top, right, bottom = document.inset(document.cut.margin - document.cut.bleed)
    width, height = right - left, bottom - top
    scale, unit = (MM_PER_INCH / document.dpi, "mm") if document.dpi else (1, "")
    size = f'width="{_number(width * scale)}{unit}" height="{_number(height * scale)}{unit}"'
    root = f'{size} viewBox="{" ".join(map(_number, (left, top, width, height)))}"'
    ground = [] if document.is_ink_alone else _ground(document.picture)
    if document.is_ink_alone and not document.palette.transparent:
        root += ' style="background-color:#fff"'  # A browser paints this, even on a dark page. A cutter does not.
    paths = _paths(without_seams(document.shapes), document.origin, document.pitch)
    file.write(_markup(root, [*ground, *paths]).encode())


def read(data: bytes, document: Document) -> Iterator[Pixels]:
    """resvg rounds a size in millimetres to whole pixels before it scales, so it is given the size in pixels."""
    head, _, rest = data.decode().partition(" width=")
    after_view_box = rest.partition(' viewBox="')[2].partition('"')[2]
    markup = f"{head} {_pixel_size(document.size)}{after_view_box}"
    yield open_picture(rasterise(markup, image_rendering="optimize_speed"), document.background)  # The other blurs.


def painted(shapes: Iterable[Shape], size: tuple[int, int], origin: tuple[float, float], pitch: float) -> Image.Image:
    """The shapes on a clear ground, as an RGBA image in which the symbol's top left corner is at `origin`."""
    return rasterise(_markup(_pixel_size(size), [*_paths(shapes, origin, pitch)]))


def _ground(picture: Raster) -> list[str]:
    height, width = picture.values.shape[:2]
    if areas := flat_areas(picture):
        return [f'<path fill="{_hex(colour)}" d="M{x} {y}H{width}V{height}H{x}Z"/>' for x, y, colour in areas]
    if len(whole := _image(picture, 0, 0)) <= _LONGEST_LINK:
        return [whole]
    tiles = _tiles(picture.values, ColourSpace())
    if picture.alpha is None:
        return tiles
    # Translucent tiles would be darker where they overlap, so their transparency is a mask of opaque tiles.
    mask = f'<mask id="alpha" maskUnits="userSpaceOnUse" x="0" y="0" width="{width}" height="{height}">'
    return [mask, *_tiles(picture.alpha[..., None], ColourSpace("L")), '</mask><g mask="url(#alpha)">', *tiles, "</g>"]


def _tiles(values: np.ndarray, space: ColourSpace) -> list[str]:
    corners, side = product(range(0, values.shape[0], _TILE), range(0, values.shape[1], _TILE)), _TILE + _OVERLAP
    return [_image(Raster(values[y : y + side, x : x + side], space), x, y) for y, x in corners]


def _image(picture: Raster, x: int, y: int) -> str:
    height, width = picture.values.shape[:2]
    link = f"data:image/png;base64,{base64.b64encode(PNG.write(Document((picture,)))).decode()}"
    place = f'x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none"'
    return f'<image {place} xlink:href="{link}"/>{_PAUSE}'


def _paths(shapes: Iterable[Shape], origin: tuple[float, float], pitch: float) -> Iterator[str]:
    for index, shape in enumerate(shapes):
        fill, rule = _hex(shape.colour), "nonzero" if isinstance(shape, NonzeroShape) else "evenodd"
        if shape.gradient:
            fill = f"url(#gradient{index})"
            yield _gradient(shape.gradient.scaled(pitch, origin), f"gradient{index}")
        opacity = f' fill-opacity="{shape.opacity:.4f}"' if shape.opacity < 1 else ""
        data = path_data(shape, origin, pitch, _SYNTAX).replace(" 0.", " .").replace("-0.", "-.").replace(" -", "-")
        yield f'<path fill="{fill}" fill-rule="{rule}"{opacity} d="{data}"/>'


def _gradient(gradient: Gradient, name: str) -> str:
    tag, names = ("radialGradient", "fx fy fr cx cy r") if gradient.is_radial else ("linearGradient", "x1 y1 x2 y2")
    ends = " ".join(f'{key}="{value:.7g}"' for key, value in zip(names.split(), gradient.ends, strict=True))
    transform = f'gradientTransform="matrix({" ".join(f"{value:.7g}" for value in gradient.matrix)})"'
    stops = "".join(
        f'<stop offset="{offset:.5f}" stop-color="{_hex(colour)}" stop-opacity="{opacity:.4f}"/>'
        for (offset, colour), opacity in zip(gradient.stops, gradient.opacities, strict=True)
    )
    return f'<{tag} id="{name}" gradientUnits="userSpaceOnUse" {ends} {transform}>{stops}</{tag}>'


def _markup(root: str, elements: list[str]) -> str:
    return "\n".join([f"<svg {_NAMESPACES} {root}>", *elements, "</svg>\n"])


def _pixel_size(size: tuple[int, int]) -> str:
    return 'width="{0}" height="{1}" viewBox="0 0 {0} {1}"'.format(*size)


def _number(value: float) -> str:
    return f"{round(value, 4):.10g}"


def _hex(colour: Iterable[int]) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
