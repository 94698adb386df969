"""The depth estimator's real loading and inference path, on a small random model."""

import shutil
import threading

import huggingface_hub
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tiny_depth import write_depth_model

from host.samples import URL, photo
from qrcore import QrError
from qrcore.options.making import Choices
from qrcore.picture.resize import resize
from qrcore.scanner.decode.camera import to_grey
from qrcore.solving import Request, Source, solve
from qrcore.solving.threshold import threshold_picture
from qrcore.subject import depth
from qrcore.subject.priority import estimate_priority


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("depth")
    return folder, write_depth_model(folder)


@pytest.fixture
def no_hub(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", refuse)


def test_the_priority_is_what_transformers_own_preprocessing_gives(saved):
    from transformers import DPTImageProcessor

    folder, model = saved
    pixels = photo(size=(518, 518))
    processor = DPTImageProcessor(
        size={"height": 518, "width": 518}, image_mean=[0.485, 0.456, 0.406], image_std=[0.229, 0.224, 0.225]
    )
    with torch.no_grad():
        near = model(**processor(pixels, return_tensors="pt")).predicted_depth[0].numpy()
    priority = estimate_priority(pixels, "depth", depth_model=folder)
    assert np.ptp(priority) == 1
    assert np.abs(priority - estimate_priority(pixels, depth=near)).max() < 0.01


def test_a_panorama_keeps_its_shape_at_the_same_cost(saved):
    near = depth.estimate_depth(photo(size=(2000, 100)), depth.DEPTH.load(saved[0]))
    assert near.shape[1] / near.shape[0] == pytest.approx(20, rel=0.1)
    assert near.size == pytest.approx(518**2, rel=0.1)


def test_the_hubs_copy_is_used_from_its_cache_and_loaded_once(saved, no_hub, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda _, name: str(saved[0] / name))
    assert depth.DEPTH.load() is depth.DEPTH.load(saved[0])


def test_a_missing_model_is_named_with_its_remedy(no_hub, tmp_path):
    with pytest.raises(QrError, match=r"could not be downloaded.*saliency.*Depth-Anything-V2-Small-hf"):
        estimate_priority(photo(), "depth")
    with pytest.raises(QrError, match=r"no depth model in.*config.json and model.safetensors"):
        estimate_priority(photo(), "depth", depth_model=tmp_path)


def test_a_missing_model_is_found_out_without_a_download(saved, no_hub, tmp_path):
    depth.DEPTH.require(saved[0])
    for folder, message in ((None, "could not be downloaded"), (tmp_path, "no depth model in")):
        with pytest.raises(QrError, match=message):
            depth.DEPTH.require(folder)


def test_cancel_stops_a_stalled_download(no_hub, monkeypatch):
    def cancel(done):
        raise InterruptedError

    released = threading.Event()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_: released.wait(60))
    with pytest.raises(InterruptedError):
        depth.DEPTH.load(progress=cancel)
    released.set()


def test_a_depth_map_or_a_painted_mask_needs_no_model(no_hub):
    ramp = np.tile(np.linspace(0, 1, 32, dtype=np.float32), (32, 1))
    for given in ({"depth": ramp}, {"mask": ramp}):
        priority = estimate_priority(photo(), "depth", **given)
        assert priority[:, -1].min() > 0.9 > 0.1 > priority[:, 0].max()


@pytest.mark.parametrize("fault", ["cut short", "a weight missing", "another model", "metric"])
def test_a_wrong_model_is_refused(saved, tmp_path, fault):
    folder = shutil.copytree(saved[0], tmp_path / "model")
    weights = folder / "model.safetensors"
    if fault == "cut short":
        weights.write_bytes(weights.read_bytes()[:999])
    elif fault == "a weight missing":
        save_file(dict(list(load_file(saved[0] / weights.name).items())[1:]), weights, {"format": "pt"})
    elif fault == "another model":
        (folder / "config.json").write_text('{"model_type": "bert"}')
    else:
        write_depth_model(folder, depth_estimation_type="metric")
    with pytest.raises(QrError, match="does not hold"):
        depth.DEPTH.load(folder)


def test_near_modules_follow_the_picture():
    pixels, near = photo(), np.zeros((64, 64), np.float32)
    near[20:44, 20:44] = 1

    def wrong(depth_map):
        priority = estimate_priority(pixels, depth=depth_map)
        code, _ = solve(Source([pixels], priority), Request(URL, choices=Choices(5, "L", target="threshold")))
        n = code.symbol.size
        return (code.symbol.modules != threshold_picture(to_grey(pixels), n))[resize(near, (n, n)) > 0.5].mean()

    assert wrong(near) < 0.6 * wrong(1 - near)
