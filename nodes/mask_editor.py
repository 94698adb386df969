"""Working with ComfyUI's mask editor. web/loader.js is the browser's half.

The mask editor saves a new PNG whose alpha channel holds the strokes. That loses the picked file's transparency,
profile and frames, so QR Load Picture takes only the strokes from it.
"""

import asyncio
import hashlib
import re
from pathlib import Path

import numpy as np
from aiohttp import web
from PIL import Image
from PIL.ExifTags import Base

from ..qrcore import QrError
from ..qrcore.export.writing import save_picture
from ..qrcore.picture import Mask
from ..qrcore.picture.files import is_animated, opened
from ..qrcore.picture.original import Original
from ..qrcore.stages import open_source
from .picture_files import example_files, picture_path
from .previews import temporary_file, write_webp

PAINTED_NAME = r"(^|/)clipspace-[^/]*$"
"""The names that the mask editor gives its files. JavaScript reads this pattern too."""

_SAMPLE_SIDE = 256  # Two pictures are compared at about this many points along the longer side.
_CHANGED_LEVELS = 48  # The editor ignores colour profiles, which shifts colours by less than this.
_CHANGED_SHARE = 0.001  # A picture with more changed points than this was drawn on or replaced.


def is_painted(name: object) -> bool:
    return isinstance(name, str) and re.search(PAINTED_NAME, name) is not None


def strokes_on(original: Original, painted: np.ndarray) -> Mask | None:
    """The strokes in the editor's RGBA picture, as a mask that is aligned with `original`.

    The editor may have shown the picture turned or mirrored. None means that it holds another picture.
    """
    size, alpha = original.pixels.shape[:2], original.alpha
    step = max(max(size) // _SAMPLE_SIDE, 1)
    is_opaque = True if alpha is None else alpha[::step, ::step] == 255

    def changed_share(view: np.ndarray) -> float:
        difference = np.abs(view[::step, ::step, :3].astype(int) - original.pixels[::step, ::step]).max(2)
        return float(np.mean((difference > _CHANGED_LEVELS) & is_opaque))

    views = [np.rot90(side, turns) for side in (painted, painted[:, ::-1]) for turns in range(4)]
    best = min((view for view in views if view.shape[:2] == size), key=changed_share, default=None)
    if best is None or changed_share(best) > _CHANGED_SHARE:
        return None
    # An editor that was given the file itself, and not its opaque copy, counts the transparency as strokes.
    unpainted = alpha if alpha is not None and (best[..., 3] <= alpha).all() else 255
    return (unpainted - best[..., 3]) / np.float32(255)


async def serve_editor_copy(request: web.Request) -> web.Response:
    """Answer with the name of a file that the editor can show for a picked one: that file itself, or a copy."""
    try:
        return web.json_response({"name": await asyncio.to_thread(_editor_copy, str((await request.json())["name"]))})
    except QrError as refusal:
        raise web.HTTPBadRequest(text=str(refusal)) from None


def _editor_copy(name: str) -> str:
    path = picture_path(name)
    moves = is_animated(path)
    if _editor_shows(path) and not moves and name not in example_files():
        return name
    version = hashlib.sha256(f"{path} {path.stat().st_mtime_ns}".encode(errors="replace")).hexdigest()[:16]
    copy = f"qr_atelier/{version}.{'webp' if moves else 'png'}"
    if not (target := temporary_file(copy)).exists():
        source = open_source(path)
        frames = [Image.fromarray(frame) for frame in source.frames]
        if source.animation:
            write_webp(frames, source.animation.durations, target)
        else:
            save_picture(frames[0], target)
    return f"{copy} [temp]"


def _editor_shows(path: Path) -> bool:
    with opened(path) as (image, _):
        is_upright = image.getexif().get(Base.Orientation, 1) == 1
        is_plain = image.format in ("PNG", "JPEG", "WEBP") and image.mode == "RGB" and not image.has_transparency_data
        return is_upright and is_plain and not image.info.get("icc_profile")
