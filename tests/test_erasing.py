"""Erasing: the code is taken out under a mask, and nothing else moves."""

import io
import re
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from drawn import logo
from ordinary import PICTURES, cli, saved
from PIL import Image, ImageDraw

import qrcore
from host.samples import URL, photo, texts
from qrcore.export.splicing import spliced
from qrcore.options.export import Caption
from qrcore.picture.canvas import fit
from qrcore.picture.masks import grown
from qrcore.picture.resize import resize
from qrcore.render.outlines import Shape, polygon, rectangle, square
from qrcore.render.raster import View, coverage
from qrcore.symbol.frame import region


def dab(result, column, row, radius=0.3, scale=1):
    """A mask of the result, with a disc around the centre of a module."""
    (left, top, _, _), pitch = result.box, result.code.pitch
    centre, mask = np.array([left, top]) + (np.array([column, row]) + 0.5) * pitch, Image.new("L", result.size)
    ImageDraw.Draw(mask).ellipse((*(centre - radius * pitch), *(centre + radius * pitch)), 255)
    return mask.resize([round(scale * side) for side in mask.size])


def a_mark(result):
    """The column and the row of one of the result's marks."""
    contours = max(result.shapes, key=lambda shape: len(shape.contours)).contours
    return contours[len(contours) // 2][:, 0].mean(0).astype(int)


def reach(before, after, mask):
    """How far from the mask the farthest changed pixel is, in modules."""
    distance = cv2.distanceTransform((np.array(mask.resize(before.size)) < 128).view(np.uint8), cv2.DIST_L2, 5)
    changed = np.any([(old != new).any(2) for old, new in zip(before.frames, after.frames, strict=True)], 0)
    return distance[changed].max() / before.code.pitch


@pytest.mark.parametrize("options", [{}, {"dots": "liquid"}, {"caption": "Menu"}, {"ink": "white", "paper": "navy"}])
def test_one_mark_goes_and_nothing_else_moves(options):
    picture = Image.fromarray(logo())
    before = qrcore.make(picture, URL, **options)
    mask = dab(before, *a_mark(before), scale=0.5) if "dots" not in options else dab(before, 12, 4, 1.5)
    after = qrcore.make(picture, URL, erase=mask, **options)
    assert reach(before, after, mask) <= 1 and texts(after.image) == [URL] and after.has_outlines
    assert len(np.unique(after.pixels[np.array(mask.resize(before.size)) > 200], axis=0)) == 1
    assert any("of the error correction is left" in note for note in after.notes)


def test_a_mark_that_is_touched_goes_whole_and_the_rest_stay_vector():
    before = qrcore.make(Image.fromarray(logo()), URL)
    mask = dab(before, *a_mark(before), 0.1)
    after = before.with_erased(np.array(mask) / 255)
    counts = [sum(len(shape.contours) for shape in one.shapes) for one in (before, after)]
    assert counts[0] - counts[1] == 1
    module = np.array(dab(before, *a_mark(before), 0.45)) > 0
    assert (after.pixels[module] == 255).all()
    assert (after.save(io.BytesIO(), format="svg").code.symbol.modules == before.code.symbol.modules).all()


def test_a_photograph_is_put_back_exactly():
    pixels = photo()
    before = qrcore.make(Image.fromarray(pixels), URL)
    mask = dab(before, 16, 16, 2)
    after, inside = before.with_erased(np.array(mask) / 255), np.array(mask) > 0
    assert np.array_equal(after.pixels[inside], fit(pixels, after.code.frame)[inside])
    assert reach(before, after, mask) <= 1


@cache
def erased_in(**options):
    """A result, a mask on it, and the result with that erased."""
    before = qrcore.make(Image.fromarray(photo()), URL, **options)
    mask = dab(before, 16, 12, 1.5)
    return before, mask, before.with_erased(np.array(mask) / 255)


@pytest.mark.parametrize("medium", ["woodcut", "engraving", "halftone"])
def test_a_print_stays_closed_paths_in_its_one_ink(medium, tmp_path):
    before, mask, after = erased_in(medium=medium, ink="black")
    assert reach(before, after, mask) <= 1 and [shape.colour for shape in after.shapes] == [(0, 0, 0)]
    assert all(np.allclose(one[:, 3], np.roll(one[:, 0], -1, 0)) for one in after.shapes[0].contours)
    assert "<image" not in after.save(tmp_path / "code.svg").path.read_text()
    assert b"Gold" in after.save(tmp_path / "code.pdf", spot="Gold").path.read_bytes()
    assert Image.open(after.save(tmp_path / "code.png", bits=1).path).mode == "1"


def test_transparent_paper_keeps_its_alpha_beyond_the_mask():
    before, mask, after = erased_in(medium="woodcut", ink="black", paper="transparent")
    old, new = (replace(one, pixels=np.array(one.image)) for one in (before, after))
    assert reach(old, new, mask) <= 1


@pytest.mark.parametrize("options", [{"medium": "oil"}, {"medium": "woodcut"}, {"medium": "woodcut", "ink": "black"}])
def test_the_erasure_holds_when_a_medium_is_drawn_again_for_print(options):
    before, mask, after = erased_in(**options)
    old, new = (one.with_caption(Caption("Menu")).save(io.BytesIO(), "100mm", format="png") for one in (before, after))
    assert new.code.pitch > after.code.pitch
    old, new = (resize(one.pixels[region(one.code.frame.box)], (after.code.frame.side,) * 2) for one in (old, new))
    inside = np.array(mask)[region(after.box)] > 0
    errors = [cv2.absdiff(one, after.pixels[region(after.box)])[inside].mean() for one in (old, new)]
    assert errors[1] < errors[0] / 2
    assert np.array_equal(*(one[~grown(inside, after.code.pitch)] for one in (old, new)))


def test_splicing_gives_the_old_shape_outside_the_window_and_the_new_inside():
    view, random = View((400, 400), (0, 0), 40), np.random.default_rng(0)
    window = [rectangle(*box)[:, 0] for box in ((1, 1, 7, 7), (3, 3, 5, 5), (8, 8, 8.5, 8.5))]
    inside = coverage([Shape(tuple(map(polygon, window)), (0, 0, 0))], view) > 127
    for _ in range(20):
        # Whole coordinates put edges on the window's own, and the first contour is in both shapes.
        contours = [square(*random.choice([(1, 0), (2, 0), (2, 2)])) + random.integers(2, 9, 2) for _ in range(7)]
        old, new = (Shape((contours[0], *own), (0, 0, 0)) for own in (contours[1:4], contours[4:]))
        wanted = np.where(inside, coverage([new], view), coverage([old], view))
        assert cv2.absdiff(coverage(spliced([old], [new], window), view), wanted).max() < 160


def test_every_frame_is_erased():
    first, *rest = (Image.fromarray(photo(size=(272, 256))[:, left : left + 256]) for left in (0, 8, 16))
    first.save(file := io.BytesIO(), "WEBP", save_all=True, append_images=rest, lossless=True)
    before = qrcore.make(file, URL)
    mask = dab(before, 16, 16, 1.5)
    after = qrcore.make(file, URL, erase=mask)
    assert reach(before, after, mask) <= 1 and after.animation.durations == before.animation.durations
    assert not any(map(np.array_equal, before.frames, after.frames))


@pytest.mark.parametrize("medium", ["woodcut", "oil"])
def test_an_erased_area_stays_still_while_something_else_moves(medium):
    first, second = (Image.fromarray(photo(size=(256, 256))) for _ in range(2))
    for frame, left in ((first, 190), (second, 215)):
        ImageDraw.Draw(frame).ellipse((left, 200, left + 24, 224), "red")
    first.save(file := io.BytesIO(), "WEBP", save_all=True, append_images=[second], lossless=True)
    before = qrcore.make(file, URL, medium=medium)
    mask = np.array(dab(before, 12, 12, 1.5)) > 0
    after, near = before.with_erased(mask.astype(np.float32)), grown(mask, before.code.pitch)
    assert not np.array_equal(before.pixels[mask], after.pixels[mask])
    assert np.array_equal(*(frame[near] for frame in after.frames)) and not np.array_equal(*after.frames)


@pytest.mark.parametrize("added", [{"bleed": "3mm"}, {"crop_marks": True}])
def test_a_mask_that_may_include_bleed_is_refused_and_its_remedy_works(added, tmp_path):
    before, mask, after = erased_in(medium="woodcut", ink="black")
    size = Image.open(before.save(tmp_path / "a.png", "100mm", bleed="3mm").path).size
    moved = before.with_erased(np.array(mask.resize(size)) / 255)
    assert "must not include any bleed" in moved.notes[-1]
    with pytest.raises(qrcore.QrError, match="saved without bleed"):
        moved.save(tmp_path / "b.pdf", "100mm", **added)
    size = Image.open(before.save(tmp_path / "a.png", "100mm").path).size
    right = before.with_erased(np.array(mask.resize(size, Image.Resampling.NEAREST)) / 255)
    assert size != before.size and np.array_equal(right.pixels, after.pixels)
    assert right.save(tmp_path / "b.pdf", "100mm", **added).advice.ok


def test_a_mask_of_another_shape_is_refused():
    before = qrcore.make(Image.fromarray(photo(size=(600, 400))), URL)
    with pytest.raises(qrcore.QrError, match="not the result's shape"):
        before.with_erased(np.pad(np.array(dab(before, 16, 16, 1)), 30) / 255)


@pytest.mark.parametrize("text", [None, "Menu"])
def test_a_mask_may_include_a_frame_that_is_added_later(text):
    before, _, after = erased_in(medium="woodcut", ink="black")
    mask = dab(before.with_caption(Caption(text, border="framed")), 16, 12, 1.5)
    assert np.array_equal(before.with_erased(np.array(mask) / 255).pixels, after.pixels)


def test_erasing_keeps_the_notes_and_names_a_loss_only_if_there_is_one():
    before = erased_in(medium="woodcut", ink="black", paper="transparent")[0]
    slight, large = (before.with_erased(np.array(dab(before, *at)) / 255) for at in ((16, -2, 0.2), (20, 20, 2.5)))
    assert slight.notes[:-1] == before.notes and slight.notes[-1].endswith("of the error correction is left.")
    left, was = map(int, re.findall(r"\d+", large.notes[-1]))
    assert left < was


def test_an_empty_mask_changes_nothing():
    picture = Image.fromarray(logo())
    erased = qrcore.make(picture, URL, erase=Image.new("L", (64, 64)))
    assert np.array_equal(erased.pixels, qrcore.make(picture, URL).pixels)


def test_an_erasure_that_would_not_scan_is_refused_and_its_mask_is_never_overwritten(tmp_path):
    before, mask = qrcore.make(PICTURES / "logo.png", URL), tmp_path / "mask.png"
    saved(dab(before, 18, 18, 14), mask)
    words = ("make", PICTURES / "logo.png", URL, "--erase", mask, "-o")
    assert "would not scan after this erasure" in cli(*words, tmp_path / "out.png").err
    assert not (tmp_path / "out.png").exists()
    assert "overwrite" in cli(*words, mask).err
