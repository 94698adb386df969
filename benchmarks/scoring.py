"""Pictures to measure on, and the measures. Scans come from the product's own simulator, not from phones."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageOps
from skimage.metrics import structural_similarity

from qrcore.picture import Pixels
from qrcore.picture.colour import to_tensor
from qrcore.picture.files import open_picture
from qrcore.render.wu.style_loss import PAPER_SIDE
from qrcore.scanner.decode.camera import to_grey
from qrcore.scanner.report.report import examine

ROOT = Path(__file__).parent.parent
OUT = ROOT / "benchmarks" / "out"
IMAGES = ROOT / "docs" / "images"


def square(pixels: Pixels, side: int) -> Pixels:
    return np.array(ImageOps.fit(Image.fromarray(pixels), (side, side), Image.Resampling.LANCZOS))


def pictures(folder: Path | None = None, side: int = 592) -> dict[str, Pixels]:
    """The pictures in a folder and below it, by default the bundled ones, cropped square."""
    files = sorted(Path(folder or ROOT / "examples" / "pictures").rglob("*"))
    return {file.stem: square(open_picture(file), side) for file in files if file.suffix in (".png", ".jpg")}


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


@cache
def _lpips() -> torch.nn.Module:
    import lpips
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        metric = lpips.LPIPS(net="vgg", pnet_rand=True, verbose=False)  # its own backbone comes from another host
    weights = load_file(hf_hub_download("timm/vgg16.tv_in1k", "model.safetensors"))
    for part in metric.net.children():
        part.load_state_dict({name: weights[f"features.{name}"] for name in part.state_dict()})
    return metric.eval().to(memory_format=torch.channels_last)
