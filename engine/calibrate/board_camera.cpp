#include "engine/calibrate/board_camera.hpp"

namespace marey::calibration {

BoardCorners numbered_like(const Board& board, const BoardSighting& sighting, const BoardCorners& like) {
  return std::ranges::min(board.numberings(sighting), {},
                          [&](const BoardCorners& corners) { return distance_between(corners, like); });
}

bool BoardCamera::is_continuous(const Board& board) const {
  // In a smooth motion, a sighting lies nearer to the middle of its neighbours than to either of them.
  int smooth = 0, rough = 0;
  for (std::size_t i = 1; i + 1 < sightings.size(); ++i) {
    if (sightings[i + 1].time_s - sightings[i - 1].time_s > 2.5 * interval_s) continue;
    const BoardCorners& own = sightings[i].corners;
    const BoardCorners before = numbered_like(board, sightings[i - 1], own);
    BoardCorners middle = numbered_like(board, sightings[i + 1], own);
    const double step = (distance_between(own, before) + distance_between(own, middle)) / 2;
    for (std::size_t corner = 0; corner < middle.size(); ++corner)
      middle[corner] = (middle[corner] + before[corner]) / 2;
    if (step > 1 && std::isfinite(step)) ++(distance_between(own, middle) < 0.45 * step ? smooth : rough);
  }
  return smooth > rough;
}

std::optional<MovingCorners> BoardCamera::corners_at(const Board& board, double time_s,
                                                     bool interpolates) const {
  const auto nearest =
      std::ranges::lower_bound(sightings, time_s - 0.501 * interval_s, {}, &BoardSighting::time_s);
  if (nearest == sightings.end() || nearest->time_s > time_s + 0.501 * interval_s) return std::nullopt;
  MovingCorners moving{*nearest, BoardCorners(board.count())};
  if (!interpolates) return moving;

  // Each corner follows the parabola through its neighbours, or the line to the one that it has.
  const auto slopes_to = [&](int way) {
    const auto index = nearest - sightings.begin() + way;
    const bool exists = index >= 0 && index < std::ssize(sightings);
    const double apart_s = exists ? sightings[index].time_s - nearest->time_s : INFINITY;
    if (std::abs(apart_s) > 1.5 * interval_s)
      return std::pair(way * interval_s, BoardCorners(board.count(), hidden_corner));
    BoardCorners slopes = numbered_like(board, sightings[index], nearest->corners);
    for (int i = 0; i < board.count(); ++i) slopes[i] = (slopes[i] - nearest->corners[i]) / apart_s;
    return std::pair(apart_s, slopes);
  };
  const auto [before_s, before] = slopes_to(-1);
  const auto [after_s, after] = slopes_to(1);
  const double late_s = time_s - nearest->time_s;
  for (int i = 0; i < board.count(); ++i) {
    cv::Vec2d& corner = moving.sighting.corners[i];
    if (is_seen(before[i]) && is_seen(after[i])) {
      const cv::Vec2d bend = (after[i] - before[i]) / (after_s - before_s);
      corner += late_s * (after[i] + (late_s - after_s) * bend);
      moving.velocities[i] = after[i] + (2 * late_s - after_s) * bend;
    } else if (is_seen(before[i]) || is_seen(after[i])) {
      moving.velocities[i] = is_seen(before[i]) ? before[i] : after[i];
      corner += late_s * moving.velocities[i];
    } else if (std::abs(late_s) > 0.05 * interval_s) {
      corner = hidden_corner;
    }
  }
  return board.gives_pose(moving.sighting.corners) ? std::optional(moving) : std::nullopt;
}

}  // namespace marey::calibration
