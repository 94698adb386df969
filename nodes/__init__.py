"""The ComfyUI nodes. A node is added by adding its file to this folder, and its help page to web/docs."""

import pkgutil
from importlib import import_module
from pathlib import Path

from aiohttp import web
from comfy_api.latest import ComfyExtension, io
from server import PromptServer


class QrAtelier(ComfyExtension):
    async def on_load(self) -> None:
        # The host lists the templates in workflows/, but would look for their files in examples/, which it tries first.
        if server := getattr(PromptServer, "instance", None):  # a script that embeds the host has none
            pack = Path(__file__).parents[1]
            server.app.add_routes([web.static(f"/api/workflow_templates/{pack.name}", pack / "workflows")])

    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        modules = [import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)]
        return [
            member
            for module in modules
            for member in vars(module).values()
            if isinstance(member, type) and issubclass(member, io.ComfyNode) and member.__module__ == module.__name__
        ]
