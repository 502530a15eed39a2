// The events of walking, by the method of Zeni, Richards and Higginson (2008): a heel strikes when it is
// furthest ahead of the pelvis, and a toe leaves when it is furthest behind. That holds on a treadmill too.
#pragma once

#include <optional>
#include <span>

#include "engine/body/body.hpp"
#include "engine/body/pose_row.hpp"

namespace marey::biomechanics {

/// What the events need of a frame with a pose. Sides are left, then right.
struct GaitSample {
  std::int64_t frame;
  double time_s;
  Vec3 pelvis{};
  float pelvis_height_m = 0;
  Vec3 ahead{};                         ///< Where the pelvis faces, level and of unit length.
  std::array<Vec3, 2> heels{}, toes{};  ///< From the pelvis.
  float leg_m = 0;
  bool is_upright = false;
  bool is_doubtful = false;

  static GaitSample of(const body::Body& body, const body::PoseRow& row, Vec3 up);
};

struct GaitEvent {
  std::int64_t frame;
  double time_s;
};

/// It begins with a heel strike.
struct Step {
  bool is_left;
  GaitEvent heel_strike;
  std::optional<GaitEvent> toe_off{};  ///< Of the same foot, which ends its stance.
  float length_m = 0;                  ///< By which this footprint lies ahead of the other foot's.
  bool is_vaulted =
      false;  ///< The pelvis is higher over the standing foot than at the strike, unlike in a run.
  std::optional<double> duration_s{};  ///< Since the other heel's strike.
  bool is_doubtful = false;
};

struct Gait {
  std::vector<Step> steps;  ///< In order. None unless the person walks for three steps in a row.

  [[nodiscard]] double steps_per_minute() const;

  /// NaN without a step of that side.
  [[nodiscard]] double mean_step_length_m(bool is_left) const;
};

Gait find_gait(std::span<const GaitSample> samples);

}  // namespace marey::biomechanics
