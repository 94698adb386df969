"""`qrcore.dream`."""

import os

from .diffusion.paper import DELTA, RATE
from .diffusion.pipeline import ModelSource, Request, load_model
from .diffusion.sampling import DENOISE, Guidance, finish, paint
from .errors import QrError, require_choice, require_range
from .options.making import Choices
from .picture.files import PictureSource, open_mask
from .picture.placement import Placement, placement_or_usual
from .progress import Progress, part, silent
from .result import Result
from .solving import require_solvable, solve
from .subject.depth import depth_network
from .subject.priority import ESTIMATORS, estimate_priority, needs_depth_model

_SIDES = (128, 2048)
_SIDE_STEP = 8  # diffusers asks it of every model


def dream(
    prompt: str,
    text: str,
    model: ModelSource,
    robustness: float = 0.5,
    *,
    negative: str = "",
    width: int | None = None,
    height: int | None = None,
    seed: int = 0,
    steps: int = Request.steps,
    cfg: float = Request.cfg,
    denoise: float = DENOISE,
    mode: str = "fast",
    strength: float = 1.0,
    delta: float = DELTA,
    rate: float = RATE,
    priority: PictureSource | None = None,
    estimator: str = "depth",
    depth_model: str | os.PathLike[str] | None = None,
    model_config: ModelSource | None = None,
    version: int | None = None,
    level: str | None = None,
    mask: int | None = None,
    rotation: int | None = None,
    free_space: str = "padding",
    placement: Placement | None = None,
    progress: Progress = silent,
) -> Result:
    """A picture of `prompt` that real decoders have read as `text` (GladCoder). Every refusal is a `QrError`.

    `model` is a hub id, a diffusers folder or a checkpoint file, whose settings come from the folder `model_config`
    or else from the hub. `width` and `height` are the picture's without its quiet zone; by default, the model's own.
    """
    # All that can be refused is refused before the model loads and paints.
    request, guidance = Request(prompt, negative, seed, steps, cfg, denoise), Guidance(mode, strength, delta, rate)
    choices = Choices(version, level, mask, rotation, "threshold" if mode == "paper" else "scanner", free_space)
    require_solvable(text, robustness, choices)
    require_choice("estimator", estimator, ESTIMATORS)
    placed = placement_or_usual(placement)
    _require_side("width", width)
    _require_side("height", height)
    painted = None if priority is None else open_mask(priority)
    if needs_depth_model(estimator, None, painted):
        depth_network(depth_model)

    loaded = load_model(model, model_config)
    reference = loaded.imagine(request, (width or loaded.side, height or loaded.side), part(progress, 0, 0.4))
    protect = estimate_priority(reference, estimator, mask=painted, depth_model=depth_model)
    [(code, canvas)] = solve([reference], text, robustness, [protect], choices, [placed])
    painting = paint(canvas, code, loaded.codec, loaded.sampler(request, part(progress, 0.4, 0.95)), guidance)
    pixels, note = finish(painting, progress=part(progress, 0.95, 1))
    return Result(loaded.allowed(pixels), code, (*code.notes, note))


def _require_side(name: str, side: int | None) -> None:
    if side is not None:
        require_range(name, side, *_SIDES, whole=True)
        if side % _SIDE_STEP:
            raise QrError(
                f"{name} cannot be {side}. Give a multiple of {_SIDE_STEP}, such as {side - side % _SIDE_STEP}."
            )
