"""Applying an SVG's CSS as a browser does. resvg knows few selectors, no variables and only the older colours."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from xml.etree.ElementTree import Element, SubElement

import cssselect2
import tinycss2
from tinycss2.ast import Declaration, Node

from ..css_colours import comma_separated, css_colour
from .markup import Undrawable, link_of, local_name, text_of
from .variables import Variables

Style = dict[str, str]
"""The value of each property."""

MOST_COPIES = 100_000  # of elements, for <use> elements that set variables

_COLOUR_PROPERTIES = ("fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background-color")
_AS_ATTRIBUTES = (*_COLOUR_PROPERTIES, "display", "filter")
_READ_ATTRIBUTES = (*_AS_ATTRIBUTES, "font-family")
_KEYWORDS = {word.lower(): word for word in ("none", "inherit", "currentColor", "context-fill", "context-stroke")}
_LINE_HEIGHT = re.compile(r"/\s*[\w.%]+")
_TRUE_MEDIA = {"all", "only", "screen", "and", "(prefers-color-scheme:light)"}


def apply_styles(root: Element) -> dict[Element, Style]:
    """Move all CSS into attributes that resvg understands, and return each element's style."""
    cascade = _Cascade(root)
    cascade.resolve(root, {})
    root.append(cascade.copies)
    return cascade.styles


class _Cascade:
    def __init__(self, root: Element) -> None:
        matcher = _take_style_sheets(root)
        wrappers = cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
        self.declared = {wrapper.etree_element: _declarations(wrapper, matcher) for wrapper in wrappers}
        self.by_link = {f"#{element.get('id')}": element for element in root.iter() if element.get("id")}
        self.styles: dict[Element, Style] = {}
        self.copies, self.copy_ids, self.copied = Element("defs"), dict[object, str](), 0

    def resolve(self, element: Element, inherited: Style) -> None:
        declared = self.declared[element]
        own = {name: value for name, value in declared if name.startswith("--")}
        variables = Variables(inherited, own)
        self.styles[element] = style = _computed([pair for pair in declared if pair[0] not in own], variables)
        _write(style, element)
        if variables.values and local_name(element.tag) == "use" and link_of(element) in self.by_link:
            element.set("href", self._copy_with(self.by_link[link_of(element)], variables.values))
        for child in element:
            self.resolve(child, variables.values)

    def _copy_with(self, target: Element, variables: Style) -> str:
        """What a <use> shows takes its variables from the <use>, so each set of variables needs a copy."""
        key = (target, *variables.items())
        if key not in self.copy_ids:
            copy = self._copy(target, self.copies)
            copy.set("id", self.copy_ids.setdefault(key, f"qr-atelier-copy-{len(self.copy_ids)}"))
            self.by_link[f"#{self.copy_ids[key]}"] = target
            self.resolve(copy, variables)
        return f"#{self.copy_ids[key]}"

    def _copy(self, element: Element, parent: Element) -> Element:
        self.copied += 1
        if self.copied > MOST_COPIES:
            raise Undrawable(f"repeats over {MOST_COPIES} elements that have CSS variables. Export it as PNG.")
        copy = SubElement(parent, element.tag, {name: value for name, value in element.items() if name != "id"})
        copy.text, copy.tail, self.declared[copy] = element.text, element.tail, self.declared[element]
        for child in element:
            self._copy(child, copy)
        return copy


def _write(style: Style, element: Element) -> None:
    """resvg stops reading a `style` at a slash or a bracket. None of the properties that it draws needs one."""
    element.attrib = {name: value for name, value in element.items() if name not in _READ_ATTRIBUTES}
    element.attrib |= {name: value for name, value in style.items() if name in _AS_ATTRIBUTES}
    rest = {name: value for name, value in style.items() if name not in _AS_ATTRIBUTES and name[0] != "-"}
    if "font" in rest:
        rest["font"] = _LINE_HEIGHT.sub("", rest["font"])
    element.set("style", ";".join(f"{name}:{value}" for name, value in rest.items() if not {"/", "["} & set(value)))


def _take_style_sheets(root: Element) -> cssselect2.Matcher:
    """The rules of the <style> elements, which are left empty."""
    matcher = cssselect2.Matcher()
    for sheet in root.iterfind(".//{*}style"):
        if _is_true(tinycss2.parse_component_value_list(sheet.get("media", ""))):
            _add_rules(tinycss2.parse_stylesheet(text_of(sheet), skip_comments=True), matcher)
        sheet.clear()
    return matcher


def _add_rules(rules: Iterable[Node], matcher: cssselect2.Matcher) -> None:
    for rule in rules:
        if rule.type == "qualified-rule":
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:  # A browser skips the rule too.
                continue
            declarations = _parsed(rule.content)
            for selector in selectors:
                matcher.add_selector(selector, declarations)
        elif rule.type == "at-rule" and rule.content and _applies(rule.lower_at_keyword, rule.prelude):
            _add_rules(tinycss2.parse_rule_list(rule.content, skip_comments=True), matcher)


def _applies(keyword: str, condition: list[Node]) -> bool:
    is_supported = keyword == "supports" and not tinycss2.serialize(condition).strip().startswith("not")
    return is_supported or keyword == "layer" or (keyword == "media" and _is_true(condition))


def _is_true(media: list[Node]) -> bool:
    """Whether a list of media queries holds on every screen that has a light theme."""
    queries = comma_separated(media)
    return any({"".join(token.serialize().lower().split()) for token in query} <= _TRUE_MEDIA for query in queries)


def _parsed(block: str | list[Node]) -> list[Declaration]:
    return [item for item in tinycss2.parse_blocks_contents(block, skip_comments=True) if item.type == "declaration"]


def _declarations(wrapper: cssselect2.ElementWrapper, matcher: cssselect2.Matcher) -> list[tuple[str, str]]:
    """An element's properties and values, from the weakest to the strongest."""
    element = wrapper.etree_element
    attributes = [(name, value) for name, value in element.items() if name in _READ_ATTRIBUTES or value[:4] == "var("]
    rules = [item for _, _, pseudo, block in matcher.match(wrapper) if not pseudo for item in block]
    ordered = sorted(rules + _parsed(element.get("style", "")), key=lambda item: item.important)
    return attributes + [
        (item.name if item.name.startswith("--") else item.lower_name, tinycss2.serialize(item.value))
        for item in ordered
    ]


def _computed(declared: list[tuple[str, str]], variables: Variables) -> Style:
    """The strongest value of each property. A colour that is not understood leaves the one before it in force."""
    style, unknown = Style(), Style()
    for name, written in declared:
        value = variables.fill(written)
        if value and name in _COLOUR_PROPERTIES:
            if (paint := _paint(value)) is None:
                unknown[name] = value
                continue
            value = paint
        elif value and name == "filter":
            value = " ".join(map(_filter, _first_item(value)))
        style.pop(name, None)  # The order matters, since `font` also sets `font-size`.
        if value:
            style[name] = value
    for name, value in unknown.items():
        if name not in style and "(" in value:  # Anything else is a mistake, which a browser ignores.
            raise Undrawable(f"has the colour {value[:80]!r}, which cannot be read. Write it as hex, or export a PNG.")
    return style


@lru_cache(maxsize=1024)
def _paint(value: str) -> str | None:
    """A colour, a keyword, or a link with its fallback, as resvg reads it. None if it is not understood."""
    parts = [_paint_part(token) for token in _first_item(value)]
    return None if None in parts else " ".join(filter(None, parts)) or None


def _paint_part(token: Node) -> str | None:
    written, function = token.serialize(), token.lower_name if token.type == "function" else None
    if token.type == "url" or function == "url":
        return written
    if function in ("icc-color", "icc-named-color", "device-cmyk", "cielab", "cielchab"):
        return ""  # SVG puts these after the same colour in sRGB.
    if colour := css_colour(written):
        return "#{:02x}{:02x}{:02x}{:02x}".format(*colour.rgb, round(255 * colour.alpha))
    return _KEYWORDS.get(written.lower())


def _filter(token: Node) -> str:
    if token.type != "function" or token.lower_name != "drop-shadow":
        return token.serialize()
    parts = (_paint_part(part) or part.serialize() for part in comma_separated(token.arguments)[0])
    return f"drop-shadow({' '.join(parts)})"


def _first_item(value: str) -> list[Node]:
    return comma_separated(tinycss2.parse_component_value_list(value))[0]


def first_family(style: Style) -> str | None:
    """The font that a style asks for before any other, if it names one."""
    for name, value in reversed(style.items()):
        if name in ("font", "font-family") and value != "inherit":
            tokens = _first_item(value)
            if name == "font":  # Its family follows its size.
                tokens = list(takewhile(lambda token: token.type in ("ident", "string"), tokens[::-1]))[::-1]
            return " ".join(token.value if token.type == "string" else token.serialize() for token in tokens)
    return None
