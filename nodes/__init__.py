"""The ComfyUI nodes. To add one, put its file in this folder and its help page in web/docs."""

import pkgutil
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from aiohttp import web
from comfy_api.latest import ComfyExtension, io
from server import PromptServer

from .mask_editor import serve_editor_copy
from .prompts import prepare_request


class QrAtelier(ComfyExtension):
    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        modules = [import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)]
        nodes: list[Any] = [
            member
            for module in modules
            for member in vars(module).values()
            if isinstance(member, type) and issubclass(member, io.ComfyNode) and member.__module__ == module.__name__
        ]
        for node in nodes:
            # The host then repeats a cached node's status. Older hosts would refuse the schema's keyword for this.
            node.HAS_INTERMEDIATE_OUTPUT = True
        return nodes


async def load_extension() -> QrAtelier:
    """The extension, with its routes and its prompt handler in place. Older hosts never call `on_load` to do that."""
    extension = QrAtelier()
    if server := getattr(PromptServer, "instance", None):  # A script that embeds the host has no server.
        # The host lists the templates in workflows/, but it would look for their files in examples/.
        pack = Path(__file__).parents[1]
        server.app.add_routes([web.static(f"/api/workflow_templates/{pack.name}", pack / "workflows")])
        server.routes.post("/qr_atelier/editor_copy")(serve_editor_copy)
        schemas = [node.define_schema() for node in await extension.get_node_list()]
        server.add_on_prompt_handler(partial(prepare_request, schemas))
    return extension
