"""A direct transcription of Wu et al., with nothing done for speed. It is the baseline for the product's style stage.

Its style stage shares only VGG-16's weights and the layers' weights with the product, so it also checks our loss.
"""

from collections.abc import Callable

import torch
from safetensors.torch import load_file
from torch import Tensor
from torchvision.models.vgg import cfgs, make_layers
from torchvision.transforms.functional import normalize

from qrcore.options.making import DEFAULT_BLEND, Blend, Choices, Look
from qrcore.picture import Pixels
from qrcore.picture.colour import to_pixels, to_tensor
from qrcore.render.drawing import Task
from qrcore.render.wu import method
from qrcore.render.wu.style_loss import LAYER_WEIGHTS, PAPER_SIDE
from qrcore.render.wu.vgg import weights_path
from qrcore.solving import Request, Source, solve
from qrcore.subject.priority import estimate_priority
from qrcore.symbol.code import Code
from qrcore.symbol.frame import region

from .scoring import square

TEXT = "https://www.bing.com/"  # This is the text that the paper encodes.

_LAYERS = (1, 6, 11, 18, 25)  # The indices of the ReLUs after conv1_1 to conv5_1.


def plain(pixels: Pixels, text: str) -> Pixels:
    """All three stages, at the paper's version 6 and 369 px. No decoder reads the result."""
    code, canvas = baseline(pixels, text)
    return unverified(canvas, code, transfer(canvas[region(code.frame.box)], code))


def unverified(
    canvas: Pixels, code: Code, stylized: Pixels | None = None, blend: Blend = DEFAULT_BLEND, strength: float = 0.5
) -> Pixels:
    """One run of the paper's renderer, which is neither read nor strengthened. `stylized` is the symbol's square."""
    task = Task(canvas, code, Look("wu"), blend, stylized, torch.device("cpu"))
    return method.as_published(task, strength).raster(canvas)


def baseline(pixels: Pixels, text: str) -> tuple[Code, Pixels]:
    """The paper's baseline symbol, Q^Art (III-A), and its canvas."""
    picture = square(pixels, PAPER_SIDE)
    choices = Choices(version=6, level="L", target="threshold")
    return solve(Source([picture], estimate_priority(picture, "centre")), Request(text, 0.5, choices))


def transfer(
    picture: Pixels,
    code: Code,
    iterations: int = 30,
    accuracy: float = 200,
    watch: Callable[[Tensor, list[float]], None] = lambda image, terms: None,
) -> Pixels:
    """The stylised symbol, Q^t (III-B), by L-BFGS from Q^Art as in Gatys et al. An iteration is one backward pass."""
    terms = losses(picture, code, accuracy)
    image = _drawn(code).clone().requires_grad_()
    optimiser = torch.optim.LBFGS([image], max_iter=1)

    def closure() -> Tensor:
        optimiser.zero_grad()
        each = terms(image)
        each.sum().backward()
        watch(image.detach(), each.tolist())
        return each.sum()

    for _ in range(iterations):
        optimiser.step(closure)
        image.data.clamp_(0, 1)
    return to_pixels(image)


def losses(picture: Pixels, code: Code, accuracy: float = 200) -> Callable[[Tensor], Tensor]:
    """The content, style and accuracy terms of Eq. 4, for a picture of 9 pixels a module."""
    network = make_layers(cfgs["D"]).requires_grad_(False)
    weights = load_file(weights_path())
    network.load_state_dict({name: weights[f"features.{name}"] for name in network.state_dict()})

    def features(image: Tensor) -> list[Tensor]:
        x, found = normalize(image, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])[None], []
        for index, layer in enumerate(network):
            x = layer(x)
            if index in _LAYERS:
                found.append(x[0].flatten(1))
        return found

    background, art = to_tensor(picture), _drawn(code)
    offset = (torch.arange(len(picture)) % 9 - 4) ** 2
    target = torch.where(offset[:, None] + offset <= 3**2, art, background)
    content, grams = features(art)[3], [f @ f.T for f in features(background)]

    def terms(image: Tensor) -> Tensor:
        found = features(image)
        style = sum(
            omega * ((f @ f.T - gram) ** 2).sum() / (4.0 * f.shape[0] ** 2 * f.shape[1] ** 2)
            for omega, f, gram in zip(LAYER_WEIGHTS, found, grams, strict=True)
        )
        return torch.stack(
            [((found[3] - content) ** 2).sum() / 2, 1e6 * style, accuracy * ((image - target) ** 2).sum() / 2]
        )

    return terms


def _drawn(code: Code) -> Tensor:
    return torch.kron(torch.tensor(~code.symbol.modules).float().contiguous(), torch.ones(9, 9)).expand(3, -1, -1)
