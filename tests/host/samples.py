"""Small pictures for the nodes, and a QR reader that is independent of the pack."""

from pathlib import Path

import numpy as np
import segno
import zxingcpp
from PIL import ExifTags, Image, ImageOps

from .server import REPO

URL = "https://example.com/a"


def photo(name: str = "cat.jpg", size: tuple[int, int] = (256, 256)) -> np.ndarray:
    with Image.open(REPO / "examples" / "pictures" / name) as image:
        return np.array(ImageOps.fit(image.convert("RGB"), size))


def plain_code(text: str = URL, side: int = 256) -> np.ndarray:
    light = np.pad(~np.array(segno.make_qr(text).matrix, bool), 4, constant_values=True)
    return np.array(Image.fromarray(light).convert("RGB").resize((side, side), Image.Resampling.NEAREST))


def reads(picture: np.ndarray | Image.Image) -> list[zxingcpp.Barcode]:
    """From the first of a few distances at which zxing-cpp reads anything."""
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    for factor in (1, 2, 3, 5):
        if found := zxingcpp.read_barcodes(image.reduce(factor), text_mode=zxingcpp.TextMode.Plain):
            return found
    return []


def texts(picture: np.ndarray | Image.Image) -> list[str]:
    return [found.text for found in reads(picture)]


def phone_jpeg(path: Path, picture: np.ndarray) -> np.ndarray:
    """Save `picture` sideways with an EXIF rotation, as a phone does. Returns it as a viewer shows that file."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(picture)).save(path, exif=exif)
    return np.array(ImageOps.exif_transpose(Image.open(path)))
