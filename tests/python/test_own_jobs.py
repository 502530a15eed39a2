"""The stabiliser of examples/, in both languages, gets all that a built-in job has."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import texture
from PIL import Image

import marey

EXAMPLES = Path(__file__).parents[2] / "examples"
BUILD = Path(os.environ.get("MAREY_BUILD", EXAMPLES.parent / "build/release"))
PROGRAMS = {
    "c++": [BUILD / "stabilise"],
    "python": [sys.executable, EXAMPLES / "stabilise.py"],
}


def call(language, *words, check=True):
    return subprocess.run([*PROGRAMS[language], *words], check=check, capture_output=True, text=True)


def read(folder):
    return np.stack([Image.open(path) for path in sorted(Path(folder).glob("*.png"))])


def unrest(clip):
    return np.abs(np.diff(clip[:, 30:-30, 30:-30].astype(float), axis=0)).mean()


@pytest.fixture
def shaky(tmp_path, monkeypatch):
    """A still scene in colour, which jumps by up to 4 pixels a frame."""
    monkeypatch.chdir(tmp_path)
    world = np.dstack([texture(200, 260, 0)] * 2 + [texture(200, 260, 1)])
    shifts = np.random.default_rng(0).integers(8, 13, (10, 2))
    Path("in").mkdir()
    for n, (x, y) in enumerate(shifts):
        Image.fromarray(world[y : y + 180, x : x + 240]).save(f"in/{n}.png")
    return read("in")


@pytest.fixture
def display(monkeypatch):
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"],
        stdout=subprocess.PIPE,
        text=True,
    )
    monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
    yield
    server.terminate()
    server.communicate()


def test_both_stabilisers_steady_a_clip_alike(shaky):
    Path("s.toml").write_text("smooth = 5")
    for language in PROGRAMS:
        call(
            language,
            "in",
            "--out",
            language,
            "--config",
            "s.toml",
            "--placement",
            "dop",
            "--report",
            "r.json",
        )
        assert unrest(read(language)) < unrest(shaky) / 10
        report = json.loads(Path("r.json").read_text())
        assert (report["job"], report["frames"], report["settings"]["smooth"]) == ("stabilise", 10, 5)
        assert [task["placed"] for task in report["tasks"] if "smooth" in task["name"]] == ["device"]
    assert np.array_equal(read("c++"), read("python"))


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_stabiliser_has_help_and_names_mistakes(shaky, language):
    assert "--zoom" in call(language, "--help").stdout
    assert "stabilise batch clips/*.mp4" in call(language, "batch", "--help").stdout
    for words, status, cause in [
        (["in", "--out", "o", "--zoom", "3"], 2, "from 1 to 2"),
        (["in", "--out", "o", "--zom", "1"], 2, "the nearest is '--zoom'"),
        (["missing.mp4", "--out", "o"], 1, "stabilise: missing.mp4"),
        (["in", "--out", "o", "--device", "none"], 1, "smooth"),
        (["batch", "in", "--out", "o", "--scheduler", "nowhere"], 2, "Marey's own jobs"),
    ]:
        failed = call(language, *words, check=False)
        assert failed.returncode == status and cause in failed.stderr, failed.stderr
    assert not list(Path("o").glob("*"))


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_stabiliser_is_batched_profiled_and_viewed(shaky, display, language):
    call(language, "batch", "in", "--write", "steady.mp4", "--out", "all")
    assert Path("all/in/steady.mp4").stat().st_size > 1000
    assert (
        "1 of 1 are done already"
        in call(language, "batch", "in", "--write", "steady.mp4", "--out", "all").stderr
    )

    call(language, "profile", "in", "--seconds", "0.01", "--out", "profile")
    assert "smooth" in Path("profile/report.html").read_text()

    call(language, "view", "in", "--screenshot", "shot.png", "--status", "status.json")
    status = json.loads(Path("status.json").read_text())
    assert status["frame"] == 9 and "steady" in status["layers"]
    left, top, right, bottom = map(int, status["controls"]["picture steady"])
    assert np.asarray(Image.open("shot.png"))[top:bottom, left:right].std() > 30

    subprocess.run(status["command"], shell=True, check=True)
    assert Path(status["command"].split(" --out ")[1]).stat().st_size > 1000


class Bright(marey.Job):
    name = "bright"
    input = marey.option.input()
    out = marey.option.out("DIR", "for the masks")
    grey_level = marey.option.number(128, 0, 255, "", "the least that is bright")
    mode = marey.option.choice(["right", "wrong"], "")

    def define(self, job):
        job.open(self.input)
        mask = marey.blocks.threshold(job, job.grey(), level=self.grey_level)
        job.output(
            "mask", mask if self.mode == "right" else self.no_such_thing, files=[self.out], kind="mask"
        )


def test_a_python_job_runs_on_files_arrays_and_generators(frames, files):
    expected = np.where(frames > 90, 255, 0)
    Bright.run(input="in", out="masks", grey_level=90, device="none")
    assert np.array_equal(read("masks"), expected)
    for clip in ("in", frames, iter(frames)):
        assert np.array_equal([one.mask for one in Bright.over(clip, grey_level=90, device="none")], expected)
    Bright.over("in", device="none")  # It is dropped while its thread may be waiting for the interpreter.

    with pytest.raises(marey.UsageError, match="whole number from 0 to 255"):
        Bright.run(input="in", out="x", grey_level=0.5)
    with pytest.raises(marey.Error, match=r"no_such_thing[\s\S]*test_own_jobs.py"):
        Bright.run(input="in", out="x", mode="wrong")
    assert not os.path.exists("x")


def test_a_script_may_end_while_its_job_is_starting(files):
    script = "import test_own_jobs; results = test_own_jobs.Bright.over('in', device='none')"
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    subprocess.run(
        [sys.executable, "-c", script], env={**os.environ, "PYTHONPATH": path}, check=True, timeout=60
    )
