"""Writing SVG and PDF, and reading a user's SVG."""

import base64
import io
import subprocess
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

import qrcore
from host.samples import photo
from qrcore import QrError
from qrcore.export.document import Document
from qrcore.export.formats import SVG
from qrcore.export.pdf_set import pdf_page, write_pdf_set
from qrcore.picture.files import open_picture, pictures_in
from qrcore.picture.original import open_original
from qrcore.picture.raster import Raster
from qrcore.picture.svg import rasterise
from qrcore.render.drawing import Rendering
from qrcore.render.outlines import Shape, merged
from qrcore.render.raster import fill

LINK = "https://example.com"
NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
RED_SQUARE = '<rect width="40" height="20" fill="red"/>'


@cache
def photograph():
    return qrcore.make(Image.fromarray(photo()), LINK, caption="Table 7")


@cache
def flat():
    return qrcore.make(Image.new("RGB", (400, 400), "white"), LINK, dots="liquid", ink="navy", paper="white")


def enlarged(path, width):
    if path.suffix == ".svg":
        return open_picture(rasterise(path.read_text(), width=width))
    page = pdfium.PdfDocument(path)[0]
    return open_picture(page.render(scale=width / page.get_width()).to_pil())


def millimetres(points):
    return np.array(points) * 25.4 / 72


def svg_file(path, body, size='viewBox="0 0 40 20"', prolog=""):
    path.write_text(f"{prolog}<svg {NAMESPACES} {size}>{body}</svg>")
    return path


def data_link(kind, data):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


@pytest.mark.parametrize("name", ["a.svg", "a.pdf"])
def test_a_vector_file_shows_the_result_and_scans_at_another_size(tmp_path, name):
    saved = photograph().save(tmp_path / name, "45mm")
    assert saved.notes == ()
    assert np.abs(saved.pixels.astype(int) - photograph().pixels).mean() < 2
    assert qrcore.check(Image.fromarray(enlarged(saved.path, 1001)), LINK).ok


def test_an_svg_is_a_picture_and_a_few_paths_with_its_width_in_millimetres(tmp_path):
    root = ElementTree.parse(photograph().save(tmp_path / "a.svg", "6 cm").path).getroot()
    kinds = [element.tag.rpartition("}")[2] for element in root]
    assert root.get("width") == "60mm"
    assert kinds == ["image", *["path"] * len(photograph().shapes)]


@pytest.mark.parametrize("width", [60, 8000])  # The second is wider than a PDF page in points can be.
def test_a_pdf_has_the_width_that_was_asked_for(tmp_path, width):
    data = flat().save(tmp_path / "a.pdf", width).path.read_bytes()
    unit = int(data.partition(b"/UserUnit ")[2][:1])
    assert millimetres(pdfium.PdfDocument(data)[0].get_width() * unit) == pytest.approx(width, rel=1e-5)


@pytest.mark.parametrize("name", ["a.svg", "a.pdf"])
def test_a_code_on_one_colour_has_no_pixels(tmp_path, name):
    data = flat().save(tmp_path / name).path.read_bytes()
    assert b"<image" not in data
    assert b"/Image" not in data


@pytest.mark.parametrize("name", ["a.svg", "a.pdf"])
def test_shapes_that_touch_leave_no_hairline(tmp_path, name):
    code, white = flat().code, np.full_like(flat().pixels, 255)
    modules, solid = code.symbol.modules, code.symbol.solid
    shapes = tuple(Shape(tuple(merged(modules & part, 0, 0)), (0, 0, 0)) for part in (~solid, solid))
    qrcore.Result.of(Rendering(fill(shapes, white, code), code, white, shapes)).save(tmp_path / name)
    scale = 1237 / len(white)  # At this scale the modules' edges do not fall on those of pixels.
    red = enlarged(tmp_path / name, 1237)[..., 0]
    rows, columns = np.nonzero(modules[:, :-1] & modules[:, 1:])
    assert (solid[rows, columns] != solid[rows, columns + 1]).any()
    for row, column in zip(rows, columns, strict=True):
        x, y = ((np.array([column + 1, row + 0.5]) * code.pitch + code.frame.box[:2]) * scale).astype(int)
        assert red[y, x - 2 : x + 3].max() <= 4


def test_a_code_without_shapes_is_embedded_and_says_so(tmp_path):
    saved = qrcore.Result(flat().pixels, flat().code).save(tmp_path / "a.svg")
    assert "embedded as pixels" in saved.notes[0]
    assert np.array_equal(saved.pixels, flat().pixels)


def test_a_set_has_a_page_for_each_code_at_size_with_crop_marks(tmp_path):
    write_pdf_set((pdf_page(result, "80mm") for result in (flat(), photograph())), tmp_path / "set.pdf")
    pages = list(pdfium.PdfDocument(tmp_path / "set.pdf"))
    assert len(pages) == 2
    for page in pages:
        assert millimetres(page.get_trimbox())[[0, 1, 2]] == pytest.approx([10, 10, 90], abs=0.01)
        shown = page.render(scale=10 * 25.4 / 72).to_pil()  # ten pixels a millimetre
        assert qrcore.check(shown, LINK).ok
        above = np.array(shown.convert("L"))[45]
        assert np.flatnonzero(above < 200)[[0, -1]] == pytest.approx([100, 900], abs=2)


def test_an_empty_set_is_refused(tmp_path):
    with pytest.raises(QrError, match="no codes"):
        write_pdf_set([], tmp_path / "set.pdf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("size", "shape", "dpi"),
    [
        ('viewBox="0 0 40 20"', (600, 1200), None),
        ('width="1920" height="960" viewBox="0 0 40 20"', (960, 1920), None),
        ('width="4in" height="2in" viewBox="0 0 40 20"', (600, 1200), (300, 300)),
        ('width="900000" height="450000" viewBox="0 0 40 20"', (2048, 4096), None),
    ],
)
def test_an_svg_is_opened_at_a_useful_size_with_its_transparency(tmp_path, size, shape, dpi):
    original = open_original(svg_file(tmp_path / "a.svg", '<rect width="20" height="20" fill="navy"/>', size))
    assert (original.alpha.shape, original.raster.dpi) == (shape, dpi)
    assert original.pixels[5, [5, -5]].tolist() == [[0, 0, 128], [255, 255, 255]]
    assert original.alpha[5, [5, -5]].tolist() == [255, 0]


def test_an_svgs_own_pictures_references_and_text_are_drawn(tmp_path):
    Image.new("RGB", (4, 4), "lime").save(png := io.BytesIO(), "PNG")
    inner = f'<svg {NAMESPACES} viewBox="0 0 20 20">{RED_SQUARE}</svg>'.encode()
    body = (
        '<defs><rect id="blue" width="10" height="10" fill="blue"/></defs><use xlink:href="#blue"/>'
        f'<image x="10" width="10" height="10" href="{data_link("png", png.getvalue())}"/>'
        f'<image x="20" width="10" height="10" href="{data_link("svg+xml", inner)}"/>'
        '<text y="19" font-size="8">Hello</text>'
    )
    original = open_original(svg_file(tmp_path / "a.svg", body))
    assert original.pixels[150, [150, 450, 750]].tolist() == [[0, 0, 255], [0, 255, 0], [255, 0, 0]]
    assert original.alpha[350:].any()
    assert original.notes == ()


@pytest.mark.parametrize("way", ["absolute", "relative", "filter", "nested"])
def test_an_svg_cannot_show_another_file(tmp_path, monkeypatch, way):
    private = tmp_path / "private.png"
    Image.new("RGB", (40, 20), "red").save(private)
    monkeypatch.chdir(tmp_path)
    linked = f'<image width="40" height="20" xlink:href="{private.name if way == "relative" else private}"/>'
    nested = data_link("svg+xml", f'<svg {NAMESPACES} viewBox="0 0 40 20">{linked}</svg>'.encode())
    body = {
        "filter": f'<filter id="f"><feImage href="{private}"/></filter><rect width="40" height="20" filter="url(#f)"/>',
        "nested": f'<image width="40" height="20" href="{nested}"/>',
    }.get(way, linked)
    original = open_original(svg_file(tmp_path / "a.svg", body))
    assert not (original.pixels == (255, 0, 0)).all(-1).any()
    assert "left out" in original.notes[0]


def test_an_svg_cannot_include_another_file_as_an_entity(tmp_path):
    (tmp_path / "part.xml").write_text(RED_SQUARE)
    prolog = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{tmp_path / "part.xml"}">]>'
    with pytest.raises(QrError, match="not a valid SVG"):
        open_picture(svg_file(tmp_path / "a.svg", "&part;", prolog=prolog))


def test_nothing_of_the_users_svg_or_caption_is_markup_in_ours(tmp_path):
    body = '<script>/* marker */</script><circle id="marker" cx="20" cy="10" r="3" fill="navy"/>'
    result = qrcore.make(svg_file(tmp_path / "in.svg", body), LINK, caption="</svg><b>marker</b> & (x)")
    markup = result.save(tmp_path / "a.svg").path.read_text()
    assert {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(markup).iter()} == {
        "svg",
        "path",
    }
    assert "marker" not in markup


@pytest.mark.parametrize("content", ["", "<svg", "<html/>", f'<svg {NAMESPACES} width="0" height="0"/>'])
def test_a_broken_svg_is_refused_by_name(tmp_path, content):
    (tmp_path / "a.svg").write_text(content)
    with pytest.raises(QrError, match=r"a\.svg"):
        open_picture(tmp_path / "a.svg")


def test_a_folder_lists_svg_and_heif_files(tmp_path):
    names = ["a.svg", "b.heif", "c.HEIC", "d.apng"]
    for name in (*names, "e.txt"):
        (tmp_path / name).touch()
    assert [path.name for path in pictures_in(tmp_path)] == names


@pytest.mark.parametrize("alpha", [255, 128])
def test_a_large_photograph_opens_in_libxml2_and_has_no_seams(tmp_path, alpha):
    values = np.random.default_rng(0).integers(60, 124, (2400, 2400, 3), np.uint8)
    picture = Raster(values, alpha=None if alpha == 255 else np.full((2400, 2400), alpha, np.uint8))
    (path := tmp_path / "a.svg").write_bytes(SVG.write(Document((picture,))))
    assert path.stat().st_size > 15_000_000
    subprocess.run(["xmllint", "--noout", path], check=True)
    png = subprocess.run(["rsvg-convert", "--width=701", path], check=True, capture_output=True).stdout
    shown = np.array(Image.open(io.BytesIO(png)).convert("RGBA"))[2:-2, 2:-2].astype(int)
    assert np.abs(shown[..., 3] - alpha).max() <= 1
    assert max(np.ptp(shown[..., 0].mean(axis)) for axis in (0, 1)) < 3
    assert np.abs(next(SVG.read(path.read_bytes(), Document((picture,)))).astype(int) - picture.shown()).max() <= 2
