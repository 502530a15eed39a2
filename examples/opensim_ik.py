"""Scales OpenSim's Rajagopal model to a trial of Marey's, and runs inverse kinematics on it.

    pip install opensim
    python3 opensim_ik.py walk.trc --model Rajagopal2016.osim

This writes walk_scaled.osim and walk_ik.mot beside the TRC file.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import opensim
from numpy.typing import NDArray

Markers = dict[str, NDArray[np.float64]]
MARKER_SET = Path(__file__).resolve().parents[1] / "docs" / "opensim-markers.xml"

# The markers whose distance scales a segment along x, y and z. The sacrum is rigid with the pelvis, and
# Marey sets its distance by the length of the trunk.
TRUNK = ("pelvis", "sacrum")
MEASUREMENTS = {
    "pelvis": (TRUNK, TRUNK, ("left_hip", "right_hip")),
    "torso": (TRUNK, TRUNK, ("left_shoulder", "right_shoulder")),
} | {
    f"{body}_{side[0]}": ((f"{side}_{start}", f"{side}_{end}"),) * 3
    for side in ("left", "right")
    for start, end, bodies in [
        ("hip", "knee", ["femur", "patella"]),
        ("knee", "ankle", ["tibia"]),
        ("heel", "toe", ["talus", "calcn", "toes"]),
        ("shoulder", "elbow", ["humerus"]),
        ("elbow", "wrist", ["ulna", "radius", "hand"]),
    ]
    for body in bodies
}

# By the last word of a marker's name. The model has no collarbones, and its feet do not turn out. If
# shoulders and feet counted fully, they would move its pelvis and its knees.
WEIGHTS = {"neck": 0.1, "shoulder": 0.1, "elbow": 0.1, "wrist": 0.1, "heel": 0.5, "toe": 0.5}


def read_markers(table: opensim.TimeSeriesTableVec3) -> Markers:
    """Each marker's positions, with a row for each frame."""
    names = table.getColumnLabels()
    flat = table.flatten()  # It owns the matrix, and so must outlive the copy.
    positions = flat.getMatrix().to_numpy().reshape(table.getNumRows(), len(names), 3)
    return {name: positions[:, column] for column, name in enumerate(names)}


def scale(model: opensim.Model, markers: Markers, mass_kg: float | None) -> None:
    state = model.initSystem()
    own = {m.getName(): m.getLocationInGround(state).to_numpy() for m in model.getMarkerSet()}

    def factor(a: str, b: str) -> float:
        # All distances are fixed but the shoulders', which is greatest when they are at rest.
        distance = np.percentile(np.linalg.norm(markers[a] - markers[b], axis=1), 95)
        return float(distance / np.linalg.norm(own[a] - own[b]))

    scales = opensim.ScaleSet()
    for body, pairs in MEASUREMENTS.items():
        segment = opensim.Scale()
        segment.setSegmentName(body)
        segment.setScaleFactors(opensim.Vec3(*(factor(*pair) for pair in pairs)))
        segment.setApply(True)
        scales.cloneAndAppend(segment)
    model.scale(state, scales, True, mass_kg or -1.0)


def widen_ranges(model: opensim.Model) -> None:
    """The model's ranges suit walking along x. They would cut off a turn, a deep squat or a raised arm."""
    for coordinate in model.getCoordinateSet():
        name = coordinate.getName()
        if name.startswith(("knee_angle", "elbow_flex")) and not name.endswith("beta"):
            coordinate.setRangeMax(np.radians(160))
        elif name.startswith(("pelvis", "hip", "ankle", "arm")):
            coordinate.set_clamped(False)
        elif name.startswith(("pro_sup", "wrist", "mtp")):
            coordinate.set_locked(True)  # No marker tells them.


def face_like(model: opensim.Model, markers: Markers) -> None:
    """Starts the solver near the first frame, since it can end up with crossed legs from the other side."""
    right = markers["right_hip"][0] - markers["left_hip"][0]
    coordinates = model.updCoordinateSet()
    coordinates.get("pelvis_rotation").setDefaultValue(float(np.arctan2(right[0], right[2])))
    for axis, value in zip("xyz", markers["pelvis"][0], strict=True):
        coordinates.get(f"pelvis_t{axis}").setDefaultValue(float(value))


def inverse_kinematics(model: opensim.Model, table: opensim.TimeSeriesTableVec3, out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trc = str(Path(folder) / "markers.trc")
        opensim.TRCFileAdapter.write(table, trc)
        tool = opensim.InverseKinematicsTool()
        tool.setModel(model)
        tool.setMarkerDataFileName(trc)
        for marker in model.getMarkerSet():
            task = opensim.IKMarkerTask()
            task.setName(marker.getName())
            task.setWeight(WEIGHTS.get(marker.getName().split("_")[-1], 1))
            tool.getIKTaskSet().cloneAndAppend(task)
        tool.set_accuracy(1e-8)  # By default it stops before the arms, which weigh little, have settled.
        tool.setStartTime(-np.inf)
        tool.setEndTime(np.inf)
        tool.setResultsDir(folder)
        tool.setOutputMotionFileName(str(out.resolve()))
        tool.run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trc", type=Path, help="from marey body")
    parser.add_argument(
        "--model", type=Path, required=True, help="Rajagopal2016.osim, or a model made from it"
    )
    parser.add_argument("--mass", type=float, help="the person's, in kg; by default the model's")
    parser.add_argument("--markers", type=Path, default=MARKER_SET, help="Marey's opensim-markers.xml")
    options = parser.parse_args()
    for path in (options.trc, options.model, options.markers):
        if not path.is_file():
            sys.exit(f"{path}: there is no such file")
    opensim.Logger.removeFileSink()
    opensim.Logger.setLevelString("error")

    # The solver stops at a frame without markers, so gaps are left out.
    table = opensim.TimeSeriesTableVec3(str(options.trc))
    markers = read_markers(table)
    if "sacrum" not in markers:
        sys.exit(f"{options.trc}: it has no marker 'sacrum'; write it with this version of marey body")
    is_gap = np.isnan(markers["pelvis"][:, 0])
    if is_gap.all():
        sys.exit(f"{options.trc}: no frame has a pose")
    for row in np.flatnonzero(is_gap)[::-1]:
        table.removeRowAtIndex(int(row))
    markers = read_markers(table)

    model = opensim.Model(str(options.model))
    if missing := [body for body in MEASUREMENTS if not model.getBodySet().contains(body)]:
        sys.exit(f"{options.model}: it lacks the Rajagopal model's segments {', '.join(missing)}")
    model.updMarkerSet().clearAndDestroy()
    model.updateMarkerSet(opensim.MarkerSet(str(options.markers)))
    scale(model, markers, options.mass)
    widen_ranges(model)
    scaled, motion = (options.trc.with_name(options.trc.stem + end) for end in ("_scaled.osim", "_ik.mot"))
    model.finalizeConnections()
    model.printToXML(str(scaled))
    face_like(model, markers)
    inverse_kinematics(model, table, motion)
    print(f"wrote {scaled} and {motion}")


if __name__ == "__main__":
    main()
