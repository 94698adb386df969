"""The pictures in the pages on files, print and animation: `python -m benchmarks.handover`."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps

import qrcore
from qrcore.export.pdf_set import pdf_page

from .scoring import EXAMPLES, IMAGES

URL = "https://example.com"

_HEIGHT, _GAP = 300, 12  # pixels, of a figure and between its panels
_SKY_SIDE, _SKY_FRAMES = 400, 16
# The swirls of the painting: each one's centre and radius as shares of the side, and its turn in radians.
_SWIRLS = ((0.47, 0.34, 0.2, 0.5), (0.72, 0.48, 0.1, -0.6))


def figure(name: str, panels: Sequence[Image.Image]) -> None:
    panels = [
        ImageOps.contain(panel.convert("RGB"), (4 * _HEIGHT, _HEIGHT), Image.Resampling.LANCZOS) for panel in panels
    ]
    row = np.hstack([np.pad(panel, ((_GAP,) * 2, (_GAP,) * 2, (0, 0)), constant_values=225) for panel in panels])
    Image.fromarray(row).save(IMAGES / name, quality=88)


def shown(pdf: bytes, width: int) -> Image.Image:
    page = pdfium.PdfDocument(pdf)[0]
    return page.render(scale=width / page.get_width()).to_pil()


def vectors(folder: Path) -> None:
    """A logo, and a detail of it from the PNG and from the PDF."""
    result = qrcore.make(Image.open(EXAMPLES / "logo.png").resize((400, 400), Image.Resampling.LANCZOS), URL)
    zoom, detail = 6, np.array([20, 90, 80, 150])
    pixels = result.image.crop(tuple(detail)).resize((60 * zoom,) * 2, Image.Resampling.NEAREST)
    paths = shown(result.save(folder / "logo.pdf").path.read_bytes(), zoom * result.size[0]).crop(tuple(zoom * detail))
    figure("vectors.png", [result.image, pixels, paths])


def captions() -> None:
    tents = {"Table 7": "starry-night.jpg", "Τραπέζι 8": "logo.png", "طاولة 9": "cat.jpg"}
    pictures = {text: ImageOps.fit(Image.open(EXAMPLES / name), (480, 480)) for text, name in tents.items()}
    results = (qrcore.make(picture, URL, caption=text) for text, picture in pictures.items())
    figure("captions.jpg", [shown(pdf_page(result, "70mm"), 600) for result in results])


def print_file(folder: Path) -> None:
    """A CMYK poster, and in black the pixels whose inks differ from the source's."""
    source = Image.open(EXAMPLES / "starry-night.jpg").convert("CMYK")
    result = qrcore.make(source, URL, placement=qrcore.Placement(size=0.5, x=0.93, y=0.9), extend=False)
    with Image.open(result.save(folder / "poster.tif").path) as saved:
        figure("print-file.jpg", [saved, Image.fromarray((np.array(saved) == np.array(source)).all(-1))])


def swirling_sky() -> Iterator[Image.Image]:
    """The swirls keep turning: each frame fades between two turns that are a whole cycle apart."""
    painting = np.array(ImageOps.fit(Image.open(EXAMPLES / "starry-night.jpg"), (_SKY_SIDE, _SKY_SIDE)))
    grid = np.arange(_SKY_SIDE) + 1j * np.arange(_SKY_SIDE)[:, None]

    def turned(phase: float) -> np.ndarray:
        points = grid
        for x, y, radius, turn in _SWIRLS:
            offset = grid - _SKY_SIDE * complex(x, y)
            falloff = (1 - (np.abs(offset) / (_SKY_SIDE * radius)) ** 4).clip(0)
            points = points + offset * (np.exp(1j * phase * turn * falloff) - 1)
        return cv2.remap(painting, points.real.astype(np.float32), points.imag.astype(np.float32), cv2.INTER_CUBIC)

    for phase in np.arange(_SKY_FRAMES) / _SKY_FRAMES:
        yield Image.fromarray(cv2.addWeighted(turned(phase), 1 - phase, turned(phase - 1), phase, 0))


def animation() -> None:
    first, *rest = swirling_sky()
    first.save(source := io.BytesIO(), "PNG", save_all=True, append_images=rest, duration=80, loop=0)
    qrcore.make(Image.open(source), URL).save(IMAGES / "animation.gif")


def main() -> None:
    with TemporaryDirectory() as folder:
        vectors(Path(folder))
        print_file(Path(folder))
    captions()
    animation()


if __name__ == "__main__":
    main()
