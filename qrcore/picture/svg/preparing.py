"""Preparing a user's SVG for resvg, so that each part is drawn, or named in a note, or refused."""

import base64
import gzip
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PIL import Image

from ...errors import QrError
from .markup import NAMESPACE, Undrawable, is_svg, link_of, local_name, parse, text_of
from .styles import Style, apply_styles, first_family

MOST_BYTES = 32_000_000
MOST_NESTED = 2  # How deep an SVG may embed other SVGs.

_HTML = "http://www.w3.org/1999/xhtml"
_OWN_ELEMENT = re.compile(r"#[^/\\]+")
_CUT_SHORT = re.compile(r"\.\.\.$|notsupported|cannotdisplay", re.IGNORECASE)  # draw.io's fallbacks for long labels
_SHOWS_A_LINK = ("image", "feImage", "use")
_NEVER_DRAWN = ("metadata", "title", "desc", "script")
_BLANK_HTML = ("foreignObject", "html", "body", "div", "span", "p", "br", "style")
_TEXT = ("text", "tspan", "textPath", "a")

_LINKS = "The SVG links to other files, which were left out. Embed them in it to have them drawn."
_BLUR = "The SVG's background blur was left out. Export it as PNG to keep that."
_FALLBACK = "The SVG's HTML parts were drawn from its own fallbacks, so they may differ from what a browser shows."


@dataclass
class Preparation:
    """Rewrites an SVG and those embedded in it, and collects what it finds."""

    open_embedded: Callable[[bytes], Image.Image]
    notes: set[str] = field(default_factory=set)
    families: set[str] = field(default_factory=set)
    texts: list[str] = field(default_factory=list)
    _styles: dict[Element, Style] = field(default_factory=dict)
    _pictures: dict[Element, str] = field(default_factory=dict)  # The checked link of each embedded picture.

    def prepared(self, data: bytes, depth: int = 0) -> Element:
        root = parse(data)
        self._styles |= apply_styles(root)
        self._visit(root, "", depth)
        for element in root.iter():  # No link stays, except to the SVG's own elements and to checked pictures.
            link = link_of(element)
            element.attrib = {name: value for name, value in element.items() if local_name(name) != "href"}
            if element in self._pictures or _OWN_ELEMENT.fullmatch(link):
                element.set("href", self._pictures.get(element, link))
        return root

    def _visit(self, element: Element, family: str, depth: int) -> None:
        """Check an element and what it holds, unless it is hidden."""
        kind, style, link = local_name(element.tag), self._styles.get(element, {}), link_of(element)
        if style.get("display") == "none" or not _is_offered(element):
            return
        element.attrib.pop("requiredFeatures", None)  # Browsers ignore it, and draw.io hides a warning with it.
        element.attrib.pop("systemLanguage", None)
        family = first_family(style) or family
        if kind == "foreignObject":
            self._require_blank(element)
            return
        if kind == "flowRoot" and text_of(element).strip():
            raise Undrawable(
                "has flowed text (flowRoot), which only Inkscape draws. Select it there, and choose Text > Convert to "
                "Text, or delete it."
            )
        if kind in _TEXT and (text := "".join([element.text or "", *(child.tail or "" for child in element)]).strip()):
            self.texts.append(text)
            self.families.add(family)
        if kind in ("image", "feImage") and link[:5].lower() == "data:":
            self._pictures[element] = self._embedded(link, depth)
        elif kind in _SHOWS_A_LINK and link and not _OWN_ELEMENT.fullmatch(link):
            self.notes.add(_LINKS)
        if kind == "switch":
            self._choose(element)
        for child in element:
            self._visit(child, family, depth)

    def _choose(self, switch: Element) -> None:
        """Leave in a <switch> only the child to draw: the first for English that is plain SVG."""
        offered = [child for child in switch if _is_offered(child)]
        drawn = next((child for child in offered if local_name(child.tag) not in ("foreignObject", "flowRoot")), None)
        if drawn is not None and local_name(offered[0].tag) == "foreignObject":
            self.notes.add(_FALLBACK)
            if _CUT_SHORT.search(_letters(drawn)) and _letters(drawn) != _letters(offered[0]):
                drawn = None
        switch[:] = offered[:1] if drawn is None else [drawn]

    def _require_blank(self, html: Element) -> None:
        """Refuse a <foreignObject> that shows anything. Figma uses an empty one to blur what lies behind it."""
        properties = [name for part in html.iter() for name in self._styles[part]]
        is_painted = any(name.startswith(("background", "border")) for name in properties)
        has_objects = any(local_name(part.tag) not in _BLANK_HTML for part in html.iter())
        has_area = all(html.get(side, "0") not in ("0", "0px") for side in ("width", "height"))
        if _letters(html) or (has_area and (is_painted or has_objects)):
            raise Undrawable(
                "has HTML in it (foreignObject), which only a browser draws. Export it as PNG, or with plain SVG text: "
                "in Mermaid set htmlLabels to false, and in draw.io turn off Word Wrap and Formatted Text."
            )
        if any(name.endswith("backdrop-filter") for name in properties):
            self.notes.add(_BLUR)

    def _embedded(self, link: str, depth: int) -> str:
        """A `data:` link that resvg draws as a browser does. The picture's bytes say what it is, not its MIME type."""
        header, _, payload = link.partition(",")
        try:
            data = unquote_to_bytes(payload)
            data = base64.b64decode(data + b"==") if header.strip().lower().endswith("base64") else data
            data = gzip.open(io.BytesIO(data)).read(MOST_BYTES) if data[:2] == b"\x1f\x8b" else data  # noqa: SIM115
            image = None if is_svg(io.BytesIO(data)) else self.open_embedded(data)
        except (QrError, ValueError, OSError, EOFError) as error:
            raise Undrawable(f"has an embedded picture that cannot be read. Embed it again as PNG. ({error})") from None
        if image:
            image.save(png := io.BytesIO(), "PNG", compress_level=1)
            return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        if depth == MOST_NESTED:
            raise Undrawable(f"embeds SVGs in each other more than {MOST_NESTED} deep. Export it as PNG.")
        markup = ElementTree.tostring(self.prepared(data, depth + 1))
        return f"data:image/svg+xml;base64,{base64.b64encode(markup).decode()}"


def _is_offered(element: Element) -> bool:
    """Whether the element is part of the drawing, for a browser that is set to English."""
    languages = [language.strip().partition("-")[0] for language in element.get("systemLanguage", "en").split(",")]
    is_graphic = element.tag.removeprefix(f"{{{NAMESPACE}}}") == local_name(element.tag) not in _NEVER_DRAWN
    return is_graphic and "en" in languages and element.get("requiredExtensions", _HTML) == _HTML


def _letters(element: Element) -> str:
    return "".join(text_of(element).split())
