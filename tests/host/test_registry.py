"""The pack against the Comfy Registry's specification."""

import re
import sys
from importlib import import_module

from PIL import Image

from .server import REPO


def test_the_project_file_meets_the_specification():
    toml = import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")  # pytest installs tomli if need be.
    settings = toml.loads((REPO / "pyproject.toml").read_text(encoding="utf-8"))
    project, comfy = settings["project"], settings["tool"]["comfy"]
    assert re.fullmatch(r"[a-z]([._-]?[a-z0-9]){1,49}", project["name"]) and "comfyui" not in project["name"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", project["version"])
    assert (REPO / project["license"]["file"]).is_file()
    assert project["urls"]["Repository"].startswith("https://") and comfy["PublisherId"] and comfy["DisplayName"]
    with Image.open(REPO / comfy["Icon"].partition("/main/")[2]) as icon:
        assert icon.width == icon.height <= 400


def test_nothing_that_is_published_uses_environment_variables():
    """The Registry flags a pack that does, and Manager may then refuse to install it."""
    left_out = re.findall(r"^([^#].*)/$", (REPO / ".comfyignore").read_text(encoding="utf-8"), re.MULTILINE)
    folders = [path for path in REPO.glob("[!.]*/") if path.name not in left_out and not (path / "pyvenv.cfg").exists()]
    sources = [*REPO.glob("*.py"), *(path for folder in folders for path in folder.rglob("*.py"))]
    assert REPO / "qrcore" / "workers.py" in sources
    uses = re.compile(r"\b(environb?|getenvb?|putenv|unsetenv|expandvars)\b")
    assert [path for path in sources if uses.search(path.read_text(encoding="utf-8"))] == []
