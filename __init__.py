"""QR Atelier's entry point for ComfyUI."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from comfy_api.latest import ComfyExtension

WEB_DIRECTORY = "./web"


async def comfy_entrypoint() -> "ComfyExtension":
    # This import is local because pytest also imports this file, without ComfyUI.
    from .nodes import load_extension

    return await load_extension()
