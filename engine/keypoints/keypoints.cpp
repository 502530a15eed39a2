#include "engine/keypoints/keypoints.hpp"

#include <span>

#include "engine/geometry/median.hpp"

namespace marey::keypoints {

/// Foreshortening only shortens a link, so the longer ones tell the most.
float apparent_stature(const Pose2D& pose) {
  std::vector<float> statures;
  for (const Link& link : std::span(links).first(long_links)) {
    if (std::min(pose[link.from].confidence, pose[link.to].confidence) >= min_confidence)
      statures.push_back(length(pose[link.from].at - pose[link.to].at) / link.length);
  }
  return statures.size() < 2 ? 0 : quantile(statures, 0.75);
}

float pose_distance(const Pose2D& a, const Pose2D& b) {
  const float stature = std::max(apparent_stature(a), apparent_stature(b));
  float least = INFINITY;
  for (const Pose2D& other : {b, exchanged(b)}) {
    std::vector<float> distances;
    for (int i = 0; i < limb_keypoints; ++i) {
      if (std::min(a[i].confidence, other[i].confidence) >= min_confidence)
        distances.push_back(length(a[i].at - other[i].at));
    }
    if (distances.size() >= 3 && stature > 0) least = std::min(least, median(distances) / stature);
  }
  return least;
}

}  // namespace marey::keypoints
