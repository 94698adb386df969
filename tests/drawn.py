"""Logos and posters drawn for the tests, so that the right answer is known."""

import io

import numpy as np
from ordinary import PICTURES
from PIL import Image, ImageDraw, ImageFont

NAVY, ORANGE, WHITE, BLACK = (20, 40, 75), (244, 123, 32), (255, 255, 255), (0, 0, 0)


def example(name, size=None):
    picture = Image.open(PICTURES / name).convert("RGB")
    return np.array(picture.resize(size, Image.LANCZOS) if size else picture)


def through_jpeg(pixels, quality):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return np.array(Image.open(file))


def logo(ground=WHITE, first=NAVY, second=ORANGE, side=600):
    """An anti-aliased disc with a triangle in it, above a word."""
    picture = Image.new("RGB", (1200, 1200), ground)
    draw = ImageDraw.Draw(picture)
    draw.ellipse((420, 300, 780, 660), first)
    draw.polygon([(600, 350), (700, 580), (500, 580)], second)
    draw.text((600, 800), "NORDO", first, ImageFont.load_default(130), anchor="mm", stroke_width=3)
    return np.array(picture.resize((side, side), Image.BOX))


def lettered(pixels, lines, colour):
    """The picture with `lines` of (words, x, y, font size) written on it, and a mask of the letters."""
    letters = Image.new("L", pixels.shape[1::-1])
    for words, x, y, size in lines:
        font = ImageFont.load_default(size)
        ImageDraw.Draw(letters).text((x, y), words, 255, font, anchor="mm", stroke_width=size // 40)
    picture = Image.composite(Image.new("RGB", letters.size, colour), Image.fromarray(pixels), letters)
    return np.array(picture), np.array(letters) > 127
