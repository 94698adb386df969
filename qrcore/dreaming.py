"""`qrcore.dream`."""

import os
from collections.abc import Sequence
from dataclasses import replace

from .diffusion import CodeRequest, Guide, NoiseLevel, OnePassGuide, finish, paint
from .diffusion.codec import as_pixels
from .diffusion.loading import ModelSource, load_model
from .diffusion.painting import Painting
from .diffusion.pipeline import Model
from .errors import QrError, require_choice
from .options.diffusion import PAINTED_LOOK, Guidance, Sampling
from .options.making import ROBUSTNESS, Choices, Colours, Composition
from .options.placement import Placement
from .picture.files import PictureSource, open_mask
from .picture.placement import placement_or_usual
from .progress import Progress, part, silent
from .result import Result
from .solving import Request, Source, protect, solve
from .subject.depth import DEPTH
from .subject.priority import ESTIMATORS, estimate_priority, model_needed

_REFERENCE_DONE, _SAMPLING_DONE = 0.4, 0.95  # Shares of the progress bar.


def dream(
    prompt: str,
    text: str,
    model: ModelSource,
    robustness: float = ROBUSTNESS.default,
    *,
    one_pass: bool = Sampling.one_pass,
    negative: str = Sampling.negative,
    width: int | None = None,
    height: int | None = None,
    seed: int = Sampling.seed,
    steps: int = Sampling.steps,
    cfg: float = Sampling.cfg,
    denoise: float = Sampling.denoise,
    spacing: str | None = None,
    mode: str = Guidance.mode,
    strength: float = Guidance.strength,
    delta: int = Guidance.delta,
    rate: float = Guidance.rate,
    priority: PictureSource | None = None,
    estimator: str | None = None,
    depth_model: str | os.PathLike[str] | None = None,
    model_config: ModelSource | None = None,
    version: int | None = None,
    level: str | None = None,
    mask: int | None = None,
    rotation: int | None = None,
    free_space: str = Choices.free_space,
    faces: str | None = Choices.faces,
    placement: Placement | None = None,
    dots: str = PAINTED_LOOK.dots,
    finders: str = PAINTED_LOOK.finders,
    ink: str | None = None,
    paper: str | None = None,
    progress: Progress = silent,
) -> Result:
    """A picture of `prompt` that real decoders have read as `text`. Every refusal is a `QrError`.

    `model` is a hub id, a diffusers folder or a checkpoint file. By default it paints a reference picture and then
    repaints it under guidance (GladCoder), and the quiet zone is added around `width` and `height`. With `one_pass`,
    it samples once, and the quiet zone is inside that size. The options are declared in `qrcore.options`.
    """
    # Check everything first, because loading the model and sampling take a long time.
    if not isinstance(prompt, str) or not prompt.strip():
        raise QrError("There is no prompt. Describe the picture in words, such as: a lighthouse at dusk.")
    sampling = Sampling(one_pass, negative, width, height, seed, steps, cfg, denoise, spacing)
    guidance, look = Guidance(mode, strength, delta, rate), replace(PAINTED_LOOK, dots=dots, finders=finders)
    choices = Choices(version, level, mask, rotation, "threshold" if mode == "paper" else "scanner", free_space, faces)
    painted = None if priority is None else open_mask(priority)
    request = CodeRequest(text, robustness, placement_or_usual(placement), choices, Colours(ink, paper), painted)
    estimator = _estimator(estimator, one_pass)
    if one_pass and mode == "paper":
        raise QrError("Paper mode needs a reference picture, so it cannot run in one pass. Use the fast mode.")
    if needed := model_needed(estimator, None, painted):
        needed.load(depth_model if needed is DEPTH else None, progress)

    loaded = load_model(model, model_config)
    if one_pass:
        painting = _in_one_pass(loaded, prompt, sampling, request, strength, part(progress, 0, _SAMPLING_DONE))
    else:
        latent = loaded.text_to_latent(prompt, sampling, Guide, part(progress, 0, _REFERENCE_DONE))
        reference = as_pixels(loaded.codec.decode(latent))
        loaded.require_safe(reference)
        protected = estimate_priority(reference, estimator, mask=painted, depth_model=depth_model)
        code, canvas = solve(
            Source([reference], protected, placement=request.placement),
            Request(text, robustness, choices, colours=request.colours, composition=Composition("fill")),
        )
        sampler = loaded.sampler(prompt, sampling, part(progress, _REFERENCE_DONE, _SAMPLING_DONE))
        painting = paint(canvas, code, loaded.codec, sampler, guidance)

    result = Result.of(finish(painting, look, progress=part(progress, _SAMPLING_DONE, 1)), inputs=(priority,))
    loaded.require_safe(result.pixels)
    return result


def _estimator(asked: str | None, one_pass: bool) -> str:
    if asked is None:
        return "saliency" if one_pass else "depth"
    require_choice("estimator", asked, ESTIMATORS)
    if one_pass and asked != "saliency":
        raise QrError(f"One pass always finds the subject by saliency. Use two passes for the {asked} estimator.")
    return asked


def _in_one_pass(
    model: Model, prompt: str, sampling: Sampling, request: CodeRequest, strength: float, progress: Progress
) -> Painting:
    request.require_room(model.size(sampling))
    guides: list[OnePassGuide] = []

    def guide_for(levels: Sequence[NoiseLevel]) -> Guide:
        guides.append(OnePassGuide(levels, model.codec, request, strength))
        return guides[-1]

    latent = model.text_to_latent(prompt, sampling, guide_for, progress)
    pixels = as_pixels(model.codec.decode(latent))
    # Faces and colours have changed since the early prediction, so they are found again for the repair.
    return Painting(pixels, protect(pixels, replace(guides[-1].codes[0], notes=()), colours=request.colours), latent)
