"""The benchmarks' pictures, measures and tables. Scans come from the product's own simulator, not from phones."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import deqr
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageOps
from skimage.metrics import structural_similarity

import qrcore
from qrcore.picture import Pixels
from qrcore.picture.colour import to_tensor
from qrcore.picture.files import open_picture, pictures_in
from qrcore.render.wu.style_loss import PAPER_SIDE
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.decode.decoders import UNIT_SQUARE, Decoder, Read, zbar, zxing
from qrcore.scanner.report.report import examine
from qrcore.scanner.report.scores import Scores, scores_of
from qrcore.symbol.frame import Box, region

from .held_out import PHOTOGRAPHS, held_out

ROOT = Path(__file__).parent.parent
OUT = ROOT / "benchmarks" / "out"
IMAGES = ROOT / "docs" / "images"
EXAMPLES = ROOT / "examples" / "pictures"

SIDE = 592
TEXTS = ("https://example.com/atelier", "https://example.org/e/2718", "https://example.net/a?b=14")


class Sample(NamedTuple):
    """A picture QR code from any tool."""

    pixels: Pixels
    text: str
    box: Box  # the symbol
    modules: int  # across the symbol
    picture_box: Box | None = None  # where the picture lies, if that is not under the symbol

    @classmethod
    def made(cls, picture: Pixels, text: str, **options: Any) -> "Sample":
        result = qrcore.make(Image.fromarray(picture), text, **options)
        return cls(result.pixels, text, result.box, result.code.symbol.size, result.picture_box)

    @property
    def picture(self) -> Pixels:
        """The area of the source picture."""
        return np.array(Image.fromarray(self.pixels).crop(self.picture_box or self.box))

    @property
    def symbol(self) -> Pixels:
        return self.pixels[region(self.box)]

    def scores(self, decoders: Mapping[str, Decoder] | None = None) -> Scores:
        """The scores by these decoders, or by zxing-cpp and ZBar."""
        corners = np.float32(self.box[:2] + UNIT_SQUARE * np.subtract(self.box[2:], self.box[:2]))
        read = Read(self.text, corners, self.modules)
        return scores_of(to_grey(self.pixels), read, decoders or {"zxing": zxing, "zbar": zbar})


def quirc(grey: np.ndarray) -> list[Read]:
    try:
        codes = deqr.QuircDecoder().decode(grey.copy())
    except UnicodeError:
        return []
    return [Read("".join(str(entry.data) for entry in code.data_entries), np.array(code.corners)) for code in codes]


def square(pixels: Pixels, side: int) -> Pixels:
    return np.array(ImageOps.fit(Image.fromarray(pixels), (side, side), Image.Resampling.LANCZOS))


def pictures(folder: Path | None = None, side: int = SIDE) -> dict[str, Pixels]:
    """The pictures in a folder, by default the held-out photographs, cropped square."""
    files = pictures_in(folder) if folder else map(held_out, PHOTOGRAPHS)
    return {file.stem: square(open_picture(file), side) for file in files}


def example(name: str, side: int = SIDE) -> Pixels:
    """The bundled picture with this file name, cropped square."""
    return square(open_picture(EXAMPLES / name), side)


def photographs(folder: Path | None = None) -> list[Pixels]:
    return list(pictures(folder).values())


def scan(pixels: Pixels, text: str) -> float:
    return examine(pixels, text).score


def structure(symbol_square: Pixels, reference: Pixels) -> dict[str, float]:
    """MSSIM against the reference, and the mean Sobel gradient."""
    ours, theirs = (to_grey(square(pixels, PAPER_SIDE)) for pixels in (symbol_square, reference))
    edges = np.hypot(*np.float32(cv2.spatialGradient(ours)))
    return {"mssim": float(structural_similarity(ours, theirs, win_size=9)), "sobel": float(edges.mean())}


def fidelity(symbol_square: Pixels, reference: Pixels) -> dict[str, float]:
    """LPIPS (VGG-16) against the reference, and `structure`."""
    pair = [to_tensor(square(pixels, PAPER_SIDE))[None] for pixels in (symbol_square, reference)]
    with torch.no_grad():
        return {"lpips": float(_lpips()(*pair, normalize=True))} | structure(symbol_square, reference)


def contact_sheet(
    pictures: Sequence[Pixels], path: Path, labels: Sequence[str] | None = None, columns: int = 4, side: int = 360
) -> None:
    gap = 8
    cell = (side + gap, side + gap + (18 if labels else 0))
    sheet = Image.new("RGB", (columns * cell[0] + gap, -(-len(pictures) // columns) * cell[1] + gap), "white")
    for index, pixels in enumerate(pictures):
        left, top = gap + index % columns * cell[0], gap + index // columns * cell[1]
        sheet.paste(ImageOps.pad(Image.fromarray(pixels), (side, side), Image.Resampling.LANCZOS, "white"), (left, top))
        if labels:
            ImageDraw.Draw(sheet).text((left, top + side + 3), labels[index], "black", font_size=14)
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path, quality=88)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"| {' | '.join(headings)} |\n| --- |{' ---: |' * (len(headings) - 1)}")
    for row in rows:
        print(f"| {' | '.join(f'{cell:.2f}' if isinstance(cell, float) else str(cell) for cell in row)} |", flush=True)
    print()


@cache
def _lpips() -> torch.nn.Module:
    import lpips
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        metric = lpips.LPIPS(net="vgg", pnet_rand=True, verbose=False)  # The VGG-16 weights are loaded below.
    weights = load_file(hf_hub_download("timm/vgg16.tv_in1k", "model.safetensors"))
    for part in metric.net.children():
        part.load_state_dict({name: weights[f"features.{name}"] for name in part.state_dict()})
    return metric.eval().to(memory_format=torch.channels_last)
