"""The QartSolver node."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from comfy_api.latest import io
from comfy_execution.graph_utils import ExecutionBlocker
from PIL import Image

from ..qrcore import Code
from ..qrcore.options.declare import options_of
from ..qrcore.options.making import MEDIUM, PIXELS, QUIET_ZONE, Choices, Colours, Composition
from ..qrcore.options.placement import POSTER_SIZE, Placement
from ..qrcore.options.sources import EXTEND
from ..qrcore.picture import Mask
from ..qrcore.picture.animation import Animation
from ..qrcore.picture.original import Original, open_original
from ..qrcore.picture.resize import resize
from ..qrcore.render.bare import bare_symbol
from ..qrcore.scanner.report.wording import visible
from ..qrcore.solving.request import Request
from ..qrcore.stages import Marked, Opened, sized, solve
from .codes import Codes
from .host import host_progress, refusal_of, status, symbol_in_words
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
from .widgets import from_widget, from_widgets, widget, widgets

_SYMBOL_OUTPUT = 2
_MASKS = ("transparency", "priority", "keep", "subject", "placement_mask")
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
                *widgets(Composition, "compose", optional=True),
                *map(advanced, widgets(Composition, "subject_size", optional=True)),
                io.Mask.Input(
                    "subject", optional=True, tooltip="White on the subject, such as the mask of Remove Background."
                ),
                *map(advanced, widgets(Colours, "finder_ink", optional=True)),
                *(advanced(widget(option, optional=True)) for option in (QUIET_ZONE, PIXELS)),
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
    def validate_inputs(cls, text: str | None, version: str | None, level: str | None) -> bool | str:
        """Refuse a text when the workflow is queued, before a sampler has spent its time. A wired input is None."""
        return text is None or refusal_of(lambda: _request({"text": text, "version": version, "level": level}))

    @classmethod
    def execute(cls, frames: bool = False, **inputs: Any) -> io.NodeOutput:
        request, notes = _request(inputs), []
        PIXELS.check(pixels := from_widget(PIXELS, inputs.get("pixels")))
        if _has_painted_transparency(cls):
            inputs, notes = {"keep": inputs.pop("transparency"), **inputs}, [_PAINT_IS_KEPT]
        batch = _marked(inputs, request.colours)
        solved = solve([_as_animation(batch)] if frames else batch, request, host_progress())
        solved = [sized(one, pixels) for one in solved]
        codes = Codes([one for one in solved for _ in one.pictures])
        return io.NodeOutput(
            codes,
            to_image([canvas for one in solved for canvas in one.canvases]),
            to_image([bare_symbol(code) for code in codes]) if is_used(cls, _SYMBOL_OUTPUT) else ExecutionBlocker(None),
            ui=status(*dict.fromkeys(_summary(code, request.choices) for code in codes), *notes),
        )


def _request(inputs: dict[str, Any]) -> Request:
    plain = {name: inputs[name] for name in ("text", "robustness", "extend", "medium", "quiet_zone") if name in inputs}
    groups = {"choices": Choices, "colours": Colours, "composition": Composition}
    return Request(**plain, **{name: from_widgets(group, inputs) for name, group in groups.items()})


def _marked(inputs: dict[str, Any], colours: Colours) -> list[Marked]:
    """Each picture of the batch, with its masks."""
    where = Placement(inputs["size"], inputs["x"], inputs["y"], auto=inputs["placement"] == "auto")
    where = Placement() if inputs["placement"] == "cover" else where
    masks = {name: from_mask(inputs.get(name), name) for name in _MASKS}
    return [
        Marked(
            Opened(_on_paper(with_alpha(channels, clear), colours)),
            replace(where, mask=area),
            _where_opaque(priority, clear),
            keep,
            subject,
        )
        for channels, clear, priority, keep, subject, area in matched(image=channels_of(inputs["image"]), **masks)
    ]


def _as_animation(batch: Sequence[Marked]) -> Marked:
    """The batch as the frames of one animation. They share one background, since a changing one would flicker."""
    originals = [one.opened.original for one in batch]
    background = next((one.background for one in originals if one.raster.alpha is not None), "white")
    animation = Animation.untimed([one.on(background).pixels for one in originals])
    opened = Opened(originals[0], replace(animation, transparent=[one.raster for one in originals]))
    masks = {name: _union([getattr(one, name) for one in batch]) for name in ("priority", "keep", "subject")}
    return Marked(opened, batch[0].placement, **masks)


def _has_painted_transparency(node: type[io.ComfyNode]) -> bool:
    """The host's Load Image sends mask editor strokes on the same output as transparency."""
    loader = wired_from(node, "transparency")
    return loader is not None and loader["class_type"] == "LoadImage" and is_painted(loader["inputs"]["image"])


def _on_paper(picture: Image.Image, colours: Colours) -> Original:
    """A transparent picture gets the code's paper behind it. In any other, the loader has already put white there."""
    original = open_original(picture)
    return original.on_paper(colours) if picture.has_transparency_data else original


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
    width, height = code.frame.size
    lines = [f"First choice: {symbol_in_words(code)}.", f"Canvas: {width} x {height} px."]
    if choices.free_space == "digits":
        lines.append(f"The text is now: {visible(code.text)}")
    return "\n".join([*lines, *code.notes])
