// Follows people in each view on its own, with no calibration. A copy is a point to rewind to.
#pragma once

#include "engine/keypoints/finder.hpp"

namespace marey::keypoints {

struct FollowedPerson {
  int view;
  int id;  ///< It lasts for as long as they are followed.
  Pose2D pose;
  BodyCircle region;
  Vec2 step{};  ///< Of the region, since the frame before.
};

class ViewTracker {
 public:
  /// The people in this frame of some of the views, in the order in which they were found.
  const std::vector<FollowedPerson>& follow(Estimator& estimator, const Buffer<ColourSet>& colours,
                                            std::span<const int> views, double time_s);

 private:
  void move_on(Estimator& estimator, const Buffer<ColourSet>& colours);
  void search(Estimator& estimator, const Buffer<ColourSet>& colours, std::span<const int> views,
              Tiles tiles);
  [[nodiscard]] std::vector<int> empty_among(std::span<const int> views) const;

  std::vector<FollowedPerson> people_;
  int next_id_ = 0;
  SearchSchedule schedule_;
};

}  // namespace marey::keypoints
