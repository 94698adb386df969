"""Reading an SVG as shapes. Only numbers are taken from it, so nothing of it can become a script, a link or a fetch."""

import math
import re
from xml.etree import ElementTree

import numpy as np
from picosvg.svg import SVG
from picosvg.svg_transform import Affine2D
from picosvg.svg_types import SVGLinearGradient, SVGRadialGradient, SVGShape

from ..picture.css_colours import CssColour, css_colour
from ..picture.svg.markup import NAMESPACE, local_name
from ..render.outlines import Contour, Shape
from ..symbol.code import Gradient
from .inks import BLACK
from .pen import Pen
from .shapes import NonzeroShape

_DIGITS = 6
_STROKE_WIDTH = 100
_XLINK = "{http://www.w3.org/1999/xlink}href"


class _FineStrokes(SVG):
    """Skia outlines a stroke to a quarter of a unit, which shows in a small icon. So each is outlined enlarged."""

    def _stroke(self, shape: SVGShape) -> list[SVGShape]:
        scale = _STROKE_WIDTH / (shape.stroke_width or 1)
        large = shape.apply_transform(Affine2D.identity().scale(scale))
        large.stroke_width, large.stroke_dashoffset = scale * shape.stroke_width, scale * shape.stroke_dashoffset
        large.stroke_dasharray = re.sub(r"[\d.]+", lambda dash: f"{scale * float(dash[0]):f}", shape.stroke_dasharray)
        return [one.apply_transform(Affine2D.identity().scale(1 / scale)) for one in super()._stroke(large)]


def svg_shapes(markup: str, box: np.ndarray) -> list[Shape]:
    """The SVG's fills and strokes, fitted into a box of modules. Text, pictures, masks and filters are left out.

    picosvg resolves the references, transforms, clips and strokes. It raises many kinds of error for what it cannot.
    """
    svg = _FineStrokes.fromstring(_for_picosvg(markup))
    svg.topicosvg(ndigits=_DIGITS, inplace=True, drop_unsupported=True).clip_to_viewbox(inplace=True)
    view = svg.view_box()
    assert view is not None
    scale = float(np.min((box[2:] - box[:2]) / (view.w, view.h)))
    shift = (box[:2] + box[2:]) / 2 - scale * np.array([view.x + view.w / 2, view.y + view.h / 2])
    shapes = []
    for found in svg.depth_first():
        if found.is_shape() and (contours := _contours(path := found.shape())):
            groups = (float(group.get("opacity", 1)) for group in found.element.iterancestors())
            placed, opacity = tuple(contour * scale + shift for contour in contours), path.opacity * math.prod(groups)
            shapes.append(_filled(svg, path, placed, opacity, Affine2D(scale, 0, 0, scale, *shift)))
    return shapes


def _for_picosvg(markup: str) -> str:
    """picosvg reads only the older form of a link, and tells the elements by the default namespace."""
    root = ElementTree.fromstring(markup)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{NAMESPACE}}}")
        element.tag = "g" if element.tag == "a" else element.tag  # A link draws what it holds.
        element.attrib = {_XLINK if name == "href" else name: value for name, value in element.items() if value}
    root.set("xmlns", NAMESPACE)
    return ElementTree.tostring(root, encoding="unicode")


def _contours(path: SVGShape) -> list[Contour]:
    pen = Pen()
    draw = {"M": pen.moveTo, "L": pen.lineTo, "Q": pen.qCurveTo, "C": pen.curveTo, "Z": pen.closePath}
    for command, numbers in (*path.as_cmd_seq(), ("Z", ())):
        draw[command](*zip(numbers[::2], numbers[1::2], strict=True))  # type: ignore[operator]
    return pen.contours


def _filled(svg: SVG, path: SVGShape, contours: tuple[Contour, ...], opacity: float, to_modules: Affine2D) -> Shape:
    if not path.fill.startswith("url("):
        colour = _colour(path.fill)
        return NonzeroShape(contours, colour.rgb, opacity * colour.alpha)
    element = svg.resolve_url(path.fill, "*")
    kind = SVGRadialGradient if local_name(element.tag) == SVGRadialGradient.tag else SVGLinearGradient
    gradient = kind.from_element(element, svg.view_box()).as_user_space_units(path.bounding_box())
    names = ("fx", "fy", "fr", "cx", "cy", "r") if kind is SVGRadialGradient else ("x1", "y1", "x2", "y2")
    offsets = np.maximum.accumulate([_share(stop.get("offset", "0")) for stop in element]).clip(0, 1).tolist()
    found = [element[0], *element, element[-1]]  # The first and the last colour reach the gradient's ends.
    colours = [_colour(stop.get("stop-color", "black")) for stop in found]
    stops = tuple(zip((0, *offsets, 1), (colour.rgb for colour in colours), strict=True))
    opacities = tuple(
        one.alpha * _share(stop.get("stop-opacity", "1")) for one, stop in zip(colours, found, strict=True)
    )
    ends = tuple(float(getattr(gradient, name)) for name in names)
    matrix = tuple(Affine2D.compose_ltr((gradient.gradientTransform, to_modules)))
    return NonzeroShape(contours, colours[0].rgb, opacity, Gradient(stops, opacities, ends, matrix))


def _colour(written: str) -> CssColour:
    """An icon's currentColor is black unless a page sets it."""
    return css_colour(written) or CssColour(BLACK, 1)


def _share(written: str) -> float:
    return float(written[:-1]) / 100 if written.endswith("%") else float(written)
