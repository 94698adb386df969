"""`dream` through diffusers, on a tiny random pipeline."""

import json
import shutil

import diffusers
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny_depth import write_depth_model
from tiny_diffusers import as_checkpoint, tiny_pipeline

from host.samples import URL, photo, texts
from qrcore import QrError, check, cli
from qrcore.diffusion import Guide
from qrcore.diffusion.loading import load_model
from qrcore.dreaming import dream
from qrcore.options.diffusion import Sampling
from qrcore.picture.colour import to_tensor
from qrcore.progress import silent

QUICK = {"steps": 3, "estimator": "saliency", "version": 2}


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
    assert "repair" in facts["notes"][-1]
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


def test_one_pass_samples_once_with_no_depth_model_and_keeps_the_size(models, tmp_path):
    calls = []
    with load_model(models / "sd")._pipeline.unet.register_forward_hook(lambda *_: calls.append(1)):
        result = dream("a fox", URL, models / "sd", one_pass=True, steps=4, width=320, height=256)
    assert len(calls) == 4
    assert result.image.size == (320, 256)
    assert check(result.image, URL).ok
    result.save(tmp_path / "out.jpg")
    assert check(tmp_path / "out.jpg", URL).ok


def test_a_look_and_exact_colours_are_drawn(models):
    result = dream("a fox", URL, models / "sd", finders="square", ink="navy", paper="white", **QUICK)
    left, top = (round(side + 3.5 * result.code.pitch) for side in result.box[:2])
    assert result.code.symbol.turns == 2 or tuple(result.pixels[top, left]) == (0, 0, 128)


def test_the_guide_steers_diffusers_own_euler_steps(models):
    model, seen = load_model(models / "sd"), []
    sample = model.sampler("a fox", Sampling(steps=4, denoise=0.5), silent)
    start = model.codec.encode(to_tensor(photo(size=(64, 64))))[None]
    plain = diffusers.StableDiffusionImg2ImgPipeline.from_pipe(model._pipeline, torch_dtype=None)
    plain.scheduler = euler(models / "sd", timestep_spacing="leading")
    seed = torch.Generator().manual_seed(0)
    expected = plain("a fox", start, 0.5, 8, guidance_scale=7, generator=seed, output_type="latent").images
    tolerance = 1e-3 if expected.dtype == torch.float32 else 0.05
    assert torch.allclose(sample(start, None, Guide), expected.float(), atol=tolerance)

    class Constant(Guide):
        def after_model(self, noisy, clean, level):
            seen.append(self.step_at(level))
            return torch.ones_like(clean)

    assert sample(start, None, Constant).eq(1).all()
    assert seen == [0, 1, 2, 3]


def euler(folder, **settings):
    return diffusers.EulerDiscreteScheduler.from_pretrained(folder, subfolder="scheduler", **settings)


def sampled(model, **options):
    """The timesteps at which the UNet was called, and the latent."""
    timesteps, sampling = [], Sampling(width=128, height=128, **options)
    with model._pipeline.unet.register_forward_pre_hook(lambda _, inputs: timesteps.append(round(float(inputs[1])))):
        return timesteps, model.text_to_latent("a fox", sampling, Guide, silent)


def test_the_timesteps_have_the_models_own_spacing(models, tmp_path):
    usual = load_model(models / "sd")
    assert sampled(usual, steps=1)[0] == [999]
    assert sampled(usual, steps=4, spacing="trailing")[0] == [999, 749, 499, 249]
    assert sampled(usual, steps=4)[0] == [751, 501, 251, 1]
    turbo = shutil.copytree(models / "sd", tmp_path / "turbo")
    euler(turbo, timestep_spacing="trailing").save_pretrained(turbo / "scheduler")
    assert sampled(load_model(turbo), steps=4)[0] == [999, 749, 499, 249]


def altered(models, file, **weights):
    save_file(load_file(models / "sd.safetensors") | weights, file)
    return file


def test_a_file_marked_as_v_prediction_samples_as_a_folder_configured_so(models, tmp_path):
    folder = shutil.copytree(models / "sd", tmp_path / "folder")
    settings = {"prediction_type": "v_prediction", "rescale_betas_zero_snr": True, "timestep_spacing": "trailing"}
    euler(folder, **settings).save_pretrained(folder / "scheduler")
    file = altered(models, tmp_path / "v.safetensors", v_pred=torch.zeros(0), ztsnr=torch.zeros(0))
    expected = sampled(load_model(folder), steps=2)[1]
    assert torch.allclose(sampled(load_model(file, models / "sd"), steps=2)[1], expected, atol=1e-3)


def test_a_folder_with_only_fp16_weights_loads(models, tmp_path):
    diffusers.StableDiffusionPipeline.from_pretrained(models / "sd").save_pretrained(tmp_path, variant="fp16")
    assert torch.equal(sampled(load_model(tmp_path), steps=1)[1], sampled(load_model(models / "sd"), steps=1)[1])


@pytest.mark.parametrize(
    ("key", "shape", "cause"),
    [
        ("cond_stage_model.model.ln_final.bias", (1,), "Stable Diffusion 2 file.*model_config"),
        ("conditioner.embedders.0.model.text_projection", (1,), "SDXL refiner"),
        ("edm_mean", (1,), "EDM noise schedule"),
        ("model.diffusion_model.input_blocks.0.0.weight", (8, 9, 3, 3), "inpainting"),
    ],
)
def test_a_file_of_another_kind_is_refused_with_the_cause(models, tmp_path, key, shape, cause):
    file = altered(models, tmp_path / "model.safetensors", **{key: torch.zeros(shape)})
    torch.save({"state_dict": load_file(file)}, tmp_path / "model.ckpt")
    for source in (file, tmp_path / "model.ckpt"):
        with pytest.raises(QrError, match=cause):
            load_model(source)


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
        ({"one_pass": True, "mode": "paper"}, "cannot run in one pass"),
        ({"one_pass": True, "estimator": "depth"}, "two passes"),
        ({"finders": "blob"}, "finders"),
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
