"""Estimating where the subject is."""

import cv2
import numpy as np
import pytest
from drawn import example

from qrcore.picture.resize import resize
from qrcore.subject.priority import estimate_priority


@pytest.mark.parametrize("centre", [(300, 200), (170, 220), (420, 340)])  # The last stands on the bottom edge.
@pytest.mark.parametrize("backdrop", [(255, 255), (0, 0), (120, 240)])
def test_a_subject_stands_out_from_a_plain_or_graded_backdrop(backdrop, centre):
    inside = cv2.circle(np.zeros((400, 600), np.uint8), centre, 110, 1, -1)
    ramp = np.linspace(*backdrop, 400).astype(np.uint8)[:, None, None]
    pixels = np.where(inside[..., None], example("cat.jpg", (600, 400)), ramp)
    priority = resize(estimate_priority(pixels), (600, 400))
    assert np.mean(priority[inside > 0] > 0.4) > 0.9
    assert np.mean(priority[inside == 0] > 0.4) < 0.06


def test_a_rocket_outranks_the_sky_beside_it():
    priority = resize(estimate_priority(example("rocket.jpg")), (100, 100))
    assert priority[45:85, 49:52].mean() > 0.7 > 0.4 > priority[10:60, 30:42].mean()


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (300, 200)])
def test_a_blank_picture_has_no_subject(shape):
    priority = estimate_priority(np.full((*shape, 3), 200, np.uint8))
    assert priority.dtype == np.float32
    assert 0 < priority.min() <= priority.max() < 0.2


def test_what_is_painted_outranks_what_is_near_and_an_empty_mask_is_ignored():
    pixels, painted = example("coffee.jpg", (200, 200)), np.zeros((50, 50), np.float32)
    assert np.array_equal(estimate_priority(pixels, mask=painted), estimate_priority(pixels))
    painted[:, :20] = 1
    priority = estimate_priority(pixels, depth=painted[:, ::-1], mask=painted)
    assert priority[100, [20, 100, 180]] == pytest.approx([1, 0, 0.5], abs=0.01)
