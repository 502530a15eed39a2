// The colours of a person's clothes, by which they are known again after an absence.
#pragma once

#include <optional>

#include "engine/keypoints/keypoints.hpp"
#include "marey/images.hpp"

namespace marey::people {

class Appearance {
 public:
  Appearance() = default;
  Appearance(ColourImage::ConstView view, const keypoints::Pose2D& pose);

  /// A running mean, over the last hundred or so.
  void add(const Appearance& other);

  /// The mean difference of the colours that both have, from 0 to 1; nothing if they have none.
  [[nodiscard]] std::optional<float> distance_to(const Appearance& other) const;

 private:
  struct Patch {
    Vec3 colour{};
    float samples = 0;
  };
  std::array<Patch, 4> patches_{};  ///< The trunk, the thighs, the shanks and the upper arms.
};

}  // namespace marey::people
