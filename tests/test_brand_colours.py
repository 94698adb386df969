"""A logo on an opaque ground, in colours that the user names."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import qrcore
from host.samples import URL

NAVY, GOLD, WHITE = (20, 40, 75), (255, 215, 0), (255, 255, 255)


def badge():
    image = Image.new("RGB", (600, 600), WHITE)
    draw = ImageDraw.Draw(image)
    draw.ellipse((200, 200, 400, 400), fill=NAVY)
    draw.rectangle((270, 260, 330, 340), fill=WHITE)
    return image


def test_the_ground_becomes_the_paper_and_the_mark_stays():
    result = qrcore.make(badge(), URL, ink="#14284b", paper="gold")
    left, top, _, _ = result.code.frame.picture
    assert (result.pixels == WHITE).all(-1).sum() == 61 * 81
    assert tuple(result.pixels[top + 300, left + 300]) == WHITE
    assert ((result.pixels == GOLD).all(-1) | (result.pixels == NAVY).all(-1)).mean() > 0.9


@pytest.mark.parametrize("colours", [{"ink": "white", "paper": "#14284b"}, {"ink": "#14284b"}])
def test_a_ground_that_is_one_of_the_two_colours_stays(colours):
    result = qrcore.make(badge(), URL, **colours)
    left, top, _, _ = result.code.frame.picture
    middle = np.asarray(badge())[230:370, 230:370]
    assert np.array_equal(result.pixels[top + 230 : top + 370, left + 230 : left + 370], middle)


def test_kept_ground_stays():
    keep = Image.new("L", (600, 600))
    keep.paste(255, (200, 200, 400, 400))
    result = qrcore.make(badge(), URL, paper="gold", keep=keep)
    left, top, _, _ = result.code.frame.picture
    assert tuple(result.pixels[top + 205, left + 205]) == WHITE


def test_the_margin_of_a_tightly_cropped_logo_takes_the_paper_too():
    result = qrcore.make(badge().crop((195, 195, 405, 405)), URL, ink="#14284b", paper="gold")
    assert (result.pixels == WHITE).all(-1).sum() == 61 * 81 and result.report.ok


def test_one_mid_tone_alone_is_a_dark_ink_or_is_refused_as_paper():
    result = qrcore.make(badge(), URL, ink="#f47b20")
    assert not result.code.inverted and result.report.ok
    with pytest.raises(qrcore.QrError, match="nearest paper that works is #adadad"):
        qrcore.make(badge(), URL, paper="gray")
