"""An SVG logo stays vector in SVG and PDF."""

import io
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from press import dull_press, plates, poppler

import qrcore

LINK = "https://example.com"
STOPS = '<stop offset="20%" stop-color="#c00"/><stop offset="1" stop-color="#204"/>'
LOGOS = {
    "shapes": '<defs><rect id="bar" width="22" height="5" rx="2"/></defs><g transform="rotate(20 50 50)" fill="navy">'
    '<use href="#bar" x="39" y="42"/><use href="#bar" x="39" y="53" fill="darkorange"/></g>',
    "stroke": "<style>circle{fill:none;stroke:rgb(0 90 60);stroke-width:5}</style><circle cx='50' cy='50' r='10'/>",
    "ground": '<rect width="100" height="100" fill="#ffe9a0"/><circle cx="50" cy="50" r="12" fill="navy"/>',
    "linear": f'<linearGradient id="g">{STOPS}</linearGradient><circle cx="50" cy="50" r="12" fill="url(#g)"/>',
    "fading": '<linearGradient id="g"><stop stop-color="gold"/><stop offset="1" stop-color="gold" stop-opacity="0"/>'
    '</linearGradient><circle cx="50" cy="50" r="12" fill="navy"/><circle cx="50" cy="50" r="10" fill="url(#g)"/>',
    "radial": f'<radialGradient id="g">{STOPS}</radialGradient><circle cx="50" cy="50" r="12" fill="url(#g)"/>',
}


def made(tmp_path, body, **options):
    (tmp_path / "in.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>')
    return qrcore.make(tmp_path / "in.svg", LINK, **options)


@pytest.mark.parametrize("kind", LOGOS)
def test_a_logo_has_no_pixels_and_looks_the_same_in_other_renderers(tmp_path, kind):
    result = made(tmp_path, LOGOS[kind])
    svg, pdf = (result.save(tmp_path / name, f"{result.size[0] / 10}mm") for name in ("a.svg", "a.pdf"))
    assert svg.notes == pdf.notes == ()
    assert b"<image" not in svg.path.read_bytes()
    assert b"/Image" not in pdf.path.read_bytes()
    command = ["rsvg-convert", "--background-color=white", f"--width={result.size[0]}", svg.path]
    by_rsvg = Image.open(io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout)).convert("RGB")
    middle = (slice(round(0.4 * result.size[0]), round(0.6 * result.size[0])),) * 2
    for shown in (np.array(by_rsvg), poppler(pdf.path)):
        assert np.abs(shown[middle].astype(int) - result.pixels[middle]).mean() < 3


def test_a_black_logo_is_one_plate_and_can_be_saved_with_one_bit(tmp_path):
    result = made(tmp_path, '<circle cx="50" cy="50" r="12"/>', ink="black", paper="white")
    found = plates(result.save(tmp_path / "a.pdf", "50mm").path)
    assert [name for name, plate in found.items() if plate.any()] == ["Black"]
    assert Image.open(result.save(tmp_path / "a.png", "50mm", bits=1).path).mode == "1"


@pytest.mark.parametrize("medium", ["photo", "woodcut", "oil"])
def test_a_logo_is_sharp_in_a_large_print(tmp_path, medium):
    result = made(tmp_path, '<circle cx="50" cy="50" r="30" fill="navy"/>', medium=medium, compose="cutout", pixels=600)
    saved = result.save(tmp_path / "a.png", "200mm")
    row = saved.pixels[len(saved.pixels) // 2, :, 0]
    [inside] = np.nonzero(row == 0)
    last = inside[inside >= len(row) // 2]
    edge = last[np.flatnonzero(np.diff(last, append=-1) != 1)[0]]
    assert saved.dpi >= 300 and row[edge + 2] > 200 and "looks soft" not in " ".join(saved.notes)


def test_a_logo_in_a_coloured_print_stays_vector(tmp_path):
    saved = made(tmp_path, LOGOS["shapes"], medium="woodcut", compose="cutout").save(tmp_path / "a.svg", "300mm")
    assert saved.notes == () and 'fill="#ff8c00"' in saved.path.read_text()


def test_an_enlarged_logo_keeps_its_transparency(tmp_path):
    result = made(tmp_path, '<circle cx="20" cy="20" r="12"/>', placement=qrcore.Placement(0.4, 0.9, 0.9))
    saved = result.save(tmp_path / "a.png", "150mm")
    image = Image.open(saved.path)
    assert saved.dpi >= 300 and [image.getpixel((at, at))[3] for at in (0, image.width // 5)] == [0, 255]


def test_a_logo_that_must_be_pixels_is_made_sharper_as_its_note_says(tmp_path):
    body, notes = '<circle cx="50" cy="50" r="30" fill="navy"/><text x="30" y="55" fill="white">Hi</text>', []
    for pixels in (600, 1300):
        result = made(tmp_path, body, medium="woodcut", compose="cutout", pixels=pixels)
        notes.append(" ".join(result.save(tmp_path / "a.svg", "200mm").notes))
    assert "raise pixels" in notes[0] and "looks soft" not in notes[1]


def test_nothing_of_a_logo_becomes_a_script_or_a_link(tmp_path):
    body = '<script>marker()</script><a href="marker.html"><circle cx="50" cy="50" r="12" onclick="marker()"/></a>'
    result = made(tmp_path, body)
    markup = result.save(tmp_path / "a.svg").path.read_text()
    assert {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(markup).iter()} == {"svg", "path"}
    assert "marker" not in markup
    assert b"/Annots" not in result.save(tmp_path / "a.pdf").path.read_bytes()


@pytest.mark.parametrize(
    "part",
    [
        '<filter id="f"><feGaussianBlur stdDeviation="1"/></filter><circle cx="50" cy="50" r="9" filter="url(#f)"/>',
        '<text x="42" y="62" font-size="7">Hello</text>',
    ],
)
def test_what_paths_cannot_show_is_embedded_and_says_so(tmp_path, part):
    result = made(tmp_path, f'<rect x="40" y="40" width="20" height="12" fill="navy"/>{part}')
    saved = result.save(tmp_path / "a.svg")
    assert "embedded as pixels" in saved.notes[0]
    assert np.abs(saved.pixels.astype(int) - result.pixels).mean() < 2


@pytest.mark.parametrize("dashes", ["none", ".9,.4"])
def test_a_stroke_in_small_units_stays_vector(tmp_path, dashes):
    stroke = f'fill="none" stroke="black" stroke-width=".2" stroke-linecap="round" stroke-dasharray="{dashes}"'
    result = made(tmp_path, f'<path transform="scale(20)" d="M1 1c0 4 3 4 3 0" {stroke}/>', pixels=1200)
    assert result.save(tmp_path / "a.svg").notes == ()


def test_a_black_logo_is_one_plate_in_a_cmyk_tiff(tmp_path):
    (tmp_path / "press.icc").write_bytes(dull_press())
    result = made(tmp_path, '<circle cx="50" cy="50" r="12"/>', ink="black", paper="white")
    saved = result.save(tmp_path / "a.tif", "50mm", profile=tmp_path / "press.icc")
    assert saved.notes == () and Image.open(saved.path).getextrema() == ((0, 0), (0, 0), (0, 0), (0, 255))


def test_a_logo_that_the_code_wholly_surrounds_leaves_no_transparency(tmp_path):
    result = made(tmp_path, '<circle cx="50" cy="50" r="12"/>')
    assert Image.open(result.save(tmp_path / "a.tif").path).mode == "RGB"
    assert result.save(tmp_path / "a.jpg").notes == ()
