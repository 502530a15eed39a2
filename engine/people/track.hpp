// One person's keypoints in the world, from frame to frame.
#pragma once

#include <memory>

#include "engine/keypoints/estimator.hpp"
#include "engine/people/appearance.hpp"
#include "engine/people/triangulation.hpp"

namespace marey::people {

/// The network's mask of a crop, run-length encoded.
struct CropMask {
  keypoints::CropFrame frame;
  std::vector<std::uint8_t> runs;
};

/// Someone in one view.
struct Sighting {
  int view;
  Pose2D pose;
  Appearance appearance{};
  std::shared_ptr<const CropMask> mask{};
  int owner = 0;  ///< The track that its crop was cut for, if any. No other may take it.
  Rays rays{};    ///< Set once a track has it.
};

struct Track {
  int id;
  int number = 0;  ///< Among the people who are wanted, from 1; 0 for anyone else.
  Pose3D pose;
  float stature;
  Appearance appearance{};
  std::array<Vec3, keypoint_count> velocity{};  ///< For each second.

  /// This frame's, which agree with `pose`.
  std::vector<Sighting> sightings{};

  double born_s = 0;
  double seen_s = 0;     ///< When a view last showed them.
  double located_s = 0;  ///< When enough views last did to tell their place.
  int measurements = 0;  ///< Of the stature.

  int clear_frames = 0;  ///< In which they were located apart from everyone else.

  /// A track that has only just begun may be a false one, and must not hide others.
  [[nodiscard]] bool is_confirmed() const { return number > 0 || clear_frames >= 3; }

  /// For the legs and for the rest: a running mean of how many views have left and right the other way round.
  std::array<float, 2> dissent{};

  /// Moves the points on by their velocity.
  void predict(float seconds);

  /// Takes this frame's sightings: settles left and right in each, triangulates them, and drops those that
  /// disagree. `lateness_s` says for each view how long after this frame's moment it was taken.
  void update(std::vector<Sighting> found, std::span<const Camera> cameras, std::span<const float> lateness_s,
              double time_s);
};

}  // namespace marey::people
