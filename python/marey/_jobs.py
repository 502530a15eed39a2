from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING, Unpack

import numpy as np

from . import _calls, _native, results
from ._calls import Array, Options, Path, Result, with_keywords

if TYPE_CHECKING:
    from . import _keywords

Image = Array | Path
Clip = Array | Iterable[Array] | Path


def _once(job: str, make: Callable[..., Result], images: dict[str, Image], options: Options) -> Result:
    if any(map(_calls.is_path, images.values())):
        return _calls.first(job, make, {**options, **images})
    return make(**_calls.process(job, images.values(), options))


@with_keywords("corners")
def corners(image: Image, **options: Unpack[_keywords.Corners]) -> results.Corners:
    """Finds the corners of an image."""
    mask = options.get("mask")
    if mask is None or _calls.is_path(mask):
        return _once("corners", results.Corners, {"image": image}, options)
    return _once(
        "corners", results.Corners, {"image": image, "mask": np.asarray(mask) != 0}, {**options, "mask": None}
    )


@with_keywords("track")
def track(clip: Clip, **options: Unpack[_keywords.Track]) -> Generator[results.Tracks, None, None]:
    """Follows points through a clip. `points` may be an array of n x 2 or n x 1 x 2."""
    return _calls.over_clip("track", results.Tracks, clip, options)


@with_keywords("motion")
def motion(clip: Clip, **options: Unpack[_keywords.Motion]) -> Generator[results.Motion, None, None]:
    """Finds and follows moving objects, also from a moving camera."""
    return _calls.over_clip("motion", results.Motion, clip, options)


@with_keywords("background")
def background(clip: Clip, **options: Unpack[_keywords.Background]) -> Generator[results.Objects, None, None]:
    """Finds and follows what does not belong to a fixed camera's scene."""
    return _calls.over_clip("background", results.Objects, clip, options)


@with_keywords("stabilise")
def stabilise(clip: Image, **options: Unpack[_keywords.Stabilise]) -> Generator[results.Steadied, None, None]:
    """Steadies a shaky clip. It is read twice, so it is a file or an array of frames."""
    return _calls.stream("stabilise", results.Steadied, {**options, "input": clip})


@with_keywords("segment")
def segment(image: Image, **options: Unpack[_keywords.Segment]) -> results.Segmentation:
    """Cuts an object out of an image, from a `box` of x, y, width and height, or from `scribbles`."""
    given: dict[str, object] = {**options}
    box = given.get("box")
    if box is not None and not isinstance(box, str):
        given["box"] = ",".join(map(str, np.ravel(np.asarray(box))))
    if given.get("scribbles") is not None:
        return _calls.first("segment", results.Segmentation, {**given, "image": image})
    return _once("segment", results.Segmentation, {"image": image}, given)


@with_keywords("flow")
def flow(a: Image, b: Image, **options: Unpack[_keywords.Flow]) -> results.Flow:
    """Measures where each pixel of one image lies in another."""
    if _calls.is_path(a) or _calls.is_path(b):
        return _calls.first("flow", results.Flow, {**options, "input": [a, b]})
    return _once("flow", results.Flow, {"a": a, "b": b}, options)


@with_keywords("flow")
def flow_clip(clip: Clip, **options: Unpack[_keywords.Flow]) -> Generator[results.Flow, None, None]:
    """Measures the flow from each frame to the next."""
    return _calls.over_clip("flow", results.Flow, clip, options)


@with_keywords("filter")
def filter(image: Image, **options: Unpack[_keywords.Filter]) -> results.Filtered:
    """Runs an image through a chain of filters, such as apply=["grey", "gaussian:1.5"]."""
    return _once("filter", results.Filtered, {"input": image}, options)


@with_keywords("filter")
def filter_clip(clip: Clip, **options: Unpack[_keywords.Filter]) -> Generator[results.Filtered, None, None]:
    """Runs each frame through a chain of filters."""
    return _calls.over_clip("filter", results.Filtered, clip, options)


@with_keywords("features")
def features(image: Image, **options: Unpack[_keywords.Features]) -> results.Features:
    """Finds the SIFT features of an image."""
    return _once("features", results.Features, {"image": image}, options)


@with_keywords("register")
def register(a: Image, b: Image, **options: Unpack[_keywords.Register]) -> results.Registration:
    """Finds the homography or affine map from one image to another."""
    return _once("register", results.Registration, {"a": a, "b": b}, options)


@with_keywords("stereo")
def stereo(left: Image, right: Image, **options: Unpack[_keywords.Stereo]) -> results.Disparity:
    """Measures the disparity of a rectified pair."""
    return _once("stereo", results.Disparity, {"left": left, "right": right}, options)


@with_keywords("stereo")
def stereo_clip(
    left: Image, right: Image, **options: Unpack[_keywords.Stereo]
) -> Generator[results.Disparity, None, None]:
    """Measures the disparity in each frame of two rectified clips, which are files or arrays."""
    return _calls.stream("stereo", results.Disparity, {**options, "left": left, "right": right})


@with_keywords("depth")
def depth(**options: Unpack[_keywords.Depth]) -> results.Depth:
    """Measures one view's depth from calibrated views around it."""
    return _calls.first("depth", results.Depth, options)


@with_keywords("keypoints")
def keypoints(**options: Unpack[_keywords.Keypoints]) -> Generator[results.Keypoints, None, None]:
    """Finds people's keypoints in each frame of `input`."""
    return _calls.stream("keypoints", results.Keypoints, options)


@with_keywords("body")
def body(**options: Unpack[_keywords.Body]) -> Generator[results.Pose, None, None]:
    """Tracks people's poses in calibrated views. Files of `out` are complete when the iterator ends."""
    return _calls.stream("body", results.Pose, options)


@with_keywords("hull")
def hull(**options: Unpack[_keywords.Hull]) -> Generator[results.Hull, None, None]:
    """Carves the subject's volume from calibrated views."""
    return _calls.stream("hull", results.Hull, options)


def run(job: str, /, **options: object) -> str:
    """Runs any job as the command line does, and returns what that would print.

    The keywords are the names in `marey JOB --help`: run("motion", input="drive.mp4", out="drive").
    """
    return _native.run(job, *_calls.split(job, options))


def devices() -> list[results.Device]:
    """Lists the OpenCL devices. The keyword `device` takes an index or part of a name."""
    return [results.Device(**device) for device in _native.devices()]
