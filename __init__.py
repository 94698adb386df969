"""QR Atelier's entry point for ComfyUI."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from comfy_api.latest import ComfyExtension

WEB_DIRECTORY = "./web"


async def comfy_entrypoint() -> "ComfyExtension":
    # Imported here because pytest imports this file too, with no host around it.
    from .nodes import QrAtelier

    return QrAtelier()
