"""Starts and stops a real ComfyUI with this checkout as its one custom node pack."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.error import URLError

from .client import POLL_SECONDS, Client, HostError

REPO = Path(__file__).resolve().parents[2]
PACK = "comfyui-qr-atelier"
# scripts/test unpacks the pinned host into the virtual environment, beside the packages that it needs.
HOST_DIR = Path(os.environ.get("COMFYUI_DIR") or Path(sys.prefix, "comfyui")).resolve()
LOG_NAME = "server.log"
START_SECONDS = 300


@contextmanager
def serve(base_dir: Path, checkout: Path = REPO) -> Iterator[Client]:
    """Run the host on a free loopback port. All that it writes goes into `base_dir`, which is outside the checkout."""
    for folder in ("custom_nodes", "input", "models"):
        (base_dir / folder).mkdir()
    (base_dir / "custom_nodes" / PACK).symlink_to(checkout)
    shutil.copy(HOST_DIR / "input" / "example.png", base_dir / "input")

    port = free_port()
    command = [
        sys.executable,
        HOST_DIR / "main.py",
        *([] if has_gpu() else ["--cpu"]),
        "--listen=127.0.0.1",
        f"--port={port}",
        f"--base-directory={base_dir}",
        "--database-url=sqlite:///:memory:",
        "--disable-api-nodes",
        "--disable-auto-launch",
    ]
    log = base_dir / LOG_NAME
    with log.open("ab") as output, subprocess.Popen(command, cwd=base_dir, stdout=output, stderr=output) as process:
        try:
            client = Client(f"http://127.0.0.1:{port}", base_dir)
            if not comes_up(client, process):
                raise HostError(f"ComfyUI did not start:\n{log.read_text()}")
            if not pack_nodes(client):
                raise HostError(f"ComfyUI did not load the pack:\n{log.read_text()}")
            yield client
        finally:
            process.kill()


def has_gpu() -> bool:
    """To test on the CPU of a machine with an NVIDIA GPU, set CUDA_VISIBLE_DEVICES to an empty string."""
    import torch

    return torch.cuda.is_available() or torch.backends.mps.is_available()


def pack_nodes(client: Client) -> dict[str, dict]:
    """The schemas of this pack's own nodes, by class id."""
    schemas = client.object_info()
    return {name: schema for name, schema in schemas.items() if schema["python_module"] == f"custom_nodes.{PACK}"}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def comes_up(client: Client, process: subprocess.Popen) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            client.get("/system_stats")
        except URLError:
            time.sleep(POLL_SECONDS)
        else:
            return True
    return False
