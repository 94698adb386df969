"""The QrPrintSize node."""

from comfy_api.latest import io
from PIL import Image
from torch import Tensor

from ..qrcore.export.printing import advice_at, measure, print_lengths
from ..qrcore.export.writing import save_picture
from .host import batch_report, output_file, status, with_progress
from .inputs import CATEGORY, output, prefix_input
from .tensors import from_image, matched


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
                    "If it is empty, the smallest width that scans is used.",
                ),
                io.String.Input(
                    "distance", default="30 cm", tooltip="How far away the phone is, with its unit: 30 cm, 2 m, 6 ft."
                ),
                prefix_input("qr_print"),
            ],
            outputs=[output(io.String, "advice", tooltip="The verdict, the range and the smallest width.")],
            is_output_node=True,
        )

    @classmethod
    def execute(cls, image: Tensor, width: str, distance: str, filename_prefix: str) -> io.NodeOutput:
        width_mm, distance_mm = print_lengths(width.strip() or None, distance.strip() or None)
        files, reports = [], []
        for index, (pixels, step) in enumerate(with_progress(matched(image=from_image(image)))):
            legibility = measure(pixels, progress=step)
            printed_mm = width_mm or advice_at(legibility, None, distance_mm).smallest_width_mm
            advice, outcome = advice_at(legibility, printed_mm, distance_mm), "Not saved."
            if advice.ok:
                picture = Image.fromarray(pixels)
                path, file = output_file(filename_prefix, index, picture.size, ".png")
                save_picture(picture, path, advice.dpi)
                files.append(file)
                outcome = f"Saved as {path.name}."
            reports.append((index + 1, "saved" if advice.ok else None, f"{outcome}\n{advice.summary}"))
        report = batch_report("saved", reports)
        return io.NodeOutput(report, ui={"images": files} | status(report, files=files))
