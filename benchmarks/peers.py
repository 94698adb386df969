"""Other tools that put a picture in a QR code. Both read a file and write a file, and both run at level H."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import segno
from amzqr.amzqr import run
from PIL import Image

from qrcore.picture import Pixels
from qrcore.picture.files import open_picture
from qrcore.symbol.frame import QUIET_ZONE

from .scoring import Sample, square

_BORDER = 4  # Both tools add this many modules of white.
_AMZQR_PITCH = 9  # amzqr always draws this many pixels per module.


def amzqr(source: Path, text: str) -> tuple[Path, int]:
    """Returns the file that it wrote, and its pixels per module."""
    *_, made = run(text, picture=str(source), colorized=True, save_dir=str(source.parent))
    return Path(made), _AMZQR_PITCH


def qrcode_artistic(source: Path, text: str) -> tuple[Path, int]:
    """Returns the file that it wrote at about the source's resolution, and its pixels per module."""
    symbol, made = segno.make_qr(text, error="h"), source.with_stem(f"{source.stem}-artistic")
    with Image.open(source) as image:
        pitch = 3 * round(image.width / len(symbol.matrix) / 3)  # It divides each module into thirds.
    symbol.to_artistic(str(source), str(made), scale=pitch, border=_BORDER)
    return made, pitch


def sample(tool: Callable[[Path, str], tuple[Path, int]], picture: Pixels, text: str) -> Sample:
    """A tool's result at the picture's size, in a white border as wide as our own."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "picture.png")
        Image.fromarray(picture).save(source, compress_level=1)
        made, pitch = tool(source, text)
        inside = slice(_BORDER * pitch, -_BORDER * pitch)
        symbol = open_picture(made)[inside, inside]
    side, modules = len(picture), len(symbol) // pitch
    border = round(QUIET_ZONE * side / modules)
    framed = np.pad(square(symbol, side), [(border, border), (border, border), (0, 0)], constant_values=255)
    return Sample(framed, text, (border, border, border + side, border + side), modules)
