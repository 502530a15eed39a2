"""Writes an OpenSim model with the segments, joints and ranges of Rajagopal et al. (2016), and nothing else.

OpenSim's package on PyPI has no models, so the tests build this one from the published dimensions.
"""

import sys

import numpy as np
import opensim as osim

KNEE_DEGREES = range(0, 121, 20)
KNEE_COUPLING = {
    1: ((0, 0, 1), [0, 0.0227, 0.0332, 0.03088, 0.01893, 0.00443, -0.00168]),
    2: ((0, 1, 0), [0, 0.1094, 0.18392, 0.22998, 0.25401, 0.26243, 0.26165]),
    3: ((0, 1, 0), [0, 0.00083, 0.00125, 0.00139, 0.0014, 0.00142, 0.0016]),
    4: ((0, 0, 1), [0, 0.0019, 0.00349, 0.00478, 0.00576, 0.00643, 0.00679]),
}
Z_X_Y = [(0, 0, 1), (1, 0, 0), (0, 1, 0)]


def set_axis(transform, index, coordinate, direction, function):
    axis = transform.updTransformAxis(index)
    axis.setCoordinateNames(osim.ArrayStr(coordinate, 1))
    axis.setAxis(osim.Vec3(*direction))
    axis.set_function(function)


def free_axes(*coordinates):
    transform = osim.SpatialTransform()
    for index, (name, direction) in enumerate(zip(coordinates, [*Z_X_Y, *np.eye(3)], strict=False)):
        set_axis(transform, index, name, direction, osim.LinearFunction())
    return transform


def mirrored_ball(names, sign):
    transform = free_axes(*names)
    for index in (1, 2):
        transform.updTransformAxis(index).setAxis(osim.Vec3(*(sign * np.array(Z_X_Y[index], float))))
    return transform


def knee_axes(name, sign):
    transform = osim.SpatialTransform()
    set_axis(transform, 0, name, (sign, 0, 0), osim.LinearFunction())
    for index, (direction, values) in KNEE_COUPLING.items():
        spline = osim.SimmSpline()
        for degrees, value in zip(KNEE_DEGREES, values, strict=True):
            spline.addPoint(np.radians(degrees), value * (sign if index in (2, 4) else 1))
        set_axis(transform, index, name, direction, spline)
    transform.updTransformAxis(5).setAxis(osim.Vec3(1, 0, 0))
    return transform


class Skeleton:
    def __init__(self):
        self.model = osim.Model()
        self.bodies = {"ground": self.model.getGround()}

    def add(self, child, parent, place, ranges, axes=(0, 0, 0), transform=None, in_child=(0, 0, 0), sign=1):
        """A pin joint about z unless there is a transform. A range of None locks its coordinate."""
        body = self.bodies[child] = osim.Body(child, 1, osim.Vec3(0), osim.Inertia(0.01))
        self.model.addBody(body)
        turn = osim.Vec3(sign * axes[0], sign * axes[1], axes[2])
        own, other = (osim.Vec3(x, y, sign * z) for x, y, z in (in_child, place))
        frames = (f"{child}_joint", self.bodies[parent], other, turn, body, own, turn)
        if not ranges:
            joint = osim.WeldJoint(*frames)
        else:
            joint = osim.CustomJoint(*frames, transform) if transform else osim.PinJoint(*frames)
        joint.finalizeFromProperties()  # It makes the coordinates.
        for index, (name, limits) in enumerate(ranges.items()):
            coordinate = joint.upd_coordinates(index)
            coordinate.setName(name)
            coordinate.set_locked(limits is None)
            if limits:
                coordinate.setRangeMin(np.radians(limits[0]))
                coordinate.setRangeMax(np.radians(limits[1]))
                coordinate.set_clamped(True)
        self.model.addJoint(joint)

    def add_side(self, side, sign):
        def add(child, parent, place, ranges, **more):
            parent = parent if parent in self.bodies else parent + side
            self.add(child + side, parent, place, {k + side: v for k, v in ranges.items()}, sign=sign, **more)

        def ball(child, parent, place, ranges):
            add(child, parent, place, ranges, transform=mirrored_ball([k + side for k in ranges], sign))

        hip = {"hip_flexion": (-30, 120), "hip_adduction": (-50, 30), "hip_rotation": (-40, 40)}
        ball("femur", "pelvis", (-0.056276, -0.07849, 0.07726), hip)
        knee = (-0.00809, -0.40796, -0.00275)
        add(
            "tibia",
            "femur",
            knee,
            {"knee_angle": (0, 120)},
            axes=(-1.64157, 1.44618, 1.5708),
            transform=knee_axes("knee_angle" + side, sign),
            in_child=(-0.00809, -0.003535, -0.001485),
        )
        add("patella", "femur", knee, {})
        add(
            "talus",
            "tibia",
            (-0.01, -0.4, 0),
            {"ankle_angle": (-40, 30)},
            axes=(0.175895, -0.105208, 0.01866),
        )
        add("calcn", "talus", (-0.04877, -0.04195, 0.00792), {"subtalar_angle": None})
        add("toes", "calcn", (0.1788, -0.002, 0.00108), {"mtp_angle": None})
        arm = {"arm_flex": (-90, 90), "arm_add": (-120, 90), "arm_rot": (-90, 90)}
        ball("humerus", "torso", (0.003155, 0.3715, 0.17), arm)
        elbow = (0.013144, -0.286273, -0.009595)
        add("ulna", "humerus", elbow, {"elbow_flex": (0, 150)}, axes=(-0.02286, 0.228018, 0.00517))
        twist = (-1.56884, 0.056428, 1.53614)
        add("radius", "ulna", (-0.006727, -0.013007, 0.026083), {"pro_sup": (0, 90)}, axes=twist)
        add("hand", "radius", (-0.008797, -0.235841, 0.01361), {})


def main(path):
    osim.Logger.removeFileSink()
    skeleton = Skeleton()
    pelvis = {f"pelvis_{name}": (-90, 90) for name in ("tilt", "list", "rotation", "tx", "ty", "tz")}
    skeleton.add("pelvis", "ground", (0, 0, 0), pelvis, transform=free_axes(*pelvis))
    lumbar = {f"lumbar_{name}": (-90, 90) for name in ("extension", "bending", "rotation")}
    skeleton.add("torso", "pelvis", (-0.1007, 0.0815, 0), lumbar, transform=free_axes(*lumbar))
    skeleton.add_side("_r", 1)
    skeleton.add_side("_l", -1)
    skeleton.model.finalizeConnections()
    skeleton.model.printToXML(path)


if __name__ == "__main__":
    main(sys.argv[1])
