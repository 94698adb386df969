"""The brand options: quiet zone, transparent paper, size, gradient ink, finder ink and the frame."""

import io
import re
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from ordinary import PICTURES, cli
from PIL import Image, ImageSequence
from press import plates, poppler

import qrcore
from qrcore.picture.gradients import colours_at, css_gradient
from qrcore.picture.palette import parse_colour
from qrcore.render.driver import remedy
from qrcore.symbol.frame import region

URL = "https://example.com"
NAVY, WINE, GREEN, WHITE = (0, 0, 128), (128, 0, 32), (0, 80, 0), (255, 255, 255)
GRADIENT = "linear-gradient(to right, navy, #800020)"
POSTER = qrcore.Placement(0.5, 1, 1)
FRAMED = {"border": "framed", "caption": "Scan me"}


@cache
def made(name, **options):
    return qrcore.make(PICTURES / name, URL, **{"pixels": 600} | options)


def at(pixels, result, x, y):
    """The pixel at a place in modules, in a picture of the result at any scale."""
    column, row = (np.array([x, y]) * result.code.pitch + result.box[:2]) * pixels.shape[1] / result.size[0]
    return pixels[int(row), int(column)].astype(int)


def finders(result):
    far, roles = result.code.symbol.size - 3.5, result.code.symbol.finders
    return [(x, y) for x in (3.5, far) for y in (3.5, far) if roles[int(y), int(x)]]


def rgba(path):
    if path.suffix == ".pdf":
        command = ["gs", "-q", "-sDEVICE=pngalpha", "-r300", "-o", "-", path]
        path = io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout)
    elif path.suffix == ".svg":
        path = io.BytesIO(qrcore.picture.svg.resvg.png_of(path.read_text()))
    return np.array(Image.open(path).convert("RGBA"))


@pytest.mark.parametrize("zone", [1, 4, 10])
@pytest.mark.parametrize("name", ["logo.png", "cat.jpg"])
def test_the_quiet_zone_has_its_width(name, zone):
    result = made(name, quiet_zone=zone, pixels=None)
    assert zone - 0.1 < result.box[1] / result.code.pitch < zone + 0.5
    assert qrcore.check(result.image, URL).ok


@pytest.mark.parametrize("options", [{}, {"finders": "woven"}, {"medium": "woodcut", "ink": "black"}])
def test_a_wide_quiet_zone_is_plain_all_round_on_a_poster(options):
    result = made("poster.jpg", quiet_zone=4, placement=POSTER, paper="white", pixels=None, **options)
    ring = np.zeros(result.pixels.shape[:2], bool)
    for modules, is_zone in ((3.7, True), (0.4, False)):
        ring[region(np.add(result.box, np.array([-1, -1, 1, 1]) * round(modules * result.code.pitch)))] = is_zone
    assert (result.pixels[ring] == 255).all()


@pytest.mark.parametrize("size", [(900, 500), (500, 640)])
def test_a_medium_with_a_wide_quiet_zone_is_cropped_to_the_code(size):
    picture = Image.open(PICTURES / "cat.jpg").resize(size)
    result = qrcore.make(picture, URL, medium="woodcut", quiet_zone=4)
    margins = np.abs(np.subtract(result.box, (0, 0, *result.size))) / result.code.pitch
    assert margins == pytest.approx([4] * 4, abs=0.1) and result.size[0] == result.size[1]
    assert any("cropped" in note for note in result.notes)
    assert qrcore.check(Image.fromarray(result.save(io.BytesIO(), format="pdf").pixels), URL).ok


def test_a_narrow_quiet_zone_leaves_the_rest_of_a_poster_alone():
    result = made("poster.jpg", quiet_zone=1, placement=qrcore.Placement(0.5), pixels=None, finders="woven")
    rows, columns = np.nonzero((result.pixels != np.array(Image.open(PICTURES / "poster.jpg"))).any(2))
    assert max(result.box[0] - columns.min(), rows.max() - result.box[3]) <= result.code.pitch


@pytest.mark.parametrize("options", [{}, {"caption": "Scan me"}, FRAMED, {"placement": POSTER, **FRAMED}])
@pytest.mark.parametrize(("name", "pixels"), [("logo.png", 333), ("bee.jpg", 701)])
def test_pixels_is_the_longer_side_of_the_finished_picture(name, pixels, options):
    assert max(made(name, pixels=pixels, **options).size) == pixels


def test_a_tiny_picture_gets_sharp_shapes():
    icon = Image.open(PICTURES / "logo.png").resize((64, 64))
    result = qrcore.make(icon, URL, pixels=1500, ink="black", paper="white")
    x, y = (np.array(finders(result)[0]) * result.code.pitch + result.box[:2]).astype(int)
    across = result.pixels[y, x : x + round(4 * result.code.pitch), 0]
    assert np.count_nonzero(across % 255) <= 3  # one pixel for each edge


def test_a_vector_logo_is_sharp_at_a_large_size(tmp_path):
    square = '<rect x="45" y="45" width="10" height="10" fill="red"/>'
    (path := tmp_path / "logo.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="40 40 20 20">{square}</svg>'
    )
    result = qrcore.make(path, URL, pixels=4000, paper="white")
    red, green, _ = result.pixels[2000, 2000:].T
    edge = np.argmax(green > 8)
    assert red[edge] == 255 and green[edge + 2] > 247


def test_a_note_says_if_a_print_width_overrides_pixels():
    result = made("cat.jpg", medium="halftone", ink="black")
    large, small = (result.save(io.BytesIO(), width, format="png").notes for width in ("100mm", "50mm"))
    assert "2 times larger than pixels" in large[0] and not any("larger than pixels" in note for note in small)


def test_an_animation_in_one_ink_is_saved_in_one_bit(tmp_path):
    result = made("animation.gif", medium="halftone", ink="black", caption="Menu")
    saved = result.save(tmp_path / "code.png", bits=1)
    assert (Image.open(saved.path).mode, Image.open(saved.path).size) == ("1", result.size)
    assert "only the first frame" in saved.notes[0]


def test_a_vector_logo_stays_vector_at_any_size():
    assert made("logo.svg", pixels=401, **FRAMED).save(io.BytesIO(), format="svg").notes == ()


@pytest.mark.parametrize("suffix", ["png", "webp", "tif", "gif", "svg", "pdf"])
@pytest.mark.parametrize(("name", "options"), [("logo.svg", {}), ("bee.jpg", {}), ("cat.jpg", {"medium": "engraving"})])
def test_transparent_paper_is_a_hole_in_every_format(name, options, suffix, tmp_path):
    result = made(name, paper="transparent", ink="navy", **FRAMED, **options)
    shown = rgba(result.save(tmp_path / f"code.{suffix}").path)
    x, y = finders(result)[0]
    assert shown[0, 0, 3] == at(shown, result, x + 2, y)[3] == at(shown, result, x, -1)[3] == 0
    assert tuple(at(shown, result, x, y)) == (*NAVY, 255)
    if name != "bee.jpg":  # No white is left, in the tab's letters or as a fringe.
        assert shown[int(0.75 * len(shown)) :][shown[int(0.75 * len(shown)) :, :, 3] > 64][:, 0].max() < 128


def test_a_light_ink_is_verified_on_black_and_says_so(tmp_path):
    result = made("cat.jpg", paper="transparent", ink="white", medium="woodcut")
    assert "verified on black" in result.notes[-1] and result.image.mode == "RGBA"
    assert qrcore.check(result.save(tmp_path / "shirt.png").path, URL).ok
    assert "filled in" in result.save(tmp_path / "shirt.jpg").notes[0]
    assert "background" not in result.save(tmp_path / "shirt.svg").path.read_text()


def test_white_inside_a_transparent_logo_stays_white():
    logo = Image.new("RGBA", (300, 300))
    logo.paste("navy", (20, 20, 280, 280))
    logo.paste("white", (100, 100, 200, 200))
    result = qrcore.make(logo, URL, paper="transparent")
    assert result.image.getpixel((result.size[0] // 2,) * 2) == (*WHITE, 255)


def test_every_frame_of_an_animation_gets_the_brand(tmp_path):
    result = made("animation.gif", paper="transparent", ink=GRADIENT, pixels=360, **FRAMED)
    with Image.open(result.save(tmp_path / "code.webp").path) as file:
        frames = [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(file)]
    x, y = finders(result)[0]
    assert len(frames) > 1 and len(frames[0]) == 360
    for frame in frames:
        assert at(frame, result, x + 2, y)[3] == 0 and tuple(at(frame, result, -2.5, 9)) == (*NAVY, 255)


@pytest.mark.parametrize(
    ("written", "point", "grey"),
    [
        ("linear-gradient(black, white)", (0.9, 0.25), 64),
        ("LINEAR-GRADIENT(90deg, black 20%, white 60%);", (0.3, 0.9), 64),
        ("linear-gradient(0.75turn, black, white)", (0.75, 0), 64),
        ("linear-gradient(to top right, black, white)", (0.5, 1), 64),
        ("linear-gradient(135deg, black, rgb(128 128 128), black, white 75%)", (0.25, 0.25), 128),
        ("linear-gradient(to right, black -100%, white)", (0, 0), 128),
        ("linear-gradient(to right, black 0% 50%, white 50% 100%)", (0.49, 0), 0),
        ("radial-gradient(black, white)", (0.75, 0.75), 128),
        ("radial-gradient(circle at top left, black, white)", (0.5, 0.5), 128),
        ("radial-gradient(ellipse at 0% 50%, black, white)", (0.5, 0.75), 128),
    ],
)
def test_a_gradient_is_read_as_css_defines_it(written, point, grey):
    gradient = css_gradient(written, lambda colour: parse_colour("ink", colour))
    assert colours_at(gradient, *np.array(point)) == pytest.approx([grey] * 3, abs=1)


@pytest.mark.parametrize("medium", ["photo", "woodcut", "oil"])
def test_a_gradient_runs_across_the_finders(medium):
    result = made("bee.jpg", ink=GRADIENT, medium=medium)
    for x, y in finders(result):
        wanted = np.add(NAVY, np.subtract(WINE, NAVY) * x / result.code.symbol.size)
        assert at(result.pixels, result, x, y) == pytest.approx(wanted, abs=35 if medium == "oil" else 2)


@pytest.mark.parametrize("ink", [GRADIENT, "radial-gradient(at top, #800020, navy)"])
def test_vector_files_hold_a_real_gradient(ink, tmp_path):
    result = made("cat.jpg", ink=ink, medium="halftone", **FRAMED)
    svg, pdf = (result.save(tmp_path / name).path for name in ("code.svg", "code.pdf"))
    assert "Gradient id=" in svg.read_text() and "<image" not in svg.read_text() and b"/Image" not in pdf.read_bytes()
    for shown in (rgba(svg), rgba(pdf), poppler(pdf)):
        for point in finders(result):
            assert at(shown, result, *point)[:3] == pytest.approx(at(result.pixels, result, *point), abs=4)


def test_a_gradient_is_not_lost_under_a_logo_on_a_dark_ground():
    logo = Image.new("RGB", (400, 400), "black")
    logo.paste("orange", (150, 150, 250, 250))
    result = qrcore.make(logo, URL, ink=GRADIENT)
    assert (result.pixels == result.code.palette.ink).all(2).mean() < 0.05


def test_a_gradient_of_process_inks_stays_on_their_plates(tmp_path):
    ink = "linear-gradient(cmyk(100, 0, 0, 60), cmyk(0, 0, 0, 100))"
    inks = plates(made("cat.jpg", ink=ink, medium="woodcut", **FRAMED).save(tmp_path / "code.pdf").path)
    assert inks["Cyan"].max() > 99 and inks["Magenta"].max() == inks["Yellow"].max() == 0


@pytest.mark.parametrize("medium", ["photo", "woodcut", "engraving", "mosaic"])
@pytest.mark.parametrize("name", ["logo.png", "bee.jpg"])
def test_the_finders_take_their_own_ink(name, medium):
    result = made(name, finder_ink="#005000", medium=medium)
    for point in finders(result):
        assert at(result.pixels, result, *point) == pytest.approx(GREEN, abs=45 if medium == "mosaic" else 0)


def test_the_frame_goes_around_the_code_on_a_poster():
    result = made("poster.jpg", placement=POSTER, ink="navy", paper="white", pixels=None, extend=False, **FRAMED)
    source, n = np.array(Image.open(PICTURES / "poster.jpg")), result.code.symbol.size
    assert result.pixels.shape == source.shape and np.array_equal(result.pixels[:500], source[:500])
    assert {tuple(at(result.pixels, result, *point)) for point in ((-2.5, 9), (n + 2.5, 9), (9, -2.5))} == {NAVY}
    assert {NAVY, WHITE} <= {tuple(at(result.pixels, result, n / 2 + x, n + 5.5)) for x in np.arange(-4, 4, 0.1)}


def test_a_mask_may_be_painted_on_the_framed_result():
    result = made("bee.jpg", **FRAMED)
    mask, (x, y) = Image.new("L", result.size), np.add(result.box[:2], round(12 * result.code.pitch)).tolist()
    mask.paste(255, (x, y, x + 25, y + 25))
    erased = qrcore.make(PICTURES / "bee.jpg", URL, pixels=600, erase=mask, **FRAMED)
    rows, columns = np.nonzero((erased.pixels != result.pixels).any(2))
    assert abs(rows.mean() - y - 12) < 8 and abs(columns.mean() - x - 12) < 8


@pytest.mark.parametrize("options", [{}, FRAMED, {"paper": "ivory"}])
def test_a_file_in_one_ink_paints_no_paper_over_it(options, tmp_path):
    result = qrcore.make(Image.new("RGB", (400, 400), "white"), URL, **{"ink": "navy", "paper": "white"} | options)
    fills = re.findall(r'fill="(#\w+)"', result.save(tmp_path / "code.svg").path.read_text())
    assert set(fills[options.get("paper") == "ivory" :]) == {"#000080"}
    shown = poppler(result.save(tmp_path / "code.pdf").path, dpi=300)
    assert np.abs(shown[: result.size[1], : result.size[0]].astype(int) - result.pixels).mean() < 6


def test_a_grey_source_keeps_a_cream_paper(tmp_path):
    result = qrcore.make(Image.open(PICTURES / "cat.jpg").convert("L"), URL, ink="black", paper="#fffdf5")
    assert Image.open(result.save(tmp_path / "code.png").path).getpixel((result.box[0], 1)) == (255, 253, 245)


def test_contrast_is_blamed_only_if_it_is_low():
    candidate = made("logo.png", ink="black", paper="white").candidate
    pale = replace(candidate.code, palette=replace(candidate.code.palette, ink=(140, 140, 140)))
    assert "contrast" not in remedy(candidate) and "contrast" in remedy(replace(candidate, code=pale))


@pytest.mark.parametrize(
    "options",
    [{"seed": 3}, {"detail": 1}, {"dots": "star", "medium": "halftone"}, {"finder_ink": "navy", "finders": "woven"}],
)
def test_an_option_without_effect_gets_a_note(options):
    assert f"{next(iter(options))} has no effect" in made("cat.jpg", **options).notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quiet_zone": 0}, "quiet_zone"),
        ({"pixels": 100_000}, "pixels"),
        ({"pixels": 64}, r"Set pixels to \d+ or more"),
        ({"border": "round"}, "border"),
        ({"ink": "transparent"}, "Only paper"),
        ({"paper": "#fff8"}, "not opaque"),
        ({"paper": "transparent", "medium": "oil"}, "painted"),
        ({"paper": GRADIENT}, "paper cannot be"),
        ({"ink": "linear-gradient(navy, gold, black)", "paper": "white"}, "colour #ffd700 .* too little contrast"),
        ({"ink": "linear-gradient(black, white)"}, "too little contrast"),
        ({"ink": "linear-gradient(to right, navy, yellow)"}, "#000080 needs a light paper and #ffff00 a dark one"),
        ({"ink": "white", "finder_ink": "navy"}, "#000080 needs a light paper"),
        ({"compose": "cutout", "subject": Image.new("L", (64, 64))}, "subject mask is empty"),
        ({"ink": "linear-gradient(navy)"}, "2 to 32 colours"),
        ({"ink": "linear-gradient(navy 5px, black)"}, "percents"),
        ({"ink": "conic-gradient(navy, black)"}, "linear or radial"),
        ({"finder_ink": "gold"}, "finder_ink #ffd700 .* too little contrast"),
    ],
)
def test_a_bad_option_is_refused_with_its_remedy(options, message):
    with pytest.raises(qrcore.QrError, match=message):
        qrcore.make(PICTURES / "cat.jpg", URL, **{"pixels": 600} | options)


def test_a_gradient_cannot_be_a_spot_colour():
    with pytest.raises(qrcore.QrError, match="one flat ink"):
        made("bee.jpg", ink=GRADIENT).save(io.BytesIO(), format="pdf", spot="Gold")


def test_a_batch_takes_every_flag(tmp_path):
    table = tmp_path / "jobs.csv"
    table.write_text(f"text,output,caption\n{URL}/1,1.png,Table 1\n{URL}/2,2.png,Table 2\n")
    flags = [
        "--border",
        "framed",
        "--pixels",
        "500",
        "--quiet-zone",
        "4",
        "--paper",
        "transparent",
        "--finder-ink",
        "black",
        "--ink",
    ]
    ran = cli("make", PICTURES / "logo.png", "--csv", table, *flags, GRADIENT)
    assert ran.status == 0, ran.err
    for name in ("1.png", "2.png"):
        assert rgba(tmp_path / name)[0, 0, 3] == 0 and len(rgba(tmp_path / name)) == 500
