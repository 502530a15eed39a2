"""Level sets and snakes find what scikit-image's do."""

import numpy as np
import pytest
from conftest import command
from numpy.testing import assert_array_equal
from PIL import Image
from skimage import segmentation

import marey

BOX = (30, 20, 140, 120)


def blob(seed):
    """A lobed shape that fills most of BOX."""
    y, x = np.mgrid[-80:80, -100:100]
    return np.hypot(x / 1.15, y) < 48 + 7 * np.sin((3 + seed) * np.arctan2(y, x) + seed)


def noisy(image, sigma, seed):
    return np.clip(image + np.random.default_rng(seed).normal(0, sigma, image.shape), 0, 255).astype(np.uint8)


def jaccard(a, b):
    return (a & b).sum() / (a | b).sum()


def inside_box():
    x, y, width, height = BOX
    inside = np.zeros((160, 200), bool)
    inside[y : y + height, x : x + width] = True
    return inside


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("contrast", [50, -50])
def test_level_set_agrees_with_chan_vese(seed, contrast):
    truth = blob(seed)
    image = noisy(128 + contrast * truth, 25, seed)
    peer = segmentation.chan_vese(image, mu=0.1, tol=0, max_num_iter=3000, init_level_set=inside_box() - 0.5)
    found = marey.segment(image, box=BOX, method="level-set", device="none").mask > 0
    assert jaccard(found, peer) > 0.97
    assert jaccard(found, truth) > jaccard(peer, truth) - 0.01


@pytest.mark.parametrize("seed", range(3))
def test_snake_agrees_with_a_geodesic_active_contour(seed):
    """Only an outline parts the object from the background, so colours say nothing."""
    truth = blob(seed)
    image = noisy(170 - 120.0 * segmentation.find_boundaries(truth), 3, seed)
    edges = segmentation.inverse_gaussian_gradient(image / 255, alpha=200, sigma=1)
    peer = segmentation.morphological_geodesic_active_contour(
        edges, 100, inside_box(), smoothing=1, threshold=0.35, balloon=-1
    )
    found = marey.segment(image, box=BOX, method="snake", device="none").mask > 0
    assert jaccard(found, peer > 0) > 0.9
    assert jaccard(found, truth) > jaccard(peer > 0, truth) - 0.01


def test_boxes_and_scribbles_give_what_the_command_line_writes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth = blob(0)
    image = noisy(np.where(truth[..., None], (200, 90, 40), (60, 110, 170)), 10, 0)
    strokes = np.zeros_like(image)
    strokes[78:82, 80:120, 1] = strokes[5:9, 20:180, 0] = 255
    Image.fromarray(image).save("photo.png")
    Image.fromarray(strokes).save("strokes.png")
    for words, options in [
        (("--box", "30,20,140,120"), {"box": np.array(BOX)}),
        (("--scribbles", "strokes.png"), {"scribbles": strokes}),
    ]:
        command("segment", "photo.png", *words, "--out", "mask.png", "--device", "none", "--quiet")
        for given in (image, "photo.png"):
            found = marey.segment(given, **options, device="none").mask
            assert_array_equal(found, np.asarray(Image.open("mask.png")))
            assert jaccard(found > 0, truth) > 0.98
