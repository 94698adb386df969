"""The ComfyUI nodes. A node is added by adding its file to this folder, and its help page to web/docs."""

import pkgutil
from importlib import import_module

from comfy_api.latest import ComfyExtension, io


class QrAtelier(ComfyExtension):
    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        modules = [import_module(f".{found.name}", __name__) for found in pkgutil.iter_modules(__path__)]
        return [
            member
            for module in modules
            for member in vars(module).values()
            if isinstance(member, type) and issubclass(member, io.ComfyNode) and member.__module__ == module.__name__
        ]
