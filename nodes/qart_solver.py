"""The QartSolver node."""

from collections.abc import Iterable
from dataclasses import replace

from comfy_api.latest import io
from torch import Tensor

from ..qrcore.options.making import ROTATIONS, Choices
from ..qrcore.picture import Mask
from ..qrcore.picture.placement import Placement
from ..qrcore.picture.resize import resize
from ..qrcore.render.bare import bare_symbol
from ..qrcore.scanner.report.wording import visible
from ..qrcore.solving import solve
from ..qrcore.symbol.code import Code
from ..qrcore.symbol.layout import LEVELS, MASKS, VERSIONS
from .host import from_image, from_mask, host_progress, matched, on_white, status, to_image
from .inputs import CATEGORY, QrCode, advanced, only_for, robustness_input, text_input

_FREE_SPACES = {"padding": "padding", "digits (changes the text)": "digits", "none": "none"}


class QartSolver(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QartSolver",
            display_name="QArt Solver",
            category=CATEGORY,
            description="Finds the valid QR symbol of a text that looks most like a picture, and places it.",
            inputs=[
                io.Image.Input("image", tooltip="The picture, of any shape. It is kept whole."),
                text_input(
                    "What the code holds, exactly as typed. The shorter it is, the more of the picture shows.",
                    "The link or text that the code holds",
                    default="https://example.com",
                ),
                robustness_input(),
                io.Combo.Input(
                    "placement",
                    options=["cover", "position", "auto"],
                    tooltip="cover: the largest centred square. position: by size, x and y. "
                    "auto: by size, off the subject and where it shows least. A placement_mask overrides all three.",
                ),
                _share(
                    "size", 0.4, 0.05, ["position", "auto"], "The code's side, as a share of the picture's shorter."
                ),
                _share("x", 0.5, 0, ["position"], "0 = left, 1 = right."),
                _share("y", 0.5, 0, ["position"], "0 = top, 1 = bottom."),
                _or_auto("version", VERSIONS, "The size of the grid: 21 modules across at 1, and 4 more each step."),
                _or_auto("level", LEVELS, "Error correction, from L to H. More leaves less freedom for the picture."),
                _or_auto("mask", MASKS, "The QR standard's mask pattern. auto tries all eight."),
                _or_auto(
                    "rotation", ROTATIONS, "Turns the symbol anticlockwise, not the picture. auto tries all four."
                ),
                advanced(
                    io.Combo.Input(
                        "target",
                        options=["scanner", "threshold"],
                        tooltip="scanner: the symbol that costs least to render. "
                        "threshold: the papers' black and white picture, filled in order of priority.",
                    )
                ),
                advanced(
                    io.Combo.Input(
                        "free_space",
                        options=list(_FREE_SPACES),
                        tooltip="Which bits the picture may use. padding: those after the text, which stays exact. "
                        "digits: adds # and digits to a URL, for readers that insist on standard padding. "
                        "none: an ordinary symbol.",
                    )
                ),
                io.Mask.Input("priority", optional=True, tooltip="White = protect. Unwired, the subject is estimated."),
                io.Mask.Input(
                    "transparency", optional=True, tooltip="Load Image's MASK. Transparent parts become white."
                ),
                io.Mask.Input(
                    "placement_mask", optional=True, tooltip="The code fills the largest square in this mask's white."
                ),
            ],
            outputs=[
                QrCode.Output("code", tooltip="The symbol, its place and its robustness: one per picture."),
                io.Image.Output("fitted", tooltip="The picture, with room for the quiet zone. Render this one."),
                io.Image.Output("symbol", tooltip="The bare black and white symbol, on the same canvas."),
            ],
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
        version: str,
        level: str,
        mask: str,
        rotation: str,
        target: str,
        free_space: str,
        priority: Tensor | None = None,
        transparency: Tensor | None = None,
        placement_mask: Tensor | None = None,
    ) -> io.NodeOutput:
        choices = Choices(
            version=None if version == "auto" else int(version),
            level=None if level == "auto" else level,
            mask=None if mask == "auto" else int(mask),
            rotation=None if rotation == "auto" else int(rotation),
            target=target,
            free_space=_FREE_SPACES[free_space],
        )
        where = Placement() if placement == "cover" else Placement(size, x, y, auto=placement == "auto")
        rows = matched(
            image=from_image(image),
            priority=from_mask(priority, "priority"),
            transparency=from_mask(transparency, "transparency"),
            placement_mask=from_mask(placement_mask, "placement_mask"),
        )
        solved = solve(
            [on_white(pixels, clear) for pixels, _, clear, _ in rows],
            text,
            robustness,
            [_where_opaque(protect, clear) for _, protect, clear, _ in rows],
            choices,
            [replace(where, mask=area) for *_, area in rows],
            host_progress(),
        )
        codes = [code for code, _ in solved]
        return io.NodeOutput(
            codes,
            to_image([fitted for _, fitted in solved]),
            to_image([bare_symbol(code) for code in codes]),
            ui=status(*dict.fromkeys(_summary(code, choices) for code in codes)),
        )


def _share(name: str, default: float, least: float, placements: list[str], tooltip: str) -> io.Input:
    widget = io.Float.Input(name, default=default, min=least, max=1, step=0.01, tooltip=tooltip)
    return only_for("placement", placements, widget)


def _or_auto(name: str, values: Iterable[object], tooltip: str) -> io.Input:
    return advanced(io.Combo.Input(name, options=["auto", *map(str, values)], tooltip=tooltip))


def _where_opaque(priority: Mask | None, transparency: Mask | None) -> Mask | None:
    """A priority made from LoadImage's picture saw the colours hidden under its transparent parts."""
    if priority is None or transparency is None:
        return priority
    return priority * (1 - resize(transparency, (priority.shape[1], priority.shape[0])))


def _summary(code: Code, choices: Choices) -> str:
    symbol, (width, height) = code.symbol, code.frame.size
    summary = f"Version {symbol.version}, level {symbol.level}: {symbol.size} modules.\nCanvas: {width} x {height} px."
    summary = "\n".join([summary, *code.notes])
    return f"{summary}\nThe text is now: {visible(code.text)}" if choices.free_space == "digits" else summary
