"""Loading a transformers model from a folder, or else from the Hugging Face hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import QrError
from ..progress import Progress, silent
from .download import DownloadError, hub_file, require_on_hub

Folder = str | os.PathLike[str]

_FILES = ("config.json", "model.safetensors")
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, which the weights expect.


class Network(nn.Module):
    """A model with its input scaling. ComfyUI sets `device` on a model, which transformers' classes do not allow."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, rgb: Tensor, **inputs: Tensor) -> Any:
        device = next(self.parameters()).device
        mean, deviation = torch.tensor([_MEAN, _DEVIATION], device=device)[..., None, None]
        inputs = {name: value.to(device) for name, value in inputs.items()}
        return self.model(pixel_values=((rgb.to(device) - mean) / deviation)[None], **inputs)


@dataclass(frozen=True, eq=False)
class HubModel:
    role: str  # what messages call it, and the estimator that needs it
    title: str
    repository: str
    architecture: str  # its class in transformers
    settings: dict[str, tuple[str | None, ...]]  # the values that each of these keys may have in its config.json

    def load(self, folder: Folder | None = None, progress: Progress = silent) -> Network:
        """The model in `folder`, or the hub's, loaded once on the CPU. Raising from `progress` abandons a download."""
        if folder is None:
            with self._explained_hub_errors():
                folder = [hub_file(self.repository, name, progress) for name in _FILES][-1].parent
        path = self._checked(folder)
        return _load(self, path, (path / _FILES[1]).stat().st_mtime_ns)

    def require(self, folder: Folder | None = None) -> None:
        """Refuse quickly if the model is neither on disk nor downloadable. Nothing is downloaded or loaded."""
        if folder is not None:
            self._checked(folder)
            return
        with self._explained_hub_errors():
            require_on_hub(self.repository, _FILES[1])

    @property
    def files(self) -> str:
        return f"{' and '.join(_FILES)} from huggingface.co/{self.repository}"

    def _checked(self, folder: Folder) -> Path:
        path = Path(folder).expanduser().resolve()
        if not all((path / name).is_file() for name in _FILES):
            raise QrError(f"There is no {self.role} model in {str(path)!r}. Put {self.files} in that folder.")
        return path

    @contextmanager
    def _explained_hub_errors(self) -> Iterator[None]:
        try:
            yield
        except DownloadError as error:
            raise QrError(
                f"The {self.role} estimator needs {self.title}, which could not be downloaded. Check the connection, "
                "or use the saliency estimator or a mask of your own, which need no model. "
                f"Or put {self.files} in a folder, and name it as the {self.role} model."
            ) from error


@lru_cache(maxsize=2)
def _load(wanted: HubModel, path: Path, modified: int) -> Network:
    import transformers

    if not hasattr(transformers, wanted.architecture):
        raise QrError(f"{wanted.title} needs a newer transformers. Run: pip install --upgrade transformers")
    architecture = getattr(transformers, wanted.architecture)
    refusal = f"{str(path)!r} does not hold a whole {wanted.title}. Put {wanted.files} there."
    try:
        settings, _ = architecture.config_class.get_config_dict(path, local_files_only=True)
        if any(settings.get(key) not in allowed for key, allowed in wanted.settings.items()):
            raise ValueError("another kind of model")
        with torch.inference_mode(False):  # The cached weights are also used outside inference mode.
            model, loading = architecture.from_pretrained(
                path,
                config=architecture.config_class.from_dict(settings),
                local_files_only=True,
                use_safetensors=True,
                output_loading_info=True,
            )
            network = Network(model.float().eval().requires_grad_(False))
    except Exception as error:  # The errors of JSON, safetensors and transformers have no common base class.
        raise QrError(refusal) from error
    if loading["missing_keys"]:  # transformers would fill these weights with random values.
        raise QrError(refusal)
    return network
