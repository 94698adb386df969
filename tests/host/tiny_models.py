"""Writes small models that the host's own loaders accept. Run it with `host_scripts.run_with_host`.

The denoisers, the text encoder and the ControlNet are random. The VAEs have TAESD's architecture, with weights that
simply shrink and enlarge a picture, so that what guidance does to a latent can be read in the pixels.
With the argument `full`, it also writes a random checkpoint with a full-size SD 1.5 UNet.
"""

from pathlib import Path

import torch
from safetensors.torch import save_file

UNET = {
    "image_size": 32,
    "in_channels": 4,
    "model_channels": 320,
    "channel_mult": [1],
    "num_res_blocks": [1],
    "transformer_depth": [1],
    "transformer_depth_output": [0, 0],
    "transformer_depth_middle": -1,
    "use_spatial_transformer": True,
    "context_dim": 768,
    "num_heads": 8,
    "legacy": False,
}
FULL_UNET = UNET | {
    "channel_mult": [1, 2, 4, 4],
    "num_res_blocks": [2] * 4,
    "transformer_depth": [1] * 6 + [0] * 2,
    "transformer_depth_output": [1] * 9 + [0] * 3,
    "transformer_depth_middle": 1,
}


def random_weights(network, prefix="", scale=0.02):
    """Host layers skip initialisation, so every weight is set here. One short draw is repeated, for speed."""
    draw = (scale * torch.randn(100_003)).half()
    weights = {}
    for name, value in network.state_dict().items():
        values = draw.roll(len(weights)).repeat(value.numel() // len(draw) + 1)[: value.numel()].view(value.shape)
        weights[prefix + name] = values + (value.ndim == 1 and name.endswith("weight"))  # a norm's gain is about 1
    return weights


def resampling_vae(network, latent_scale, prefix=""):
    """The first three channels carry the colours; every residual branch is zero."""
    weights = {name: torch.zeros(value.shape) for name, value in network.state_dict().items()}
    same, halve, smooth = torch.tensor([[0, 1, 0], [0, 0.5, 0.5], [0.25, 0.5, 0.25]])
    taps = {
        "encoder": {0: same, 2: halve, 6: halve, 10: halve, 14: same * 2**0.5},
        "decoder": {1: same / 2**0.5, 7: same, 12: smooth, 17: smooth, 19: same},
    }
    for half, layers in taps.items():
        for index, tap in layers.items():
            weights[f"taesd_{half}.{index}.weight"][range(3), range(3)] = torch.outer(tap, tap)
    weights["taesd_encoder.14.bias"][:3], weights["taesd_decoder.1.bias"][:3] = -1, 0.5
    weights["vae_scale"] += latent_scale / 2
    return {prefix + name: value for name, value in weights.items()}


def main(*arguments):
    import folder_paths
    from comfy.cldm.cldm import ControlNet
    from comfy.ldm.modules.diffusionmodules.mmdit import MMDiT
    from comfy.ldm.modules.diffusionmodules.openaimodel import UNetModel
    from comfy.ops import disable_weight_init
    from comfy.sd1_clip import SDClipModel
    from comfy.taesd.taesd import TAESD

    torch.manual_seed(0)
    empty = {"device": "meta", "operations": disable_weight_init}
    flow = MMDiT(
        input_size=None,
        in_channels=16,
        depth=2,
        context_embedder_config={"target": "torch.nn.Linear", "params": {"in_features": 768, "out_features": 128}},
        pos_embed_max_size=48,
        num_patches=48**2,
        **empty,
    )
    text_encoder = random_weights(SDClipModel(device="meta").transformer, "cond_stage_model.transformer.")

    def checkpoint(settings):
        unet = random_weights(UNetModel(**settings, out_channels=4, **empty), "model.diffusion_model.", 0.003)
        return unet | text_encoder | resampling_vae(TAESD(latent_channels=4), 0.18215, "first_stage_model.")

    files = {
        "checkpoints/tiny": checkpoint(UNET),
        "controlnet/tiny": random_weights(
            ControlNet(**UNET, hint_channels=3, dtype=torch.float32, **empty), scale=0.05
        ),
        "diffusion_models/flow16": random_weights(flow),
        "vae/flow16": resampling_vae(TAESD(latent_channels=16), 1.5305),
    }
    if "full" in arguments:
        files["checkpoints/full"] = checkpoint(FULL_UNET)
    for name, weights in files.items():
        path = Path(folder_paths.models_dir, f"{name}.safetensors")
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file(weights, path)
