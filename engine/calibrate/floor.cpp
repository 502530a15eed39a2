#include "engine/calibrate/floor.hpp"

#include "marey/error.hpp"

namespace marey::calibration {
namespace {

constexpr double min_rest_s = 1;

/// As a share of the image's diagonal. No hand holds a board so still.
constexpr double max_resting_motion = 0.0004;

/// Sines: of the most that a camera on a tripod rolls, and that it looks down.
constexpr double max_camera_roll = 0.1, max_camera_pitch = 0.71;

/// A stretch of the first camera's time.
struct Rest {
  double begin_s, end_s;
};

/// Of all cameras, the longest first.
std::vector<Rest> rests_of(const Board& board, const std::vector<BoardCamera>& cameras) {
  std::vector<Rest> rests;
  for (const BoardCamera& camera : cameras) {
    const double max_px = std::max(max_resting_motion * camera.fit.lens.diagonal(), 1.5 * camera.fit.rms_px);
    for (auto first = camera.sightings.begin(); first != camera.sightings.end();) {
      const auto end = std::find_if(first + 1, camera.sightings.end(), [&](const BoardSighting& later) {
        return distance_between(first->corners, numbered_like(board, later, first->corners)) > max_px;
      });
      const Rest rest{first->time_s - camera.lag_s, (end - 1)->time_s - camera.lag_s};
      const bool is_all = end - first == std::ssize(camera.sightings);
      if (is_all || (rest.end_s - rest.begin_s >= min_rest_s && end - first > 2)) rests.push_back(rest);
      first = end;
    }
  }
  std::ranges::stable_sort(rests, std::greater(), [](const Rest& rest) { return rest.end_s - rest.begin_s; });
  return rests;
}

/// From the board's mean pose in that time.
std::optional<Floor> floor_during(const Rest& rest, double interval_s, const BoardPoses& poses) {
  const auto first = poses.lower_bound(rest.begin_s - interval_s / 2),
             end = poses.upper_bound(rest.end_s + interval_s / 2);
  if (first == end) return std::nullopt;
  const auto middle = std::next(first, std::distance(first, end) / 2);
  cv::Vec3d up, centre;
  double count = 0;
  for (auto pose = first; pose != end; ++pose) {
    const cv::Vec3d normal = pose->second.rotation() * cv::Vec3d(0, 0, -1);
    if (normal.dot(middle->second.rotation() * cv::Vec3d(0, 0, -1)) < 0.995) continue;
    up += normal;
    centre += pose->second.translation();
    ++count;
  }
  const cv::Matx33d axes = frame_along(cv::normalize(up), middle->second.rotation() * cv::Vec3d(1, 0, 0));
  return Floor{{axes, -(axes * centre) / count}, middle->first};
}

bool is_upright_above(const Floor& floor, const BoardCamera& camera) {
  const cv::Affine3d floor_from_camera = floor.from_world * inverse_of(camera.from_world.motion());
  const cv::Matx33d axes = floor_from_camera.rotation();
  return floor_from_camera.translation()[2] > 0 && std::abs(axes(2, 0)) < max_camera_roll && axes(2, 1) < 0 &&
         std::abs(axes(2, 2)) < max_camera_pitch;
}

}  // namespace

std::optional<Floor> find_floor(const Board& board, const std::vector<BoardCamera>& cameras,
                                const BoardPoses& poses) {
  std::optional<Floor> lowest;
  for (const Rest& rest : rests_of(board, cameras)) {
    const std::optional<Floor> floor = floor_during(rest, cameras.front().interval_s, poses);
    if (!floor) continue;

    // A camera or two may lie on their sides.
    const auto upright =
        std::ranges::count_if(cameras, [&](const auto& one) { return is_upright_above(*floor, one); });
    const bool is_lower =
        !lowest || (lowest->from_world * inverse_of(floor->from_world).translation())[2] < -board.square;
    if (3 * upright >= 2 * std::ssize(cameras) && is_lower) lowest = floor;
  }
  return lowest;
}

Floor floor_at_board(const Board& board, const std::vector<BoardCamera>& cameras, const BoardPoses& poses) {
  std::vector<Rest> rests = rests_of(board, cameras);
  if (!poses.empty()) rests.push_back({poses.rbegin()->first, poses.rbegin()->first});
  for (const Rest& rest : rests) {
    if (const auto floor = floor_during(rest, cameras.front().interval_s, poses)) return *floor;
  }
  throw Error("the cameras agree on no pose of the board, so it cannot be the origin");
}

void move_world(const cv::Affine3d& new_from_old, std::vector<BoardCamera>& cameras, BoardPoses& poses) {
  for (BoardCamera& camera : cameras)
    camera.from_world = Pose(camera.from_world.motion() * inverse_of(new_from_old));
  for (auto& [time_s, pose] : poses) pose = new_from_old * pose;
}

}  // namespace marey::calibration
