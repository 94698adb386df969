"""The fixtures: `comfy`, one server for the whole run, a new `graph` for each test, and a browser `editor`."""

import shutil
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, sync_playwright

from .client import Client
from .editor import Editor
from .graphs import Graph
from .server import HOST_DIR, serve

BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def comfy(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Client]:
    if not (HOST_DIR / "main.py").is_file():
        pytest.skip(f"There is no ComfyUI in {HOST_DIR}. Run scripts/test, or set COMFYUI_DIR.")
    with serve(tmp_path_factory.mktemp("comfy")) as client:
        yield client


@pytest.fixture
def graph(comfy: Client) -> Graph:
    return Graph(comfy)


# Playwright keeps an event loop running while it is open, which would break asyncio.run in later modules.
@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("There is no chromium on PATH. Run scripts/test, or install it.")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS) as browser,
    ):
        yield browser


@pytest.fixture(scope="module")
def editor(browser: Browser, comfy: Client) -> Iterator[Editor]:
    """Shared by a module's tests, because it is slow to start. Each test opens its own workflow in a new tab."""
    with browser.new_context(viewport={"width": 1280, "height": 800}, service_workers="block") as context:
        editor = Editor(context.new_page(), comfy)
        editor.open()
        yield editor
