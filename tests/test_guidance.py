"""Guidance against a denoiser that resists it. Pictures are read before the pixel repair."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image

from benchmarks.stand_in import resisting, sigmas
from host.samples import URL, photo, texts
from qrcore import Placement, QrError, repair
from qrcore.diffusion import paper
from qrcore.diffusion.calibration import calibration
from qrcore.diffusion.codec import Codec, as_pixels
from qrcore.diffusion.fast import guided_steps
from qrcore.diffusion.guide import Guide, NoiseLevel
from qrcore.diffusion.one_pass import CodeRequest, OnePassGuide
from qrcore.diffusion.painting import Painting, finish, make_guide, paint
from qrcore.diffusion.pipeline import vae_codec
from qrcore.diffusion.window import on_latent, window
from qrcore.options.diffusion import Guidance
from qrcore.options.making import Choices, Look
from qrcore.picture.colour import luma, to_tensor
from qrcore.render.bare import bare_symbol
from qrcore.render.scene import _resizing
from qrcore.scanner.decode.verdict import verdict
from qrcore.solving import Request, Source, solve
from qrcore.symbol.frame import region


class Passes(Counter):
    __hash__ = object.__hash__


def linear_codec(channels=12, compression=8):
    """Keeps 2 x 2 colours of each cell, mixed and shifted into so many channels. It counts its passes."""
    mix = 2 * torch.linalg.qr(torch.randn(channels, 12, generator=torch.Generator().manual_seed(0))).Q
    passes = Passes()

    def encode(rgb):
        return (
            torch.einsum("ck,khw->chw", mix.to(rgb.device), F.pixel_unshuffle(F.avg_pool2d(rgb, compression // 2), 2))
            - 0.7
        )

    def decode(latent):
        small = F.pixel_shuffle(torch.einsum("ck,chw->khw", mix.to(latent.device) / 4, latent + 0.7), 2)
        return F.interpolate(small[None], scale_factor=compression // 2, mode="bilinear")[0]

    def counted(name, function):
        return lambda tensor: passes.update([name]) or function(tensor)

    return Codec(counted("encode", encode), counted("decode", decode), counted("traced", decode), compression, passes)


def solved(size=(256, 256), placement=None, version=2, text=URL):
    code, canvas = solve(
        Source([photo(size=size)], placement=placement or Placement()), Request(text, choices=Choices(version))
    )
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
    codec.vae.clear()
    first = paint(canvas, code, codec, resisting(20))
    assert codec.vae == {"encode": 5, "decode": 3}
    assert verdict(first.pixels, code).ok
    codec.vae.clear()
    assert texts(paint(canvas, code, codec, resisting(60)).pixels) == [URL]
    assert codec.vae == {"encode": 3, "decode": 3}, "the calibration is kept"
    assert np.array_equal(paint(canvas, code, codec, resisting(20)).pixels, first.pixels)


@pytest.mark.parametrize(("steps", "denoise"), [(1, 1), (4, 1), (10, 0.05)])
def test_any_schedule_is_guided(steps, denoise):
    canvas, code = solved()
    assert texts(paint(canvas, code, linear_codec(), resisting(steps, denoise)).pixels) == [URL]


def test_the_first_and_last_steps_of_a_whole_run_are_the_models():
    assert guided_steps([NoiseLevel(sigma) for sigma in sigmas(20, 1)[:-1]]) == range(4, 19)
    assert guided_steps([NoiseLevel(sigma, 1 - sigma) for sigma in (1, 0.75, 0.5, 0.25)]) == range(1, 4)


def test_a_few_steps_at_high_noise_leave_the_model_steps_to_paint_the_code():
    def flow(*sigmas):
        return guided_steps([NoiseLevel(sigma, 1 - sigma) for sigma in sigmas])

    assert flow(1, 0.97, 0.91, 0.77) == range(1, 4)  # Flux 2's four steps
    assert flow(1, 0.9) == range(2)
    assert flow(*np.linspace(1, 0.85, 20)) == range(10, 20)


def test_guidance_stays_on_the_device_and_never_waits_for_a_value():
    """The meta device has no values. Reading one raises, and so does mixing in a tensor from the CPU."""
    (canvas, code), codec = solved(), linear_codec()
    start = codec.encode(to_tensor(canvas))[None].to("meta")
    codes = [on_latent(code, start, 8)]
    for guidance, steps in ((Guidance("paper"), 2), (Guidance(), 20)):
        latent = resisting(steps)(start, None, lambda levels, how=guidance: make_guide(how, levels, codec, codes))
        assert (latent.device.type, latent.dtype) == ("meta", torch.float32)


def test_a_preview_decoder_replaces_all_decodes_but_the_last_plans():
    (canvas, code), codec, preview = solved(), linear_codec(), linear_codec()
    painted = paint(canvas, code, replace(codec, preview=preview.decode), resisting(20)).pixels
    assert texts(painted) == [URL]
    assert (preview.vae["decode"], codec.vae["decode"]) == (3, 2)


@pytest.mark.parametrize(("size", "steps"), [((512, 512), 20), ((448, 288), 4), ((256, 400), 1)])
def test_one_pass_solves_against_the_prediction_with_the_quiet_zone_inside(size, steps):
    codec, guides = linear_codec(), []
    pictures = [photo(name, size) for name in ("cat.jpg", "coffee.jpg")]
    start = torch.stack([codec.encode(to_tensor(picture)) for picture in pictures])

    def guide_for(levels):
        guides.append(OnePassGuide(levels, codec, CodeRequest(URL)))
        return guides[0]

    painted = [as_pixels(codec.decode(latent)) for latent in resisting(steps, 1)(start, None, guide_for)]
    for picture, pixels, code in zip(pictures, painted, guides[0].codes, strict=True):
        assert texts(pixels) == [URL]
        left, top, right, bottom = code.frame.box
        assert code.frame.size == size
        assert min(left, top, size[0] - right, size[1] - bottom) >= int(2 * code.pitch) >= 16
        tones = F.adaptive_avg_pool2d(luma(to_tensor(picture[region(code.frame.box)]))[None], code.symbol.size)[0]
        assert tones[code.symbol.modules].mean() < tones[~code.symbol.modules].mean(), "the symbol follows the picture"
    repaired = repair(Image.fromarray(painted[0]), URL)
    assert repaired.image.size == size
    assert np.array_equal(repaired.code.symbol.modules, guides[0].codes[0].symbol.modules)


def test_one_pass_refuses_a_picture_that_is_too_small_for_the_text():
    CodeRequest(URL).require_room((128, 128))
    with pytest.raises(QrError, match=r"256 x 512 pixels.*shorten the text"):
        CodeRequest("x" * 800).require_room((256, 512))


def test_the_model_does_not_repaint_what_is_kept():
    canvas, code = solved((701, 517), Placement(0.3, 0.9, 0.2))
    left, top, right, bottom = code.frame.box
    keep = np.zeros(canvas.shape[:2], bool)
    keep[(top + bottom) // 2 :, (left + right) // 2 :][:15, :15] = True
    painted = paint(canvas, replace(code, keep=keep), linear_codec(), resisting(8)).pixels
    assert np.array_equal(painted[keep], canvas[keep])
    assert texts(painted[region(code.reach)]) == [URL]


def test_a_call_belongs_to_the_step_of_its_noise_level():
    guide = Guide([NoiseLevel(4), NoiseLevel(2), NoiseLevel(1)])
    calls = [NoiseLevel(sigma) for sigma in (4.4, 4, 3, 2.000001, 1.999999, 0.1)]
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


def test_the_added_border_keeps_its_one_colour():
    canvas, code = solved()
    painted = paint(canvas, code, linear_codec(), resisting(4)).pixels
    painted[region(code.frame.picture)] = code.frame.fill
    assert (painted == code.frame.fill).all()


def test_each_latent_of_a_batch_gets_its_own_code():
    codec, pairs = linear_codec(), [solved(text=text) for text in ("one", "two")]
    start = torch.stack([codec.encode(to_tensor(canvas)) for canvas, _ in pairs])
    codes = [on_latent(code, start, 8) for _, code in pairs]
    latents = resisting(8)(start, None, lambda levels: make_guide(Guidance(), levels, codec, codes))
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
        assert luma(fitted.decode(latent) - codec.decode(latent)).abs().mean() < 0.03
        true = codec.encode(rgb + change) - latent
        assert (fitted.encode_change(change.expand(3, -1, -1)) - true).norm() < 0.25 * true.norm()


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
    assert codec.vae == {"encode": 1, "traced": 12, "decode": 1}
    assert paper.matching_loss(to_tensor(painted), code, 0) < 0.2 * paper.matching_loss(to_tensor(canvas), code, 0)


def test_the_repair_is_made_only_when_needed_and_is_reported():
    canvas, code = solved()
    repaired = finish(Painting(canvas, code, torch.zeros(0)))
    assert texts(repaired.pixels) == [URL]
    assert repaired.notes[-1].startswith("Pixel repair moved")
    scanning = Painting(repaired.pixels, code, torch.zeros(0))
    again = finish(scanning)
    assert again.pixels is repaired.pixels
    assert "no pixel repair" in again.notes[-1]
    assert not np.array_equal(finish(scanning, Look(finders="round")).pixels, repaired.pixels)


def test_a_vae_that_overflows_is_refused():
    broken = replace(linear_codec(), decode=lambda latent: torch.nan * linear_codec().decode(latent))
    with pytest.raises(QrError, match=r"NaN.*half precision"):
        paint(*solved(), broken, resisting(4))


@pytest.mark.parametrize("side", [200, 777])
def test_the_canvas_is_resized_as_torch_does_it_with_antialiasing(side):
    rgb, matrix = to_tensor(photo(size=(side, side))), _resizing(side, 330, torch.device("cpu"))
    expected = F.interpolate(rgb[None], (330, 330), mode="bilinear", antialias=True)[0]
    assert torch.allclose(matrix @ rgb @ matrix.T, expected, atol=1e-4)
