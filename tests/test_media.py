"""The media that redraw a picture: woodcut, engraving, halftone, oil and mosaic."""

import io
from functools import cache
from xml.etree import ElementTree

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
import torch
from PIL import Image, ImageOps

import qrcore
from host.samples import URL, photo, texts
from qrcore import QrError
from qrcore.export.lines import thinnest_line
from qrcore.options.making import MEDIUM
from qrcore.render.media import MEDIA
from qrcore.render.media.exposure import expose
from qrcore.render.media.medium import Motif
from qrcore.render.media.sheet import Sheet
from qrcore.render.media.tracing import trace
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.decode.decoders import zbar, zxing
from qrcore.subject.faces import find_faces
from qrcore.symbol.code import Palette
from qrcore.symbol.frame import region

PRINTED = ("woodcut", "engraving", "halftone")
REDRAWING = (*PRINTED, "oil", "mosaic")
SIDE = 544


@cache
def made(medium, name="coffee.jpg", size=(SIDE, SIDE), **options):
    return qrcore.make(Image.fromarray(photo(name, size)), URL, medium=medium, **options)


def blurred(pixels):
    return cv2.GaussianBlur(cv2.resize(to_grey(pixels), (264, 264), interpolation=cv2.INTER_AREA), (0, 0), 8).ravel()


def sheet_of(pixels, subject=None):
    return Sheet.of_square(pixels, Motif(Palette(), np.zeros((8, 8), np.float32), subject=subject), 10)


def test_every_medium_that_can_be_chosen_is_in_the_table():
    assert MEDIUM.choices == ("photo", *(name for name, medium in MEDIA.items() if medium.redraws))


@pytest.mark.parametrize("medium", REDRAWING)
def test_a_medium_scans_and_keeps_the_pictures_light_and_hues(medium):
    result, picture = made(medium), photo("coffee.jpg", (SIDE, SIDE))
    square = result.pixels[region(result.box)]
    assert result.report.ok and result.report.screen_score >= 0.88
    assert np.corrcoef(blurred(square), blurred(picture))[0, 1] > 0.6
    red, _, blue = square.mean((0, 1))
    assert red > blue + 25 and np.abs(square.astype(int) - picture).mean() > 25


@pytest.mark.parametrize("medium", PRINTED)
def test_in_one_ink_vector_files_hold_closed_paths_of_that_ink_alone(medium):
    result, svg, pdf = made(medium, size=(700, SIDE), ink="black", caption="Menu"), io.BytesIO(), io.BytesIO()
    result.save(svg, format="svg")
    result.save(pdf, "100mm", format="pdf")
    elements = list(ElementTree.fromstring(svg.getvalue()))
    assert {(one.tag.rpartition("}")[2], one.get("fill")) for one in elements} == {("path", "#000000")}
    assert all(one.get("d").upper().count("M") == one.get("d").upper().count("Z") for one in elements)
    assert {one.type for one in pdfium.PdfDocument(pdf.getvalue())[0].get_objects()} == {pdfium.raw.FPDF_PAGEOBJ_PATH}


def test_one_ink_saves_with_one_bit_and_print_advice_gives_its_thinnest_line(tmp_path):
    result = made("woodcut", size=(700, SIDE), ink="black", caption="Menu")
    saved = result.save(tmp_path / "a.tif", "60mm", bits=1)
    assert Image.open(saved.path).mode == "1" and texts(saved.pixels) == [URL]
    assert 0.03 < saved.advice.thinnest_line_mm < 0.4 and "thinnest line" in saved.advice.summary


def test_the_thinnest_line_is_measured_only_in_one_ink():
    bars = np.tile(np.repeat(np.uint8([0, 255, 0, 255]), (6, 30, 20, 30)), (600, 7))
    assert 20 * thinnest_line(bars, 20) == pytest.approx(6, abs=0.5)
    assert thinnest_line(to_grey(photo("coffee.jpg")), 20) is None


@pytest.mark.parametrize("medium", ["woodcut", "oil"])
def test_a_print_is_the_same_take_drawn_sharp_at_its_size(medium, tmp_path):
    result = made(medium)
    saved = result.save(tmp_path / "a.png", "150mm")
    assert saved.dpi >= 300 and not saved.notes
    assert (
        np.abs(cv2.resize(saved.pixels, result.size, interpolation=cv2.INTER_AREA) - result.pixels.astype(int)).mean()
        < 7
    )
    enlarged = cv2.resize(result.pixels, saved.pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    sharp, soft = (cv2.Laplacian(to_grey(one), cv2.CV_32F).std() for one in (saved.pixels, enlarged))
    assert sharp > 1.5 * soft


def test_specks_are_left_out_and_a_disc_is_traced_round():
    sheet = sheet_of(np.zeros((40, 40, 3), np.uint8))
    disc, speck = (radius - np.hypot(sheet.x - x, sheet.y - 10.05) for x, radius in ((10, 3), (20.05, 0.04)))
    [contour] = trace(sheet, np.maximum(disc, speck))
    middles = np.array([1, 3, 3, 1]) / 8 @ contour
    assert speck.max() > 0 and np.abs(np.linalg.norm(middles - (10, 10.05), axis=1) - 3).max() < 0.01
    assert np.array_equal(contour[:, 3], np.roll(contour[:, 0], -1, 0))


def test_a_red_subject_on_a_grey_of_its_own_luma_stands_out_with_an_outline():
    picture = np.full((330, 330, 3), 104, np.uint8)
    cv2.circle(picture, (165, 165), 80, (230, 50, 50), -1)
    assert np.ptp(to_grey(picture)) <= 1
    exposure = expose(sheet_of(picture, np.float32(picture[..., 0] > 200)))
    assert abs(exposure.tone[165, 165] - exposure.tone[20, 20]) > 0.2
    assert exposure.lines[165, 243:248].max() > 0.9 and exposure.lines[165, :60].max() == 0
    result = qrcore.make(Image.fromarray(picture), URL, medium="woodcut", ink="black", compose="fill")
    grey = cv2.resize(to_grey(result.pixels[region(result.box)]), (330, 330), interpolation=cv2.INTER_AREA)
    distance = np.hypot(*np.indices(grey.shape) - 165)
    assert abs(grey[(distance > 55) & (distance < 76)].mean() - grey[(distance > 83) & (distance < 90)].mean()) > 60


@pytest.mark.parametrize("medium", ["woodcut", "oil"])
def test_a_face_looks_the_same_whatever_the_text(medium):
    picture = Image.fromarray(photo("astronaut.jpg", (SIDE, SIDE)))
    one, other = (qrcore.make(picture, text, medium=medium, version=4) for text in (URL, "https://example.org/other"))
    change = np.abs(np.subtract(*(np.float32(blurred(result.pixels[region(result.box)])) for result in (one, other))))
    face = cv2.erode(cv2.resize(np.uint8(one.code.faces), (264, 264)), np.ones((21, 21))).ravel() > 0
    assert change[face].mean() < 0.4 * change[~face].mean()


@pytest.mark.parametrize("medium", ["woodcut", "oil"])
def test_a_face_beside_the_code_is_drawn_as_finely_as_one_under_it(medium):
    portrait, ground = photo("astronaut.jpg", (SIDE, SIDE)), photo(size=(SIDE, SIDE))

    def likeness(*panels):
        """The correlation of the face's fine detail with the source's, and whether the code lies on the face."""
        source = np.hstack(panels)
        result = qrcore.make(Image.fromarray(source), URL, medium=medium, compose="fill")
        drawn = cv2.resize(result.pixels[region(result.picture_box)], source.shape[1::-1], interpolation=cv2.INTER_AREA)
        face = find_faces(source)[0].mask(source.shape[1::-1], "features") > 0
        greys = (np.float32(to_grey(pixels)) for pixels in (source, drawn))
        details = [(cv2.GaussianBlur(grey, (0, 0), 2) - cv2.GaussianBlur(grey, (0, 0), 6))[face] for grey in greys]
        return np.corrcoef(*details)[0, 1], result.code.faces is not None

    (beside, is_covered), (under, _) = likeness(portrait, ground, ground), likeness(ground, portrait, ground)
    assert not is_covered and beside > under - 0.05


@pytest.mark.parametrize("medium", ["halftone", "mosaic"])
def test_the_codes_texture_runs_on_past_its_square(medium):
    wall = np.linspace(90, 170, 3 * SIDE, dtype=np.uint8)[None].repeat(SIDE, 0)
    result = qrcore.make(Image.fromarray(wall), URL, medium=medium)
    (left, top, _, _), pitch, grey = result.box, round(result.code.pitch), np.float32(to_grey(result.pixels))
    mottle = cv2.GaussianBlur(grey, (0, 0), pitch / 2) - cv2.GaussianBlur(grey, (0, 0), 2 * pitch)
    between_finders = mottle[top + 11 * pitch : top + 22 * pitch]
    far, near, inside = (between_finders[:, left + at * pitch :][:, : 3 * pitch].std() for at in (-20, -3, 0))
    assert far < 0.5 * inside < near


@pytest.mark.parametrize("medium", ["woodcut", "mosaic"])
def test_thin_lettering_stays_legible_in_a_medium(medium):
    page = cv2.circle(np.full((600, 600, 3), 255, np.uint8), (300, 220), 110, (230, 90, 20), -1)
    cv2.putText(page, "harbour cafe", (120, 420), cv2.FONT_HERSHEY_SIMPLEX, 1.8, (0, 0, 0), 3, cv2.LINE_AA)
    result = qrcore.make(Image.fromarray(page), URL, medium=medium)
    left, top, right, bottom = result.picture_box
    drawn = result.image.crop((left, top, right, bottom)).resize((600, 600), Image.Resampling.BOX)
    words = [to_grey(np.asarray(one))[385:420, 120:460].ravel() for one in (page, drawn)]
    assert np.corrcoef(*words)[0, 1] > 0.75


@pytest.mark.parametrize("medium", REDRAWING)
def test_the_coarsest_detail_scans_on_a_logo(medium):
    assert texts(made(medium, "logo.png", detail=0).pixels) == [URL]


def test_a_cut_out_with_a_face_is_redrawn():
    portrait = Image.fromarray(photo("astronaut.jpg", (SIDE, SIDE))).crop((120, 0, 370, 330)).convert("RGBA")
    result = qrcore.make(ImageOps.expand(portrait, 80, (0, 0, 0, 0)), URL, medium="woodcut")
    assert result.code.faces is not None and result.code.subject is not None and texts(result.pixels) == [URL]


@pytest.mark.parametrize("medium", ["oil", "mosaic"])
def test_clean_copies_of_a_painted_logo_scan_at_most_sizes(medium):
    grey = to_grey(qrcore.make(Image.fromarray(photo("logo.png", (SIDE, SIDE))), URL, medium=medium).pixels)
    copies = [cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA) for side in range(300, 1000, 70)]
    for decoder in (zxing, zbar):
        assert sum(read.text == URL for copy in copies for read in decoder(copy)) >= 8


def test_a_seed_repeats_its_take_in_any_mode_of_the_host_and_detail_makes_it_finer():
    def outlines(result):
        return sum(len(shape.contours) for shape in result.shapes)

    torch.set_default_dtype(torch.float64)
    try:
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
            again = [made.__wrapped__(medium) for medium in ("woodcut", "halftone", "oil")]
    finally:
        torch.set_default_dtype(torch.float32)
    assert all(np.array_equal(one.pixels, made(one.code.medium).pixels) for one in again)
    assert not np.array_equal(made("woodcut", seed=1).pixels, made("woodcut").pixels)
    assert outlines(made("woodcut", ink="black", detail=1)) > 1.4 * outlines(made("woodcut", ink="black", detail=0))
    for medium in ("engraving", "halftone"):  # Their ground must keep in step with the modules.
        assert outlines(made(medium, ink="black", detail=1)) > outlines(made(medium, ink="black", detail=0))


@pytest.mark.parametrize("medium", ["engraving", "oil"])
def test_a_poster_is_redrawn_only_under_its_code(medium):
    poster = photo("bridge.jpg", (900, 1100))
    result = qrcore.make(Image.fromarray(poster), URL, medium=medium, placement=qrcore.Placement(0.5, 1, 1))
    changed = (result.pixels != poster).any(2)
    assert changed[region(result.box)].mean() > 0.95
    changed[region(result.code.reach)] = False
    assert not changed.any()


@pytest.mark.parametrize("medium", ["woodcut", "mosaic"])
def test_a_kept_area_stays_exact_within_a_medium(medium):
    picture, keep = photo("coffee.jpg", (SIDE, SIDE)), np.hypot(*np.indices((SIDE, SIDE)) - SIDE / 2) < 70
    result = qrcore.make(Image.fromarray(picture), URL, medium=medium, keep=Image.fromarray(keep))
    assert np.array_equal(result.pixels[region(result.box)][keep], picture[keep]) and result.report.ok
    assert bool(result.shapes) == (medium in PRINTED)


def test_a_painting_with_a_kept_area_is_painted_again_for_print(tmp_path):
    picture, keep = photo("coffee.jpg", (SIDE, SIDE)), np.hypot(*np.indices((SIDE, SIDE)) - SIDE / 2) < 70
    result = qrcore.make(Image.fromarray(picture), URL, medium="oil", keep=Image.fromarray(keep))
    saved = result.save(tmp_path / "a.png", "150mm")
    small = cv2.resize(saved.pixels, result.size, interpolation=cv2.INTER_AREA)
    assert saved.dpi >= 300 and "looks soft" in " ".join(saved.notes)
    assert np.abs(small[region(result.box)][keep] - picture[keep].astype(int)).mean() < 3


def test_a_note_says_why_only_the_code_was_redrawn():
    assert "times as long as it is wide" in " ".join(made("woodcut", size=(7 * 300, 300)).notes)


def test_light_ink_on_dark_paper_keeps_the_picture_positive():
    result = made("woodcut", ink="gold", paper="black")
    assert result.report.inverted and tuple(result.pixels[2, 2]) == (0, 0, 0)
    assert (
        np.corrcoef(blurred(result.pixels[region(result.box)]), blurred(photo("coffee.jpg", (SIDE, SIDE))))[0, 1] > 0.4
    )


@pytest.mark.parametrize(
    ("medium", "colour"), [("woodcut", "white"), ("halftone", "black"), ("mosaic", "grey"), ("oil", "black")]
)
def test_a_tiny_picture_of_one_colour_scans(medium, colour):
    assert qrcore.make(Image.new("RGB", (32, 32), colour), URL, medium=medium).report.ok


@pytest.mark.parametrize("medium", ["woodcut", "oil"])
def test_strokes_stay_put_unless_the_picture_moves(medium, tmp_path):
    frames = [photo("bridge.jpg", (SIDE, SIDE)).copy() for _ in range(3)]
    for index, frame in enumerate(frames):
        cv2.circle(frame, (180 + 90 * index, 270), 35, (40, 230, 40), -1)
    first, *rest = map(Image.fromarray, frames)
    first.save(tmp_path / "a.png", save_all=True, append_images=rest, duration=100)
    result = qrcore.make(tmp_path / "a.png", URL, medium=medium)
    squares = [frame[region(result.box)].astype(int) for frame in result.animation.frames]
    for index, square in enumerate(squares):
        assert np.array_equal(square[:225], squares[0][:225]) and np.array_equal(square[315:], squares[0][315:])
        red, green, _ = square[255:285, 165 + 90 * index : 195 + 90 * index].mean((0, 1))
        assert green > red + 30


def test_a_print_in_colour_has_pale_ink_on_a_light_ground_until_the_robustness_is_high():
    def ink_luma(robustness):
        result = qrcore.make(Image.new("RGB", (SIDE, SIDE), "#b0d8ff"), URL, robustness, medium="engraving")
        return np.quantile(to_grey(result.pixels)[SIDE // 3 : -SIDE // 3, SIDE // 3 : -SIDE // 3], 0.02) / 255

    assert ink_luma(0.5) > 0.25 > ink_luma(1)


def test_an_exposure_is_shared_only_by_the_same_picture_and_masks():
    pixels, disc = photo(size=(330, 330)), cv2.circle(np.zeros((64, 64), np.float32), (32, 32), 20, 1, -1)
    first = expose(sheet_of(pixels))
    assert expose(sheet_of(pixels.copy())) is first
    assert not np.array_equal(expose(sheet_of(pixels, disc)).inside, first.inside)


def test_wus_method_is_refused_in_another_medium():
    with pytest.raises(QrError, match="Set medium to photo"):
        made("oil", method="wu")
