"""From pictures and a text to a `Code` for each, and the canvas that it sits on."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from .errors import require_range
from .options.making import DEFAULT_CHOICES, DEFAULT_COLOURS, ROTATIONS, Choices, Colours
from .picture import Mask, Pixels
from .picture.canvas import LEAST_PITCH, fit, frames
from .picture.placement import Placement, place
from .picture.resize import resize
from .progress import Progress, silent
from .render.cost import module_costs, preference
from .scanner.decode.camera import to_grey
from .scanner.decode.reading import without_other_codes
from .scanner.report.wording import visible
from .subject.priority import estimate_priority
from .symbol import qart
from .symbol.code import Code, Symbol
from .symbol.frame import Box, Frame, region
from .symbol.layout import MASKS, TURNS, VERSIONS, layout, modules_across
from .symbol.stream import clean_text, data_stream, smallest_version

_PRIORITY_SIDE = 256
_LEVEL = "L"  # it leaves the most bits to the picture. At equal harm, M scanned no better at robustness 0.5 or 0.9
_USUAL_VERSION = 4  # smaller ones measured further from the picture, and scanned no better
_FINENESS = (2.0, 2.1, 7.5)  # at robustness 0, 0.2 and 1: the power of its width that a symbol's cost is multiplied by


def solve(
    pictures: Sequence[Pixels],
    text: str,
    robustness: float = 0.5,
    priorities: Sequence[Mask | None] | None = None,
    choices: Choices = DEFAULT_CHOICES,
    placements: Sequence[Placement] | None = None,
    progress: Progress = silent,
    *,
    keeps: Sequence[Mask | None] | None = None,
    colours: Colours = DEFAULT_COLOURS,
    extend: bool = True,
) -> list[tuple[Code, Pixels]]:
    """A code and a fitted picture for each of `pictures`, which share one size and get one canvas.

    A priority is a mask of any size; a missing or empty one is estimated.
    """
    text, level = require_solvable(text, robustness, choices), choices.level or _LEVEL
    versions = _versions(text, level, choices)
    solved, cleaned = [], []
    for index, pixels in enumerate(pictures):
        pixels, held = without_other_codes(pixels, text)
        priority = estimate_priority(pixels, mask=priorities[index] if priorities else None)
        box, tried = _placed(pixels, priority, placements[index] if placements else Placement(), versions)
        priority = _within_box(priority, box, pixels)
        symbol = _symbol(to_grey(pixels[region(box)]), priority, text, robustness, tried, level, choices)
        solved.append((symbol, box, priority))
        cleaned.append((pixels, held))
        progress((index + 1) / len(pictures))
    size = (pictures[0].shape[1], pictures[0].shape[0])
    placed = frames(size, [box for _, box, _ in solved], [symbol.size for symbol, _, _ in solved])
    return [
        (Code(symbol, frame, priority, float(robustness), _notes(text, held, frame)), fit(pixels, frame))
        for (symbol, _, priority), frame, (pixels, held) in zip(solved, placed, cleaned, strict=True)
    ]


def require_solvable(text: str, robustness: float, choices: Choices) -> str:
    """The text as it will be encoded. Call it before slow work, to refuse at once what `solve` would."""
    text = clean_text(text)
    require_range("robustness", robustness, 0, 1)
    _versions(text, choices.level or _LEVEL, choices)
    return text


def _notes(text: str, held: list[str], frame: Frame) -> tuple[str, ...]:
    notes = [f"A code of “{visible(old)}” was in the picture. Its finders were blurred." for old in held if old != text]
    if held:
        notes.append("To strengthen or rewrite a code that is already in a picture, use repair.")
    if (scale := (frame.picture[2] - frame.picture[0]) // frame.source[0]) > 1:
        notes.append(f"The picture was enlarged {scale} times, since the code had too few pixels to scan.")
    return tuple(notes)


def _versions(text: str, level: str, choices: Choices) -> range:
    """Those that hold the text and are allowed."""
    if choices.version is not None:
        data_stream(text, choices.version, level, choices.free_space)
        return range(choices.version, choices.version + 1)
    smallest = smallest_version(text, level, choices.free_space)
    if choices.free_space == "none":
        return range(smallest, smallest + 1)
    return range(smallest, VERSIONS[-1] + 1)


def _placed(pixels: Pixels, priority: Mask, placement: Placement, versions: range) -> tuple[Box, range]:
    """The symbol's box, and the versions to try in it. They start lower where that spares enlarging the picture."""
    usual = min(max(versions[0], _USUAL_VERSION), versions[-1])
    for first in (*range(usual, versions[0] - 1, -1), usual):
        box = place(pixels, priority, placement, modules_across(first))
        if box[2] - box[0] >= LEAST_PITCH * modules_across(first):
            break
    return box, range(first, versions.stop)


def _symbol(
    grey: np.ndarray, priority: Mask, text: str, robustness: float, versions: range, level: str, choices: Choices
) -> Symbol:
    """A larger version has more bits to give to the picture, and finer modules. Go up while that pays."""
    masks = MASKS if choices.mask is None else [choices.mask]
    turns = TURNS if choices.rotation is None else [ROTATIONS.index(choices.rotation)]
    solve_for = partial(qart.solve, text, free_space=choices.free_space, masks=masks)

    def priced(version: int) -> tuple[Symbol, float]:
        n = modules_across(version)
        costs = module_costs(grey, priority, n)
        symbol = solve_for(layout(version, level), preference(costs), turns=turns)
        fineness = n ** float(np.interp(robustness, (0, 0.2, 1), _FINENESS))
        return symbol, fineness * float(np.where(symbol.modules, costs[1], costs[0]).mean())

    best, lowest = priced(versions[0])
    for version in versions[1:]:
        if len(grey) / modules_across(version) < LEAST_PITCH:  # the whole picture would have to be enlarged for it
            break
        symbol, price = priced(version)
        if price >= lowest:
            break
        best, lowest = symbol, price
    if choices.target == "scanner":
        return best
    order = resize(priority, (best.size, best.size)) + 1e-3
    if choices.rotation is None:
        turns = [_turn_off_subject(order, text, best.version, level, choices.free_space)]
    return solve_for(best.layout, np.where(threshold_picture(grey, best.size), order, -order), turns=turns, greedy=True)


def threshold_picture(grey: np.ndarray, modules: int) -> np.ndarray:
    """True = dark: the modules no lighter than the mean (GladCoder, Eq. 1)."""
    small = resize(grey.astype(np.float32), (modules, modules))
    return small <= small.mean()


def _turn_off_subject(priority: Mask, text: str, version: int, level: str, free_space: str) -> int:
    """The turn that puts the message bits furthest from the priority's centre of gravity (Wu et al., IV-B)."""
    fixed, message = ~data_stream(text, version, level, free_space).free, np.zeros(priority.size)
    for block in layout(version, level).blocks:
        message[block.modules[: block.data_bits]] = fixed[block.data]

    def gravity(weights: np.ndarray) -> np.ndarray:
        return (np.indices(weights.shape) * weights).sum((1, 2)) / weights.sum()

    shown = [np.rot90(message.reshape(priority.shape), turn) for turn in TURNS]
    return int(np.argmax([np.linalg.norm(gravity(area) - gravity(priority)) for area in shown]))


def _within_box(priority: Mask, box: Box, pixels: Pixels) -> Mask:
    """The part of a picture's priority that lies under the symbol."""
    scale = np.array(priority.shape[::-1]) / pixels.shape[1::-1]
    corners = np.r_[np.floor(box[:2] * scale), np.ceil(box[2:] * scale)].astype(int)
    return resize(priority[region(tuple(corners.tolist()))], (_PRIORITY_SIDE, _PRIORITY_SIDE))
