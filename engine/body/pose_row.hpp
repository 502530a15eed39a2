// What the tracker says of one frame, and of the room.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "cl_kernels/records/body.h"
#include "marey/vectors.hpp"

namespace marey::body {

struct PoseRow {
  std::int64_t frame = 0;
  double time_s = 0;
  std::optional<BodyState> state;  ///< None when nobody is in view.
  float confidence = 0;
  std::array<float, 4> limb_confidence{};  ///< Left arm, right arm, left leg, right leg.
  bool is_filled = false;                  ///< The state is interpolated across a gap, and has no confidence.
};

struct Ground {
  Vec3 up{0, 0, 1};
  float floor = 0;  ///< Its height along `up`, in metres.
};

}  // namespace marey::body
