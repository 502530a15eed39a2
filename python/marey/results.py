"""What the jobs give. Pixel centres are at whole coordinates, x right and y down."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEET = ("left_heel", "left_toe", "right_heel", "right_toe")
JOINTS = (
    "pelvis", "neck", "head_top", "left_shoulder", "left_elbow", "left_wrist", "right_shoulder",
    "right_elbow", "right_wrist", "left_hip", "left_knee", "left_ankle", "right_hip",
    "right_knee", "right_ankle",
)  # fmt: skip


class TrackStatus(IntEnum):
    """A track goes on, or why it ended in this frame."""

    OK = 0
    OUTSIDE = 1
    FLAT = 2
    MISMATCH = 3
    INCONSISTENT = 4


class CameraStatus(IntEnum):
    UNKNOWN = 0
    OK = 1
    FIXED = 2


@dataclass(frozen=True, kw_only=True)
class Device:
    index: int
    name: str
    platform: str
    is_gpu: bool
    memory_bytes: int


@dataclass(eq=False, kw_only=True)
class Result:
    """For input of more than 8 bits, `value_range` has the values that became grey levels 0 and 255."""

    frame: int
    time_s: float
    value_range: NDArray[np.float64] | None = None


@dataclass(eq=False, kw_only=True)
class Corners(Result):
    """`points` is n x 2, strongest first."""

    points: NDArray[np.float32]
    scores: NDArray[np.float32]


@dataclass(eq=False, kw_only=True)
class Tracks(Result):
    """`points` and their `steps` from the frame before are n x 2. `status` holds `TrackStatus` values."""

    ids: NDArray[np.int32]
    points: NDArray[np.float32]
    steps: NDArray[np.float32]
    status: NDArray[np.int32]


@dataclass(eq=False, kw_only=True)
class Objects(Result):
    """`boxes` has rows of x, y, width and height. `mask` is 0 or 255.

    Every object is listed. `overflowed` is 1 if so many were out of sight that some lost their ids early.
    """

    ids: NDArray[np.int32]
    boxes: NDArray[np.int32]
    areas: NDArray[np.int32]
    mask: NDArray[np.uint8]
    overflowed: int


@dataclass(eq=False, kw_only=True)
class Motion(Objects):
    """`homography` leads from the frame before to this one. `camera_status` is a `CameraStatus` value."""

    homography: NDArray[np.float32]
    inliers: int
    camera_status: int


@dataclass(eq=False, kw_only=True)
class Steadied(Result):
    """`homography` leads from a pixel of the RGB `image` to where it lay in the shaky frame."""

    image: NDArray[np.uint8]
    homography: NDArray[np.float32]


@dataclass(eq=False, kw_only=True)
class Segmentation(Result):
    """`mask` is 255 on the object, else 0."""

    mask: NDArray[np.uint8]


@dataclass(eq=False, kw_only=True)
class Flow(Result):
    """`flow` is height x width x 2, towards the next frame. With `check`, `valid` is 255 where it passes."""

    flow: NDArray[np.float32]
    valid: NDArray[np.uint8] | None = None


@dataclass(eq=False, kw_only=True)
class Filtered(Result):
    """Grey or RGB, in the input's depth."""

    image: NDArray[Any]


@dataclass(eq=False, kw_only=True)
class Features(Result):
    """`scales` are pixels, `angles` radians and `descriptors` n x 128. `overflowed` is 1 if some were cut."""

    points: NDArray[np.float32]
    scales: NDArray[np.float32]
    angles: NDArray[np.float32]
    descriptors: NDArray[np.uint8]
    overflowed: int


@dataclass(eq=False, kw_only=True)
class Registration(Result):
    """`homography` leads from A to B. `matches` has rows of xa, ya, xb and yb."""

    homography: NDArray[np.float64]
    inliers: int
    matches: NDArray[np.float32]


@dataclass(eq=False, kw_only=True)
class Disparity(Result):
    """Of the left image. With a `confirmed_share` under 0.25, the images are hardly a pair.

    `min_disparity` to `max_disparity` were tried. The right image lay `row_offset` too low at its centre.
    """

    disparity: NDArray[np.float32]
    confidence: NDArray[np.uint8]
    confirmed_share: float
    min_disparity: int
    max_disparity: int
    row_offset: float


@dataclass(eq=False, kw_only=True)
class Depth(Result):
    """In the rig's unit; 0 is unknown."""

    depth: NDArray[np.float32]
    confidence: NDArray[np.uint8]


@dataclass(eq=False, kw_only=True)
class Pose(Result):
    """`joints` is 15 x 3 and `feet` 4 x 3, in metres and in the order of `JOINTS` and `FEET`.

    They are NaN when nobody is in view. With the option `people`, the last three attributes hold the same for
    everyone who has appeared so far, in the order of their numbers.
    """

    joints: NDArray[np.float32]
    confidence: float
    feet: NDArray[np.float32]
    people_joints: NDArray[np.float32] | None = None
    people_feet: NDArray[np.float32] | None = None
    people_confidence: NDArray[np.float32] | None = None


@dataclass(eq=False, kw_only=True)
class Keypoints(Result):
    """`keypoints` is people x 25 x 3: x, y and confidence in OpenPose's layout BODY_25.

    A person keeps their entry of `ids` from frame to frame.
    """

    keypoints: NDArray[np.float32]
    ids: NDArray[np.int32]


@dataclass(eq=False, kw_only=True)
class Hull(Result):
    """In metres. `grid[x, y, z]` is the occupancy, 0 to 255, at `origin + spacing * (x, y, z)`."""

    vertices: NDArray[np.float32]
    triangles: NDArray[np.int32]
    grid: NDArray[np.uint8]
    origin: NDArray[np.float32]
    spacing: float
