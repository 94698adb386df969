"""The QrProofs node."""

import uuid
from typing import Any, NamedTuple

from comfy_api.latest import io, ui
from comfy_execution.graph_utils import ExecutionBlocker
from PIL import Image
from torch import Tensor
from torch.utils.weak import WeakTensorKeyDictionary

from ..qrcore import QrError
from ..qrcore.options.making import Colours, Look
from ..qrcore.picture.files import open_picture, quantise
from ..qrcore.progress import Progress, part
from ..qrcore.proofing import COLUMNS, COUNT, Proofs, Sitting, proofs_of, unusual
from .codes import Codes
from .host import host_device, host_progress, status
from .inputs import (
    CATEGORY,
    QrCode,
    advanced,
    erase_input,
    keep_input,
    output,
    robustness_input,
    text_input,
    transparency_input,
)
from .previews import temporary_file, write_webp
from .prompts import PROMPT_ACCESS, is_used, on_demand
from .tensors import channels_of, from_mask, matched, to_image, with_alpha
from .widgets import from_widgets, widgets

_SHEET_OUTPUT = 2
_MASKS = ("transparency", "subject", "keep")
_SHEET_SHARE = 0.85  # of the progress


class _Sheet(NamedTuple):
    inputs: dict[str, Any]  # These are held, so that no other tensor gets the id of one of them.
    sitting: Sitting
    proofs: Proofs
    file: ui.SavedResult


# A new choice runs the node again. The sheet is kept for that, for as long as the host keeps the picture.
_sheets = WeakTensorKeyDictionary()


class QrProofs(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrProofs",
            display_name="QR Proofs",
            category=CATEGORY,
            description="Shows nine different codes for one picture, and makes the one that you click at full size.",
            inputs=[
                io.Image.Input("image", tooltip="One picture, of any shape."),
                text_input(
                    "What the code holds. The shorter it is, the more of the picture shows.",
                    "The link or text that the code holds",
                    default="https://example.com",
                ),
                io.Int.Input(
                    "choice", default=1, min=1, max=COUNT, tooltip="The proof to make. Click it on the sheet, and run."
                ),
                robustness_input(),
                transparency_input(),
                io.Mask.Input(
                    "subject", optional=True, tooltip="White on a photograph's subject, to see it as a cut-out too."
                ),
                keep_input(),
                erase_input(),
                *map(
                    advanced, [*widgets(Colours, "ink", "paper", optional=True), *widgets(Look, "seed", optional=True)]
                ),
            ],
            outputs=[
                output(io.Image, "image", tooltip="The chosen code, at full size."),
                output(QrCode, "code", tooltip="That code as it was drawn, with its outlines for QR Save."),
                on_demand(output(io.Image, "sheet", tooltip="The numbered sheet, to send to someone else.")),
            ],
            hidden=[*PROMPT_ACCESS],
            is_output_node=True,
        )

    @classmethod
    def execute(cls, image: Tensor, choice: int, erase: Tensor | None = None, **inputs: Any) -> io.NodeOutput:
        progress = host_progress()
        sheet = _sheet_of(image, inputs, part(progress, 0, _SHEET_SHARE))
        results = sheet.proofs.results
        if choice > len(results):
            raise QrError(" ".join([f"There are only {len(results)} proofs. Lower `choice`.", *sheet.proofs.notes]))
        proof = results[choice - 1]
        result = (
            sheet.sitting.make(proof.options, progress=part(progress, _SHEET_SHARE, 1)) if proof.is_reduced else proof
        )
        result = result.with_erased(from_mask(erase, "erase")[0])
        settings = ", ".join(f"{name} {value}" for name, value in proof.options.items() if name not in _MASKS)
        shown = {
            "columns": COLUMNS,
            "size": sheet.proofs.image.size,
            "labels": [f"{one.label}: {one.details}" for one in results],
        }
        return io.NodeOutput(
            to_image([result.pixels]),
            Codes([result]),
            to_image([open_picture(sheet.proofs.image)]) if is_used(cls, _SHEET_OUTPUT) else ExecutionBlocker(None),
            ui={"qr_sheet": [sheet.file], "qr_proofs": [shown]}
            | status(
                f"Made {choice}: {proof.label}. Settings: {settings or 'the defaults'}.",
                *result.notes,
                *sheet.proofs.notes,
            ),
        )


def _sheet_of(image: Tensor, inputs: dict[str, Any], progress: Progress) -> _Sheet:
    # The host hands over the same tensor for as long as nothing before it has changed.
    known = {name: id(value) if isinstance(value, Tensor) else value for name, value in inputs.items()}
    if image not in _sheets or _sheets[image][0] != known:
        _sheets[image] = known, _new_sheet(image, inputs, progress)
    return _sheets[image][1]


def _new_sheet(image: Tensor, inputs: dict[str, Any], progress: Progress) -> _Sheet:
    rows = matched(image=channels_of(image), **{name: from_mask(inputs.get(name), name) for name in _MASKS})
    if len(rows) > 1:
        raise QrError(f"Proofs are of one picture, and this is a batch of {len(rows)}. Pick one with Image From Batch.")
    [(channels, clear, *masks)], colours = rows, from_widgets(Colours, inputs)
    subject, keep = (None if mask is None or not mask.any() else Image.fromarray(quantise(mask)) for mask in masks)
    given = unusual(
        inputs["robustness"],
        inputs.get("seed", Look.seed),
        ink=colours.ink,
        paper=colours.paper,
        subject=subject,
        keep=keep,
    )
    sitting = Sitting(with_alpha(channels, clear), inputs["text"], given, host_device())
    proofs, name = proofs_of(sitting, progress), f"qr_proofs_{uuid.uuid4().hex[:8]}.webp"
    write_webp([proofs.image], (), temporary_file(name))
    return _Sheet(inputs, sitting, proofs, ui.SavedResult(name, "", io.FolderType.temp))
