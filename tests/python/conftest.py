import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageFilter


def command(*words, **more):
    return subprocess.run([sys.executable, "-m", "marey", *map(str, words)], check=True, **more)


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def texture(height, width, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    smooth = np.asarray(Image.fromarray(noise).filter(ImageFilter.GaussianBlur(1.5)), float)
    return np.clip(4 * (smooth - 128) + 128, 0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def frames():
    """The view pans right by 3 pixels a frame, while a patch crosses it."""
    world, patch = texture(180, 300, 0), texture(36, 44, 1)
    clip = np.stack([world[:, 3 * n : 3 * n + 240] for n in range(8)])
    for n, frame in enumerate(clip):
        frame[70:106, 40 + 6 * n : 84 + 6 * n] = patch
    clip.flags.writeable = False
    return clip


@pytest.fixture
def files(frames, tmp_path, monkeypatch):
    """Makes the test's folder the present one, with the frames in in/."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for n, frame in enumerate(frames):
        Image.fromarray(frame).save(f"in/{n}.png")
    return tmp_path / "in"
