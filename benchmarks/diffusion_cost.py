"""What guidance costs at 592 pixels and 20 steps, with a full-size SD 1.5 UNet (random weights) and the real VAE.

    python -m benchmarks.diffusion_cost [PART ...]

A whole run takes up to half an hour on a CPU, so each part is timed once, in a process of its own, and the calls are
counted in a run whose networks cost nothing. Parts are kept in benchmarks/out/diffusion; with names, it only measures
those. On a GPU it times the whole runs. Memory is read from Linux's /proc.
"""

import json
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from qrcore.diffusion.codec import Codec
from qrcore.diffusion.guide import Level, euler_step
from qrcore.diffusion.sampling import Guidance, Sampler, paint
from qrcore.picture.colour import default_device
from qrcore.render.lab import render
from qrcore.solving import Choices, solve

from .diffusion import TEXT, real_codec
from .scoring import OUT, pictures
from .stand_in import sigmas

SIDE, STEPS = 592, 20
MODES = {"plain": Guidance(strength=0), "fast": Guidance(), "paper": Guidance("paper")}
NETWORKS = ("unet", "encode", "decode", "backward")


class Calls(Counter):
    __hash__ = object.__hash__  # it stands for a VAE's weights


def unet() -> tuple[Callable[[Tensor], Tensor], torch.nn.Module]:
    """One step's prediction of noise: the prompt and the negative prompt as a batch of two."""
    from diffusers import UNet2DConditionModel

    with torch.device("meta"):
        network = UNet2DConditionModel(cross_attention_dim=768).requires_grad_(False)
    device = default_device()
    network.to_empty(device=device).to(torch.float16 if device.type == "cuda" else torch.float32)
    draw = 0.02 * torch.randn(max(weight.numel() for weight in network.parameters()), device=device)
    for weight in network.parameters():
        weight.copy_(draw[: weight.numel()].view_as(weight))
    network.to(memory_format=torch.channels_last)

    def predict(noisy: Tensor) -> Tensor:
        pair = noisy.expand(2, -1, -1, -1).to(network.dtype)
        return network(pair, 500, pair.new_ones(2, 77, 768)).sample[:1].float()

    return predict, network


def euler(predict: Callable[[Tensor], Tensor]) -> Sampler:
    def sample(start, view, guide_for):
        schedule, noisy = sigmas(STEPS), start
        guide = guide_for([Level(sigma) for sigma in schedule[:-1]])
        for sigma, following in pairwise(schedule):
            noisy = euler_step(guide, noisy, noisy - sigma * predict(noisy), sigma, following)
        return noisy

    return sample


def whole(mode: str, codec: Codec, predict: Callable[[Tensor], Tensor]) -> Callable[[], None]:
    """A run from the fitted picture to the result. A guided one is charged a pixel repair, needed or not."""
    [(code, canvas)] = solve([pictures(side=528)["astronaut"]], TEXT, choices=Choices(4, "L"))
    assert code.frame.size == (SIDE, SIDE)

    def run() -> None:
        paint(canvas, code, codec, euler(predict), MODES[mode])
        if mode != "plain":
            render(canvas, code)

    return run


def resident(field: str) -> float:
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 2**20


def measured(work: Callable[[], object]) -> dict[str, float]:
    """Seconds, and the GiB that the process grew by at its peak."""
    Path("/proc/self/clear_refs").write_text("5")  # forgets the earlier peak
    before, start = resident("VmRSS"), time.perf_counter()
    work()
    return {"seconds": time.perf_counter() - start, "working": resident("VmHWM") - before}


def measure_network(name: str) -> dict[str, float]:
    codec = real_codec()
    predict, network = unet() if name == "unet" else (None, codec.weights)

    def once(side: int, device: str = "cpu") -> None:
        latent = torch.randn(4, side // 8, side // 8, device=device)
        if name == "unet":
            predict(latent[None])
        elif name == "encode":
            codec.encode(torch.rand(3, side, side, device=device))
        elif name == "decode":
            codec.decode(latent)
        else:
            codec.traced_decode(latent.requires_grad_()).square().sum().backward()

    once(64)
    figures = measured(lambda: once(SIDE))
    network.to("meta")
    with FlopCounterMode(display=False) as counter:
        once(SIDE, "meta")
    weights = sum(weight.nbytes for weight in network.parameters()) / 2**30
    return figures | {"tflop": counter.get_total_flops() / 1e12, "weights": weights}


def measure_rest(mode: str) -> dict[str, float]:
    """All but the networks, and how often each of them is called once the VAE is calibrated."""
    calls = Calls()

    def counted(name: str, function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
        return lambda tensor: calls.update([name]) or function(tensor)

    def enlarge(latent: Tensor) -> Tensor:
        return F.interpolate(latent[None], scale_factor=8)[0]

    encode = counted("encode", lambda rgb: F.avg_pool2d(rgb, 8))
    codec = Codec(encode, counted("decode", enlarge), counted("backward", enlarge), 8, calls)
    run = whole(mode, codec, counted("unet", torch.zeros_like))
    working = measured(run)["working"]
    calls.clear()
    return measured(run) | {"working": working} | {name: calls[name] for name in NETWORKS}


def path_of(part: str) -> Path:
    return OUT / "diffusion" / f"cost-{part}.json"


def by_parts() -> None:
    parts = {}
    for name in (*NETWORKS, *MODES):
        if not path_of(name).exists():
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
        parts[name] = json.loads(path_of(name).read_text())
    print("| part | seconds | TFLOP | working GiB |\n" + "|---" * 4 + "|")
    for name in NETWORKS:
        print("| {} | {seconds:.1f} | {tflop:.2f} | {working:.2f} |".format(name, **parts[name]))
    print(f"\n| mode | {' | '.join(NETWORKS)} | the rest, s | seconds | TFLOP | peak GiB |\n" + "|---" * 9 + "|")
    for mode in MODES:
        rest = parts[mode]
        seconds, tflop = (sum(rest[name] * parts[name][key] for name in NETWORKS) for key in ("seconds", "tflop"))
        # The networks run one at a time. The rest is counted as if all of it stayed in memory beside them.
        working = rest["working"] + max(parts[name]["working"] for name in NETWORKS if rest[name])
        peak = parts["unet"]["weights"] + parts["decode"]["weights"] + working
        calls = " | ".join(str(rest[name]) for name in NETWORKS)
        print(
            f"| {mode} | {calls} | {rest['seconds']:.1f} | {seconds + rest['seconds']:.0f} | {tflop:.1f} | {peak:.2f} |"
        )


def on_gpu() -> None:
    predict = unet()[0]
    for mode in MODES:
        run = whole(mode, real_codec(), predict)
        run()
        torch.cuda.reset_peak_memory_stats()
        seconds = measured(run)["seconds"]  # it ends by copying the picture back, which waits for the GPU
        print(f"{mode}: {seconds:.2f} s, {torch.cuda.max_memory_allocated() / 2**30:.2f} GiB")


if __name__ == "__main__":
    for chosen in sys.argv[1:]:
        path_of(chosen).parent.mkdir(parents=True, exist_ok=True)
        path_of(chosen).write_text(json.dumps((measure_network if chosen in NETWORKS else measure_rest)(chosen)))
    if not sys.argv[1:]:
        (on_gpu if torch.cuda.is_available() else by_parts)()
