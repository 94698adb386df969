"""What is left untouched: faces, logos and the user's own mask."""

import re

import numpy as np
import pytest
from drawn import example
from PIL import Image

import qrcore
from host.samples import URL, photo
from qrcore import QrError
from qrcore.subject.faces import find_faces
from qrcore.symbol.frame import region

SIDE = 480
LONG_LINK = "https://example.org/menu/autumn?table=12&lang=en&src=poster7"


def disc(share, x=0.5, y=0.5):
    rows, columns = np.indices((SIDE, SIDE)) / SIDE
    return np.hypot(columns - x, rows - y) < np.sqrt(share / np.pi)


def made(picture, text=URL, **options):
    result = qrcore.make(Image.fromarray(picture), text, **options)
    return result, result.pixels[region(result.code.frame.picture)]


def portrait(zoom):
    """The astronaut, cropped about her face."""
    half = 256 // zoom
    crop = Image.fromarray(example("astronaut.jpg")).crop(
        (max(222 - half, 0), 0, max(222 - half, 0) + 2 * half, 2 * half)
    )
    return np.array(crop.resize((SIDE, SIDE), Image.LANCZOS))


@pytest.mark.parametrize(("zoom", "dots"), [(1, "auto"), (1.7, "auto"), (1.7, "liquid")])
def test_a_face_moves_by_at_most_six_levels(zoom, dots):
    picture = portrait(zoom)
    result, after = made(picture, dots=dots)
    [face] = find_faces(picture)
    moved = after.astype(float) - picture
    box = region(tuple((np.array(face.box) * SIDE).round().astype(int)))
    assert np.sqrt(np.mean(moved[box] ** 2)) <= 6
    assert np.abs(moved[face.mask((SIDE, SIDE), "features") > 0]).max() == 0
    assert result.report.screen_score >= 0.85


def test_of_a_face_that_fills_the_picture_the_eyes_nose_and_mouth_are_kept():
    picture = np.array(
        Image.fromarray(example("astronaut.jpg")).crop((150, 45, 295, 190)).resize((SIDE, SIDE), Image.LANCZOS)
    )
    result, after = made(picture, dots="round", compose="fill")
    [face] = find_faces(picture)
    for x, y in (np.array(face.landmarks) * SIDE).astype(int):
        assert np.array_equal(after[y - 8 : y + 8, x - 8 : x + 8], picture[y - 8 : y + 8, x - 8 : x + 8])
    assert "face is too large" in result.notes[-1]


@pytest.mark.parametrize("options", [{}, {"dots": "square"}, {"finders": "woven"}, {"contrast": 1.5}, {"ink": "navy"}])
def test_no_pixel_changes_under_a_keep_mask(options):
    picture, keep = photo("coffee.jpg", (SIDE, SIDE)), disc(0.15)
    result, after = made(picture, keep=Image.fromarray(keep), **options)
    assert np.array_equal(after[keep], picture[keep]) and result.report.screen_score >= 0.8


def test_a_keep_mask_may_cut_the_border_of_a_poster():
    poster, keep = photo("citrus.jpg", (900, 600)), np.zeros((600, 900), bool)
    keep[280:320, 200:310] = True
    _, after = made(poster, keep=Image.fromarray(keep), placement=qrcore.Placement(0.6))
    assert np.array_equal(after[keep], poster[keep])


def test_too_large_a_mask_is_refused_with_a_size_that_works():
    picture = photo("cat.jpg", (SIDE, SIDE))
    with pytest.raises(QrError, match=r"about \d+% smaller") as refusal:
        made(picture, keep=Image.fromarray(disc(0.45)))
    smaller = int(re.search(r"(\d+)% smaller", str(refusal.value))[1]) / 100
    assert made(picture, keep=Image.fromarray(disc(0.45 * (1 - smaller))))[0].report.ok
