"""pyproject.toml against the Comfy Registry's specification."""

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
