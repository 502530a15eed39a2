"""Motion analysis on any OpenCL device.

An image is a path, or an array of uint8 or uint16 with any strides: grey, RGB or RGBA. A clip is a path, an
array with the frames on its first axis, or any iterable of images.
"""

from . import blocks, option, results
from ._device_buffers import DeviceBuffer
from ._graphs import ColourImage, Engine, GreyImage, Pending, Pipeline
from ._jobs import (
    background,
    body,
    corners,
    depth,
    devices,
    features,
    filter,
    filter_clip,
    flow,
    flow_clip,
    hull,
    keypoints,
    motion,
    register,
    run,
    segment,
    stabilise,
    stereo,
    stereo_clip,
    track,
)
from ._native import Error, Graph, JobGraph, Snapshot, UsageError
from ._native import version as __version__
from ._own_jobs import Job
from ._values import Array, Image, Kind, List, Record, Struct, Value
from .results import FEET, JOINTS, CameraStatus, TrackStatus

__all__ = [
    "Array",
    "CameraStatus",
    "ColourImage",
    "DeviceBuffer",
    "Engine",
    "Error",
    "Graph",
    "GreyImage",
    "Image",
    "FEET",
    "JOINTS",
    "Job",
    "JobGraph",
    "Kind",
    "List",
    "Pending",
    "Pipeline",
    "Record",
    "Snapshot",
    "Struct",
    "TrackStatus",
    "UsageError",
    "Value",
    "__version__",
    "background",
    "blocks",
    "body",
    "corners",
    "depth",
    "devices",
    "features",
    "filter",
    "filter_clip",
    "flow",
    "flow_clip",
    "hull",
    "keypoints",
    "motion",
    "option",
    "register",
    "results",
    "run",
    "segment",
    "stabilise",
    "stereo",
    "stereo_clip",
    "track",
]
