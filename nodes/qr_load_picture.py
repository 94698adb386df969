"""The QrLoadPicture node."""

from collections.abc import Sequence

import numpy as np
from comfy_api.latest import io
from PIL import Image
from torch import Tensor

from ..qrcore import QrError
from ..qrcore.picture import Mask, Pixels
from ..qrcore.picture.files import READ_SUFFIXES
from ..qrcore.picture.original import Original
from ..qrcore.picture.raster import Raster
from ..qrcore.stages import Opened, open_source
from .host import status
from .inputs import CATEGORY, QrSource, output
from .mask_editor import PAINTED_NAME, is_painted, strokes_on
from .picture_files import picture_names, picture_path
from .tensors import blank_mask, to_image, to_mask

_EDITED = "The picture was changed in the mask editor, so the editor's version is used in place of the file."


class QrLoadPicture(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        picker = io.Combo.Input(
            "image",
            options=picture_names(),
            upload=io.UploadType.image,
            tooltip="A photo, an SVG logo, a print file or an animation. Right-click it to open the mask editor.",
        )
        picker.extra_dict = {"qr_suffixes": list(READ_SUFFIXES), "qr_painted": PAINTED_NAME}
        return io.Schema(
            node_id="QrLoadPicture",
            display_name="QR Load Picture",
            category=CATEGORY,
            description="Loads a picture as a viewer shows it, and keeps its transparency apart from what you paint.",
            inputs=[
                picker,
                io.String.Input(
                    "original", default="", optional=True, tooltip="The file that was painted on. The editor sets this."
                ),
            ],
            outputs=[
                output(io.Image, "image", tooltip="The picture, upright and in sRGB, or an animation's frames."),
                output(io.Mask, "transparency", tooltip="White where the file is transparent."),
                output(io.Mask, "painted", tooltip="White where you painted in the mask editor. Wire it to `keep`."),
                output(QrSource, "source", tooltip="For QR Save: the file's colour mode, profile, DPI and timing."),
            ],
        )

    @classmethod
    def validate_inputs(cls, image: str) -> bool | str:
        """This replaces the host's check against the menu, which lacks subfolders and the mask editor's files."""
        try:
            return image is None or picture_path(image).is_file() or f"{image!r} does not exist. Pick or upload a file."
        except QrError as refusal:
            return str(refusal)

    @classmethod
    def fingerprint_inputs(cls, image: str, original: str = "") -> list[tuple[int, int]]:
        paths = [picture_path(name) for name in (image, original if is_painted(image) else "") if name]
        return [(path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.is_file()]

    @classmethod
    def execute(cls, image: str, original: str = "") -> io.NodeOutput:
        chosen = open_source(picture_path(image))
        if not is_painted(image):
            return _outputs(chosen, None)
        painted = np.asarray(chosen.original.raster.in_srgb().image().convert("RGBA"))
        if original and picture_path(original).is_file():
            picked = open_source(picture_path(original))
            if (strokes := strokes_on(picked.original, painted)) is not None:
                return _outputs(picked, strokes)
        edited = open_source(Image.fromarray(painted[..., :3]))
        return _outputs(edited, 1 - painted[..., 3] / np.float32(255), [_EDITED] if original else [])


def _outputs(source: Opened, strokes: Mask | None, notes: Sequence[str] = ()) -> io.NodeOutput:
    original = source.original
    length = [f"An animation of {len(source.frames)} frames."] if source.animation else []
    pictures, transparencies = zip(*map(_split, source.rasters), strict=True)
    return io.NodeOutput(
        to_image(pictures),
        _mask_output(transparencies, original),
        _mask_output([strokes], original),
        source,
        ui=status(*said) if (said := [*length, *original.notes, *notes]) else None,
    )


def _split(raster: Raster) -> tuple[Pixels, Mask | None]:
    """Its colours and its transparency. The colours are not composited, because the solver chooses the background."""
    raster = raster.in_srgb().in_eight_bits()
    if raster.alpha is None:
        return raster.values, None
    return np.where(raster.alpha[..., None] > 0, raster.values, np.uint8(255)), 1 - raster.alpha / np.float32(255)


def _mask_output(masks: Sequence[Mask | None], original: Original) -> Tensor:
    if not any(mask is not None and mask.any() for mask in masks):
        return blank_mask()
    nothing = np.zeros((1, 1), np.float32)  # A GIF's first frame may be opaque although later ones are not.
    return to_mask([nothing if mask is None else mask for mask in masks], original.pixels.shape[1::-1])
