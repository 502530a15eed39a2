// Least squares for the map between two images. With eight unknowns, these tasks are serial by nature.
#pragma once

#include "engine/ops/image_map.hpp"
#include "marey/registration.hpp"

namespace marey::features {

/// Fits the hypotheses with the most votes to all matches, and keeps the best. Maps are in pixels, and have
/// a positive third coordinate at their inliers.
struct FitMap {
  static constexpr auto name = "fit_map";

  CameraFit fit;

  [[nodiscard]] static Plan<Record<Homography>, Record<MapSupport>> plan(int votes, Capacity matches,
                                                                         Capacity from, Capacity to);
  void on_host(HostContext& host, std::span<const int> votes, FeatureMatches::ConstView matches,
               Keypoints::ConstView from, Keypoints::ConstView to, Homography& map,
               MapSupport& support) const;
};

/// Moves a map by the tiles' shifts, leaving out those that disagree with the rest.
struct CorrectMap {
  static constexpr auto name = "correct_map";

  CameraFit fit;

  [[nodiscard]] static Plan<Record<Homography>> plan(NoShape map, Size shifts);
  void on_host(HostContext& host, const Homography& map, ImageView<const TileShift> shifts,
               Homography& corrected) const;
};

/// The refined map, unless it has lost the matches' support: in a scene with depth, most pixels may lie on
/// another plane.
struct ChooseMap {
  static constexpr auto name = "choose_map";

  CameraFit fit;

  [[nodiscard]] static Plan<Record<Homography>, Record<MapSupport>> plan(NoShape matched, NoShape refined,
                                                                         Capacity matches, Capacity from,
                                                                         Capacity to);
  void on_host(HostContext& host, const Homography& matched, const Homography& refined,
               FeatureMatches::ConstView matches, Keypoints::ConstView from, Keypoints::ConstView to,
               Homography& map, MapSupport& support) const;
};

}  // namespace marey::features
