"""Placement through `make`, from the picture to the verified result."""

import numpy as np
from drawn import example
from PIL import Image

import qrcore
from qrcore import Placement

TICKETS, MAP = "https://example.com/tickets", "https://example.com/map"
AUTO = Placement(0.3, auto=True)


def test_auto_leaves_the_words_the_trim_and_an_earlier_code_untouched():
    poster = example("poster.jpg")
    first = qrcore.make(Image.fromarray(poster), TICKETS, placement=AUTO)
    second = qrcore.make(first.image, MAP, placement=AUTO)
    changed = (np.array(second.image) != poster).any(2)
    headline, footer, trim = slice(0, 275), slice(1325, None), np.r_[0:38, 962:1000]
    assert not (changed[headline].any() or changed[footer].any() or changed[:, trim].any())
    assert np.array_equal(second.image.crop(first.box), first.image.crop(first.box))


def test_without_extending_the_result_has_the_pictures_size():
    slide = Image.fromarray(example("citrus.jpg", (960, 540)))
    assert qrcore.make(slide, MAP, extend=False).image.size == (960, 540)
