"""Prints the joints of a TRC, BVH or C3D file as CSV, in metres, as other people's readers see them."""

import math
import sys
from pathlib import Path


def read_trc(path):
    import opensim

    opensim.Logger.removeFileSink()
    table = opensim.TimeSeriesTableVec3(path)
    metres = {"m": 1, "mm": 0.001}[table.getTableMetaDataAsString("Units")]
    # The table drops the frame numbers; the older reader, which the Scale tool uses, keeps the first.
    markers = opensim.MarkerData(path)
    rows = []
    for index in range(markers.getNumFrames()):
        row = table.getRowAtIndex(index)
        points = [row[column].to_numpy() * metres for column in range(table.getNumColumns())]
        rows.append(
            (markers.getFrame(index).getFrameNumber() - 1, table.getIndependentColumn()[index], points)
        )
    return table.getColumnLabels(), rows


def read_bvh(path):
    import bvhio

    file = bvhio.readAsBvh(path)
    root = bvhio.convertBvhToHierarchy(file.Root)
    joints = [joint for joint, _, _ in root.layout()]
    rows = []
    for frame in range(file.FrameCount):
        root.loadPose(frame)
        rows.append((frame, frame * file.FrameTime, [tuple(joint.PositionWorld) for joint in joints]))
    return [joint.Name for joint in joints], rows


def read_c3d(path):
    import ezc3d

    file = ezc3d.c3d(path)
    point = file["parameters"]["POINT"]
    metres = {"m": 1, "mm": 0.001}[point["UNITS"]["value"][0]]
    first = file["header"]["points"]["first_frame"]
    if first == 0:
        low, high = (
            int(word) & 0xFFFF for word in file["parameters"]["TRIAL"]["ACTUAL_START_FIELD"]["value"]
        )
        first = (high << 16) + low - 1
    frames = (file["data"]["points"][:3].T * metres).tolist()
    rate = point["RATE"]["value"][0]
    return point["LABELS"]["value"], [(n, n / rate, points) for n, points in enumerate(frames, first)]


def main(path):
    reader = {".trc": read_trc, ".bvh": read_bvh, ".c3d": read_c3d}[Path(path).suffix.lower()]
    names, rows = reader(path)
    print("frame", "time_s", *(f"{name}_{axis}" for name in names for axis in "xyz"), sep=",")
    for frame, time_s, points in rows:
        cells = ("" if math.isnan(value) else f"{value:.6f}" for point in points for value in point)
        print(f"{frame},{time_s:.6f}," + ",".join(cells))


if __name__ == "__main__":
    main(sys.argv[1])
