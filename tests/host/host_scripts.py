"""Runs a module of this folder in a process of its own that can import ComfyUI, with no server.

The host's `nodes` module has the name of the pack's `nodes` folder, so the two cannot share the tests' process.
"""

import importlib
import subprocess
import sys
from pathlib import Path


def run_with_host(module: str, base_dir: Path, *arguments: str) -> str:
    """Call the module's `main` with `arguments`, on the CPU, and return what it printed."""
    from .server import HOST_DIR

    command = [sys.executable, __file__, HOST_DIR, base_dir, module, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _main(host_dir: str, base_dir: str, module: str, *arguments: str) -> None:
    sys.path[0:1] = [host_dir, str(Path(__file__).parents[1])]
    from comfy.cli_args import args

    args.cpu, args.base_directory = True, base_dir
    importlib.import_module("utils.install_util")  # The host's `nodes` would hide this package behind `comfy/utils.py`.
    importlib.import_module(f"host.{module}").main(*arguments)


if __name__ == "__main__":
    _main(*sys.argv[1:])
