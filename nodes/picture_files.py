"""The files that QR Load Picture offers: those in the host's input folder, and the pack's examples."""

from pathlib import Path

import folder_paths

from ..qrcore.picture.files import READ_SUFFIXES
from .host import input_file

_EXAMPLES = Path(__file__).parents[1] / "examples"


def picture_names() -> list[str]:
    return [path.name for path in _pictures(Path(folder_paths.get_input_directory()))] + list(example_files())


def picture_path(name: str) -> Path:
    return example_files().get(name) or input_file(name)


def example_files() -> dict[str, Path]:
    """The pack's own pictures, by the name that the loader shows."""
    return {
        f"examples/{path.name}": path for folder in (_EXAMPLES, _EXAMPLES / "pictures") for path in _pictures(folder)
    }


def _pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.lower() in READ_SUFFIXES and path.is_file())
