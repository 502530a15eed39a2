#include "engine/keypoints/view_tracker.hpp"

#include "engine/limits.hpp"

namespace marey::keypoints {

const std::vector<FollowedPerson>& ViewTracker::follow(Estimator& estimator, const Buffer<ColourSet>& colours,
                                                       std::span<const int> views, double time_s) {
  std::erase_if(people_, [&](const FollowedPerson& one) { return std::ranges::count(views, one.view) == 0; });
  const std::vector<FollowedPerson> before = people_;
  move_on(estimator, colours);

  // Look at once in a view that is empty or has lost someone.
  schedule_.advance(time_s);
  std::vector<int> urgent;
  std::ranges::copy_if(views, std::back_inserter(urgent), [&](int view) {
    const auto count = std::ranges::count(people_, view, &FollowedPerson::view);
    return count == 0 || count < std::ranges::count(before, view, &FollowedPerson::view);
  });
  search(estimator, colours, urgent, Tiles::upright);
  if (!schedule_.is_due()) return people_;

  search(estimator, colours, empty_among(views), Tiles::turned);
  search(estimator, colours, empty_among(views), Tiles::small);
  search(estimator, colours, views, schedule_.tiles());
  return people_;
}

void ViewTracker::move_on(Estimator& estimator, const Buffer<ColourSet>& colours) {
  std::vector<CropRequest> crops;
  for (const FollowedPerson& one : people_) {
    const Vec2 ahead = 0.7F * one.step;
    crops.push_back({one.view, CropFrame::around({one.region.centre + ahead, one.region.top + ahead})});
  }
  const std::vector<Estimate> estimates = estimator.estimate(colours, crops);

  // A crop that holds two people may jump to the other. Whoever has moved least keeps that pose.
  const auto jump_of = [&](std::size_t i) { return pose_distance(people_[i].pose, estimates[i].pose); };
  std::vector<FollowedPerson> moved;
  for (std::size_t i = 0; i < people_.size(); ++i) {
    bool is_kept = estimates[i].presence >= min_presence && apparent_stature(estimates[i].pose) > 0;
    for (std::size_t other = 0; other < people_.size() && is_kept; ++other) {
      is_kept = people_[other].view != people_[i].view || estimates[other].presence < min_presence ||
                pose_distance(estimates[i].pose, estimates[other].pose) >= same_person_distance ||
                std::pair(jump_of(i), i) <= std::pair(jump_of(other), other);
    }
    if (!is_kept) continue;
    const BodyCircle& region = estimates[i].region;
    moved.push_back({people_[i].view, people_[i].id, estimates[i].pose, region,
                     region.centre - people_[i].region.centre});
  }
  people_ = std::move(moved);
}

void ViewTracker::search(Estimator& estimator, const Buffer<ColourSet>& colours, std::span<const int> views,
                         Tiles tiles) {
  KnownPoses known(estimator.views().count());
  for (const FollowedPerson& one : people_) known[one.view].push_back(one.pose);
  for (const auto& [view, estimate] : find_people(estimator, colours, views, known, tiles)) {
    if (std::ranges::count(people_, view, &FollowedPerson::view) < max_people)
      people_.push_back({view, next_id_++, estimate.pose, estimate.region});
  }
}

std::vector<int> ViewTracker::empty_among(std::span<const int> views) const {
  std::vector<int> empty;
  std::ranges::copy_if(views, std::back_inserter(empty), [&](int view) {
    return std::ranges::count(people_, view, &FollowedPerson::view) == 0;
  });
  return empty;
}

}  // namespace marey::keypoints
