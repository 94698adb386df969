"""Files that a print shop accepts: plates, bleed, sheets, and drawings in one ink."""

import io
import subprocess
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pypdfium2 as pdfium
import pytest
import tifffile
from ordinary import cli_json, saved
from PIL import Image, ImageDraw
from press import dull_press, plates, poppler

import qrcore
from host.samples import photo, texts
from qrcore import Placement, QrError
from qrcore.export.pdf_set import pdf_page, write_pdf_set
from qrcore.options.export import Caption
from qrcore.picture.original import open_original
from qrcore.render.drawing import Rendering
from qrcore.render.outlines import Shape, merged, square
from qrcore.render.raster import fill

LINK = "https://example.com"
PROCESS = ("Cyan", "Magenta", "Yellow", "Black")
BLUE, CREAM = "cmyk(100, 66, 0, 20)", "cmyk(0%, 4%, 18%, 0%)"


@cache
def flat(ink="black", paper="white", mode="RGB"):
    return qrcore.make(Image.new(mode, (400, 400), "white"), LINK, ink=ink, paper=paper, caption="Table 7")


@cache
def on_photo(**options):
    return qrcore.make(Image.fromarray(photo()), LINK, **options)


@cache
def one_ink(ink="black", paper="white"):
    """A drawing as a printed medium makes it: one shape on flat paper, in place of a photograph."""
    code = on_photo(ink=ink, paper=paper).code
    dots = [square(0.47, 0.4) + cell[::-1] + 0.5 for cell in np.argwhere(code.symbol.modules & ~code.symbol.solid)]
    shapes = (Shape((*merged(code.symbol.modules & code.symbol.solid, 0.3, 0), *dots), code.palette.ink),)
    ground = np.full((*code.frame.size[::-1], 3), code.palette.paper, np.uint8)
    source = Image.fromarray(photo())
    source.putalpha(Image.linear_gradient("L").resize(source.size))
    drawn = Rendering(fill(shapes, ground, code), code, ground, shapes)
    return qrcore.Result.of(drawn, open_original(source)).with_caption(Caption("Scan me"))


def boxes(path, index=0):
    page = pdfium.PdfDocument(path)[index]
    return np.array([page.get_mediabox(), page.get_bleedbox(), page.get_trimbox()]) * 25.4 / 72


def inks_in(values):
    """The mixes of ink that cover a fair part of [height, width, 4] percents."""
    mixes, counts = np.unique(values.reshape(-1, 4).round().astype(int), axis=0, return_counts=True)
    return {tuple(mix) for mix in mixes[counts > 0.02 * counts.sum()].tolist()}


def process(path):
    found = plates(path)
    return np.dstack([found[name] for name in PROCESS])


@pytest.fixture
def press(tmp_path):
    (path := tmp_path / "press.icc").write_bytes(dull_press())
    return path


@pytest.mark.parametrize("result", [flat, one_ink])
@pytest.mark.parametrize("profile", [False, True])
def test_black_is_one_plate_and_white_is_no_ink(tmp_path, press, result, profile):
    inks = process(result().save(tmp_path / "a.pdf", "50mm", profile=press if profile else None).path)
    assert not inks[..., :3].any()
    assert inks_in(inks) == {(0, 0, 0, 0), (0, 0, 0, 100)}
    assert inks[-60:, :, 3].max() == 100  # the caption


@pytest.mark.parametrize("width", [None, "100mm"])
def test_black_is_one_plate_in_a_cmyk_tiff_even_at_its_edges(tmp_path, press, width):
    inks = tifffile.imread(flat().save(tmp_path / "a.tif", width, profile=press).path)
    assert not inks[..., :3].any()
    assert inks_in(inks / 2.55) == {(0, 0, 0, 0), (0, 0, 0, 100)}


@pytest.mark.parametrize("name", ["a.pdf", "a.tif"])
@pytest.mark.parametrize("result", [flat, on_photo, one_ink])
def test_named_inks_reach_the_file_exactly(tmp_path, name, result):
    path = result(ink=BLUE, paper=CREAM).save(tmp_path / name, "50mm").path
    assert inks_in(process(path) if name == "a.pdf" else tifffile.imread(path) / 2.55) >= {
        (100, 66, 0, 20),
        (0, 4, 18, 0),
    }


@pytest.mark.parametrize("name", ["a.pdf", "a.tif"])
def test_a_logos_ground_has_the_same_inks_as_the_border(tmp_path, name):
    logo = Image.new("RGBA", (400, 400))
    ImageDraw.Draw(logo).ellipse((170, 170, 230, 230), "darkorange")
    path = qrcore.make(logo, LINK, ink=BLUE, paper=CREAM, subject_size=0.15).save(tmp_path / name, "50mm").path
    assert inks_in(process(path) if name == "a.pdf" else tifffile.imread(path) / 2.55) == {
        (100, 66, 0, 20),
        (0, 4, 18, 0),
    }


@pytest.mark.parametrize("ink", ["cmyk(0, 0, 100)", "cmyk(0, 0, 0, 101)", "cmyk(0, 0, 0, -1)"])
def test_inks_that_cannot_be_printed_are_refused(ink):
    with pytest.raises(QrError, match="four percents"):
        qrcore.make("missing.png", LINK, ink=ink)


@pytest.mark.parametrize("ink", ["navy", BLUE])
def test_a_spot_colour_has_its_own_plate_and_crop_marks_are_on_every_plate(tmp_path, ink):
    path = flat(ink).save(tmp_path / "a.pdf", "50mm", spot="PANTONE 286 C", crop_marks=True).path
    found = plates(path)
    assert set(found) == {*PROCESS, "PANTONE 286 C"}
    assert texts(Image.fromarray(np.uint8(255 - 2.55 * found["PANTONE 286 C"]))) == [LINK]
    assert not any(found[name][90:-90, 90:-90].any() for name in PROCESS)
    assert all(plate[45, 98:103].max() == 100 for plate in found.values())
    assert texts(Image.fromarray(poppler(path))) == [LINK]


def test_a_spot_colours_name_stays_a_name(tmp_path):
    path = flat().save(tmp_path / "a.pdf", spot="Grün/2 #1 (>>)").path
    assert b"/Gr#C3#BCn#2F2#20#231#20#28#3E#3E#29 " in path.read_bytes()
    assert texts(Image.fromarray(poppler(path))) == [LINK]


def test_a_cmyk_file_and_a_set_of_them_name_their_press_and_claim_no_more(tmp_path, press):
    result = on_photo(ink="black")
    result.save(tmp_path / "a.pdf", "50mm", profile=press)
    for name, sheet in (("set.pdf", None), ("sheet.pdf", "a4")):
        write_pdf_set([pdf_page(result, "50mm", profile=press)] * 2, tmp_path / name, sheet)
    for name in ("a.pdf", "set.pdf", "sheet.pdf"):
        data = (tmp_path / name).read_bytes()
        assert b"/DestOutputProfile" in data
        assert [word for word in (b"/DeviceRGB", b"/ICCBased", b"GTS_PDFXVersion") if word in data] == []


@pytest.mark.parametrize("result", [lambda: flat("navy", "#ffe9a0"), on_photo, lambda: on_photo(caption="Hello")])
def test_bleed_continues_the_edge_past_the_trim(tmp_path, result):
    path = result().save(tmp_path / "a.pdf", "50mm", bleed="3mm").path
    media, bleed, trim = boxes(path)
    assert (media[2], *bleed[[0, 2]], *trim[[0, 2]]) == pytest.approx((56, 0, 56, 3, 53), abs=0.001)
    shown = poppler(path).astype(int)[:-1, :-1]
    for page in (np.rot90(shown, turns) for turns in range(4)):
        assert np.abs(page[1:33, 1:-1] - page[35, 1:-1]).max() <= 6


@pytest.mark.parametrize("medium", ["mosaic", "oil"])
def test_a_painted_border_bleeds_as_more_border_and_a_caption_is_not_repeated(tmp_path, medium):
    result = on_photo(medium=medium, caption="Table\ngjy")
    page = np.array(Image.open(result.save(tmp_path / "a.png", "50mm", bleed="6mm").path)).astype(int)
    margin, strip = (len(page) - result.size[1]) // 2, round(result.code.pitch)
    for side in (np.rot90(page, turn)[:, margin:-margin] for turn in (0, 1, 3)):
        bleed, border = (np.abs(np.diff(one, axis=0)).mean() for one in (side[:margin], side[margin : margin + strip]))
        assert bleed > border / 2 > 0 and side[:margin].min() > 150
    assert (page[-margin:] == result.code.palette.paper).all()


def test_advice_gives_a_resolution_only_where_pixels_show(tmp_path):
    woodcut, photograph = (one.save(tmp_path / "a.pdf", "594mm") for one in (on_photo(medium="woodcut"), on_photo()))
    assert woodcut.advice.dpi is None and "dpi" not in woodcut.advice.summary and woodcut.notes == ()
    assert f"({photograph.dpi:.0f} dpi)" in photograph.advice.summary


@pytest.mark.parametrize("medium", ["woodcut", "halftone"])
def test_one_drawing_has_one_thinnest_line_which_shrinks_with_it(tmp_path, medium):
    result = on_photo(medium=medium, ink="black")
    files = (("a.png", None), ("a.svg", None), ("a.pdf", None), ("a.tif", 1))
    [line] = {result.save(tmp_path / name, "60mm", bits=bits).advice.thinnest_line_mm for name, bits in files}
    framed = result.with_caption(Caption(border="framed"))
    smaller = framed.save(tmp_path / "b.png", "60mm").advice.thinnest_line_mm
    assert smaller == pytest.approx(line * result.size[0] / framed.size[0], rel=0.08)
    assert qrcore.print_advice(tmp_path / "a.tif", "60mm").thinnest_line_mm == pytest.approx(line, rel=0.1)


def test_a_border_in_named_inks_bleeds_in_those_inks(tmp_path):
    inks = process(on_photo(ink=BLUE, paper=CREAM).save(tmp_path / "a.pdf", "50mm", bleed="3mm").path)
    for edge in (inks[:40], inks[-40:], inks[:, :40], inks[:, -40:]):
        assert np.abs(edge - (0, 4, 18, 0)).max() < 1


def test_other_formats_take_bleed_and_say_that_they_cannot_mark_the_trim(tmp_path):
    width = on_photo().size[0]
    png, svg = (on_photo().save(tmp_path / name, f"{width / 10}mm", bleed="3mm") for name in ("a.png", "a.svg"))
    assert np.array_equal(Image.open(png.path), np.pad(on_photo().pixels, ((30, 30), (30, 30), (0, 0)), "edge"))
    assert ElementTree.parse(svg.path).getroot().get("width") == f"{width / 10 + 6:g}mm"
    assert all("cannot record the trim" in " ".join(saved.notes) for saved in (png, svg))
    assert np.array_equal(png.pixels, on_photo().pixels)


def test_a_picture_that_has_its_bleed_is_trimmed_inside(tmp_path):
    card = Image.fromarray(photo("coffee.jpg", (910, 610)))
    middle, corner = (qrcore.make(card, LINK, placement=Placement(0.6, at, at), extend=False) for at in (0.5, 0))
    saved = middle.save(tmp_path / "a.pdf", "85mm", bleed="3mm", bleed_included=True)
    assert boxes(saved.path) == pytest.approx(np.array([[0, 0, 91, 61], [0, 0, 91, 61], [3, 3, 88, 58]]), abs=0.001)
    assert np.abs(saved.pixels.astype(int) - middle.pixels[30:-30, 30:-30]).mean() < 1
    with pytest.raises(QrError, match="trim would cut"):
        corner.save(tmp_path / "b.pdf", "85mm", bleed="5mm", bleed_included=True)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.png", {"bleed": "3mm"}, "needs a print size"),
        ("a.pdf", {"bleed": "3"}, "number and a unit"),
        ("a.pdf", {"bleed": "1m"}, "Give from"),
        ("a.pdf", {"bleed_included": True}, "Give bleed too"),
        ("a.pdf", {"spot": "All"}, "name of an ink"),
        ("a.pdf", {"spot": "Blue"}, "Set ink"),
        ("a.pdf", {"profile": "missing.icc"}, "cannot be opened"),
        ("a.pdf", {"profile": __file__}, "not the ICC profile"),
        ("a.png", {"bits": 1}, "more than two colours"),
        ("a.jpg", {"bits": 1}, r"\.png or \.tif"),
        ("a.png", {"bits": 4}, "Choose one of"),
    ],
)
def test_what_cannot_be_printed_is_refused(tmp_path, name, options, cause):
    with pytest.raises(QrError, match=cause):
        on_photo(finders="woven").save(tmp_path / name, **options)  # Woven finders leave no shape in solid ink.
    assert not list(tmp_path.iterdir())


def test_a_format_says_which_print_options_it_cannot_follow(tmp_path, press):
    notes = " ".join(flat(BLUE).save(tmp_path / "a.png", spot="Blue", profile=press, crop_marks=True).notes)
    assert [word for word in ("spot colour", "profile", "cmyk()", "crop marks") if word not in notes] == []


def test_a_picture_under_150_dpi_gets_a_note_and_shapes_do_not(tmp_path):
    assert "under 150" in " ".join(on_photo().save(tmp_path / "a.pdf", "20cm").notes)
    assert one_ink().save(tmp_path / "a.pdf", "2m").notes == ()


@pytest.mark.parametrize(("sheet", "size", "each"), [("a4", (210, 297), 12), ("letter", (215.9, 279.4), 9)])
def test_a_sheet_holds_several_codes_at_size_with_their_bleed_and_crop_marks(tmp_path, sheet, size, each):
    page = pdf_page(flat("navy", "#ffe9a0"), "52mm", bleed="3mm")
    numbers = write_pdf_set([page] * (each + 2), path := tmp_path / "a.pdf", sheet)
    assert numbers == [1] * each + [2] * 2
    assert boxes(path, 1)[0] == pytest.approx((0, 0, *size), abs=0.01)
    assert [texts(Image.fromarray(poppler(path, number))) for number in (1, 2)] == [[LINK] * each, [LINK] * 2]
    found = plates(path)
    papers = np.flatnonzero(np.diff(found["Yellow"][85] > 10))
    marks = np.flatnonzero(np.diff((found["Cyan"][55] > 90).astype(int)) > 0)
    assert papers[1::2] - papers[::2] == pytest.approx([580] * 3, abs=2)
    assert marks == pytest.approx(papers + np.tile([30, -30], 3), abs=2)


def test_a_print_too_large_for_its_sheet_is_refused(tmp_path):
    with pytest.raises(QrError, match=r"does not fit on a4.*smaller print width"):
        write_pdf_set([pdf_page(flat(), "200mm")], tmp_path / "a.pdf", "a4")


def test_one_ink_is_closed_paths_alone(tmp_path):
    root = ElementTree.parse(one_ink("navy").save(tmp_path / "a.svg", "80mm").path).getroot()
    assert [(element.tag[-4:], element.get("fill")) for element in root] == [("path", "#000080")] * 2
    assert all(element.get("d").count("M") == element.get("d").count("z") for element in root)
    page = pdfium.PdfDocument(one_ink("navy").save(tmp_path / "a.pdf", "80mm").path)[0]
    assert [one.type for one in page.get_objects()] == [pdfium.raw.FPDF_PAGEOBJ_PATH] * 2


def test_an_svg_without_painted_paper_still_scans_on_a_dark_web_page(tmp_path):
    one_ink().save(tmp_path / "a.svg")
    (tmp_path / "a.html").write_text('<body style="background:#000"><img src="a.svg" width="400">')
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}/profile", "--window-size=600,700"]
    command = [*browser, f"--screenshot={tmp_path}/a.png", (tmp_path / "a.html").as_uri()]
    subprocess.run(command, check=True, capture_output=True)
    assert texts(Image.open(tmp_path / "a.png").convert("RGB")) == [LINK]


def test_coloured_paper_is_painted_once_under_the_ink(tmp_path):
    root = ElementTree.parse(one_ink("navy", "#ffe9a0").save(tmp_path / "a.svg").path).getroot()
    assert [element.get("fill") for element in root] == ["#ffe9a0", "#000080", "#000080"]


def test_shapes_are_drawn_sharp_at_the_size_of_the_print(tmp_path):
    saved = one_ink().save(tmp_path / "a.png", "200mm")
    assert 300 <= saved.dpi < 350
    assert saved.pixels.shape[1] * 25.4 / saved.dpi == pytest.approx(200)
    assert np.mean((saved.pixels > 20) & (saved.pixels < 235)) < 0.02  # Enlarged pixels would have wide grey edges.
    assert qrcore.check(saved.path, LINK).ok


def test_a_print_is_never_drawn_larger_than_the_pixel_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("qrcore.export.preparing.MOST_PIXELS", 1_000_000)
    assert 400_000 < one_ink().save(tmp_path / "a.png", "2m").pixels[..., 0].size <= 1_000_000


@pytest.mark.parametrize("width", [None, "60mm"])
@pytest.mark.parametrize(
    ("name", "ink", "paper", "colours"),
    [
        ("a.png", "black", "white", {(0, 0, 0), (255, 255, 255)}),
        ("a.png", "navy", "#ffe9a0", {(0, 0, 128), (255, 233, 160)}),
        ("a.tif", "black", "white", {(0, 0, 0), (255, 255, 255)}),
        ("a.tif", "navy", "#ffe9a0", {(0, 0, 0), (255, 255, 255)}),
    ],
)
def test_a_1_bit_file_has_one_bit_a_pixel(tmp_path, name, ink, paper, colours, width):
    saved = one_ink(ink, paper).save(tmp_path / name, width, bits=1)
    data = saved.path.read_bytes()
    assert (data[24] if name == "a.png" else tifffile.TiffFile(io.BytesIO(data)).pages[0].bitspersample) == 1
    assert {colour for _, colour in Image.open(saved.path).convert("RGB").getcolors()} == colours
    assert ["black and white" in note for note in saved.notes] == [True] * (name == "a.tif" and ink == "navy")
    assert saved.dpi >= 600 if width else saved.dpi is None
    assert qrcore.check(saved.path, LINK).ok


def test_a_1_bit_file_is_verified_as_saved(tmp_path):
    drawn = one_ink().rendering
    blank = replace(one_ink(), rendering=replace(drawn, shapes=drawn.shapes[-1:]))
    with pytest.raises(QrError, match="nothing was saved"):
        blank.save(tmp_path / "a.png", "60mm", bits=1)


def test_the_command_takes_the_print_options(tmp_path, press):
    source, out = saved(photo(), tmp_path / "a.png"), tmp_path / "a.pdf"
    flags = ["--print-width", "60mm", "--bleed", "2mm", "--crop-marks", "--spot", "Blue", "--profile", press]
    status, reply = cli_json("make", source, LINK, "-o", out, "--ink", BLUE, *flags)
    assert (status, reply["print"]["width_mm"]) == (0, 60)
    assert boxes(out)[1:, [0, 2]] == pytest.approx(np.array([[8, 72], [10, 70]]), abs=0.001)
    assert "Blue" in plates(out)


def test_the_command_lays_a_table_out_on_sheets(tmp_path):
    source, out = saved(photo(), tmp_path / "a.png"), tmp_path / "a.pdf"
    (tmp_path / "a.csv").write_text("text,caption\n" + f'{LINK},"Table 7\nScan me"\n' * 2 + f",\n{LINK},Bar\n")
    table = ["make", source, "--csv", tmp_path / "a.csv", "--pdf", out, "--sheet", "a4", "--workers", 1]
    status, reply = cli_json(*table, "--print-width", "110mm")
    assert (status, [one["page"] for one in reply["results"]]) == (0, [1, 1, 2])
    assert "under 150" in " ".join(reply["results"][0]["notes"])
    assert texts(Image.fromarray(poppler(out))) == [LINK] * 2
    status, reply = cli_json(*table, "--print-width", "200mm")
    assert (status, reply["written"]) == (2, 0)
    assert "does not fit" in reply["results"][0]["error"]


def test_the_command_fails_a_vector_file_that_is_too_small_at_its_own_size(tmp_path):
    Image.fromarray(photo()).save(tmp_path / "a.png", dpi=(1200, 1200))
    status, reply = cli_json("make", tmp_path / "a.png", LINK, "-o", tmp_path / "a.svg")
    assert (status, reply["print"]["ok"]) == (1, False)
