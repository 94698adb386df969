"""Animations, from a GIF to a GIF, beside qrcode-artistic: `python -m benchmarks.animation`."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import segno
from PIL import Image, ImageDraw, ImageOps, ImageSequence

import qrcore
from qrcore.symbol.frame import region

from .processes import ROOT, URL, print_table

SIDE, FRAMES = 592, 24
OUT = ROOT / "benchmarks" / "out" / "animation"

_ARTISTIC_SCALE = 18  # pixels a module, which gives about our resolution


def bundled(name: str, width: int = SIDE) -> Image.Image:
    return ImageOps.fit(Image.open(ROOT / "examples" / "pictures" / name).convert("RGB"), (width, SIDE))


def circling_ball(ground: Image.Image) -> Iterator[Image.Image]:
    for angle in np.linspace(0, 2 * np.pi, FRAMES, endpoint=False):
        frame, centre = ground.copy(), SIDE * (0.5 + 0.28 * np.array([np.cos(angle), np.sin(angle)]))
        ImageDraw.Draw(frame).ellipse((*(centre - 0.09 * SIDE), *(centre + 0.09 * SIDE)), (240, 120, 30))
        yield frame


def pan(name: str, step: int = 8) -> Iterator[Image.Image]:
    wide = bundled(name, SIDE + step * FRAMES)
    return (wide.crop((step * index, 0, step * index + SIDE, SIDE)) for index in range(FRAMES))


CLIPS: dict[str, Callable[[], Iterator[Image.Image]]] = {
    "a ball over a painting": lambda: circling_ball(bundled("starry-night.jpg")),
    "a ball over a night sky": lambda: circling_ball(bundled("rocket.jpg")),
    "a ball on white": lambda: circling_ball(Image.new("RGB", (SIDE, SIDE), "white")),
    "a pan over a cat": lambda: pan("cat.jpg"),
    "a pan over a night sky": lambda: pan("rocket.jpg"),
}


def write_clip(frames: Iterator[Image.Image], path: Path) -> None:
    """With one palette, so that what is still is the same in every frame."""
    first, *rest = frames
    palette = first.quantize()
    rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in rest]
    first.quantize(palette=palette, dither=Image.Dither.NONE).save(path, save_all=True, append_images=rest, duration=80)


def read_clip(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.array([np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)])


def measure(name: str) -> list[object]:
    source, ours, theirs = (OUT / f"{name.replace(' ', '-')}{end}.gif" for end in ("", "-qr", "-artistic"))
    write_clip(CLIPS[name](), source)
    start = time.process_time()
    result = qrcore.make(source, URL)
    result.save(ours)
    middle = time.process_time()
    segno.make_qr(URL, error="h").to_artistic(str(source), str(theirs), scale=_ARTISTIC_SCALE, border=0)
    seconds, their_seconds = middle - start, time.process_time() - middle
    before, after = read_clip(source), read_clip(ours)
    scores = [qrcore.check(Image.fromarray(frame), URL).score for frame in after]
    picture = after[(slice(None), *region(result.code.frame.picture))].astype(np.int16)
    is_still = (before == np.roll(before, 1, 0)).all(-1)
    flicker = np.abs(picture - np.roll(picture, 1, 0))[is_still].mean() if is_still.mean() > 0.5 else "-"
    return [name, float(np.mean(scores)), min(scores), flicker, seconds, their_seconds, their_seconds / seconds]


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    qrcore.make(bundled("coffee.jpg"), URL)  # Loading the libraries is not timed, for either tool.
    headings = ("clip", "scan", "worst frame", "flicker", "CPU s", "qrcode-artistic, CPU s", "times as fast")
    print_table(headings, map(measure, CLIPS))


if __name__ == "__main__":
    main()
