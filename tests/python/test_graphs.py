"""Graphs of one's own: blocks, state and kernels on arrays."""

import dataclasses
import gc
import inspect
import json
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import command

import marey
from marey import blocks

ROOT = Path(__file__).parents[2]
GREY = marey.GreyImage(240, 180)


@pytest.fixture(scope="module", params=["host", "device"])
def engine(request):
    return marey.Engine(placement=request.param, falls_back=False)


def run_once(engine, graph, outputs, *inputs):
    result = engine.compile(graph, outputs).submit(*inputs)
    return [result[value] for value in outputs]


def test_blocks_give_what_the_jobs_give(frames):
    graph = marey.Graph()
    frame = graph.input("frame", GREY)
    options = blocks.DetectorOptions(corners=blocks.CornerOptions(most=300))
    motion = blocks.add_motion(graph, frame, camera=blocks.CameraMotionOptions(detector=options))
    pipeline = marey.Engine(placement="host").compile(graph, [motion.mask, motion.objects, motion.camera])
    pairs = list(
        zip(pipeline.map(frames), marey.motion(frames, max_corners=300, placement="host"), strict=True)
    )
    for own, job in pairs:
        assert np.array_equal(own[motion.mask], job.mask)
        assert np.array_equal(own[motion.camera]["current_from_previous"]["h"].reshape(3, 3), job.homography)
    assert own[motion.camera]["status"] == marey.CameraStatus.OK
    assert own[motion.objects]["region"]["x"][0] == job.boxes[0, 0]


def test_tracks_from_single_operations_and_from_the_builder(engine, frames):
    graph = marey.Graph()
    frame = graph.input("frame", GREY)
    pyramid, corners = blocks.build_pyramid(graph, frame), blocks.detect_corners(graph, frame, most=50)
    alive = graph.state("tracks", marey.List(blocks.Track, 50))
    next_id = graph.state("next id", marey.Record(np.int32))
    moved = blocks.track_points(graph, graph.previous(pyramid), pyramid, alive)
    tracks, later_id = blocks.refill_tracks(graph, moved, corners, next_id)
    graph.carry(alive, tracks)
    graph.carry(next_id, later_id)
    built = blocks.add_tracks(graph, pyramid, corners, 50, 5).alive
    *_, last = engine.compile(graph, [tracks, built, corners]).map(frames)
    assert np.array_equal(last[tracks], last[built])
    assert np.median(last[tracks]["dx"]) == pytest.approx(-3, abs=0.05)
    assert len(last[corners]) == 50 and last.overflowed(corners)


def test_flow_features_registration_and_stereo(engine, frames):
    graph = marey.Graph()
    a, b = graph.input("a", GREY), graph.input("b", GREY)
    outputs = [
        blocks.add_flow(graph, a, b, preset="fast").flow,
        blocks.add_stereo(graph, a, b, max_disparity=15).disparity,
        blocks.add_features(graph, a, most=40).descriptors,
        (registration := blocks.add_registration(graph, a, b, sift=blocks.SiftOptions(most=300))).map,
        registration.matches,
    ]
    flow, disparity, descriptors, homography, matches = run_once(engine, graph, outputs, frames[0], frames[2])
    assert np.median(flow, axis=(0, 1)) == pytest.approx([-6, 0], abs=0.1)
    assert np.median(disparity) == pytest.approx(6, abs=0.1)
    assert descriptors["bins"].shape == (40, 128)
    assert homography["h"][2] / homography["h"][8] == pytest.approx(-6, abs=0.1)
    assert matches["from"].max() < registration.from_.keypoints.kind.capacity


def test_colour_is_rgb_both_ways(engine):
    graph = marey.Graph()
    image = graph.input("image", marey.ColourImage(8, 4))
    shift = graph.constant("shift", marey.Record(blocks.Homography), [[1, 0, 2], [0, 1, 0], [0, 0, 1]])
    source = "kernel void red(global const Bgr* image, global uchar* red) { *red = image->red; }"
    outputs = [
        blocks.to_grey(graph, image),
        blocks.warp(graph, image, shift, size=(9, 3)),
        graph.kernel(source, "red", image, out=marey.Record(np.uint8)),
    ]
    rgb = np.full((4, 8, 3), (200, 0, 10), np.uint8)
    for given in (rgb, rgb[..., ::-1].copy()[..., ::-1]):
        grey, warped, red = run_once(engine, graph, outputs, given)
        assert grey[0, 0] == 61 and red == 200
        assert warped.shape == (3, 9, 3) and warped[0, 1:3].tolist() == [[0, 0, 0], [200, 0, 10]]


def test_masks_floats_and_cameras(engine):
    graph = marey.Graph()
    mask = np.zeros((180, 240), bool)
    mask[20:30, 50:70] = mask[100, 100] = True
    bits = blocks.open_mask(graph, blocks.pack_mask(graph, graph.constant("mask", GREY, mask)))
    camera = blocks.make_camera((240, 180), blocks.Lens(fx=200, fy=200, cx=120, cy=90))
    ramp = graph.input("ramp", marey.Image(np.float32, 240, 180))
    same = blocks.undistort(graph, ramp, graph.constant("camera", marey.Record(blocks.Camera), camera))
    values = np.linspace(0, 1, 180 * 240).reshape(180, 240)
    regions, undistorted = run_once(engine, graph, [blocks.add_regions(graph, bits).regions, same], values)
    assert regions.tolist() == [(50, 20, 20, 10, 200)]
    assert undistorted == pytest.approx(values, abs=1e-3)


def test_the_body_tracker_follows_the_demo(tmp_path):
    command("demo", "--length", 8, "--out", tmp_path)
    rig = blocks.read_rig(tmp_path / "scene/calibration.toml")
    clips = [
        [one.image for one in marey.filter_clip(tmp_path / f"scene/cam{n + 1}", apply="grey")]
        for n in range(len(rig.cameras))
    ]
    engine, graph = marey.Engine(placement="host"), marey.Graph()
    first = blocks.find_first_pose(engine, list(zip(*clips, strict=True)), rig.cameras)
    views = [
        graph.input(name, marey.GreyImage(*clip[0].shape[::-1]))
        for name, clip in zip(rig.names, clips, strict=True)
    ]
    body = blocks.add_body_tracker(graph, views, rig.cameras, search="limbs", up=first.up)
    pipeline = engine.compile(graph, [body.pose])
    pipeline.set(body.state, first.state)
    *_, last = pipeline.map(*(clip[first.frame :] for clip in clips))
    assert last[body.pose]["joints"].shape == (len(marey.JOINTS), 3)
    assert last[body.pose]["confidence"] > 0.7 and not last[body.pose]["is_lost"]


class Total(marey.Struct):
    dtype = np.dtype([("frames", np.int32), ("sum", np.float32)])


def summing_graph():
    source = """
        typedef struct { int frames; float sum; } Total;
        kernel void add(global const float* numbers, float weight, global const Total* total, int2 unused,
                        global float* scaled, global Total* next) {
          const int i = get_global_id(0);
          scaled[i] = weight * numbers[i];
          if (i == 0) *next = (Total){total->frames + STEP, total->sum + numbers[get_global_size(0) - 1]};
        }"""
    graph = marey.Graph()
    numbers, total = (
        graph.input("numbers", marey.Array(np.float32, 301)),
        graph.state("total", marey.Record(Total)),
    )
    scaled, later = graph.kernel(
        source,
        "add",
        numbers,
        0.5,
        total,
        np.zeros(2, np.int32),
        out=(numbers.kind, total.kind),
        options="-DSTEP=1",
    )
    graph.carry(total, later)
    return graph, total, scaled, later


def test_a_kernel_keeps_state_that_can_be_saved_set_and_cleared(engine):
    graph, total, scaled, later = summing_graph()
    pipeline = engine.compile(graph, [scaled, later])
    numbers = np.arange(301)
    results = list(pipeline.map([numbers] * 9))
    assert [result[later].tolist() for result in results] == [(n, 300 * n) for n in range(1, 10)]
    assert np.array_equal(results[0][scaled], numbers / 2)
    saved = pipeline.save()
    pipeline.set(total, (100, 0.5))
    assert pipeline.submit(numbers)[later].tolist() == (101, 300.5)
    pipeline.clear(total)
    assert pipeline.submit(numbers)[later]["frames"] == 1
    pipeline.restore(saved)
    assert pipeline.submit(numbers)[later]["frames"] == 10


def test_results_outlive_everything_else_and_inputs_are_copied():
    graph, _, scaled, later = summing_graph()
    pipeline = marey.Engine().compile(graph, [scaled, later])
    numbers = np.ones(301, np.float32)
    pending = pipeline.submit(numbers)
    numbers[:] = 7
    array = pending[scaled]
    for _ in range(12):
        pipeline.submit(numbers).wait()
    del graph, pipeline, pending, scaled, later
    gc.collect()
    assert (array == 0.5).all() and not array.flags.writeable


def test_report_and_trace(tmp_path, frames):
    engine = marey.Engine(trace=True, placement="device", pins={"gaussian": "host"}, falls_back=False)
    graph = marey.Graph()
    mask = blocks.threshold(graph, blocks.gaussian_blur(graph, graph.input("frame", GREY)))
    pipeline = engine.compile(graph, [mask])
    for result in pipeline.map(frames):
        result.wait()
    report = pipeline.report()
    assert [(task.name, task.placed) for task in report.tasks] == [
        ("gaussian", "host"),
        ("threshold", "device"),
    ]
    assert report.tasks[0].ms > 0 and json.dumps(dataclasses.asdict(report))
    engine.write_trace(tmp_path / "trace.json")
    assert [
        event["name"] for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    ].count("gaussian") == len(frames)


def test_waiting_lets_other_threads_run(frames):
    graph = marey.Graph()
    grey = blocks.threshold(graph, graph.input("frame", GREY))
    pending = marey.Engine(placement="host").compile(graph, [grey]).submit(frames[0])
    go, ran = threading.Event(), []
    threading.Thread(target=lambda: ran.append(go.wait())).start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Threads now switch only where the GIL is released.
    try:
        go.set()
        deadline = time.monotonic() + 30
        while not ran and time.monotonic() < deadline:
            pending.wait()
        assert ran
    finally:
        sys.setswitchinterval(interval)


def test_mistakes_are_explained():
    graph, engine = marey.Graph(), marey.Engine()
    frame = graph.input("frame", GREY)
    pyramid = blocks.build_pyramid(graph, frame)
    pipeline = engine.compile(graph, [pyramid])
    image = np.zeros((180, 240), np.uint8)
    copy = "kernel void copy(global const float* from, global uchar* to) { *to = *from; }"
    mistakes = {
        "'worst' must be one of fast, balanced, best": lambda: blocks.add_flow(
            graph, frame, frame, preset="worst"
        ),
        "warps cannot be 1.5": lambda: blocks.add_flow(graph, frame, frame, warps=1.5),
        "warps is -1": lambda: blocks.add_flow(graph, frame, frame, warps=-1),
        "clean_up cannot be 3": lambda: blocks.add_motion(graph, frame, clean_up=3),
        "Value(Image(uint8, 240, 180)) is not a Value of Image[Bgr]": lambda: blocks.to_grey(graph, frame),
        "ndarray is not a Value": lambda: blocks.sobel(graph, image),
        "did not make it": lambda: blocks.sobel(marey.Graph(), frame),
        "that did not make it": lambda: marey.Graph().previous(frame),
        "cannot carry": lambda: graph.carry(graph.state("turned", marey.GreyImage(180, 240)), frame),
        "has 1 inputs, not 0": pipeline.submit,
        "input 'frame': Image(uint8, 240, 180) takes an array of shape (180, 240)": lambda: pipeline.submit(
            image.T
        ),
        "float64 and shape (180, 240) does not convert": lambda: pipeline.submit(image + 0.5),
        "int16 and shape (180, 240) does not convert": lambda: pipeline.submit(image.astype(np.int16) - 1),
        "no form as an array": lambda: pipeline.submit(image)[pyramid],
        "output": lambda: pipeline.submit(image)[frame],
        "no room for 3": lambda: graph.constant("points", marey.List(blocks.Corner, 2), np.ones((3, 3))),
        "from 1 byte to 2 GB": lambda: marey.GreyImage(-4, -4),
        "is not a kind": lambda: graph.input("other", np.uint8),
        "a buffer of integers": lambda: engine.compile(graph, [graph.kernel(copy, "copy", frame, out=GREY)]),
        "source:1:1": lambda: engine.compile(graph, [graph.kernel("nonsense;", "copy", out=GREY)]),
        "placement: 'gpu' must be one of": lambda: marey.Engine(placement="gpu"),
        "trace=True": lambda: engine.write_trace("trace.json"),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(marey.Error, match=re.escape(message)):
            mistake()


def test_defaults_and_comments_are_those_of_the_headers():
    assert inspect.signature(blocks.add_features).parameters["contrast"].default == 0.04
    assert inspect.signature(blocks.add_background).parameters["clean_up"].default.close_cells == 3
    assert blocks.CleanUpOptions().close_cells == 2
    assert "P1 of semi-global matching" in blocks.add_stereo.__doc__


def test_a_new_option_reaches_python_or_stops_the_build(tmp_path):
    def generate(field):
        for header in (ROOT / "include/marey").iterdir():
            (tmp_path / header.name).write_text(
                header.read_text().replace("struct FlowOptions {", f"struct FlowOptions {{\n  {field}")
            )
        script = [
            sys.executable,
            ROOT / "python/write_blocks.py",
            tmp_path,
            tmp_path / "b.cpp",
            tmp_path / "b.py",
        ]
        return subprocess.run(script, capture_output=True, text=True)

    assert generate("float novelty = 2;").returncode == 0
    assert re.search(r"def add_flow\(.*novelty: float", (tmp_path / "b.py").read_text())
    assert "'std::any' has no Python form" in generate("std::any novelty;").stderr


def test_types_catch_wrong_options_and_kinds(tmp_path):
    lines = [
        "import marey; from marey import blocks",
        "graph = marey.Graph(); frame = graph.input('frame', marey.ColourImage(64, 48))",
        "grey = blocks.to_grey(graph, blocks.gaussian_blur(graph, frame, sigma_px=2))",
        "blocks.add_flow(graph, grey, graph.previous(grey), preset='best').flow.kind.width",
        "blocks.add_flow(graph, grey, grey, preset='worst')",
        "blocks.add_flow(graph, frame, grey)",
        "blocks.detect_corners(graph, grey, max_corner=5)",
        "marey.Engine(placement='gpu')",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    said = subprocess.run(
        [sys.executable, "-m", "mypy", "use.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert {line.split(":")[1] for line in said.stdout.splitlines() if ": error" in line} == set("5678")
