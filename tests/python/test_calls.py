"""Arrays, keywords, threads and failures."""

import inspect
import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import marey

LAYOUTS = {
    "cropped": lambda a: a[3:-5, 7:-2],
    "stepped": lambda a: a[::2, ::3],
    "mirrored": lambda a: a[::-1, ::-1],
    "transposed": lambda a: a.T,
    "broadcast": lambda a: np.broadcast_to(a[0], a.shape),
    "bgr": lambda a: np.stack([a, a // 2, a // 3], axis=-1)[..., ::-1],
    "planes": lambda a: np.stack([a, a // 2, a // 3]).transpose(1, 2, 0),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_strides(layout, frames):
    image = LAYOUTS[layout](frames[0])
    assert not image.flags.c_contiguous
    assert_array_equal(marey.filter(image, apply="resize:1", device="none").image, image)


def test_alpha_and_pillow(frames):
    grey = frames[0]
    for image in (
        np.stack([grey] * 3 + [grey // 2], axis=-1),
        Image.fromarray(grey),
    ):
        assert_array_equal(marey.filter(image, apply="grey", device="none").image, grey)


DEPTHS = {
    "sixteen bits": lambda a: a.astype(np.uint16) * 257,
    "twelve bits": lambda a: a.astype(np.uint16) * 16,
    "thermal": lambda a: a.astype(np.uint16) + 7700,
    "big-endian": lambda a: (a.astype(np.uint16) * 4).astype(">u2"),
    "signed": lambda a: a.astype(np.int16) - 300,
    "wide": lambda a: a.astype(np.int64),
    "unit": lambda a: a / 255,
    "kelvin": lambda a: a.astype(np.float32) / 16 + 290,
}


@pytest.mark.parametrize("depth", DEPTHS)
def test_deep_arrays_give_what_eight_bits_give(depth, frames):
    assert (frames[0].min(), frames[0].max()) == (0, 255)
    deep = DEPTHS[depth](frames)
    found = marey.corners(deep[0], device="none")
    assert_array_equal(found.points, marey.corners(frames[0], device="none").points)
    assert_array_equal(found.value_range, [deep.min(), deep.max()])
    flow = marey.flow(deep[0], deep[1], device="none").flow
    assert_array_equal(flow, marey.flow(frames[0], frames[1], device="none").flow)
    kept = marey.filter(deep[0, ::-1], apply="resize:1", device="none").image
    np.testing.assert_allclose(kept, deep[0, ::-1], rtol=1e-6, atol=1e-6)


def test_a_deep_clip_has_one_range_in_any_form(frames):
    dim = np.concatenate([frames[:4] // 4, frames[4:]])
    deep = dim.astype(np.uint16) * 16

    def in_one_buffer():
        buffer = np.empty_like(deep[0])
        for frame in deep:
            buffer[:] = frame
            yield buffer

    for clip, keywords in (
        (deep, {}),
        (list(deep), {}),
        (in_one_buffer(), {}),
        (iter(deep), {"value_range": (0, 4080)}),
    ):
        results = list(marey.filter_clip(clip, apply="threshold:50", device="none", **keywords))
        assert_array_equal([result.image > 0 for result in results], dim > 50)
        assert_array_equal([result.value_range for result in results], [(0, 4080)] * len(dim))
    assert marey.corners(frames[0], device="none").value_range is None


def test_the_device_agrees_with_the_host(frames):
    assert marey.devices()
    on_device = marey.corners(frames[0], placement="device")
    assert_array_equal(on_device.points, marey.corners(frames[0], device="none").points)


def test_no_corners_is_an_empty_array():
    assert marey.corners(np.zeros((40, 40), np.uint8)).points.shape == (0, 2)


def test_a_frame_is_copied_and_a_result_outlives_its_job(frames):
    def through_one_buffer():
        buffer = np.empty_like(frames[0])
        for frame in frames:
            buffer[:] = frame
            yield buffer

    images = [one.image for one in marey.filter_clip(through_one_buffer(), apply="grey")]
    assert_array_equal(images, frames)


def test_threads_each_get_their_own_result(frames):
    def corners(frame):
        return marey.corners(frame, device="none").points.tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(corners, [*frames] * 10)) == [corners(frame) for frame in frames] * 10


def test_a_waiting_job_releases_the_gil_and_hears_ctrl_c(tmp_path):
    os.mkfifo(tmp_path / "silent")
    results = marey.track(tmp_path / "silent")
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        next(results)


def test_a_changed_settings_file_is_read_again(frames, tmp_path):
    for count in (5, 9):
        (tmp_path / "s.toml").write_text(f"max-corners = {count}")
        assert len(marey.corners(frames[0], config=tmp_path / "s.toml").points) == count


def test_frames_before_a_failure_come_first(frames, files):
    (files / "5.png").write_bytes(b"no image")
    for clip, cause in ((files, "5.png"), ([*frames[:5], frames[5][1:]], "frame 5 is 240x179")):
        seen = []
        with pytest.raises(marey.Error, match=cause):
            seen.extend(one.frame for one in marey.motion(clip))
        assert seen == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda a: marey.corners(a, max_corner=5), "the nearest is 'max-corners'"),
        (lambda a: marey.corners(a, max_corners=0), "from 1 to 65536"),
        (lambda a: marey.corners(a, out="c.csv"), "only when it writes files"),
        (lambda a: marey.corners(a.astype(np.complex64)), "complex64"),
        (lambda a: marey.corners(a, value_range=(5, 5)), "BLACK below WHITE"),
        (lambda a: marey.corners(a[0]), "its shape is"),
        (lambda a: marey.corners(a[:0]), "its shape is"),
        (lambda a: marey.corners(np.stack([a] * 3)), "a clip of 3 frames"),
        (lambda a: marey.filter(a), "needs 'apply'"),
        (lambda a: marey.run("moton"), "the nearest is 'motion'"),
    ],
)
def test_wrong_calls_name_their_cause(call, cause, frames):
    with pytest.raises(marey.UsageError, match=cause):
        call(frames[0])


def test_bad_input_is_an_error_that_names_it(frames):
    with pytest.raises(marey.Error, match="past the limit"):
        marey.corners(np.broadcast_to(frames[0, 0, 0], (10**6, 10**6)))
    with pytest.raises(marey.Error, match="caf\udce9.png: no such file"):
        marey.corners("caf\udce9.png")


def test_a_warning_is_pythons(frames):
    with pytest.warns(RuntimeWarning, match="more features than the limit"):
        marey.register(frames[0], frames[1], max_features=100)


def test_help_shows_the_table():
    assert inspect.signature(marey.corners).parameters["quality"].default == 0.001
    assert "max_corners: keep this many" in marey.track.__doc__


def test_the_interpreter_ends_with_jobs_under_way(files):
    script = "import marey, numpy; a = marey.track('in'); next(a); b = marey.motion('in'); "
    script += "marey.corners(numpy.zeros((50, 50), 'uint8'), placement='device')"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_stubs_catch_wrong_keywords(tmp_path):
    lines = [
        "import marey",
        "next(marey.motion('a.mp4', preset='best', frames=slice(5), device=0)).homography.shape",
        "marey.motion('a.mp4', preset='worst')",
        "marey.corners('a.png', max_corner=5)",
        "marey.body(views=['a.mp4'])",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    said = subprocess.run(
        [sys.executable, "-m", "mypy", "use.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert {line.split(":")[1] for line in said.stdout.splitlines() if ": error" in line} == {"3", "4", "5"}
    assert (Path(marey.__file__).parent / "py.typed").exists()


def test_calls_on_arrays_write_reports_and_traces(frames, tmp_path):
    report, trace = tmp_path / "r.json", tmp_path / "t.json"
    for count, call in [
        (1, lambda **more: marey.corners(frames[0], **more)),
        (1, lambda **more: marey.corners(frames[1], **more)),
        (8, lambda **more: list(marey.track(frames, **more))),
        (8, lambda **more: list(marey.track(iter(frames), **more))),
    ]:
        call(report=report, trace=trace, device="none")
        written = json.loads(report.read_text())
        assert written["frames"] == count and "corners" in [task["name"] for task in written["tasks"]]
        assert (
            sum(event["name"] == "corners" for event in json.loads(trace.read_text())["traceEvents"]) == count
        )
        report.unlink()
        trace.unlink()


def test_a_generators_result_comes_before_its_next_frame_is_asked_for(frames):
    events = []

    def camera():
        for n, frame in enumerate(frames):
            events.append(("frame", n))
            yield frame

    graph = marey.Graph()
    mask = marey.blocks.threshold(graph, graph.input("frame", marey.GreyImage(240, 180)))
    pipeline = marey.Engine(placement="host").compile(graph, [mask])
    for results in (marey.motion(camera(), device="none"), pipeline.map(camera())):
        events.clear()
        for n, _ in enumerate(results):
            events.append(("result", n))
        assert events == [(what, n) for n in range(len(frames)) for what in ("frame", "result")]


def test_points_may_have_opencvs_shape(frames):
    points = np.float32([[150, 40], [180, 130], [200, 60]])
    flat, nested = (
        list(marey.track(frames, points=one, device="none"))[-1].points for one in (points, points[:, None])
    )
    assert np.array_equal(flat, nested) and np.allclose(flat, points - [21, 0], atol=0.1)
