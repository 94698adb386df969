"""Checks the schemas against the rules of ComfyUI 0.3.64 that later hosts dropped. See host_scripts.py."""

import asyncio
import sys
from importlib import import_module
from pathlib import Path

from .server import REPO


def main() -> None:
    from folder_paths import base_path

    (Path(base_path) / "pack").symlink_to(REPO)
    sys.path.append(base_path)
    import_module("utils.install_util")  # The host's own `utils` package must be imported before its `server`.
    extension = asyncio.run(import_module("pack").comfy_entrypoint())
    assert "on_load" not in vars(type(extension)), "That host never calls on_load."
    for node in asyncio.run(extension.get_node_list()):
        schema = node.define_schema()
        ids = [field.id for field in (*schema.inputs, *schema.outputs)]
        assert len(set(ids)) == len(ids), f"{schema.node_id} has an input and an output with the same id."
        assert all(field.display_name != field.id for field in schema.outputs), f"{schema.node_id} lacks display names."
        assert not any(field.advanced for field in schema.inputs), f"{schema.node_id} passes `advanced=`."
