#include "engine/body/lag_fit.hpp"

#include <algorithm>
#include <numeric>

namespace marey::body {

void LagFit::add(const BodyModel& model, std::span<const AimedOutline> views,
                 const std::array<BodyState, 3>& poses) {
  const std::array spheres{spheres_of(model, poses[0]), spheres_of(model, poses[1]),
                           spheres_of(model, poses[2])};
  for (std::size_t view = 0; view < views.size(); ++view) {
    const auto parts_at = [&](int frame) { return project_parts(model, spheres.at(frame), views[view].aim); };
    const auto before = parts_at(0), now = parts_at(1), after = parts_at(2);
    for (const Vec2& point : views[view].points) {
      const NearestOutlinePoint nearest(point, now);
      const float speed = (nearest.reach(after[nearest.part]) - nearest.reach(before[nearest.part])) / 2;
      points_[view].push_back({nearest.distance, speed});
    }
  }
}

/// Iteratively reweighted least squares. A prior keeps the lag at 0 for a subject who stands still.
float LagFit::frames_late(const std::vector<Point>& points) {
  float late = 0;
  for (int iteration = 0; iteration < 10; ++iteration) {
    float along = 0;
    float squares = 100 + 0.02F * static_cast<float>(points.size());
    for (const auto& [distance, speed] : points) {
      const float residual = distance + late * speed;
      const float weight = 1 / (1 + residual * residual / 4);
      along -= weight * speed * distance;
      squares += weight * speed * speed;
    }
    late = along / squares;
  }
  return late;
}

std::vector<int> LagFit::lags() const {
  std::vector<float> late;
  for (const auto& points : points_) late.push_back(frames_late(points));
  std::vector<int> lags(late.size());

  // The fitted body is a compromise between the views, so each shows only part of its lag. Synchronised views
  // lie within 0.2 frames.
  const auto [earliest, latest] = std::ranges::minmax_element(late);
  if (late.size() < 3 || *latest - *earliest < 0.55F) return lags;

  // Two views that face each other look equally wrong. Prefer to keep the first, which numbers the frames.
  const float middle = std::reduce(late.begin(), late.end()) / static_cast<float>(late.size());
  const auto deviation = [&](auto view) {
    return std::abs(*view - middle) * (view == late.begin() ? 0.6F : 1.0F);
  };
  const auto worst = deviation(latest) > deviation(earliest) ? latest : earliest;
  lags[worst - late.begin()] = worst == latest ? 1 : -1;
  return lags;
}

}  // namespace marey::body
