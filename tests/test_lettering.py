"""Finding the words on a poster."""

import numpy as np
import pytest
from drawn import BLACK, NAVY, WHITE, example, lettered, through_jpeg
from PIL import Image

from qrcore.picture.resize import resize
from qrcore.subject.lettering import lettering

SIZE = (900, 1270)
LINES = [("SUMMER", 450, 140, 170), ("Festival of food", 450, 300, 70), ("GO", 250, 750, 240)]
SMALL_PRINT = ("Saturday 14 June, at the Old Town Hall", 450, 1180, 30)


def plain(colour):
    return np.full((*SIZE[::-1], 3), colour, np.uint8)


def found(pixels):
    return resize(lettering(pixels), pixels.shape[1::-1]) > 0.5


@pytest.mark.parametrize(
    ("ground", "ink"),
    [
        (WHITE, BLACK),
        (NAVY, WHITE),
        ((32, 144, 96), (224, 48, 48)),  # These two are equally light.
        ("cat.jpg", WHITE),
        ("starry-night.jpg", (255, 224, 64)),
        ("dandelion.jpg", (255, 0, 160)),
    ],
)
def test_headlines_and_small_print_are_found_on_any_ground(ground, ink):
    backdrop = example(ground, SIZE) if isinstance(ground, str) else plain(ground)
    poster, _ = lettered(backdrop, [*LINES, SMALL_PRINT], ink)
    mask = found(through_jpeg(poster, 85))
    for line in (*LINES, SMALL_PRINT):
        assert mask[lettered(backdrop, [line], ink)[1]].mean() > 0.9, line
    assert mask.mean() < 0.4


@pytest.mark.parametrize("angle", [15, 90])
def test_turned_words_on_a_plain_ground_are_found(angle):
    poster, _ = lettered(plain(WHITE), [("MARKET", 450, 600, 120)], NAVY)
    turned = np.array(Image.fromarray(poster).rotate(angle, Image.BICUBIC, fillcolor=WHITE))
    assert found(turned)[turned[..., 0] < 128].mean() > 0.9


@pytest.mark.parametrize("name", ["cat.jpg", "coffee.jpg", "bee.jpg", "rocket.jpg", "bridge.jpg", "deep-field.jpg"])
def test_texture_is_not_lettering(name):
    assert lettering(example(name)).mean() < 0.04


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000), (300, 300)])
def test_a_blank_picture_has_none(shape):
    assert not lettering(np.zeros((*shape, 3), np.uint8)).any()
