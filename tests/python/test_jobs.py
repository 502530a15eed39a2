"""Each job gives what the command line writes."""

import json

import numpy as np
import pytest
from conftest import command, table, texture
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import marey

HOST = {"device": "none"}
ON_HOST = ("--device", "none", "--quiet")


def picture(path):
    return np.asarray(Image.open(path))


def flo(path):
    return np.fromfile(path, np.float32)[3:].reshape(180, 240, 2)


@pytest.fixture(params=["path", "array", "iterator"])
def clip(request, frames, files):
    return {"path": files, "array": frames, "iterator": iter(frames)}[request.param]


def test_corners(frames, files):
    mask = np.zeros((180, 240), bool)
    mask[:, 100:] = True
    Image.fromarray(mask).save("mask.png")
    command("corners", "in/0.png", "--out", "c.csv", "--max-corners", 50, "--mask", "mask.png", *ON_HOST)
    rows = table("c.csv")
    for image in (frames[0], "in/0.png"):
        for given in (mask, "mask.png"):
            found = marey.corners(image, max_corners=50, mask=given, **HOST)
            assert_array_equal(found.points, np.c_[rows["x"], rows["y"]])
            assert_allclose(found.scores, rows["score"], rtol=1e-6)


def test_track(clip):
    command("track", "in", "--out", "t.csv", "--fps", 50, *ON_HOST)
    rows = table("t.csv")
    found = list(marey.track(clip, fps=50, **HOST))
    assert [(one.frame, one.time_s) for one in found] == [(n, n / 50) for n in range(8)]
    assert_array_equal(np.concatenate([one.ids for one in found]), rows["id"])
    assert_allclose(np.concatenate([one.points for one in found]), np.c_[rows["x"], rows["y"]], atol=6e-4)
    assert [marey.TrackStatus(code).name.lower() for one in found for code in one.status] == list(
        rows["status"]
    )


def test_given_points(clip):
    *_, last = marey.track(clip, points=[(200, 30), (150, 150)], **HOST)
    assert_allclose(last.points, [(179, 30), (129, 150)], atol=0.1)
    assert_allclose(last.steps, [(-3, 0)] * 2, atol=0.05)


def test_every_object_is_listed():
    empty = np.zeros((640, 640), np.uint8)
    spots = np.tile(np.pad(np.full((8, 8), 255, np.uint8), (0, 8)), (40, 40))
    *_, before, last = marey.background([empty] * 20 + [spots], close=0, open=0, min_area=0, **HOST)
    assert (len(before.ids), len(set(last.ids)), last.overflowed) == (0, 40 * 40, 0)


@pytest.mark.parametrize("job", ["motion", "background"])
def test_objects(job, clip):
    command(job, "in", "--out", "o", "--save-masks", *ON_HOST)
    rows = table("o/objects.csv")
    found = list(getattr(marey, job)(clip, **HOST))
    assert rows.size > 0
    assert_array_equal(
        np.concatenate([one.boxes for one in found]),
        np.c_[rows["x"], rows["y"], rows["width"], rows["height"]],
    )
    assert_array_equal(found[5].mask, picture("o/masks/000005.png"))
    if job == "motion":
        assert found[5].camera_status == marey.CameraStatus.OK
        assert_allclose(found[5].homography, [[1, 0, -3], [0, 1, 0], [0, 0, 1]], atol=0.1)


@pytest.mark.parametrize("job", ["motion", "background"])
def test_a_mask_may_be_an_array(job, frames):
    upper = np.zeros((180, 240), bool)
    upper[:90] = True
    masks = np.stack([one.mask for one in getattr(marey, job)(frames, mask=upper, **HOST)])
    assert masks[:, upper].any()
    assert not masks[:, ~upper].any()


def test_stabilise(tmp_path):
    world = texture(200, 260, 0)
    shaky = np.stack([world[n * 5 % 7 :, n * 3 % 8 :][:180, :240] for n in range(20)])
    found = list(marey.stabilise(shaky, **HOST))
    assert [one.frame for one in found] == list(range(20))
    centres = [(one.homography @ (120, 90, 1))[:2] + (n * 3 % 8, n * 5 % 7) for n, one in enumerate(found)]
    assert np.abs(np.diff(centres, axis=0)).max() < 0.3
    assert np.abs(found[9].image.astype(int) - found[10].image).mean() < 3


def test_flow_of_a_clip(clip):
    command("flow", "in", "--out", "f", "--mask", "m", *ON_HOST)
    found = list(marey.flow_clip(clip, check=True, **HOST))
    assert [one.frame for one in found] == list(range(7))
    for one in found:
        assert_array_equal(one.flow, flo(f"f/{one.frame:06}.flo"))
        assert_array_equal(one.valid, picture(f"m/{one.frame:06}.png"))


def test_flow_of_a_pair_owes_nothing_to_the_call_before(frames, files):
    command("flow", "in/0.png", "in/1.png", "--out", "f.flo", *ON_HOST)
    marey.flow(frames[7], frames[2], **HOST)
    assert_array_equal(marey.flow(frames[0], frames[1], **HOST).flow, flo("f.flo"))
    assert_array_equal(marey.flow("in/0.png", files / "1.png", **HOST).flow, flo("f.flo"))


def test_filter_keeps_rgb(frames, files):
    colour = np.stack(frames[:3], axis=-1)
    Image.fromarray(colour).save("colour.png")
    command("filter", "colour.png", "--apply", "gaussian:1.5", "--out", "f.png", *ON_HOST)
    assert_array_equal(marey.filter(colour, apply="gaussian:1.5", **HOST).image, picture("f.png"))
    assert len(list(marey.filter_clip(files, apply=["grey", "sobel"], frames=slice(2, 5), **HOST))) == 3


def test_features_all_fit(files):
    image = np.kron(np.random.default_rng(0).integers(0, 2, (160, 160)), np.full((2, 2), 255)).astype(
        np.uint8
    )
    Image.fromarray(image).save("dense.png")
    command("features", "dense.png", "--out", "f.txt", *ON_HOST)
    rows = np.loadtxt("f.txt", skiprows=1)
    assert len(rows) > image.size / 64 + 1024, "more than there is room for at first"
    found = marey.features(image, **HOST)
    assert_allclose(found.points + 0.5, rows[:, :2], atol=0.01)
    assert_array_equal(found.descriptors, rows[:, 4:])
    assert not found.overflowed and marey.features(image, max_features=10, **HOST).overflowed


def test_register(frames, files):
    command("register", "in/0.png", "in/4.png", "--out", "r.json", *ON_HOST)
    written = json.loads((files.parent / "r.json").read_text())
    found = marey.register(frames[0], frames[4], **HOST)
    assert (found.homography.tolist(), found.inliers, len(found.matches)) == (
        written["homography"],
        written["inliers"],
        written["matches"],
    )
    with pytest.raises(marey.Error, match="nothing in common"):
        marey.register(frames[0], texture(180, 240, 5), **HOST)


def test_stereo_finds_its_range(frames):
    for options in ({}, {"min_disparity": "auto", "max_disparity": None}, {"min_disparity": -20}):
        found = marey.stereo(frames[0], frames[2], **options, **HOST)
        assert np.median(found.disparity) == pytest.approx(6, abs=0.1)
        assert found.min_disparity < 6 < found.max_disparity < 64
    assert found.min_disparity == -20


def test_stereo(frames):
    found = marey.stereo(frames[0], frames[2], max_disparity=15, **HOST)
    assert np.median(found.disparity) == pytest.approx(6, abs=0.1)
    assert found.confirmed_share > 0.6
    pairs = list(marey.stereo_clip(frames[:3], frames[2:5], max_disparity=15, **HOST))
    assert len(pairs) == 3
    assert_array_equal(pairs[0].disparity, found.disparity)


def test_depth(frames, tmp_path):
    rig = tmp_path / "rig.toml"
    lens = "size = [240, 180]\nmatrix = [[300, 0, 120], [0, 300, 90], [0, 0, 1]]\ndistortions = [0, 0, 0, 0]"
    rig.write_text(
        "".join(
            f"[c{n}]\n{lens}\nrotation = [0, 0, 0]\ntranslation = [{-0.03 * n}, 0, 0]\n" for n in (3, 0, 6)
        )
    )
    found = marey.depth(rig=rig, views=[frames[3], frames[0], frames[6]], near=2, far=5, **HOST)
    assert np.median(found.depth[found.depth > 0]) == pytest.approx(3, rel=0.02)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    command("demo", "--out", folder, "--length", 6, *ON_HOST)
    cameras = sorted(path for path in (folder / "scene").iterdir() if path.is_dir())
    arrays = [np.stack([picture(path) > 0 for path in sorted(camera.glob("*.png"))]) for camera in cameras]
    return folder / "scene/calibration.toml", cameras, arrays


def test_body(scene, files):
    rig, cameras, arrays = scene
    command("body", "--rig", rig, "--silhouettes", *cameras, "--out", "b.csv", *ON_HOST)
    rows = table("b.csv")
    poses = list(marey.body(rig=rig, silhouettes=arrays, out="again.csv", **HOST))
    for place, joint in enumerate(marey.JOINTS):
        assert_allclose([pose.joints[place, 2] for pose in poses], rows[f"{joint}_z"], atol=1e-4)
    assert_array_equal(table("again.csv"), rows)
    with pytest.raises(marey.Error, match="lists 2"):
        next(marey.body(rig=rig, silhouettes=arrays[:2]))


def test_hull(scene, files):
    rig, cameras, arrays = scene
    command(
        "hull",
        "--rig",
        rig,
        "--silhouettes",
        *cameras,
        "--out",
        "h",
        "--save-grid",
        "--resolution",
        32,
        *ON_HOST,
    )
    hull = next(marey.hull(rig=rig, silhouettes=arrays, resolution=32, **HOST))
    assert_array_equal(hull.grid, np.load("h/000000.npy"))
    inside = hull.origin + hull.spacing * np.argwhere(hull.grid > 127)
    assert_allclose(hull.vertices.max(axis=0), inside.max(axis=0), atol=hull.spacing)
    assert hull.triangles.max() == len(hull.vertices) - 1


def test_run_writes_files_and_returns_text(scene, files):
    assert "cam" in marey.run("rig", rig=scene[0])
    marey.run("corners", image=files / "0.png", out="c.csv", max_corners=7)
    assert len(table("c.csv")) == 7
