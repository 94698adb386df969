"""Parsing an SVG's XML."""

from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

NAMESPACE = "http://www.w3.org/2000/svg"


class Undrawable(Exception):
    """The message completes a sentence that starts with the file's name, and gives the remedy."""


def is_svg(file: IO[bytes]) -> bool:
    """Whether the first element is <svg>."""
    file.seek(0)
    try:
        return local_name(next(ElementTree.iterparse(file, ("start",)))[1].tag) == "svg"
    except (ElementTree.ParseError, LookupError, ValueError):
        return False


def parse(data: bytes) -> Element:
    """Python's parser loads no external entities, and drops style sheet instructions."""
    root = ElementTree.fromstring(data)
    if root.tag == "svg":  # Markup copied from a web page has no namespace.
        root.set("xmlns", NAMESPACE)
    elif root.tag != f"{{{NAMESPACE}}}svg":
        raise ElementTree.ParseError("its first element is not <svg>")
    return root


def local_name(name: str) -> str:
    """The name of an element or an attribute, without its namespace."""
    return name.rpartition("}")[2]


def link_of(element: Element) -> str:
    return element.get("href", element.get("{http://www.w3.org/1999/xlink}href", "")).strip()


def text_of(element: Element) -> str:
    return "".join(element.itertext())
