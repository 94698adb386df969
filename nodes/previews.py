"""Pictures for the editor to show in place of files that it cannot."""

import uuid
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import folder_paths
from comfy_api.latest import io, ui
from PIL import Image, ImageDraw, ImageFont

from ..qrcore.export.writing import write_file
from ..qrcore.picture import Pixels
from ..qrcore.picture.resize import within

_SIDE = 768
_LABEL = "Preview only. Use the download link."
_LABEL_SHARE = 0.045  # The height of its letters, as a share of the picture's width.


def preview(frames: Sequence[Pixels], durations: Sequence[float] = ()) -> ui.SavedResult:
    """A small copy of a picture or an animation. It is labelled, because the editor offers to save it too."""
    name = f"qr_preview_{uuid.uuid4().hex[:8]}.webp"
    write_webp([_labelled(within(frame, _SIDE)) for frame in frames], durations, temporary_file(name))
    return ui.SavedResult(name, "", io.FolderType.temp)


def temporary_file(name: str) -> Path:
    return Path(folder_paths.get_temp_directory(), name)


def write_webp(frames: Sequence[Image.Image], durations: Sequence[float], path: Path) -> None:
    """Lossless, and as fast as WebP can be written."""
    timing = [round(duration) for duration in durations] or 0
    options = {"save_all": True, "append_images": frames[1:], "duration": timing, "quality": 0, "method": 0}
    frames[0].save(content := BytesIO(), "WEBP", lossless=True, **options)
    write_file(path, content.getvalue())


def _labelled(pixels: Pixels) -> Image.Image:
    height, width = pixels.shape[:2]
    letters = max(round(_LABEL_SHARE * width), 1)
    sheet = Image.new("RGB", (width, height + 2 * letters), "dimgrey")
    sheet.paste(Image.fromarray(pixels))
    ImageDraw.Draw(sheet).text((width / 2, height + letters), _LABEL, "white", ImageFont.load_default(letters), "mm")
    return sheet
