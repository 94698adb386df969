"""A tiny random Stable Diffusion pipeline, as a diffusers folder or as a checkpoint file."""

import json
import re

import diffusers
import torch
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTextModelWithProjection, CLIPTokenizer


def tiny_pipeline(folder, xl=False):
    torch.manual_seed(0)
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    vocabulary = {word: index for index, word in enumerate(["<|startoftext|>", "<|endoftext|>", *letters])}
    folder.mkdir(exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    tokenizer = CLIPTokenizer.from_pretrained(folder, model_max_length=77)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "projection_dim": 16, "num_attention_heads": 1}
    text = CLIPTextConfig(vocab_size=len(vocabulary), num_hidden_layers=2, bos_token_id=0, eos_token_id=1, **sizes)
    more = {
        "addition_embed_type": "text_time",
        "addition_time_embed_dim": 2,
        "projection_class_embeddings_input_dim": 28,
    }
    parts = {
        "tokenizer": tokenizer,
        "text_encoder": CLIPTextModel(text),
        "scheduler": diffusers.PNDMScheduler(
            beta_start=0.00085, beta_end=0.012, beta_schedule="scaled_linear", skip_prk_steps=True, steps_offset=1
        ),
        "unet": diffusers.UNet2DConditionModel(
            sample_size=28,
            down_block_types=["CrossAttnDownBlock2D"],
            up_block_types=["CrossAttnUpBlock2D"],
            block_out_channels=[8],
            layers_per_block=1,
            norm_num_groups=2,
            attention_head_dim=1,
            cross_attention_dim=32 if xl else 16,
            **(more if xl else {}),
        ),
        "vae": diffusers.AutoencoderKL(
            down_block_types=["DownEncoderBlock2D"] * 4,
            up_block_types=["UpDecoderBlock2D"] * 4,
            block_out_channels=[8] * 4,
            norm_num_groups=2,
        ),
    }
    if xl:
        second = {"tokenizer_2": tokenizer, "text_encoder_2": CLIPTextModelWithProjection(text)}
        pipeline = diffusers.StableDiffusionXLPipeline(**parts, **second)
    else:
        unchecked = {"safety_checker": None, "feature_extractor": None, "requires_safety_checker": False}
        pipeline = diffusers.StableDiffusionPipeline(**parts, **unchecked)
    pipeline.save_pretrained(folder)
    return pipeline


def as_checkpoint(pipeline):
    """The tiny pipeline's weights under the names that a single Stable Diffusion 1 file gives them."""
    unet = {
        r"^conv_in": "input_blocks.0.0",
        r"^conv_norm_out": "out.0",
        r"^conv_out": "out.2",
        r"^time_embedding.linear_(\d)": lambda found: f"time_embed.{2 * int(found[1]) - 2}",
        r"(resnets\.\d\.)(\w+)": lambda found: found[1] + residual[found[2]],
        r"^down_blocks.0.resnets.0": "input_blocks.1.0",
        r"^down_blocks.0.attentions.0": "input_blocks.1.1",
        r"^mid_block.resnets.(\d)": lambda found: f"middle_block.{2 * int(found[1])}",
        r"^mid_block.attentions.0": "middle_block.1",
        r"^up_blocks.0.resnets.(\d)": r"output_blocks.\1.0",
        r"^up_blocks.0.attentions.(\d)": r"output_blocks.\1.1",
    }
    residual = {"norm1": "in_layers.0", "conv1": "in_layers.2", "norm2": "out_layers.0", "conv2": "out_layers.3"}
    residual |= {"time_emb_proj": "emb_layers.1", "conv_shortcut": "skip_connection"}
    vae = {
        r"conv_norm_out": "norm_out",
        r"down_blocks.(\d).resnets": r"down.\1.block",
        r"down_blocks.(\d).downsamplers.0": r"down.\1.downsample",
        r"up_blocks.(\d)": lambda found: f"up.{3 - int(found[1])}",
        r"(up.\d).resnets": r"\1.block",
        r"upsamplers.0": "upsample",
        r"mid_block.resnets.(\d)": lambda found: f"mid.block_{int(found[1]) + 1}",
        r"mid_block.attentions.0": "mid.attn_1",
        r"group_norm": "norm",
        r"to_out.0": "proj_out",
        r"to_([qkv])": r"\1",
    }
    text = {r"^(text_model\.)?": "text_model."}
    parts = {"model.diffusion_model": ("unet", unet), "first_stage_model": ("vae", vae)}
    parts["cond_stage_model.transformer"] = ("text_encoder", text)
    weights = {}
    for prefix, (part, renamings) in parts.items():
        for name, value in getattr(pipeline, part).state_dict().items():
            for pattern, replacement in renamings.items():
                name = re.sub(pattern, replacement, name)
            weights[f"{prefix}.{name}"] = value[..., None, None] if "attn_1" in name and value.ndim == 2 else value
    return weights
