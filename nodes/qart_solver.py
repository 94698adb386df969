"""The QartSolver node."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker
from torch import Tensor

from ..qrcore import Code
from ..qrcore.options.declare import options_of
from ..qrcore.options.making import MEDIUM, Choices, Colours
from ..qrcore.options.placement import POSTER_SIZE, Placement
from ..qrcore.options.sources import EXTEND
from ..qrcore.stages import Mask, Original, bare_symbol, fit, open_original, resize, solve, solve_frames, visible
from .codes import Codes
from .host import host_progress, status
from .inputs import (
    CATEGORY,
    QrCode,
    advanced,
    keep_input,
    only_for,
    output,
    robustness_input,
    text_input,
    transparency_input,
)
from .mask_editor import is_painted
from .prompts import PROMPT_ACCESS, is_used, on_demand, wired_from
from .tensors import channels_of, from_mask, matched, to_image, with_alpha
from .widgets import from_widgets, widget, widgets

_SYMBOL_OUTPUT = 2
_SIZE = replace(options_of(Placement)["size"], default=POSTER_SIZE)
_PAINT_IS_KEPT = (
    "Load Image's MASK was painted, so it was used as `keep`. To paint on a transparent picture, use QR Load Picture."
)


class QartSolver(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QartSolver",
            display_name="QArt Solver",
            category=CATEGORY,
            description="Finds the valid QR symbol of a text that looks most like a picture, and places it.",
            inputs=[
                io.Image.Input("image", tooltip="The picture, of any shape. It is never cropped or stretched."),
                text_input(
                    "What the code holds. The shorter it is, the more of the picture shows.",
                    "The link or text that the code holds",
                    default="https://example.com",
                ),
                robustness_input(),
                io.Combo.Input(
                    "placement",
                    options=["cover", "position", "auto"],
                    tooltip="cover: the largest square. position: you set size, x and y. auto: you set size, "
                    "and the code avoids faces, lettering and other codes. A placement_mask overrides all three.",
                ),
                only_for("placement", ["position", "auto"], widget(_SIZE)),
                *(only_for("placement", ["position"], field) for field in widgets(Placement, "x", "y")),
                *map(advanced, widgets(Choices, "version", "level", "mask", "rotation", "target", "free_space")),
                io.Mask.Input(
                    "priority",
                    optional=True,
                    tooltip="The whiter an area is, the less it changes. If it is not wired, the subject is estimated.",
                ),
                transparency_input(),
                io.Mask.Input(
                    "placement_mask", optional=True, tooltip="The code fills the largest square in this mask's white."
                ),
                keep_input(),
                *widgets(Colours, "ink", "paper", optional=True),
                widget(EXTEND, optional=True),
                io.Boolean.Input(
                    "frames",
                    default=False,
                    optional=True,
                    tooltip="Treats the batch as the frames of one animation, which share one code and do not flicker.",
                ),
                *map(advanced, widgets(Choices, "faces", optional=True)),
                widget(MEDIUM, optional=True),
            ],
            outputs=[
                output(QrCode, "code", tooltip="For each picture: its symbol, place, colours and robustness."),
                output(
                    io.Image, "fitted", tooltip="The picture, with room for the quiet zone. Wire it to the renderer."
                ),
                on_demand(output(io.Image, "symbol", tooltip="The plain black and white symbol, on the same canvas.")),
            ],
            hidden=[*PROMPT_ACCESS],
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        text: str,
        robustness: float,
        placement: str,
        size: float,
        x: float,
        y: float,
        priority: Tensor | None = None,
        transparency: Tensor | None = None,
        placement_mask: Tensor | None = None,
        keep: Tensor | None = None,
        extend: bool = EXTEND.default,
        frames: bool = False,
        medium: str = MEDIUM.default,
        **options: Any,
    ) -> io.NodeOutput:
        choices, colours, notes = from_widgets(Choices, options), from_widgets(Colours, options), []
        if _has_painted_transparency(cls):
            keep, transparency, notes = transparency if keep is None else keep, None, [_PAINT_IS_KEPT]
        rows = matched(
            image=channels_of(image),
            transparency=from_mask(transparency, "transparency"),
            priority=from_mask(priority, "priority"),
            keep=from_mask(keep, "keep"),
            placement_mask=from_mask(placement_mask, "placement_mask"),
        )
        channels, transparencies, priorities, keeps, areas = zip(*rows, strict=True)
        originals = [_on_paper(one, clear, colours) for one, clear in zip(channels, transparencies, strict=True)]
        if frames and (first := next(filter(None, originals), None)):  # A changing background would flicker.
            originals = [original and original.on(first.background) for original in originals]
        pictures = [original.pixels if original else one for original, one in zip(originals, channels, strict=True)]
        visible_priorities = list(map(_where_opaque, priorities, transparencies))
        where = Placement() if placement == "cover" else Placement(size, x, y, auto=placement == "auto")
        settings: dict[str, Any] = {"colours": colours, "extend": extend, "medium": medium}
        if frames:
            where, settings["keep"] = replace(where, mask=areas[0]), _union(keeps)
            shared, cleaned = solve_frames(
                pictures, text, robustness, _union(visible_priorities), choices, where, **settings
            )
            solved = [(shared, fit(frame, shared.frame)) for frame in cleaned]
        else:
            places, settings["keeps"] = [replace(where, mask=area) for area in areas], keeps
            solved = solve(pictures, text, robustness, visible_priorities, choices, places, host_progress(), **settings)
        codes = Codes((code for code, _ in solved), is_animation=frames, originals=originals)
        return io.NodeOutput(
            codes,
            to_image([fitted for _, fitted in solved]),
            to_image([bare_symbol(code) for code in codes]) if is_used(cls, _SYMBOL_OUTPUT) else ExecutionBlocker(None),
            ui=status(*dict.fromkeys(_summary(code, choices) for code in codes), *notes),
        )


def _has_painted_transparency(node: type[io.ComfyNode]) -> bool:
    """The host's Load Image sends mask editor strokes on the same output as transparency."""
    loader = wired_from(node, "transparency")
    return loader is not None and loader["class_type"] == "LoadImage" and is_painted(loader["inputs"]["image"])


def _on_paper(channels: np.ndarray, transparency: Mask | None, colours: Colours) -> Original | None:
    """A transparent picture on the background that suits the code's colours. None for an opaque picture."""
    if channels.shape[2] == 3 and (transparency is None or not transparency.any()):
        return None
    return open_original(with_alpha(channels, transparency)).on_paper(colours)


def _where_opaque(priority: Mask | None, transparency: Mask | None) -> Mask | None:
    """A priority that was estimated from the IMAGE also covers colours that are hidden under transparency."""
    if priority is None or transparency is None:
        return priority
    return priority * (1 - resize(transparency, (priority.shape[1], priority.shape[0])))


def _union(masks: Sequence[Mask | None]) -> Mask | None:
    """One mask for all frames. It covers whatever any of them covers."""
    given = [mask for mask in masks if mask is not None]
    return reduce(np.maximum, given) if given else None


def _summary(code: Code, choices: Choices) -> str:
    symbol, (width, height) = code.symbol, code.frame.size
    lines = [
        f"Version {symbol.version}, level {symbol.level}: {symbol.size} modules.",
        f"Canvas: {width} x {height} px.",
    ]
    if choices.free_space == "digits":
        lines.append(f"The text is now: {visible(code.text)}")
    return "\n".join([*lines, *code.notes])
