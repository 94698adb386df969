"""The QrSave node."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from io import BytesIO
from typing import Any

from comfy.cli_args import args
from comfy_api.latest import io, ui

from ..qrcore import QrError, Result
from ..qrcore.export.formats import FORMATS, PDF, Format
from ..qrcore.export.pdf_set import AS_A_PAGE, write_pdf_set
from ..qrcore.options.export import SHEET, Caption, Prepress
from ..qrcore.picture import Pixels
from ..qrcore.progress import Progress
from ..qrcore.stages import Opened, Solved, finished
from .codes import Codes
from .host import each_picture, input_file, output_file, status
from .inputs import CATEGORY, QrSource, advanced, code_input, only_for, prefix_input
from .previews import preview
from .tensors import from_image, list_items
from .widgets import from_widget, from_widgets, widget, widgets

_PDF_SET = "pdf set"
_FORMATS = {one.extensions[0]: one for one in FORMATS} | {_PDF_SET: PDF}
# The formats that each option applies to. Saved workflows hold the widgets' values in this order.
_PREPRESS: dict[str, Callable[[Format], bool]] = {
    "bleed": lambda one: one.dpi,
    "bleed_included": lambda one: one.dpi,
    "crop_marks": lambda one: one.trim,
    "spot": lambda one: one.separations,
    "profile": lambda one: "CMYK" in one.modes,
    "bits": lambda one: 1 in one.bits,
}
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc")
_PLAYED = ("png", "webp")  # The editor takes any other animated file for a video.


@dataclass(frozen=True, eq=False)
class _Saved:
    """One picture or animation, as a file of its own or as a page of a set."""

    size: tuple[int, int]
    shown: ui.SavedResult
    is_animated: bool = False
    file: ui.SavedResult | None = None
    page: bytes | None = None


class QrSave(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        fps = io.Float.Input(
            "fps",
            default=16,
            min=0.1,
            max=50,
            step=0.01,
            tooltip="An animation's frames per second. If `source` is an animation too, its own timing is kept.",
        )
        return io.Schema(
            node_id="QrSave",
            display_name="QR Save",
            category=CATEGORY,
            description="Saves a picture, vector, print or animation file, and checks that the file itself scans.",
            inputs=[
                io.Image.Input("image", tooltip="Finished picture QR codes, or the frames of one."),
                code_input("The code from QR Lab Renderer or QR Repair. It holds the outlines for SVG and PDF."),
                prefix_input("qr"),
                io.Combo.Input(
                    "format",
                    options=list(_FORMATS),
                    tooltip="png, webp and gif can be animated. pdf set is one PDF of all pictures, with crop marks.",
                ),
                io.String.Input(
                    "width", default="", tooltip="The printed width, such as 60 mm or 8.5 in. It may stay empty."
                ),
                *widgets(Caption, "caption"),
                *map(advanced, widgets(Caption, "font")),
                _only_if(fps, lambda one: one.animation),
                QrSource.Input(
                    "source",
                    optional=True,
                    tooltip="From QR Load Picture. Keeps the file's colour mode, profile, bit depth, DPI and timing.",
                ),
                *(_only_if(widgets(Prepress, name, optional=True)[0], applies) for name, applies in _PREPRESS.items()),
                only_for("format", [_PDF_SET], widget(SHEET, optional=True)),
                *widgets(Caption, "border", optional=True),
            ],
            # It takes the whole list at once, because QR Decode Check may have dropped or reordered pictures.
            is_input_list=True,
            is_output_node=True,
        )

    @classmethod
    def execute(cls, code: list[Codes], **inputs: list[Any]) -> io.NodeOutput:
        outcomes, report = each_picture("saved", _rows(code, inputs), partial(_save, _metadata(cls)))
        saved = [one for one in outcomes if one]
        files = [one.file for one in saved if one.file]
        if pages := [one.page for one in saved if one.page]:
            path, file = output_file(inputs["filename_prefix"][0], 0, saved[0].size, ".pdf")
            write_pdf_set(pages, path, from_widget(SHEET, inputs["sheet"][0]) if "sheet" in inputs else None)
            files, report = [*files, file], f"Saved as {path.name}. {report}"
        shown = {"images": [one.shown for one in saved], "animated": [one.is_animated for one in saved]}
        return io.NodeOutput(ui=shown | status(report, files=files))


def _rows(wired: list[Codes], inputs: dict[str, list[Any]]) -> list[tuple[Any, ...]]:
    """For each file: its number, its frames, its inputs, and the codes that it may hold, with its own first."""
    made = [one for codes in wired for one in codes.made]
    pictures = [
        (frames, item)
        for item in list_items(inputs)
        for frames in _split(from_image(item["image"]), wired[0].is_animation)
    ]
    return [(index, *picture, made[index:] + made[:index]) for index, picture in enumerate(pictures)]


def _save(
    metadata: dict[str, str],
    number: int,
    frames: list[Pixels],
    item: dict[str, Any],
    made: list[Solved | Result],
    progress: Progress,
) -> tuple[_Saved, str]:
    result, source, notes = _finished(frames, made), item.get("source"), []
    if source and source.original.pixels.shape[1::-1] != result.code.frame.source:
        source, notes = None, ["`source` was not used, because the picture was resized after it was loaded."]
    result = _with_source(result, source, item["fps"]).with_caption(_caption(item))
    options, extension = {"width": item["width"].strip() or None, **asdict(_prepress(item))}, item["format"]
    if extension == _PDF_SET:
        notes += result.save(page := BytesIO(), **options | AS_A_PAGE, progress=progress).notes
        return _Saved(result.size, preview([result.pixels]), page=page.getvalue()), "\n".join(["In the set.", *notes])
    path, file = output_file(item["filename_prefix"], number, result.size, f".{extension}")
    notes += result.save(path, **options, metadata=metadata, progress=progress).notes
    if animation := result.animation if _FORMATS[extension].animation else None:
        notes.insert(0, f"An animation of {len(animation.frames)} frames.")
        shown = file if extension in _PLAYED else preview(animation.frames, animation.durations)
    else:
        shown = file if _FORMATS[extension].shown_by_browsers else preview([result.pixels])
    return _Saved(result.size, shown, animation is not None, file), "\n".join([f"Saved as {path.name}.", *notes])


def _only_if(field: io.Input, applies: Callable[[Format], bool]) -> io.Input:
    """An advanced widget that is shown only for the formats that it applies to."""
    return only_for("format", [name for name, one in _FORMATS.items() if applies(one)], advanced(field))


def _prepress(item: dict[str, Any]) -> Prepress:
    """A hidden widget keeps its value, which is not used. A profile is looked for in the input folder."""
    shown = {
        name: item[name] for name, applies in _PREPRESS.items() if name in item and applies(_FORMATS[item["format"]])
    }
    prepress = from_widgets(Prepress, shown)
    return replace(prepress, profile=input_file(str(prepress.profile))) if prepress.profile else prepress


def _split(pictures: list[Pixels], is_animation: bool) -> list[list[Pixels]]:
    """The frames of each file to be saved."""
    return [pictures] if is_animation else [[pixels] for pixels in pictures]


def _finished(frames: list[Pixels], made: list[Solved | Result]) -> Result:
    try:
        return finished(frames, made)
    except QrError as refusal:
        raise QrError(f"{refusal} It was not saved. Send it through QR Repair, and wire that node's code.") from None


def _with_source(result: Result, source: Opened | None, fps: float) -> Result:
    """The result with the source file's properties. An animation gets the source's timing, or else `fps`."""
    animation = result.animation
    if animation and source and source.animation and len(source.animation.frames) == len(animation.frames):
        animation = replace(source.animation, frames=animation.frames)
    elif animation:
        animation = replace(animation, durations=[1000 / fps] * len(animation.frames))
    return replace(
        result,
        original=source.original.on(result.background) if source else result.original,
        animation=animation,
    )


def _caption(item: dict[str, Any]) -> Caption:
    """A font with a file extension is looked for in the input folder. Any other is an installed font's name."""
    caption = from_widgets(Caption, item)
    if caption.font is None:
        return caption
    path = input_file(str(caption.font))
    return replace(caption, font=path) if path.suffix.lower() in _FONT_SUFFIXES else caption


def _metadata(node: type[io.ComfyNode]) -> dict[str, str]:
    """The prompt and the workflow, which the editor opens when the file is dropped on it."""
    entries = {"prompt": node.hidden.prompt, **(node.hidden.extra_pnginfo or {})}
    return {} if args.disable_metadata else {name: json.dumps(value) for name, value in entries.items() if value}
