"""What faces, `keep`, logos, priority, large prints and animations keep of the picture, and how each look scans.

python -m benchmarks.features
"""

from collections.abc import Iterator, Sequence
from itertools import chain, cycle
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageSequence

import qrcore
from qrcore.options.declare import options_of
from qrcore.options.making import Look
from qrcore.picture import Pixels
from qrcore.scanner.decode.camera import to_grey
from qrcore.subject.faces import find_faces
from qrcore.symbol.frame import region

from .held_out import LOGOS, held_out
from .inputs import Inputs
from .scoring import SIDE, TEXTS, Sample, print_table, quirc, square, structure
from .scoring import pictures as pictures_by_name

Row = tuple[object, ...]

_PICTURES = ("kodim23", "china", "monarch", "tulips")
_PORTRAITS = ("barbara", "grace_hopper")
_LONG_LINK = "https://example.com/spring-collection?utm_source=shop-window"  # 60 bytes
_KEPT, _FOREGROUND = 0.15, 0.3  # Shares of the picture's area.
_LARGE_SIDE, _FRAMES = 3000, 8
_FINDER = 7  # modules across


def made(pictures: Sequence[Pixels], **options: object) -> list[Sample]:
    return [Sample.made(picture, text, **options) for picture, text in zip(pictures, cycle(TEXTS))]


def mean_scores(samples: Sequence[Sample]) -> tuple[float, float]:
    scores = [sample.scores() for sample in samples]
    return fmean(score.screen for score in scores), fmean(score.paper for score in scores)


def disc(share: float) -> np.ndarray:
    """A mask of a disc in the middle that covers this share of the picture."""
    y, x = np.mgrid[-0.5 : 0.5 : SIDE * 1j, -0.5 : 0.5 : SIDE * 1j]
    return np.pi * (x**2 + y**2) < share


def rms_change(sample: Sample, picture: Pixels, area: np.ndarray | tuple[slice, slice]) -> float:
    return float(np.sqrt(np.mean((np.float32(sample.picture[area]) - picture[area]) ** 2)))


def unchanged(sample: Sample, picture: Pixels, area: np.ndarray) -> float:
    return float((sample.picture == picture).all(-1)[area].mean())


def faces() -> Iterator[Row]:
    for picture in map(pictures_by_name().get, _PORTRAITS):
        face, samples = find_faces(picture)[0], made([picture] * len(TEXTS))
        box = region(tuple(round(SIDE * edge) for edge in face.box))
        change = fmean(rms_change(sample, picture, box) for sample in samples)
        yield f"A face on {face.area:.0%} of the picture: RMS change", f"{change:.1f} levels", *mean_scores(samples)


def keep(pictures: Sequence[Pixels]) -> Iterator[Row]:
    area = disc(_KEPT)
    samples = made(pictures, keep=Image.fromarray(area))
    share = min(map(unchanged, samples, pictures, cycle([area])))
    yield f"`keep` on {_KEPT:.0%} of the picture: pixels unchanged", f"{share:.1%}", *mean_scores(samples)


def logos() -> Iterator[Row]:
    for name, file in zip(("A round logo", "A wordmark"), LOGOS, strict=True):
        result = qrcore.make(held_out(file), _LONG_LINK)
        sample = Sample(result.pixels, _LONG_LINK, result.box, result.code.symbol.size)
        width = (result.picture_box[2] - result.picture_box[0]) / len(sample.symbol)
        yield f"{name}: its file's share of the code's width", f"{width:.0%}", *mean_scores([sample])


def priority(pictures: Sequence[Pixels]) -> Iterator[Row]:
    area = disc(_FOREGROUND)
    favoured, inverse = (made(pictures, priority=Image.fromarray(mask)) for mask in (area, ~area))
    changes = [fmean(map(rms_change, samples, pictures, cycle([area]))) for samples in (favoured, inverse)]
    yield "`priority`: RMS change against the inverse mask's", changes[0] / changes[1], *mean_scores(favoured)


def edge_width(sample: Sample) -> float:
    """The pixels that it takes to go from 10% to 90% of the step between a finder's centre and its light ring."""
    grey, pitch = to_grey(sample.symbol), len(sample.symbol) / sample.modules
    row, start, end = (round(modules * pitch) for modules in (_FINDER / 2, 1.5, 2.5))
    # Three corners hold a finder, so the median of the four is a finder's.
    profiles = [np.float32(np.rot90(grey, turns)[row, start:end]) for turns in range(4)]
    return 1 + float(np.median([(np.abs(p - (p[0] + p[-1]) / 2) < 0.4 * abs(p[0] - p[-1])).sum() for p in profiles]))


def border_range(sample: Sample) -> int:
    """The range of lightness in the border, but for a quarter of a module beside the symbol."""
    margin = len(sample.symbol) // sample.modules // 4
    is_border = np.ones(sample.pixels.shape[:2], bool)
    is_border[region(tuple(np.add(sample.box, (-margin, -margin, margin, margin))))] = False
    return int(np.ptp(to_grey(sample.pixels)[is_border]))


def large(pictures: Sequence[Pixels]) -> Iterator[Row]:
    samples = made([square(picture, _LARGE_SIDE) for picture in pictures[:2]])
    scores = mean_scores(samples)
    yield f"{_LARGE_SIDE} px: a finder's edge", f"{max(map(edge_width, samples)):g} px", *scores
    yield f"{_LARGE_SIDE} px: the border's range of lightness", f"{max(map(border_range, samples))} levels", *scores


def frames_of(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.array([np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)])


def saved_frames(source: Path, text: str) -> list[Sample]:
    """The frames of an animated result, as its GIF file shows them."""
    result = qrcore.make(source, text)
    saved = result.save(source.with_stem(f"{source.stem}-qr")).path
    return [Sample(frame, text, result.box, result.code.symbol.size, result.picture_box) for frame in frames_of(saved)]


def animations() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        inputs = Inputs(Path(folder))
        clips = {"a moving ball": inputs.ball(_FRAMES), "a pan": inputs.pan(_FRAMES)}
        saved = {name: saved_frames(source, inputs.link()) for name, source in clips.items()}
        is_still = ~np.diff(frames_of(clips["a moving ball"]), axis=0).any(-1)
    for name, frames in saved.items():
        yield f"GIF of {name}: the worst frame's screen", min(f.scores().screen for f in frames), *mean_scores(frames)
    frames = saved["a moving ball"]
    flicker = np.abs(np.diff(np.int16([frame.picture for frame in frames]), axis=0))[is_still].mean()
    yield "GIF of a moving ball: flicker where it is still", f"{flicker:.2f} levels", *mean_scores(frames)


def looks() -> dict[str, dict[str, str]]:
    """The options of `make` for the default, and for each other value of `dots` and `finders`."""
    shapes = [options_of(Look)[name] for name in ("dots", "finders")]
    others = [(option.name, value) for option in shapes for value in option.choices if value != option.default]
    return {"default": {}} | {f"{name}: {value}": {name: value} for name, value in others}


def look_row(name: str, pictures: Sequence[Pixels]) -> Row:
    samples = made(pictures, **looks()[name])
    similarity = fmean(structure(s.symbol, picture)["mssim"] for s, picture in zip(samples, pictures, strict=True))
    return name, *mean_scores(samples), fmean(sample.scores({"quirc": quirc}).screen for sample in samples), similarity


def main() -> None:
    pictures = list(map(pictures_by_name().get, _PICTURES))
    rows = chain(faces(), keep(pictures), logos(), priority(pictures), large(pictures), animations())
    print_table(("", "measured", "screen", "paper"), rows)
    print_table(("look", "screen", "paper", "quirc", "MSSIM"), (look_row(name, pictures) for name in looks()))


if __name__ == "__main__":
    main()
