"""Wu et al.'s Eq. 1-4, the optimiser, and the style stage on the real VGG-16 at small sizes."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

import qrcore
from benchmarks import wu_plain
from host.samples import URL, photo, texts
from qrcore import Placement, QrError
from qrcore.options.making import Choices, Colours
from qrcore.options.style import Styling, Weights
from qrcore.picture.colour import luma, to_tensor
from qrcore.render.wu import style_loss
from qrcore.render.wu.descent import descend
from qrcore.render.wu.style import stylize
from qrcore.render.wu.style_loss import accuracy_target, gram, half_squared_error, style_error, total_loss
from qrcore.render.wu.vgg import Vgg, weights_path
from qrcore.scanner.model.grid import canvas_grid
from qrcore.scanner.model.loss import ScanLoss, Strength
from qrcore.solving import Request, Source, solve
from qrcore.symbol.frame import region

CPU = torch.device("cpu")
QUICK = Styling(steps=2, size=96)


@pytest.fixture(scope="module")
def small():
    """Version 1 at the paper's 9 pixels a module."""
    return solve(Source([photo(size=(189, 189))]), Request("HI", choices=Choices(version=1, target="threshold")))


def test_eq_1_and_3_are_half_the_sum_of_squares():
    assert half_squared_error(torch.tensor([[1.0, 2], [3, 4]]), torch.tensor([[1.0, 0], [0, 4]])) == 6.5


def test_eq_2_on_two_channels_at_two_positions():
    ours, theirs = torch.tensor([[[1.0, 2]], [[3, 4]]]), torch.tensor([[[1.0, 0]], [[0, 1]]])
    # The Gram matrices are [[5, 11], [11, 25]] and the identity, and N = M = 2.
    assert style_error(gram(ours), gram(theirs)) == (4**2 + 2 * 11**2 + 24**2) / (4 * 2**2 * 2**2)


def test_the_accuracy_target_has_a_disc_of_radius_3_in_each_module():
    target = accuracy_target(torch.zeros(3, 18, 18), torch.ones(3, 18, 18), (torch.arange(18) + 0.5) / 9)
    assert target[0, 9:, :9].sum(1).tolist() == [0, 1, 5, 5, 7, 5, 5, 1, 0]


def test_eq_4_on_the_real_weights_equals_the_plain_transcription(small, monkeypatch):
    code, canvas = small
    square = canvas[region(code.frame.box)]
    picture, symbol = to_tensor(square), to_tensor(np.kron(~code.symbol.modules[..., None], np.full((9, 9, 3), 255)))
    target = accuracy_target(picture, symbol, (torch.arange(189) + 0.5) / 9)
    trial, vgg = (picture + symbol) / 2, Vgg(None, CPU)
    monkeypatch.setattr(style_loss, "PAPER_SIDE", 189)  # the size at which its sums are not rescaled
    expected = wu_plain.losses(square, code)(trial)
    for weights, term in zip([Weights(1, 0, 0), Weights(0, 1e6, 0), Weights(0, 0, 200)], expected, strict=True):
        loss = total_loss(vgg, symbol, picture, lambda rgb: half_squared_error(rgb, target), weights)
        assert float(loss(trial)) == pytest.approx(float(term), rel=1e-3)


def test_descent_finds_the_minimum_within_the_bounds():
    goal = torch.linspace(-0.2, 1.2, 3 * 8 * 8).view(3, 8, 8)
    found = descend(lambda x: (x - goal).square().sum(), torch.full_like(goal, 0.5), 40)
    assert (found - goal.clamp(0, 1)).abs().max() < 0.03


def test_descent_stays_put_on_a_flat_loss():
    start = torch.full((3, 8, 8), 0.5)
    assert torch.equal(descend(lambda x: 0 * x.sum(), start, 3), start)


def test_the_stylised_symbol_keeps_its_modules_and_lowers_the_loss(small):
    code, canvas = small
    box = region(code.frame.box)
    start, styled = (stylize(canvas, code, styling=Styling(steps)) for steps in (1, 5))
    terms = wu_plain.losses(canvas[box], code)
    assert terms(to_tensor(styled[box])).sum() < 0.9 * terms(to_tensor(start[box])).sum()
    centres = luma(to_tensor(styled[box]))[4::9, 4::9].numpy()
    assert np.mean((centres < centres.mean()) == code.symbol.modules) > 0.9
    styled[box] = canvas[box]
    assert np.array_equal(styled, canvas)


def test_the_stylised_symbol_of_a_light_on_dark_code_is_inverted_too():
    choices, colours = Choices(version=1, target="threshold"), Colours("white", "black")
    code, canvas = solve(Source([photo(size=(189, 189))]), Request("HI", choices=choices, colours=colours))
    styled = stylize(canvas, code, styling=Styling(steps=1))[region(code.frame.box)]
    centres = luma(to_tensor(styled))[4::9, 4::9].numpy()
    assert np.mean((centres > centres.mean()) == code.symbol.modules) > 0.9


def test_it_is_the_same_under_inference_mode(small):
    code, canvas = small
    with torch.inference_mode():
        inside = stylize(canvas, code, photo("starry-night.jpg"), QUICK)
    assert np.array_equal(inside, stylize(canvas, code, photo("starry-night.jpg"), QUICK))


def test_a_style_gives_its_colours_and_the_scanner_model_holds_the_modules(small):
    code, canvas = small
    night = photo("starry-night.jpg")
    held, free = (stylize(canvas, code, night, Styling(4, 112, Weights(accuracy=weight))) for weight in (200, 0))
    assert (
        np.abs(held.mean((0, 1)) - night.mean((0, 1))).max()
        < 20
        < np.abs(canvas.mean((0, 1)) - night.mean((0, 1))).max()
    )
    loss = ScanLoss(code, Strength(0.5, 0.5), CPU)
    with_model, without = (loss(canvas_grid(luma(to_tensor(result)), code)) for result in (held, free))
    assert with_model < 0.9 * without


@pytest.mark.parametrize("style", [np.full((1, 1, 3), 200, np.uint8), photo("starry-night.jpg", (900, 3))])
def test_a_poster_takes_any_style_at_a_bounded_size(style, monkeypatch):
    seen, forward = [], Vgg.__call__
    monkeypatch.setattr(Vgg, "__call__", lambda self, rgb: seen.append(rgb[0].numel()) or forward(self, rgb))
    code, canvas = solve(Source([photo(size=(1500, 700))], placement=Placement(0.4, 1, 1)), Request(URL))
    assert stylize(canvas, code, style, QUICK).shape == canvas.shape
    assert max(seen) < 1.05 * QUICK.size**2


def test_progress_can_cancel(small):
    code, canvas = small

    def cancel(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stylize(canvas, code, styling=QUICK, progress=cancel)


def test_make_runs_all_three_stages_from_a_named_folder():
    done = []
    picture = Image.fromarray(photo(size=(300, 220)))
    result = qrcore.make(picture, "HI", version=1, method="wu", vgg=weights_path().parent, progress=done.append)
    assert texts(result.pixels) == ["HI"]
    assert done == sorted(done) and done[-1] == pytest.approx(1)


@pytest.mark.parametrize("method", ["scanner", "wu"])
def test_make_takes_a_style(method, monkeypatch):
    monkeypatch.setattr("qrcore.making.Styling", lambda vgg: QUICK)
    result = qrcore.make(Image.fromarray(photo()), URL, method=method, style=Image.fromarray(photo("starry-night.jpg")))
    red, _, blue = result.pixels.mean((0, 1))
    assert texts(result.pixels) == [URL] and blue > red  # the cat is orange
    assert result.pixels[0, 0, 2] > result.pixels[0, 0, 0]  # the border takes the style's tint too


@pytest.mark.parametrize("method", ["scanner", "wu"])
def test_a_style_leaves_the_kept_area_alone(method, monkeypatch):
    monkeypatch.setattr("qrcore.making.Styling", lambda vgg: QUICK)
    keep = np.pad(np.ones((64, 64), bool), 96)
    style = Image.fromarray(photo("starry-night.jpg"))
    result = qrcore.make(Image.fromarray(photo()), URL, method=method, style=style, keep=Image.fromarray(keep))
    assert texts(result.pixels) == [URL]
    assert np.array_equal(result.pixels[region(result.box)][keep], photo()[keep])


@pytest.mark.parametrize("style", [None, Image.fromarray(photo("starry-night.jpg"))], ids=["own", "another"])
def test_the_hosts_autocast_and_default_dtype_change_nothing(style, monkeypatch, request):
    monkeypatch.setattr("qrcore.making.Styling", lambda vgg: Styling(steps=2, size=64))
    options = {"method": "wu", "style": style, "equalise": True}
    usual = qrcore.make(Image.fromarray(photo()), URL, **options)
    request.addfinalizer(lambda: torch.set_default_dtype(torch.float32))
    for dtype in (torch.float64, torch.bfloat16):
        torch.set_default_dtype(dtype)
        with torch.inference_mode(), torch.autocast("cpu"):
            assert np.array_equal(qrcore.make(Image.fromarray(photo()), URL, **options).pixels, usual.pixels)


def test_missing_or_wrong_weights_are_named(tmp_path):
    with pytest.raises(QrError, match=r"no VGG-16 weights.*model\.safetensors"):
        Vgg(tmp_path, CPU)
    (tmp_path / "model.safetensors").write_text("half a download")
    with pytest.raises(QrError, match="does not hold VGG-16"):
        Vgg(tmp_path, CPU)
    save_file({"other": torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(QrError, match="does not hold VGG-16"):
        Vgg(tmp_path, CPU)


def test_the_network_is_needed_only_without_a_cache(monkeypatch):
    def offline(*_):
        raise ConnectionError

    cached = weights_path()
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    assert weights_path() == cached
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    with pytest.raises(QrError, match=r"could not be downloaded.*give that folder"):
        weights_path()


@pytest.mark.parametrize("bad", [lambda: Styling(steps=0), lambda: Styling(size=5000), lambda: Weights(style=-1)])
def test_settings_out_of_range_are_refused(bad):
    with pytest.raises(QrError, match="Give a"):
        bad()


def test_the_default_method_loads_nothing_for_styles():
    script = "import sys, qrcore.making; print({'torchvision', 'huggingface_hub'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
