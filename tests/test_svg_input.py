"""An SVG opens as a browser shows it. What cannot be drawn is named in a note, or refused."""

import base64
import gzip
import io
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

from qrcore import QrError
from qrcore.picture.original import open_original

RED, P3_RED, BLACK, WHITE = [204, 0, 0], [223, 0, 0], [0, 0, 0], [255, 255, 255]
SIZE = 'width="40" height="20"'
HTML = 'xmlns="http://www.w3.org/1999/xhtml"'
LABEL = f"<foreignObject {SIZE}><div {HTML}>Web <b>server</b></div></foreignObject>"
DOUBLING = "".join(f"--v{n}:var(--v{n + 1}) var(--v{n + 1});" for n in range(60))
DRAWIO_WARNING = (
    '<switch><g requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility"/>'
    '<a href="https://example.com"><text y="9" font-size="3">Text is not SVG - cannot display</text></a></switch>'
)


def markup(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">{body}</svg>'.encode()


def drawn(body):
    return open_original(io.BytesIO(markup(body)))


def rect(attributes=""):
    return f"<rect {SIZE} {attributes}/>"


def picture(kind):
    Image.new("RGB", (40, 20), tuple(RED)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def embedded(header, data):
    payload = base64.encodebytes(data).decode() if header.endswith("base64") else quote(data)
    return f'<image {SIZE} href="data:{header},{payload}"/>'


@pytest.mark.parametrize(
    "place",
    [
        rect('fill="COLOUR"'),
        rect('style="fill:COLOUR"'),
        rect('class="a"') + "<style>.a { fill: COLOUR }</style>",
        '<path d="M0 10H40" stroke-width="20" stroke="COLOUR"/>',
        '<g color="COLOUR">' + rect('fill="currentcolor"') + "</g>",
        '<linearGradient id="g"><stop style="stop-color:COLOUR"/></linearGradient>' + rect('fill="url(#g)"'),
    ],
    ids=["attribute", "style", "sheet", "stroke", "current", "gradient"],
)
@pytest.mark.parametrize(
    ("written", "colour"),
    [
        ("color(display-p3 0.8 0 0)", P3_RED),
        ("var(--c, #c00)", RED),
        ("var(--c, var(--d, rgb(204, 0, 0)))", RED),
        ("rgb(204 0 0 / 100%)", RED),
        ("rgb(0 0 0 / 20%)", [204, 204, 204]),
        ("oklch(0.6 0.2 30)", [222, 62, 45]),
        ("#c00 icc-color(press, 0.1, 1, 1, 0)", RED),
        ("light-dark(rgb(204, 0, 0), #fff)", RED),
    ],
)
def test_a_colour_is_its_own_wherever_it_is_written(place, written, colour):
    original = drawn(place.replace("COLOUR", written))
    assert (original.pixels[300, 600].tolist(), original.notes) == (colour, ())


@pytest.mark.parametrize(
    ("body", "colour"),
    [
        (rect('style="fill:#c00;fill:color(display-p3 0.8 0 0);fill-opacity:1;"'), P3_RED),
        (rect('fill="#c00" style="fill:colour-of-tomorrow(1)"'), RED),
        ("<style>:root{--c:#c00}</style>" + rect('fill="var(--c, blue)"'), RED),
        ('<g style="--r:204;--c:rgb(var(--r) 0 0)">' + rect('style="--r:0;fill:var(--c)"') + "</g>", RED),
        ('<g fill="#c00">' + rect('fill="blue" style="fill:var(--unset)"') + "</g>", RED),
        (rect('style="--a:var(--b);--b:var(--a);fill:var(--a, #c00)"'), RED),
        ("<defs>" + rect('id="r" fill="var(--c, blue)"') + '</defs><use href="#r" style="--c:#c00"/>', RED),
        ("<style>rect{fill:#c00!important}</style>" + rect('style="fill:blue"'), RED),
        ("<style>#r{fill:#c00} ?{} rect:not(.a){fill:blue}</style>" + rect('id="r"'), RED),
        ("<style>@media screen{*{fill:#c00}} @media (prefers-color-scheme:dark){*{fill:#fff}}</style>" + rect(), RED),
        (rect('fill="url(#missing) rgb(204 0 0)"'), RED),
        (rect('style="--o:0" opacity="var(--o)"'), WHITE),
        (rect('fill="undefined"'), BLACK),
        (rect('style="-x-y:a;grid-area:1 / [a];opacity:0"'), WHITE),
        ('<path d="M0 0H19V20H0" style="filter:drop-shadow(3px 0 0 rgb(0 0 255 / 100%))"/>', [0, 0, 255]),
        (rect(f'style="{DOUBLING}--v60: ;fill:#c00"'), RED),
    ],
)
def test_css_cascades_as_in_a_browser(body, colour):
    assert drawn(body).pixels[300, 600].tolist() == colour


@pytest.mark.parametrize(
    ("header", "data"),
    [
        (";base64", picture("PNG")),
        ("application/octet-stream;base64", picture("PNG")),
        ("img/png;base64", picture("PNG")),
        ("image/PNG;name=a.png;base64", picture("PNG")),
        ("image/png;base64", picture("JPEG")),
        ("image/bmp;base64", picture("BMP")),
        ("image/tiff;base64", picture("TIFF")),
        ("image/png", picture("PNG")),
        ("image/svg+xml;utf8", markup(rect('fill="rgb(204 0 0)"'))),
        ("image/svg+xml;base64", gzip.compress(markup(embedded(";base64", picture("GIF"))))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_embedded_picture_is_drawn_whatever_its_type_is_called(header, data):
    original = drawn(embedded(header, data))
    assert original.pixels[300, 600].tolist() == pytest.approx(RED, abs=2)
    assert original.notes == ()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (LABEL, "foreignObject.*PNG"),
        (f'<foreignObject {SIZE}><div {HTML} style="background:conic-gradient(red,blue)"/></foreignObject>', "HTML"),
        (f"<switch>{LABEL}<text>Web se...</text></switch>", "draw.io"),
        ("<flowRoot><flowRegion><rect/></flowRegion><flowPara>Hello</flowPara></flowRoot>", "flowRoot.*Convert to"),
        ('<text y="15">a\U0010fffd</text>', "no installed font.*outlines"),
        (embedded("image/x-emf;base64", b"not a picture"), "embedded picture.*as PNG"),
        (embedded("image/png;base64", picture("PNG")[:60]), "embedded picture.*cut short"),
        (rect('fill="colour-of-tomorrow(1)"'), "tomorrow.*hex"),
        (rect(f'style="{DOUBLING}--v60:a"'), "over 100000 characters"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_its_cause_and_remedy(body, words):
    with pytest.raises(QrError, match=words):
        drawn(body)


@pytest.mark.parametrize(
    "unseen",
    [
        f'<g style="display:none">{LABEL}<text font-family="No Such Font">a</text><image href="a.png"/></g>',
        f'<foreignObject width="0" height="0"><div {HTML} style="background:red"/></foreignObject>',
        '<switch><foreignObject requiredExtensions="http://ns.adobe.com/Flows/1.0/">a</foreignObject><g/></switch>',
        "<flowRoot><flowRegion><rect/></flowRegion><flowPara/></flowRoot>",
        '<color-profile name="press" href="press.icc"/><a href="https://example.com"/>',
        '<text font-family="No Such Font"> </text>',
        DRAWIO_WARNING,
    ],
)
def test_what_a_browser_does_not_show_changes_nothing(unseen):
    original = drawn(rect('fill="#c00"') + unseen)
    assert (original.pixels == RED).all()
    assert original.notes == ()


def test_html_is_drawn_from_its_fallback():
    fallback = '<text y="15" font-size="6">Web server</text>'
    original = drawn(f"<switch>{LABEL}{fallback}</switch>{DRAWIO_WARNING}")
    assert original.alpha.any()
    assert np.array_equal(original.pixels, drawn(fallback).pixels)
    assert "fallbacks" in original.notes[0]


def test_a_font_with_a_line_height_keeps_its_size():
    text = '<text y="15" style="font:5px{} serif">Hello</text>'
    assert np.array_equal(drawn(text.format("/1.2")).pixels, drawn(text.format("")).pixels)


def test_figmas_background_blur_is_named():
    blur = f'<foreignObject {SIZE}><div {HTML} style="backdrop-filter:blur(2px);height:100%"/></foreignObject>'
    original = drawn(blur + rect('fill="#c00"'))
    assert (original.pixels == RED).all()
    assert "blur" in original.notes[0]


@pytest.mark.parametrize(
    ("font", "is_missing"),
    [
        ('font-family="Brand Grotesk, sans-serif"', True),
        ("style=\"font: bold 9px/1.2 'Brand Grotesk'\"", True),
        ('font-family="DejaVu Sans, Brand Grotesk"', False),
        ('font-family="monospace"', False),
        ("", False),
    ],
)
def test_text_is_drawn_and_a_missing_font_is_named(font, is_missing):
    original = drawn(f'<g {font}><text y="15"><tspan>Café Ж \u2764\ufe0f</tspan></text></g>')
    assert original.alpha.any()
    assert ["'Brand Grotesk'" in note for note in original.notes] == [True] * is_missing
