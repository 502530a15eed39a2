"""Plays a .mot file on a model in OpenSim, and prints its markers as CSV, a row for each frame."""

import sys

import opensim


def main(model_file, motion_file):
    opensim.Logger.removeFileSink()
    opensim.Logger.setLevelString("error")
    model = opensim.Model(model_file)
    state = model.initSystem()
    # The GUI and the older tools read a Storage, and the newer ones a table.
    table = opensim.TimeSeriesTable(motion_file)
    assert opensim.Storage(motion_file).getSize() == table.getNumRows()
    model.getSimbodyEngine().convertDegreesToRadians(table)
    markers = list(model.getMarkerSet())
    print("frame", "time_s", *(f"{m.getName()}_{axis}" for m in markers for axis in "xyz"), sep=",")
    for row, time_s in enumerate(table.getIndependentColumn()):
        for coordinate in model.getCoordinateSet():
            if not coordinate.get_locked():
                coordinate.setValue(state, table.getDependentColumn(coordinate.getName())[row], False)
        model.realizePosition(state)
        print(row, time_s, *(x for m in markers for x in m.getLocationInGround(state).to_numpy()), sep=",")


if __name__ == "__main__":
    main(*sys.argv[1:])
