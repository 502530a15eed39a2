"""A job of one's own, with one kernel of its own: python stabilise.py shaky.mp4 --out steady.mp4

It also has --help, --config and --report, and the commands view, profile and batch.
"""

import math

import numpy as np

import marey
from marey import blocks, option

# Adds each frame's motion to the shake so far, which fades so that the picture follows a pan. The shake is a
# homography from the steady picture to the frame, less the identity, since state starts as zeros.
SMOOTH_PATH = """
kernel void smooth(global const float* motion, global const float* shake, int2 size, float keep, float zoom,
                   global float* next, global float* view) {
  float m[9];  // motion * (identity + shake)
  for (int i = 0; i < 9; ++i) {
    const float3 column = (float3)(shake[i % 3], shake[i % 3 + 3], shake[i % 3 + 6]);
    m[i] = motion[i] + dot(vload3(i / 3, motion), column);
  }
  for (int i = 0; i < 9; ++i) next[i] = keep * (m[i] / m[8] - (i % 4 == 0));
  const float2 margin = convert_float2(size - 1) / 2 * (1 - 1 / zoom);
  for (int y = 0; y < 3; ++y) {
    const float3 row = vload3(y, next) + (float3)(y == 0, y == 1, y == 2);
    vstore3((float3)(row.xy / zoom, dot(row.xy, margin) + row.z), y, view);
  }
}"""


class Stabilise(marey.Job):
    name = "stabilise"
    summary = "Steady a shaky video"
    example = "stabilise shaky.mp4 --out steady.mp4"
    usual_out = "steady.mp4"

    input = option.input()
    out = option.out("F.mp4", "the steadied video")
    smooth = option.number(1.0, 0.01, 60, "s", "slower motion than this is kept")
    zoom = option.number(1.1, 1, 2, "", "crops the borders that the shake lays bare")

    def define(self, job: marey.JobGraph) -> None:
        job.open(self.input)
        frame = job.colour()
        camera = blocks.add_camera_motion(job, job.grey(), seed=job.seed).camera
        shake = job.state("shake", marey.Array(np.float32, 9))
        size = np.array([frame.kind.width, frame.kind.height], np.int32)
        keep = math.exp(-1 / (self.smooth * job.frame_rate))
        kinds = shake.kind, marey.Record(blocks.Homography)
        later, view = job.kernel(
            SMOOTH_PATH, "smooth", camera, shake, size, keep, self.zoom, out=kinds, items=1
        )
        job.carry(shake, later)
        job.output("steady", blocks.warp(job, frame, view, is_inverse=True), files=[self.out])
        job.output("camera", camera)


if __name__ == "__main__":
    Stabilise.main()
