#include "cl_kernels/math/difference.h"

#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Streams down a band with three rows of each stage. Rows begin two pixels left of the image.
class BandDifference {
 public:
  BandDifference(Grey previous, Grey current, int level, const CameraMotion& camera, float max_slack)
      : previous_(previous),
        current_(current),
        warp_(previous_from_current(camera, level)),
        gain_(camera.gain),
        max_slack_(max_slack),
        pitch_(padded(current.size.width + 4) + 2 * lanes),
        memory_(thread_scratch<float>(12 * pitch_)) {}

  void run(int first_row, int end_row, ImageView<uchar> evidence) const {
    for (int y = first_row - 2; y < end_row + 2; ++y) {
      warp_row(y);
      if (y >= first_row) compute_changes(y - 1);
      if (y >= first_row + 2) store_evidence(evidence.row(y - 2));
    }
  }

 private:
  enum Stage { now, before, slack, change };
  [[nodiscard]] float* row(Stage stage, int y) const {
    return memory_ + std::ptrdiff_t{3 * stage + (y + 3) % 3} * pitch_ + 2;
  }

  void warp_row(int y) const {
    const auto [width, height] = current_.size;
    const int inside_y = clamp(y, 0, height - 1);
    const real ys = splat(to_real(inside_y));
    for (int x = 0; x < width; x += lanes) {
      const real xs = to_real(lane_indices(x));
      const SamplePoint at = warp_point(warp_, xs, ys);
      const whole seen = was_seen(at, width, height);
      const real value = sample(previous_.data, width, height, seen ? at.x : real{}, seen ? at.y : real{});
      store(row(now, y) + x, load(&current_(x, inside_y)));
      store(row(before, y) + x, seen ? fmin(gain_ * value, splat(255.0f)) : splat(UNSEEN));
      store(row(slack, y) + x, alignment_slack(at, xs, ys, max_slack_));
    }
    for (const Stage stage : {now, before, slack}) {
      float* values = row(stage, y);
      values[-2] = values[-1] = values[0];
      values[width] = values[width + 1] = values[width - 1];
    }
  }

  void compute_changes(int y) const {
    const float* const a[5] = {row(now, y), row(now, y) - 1, row(now, y) + 1, row(now, y - 1),
                               row(now, y + 1)};
    const std::ptrdiff_t to_before = row(before, y) - row(now, y);
    for (int x = -1; x <= current_.size.width; x += lanes) {
      real current[5], previous[5];
      UNROLL for (int i = 0; i < 5; ++i) {
        current[i] = load(a[i] + x);
        previous[i] = load(a[i] + to_before + x);
      }
      store(row(change, y) + x, unexplained_change(current, previous, load(row(slack, y) + x)));
    }
  }

  void store_evidence(uchar* evidence) const {
    for (int x = 0, width = current_.size.width; x < width; x += lanes) {
      real sum{};
      UNROLL for (int k = 0; k < 9; ++k) sum += load(row(change, k / 3) + x + k % 3 - 1);
      store_bytes(evidence + x, evidence_of(sum), width - x);
    }
  }

  Grey previous_;
  Grey current_;
  Homography warp_;
  float gain_;
  float max_slack_;
  int pitch_;
  float* memory_;
};

}  // namespace

template <>
void difference<this_isa>(Grey previous, Grey current, int level, const CameraMotion& camera, float max_slack,
                          ImageView<uchar> evidence) {
  if (camera.status == camera_unknown) {
    std::memset(evidence.data, 0, evidence.size.area());
    return;
  }
  parallel_for(current.size.height, 32, [&](int begin, int end) {
    BandDifference(previous, current, level, camera, max_slack).run(begin, end, evidence);
  });
}

}  // namespace marey::host
