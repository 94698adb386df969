"""The options of `dream` and of the diffusion nodes: how the model samples, and how it is guided."""

from dataclasses import dataclass, replace

from ..errors import QrError
from .declare import Option, Options, option, options_of
from .making import Look

MOST_SEED = 2**64 - 1
MOST_STEPS = 1000  # Stable Diffusion has this many noise levels.

_SIDES = (128, 2048)
_SIDE_STEP = 8  # diffusers requires sides that are a multiple of this.

PAINTED_LOOK = Look(finders="woven")
"""The default look of a painted code: whatever the model painted stays, finders included."""

PAINTED_LOOK_OPTIONS = [
    replace(options_of(Look)[name], default=getattr(PAINTED_LOOK, name)) for name in ("dots", "finders")
]

MODEL_CONFIG = Option(
    "model_config",
    None,
    "A diffusers folder that holds the settings of a checkpoint file. By default they come from the hub.",
    metavar="FOLDER",
)


@dataclass(frozen=True)
class Sampling(Options):
    """What `dream` asks of the model, apart from the prompt."""

    one_pass: bool = option(
        False,
        "Solve the code while the picture is sampled. It takes half the steps and needs no depth model.",
        choices=(False, True),
    )
    negative: str = option("", "What the picture should not show.", metavar="WORDS")
    width: int | None = option(
        None, "The picture's width in pixels. auto is the size that the model was trained at.", limits=_SIDES
    )
    height: int | None = option(None, "The picture's height in pixels.", limits=_SIDES)
    seed: int = option(0, "Another seed paints another picture.", limits=(0, MOST_SEED))
    steps: int = option(20, "The number of denoising steps in each pass.", limits=(1, MOST_STEPS))
    cfg: float = option(7.0, "How closely to follow the prompt.", limits=(1.0, 100.0))
    denoise: float = option(
        0.6,
        "How much of the picture is repainted under guidance. "
        "Higher lets the model rebuild more of the scene around the code.",
        limits=(0.01, 1.0),
    )
    spacing: str | None = option(
        None,
        "How the timesteps are spaced. auto uses the model's own setting. "
        "A Turbo or Lightning checkpoint file needs trailing.",
        choices=("leading", "trailing", "linspace"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.negative, str):
            raise QrError(f"negative cannot be {self.negative!r}. Describe in words what the picture should not show.")
        for name, side in (("width", self.width), ("height", self.height)):
            if side and side % _SIDE_STEP:
                raise QrError(
                    f"{name} cannot be {side}. Give a multiple of {_SIDE_STEP}, such as {side - side % _SIDE_STEP}."
                )


@dataclass(frozen=True)
class Guidance(Options):
    """How sampling is steered towards a code that scans. The defaults of `delta` and `rate` are GladCoder's."""

    mode: str = option(
        "fast",
        "fast: steers the model's prediction with the default renderer. "
        "paper: GladCoder as published, which backpropagates through the VAE at every step and needs more memory.",
        choices=("fast", "paper"),
    )
    strength: float = option(
        1.0,
        "The share of each correction that is applied. Lower gives the model more freedom, and the repair more to do.",
        limits=(0.0, 1.0),
        step=0.05,
    )
    delta: int = option(
        50, "In paper mode: how far from mid-grey a module must be, in levels of 255.", limits=(0, 127), step=1
    )
    rate: float = option(0.005, "In paper mode: the size of each gradient step.", limits=(0.0, 1.0), step=0.001)


DEFAULT_GUIDANCE = Guidance()
