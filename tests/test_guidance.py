"""Guidance against a denoiser that resists it. Pictures are read before the pixel repair."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from benchmarks.stand_in import resisting, sigmas
from host.samples import URL, photo, texts
from qrcore import Placement, QrError
from qrcore.diffusion import paper
from qrcore.diffusion.calibration import calibration
from qrcore.diffusion.codec import Codec
from qrcore.diffusion.fast import guided_steps
from qrcore.diffusion.guide import Guide, Level
from qrcore.diffusion.pipeline import vae_codec
from qrcore.diffusion.sampling import Guidance, Painting, finish, paint
from qrcore.diffusion.window import on_latent, window
from qrcore.picture.colour import luma, to_tensor
from qrcore.render.bare import bare_symbol
from qrcore.scanner.decode.verdict import verdict
from qrcore.solving import Choices, solve
from qrcore.symbol.frame import region


class Passes(Counter):
    __hash__ = object.__hash__


def linear_codec(channels=12, compression=8):
    """Keeps 2 x 2 colours of each cell, mixed and shifted into so many channels. It counts its passes."""
    mix = 2 * torch.linalg.qr(torch.randn(channels, 12, generator=torch.Generator().manual_seed(0))).Q
    passes = Passes()

    def encode(rgb):
        return torch.einsum("ck,khw->chw", mix, F.pixel_unshuffle(F.avg_pool2d(rgb, compression // 2), 2)) - 0.7

    def decode(latent):
        small = F.pixel_shuffle(torch.einsum("ck,chw->khw", mix / 4, latent + 0.7), 2)
        return F.interpolate(small[None], scale_factor=compression // 2, mode="bilinear")[0]

    def counted(name, function):
        return lambda tensor: passes.update([name]) or function(tensor)

    return Codec(counted("encode", encode), counted("decode", decode), counted("traced", decode), compression, passes)


def solved(size=(256, 256), placement=None, version=2, text=URL):
    [(code, canvas)] = solve([photo(size=size)], text, choices=Choices(version), placements=[placement or Placement()])
    return canvas, code


def test_guidance_reaches_the_pixels_through_the_real_vae():
    from diffusers import AutoencoderKL

    codec = vae_codec(AutoencoderKL.from_pretrained("stabilityai/sd-vae-ft-mse"))
    canvas, code = solved((168, 168), version=1, text="Hello")
    assert texts(canvas) == []
    assert texts(paint(canvas, code, codec, resisting(8)).pixels) == ["Hello"]


def test_fast_mode_holds_with_three_decodes_and_no_gradient_however_many_steps():
    (canvas, code), codec = solved(), linear_codec(16)
    assert texts(paint(canvas, code, codec, resisting(20), Guidance(strength=0)).pixels) == []
    codec.weights.clear()
    first = paint(canvas, code, codec, resisting(20))
    assert codec.weights == {"encode": 5, "decode": 3}
    assert verdict(first.pixels, code).ok
    codec.weights.clear()
    assert texts(paint(canvas, code, codec, resisting(60)).pixels) == [URL]
    assert codec.weights == {"encode": 3, "decode": 3}, "the calibration is kept"
    assert np.array_equal(paint(canvas, code, codec, resisting(20)).pixels, first.pixels)


@pytest.mark.parametrize(("steps", "denoise"), [(1, 1), (4, 1), (10, 0.05)])
def test_any_schedule_is_guided(steps, denoise):
    canvas, code = solved()
    assert texts(paint(canvas, code, linear_codec(), resisting(steps, denoise)).pixels) == [URL]


def test_the_first_and_last_steps_of_a_whole_run_are_the_models():
    assert guided_steps([Level(sigma) for sigma in sigmas(20, 1)[:-1]]) == range(4, 19)
    assert guided_steps([Level(sigma, 1 - sigma) for sigma in (1, 0.75, 0.5, 0.25)]) == range(1, 4)


def test_a_call_belongs_to_the_step_of_its_noise_level():
    guide = Guide([Level(4), Level(2), Level(1)])
    calls = [Level(sigma) for sigma in (4.4, 4, 3, 2.000001, 1.999999, 0.1)]
    assert [guide.step_at(call) for call in calls] == [0, 0, 0, 1, 1, 2]
    assert [guide.starts_step(call) for call in calls] == [True, True, False, True, True, False]


@pytest.mark.parametrize(
    ("size", "placement", "compression"),
    [
        ((403, 269), Placement(), 16),
        ((701, 517), Placement(0.3, 0.9, 0.2), 8),  # too fine for a VAE, so it is enlarged
        ((1301, 1903), Placement(0.25, 0, 1), 8),  # too large for a model, so it is cut
    ],
)
def test_any_canvas_keeps_its_grid_and_all_that_is_out_of_reach(size, placement, compression):
    canvas, code = solved(size, placement)
    codec = linear_codec(compression=compression)
    view = window(code, compression)
    bare = bare_symbol(code)
    round_trip = view.paste(view.cut(bare), np.zeros_like(bare))
    assert np.abs(round_trip.astype(int) - bare)[region(code.frame.box)].mean() < 20
    assert np.abs(view.cut(bare).astype(int) - bare_symbol(view.shown))[region(view.shown.frame.box)].mean() < 20

    painted = paint(canvas, code, codec, resisting(8)).pixels
    reach = region(code.frame.reach(code.symbol.size))
    assert texts(painted[reach]) == [URL]
    painted[reach] = canvas[reach]
    assert np.array_equal(painted, canvas)


def test_each_latent_of_a_batch_gets_its_own_code():
    codec, pairs = linear_codec(), [solved(text=text) for text in ("one", "two")]
    start = torch.stack([codec.encode(to_tensor(canvas)) for canvas, _ in pairs])
    codes = [on_latent(code, start, 8) for _, code in pairs]
    latents = resisting(8)(start, None, lambda levels: Guidance().guide(levels, codec, codes))
    pictures = [(255 * codec.decode(latent).clamp(0, 1)).byte().permute(1, 2, 0).numpy() for latent in latents]
    assert [texts(picture) for picture in pictures] == [["one"], ["two"]]


def test_someone_elses_latent_must_be_the_canvas_at_some_scale():
    _, code = solved((400, 256))
    width, height = code.frame.size
    doubled = on_latent(code, torch.zeros(4, height // 4, width // 4), 8)
    assert doubled.frame.box == tuple(2 * side for side in code.frame.box)
    for shape in ((32, 50), (50, 50)):
        with pytest.raises(QrError, match=f"canvas of {width} x {height}"):
            on_latent(code, torch.zeros(4, *shape), 8)


def test_the_calibration_stands_in_for_a_vae_of_any_width():
    rgb = to_tensor(photo())
    change = (
        0.2
        * F.interpolate(torch.randn(1, 1, 24, 24, generator=torch.Generator().manual_seed(0)), 256, mode="bicubic")[0]
    )
    for codec in (linear_codec(12), linear_codec(128, 16)):
        fitted, latent = calibration(codec), codec.encode(rgb)
        assert luma(fitted.sketch(latent) - codec.decode(latent)).abs().mean() < 0.03
        true = codec.encode(rgb + change) - latent
        assert (fitted.move(change.expand(3, -1, -1)) - true).norm() < 0.25 * true.norm()


def test_equations_2_and_3_are_the_papers_strided_convolution():
    canvas, code = solved((400, 400))
    assert code.pitch == 16
    offsets = torch.arange(16) - 7.5
    kernel = torch.exp(-(offsets[:, None] ** 2 + offsets**2) / (2 * 3**2)) / (2 * torch.pi * 3**2)
    expected = F.conv2d(255 * luma(to_tensor(canvas))[None], kernel[None, None], stride=16)[0]
    assert torch.allclose(paper.grey_map(to_tensor(canvas), code), expected, atol=0.01)


def test_equations_4_and_5_count_only_wrong_and_unsure_modules():
    greys = torch.tensor([0, 77, 78, 128, 178, 179, 255.0])
    assert paper.mismatches(greys, torch.tensor(0), 50).tolist() == [False] * 2 + [True] * 5
    assert paper.mismatches(greys, torch.tensor(255), 50).tolist() == [True] * 5 + [False] * 2
    _, code = solved((400, 400))
    faded = (100 + 155 * to_tensor(bare_symbol(code))) / 255  # the kernel sums to 0.985, so dark reads as 98.5
    assert paper.matching_loss(faded, code, 20) == 0
    assert float(paper.matching_loss(faded, code, 50)) == pytest.approx(98.5**2 * code.symbol.modules.mean(), rel=1e-3)


def test_paper_mode_goes_back_through_the_vae_once_a_step():
    (canvas, code), codec = solved(), linear_codec()
    painted = paint(canvas, code, codec, resisting(12), Guidance("paper", rate=0.03)).pixels
    assert codec.weights == {"encode": 1, "traced": 12, "decode": 1}
    assert paper.matching_loss(to_tensor(painted), code, 0) < 0.2 * paper.matching_loss(to_tensor(canvas), code, 0)


def test_the_repair_is_made_only_when_needed_and_is_reported():
    canvas, code = solved()
    repaired, note = finish(Painting(canvas, code, torch.zeros(0)))
    assert texts(repaired) == [URL]
    assert note.startswith("Pixel repair moved")
    again, note = finish(Painting(repaired, code, torch.zeros(0)))
    assert again is repaired
    assert "no pixel repair" in note


def test_a_vae_that_overflows_is_refused():
    broken = replace(linear_codec(), decode=lambda latent: torch.full((3, 304, 304), torch.nan))
    with pytest.raises(QrError, match=r"NaN.*half precision"):
        paint(*solved(), broken, resisting(4))
