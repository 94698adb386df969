"""Observes what guidance asks of the host, on the tiny models, and prints it as JSON.

Run it with `host_scripts.run_with_host`. It calls the nodes directly, so that the host's functions can be watched.
"""

import gc
import importlib
import json
import sys
import weakref
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import comfy.controlnet
import comfy.samplers
import comfy.sd
import folder_paths
import torch
import torch.nn.functional as F
from comfy import model_management
from comfy.latent_formats import Wan21
from comfy.ldm.wan.vae import WanVAE
from comfy_extras.nodes_custom_sampler import Guider_Basic, Guider_DualCFG, Guider_DualModel
from comfy_extras.nodes_model_advanced import ModelSamplingDiscrete
from comfy_extras.nodes_model_patch import DiffSynthCnetPatch, ZImageControlPatch
from safetensors.torch import save_file
from torch.overrides import TorchFunctionMode

import nodes as host_nodes

from .samples import URL, photo, texts
from .server import REPO
from .tiny_models import random_weights

SIDE, STEPS = 272, 8  # With fewer steps, fast guidance would make fewer than its four plans.
WAN_VAE = {"dim": 8, "z_dim": 16, "temperal_downsample": [False, True, True]}
READS = {"item", "tolist", "numpy", "cpu", "nonzero", "__bool__", "__float__", "__int__", "__index__"}

sys.modules["pack"] = ModuleType("pack")
sys.modules["pack"].__path__ = [str(REPO)]


def pack(module):
    return importlib.import_module(f"pack.{module}")


class ReadCounter(TorchFunctionMode):
    """Counts the calls that read a tensor's values. On a GPU, each of them would wait for the device."""

    count = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.count += function.__name__ in READS
        return function(*args, **kwargs or {})


@contextmanager
def watched(owner, name, before=lambda *args, **kwargs: None):
    """Record the calls of a function, and call `before` with the arguments of each."""
    original, calls = getattr(owner, name), []

    def spy(*args, **kwargs):
        calls.append(args)
        before(*args, **kwargs)
        return original(*args, **kwargs)

    with patch.object(owner, name, spy):
        yield calls


class Scene:
    """The tiny checkpoint, a solved picture, and the ways to sample it."""

    def __init__(self):
        model, _, self.vae = host_nodes.CheckpointLoaderSimple().load_checkpoint("tiny.safetensors")
        [self.model] = ModelSamplingDiscrete().patch(
            model, "v_prediction", False
        )  # This makes the random UNet denoise.
        self.prompt = [[torch.zeros(1, 77, 768), {}]]
        solving, choices = pack("qrcore.solving"), pack("qrcore.options.making").Choices(2)
        self.code, canvas = solving.solve(
            solving.Source([photo(size=(SIDE, SIDE))]), solving.Request(URL, choices=choices)
        )
        self.image = torch.from_numpy(canvas)[None] / 255

    def ksampler(self, model, steps=STEPS, latent=None):
        start = {"samples": self.vae.encode(self.image) if latent is None else latent}
        [result] = host_nodes.KSampler().sample(model, 0, steps, 1, "euler", "karras", *[self.prompt] * 2, start, 0.5)
        return self.vae.decode(result["samples"])

    def guided(self, **inputs):
        return pack("nodes.qr_scan_guidance").QrScanGuidance.execute(self.model, self.vae, **inputs)[0]

    def glad(self, mode, steps=STEPS, **settings):
        settings = {"steps": steps, "cfg": 1, "sampler_name": "euler", "scheduler": "karras", "denoise": 0.5} | settings
        inputs = (self.model, self.prompt, self.prompt, self.vae, self.image, [self.code])
        return pack("nodes.glad_denoise_sampler").GladDenoiseSampler.execute(*inputs, 0, mode=mode, **settings)


def costs(scene):
    """For each way to sample: the host's loads in a run, and the reads of tensor values in one step."""
    ways = {
        "plain image-to-image": lambda: scene.ksampler(scene.model),
        "QrScanGuidance, code": lambda: scene.ksampler(scene.guided(code=[scene.code])),
        "QrScanGuidance, text": lambda: scene.ksampler(scene.guided(text=URL), latent=torch.zeros(1, 4, 32, 32)),
        "Glad sampler, fast": lambda: scene.glad("fast"),
        "Glad sampler, paper": lambda: scene.glad("paper", 3),
    }
    counts = {}
    for name, run in ways.items():
        reads, marks = ReadCounter(), []
        with (
            watched(model_management, "load_models_gpu") as loads,
            watched(scene.model.model, "apply_model", lambda *_, r=reads, m=marks, **__: m.append(r.count)),
            reads,
        ):
            run()
        # The first guided step also prepares the code, and in one pass solves it. The worst later step is counted.
        in_steps = sorted(after - before for before, after in pairwise(marks))
        counts[name] = {
            "loads": len(loads),
            "reads a step": in_steps[-2],
            "reads in the first guided step": in_steps[-1],
        }
    return counts


def short_of_memory(scene, evict):
    """The loads while a sampler runs on a full device. With `evict`, the first VAE pass pushes the model out."""
    evictions = [True] * evict

    def make_room(models, **_):
        if models == [scene.vae.patcher] and evictions and evictions.pop():
            model_management.unload_all_models()

    model, start = scene.guided(code=[scene.code]), scene.vae.encode(scene.image)
    model_management.unload_all_models()
    with (
        patch.object(scene.vae, "memory_used_encode", lambda *_: 1e18),
        patch.object(scene.vae, "memory_used_decode", lambda *_: 1e18),
        watched(model_management, "load_models_gpu", make_room) as loads,
    ):
        scene.ksampler(model, latent=start)
    during = [models for (models,) in loads[:-1]]
    return {"VAE loads": during.count([scene.vae.patcher]), "model loads": sum(model in models for models in during)}


def loads_on_a_full_card(scene):
    """The VAE's loads when no memory is free, but the host could take some from a model that it loads on demand."""
    model, start = scene.guided(code=[scene.code]), scene.vae.encode(scene.image)
    with (
        patch.object(model_management, "get_free_memory", lambda _=None, both=False: (1e12, 1e12) if both else 0),
        patch.object(type(scene.vae.patcher), "get_free_memory", lambda *_: 1e12),
        watched(model_management, "load_models_gpu") as loads,
    ):
        scene.ksampler(model, 2, start)
    return [models for (models,) in loads[:-1]].count([scene.vae.patcher])


def guiders(scene):
    """With one prompt everywhere, all guiders predict the same. So each must paint what the ordinary one paints."""
    model, start = scene.guided(code=[scene.code]), scene.vae.encode(scene.image)
    noise, sigmas = torch.randn_like(start), torch.tensor([1.5, 0.7, 0.3, 0])

    def sampled(guider, prompts, *cfg):
        guider.set_conds(*[scene.prompt] * prompts)
        guider.set_cfg(*cfg)
        return guider.sample(noise, start, comfy.samplers.sampler_object("euler"), sigmas, disable_pbar=True, seed=0)

    def refusal(**methods):
        try:
            sampled(type("OtherPacksGuider", (Guider_Basic,), methods)(model), 1, 1)
        except pack("qrcore").QrError as error:
            return str(error)

    usual, plain = (sampled(comfy.samplers.CFGGuider(one), 2, 1) for one in (model, scene.model))
    latents = {
        "basic": sampled(Guider_Basic(model), 1, 1),
        "two models, cfg 1": sampled(Guider_DualModel(model, scene.model), 2, 1),
        "two models": sampled(Guider_DualModel(model, scene.model), 2, 3),
        "two cfgs, both 1": sampled(Guider_DualCFG(model), 3, 1, 1),
        "two cfgs, nested": sampled(Guider_DualCFG(model), 3, 2, 3, True),
    }
    return {
        "errors": {name: float((one - usual).norm() / (plain - usual).norm()) for name, one in latents.items()},
        "refusals": [
            refusal(__call__=Guider_Basic.predict_noise),
            refusal(inner_sample=lambda _, noise, *a, **k: noise),
        ],
    }


def paper_mode_by_sampler(scene):
    """The contrast between light and dark modules that the corrections during sampling add."""
    bare = torch.from_numpy(pack("qrcore.render.bare").bare_symbol(scene.code))

    def contrast(name, rate):
        with patch.object(pack("qrcore.diffusion.paper").PaperGuide, "after_sampling", lambda _, latent: latent):
            picture = scene.vae.decode(scene.glad("paper", 4, sampler_name=name, rate=rate)[1]["samples"])[0]
        return float(picture[bare == 255].mean() - picture[bare == 0].mean())

    def gain(name):
        return contrast(name, 0.02) - contrast(name, 0.0001)

    gains, call = {"euler": gain("euler"), "uni_pc": gain("uni_pc")}, comfy.samplers.KSamplerX0Inpaint.__call__
    with patch.object(comfy.samplers.KSamplerX0Inpaint, "__call__", lambda it, x, *a, **k: call(it, x + 0, *a, **k)):
        return gains | {"euler, passing a copy": gain("euler")}


def decodes(scene):
    """How often guidance runs the real decoder, without and with the preview decoder installed."""

    def count():
        with watched(scene.vae.first_stage_model, "decode") as calls:
            image = scene.ksampler(scene.guided(code=[scene.code]))
        return len(calls) - 1, texts((255 * image[0]).byte().numpy())

    file = Path(folder_paths.models_dir, "vae_approx", "taesd_decoder.safetensors")
    without = count()[0]
    weights = scene.vae.first_stage_model.taesd_decoder.state_dict()
    file.parent.mkdir(exist_ok=True)
    save_file(weights | {"1.weight": weights["1.weight"] / 2}, file)  # The tiny VAE halves the model's latents first.
    folder_paths.filename_list_cache.clear()
    with_preview, read = count()
    file.unlink()
    folder_paths.filename_list_cache.clear()
    return {"without": without, "with": with_preview, "reads as": read}


def paper_mode(scene):
    """The order of events. Copying the host's own VAE object crashes it on an NVIDIA GPU, so that raises here."""
    events, copies = [], []

    def loading(models, memory_required=0, **options):
        if not options and memory_required:
            events.append("asks for memory")

    def build(**arguments):
        events.append("builds a VAE")
        copy = comfy.sd.VAE(**arguments)
        copies.append(weakref.ref(copy.first_stage_model))
        return copy

    def emptying(*_):
        gc.collect()
        if copies:
            events.append(f"empties the cache with the copy {'still held' if copies[0]() else 'freed'}")

    with (
        patch.object(type(scene.vae.first_stage_model), "__deepcopy__", lambda *_: 1 / 0, create=True),
        patch.object(pack("nodes.host_vae"), "VAE", build),
        watched(model_management, "load_models_gpu", loading),
        watched(model_management, "soft_empty_cache", emptying),
    ):
        scene.glad("paper", 1)
    return events


def video_vae(scene):
    """On a random VAE of Qwen-Image's kind, whose latents have a time axis: how far our passes are from the host's."""
    vae, latent_format = comfy.sd.VAE(sd=random_weights(WanVAE(**WAN_VAE), scale=0.1)), Wan21()
    model = scene.model.clone()
    model.add_object_patch("latent_format", latent_format)
    host_vae, rgb = pack("nodes.host_vae").HostVae(model, vae), torch.rand(3, 16, 24)
    codec = host_vae.codec()
    with patch.object(model.model, "latent_format", latent_format):
        latent = codec.encode(rgb)
        image = codec.decode(latent)
        with host_vae.sampling((1, *latent.shape)), patch.multiple(vae, encode=None, decode=None):
            pairs = [(codec.encode(rgb), latent), (codec.decode(latent), image)]
            with torch.inference_mode(False), torch.enable_grad():
                pairs.append((codec.differentiable_decode(latent.clone().requires_grad_()), image))
                pairs[-1][0].sum().backward()
    return [float((ours - hosts).abs().max() / hosts.std()) for ours, hosts in pairs]


def errors_in_the_window(scene):
    """Every input shows the code's square in white. After cropping, it must be where the model sees the code."""
    placement = pack("qrcore.picture.placement").Placement(0.4, 0.9, 0.2)
    solving = pack("qrcore.solving")
    code, _ = solving.solve(solving.Source([photo(size=(400, 600))], placement=placement), solving.Request(URL))
    view = pack("qrcore.diffusion.window").window(code, 8)

    def square(frame):
        left, top, right, bottom = frame.box
        return F.pad(
            torch.ones(1, 1, bottom - top, right - left), (left, frame.size[0] - right, top, frame.size[1] - bottom)
        )

    mask, vae = square(code.frame), scene.vae
    image = mask.movedim(1, -1).repeat(1, 1, 1, 3)
    network = SimpleNamespace(model=SimpleNamespace(additional_in_dim=0, process_input_latent_image=lambda x: x))
    model = scene.model.clone()
    model.set_model_double_block_patch(DiffSynthCnetPatch(network, vae, image, 1, mask[:, None]))
    model.set_model_noise_refiner_patch(ZImageControlPatch(network, vae, image, 1, image))
    control = comfy.controlnet.ControlBase().set_cond_hint(image.movedim(-1, 1), extra_concat=[mask])
    control.copy = comfy.controlnet.ControlBase
    left, top = (side // 8 for side in code.frame.box[:2])
    extras = {"control": control, "concat_mask": mask, "concat_latent_image": vae.encode(image)}
    extras["reference_latents"] = [vae.encode(image), other := torch.zeros(1, 4, 8, 8)]
    extras["area"] = (code.frame.side // 8, code.frame.side // 8, top, left)

    cropper = pack("nodes.windowed").WindowCropper(view, 0, vae)
    patches = cropper.model(model).model_options["transformer_options"]["patches"]
    [[_, extras]] = cropper.conditionings(positive=[[scene.prompt[0][0], extras]])["positive"]
    assert torch.equal(extras["reference_latents"][1], other), "a reference of another shape is not the poster"
    cropped = {
        "reference": vae.decode(extras["reference_latents"][0])[..., 0],
        "Qwen hint": vae.decode(patches["double_block"][0].encoded_image)[..., 0],
        "Qwen mask": patches["double_block"][0].mask,
        "Z-Image inpainting picture": patches["noise_refiner"][0].inpaint_image[..., 0],
        "ControlNet hint": extras["control"].cond_hint_original,
        "ControlNet mask": extras["control"].extra_concat_orig[0],
        "inpainting mask": extras["concat_mask"],
        "inpainting latent": vae.decode(extras["concat_latent_image"])[..., 0],
        "area": extras["mask"],
    }
    expected = square(view.shown.frame)
    return {name: float((maps.round() - expected).abs().mean() / expected.mean()) for name, maps in cropped.items()}


@torch.inference_mode()
def main():
    scene = Scene()
    scene.ksampler(scene.guided(code=[scene.code]), 1)  # The first run calibrates the VAE.
    observed = {
        "costs": costs(scene),
        "short of memory": short_of_memory(scene, evict=False),
        "evicted once": short_of_memory(scene, evict=True),
        "loads on a full card": loads_on_a_full_card(scene),
        "guiders": guiders(scene),
        "paper mode by sampler": paper_mode_by_sampler(scene),
        "decodes": decodes(scene),
        "paper mode": paper_mode(scene),
        "errors with a video VAE": video_vae(scene),
        "errors in the window": errors_in_the_window(scene),
    }
    print(json.dumps(observed))
