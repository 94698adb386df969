"""The Weaver's training script, in a short run on the CPU."""

import io
import zipfile

import numpy as np
import pytest
import torch
from PIL import Image

import qrcore
from host.samples import URL, photo, texts
from qrcore import QrError
from qrcore.render import weaver
from training import train_weaver

CPU = torch.device("cpu")
SHORT_RUN = ["--steps", "10", "--batch", "1", "--samples", "2", "--patch", "32", "--rate", "0.003", "--device", "cpu"]


def folder_of(path, *names):
    path.mkdir()
    for name in names:
        Image.fromarray(photo(name)).save(path / name)
    return path


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    return folder_of(tmp_path_factory.mktemp("training") / "pictures", "cat.jpg", "starry-night.jpg")


def test_training_from_fresh_weights_lowers_the_scanner_loss_on_another_picture(pictures, tmp_path):
    train_weaver.main(["train", str(pictures), str(tmp_path / "new.safetensors"), *SHORT_RUN])
    [unseen] = train_weaver.make_samples(folder_of(tmp_path / "unseen", "bee.jpg"), 1, np.random.default_rng(1), CPU)
    torch.manual_seed(0)
    with torch.no_grad():
        fresh, trained, shipped = (
            float(unseen.loss_ratio(unseen.woven_by(train_weaver.load_network(weights, CPU))))
            for weights in (None, tmp_path / "new.safetensors", weaver.WEIGHTS)
        )
    assert trained < 0.3 * fresh
    assert shipped == pytest.approx(1, rel=1e-3)


def test_fine_tuned_weights_load_in_the_product_and_make_a_code(pictures, tmp_path, monkeypatch, request):
    tuned, picture = tmp_path / "tuned.safetensors", Image.fromarray(photo())
    options = ["--start", str(weaver.WEIGHTS), "--steps", "1", "--samples", "1", "--rate", "0.0003"]
    train_weaver.main(["train", str(pictures), str(tuned), *SHORT_RUN, *options])
    before = qrcore.make(picture, URL).pixels
    monkeypatch.setattr(weaver, "WEIGHTS", tuned)
    weaver.trained_weaver.cache_clear()
    request.addfinalizer(weaver.trained_weaver.cache_clear)
    after = qrcore.make(picture, URL).pixels
    assert texts(after) == [URL]
    assert not np.array_equal(before, after)


def test_only_pictures_are_taken_from_a_wheel(tmp_path):
    frames, animation = [Image.new("RGB", (40, 30), colour) for colour in ("red", "lime", "blue")], io.BytesIO()
    frames[0].save(animation, "WEBP", save_all=True, append_images=frames[1:], lossless=True)
    with zipfile.ZipFile(tmp_path / "media.whl", "w") as wheel:
        wheel.writestr("media/templates/clip.webp", animation.getvalue())
        wheel.writestr("media/__init__.py", "")
    assert train_weaver.extract_stills(tmp_path / "media.whl", tmp_path / "stills") == 2
    stills = [np.array(Image.open(path)) for path in sorted((tmp_path / "stills").iterdir())]
    assert [still.mean((0, 1)).argmax() for still in stills] == [0, 1]


def test_existing_weights_and_empty_folders_are_refused(tmp_path):
    (tmp_path / "old.safetensors").touch()
    with pytest.raises(QrError, match="already exists"):
        train_weaver.main(["train", str(tmp_path), str(tmp_path / "old.safetensors")])
    with pytest.raises(QrError, match="no pictures"):
        train_weaver.main(["train", str(tmp_path), str(tmp_path / "new.safetensors")])
