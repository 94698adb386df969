"""The differentiable model of a scanner, and its loss."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from host.samples import URL, photo
from qrcore.picture.colour import luma, to_tensor
from qrcore.render.bare import bare_symbol
from qrcore.scanner.decode.camera import printed
from qrcore.scanner.model.grid import CELLS, canvas_grid
from qrcore.scanner.model.loss import ScanLoss, Strength
from qrcore.scanner.model.margins import inspect
from qrcore.scanner.model.sampling import scanner
from qrcore.solving import Request, Source, solve

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def solved():
    return solve(Source([photo(size=(400, 400))]), Request(URL))


def test_the_model_reads_a_bare_symbol_and_names_a_flipped_module(solved):
    code, _ = solved
    assert inspect(bare_symbol(code), code).margins.min() > 0
    modules = code.symbol.modules.copy()
    modules[15, 12] ^= True
    flipped = bare_symbol(replace(code, symbol=replace(code.symbol, modules=modules)))
    assert np.argwhere(inspect(flipped, code).margins < 0).tolist() == [[15, 12]]


def test_the_page_moves_the_threshold_only_near_the_edge_and_texture_raises_the_scatter():
    grid = torch.full((37 * CELLS,) * 2, 0.5)
    flat = scanner(33, CPU).sample(grid)
    on_light, on_dark = flat.thresholds[:2]
    assert on_light[18, 18] == pytest.approx(on_dark[18, 18]) == pytest.approx(float(flat.far[18, 18]))
    assert on_light[0, 0] > flat.far[0, 0] > on_dark[0, 0]
    grid[::2] += 0.2
    assert scanner(33, CPU).sample(grid).scatter.min() > 5 * flat.scatter.max()


def test_a_stroke_that_only_just_covers_a_centre_is_missed_by_a_stray_sample():
    grid, centre = torch.ones((37 * CELLS,) * 2), 18 * CELLS + CELLS // 2
    grid[centre] = 0
    thin = scanner(33, CPU).sample_strokes(grid)[1][:, 18, 18]
    grid[centre - 2 : centre + 3] = 0
    bold = scanner(33, CPU).sample_strokes(grid)[1][:, 18, 18]
    assert thin[0] < 0.55 < 0.9 < thin.max() and bold.max() < 0.3


def test_the_model_foresees_how_far_dot_gain_raises_the_threshold():
    model, tones = scanner(33, CPU), torch.tensor([0.2, 0.9])
    rise = float(model.rise_in_print(tones.repeat(19)[:37].expand(37, -1))[18, 18])
    assert abs(printed(tones.mean() + rise, 0.18, 1) - printed(tones, 0.18, 1).mean()) < 0.02
    assert model.rise_in_print(torch.full((37, 37), 0.5)).abs().max() < 1e-5


def test_the_loss_falls_along_its_gradient_and_rises_with_the_strength(solved):
    code, canvas = solved
    grid = canvas_grid(luma(to_tensor(canvas)), code).requires_grad_()
    weaker, loss, stronger = (ScanLoss(code, Strength(*pair), CPU) for pair in ((0.2, 0.5), (0.5, 0.5), (0.5, 0.9)))
    [gradient] = torch.autograd.grad(loss(grid), grid)
    assert loss(grid - 0.02 * gradient.sign()) < 0.9 * loss(grid)
    assert weaker(grid) < loss(grid) < stronger(grid)
