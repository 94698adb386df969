"""Other tools that put a picture in a QR code. Each takes a square picture and gives the symbol alone."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import segno
from PIL import Image

from qrcore.picture import Pixels

_AMZQR_BORDER = 4 * 9  # pixels


def qrcode_artistic(pixels: Pixels, text: str) -> Pixels:
    """At level H, and 18 pixels a module, which is about our resolution. It takes and gives files only."""
    source, target = io.BytesIO(), io.BytesIO()
    Image.fromarray(pixels).save(source, "png", compress_level=1)
    segno.make_qr(text, error="h").to_artistic(background=source, target=target, kind="png", scale=18, border=0)
    return np.array(Image.open(target).convert("RGB"))


def amzqr(pixels: Pixels, text: str) -> Pixels:
    from amzqr.amzqr import run

    with TemporaryDirectory() as folder:
        source = Path(folder, "picture.png")
        Image.fromarray(pixels).save(source)
        *_, made = run(text, picture=str(source), colorized=True, save_dir=folder)
        return np.array(Image.open(made).convert("RGB"))[_AMZQR_BORDER:-_AMZQR_BORDER, _AMZQR_BORDER:-_AMZQR_BORDER]
