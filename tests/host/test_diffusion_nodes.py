"""The diffusion nodes and workflows, on the random models of tiny_models.py. They show wiring, not beauty."""

import json
import shutil
from itertools import product

import numpy as np
import pypdfium2
import pytest
from huggingface_hub import hf_hub_download
from tiny_depth import write_depth_model

from .client import HostError, Interrupted
from .graphs import RELEASED, WORKFLOWS, api_graph, ids_of, savers_of, workflow_names
from .host_scripts import run_with_host
from .samples import URL, photo, texts

TINY = "tiny.safetensors"
TEXT = "Hello"
SAMPLING = {"steps": 5, "cfg": 1.0, "scheduler": "karras"}


@pytest.fixture(scope="module", autouse=True)
def _models(comfy):
    models = comfy.base_dir / "models"
    run_with_host("tiny_models", comfy.base_dir)
    write_depth_model(models / "tiny-depth")
    shutil.copy(hf_hub_download("stabilityai/sd-vae-ft-mse", "diffusion_pytorch_model.safetensors"), models / "vae")


def on_tiny_models(name, side, estimator, folder=WORKFLOWS):
    workflow = api_graph(name, folder)
    settings = {"ckpt_name": TINY, "control_net_name": TINY, "depth_model": "tiny-depth", "estimator": estimator}
    settings |= {"unet_name": "flow16.safetensors", "vae_name": "flow16.safetensors"}
    settings |= {"width": side, "height": side, "steps": 2}
    for node in workflow.values():
        if node["class_type"] != "QrSave":  # Its `width` is that of a print.
            node["inputs"] |= {widget: value for widget, value in settings.items() if widget in node["inputs"]}
    return workflow


def saved_texts(comfy, workflow, run):
    return [texts(picture) for picture in comfy.pictures(run, *savers_of(workflow))]


def ran(workflow, run):
    return sorted(node["class_type"] for node_id, node in workflow.items() if node_id not in run.cached)


def loaded(graph, flow=False):
    """A sampler's models. With an output near 0, the UNet read as v-prediction denoises unit Gaussian latents."""
    checkpoint = graph.add("CheckpointLoaderSimple", ckpt_name=TINY)
    prompt = graph.add("CLIPTextEncode", clip=checkpoint[1], text="a fox")[0]
    if flow:
        model = graph.add("UNETLoader", unet_name="flow16.safetensors", weight_dtype="default")[0]
        vae = graph.add("VAELoader", vae_name="flow16.safetensors")[0]
    else:
        model = graph.add("ModelSamplingDiscrete", model=checkpoint[0], sampling="v_prediction")[0]
        vae = checkpoint[2]
    return {"model": model, "positive": prompt, "negative": prompt}, vae


def solved(graph, *pictures, **widgets):
    image = graph.batch(*pictures or [photo(size=(216, 216))])
    return graph.add("QartSolver", image=image, text=TEXT, version="1", level="L", **widgets)


def glad(graph, solver, models, vae, **widgets):
    widgets = SAMPLING | {"sampler_name": "euler", "denoise": 0.3} | widgets
    return graph.add("GladDenoiseSampler", **models, vae=vae, image=solver[1], code=solver[0], **widgets)


def decoded(graph, latent, vae):
    return graph.preview(graph.add("VAEDecode", samples=latent, vae=vae)[0])


def test_prompt_to_qr_runs_and_reruns_only_what_a_change_touches(comfy):
    workflow = on_tiny_models("prompt_to_qr", 320, "saliency")
    [solver], prompt = ids_of(workflow, "QartSolver"), ids_of(workflow, "CLIPTextEncode")[0]
    assert saved_texts(comfy, workflow, comfy.run(workflow)) == [[workflow[solver]["inputs"]["text"]]]

    workflow[solver]["inputs"]["text"] = URL
    run = comfy.run(workflow)
    assert saved_texts(comfy, workflow, run) == [[URL]]
    after_the_link = ["DecodeCheck", "GladDenoiseSampler", "QartSolver", "QrSave"]
    assert ran(workflow, run) == after_the_link

    workflow[prompt]["inputs"]["text"] = "a lighthouse"
    after_the_prompt = ["CLIPTextEncode", "DepthPriority", "KSampler", "VAEDecode", *after_the_link]
    assert ran(workflow, comfy.run(workflow)) == sorted(after_the_prompt)


@pytest.mark.parametrize(
    ("name", "folder"),
    [("controlnet_qr", WORKFLOWS), *product(["controlnet_qr", "prompt_to_qr"], RELEASED.values())],
)
def test_a_two_pass_workflow_runs_with_depth(comfy, name, folder):
    workflow = on_tiny_models(name, 256, "depth", folder)
    workflow[ids_of(workflow, "QartSolver")[0]]["inputs"] |= {"text": TEXT, "version": "1"}
    assert saved_texts(comfy, workflow, comfy.run(workflow)) == [[TEXT]]


@pytest.mark.parametrize("name", ["one_pass", "one_pass_sdxl", "one_pass_flux2"])
@pytest.mark.parametrize("folder", [WORKFLOWS, RELEASED["0_2_0"]], ids=["current", "0_2_0"])
def test_a_one_pass_template_saves_a_code_of_the_latents_size(comfy, folder, name):
    # Flux 2's latent has a cell for each 16 pixels, and the tiny flow model's VAE decodes a cell to 8.
    workflow = on_tiny_models(name, 512 if "flux2" in name else 256, "saliency", folder)
    for loader in ids_of(workflow, "CLIPLoader"):  # The tiny flow model reads the tiny checkpoint's text encoder.
        workflow[loader] = {"class_type": "CheckpointLoaderSimple", "inputs": {"ckpt_name": TINY}}
        workflow[ids_of(workflow, "CLIPTextEncode")[0]]["inputs"]["clip"] = [loader, 1]
    workflow[ids_of(workflow, "QrScanGuidance")[0]]["inputs"]["text"] = URL
    [saved] = comfy.pictures(comfy.run(workflow), *savers_of(workflow))
    assert (texts(saved), saved.size) == ([URL], (256, 256))


def test_prompt_to_print_saves_a_pdf_of_outlines_at_its_width(comfy):
    workflow = on_tiny_models("prompt_to_print", 256, "saliency")
    [save] = savers_of(workflow)
    workflow[save]["inputs"]["width"] = "4 in"
    [file] = comfy.run(workflow).outputs[save]["qr_files"]
    [page] = pypdfium2.PdfDocument(comfy.base_dir / "output" / file["filename"])
    assert page.get_width() == pytest.approx(4 * 72, abs=0.1)
    assert texts(page.render(scale=3).to_pil()) == ["https://example.com"]
    assert not list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def test_every_model_that_a_template_names_has_a_link_and_a_folder():
    for name in workflow_names():
        for node in json.loads((WORKFLOWS / f"{name}.json").read_text(encoding="utf-8"))["nodes"]:
            named = [value for value in node.get("widgets_values") or () if str(value).endswith(".safetensors")]
            offered = node["properties"].get("models", [])
            assert [model["name"] for model in offered] == named, name
            assert all(model["directory"] and model["url"].endswith(model["name"]) for model in offered), name


def test_a_text_alone_is_painted_on_an_empty_latent_with_no_repair(graph):
    models, vae = loaded(graph)
    patched = graph.add("QrScanGuidance", model=models["model"], vae=vae, text=URL)[0]
    empty = graph.add("EmptyLatentImage", width=328, height=264, batch_size=2)[0]
    widgets = SAMPLING | {"sampler_name": "euler", "denoise": 1}
    shown = decoded(graph, graph.add("KSampler", **models | {"model": patched}, latent_image=empty, **widgets)[0], vae)
    graph.run()
    assert [texts(picture) for picture in graph.pictures(shown)] == [[URL]] * 2


@pytest.mark.parametrize(
    ("text", "is_wired", "message"), [("other", True, "wired `code` holds"), (" ", False, "nothing to")]
)
def test_guidance_refuses_a_text_that_conflicts_with_its_code_or_is_missing(graph, text, is_wired, message):
    (models, vae), code = loaded(graph), {"code": solved(graph)[0]} if is_wired else {}
    graph.add("PreviewAny", source=graph.add("QrScanGuidance", model=models["model"], vae=vae, text=text, **code)[1])
    with pytest.raises(HostError, match=message):
        graph.run()


def test_the_patch_steers_each_kind_of_sampler_with_no_repair(graph):
    (models, vae), solver = loaded(graph), solved(graph)
    start = graph.add("VAEEncode", pixels=solver[1], vae=vae)[0]
    patched = graph.add("QrScanGuidance", model=models["model"], vae=vae, code=solver[0])[0]

    def sampled(model, name):
        widgets = SAMPLING | {"sampler_name": name, "denoise": 0.5}
        return decoded(graph, graph.add("KSampler", **models | {"model": model}, latent_image=start, **widgets)[0], vae)

    # Two calls a step; noise added at each; multistep; ends on its own estimate; reads the unconditional prediction.
    shown = {name: sampled(patched, name) for name in ("heun", "euler_ancestral", "dpmpp_2m", "uni_pc", "euler_cfg_pp")}
    plain = sampled(models["model"], "euler")
    graph.run()
    assert {name: texts(*graph.pictures(node)) for name, node in shown.items()} == {name: [TEXT] for name in shown}
    assert texts(*graph.pictures(plain)) == []


def test_a_batch_of_odd_size_on_a_flow_model_of_16_channels(graph):
    models, vae = loaded(graph, flow=True)
    solver = solved(graph, photo(size=(275, 221)), photo("coffee.jpg", (275, 221)))
    sampler = glad(graph, solver, models, vae, scheduler="simple", denoise=0.15)
    fitted, final, unrepaired = graph.preview(solver[1]), graph.preview(sampler[0]), decoded(graph, sampler[1], vae)
    graph.run()
    assert [texts(picture) for node in (final, unrepaired) for picture in graph.pictures(node)] == [[TEXT]] * 4
    assert graph.status(sampler).count("repair") == 2
    for before, after in zip(graph.pictures(fitted), graph.pictures(final), strict=True):
        assert before.shape == after.shape


def test_a_poster_under_a_controlnet_changes_only_around_its_code(graph):
    (models, vae), poster = loaded(graph), photo(size=(203, 301))
    solver = solved(graph, poster, placement="position", size=0.55, x=0.5, y=1)
    hint = graph.add("QrControlImage", code=solver[0])[0]
    network = graph.add("ControlNetLoader", control_net_name=TINY)[0]
    prompts = {name: models[name] for name in ("positive", "negative")}
    control = graph.add("ControlNetApplyAdvanced", **prompts, control_net=network, image=hint)
    steered = models | {"positive": control[0], "negative": control[1]}
    shown = [graph.preview(glad(graph, solver, one, vae, steps=2)[0]) for one in (steered, models)]
    hint = graph.preview(hint)
    graph.run()
    [controlled], [free], [symbol] = (graph.pictures(node) for node in (*shown, hint))
    assert texts(controlled) == texts(symbol) == [TEXT]
    assert np.array_equal(controlled[symbol == 128], poster[symbol == 128])
    assert (symbol == 128).mean() > 0.5
    assert not np.array_equal(controlled, free)


def test_a_seed_gives_ksamplers_picture_and_the_same_one_again(graph):
    (models, vae), solver = loaded(graph), solved(graph)
    start = graph.add("VAEEncode", pixels=solver[1], vae=vae)[0]
    widgets = SAMPLING | {"steps": 2, "sampler_name": "euler_ancestral", "denoise": 0.4}
    latents = [glad(graph, solver, models, vae, strength=0, seed=seed, **widgets)[1] for seed in (7, 8)]
    latents.append(graph.add("KSampler", **models, latent_image=start, seed=7, **widgets)[0])
    shown = [decoded(graph, latent, vae) for latent in latents]
    graph.run()
    [ours], [other], [hosts] = (graph.pictures(node) for node in shown)
    assert np.abs(ours.astype(int) - hosts).max() <= 1
    assert np.abs(ours.astype(int) - other).mean() > 2


def test_paper_mode_moves_the_samplers_own_latent_towards_the_symbol(graph):
    (models, vae), solver = loaded(graph), solved(graph)
    shown = [decoded(graph, glad(graph, solver, models, vae, mode="paper", steps=n, rate=0.02)[1], vae) for n in (1, 4)]
    symbol = graph.preview(solver[2])
    graph.run()
    [one], [four], [bare] = (graph.pictures(node) for node in (*shown, symbol))
    contrast = [picture[bare == 255].mean() - picture[bare == 0].mean() for picture in (one, four)]
    assert contrast[1] > contrast[0] + 10


def test_paper_mode_goes_back_through_the_real_vae(graph):
    models, solver = loaded(graph)[0], solved(graph, photo(size=(168, 168)))
    vae = graph.add("VAELoader", vae_name="diffusion_pytorch_model.safetensors")[0]
    shown = graph.preview(glad(graph, solver, models, vae, mode="paper", steps=1)[0])
    graph.run()
    assert texts(*graph.pictures(shown)) == [TEXT]


def test_cancel_stops_the_sampler(graph, comfy):
    sampler = glad(graph, solved(graph), *loaded(graph), steps=5000)
    graph.preview(sampler[0])
    prompt_id = comfy.queue_until_progress(graph.prompt, sampler.id)
    comfy.interrupt(prompt_id)
    with pytest.raises(Interrupted, match="GladDenoiseSampler"):
        comfy.wait(prompt_id)


def test_another_models_vae_is_refused(graph):
    graph.preview(glad(graph, solved(graph), loaded(graph)[0], loaded(graph, flow=True)[1])[0])
    with pytest.raises(HostError, match="4 channels and the VAE's have 16"):
        graph.run()


def test_the_depth_model_is_asked_for_only_when_it_is_needed(graph):
    image = graph.load(photo())[0]
    missing = {"image": image, "estimator": "depth", "depth_model": "nowhere"}
    graph.preview(graph.add("MaskToImage", mask=graph.add("DepthPriority", **missing, depth=image)[0])[0])
    graph.run()
    graph.preview(graph.add("MaskToImage", mask=graph.add("DepthPriority", **missing)[0])[0])
    with pytest.raises(HostError, match=r"no depth model in .*models.+nowhere.*model.safetensors"):
        graph.client.queue(graph.prompt)  # It is refused before anything runs.


@pytest.fixture(scope="module")
def inside(comfy, _models):
    """What inside_the_host.py observed."""
    return json.loads(run_with_host("inside_the_host", comfy.base_dir))


def test_guidance_asks_the_host_for_no_more_loads_than_plain_sampling(inside):
    loads = {name: counts["loads"] for name, counts in inside["costs"].items()}
    plain = loads["plain image-to-image"]
    assert loads["QrScanGuidance, code"] == loads["Glad sampler, fast"] == plain
    assert loads["QrScanGuidance, text"] == plain - 1, "an empty latent needs no encode"
    assert loads["Glad sampler, paper"] == plain + 1, "one request for the backward pass's memory"


def test_guidance_reads_one_value_from_the_device_in_each_step(inside):
    reads = {name: counts["reads a step"] for name, counts in inside["costs"].items()}
    plain = reads.pop("plain image-to-image")
    assert set(reads.values()) == {plain + 1}


def test_the_samplers_models_are_reloaded_only_if_a_vae_pass_evicted_them(inside):
    assert inside["short of memory"] == {"VAE loads": 4, "model loads": 1}
    assert inside["evicted once"] == {"VAE loads": 4, "model loads": 2}


def test_memory_that_the_host_can_free_on_demand_keeps_the_vae_on_the_fast_path(inside):
    assert inside["loads on a full card"] == 0


def test_every_guider_is_guided_alike(inside):
    errors = inside["guiders"]["errors"]
    assert errors == pytest.approx(dict.fromkeys(errors, 0), abs=0.01)


def test_a_guider_that_bypasses_guidance_is_refused(inside):
    assert ["Guidance never ran" in message for message in inside["guiders"]["refusals"]] == [True, True]


def test_paper_mode_keeps_its_corrections_when_the_sampler_passes_a_copy(inside):
    gains = inside["paper mode by sampler"]
    assert min(gains.values()) > 0.03
    assert gains["euler, passing a copy"] == pytest.approx(gains["euler"], rel=0.01)


def test_the_hosts_preview_decoder_is_used_if_it_is_installed(inside):
    assert inside["decodes"] == {"without": 2, "with": 1, "reads as": [URL]}


def test_paper_mode_makes_its_own_vae_after_asking_for_memory_and_frees_it(inside):
    assert inside["paper mode"] == ["asks for memory", "builds a VAE", "empties the cache with the copy freed"]


def test_a_video_vae_gives_the_same_results_when_it_is_called_directly(inside):
    assert inside["errors with a video VAE"] == pytest.approx([0, 0, 0], abs=0.05)


def test_every_kind_of_hint_and_mask_is_cropped_to_a_posters_window(inside):
    errors = inside["errors in the window"]
    assert len(errors) == 9
    assert {name: error for name, error in errors.items() if error > 0.2} == {}
