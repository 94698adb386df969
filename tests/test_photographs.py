"""How a photograph is drawn and framed: white, marks, finders, heads and kept areas."""

import cv2
import numpy as np
import pytest
from drawn import example
from ordinary import PICTURES
from PIL import Image

import qrcore
from host.samples import URL, photo
from qrcore.picture.masks import parts
from qrcore.render.scene import locked_modules
from qrcore.scanner.model.margins import inspect
from qrcore.subject import faces
from qrcore.subject.faces import face_mask, find_faces
from qrcore.symbol.frame import region

ASTRONAUT = example("astronaut.jpg")
VCARD = "BEGIN:VCARD\nVERSION:3.0\nFN:Eileen Collins\n" + "NOTE:Pilot and commander of the Shuttle\n" * 6 + "END:VCARD"


def made(picture, text=URL, **options):
    result = qrcore.make(Image.fromarray(picture), text, **options)
    return result, result.pixels[region(result.picture_box)]


def heads_of(picture):
    return face_mask(find_faces(picture), picture.shape[1::-1]) > 0


@pytest.mark.parametrize("paper", [None, "white"])
def test_a_white_ground_stays_white(paper):
    picture = np.random.default_rng(0).integers(250, 256, (500, 500, 1), np.uint8).repeat(3, 2)
    picture[200:, 120:380] = ASTRONAUT[:300, 100:360]
    result, after = made(picture, paper=paper)
    under = result.underlay[region(result.picture_box)]
    assert under[:195].min() >= 245 and under[:, :115].min() >= 245
    assert np.median(after[:195]) >= 250 and result.pixels[0, 0].min() >= 250


def test_marks_differ_in_size_and_do_not_touch():
    result, _ = made(photo("rocket.jpg", (990, 990)))
    marked = (np.abs(result.pixels.astype(int) - result.underlay).max(2) > 12)[region(result.box)]
    areas = parts(marked[9 * 30 : 22 * 30, 1:-1])[1][1:, -1] / 30**2
    assert len(areas) > 40 and areas.max() < 0.76 and len(np.unique(areas.round(1))) >= 3


def test_marks_pass_behind_the_subject():
    picture, subject = np.full((660, 660, 3), (170, 200, 230), np.uint8), np.zeros((660, 660), bool)
    subject[:, :324] = True  # Its edge runs a fifth of the way into a column of modules.
    picture[subject] = photo("cat.jpg", (660, 660))[subject]
    result, after = made(picture, subject=Image.fromarray(subject), compose="fill", free_space="none")
    marked = (after != result.underlay[region(result.picture_box)]).any(2)[180:480]
    assert marked[:, 326:330].any() and not marked[:, 320:323].any()


def test_the_three_finders_are_alike_in_two_opaque_colours():
    result, _ = made(photo("bee.jpg", (660, 660)))
    upright = np.rot90(result.pixels[region(result.box)], -result.code.symbol.turns)
    first, *others = upright[2:138, 2:138], upright[2:138, -138:-2], upright[-138:-2, 2:138]
    assert all(np.array_equal(first[8::20, 8::20], other[8::20, 8::20]) for other in others)
    palette = result.code.palette
    assert set(map(tuple, first[8::20, 8::20].reshape(-1, 3).tolist())) == {palette.ink, palette.paper}


@pytest.mark.parametrize("second_x", [480, 560, 640])
def test_both_heads_of_a_couple_stay_whole(second_x):
    picture = photo("dandelion.jpg", (900, 520))
    for x in (120, second_x):
        picture[60:360, x : x + 220] = ASTRONAUT[:300, 110:330]
    (_, after), heads = made(picture), heads_of(picture)
    assert parts(heads)[1].shape[0] == 3 and (after == picture).all(2)[heads].mean() > 0.99


@pytest.mark.parametrize("corner", [(0.14, 0.14), (0.85, 0.2)])
def test_a_kept_area_near_a_corner_is_kept(corner):
    picture = photo("coffee.jpg", (592, 592))
    keep = np.hypot(*(np.indices((592, 592)) / 592 - np.reshape(corner, (2, 1, 1)))) < 0.1
    result, after = made(picture, keep=Image.fromarray(keep))
    assert np.array_equal(after[keep], picture[keep]) and result.report.screen_score >= 0.9


def test_a_long_text_leaves_a_large_head_untouched():
    picture = cv2.resize(ASTRONAUT[10:270, 95:355], (700, 700))
    result, after = made(picture, VCARD)
    assert (after == picture).all(2)[heads_of(picture)].mean() > 0.99
    assert result.notes == (
        "The picture was made smaller than the code, to leave a head whole. Set compose to fill to undo that.",
    )


def test_a_repair_leaves_a_logo_and_its_white_ground_alone():
    original = qrcore.make(PICTURES / "logo.png", URL)
    damaged = cv2.resize(original.pixels, (620, 620), interpolation=cv2.INTER_AREA)
    damaged[480:570, 240:440] = damaged[60:150, 230:400] = 255
    repaired = qrcore.repair(Image.fromarray(damaged), URL).pixels
    logo = np.hypot(*(np.indices((620, 620)) - 310)) < 110
    assert not np.array_equal(repaired, damaged) and np.array_equal(repaired[logo], damaged[logo])
    assert np.median(repaired[(damaged == 255).all(2)]) == 255


@pytest.mark.parametrize("inverted", [False, True])
def test_a_rewritten_code_leaves_no_old_dot_on_a_plain_ground(inverted):
    old = qrcore.make(Image.new("RGB", (600, 600), "white"), "https://example.com/old", free_space="none", version=3)
    dots = np.maximum(old.pixels, 165)
    repaired = qrcore.repair(Image.fromarray(255 - dots if inverted else dots), URL)
    symbol, square = repaired.code.symbol, repaired.pixels[region(repaired.box)]
    at = ((np.arange(symbol.size) + 0.5) * repaired.code.pitch).astype(int)
    strayed = np.abs(square[at][:, at, 1].astype(int) - (0 if inverted else 255)) > 30
    assert strayed[~symbol.modules & ~symbol.solid].mean() < 0.02
    assert repaired.report.screen_score >= 0.9


def test_a_kept_area_that_spends_the_error_correction_leaves_no_other_module_wrong():
    keep = np.hypot(*(np.indices((592, 592)) / 592 - 0.5)) < 0.22
    result, _ = made(photo("bee.jpg", (592, 592)), keep=Image.fromarray(keep))
    lock = result.code.lock
    elsewhere = ~lock.given_up & ~locked_modules(lock.area, result.code.symbol.size)
    assert inspect(result.pixels, result.code).margins[elsewhere].min() > 0
    assert result.report.screen_score >= 0.93


def test_a_picture_is_searched_for_faces_once_for_many_texts(monkeypatch):
    picture, searched, detect = np.ascontiguousarray(ASTRONAUT[1:]), [], faces._detect
    monkeypatch.setattr(faces, "_detect", lambda *arguments: searched.append(1) or detect(*arguments))
    first, _ = made(picture)
    count = len(searched)
    again, other = made(picture)[0], made(picture, URL + "/other")[0]
    assert len(searched) == count > 0
    assert np.array_equal(again.pixels, first.pixels) and other.code.lock is not None


def test_a_white_corner_does_not_hold_the_tone_of_the_whole_picture():
    picture = np.linspace((90, 105, 120), (170, 185, 200), 594).astype(np.uint8)[:, None].repeat(594, 1)
    picture[420:, 200:400] = 255
    result, _ = made(picture, compose="fill")
    under = result.underlay[region(result.picture_box)].astype(int)
    assert under[430:, 210:390].min() >= 250 and np.abs(under - picture)[:250].mean() > 5
    assert result.report.screen_score >= 0.95
