"""Telling flat artwork from photographs, and finding its mark."""

import cv2
import numpy as np
import pytest
from drawn import BLACK, NAVY, ORANGE, WHITE, example, lettered, logo, through_jpeg

from qrcore.subject.artwork import flat_artwork

SCHEMES = [(WHITE, NAVY, ORANGE), (ORANGE, NAVY, WHITE), (BLACK, ORANGE, WHITE), ((255, 248, 231), WHITE, NAVY)]


@pytest.mark.parametrize("side", [200, 600, 3000])
@pytest.mark.parametrize("colours", SCHEMES)
def test_a_logo_gives_its_exact_colours_by_share(colours, side):
    artwork = flat_artwork(logo(*colours, side))
    assert (artwork.palette, artwork.ground) == (colours, colours[0])
    assert artwork.shares == pytest.approx((0.9, 0.08, 0.016), abs=0.02)


@pytest.mark.parametrize("quality", [60, 90])
@pytest.mark.parametrize("colours", SCHEMES)
def test_jpeg_noise_changes_neither_the_colours_nor_the_mark(colours, quality):
    clean = logo(*colours)
    noisy = through_jpeg(clean, quality)
    artwork = flat_artwork(noisy)
    assert np.abs(np.subtract(artwork.palette[:3], colours)).max() <= 5
    assert np.mean(artwork.mark(noisy) != flat_artwork(clean).mark(clean)) < 0.025


@pytest.mark.parametrize("colours", SCHEMES)
def test_a_small_jpeg_logo_is_flat(colours):
    assert flat_artwork(through_jpeg(logo(*colours, 256), 80)) is not None


def test_the_ground_is_the_colour_at_the_edge_even_if_the_mark_is_larger():
    badge = cv2.circle(np.full((500, 500, 3), 255, np.uint8), (250, 250), 240, NAVY, -1, cv2.LINE_AA)
    artwork = flat_artwork(badge)
    assert (artwork.palette, artwork.ground) == ((NAVY, WHITE), WHITE)


def test_line_art_and_thin_lettering_are_flat():
    assert flat_artwork(example("owl.png")).palette == (WHITE, BLACK)
    words, _ = lettered(np.full((600, 600, 3), 255, np.uint8), [("Boden & Co", 300, 300, 70)], NAVY)
    assert flat_artwork(words).palette == (WHITE, NAVY)


@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (400, 400)])
@pytest.mark.parametrize("colour", [WHITE, BLACK, ORANGE])
def test_one_colour_is_flat_and_has_no_mark(colour, shape):
    pixels = np.full((*shape, 3), colour, np.uint8)
    artwork = flat_artwork(pixels)
    assert (artwork.palette, artwork.shares) == ((colour,), (1,))
    assert not artwork.mark(pixels).any()


@pytest.mark.parametrize(
    "name", ["astronaut.jpg", "cat.jpg", "rocket.jpg", "deep-field.jpg", "starry-night.jpg", "bridge.jpg", "poster.jpg"]
)
def test_photographs_and_paintings_are_not_flat(name):
    assert flat_artwork(example(name)) is None


@pytest.mark.parametrize("ground", [0, 255])
@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("name", ["coffee.jpg", "cat.jpg", "astronaut.jpg"])
def test_a_photograph_on_a_plain_ground_is_not_flat(name, grey, ground):
    pixels, photograph = np.full((600, 600, 3), ground, np.uint8), example(name, (240, 240))
    pixels[180:420, 180:420] = photograph[..., 1:2] if grey else photograph
    assert flat_artwork(pixels) is None


@pytest.mark.parametrize("ends", [(0, 255), (100, 130), (238, 255), (0, 25)])
@pytest.mark.parametrize("side", [200, 600])
def test_a_gradient_is_not_flat(ends, side):
    assert flat_artwork(np.tile(np.linspace(*ends, side).astype(np.uint8)[:, None, None], (1, side, 3))) is None


@pytest.mark.parametrize("stars", [80, 2000])
def test_stars_on_an_even_sky_are_not_flat(stars):
    sky, random = np.full((600, 600, 3), (5, 8, 20), np.uint8), np.random.default_rng(0)
    for x, y, radius, level in random.integers((0, 0, 0, 90), (600, 600, 3, 256), (stars, 4)).tolist():
        cv2.circle(sky, (x, y), radius, (level,) * 3, -1)
    assert flat_artwork(sky) is None


@pytest.mark.parametrize("side", [240, 600, 2001])
def test_the_mark_holds_every_pixel_that_is_not_ground_and_the_gaps_in_its_word(side):
    pixels = logo(side=side)
    mark, inked = flat_artwork(pixels).mark(pixels), (pixels != WHITE).any(2)
    assert (mark.shape, mark.dtype) == ((side, side), bool)
    assert mark[inked].all()
    assert mark[round(side * 0.665), round(side * 0.33) : round(side * 0.67)].all()
    above_the_word = slice(0, round(side * 0.54))
    assert mark[above_the_word].sum() < 1.01 * inked[above_the_word].sum()


def test_the_inside_of_a_frame_stays_ground():
    pixels = cv2.rectangle(np.full((400, 600, 3), 255, np.uint8), (8, 8), (591, 391), NAVY, 6)
    mark = flat_artwork(pixels).mark(pixels)
    assert not mark[30:-30, 30:-30].any()
    assert not mark[:3].any()
