"""The call to resvg."""

import io
from pathlib import Path
from typing import Any

from PIL import Image

DEFAULT_FONT = Path(__file__).parent.parent / "fonts" / "DejaVuSans.ttf"
CSS_DPI = 96


def rasterise(markup: str, **options: object) -> Image.Image:
    """Markup that we wrote, as an RGBA image. `options` are resvg's."""
    return Image.open(io.BytesIO(png_of(markup, **options)))


def png_of(markup: str, **options: Any) -> bytes:
    import resvg_py

    return resvg_py.svg_to_bytes(markup, **{"dpi": CSS_DPI, "skip_system_fonts": True, **options})
