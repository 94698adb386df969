"""`dream` through diffusers, on a tiny random pipeline."""

import json
import re

import diffusers
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from tiny_depth import write_depth_model
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTextModelWithProjection, CLIPTokenizer

from host.samples import URL, photo, texts
from qrcore import QrError, cli
from qrcore.diffusion.guide import Guide
from qrcore.diffusion.pipeline import Request, load_model
from qrcore.dreaming import dream
from qrcore.picture.colour import to_tensor
from qrcore.progress import silent

QUICK = {"steps": 3, "estimator": "saliency", "version": 2}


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


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    save_file(as_checkpoint(tiny_pipeline(folder / "sd")), folder / "sd.safetensors")
    write_depth_model(folder / "depth")
    return folder


def test_the_command_paints_a_code_with_depth(models, tmp_path, capsys):
    out = tmp_path / "out.png"
    words = ["dream", "a fox", URL, "-o", out, "--model", models / "sd", "--depth-model", models / "depth"]
    assert cli.main([*map(str, words), "--steps", "3", "--width", "320", "--height", "256", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["report"]["text"] == URL
    assert facts["size"][0] > facts["size"][1]
    assert "repair" in facts["notes"][0]
    assert out.is_file()


def test_a_folder_and_a_single_file_paint_the_same_picture_for_a_seed(models):
    done = []
    first = dream("a fox", URL, models / "sd", progress=done.append, **QUICK)
    assert texts(first.pixels) == [URL]
    assert done == sorted(done)
    assert done[-1] == 1
    single = {"model": models / "sd.safetensors", "model_config": models / "sd"}
    assert np.array_equal(dream("a fox", URL, **single, **QUICK).pixels, first.pixels)
    assert not np.array_equal(dream("a fox", URL, **single, seed=1, **QUICK).pixels, first.pixels)


def test_sdxl_in_the_papers_mode(tmp_path):
    tiny_pipeline(tmp_path, xl=True)
    assert texts(dream("a fox", URL, tmp_path, mode="paper", **QUICK).pixels) == [URL]


def test_the_guide_steers_diffusers_own_euler_steps(models):
    model, request = load_model(models / "sd"), Request("a fox", steps=4, denoise=0.5)
    start, seen = model.codec.encode(to_tensor(photo(size=(64, 64))))[None], []
    plain = diffusers.StableDiffusionImg2ImgPipeline.from_pretrained(models / "sd")
    plain.scheduler = diffusers.EulerDiscreteScheduler.from_config(plain.scheduler.config, timestep_spacing="linspace")
    expected = plain("a fox", start, 0.5, 8, guidance_scale=7, generator=torch.manual_seed(0), output_type="latent")
    assert torch.allclose(model.sampler(request, silent)(start, None, Guide), expected.images, atol=1e-3)

    class Constant(Guide):
        def after_model(self, noisy, clean, level):
            seen.append(self.step_at(level))
            return torch.ones_like(clean)

    assert model.sampler(request, silent)(start, None, Constant).eq(1).all()
    assert seen == [0, 1, 2, 3]


def test_a_models_safety_checker_is_heeded(models, monkeypatch):
    pipeline = load_model(models / "sd")._pipeline
    monkeypatch.setitem(vars(pipeline), "safety_checker", object())
    monkeypatch.setitem(vars(pipeline), "run_safety_checker", lambda image, *_: (image, [True]))
    with pytest.raises(QrError, match="safety checker"):
        dream("a fox", URL, models / "sd", **QUICK)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"prompt": " "}, "no prompt"),
        ({"text": "x" * 100}, "version"),
        ({"mode": "slow"}, "fast, paper"),
        ({"steps": 0}, "steps"),
        ({"width": 500}, "such as 496"),
        ({"height": 9000}, "2048"),
        ({"estimator": "depth", "depth_model": "./nowhere"}, "no depth model"),
        ({}, "does not exist"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_looked_for(wrong, message):
    with pytest.raises(QrError, match=message):
        dream(**{"prompt": "a fox", "text": URL, "model": "models/missing.safetensors"} | QUICK | wrong)


def test_what_is_not_a_model_is_refused(tmp_path):
    (tmp_path / "notes.safetensors").write_text("not weights")
    for source in (tmp_path, tmp_path / "notes.safetensors"):
        with pytest.raises(QrError, match=r"could not be loaded.*Stable Diffusion"):
            load_model(source)
