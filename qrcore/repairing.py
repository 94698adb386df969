"""`qrcore.repair`: any tool's picture code, changed as little as it takes to scan."""

from dataclasses import replace

import numpy as np
import torch

from .errors import QrError, require_range
from .picture import Pixels
from .picture.canvas import align, fit, frames
from .picture.files import PictureSource, open_picture
from .progress import Progress, part, silent
from .render import lab
from .render.cost import module_costs, preference
from .result import Result
from .scanner.decode.camera import to_grey
from .scanner.decode.decoders import finds_a_symbol, zxing
from .scanner.decode.reading import distances, read_anywhere
from .scanner.decode.verdict import verdict
from .scanner.locate.recognition import Found, identify
from .scanner.model.loss import Demand
from .scanner.model.margins import LEAST_ROOM, inspect, room
from .scanner.report.diagnosis import code_at
from .scanner.report.wording import visible
from .solving import solve
from .subject.priority import estimate_priority
from .symbol.code import Code
from .symbol.encodings import own_message
from .symbol.frame import QUIET_ZONE, Frame, region
from .symbol.matching import cost, nearest_symbol
from .symbol.stream import clean_text, smallest_version

_LEAST_PITCH = 3  # pixels a module, below which there is nothing to paint with
_MARGINS = (0, 0.03, 0.11)  # of luma, at robustness 0, 0.5 and 1: what its modules need for a picture to be left alone
_LOYALTY = 0.85  # another symbol must cost less than this share of the picture's own, whose ghost would stay
_SEARCHING = 0.3  # the share of the progress bar

_NOT_FLAT = (
    "The code is tilted, stretched, mirrored or light on dark, as in a photograph of it. "
    "Give the flat picture that it was printed from, or make a new code from this one."
)


def repair(
    picture: PictureSource,
    text: str | None = None,
    robustness: float = 0.5,
    *,
    code: Code | None = None,
    device: torch.device | None = None,
    progress: Progress = silent,
) -> Result:
    """The picture as a code that real decoders have read. `Result.notes` says what was done to it.

    Without `text` it is recovered from the picture, or the repair is refused. With the `code` that the picture was
    made from, nothing is searched for, and the greater of the two robustness values holds.
    """
    require_range("robustness", robustness, 0, 1)
    if text is not None:
        text = clean_text(text)
        if code and text != code.text:
            raise QrError("The text is not the one that the code holds. Give the code or the text, not both.")
    pixels = open_picture(picture)
    if code is None:
        result = _repair_foreign(pixels, text, robustness, device, progress)
    else:
        canvas, code = align(pixels, replace(code, robustness=max(robustness, code.robustness)))
        sound = _left_alone(pixels, code) if canvas is pixels else None
        result = sound or _rendered(canvas, code, device, progress)
    progress(1)
    return _noting(result, *_change_of_size(pixels, result.code.frame))


def _repair_foreign(
    pixels: Pixels, text: str | None, robustness: float, device: torch.device | None, progress: Progress
) -> Result:
    grey = to_grey(pixels)
    reads = read_anywhere(zxing, grey)
    found = identify(grey, text, reads)
    progress(_SEARCHING)
    progress = part(progress, _SEARCHING, 1)
    if found is None:
        if reads or any(map(finds_a_symbol, distances(grey))):
            raise QrError(_NOT_FLAT)
        if text is None:
            raise QrError("No QR code can be made out in this picture. Give its text to have a new one worked in.")
        [(code, canvas)] = solve([pixels], text, robustness)
        return _noting(_rendered(canvas, code, device, progress), "No code was found, so a new one was made.")
    held, notes = found.symbol, []
    if text is None:
        if held is None:
            raise QrError("This code is too damaged for its text to be recovered with certainty. Give the text.")
        text = held.text
    if others := {read.text for read in reads} - {text, held.text if held else text}:
        notes.append(f"The picture holds another code too, which was left as it is: “{visible(min(others))}”.")
    if held and held.text != text:
        notes.append(f"The code held “{visible(held.text)}”. It was rewritten to hold the text that you gave.")
    elif held and (sound := _left_alone(pixels, code_at(held, found.sighting, pixels.shape, robustness))):
        return _noting(sound, *notes)
    code = _nearest_code(pixels, found, text, robustness)
    return _noting(_rendered_with_room(pixels, code, device, progress), *notes)


def _left_alone(pixels: Pixels, code: Code) -> Result | None:
    """The picture as it is, if it scans well. The model's margin speaks for the decoders that may not be installed."""
    seen, needed = inspect(pixels, code), float(np.interp(code.robustness, (0, 0.5, 1), _MARGINS))
    if seen.faults(needed) or seen.correction_left(needed) < 0 or not verdict(pixels, code).ok:
        return None
    return Result(pixels, code, ("It already scans well, so it was left as it is.",))


def _nearest_code(pixels: Pixels, found: Found, text: str, robustness: float) -> Code:
    """The symbol of `text` that is cheapest to render where a code was found."""
    sighting, held = found.sighting, found.symbol
    square = pixels[region(sighting.box(pixels.shape))]
    priority = estimate_priority(square)
    wanted = preference(module_costs(to_grey(square), priority, sighting.size))
    if held and held.text == text and found.message is not None:
        other = nearest_symbol(text, found.message, sighting.version, sighting.turns, wanted)
        symbol = other if cost(other, wanted) < _LOYALTY * cost(held, wanted) else held
    elif smallest_version(text, "L") <= sighting.version:
        symbol = nearest_symbol(text, own_message(text, sighting.version), sighting.version, sighting.turns, wanted)
    else:  # a finer grid in the same square
        symbol = solve([square], text, robustness, [priority])[0][0].symbol
    return replace(code_at(symbol, sighting, pixels.shape, robustness), priority=priority)


def _rendered_with_room(pixels: Pixels, code: Code, device: torch.device | None, progress: Progress) -> Result:
    """At the picture's own size if that scans, otherwise on a canvas with a whole quiet zone."""
    if room(code) >= LEAST_ROOM and code.pitch >= _LEAST_PITCH:
        try:
            return _rendered(pixels, code, device, progress)
        except QrError:
            if room(code) >= QUIET_ZONE:
                raise
    [frame] = frames(code.frame.size, [code.frame.box], [code.symbol.size])
    return _rendered(fit(pixels, frame), replace(code, frame=frame), device, progress)


def _rendered(canvas: Pixels, code: Code, device: torch.device | None, progress: Progress) -> Result:
    piece, its_code, area = _cut_out(canvas, code)
    if any(read.text != code.text for read in read_anywhere(zxing, to_grey(piece))):
        # The renderer would blur the old code away, and the artwork with it. Written over, it no longer reads.
        piece = lab.correct(piece, its_code, Demand(code.robustness, code.robustness), device=device)
    repaired = canvas.copy()
    repaired[area] = lab.render(piece, its_code, device=device, progress=progress)
    return Result(repaired, code)


def _cut_out(canvas: Pixels, code: Code) -> tuple[Pixels, Code, tuple[slice, slice]]:
    """The code and its surroundings alone, so that other codes in a poster are neither blamed nor blurred."""
    box, margin = np.array(code.frame.box), round((QUIET_ZONE + 2) * code.pitch)
    start, end = (box[:2] - margin).clip(0), np.minimum(box[2:] + margin, code.frame.size)
    size, area = (int(end[0] - start[0]), int(end[1] - start[1])), region((*start.tolist(), *end.tolist()))
    frame = Frame(size, tuple((box - np.tile(start, 2)).tolist()), (0, 0, *size), size)
    return canvas[area], replace(code, frame=frame), area


def _change_of_size(pixels: Pixels, frame: Frame) -> list[str]:
    height, width = pixels.shape[:2]
    if (width, height) == frame.size:
        return []
    enlarged = frame.picture[2] - frame.picture[0] > width
    how = "enlarged, since its modules were too small," if enlarged else "extended, to make room for a quiet zone,"
    return [f"The picture was {how} from {width} x {height} to {frame.size[0]} x {frame.size[1]} pixels."]


def _noting(result: Result, *notes: str) -> Result:
    return replace(result, notes=(*result.notes, *notes))
