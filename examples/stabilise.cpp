// A job of one's own, with one kernel of its own: stabilise shaky.mp4 --out steady.mp4
// It also has --help, --config and --report, and `stabilise view`, `stabilise profile` and `stabilise batch`.
#include <cmath>
#include <marey/marey.hpp>

using namespace marey;

/// Adds each frame's motion to the shake so far, which fades so that the picture follows a pan. The shake is
/// a homography from the steady picture to the frame, less the identity, since state starts as zeros.
struct SmoothPath {
  static constexpr auto name = "smooth path";
  Size size;
  float keep, zoom;

  static Plan<Array<float>, Record<Homography>> plan(NoShape /*camera*/, int /*shake*/) {
    return {1, {9, {}}};
  }

  void on_device(DeviceContext& device, OnDevice<Record<CameraMotion>> camera, OnDevice<Array<float>> shake,
                 OnDevice<Array<float>> next, OnDevice<Record<Homography>> view) const {
    const Program program{"smooth_path.cl", R"(
      kernel void smooth(global const float* motion, global const float* shake, global float* next,
                         global float* view, int2 size, float keep, float zoom) {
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
      })",
                          ""};
    device.launch(program, "smooth", Grid::of_groups(1, 1), camera, shake, next, view, size, keep, zoom);
  }
};

struct Stabilise : Job {
  std::string input, out;
  float smooth_s = 1, zoom = 1.1F;

  [[nodiscard]] About about() const override {
    return {"stabilise", "Steady a shaky video", "stabilise shaky.mp4 --out steady.mp4", "steady.mp4"};
  }

  Parameters parameters() override {
    return {option::input(input), option::out(out, "F.mp4", "the steadied video"),
            option::number("smooth", smooth_s, 0.01, 60, "s", "slower motion than this is kept"),
            option::number("zoom", zoom, 1, 2, "", "crops the borders that the shake lays bare")};
  }

  void define(JobGraph& job) override {
    job.open({input});
    const auto camera = add_camera_motion(job, job.grey(), {.seed = job.seed()}).camera;
    const auto shake = job.state<Array<float>>("shake", 9);
    const auto keep = static_cast<float>(std::exp(-1 / (smooth_s * job.frame_rate())));
    const auto [next, view] = job.add(SmoothPath{job.grey().shape, keep, zoom}, camera, shake);
    job.carry(shake, next);
    job.output("steady", job.add(Warp<Bgr>{.is_inverse = true}, job.colour(), view), {.files = {out}});
    job.output("camera", camera);
  }
};

int main(int argc, char** argv) { return job_main<Stabilise>(argc, argv); }
