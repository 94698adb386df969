"""The QrPrintSize node."""

from pathlib import Path

import folder_paths
from comfy_api.latest import io, ui
from PIL import Image
from torch import Tensor

from ..qrcore.export.printing import advice_at, measure, print_lengths
from ..qrcore.picture import Pixels
from ..qrcore.picture.files import save_picture
from .host import from_image, matched, status, with_progress
from .inputs import CATEGORY


class QrPrintSize(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="QrPrintSize",
            display_name="QR Print Size",
            category=CATEGORY,
            description="Says whether a print of some width scans from some distance, and saves it with the right DPI.",
            inputs=[
                io.Image.Input("image", tooltip="A finished picture QR code."),
                io.String.Input(
                    "width",
                    default="",
                    tooltip="The whole picture's printed width, with its unit: 60 mm, 21 cm, 8.5 in. "
                    "Left empty, the smallest that scans.",
                ),
                io.String.Input(
                    "distance", default="30 cm", tooltip="How far away the phone is, with its unit: 30 cm, 2 m, 6 ft."
                ),
                io.String.Input(
                    "filename_prefix",
                    default="qr_print",
                    tooltip="The start of the PNG's name in the output folder. Only a print that scans is saved.",
                ),
            ],
            outputs=[io.String.Output("advice", tooltip="The verdict, the range and the smallest width.")],
            is_output_node=True,
        )

    @classmethod
    def execute(cls, image: Tensor, width: str, distance: str, filename_prefix: str) -> io.NodeOutput:
        width_mm, distance_mm = print_lengths(width.strip() or None, distance.strip() or None)
        saved, said = [], []
        for index, (pixels, step) in enumerate(with_progress(matched(image=from_image(image)))):
            legibility = measure(pixels, progress=step)
            printed = width_mm or advice_at(legibility, None, distance_mm).smallest_width_mm
            advice = advice_at(legibility, printed, distance_mm)
            if advice.ok:
                saved.append(_save(pixels, filename_prefix.replace("%batch_num%", str(index)), advice.dpi))
            outcome = f"Saved as {saved[-1].filename}." if advice.ok else "Not saved."
            said.append(f"{f'Picture {index + 1}: ' if len(image) > 1 else ''}{outcome}\n{advice.summary}")
        words = "\n\n".join(said)
        return io.NodeOutput(words, ui=ui.SavedImages(saved).as_dict() | status(words))


def _save(pixels: Pixels, prefix: str, dpi: float | None) -> ui.SavedResult:
    """Named as SaveImage names its files, which cannot carry a DPI."""
    image = Image.fromarray(pixels)
    folder, name, counter, subfolder, _ = folder_paths.get_save_image_path(
        prefix, folder_paths.get_output_directory(), *image.size
    )
    path = Path(folder, f"{name}_{counter:05}_.png")
    save_picture(image, path, dpi)
    return ui.SavedResult(path.name, subfolder, io.FolderType.output)
