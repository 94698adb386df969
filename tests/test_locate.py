"""Finding a code that decoders miss, at any angle, and recovering its text."""

import cv2
import numpy as np
import pytest
from faint import faint, symbol

from benchmarks.broken import DECOYS, ENCODERS, POSES, WAYS, break_into, decoy, posed, put
from host.samples import URL, photo, plain_code, texts
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.locate.search import find_codes
from qrcore.scanner.locate.soft_bits import has_round_finders
from qrcore.scanner.locate.view import front_view


def find(pixels, text=None):
    return find_codes(to_grey(pixels), text)


def without_finders(modules, noise=0.0):
    """The symbol with noise in place of its finders, and with that share of all its modules flipped."""
    rng, modules = np.random.default_rng(0), modules.copy()
    for corner in (modules[:8, :8], modules[:8, -8:], modules[-8:, :8]):
        corner[:] = np.where(rng.random((8, 8)) < 0.6, rng.random((8, 8)) < 0.5, corner)
    return modules ^ (rng.random(modules.shape) < noise)


@pytest.mark.parametrize(
    ("version", "turns", "box", "size"),
    [
        (1, 0, (13, 90, 170, 247), (300, 260)),
        (3, 1, (0, 0, 301, 301), (301, 301)),
        (7, 2, (100, 21, 433, 354), (480, 400)),
        (40, 3, (30, 11, 757, 738), (800, 760)),
        (2, 1, (1903, 411, 2150, 658), (2400, 3200)),
    ],
)
def test_a_faint_grid_is_found_to_a_fraction_of_a_module(version, turns, box, size):
    pixels = faint(np.rot90(symbol("a", version=version), turns), box, size)
    [code] = find(pixels)
    view = front_view(pixels, code.grid)
    assert (code.text, code.grid.version, view.turns, code.grid.is_upright) == ("a", version, turns, True)
    assert np.abs(np.r_[code.grid.corners.min(0), code.grid.corners.max(0)] - box).max() < 0.15 * code.grid.pitch


def test_most_faint_texts_are_recovered_and_none_is_wrong():
    right = 0
    for index in range(12):
        picture = photo(("cat.jpg", "rocket.jpg", "astronaut.jpg", "coffee.jpg")[index % 4], (400, 400))
        broken = break_into(picture, list(ENCODERS)[index // 3], WAYS[index % 6], np.random.default_rng(index))
        [code] = find(broken.pixels)
        assert code.text in (None, broken.text)
        right += code.proven
    assert right >= 10


@pytest.mark.parametrize("pose", POSES)
def test_a_faint_code_is_found_in_any_pose(pose):
    pixels = posed(faint(opacity=0.2), pose)
    [code] = find(pixels)
    assert texts(pixels) == []
    assert (code.text, code.proven) == (URL, True)
    assert (code.grid.mirrored, code.grid.inverted) == ("mirrored" in pose, "inverted" in pose)
    [straight] = find(front_view(pixels, code.grid).pixels)
    assert straight.grid.is_upright and not straight.grid.mirrored


@pytest.mark.parametrize("pose", ["mirrored", "turned"])
def test_a_code_whose_finders_are_painted_over_is_found_by_its_lattice(pose):
    [code] = find(posed(faint(without_finders(symbol()), opacity=0.4), pose))
    assert (code.text, code.tolerant) == (URL, True)


def test_a_given_text_finds_a_code_that_is_past_recovery():
    pixels = faint(without_finders(symbol(version=4), noise=0.16), opacity=0.4)
    assert not any(code.text for code in find(pixels))
    [code] = find(pixels, URL)
    assert (code.text, code.proven, code.tolerant, code.grid.version) == (URL, False, False, 4)


def test_a_damaged_code_is_not_given_its_neighbours_text():
    modules = symbol(URL + "/map")
    modules[9:17, :12] = np.random.default_rng(0).random((8, 12)) < 0.5
    pixels = faint(modules, size=(640, 352), opacity=0.5)
    pixels[60:258, 420:618] = plain_code(URL + "/mop", 198)
    assert [code.text for code in find(pixels)] == [URL + "/mop", None]


@pytest.mark.parametrize("kind", DECOYS)
def test_no_text_is_read_into_a_decoy(kind):
    assert not any(code.text for code in find(decoy(photo(size=(300, 300)), kind, np.random.default_rng(0))))


@pytest.mark.parametrize("name", ["cat.jpg", "starry-night.jpg", "deep-field.jpg"])
def test_a_given_text_is_not_seen_in_a_picture_without_a_code(name):
    assert find(photo(name, (400, 400)), URL) == []


def test_round_finders_are_told_from_square_ones():
    pixels = put(photo(size=(330, 330)), symbol(), (40, 40, 290, 290), "blend", 1, np.random.default_rng(0))
    assert not has_round_finders(find(pixels)[0].view)
    for x, y in ((75, 75), (255, 75), (75, 255)):
        pixels[y - 40 : y + 40, x - 40 : x + 40] = 255
        for radius, tone in ((35, 0), (25, 255), (15, 0)):
            cv2.circle(pixels, (x, y), radius, (tone,) * 3, -1)
    assert has_round_finders(find(pixels)[0].view)
