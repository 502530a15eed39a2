#include "engine/calibrate/rig_start.hpp"

#include <fmt/format.h>

#include <map>

#include "marey/error.hpp"
#include "marey/parallel.hpp"

namespace marey::calibration {
namespace {

/// In radians, and as a share of the distance: by how much two rough lenses disagree on a board's pose.
constexpr double pose_spread = 0.08;

/// A board that is held still agrees with itself at any lag and in any numbering, so a moment counts by how
/// far the board has moved since the one before, in the same units. This is the most that one can count.
constexpr double full_motion = 0.15;

/// A board as one camera sees it.
struct SeenBoard {
  std::vector<cv::Affine3d> poses;  ///< The camera, or the world, from the board in each numbering.
  double distance;
  double motion = 0;
};

/// By the number of intervals since the first frame.
using SeenBoards = std::map<std::int64_t, SeenBoard>;

double pose_difference(const cv::Affine3d& a, const cv::Affine3d& b, double distance) {
  return std::sqrt(cv::norm(a.rotation() - b.rotation(), cv::NORM_L2SQR) / 2 +
                   cv::norm(a.translation() - b.translation(), cv::NORM_L2SQR) / (distance * distance));
}

double difference_to(const SeenBoard& seen, const cv::Affine3d& pose) {
  double least = INFINITY;
  for (const cv::Affine3d& own : seen.poses)
    least = std::min(least, pose_difference(own, pose, seen.distance));
  return least;
}

SeenBoards seen_boards(const Board& board, const BoardCamera& camera, double interval_s) {
  SeenBoards all;
  const SeenBoard* last_moved = nullptr;
  for (const BoardSighting& sighting : camera.sightings) {
    SeenBoard seen{};
    for (const BoardCorners& corners : board.numberings(sighting))
      seen.poses.push_back(pose_of(camera.fit.lens, board, corners).motion());
    seen.distance = cv::norm(seen.poses.front().translation());
    const double motion =
        last_moved != nullptr ? difference_to(seen, last_moved->poses.front()) : full_motion;
    seen.motion = motion > 0.2 * full_motion ? std::min(motion / full_motion, 1.0) : 0;
    const SeenBoard& stored = all.try_emplace(std::llround(sighting.time_s / interval_s), seen).first->second;
    if (stored.motion > 0) last_moved = &stored;
  }
  return all;
}

/// A camera's pose at one lag, and how well the moments that it shares with the placed cameras bear it out.
struct Placement {
  std::int64_t lag = 0;
  cv::Affine3d from_world{};
  int shared = 0, agreeing = 0;
  double support = 0;     ///< The motion in the moments that agree, less some of that in the others.
  double closeness = -1;  ///< The same for all moments, moving or not.
  bool is_ambiguous = false;

  [[nodiscard]] double score() const { return support + 1e-3 * closeness; }
  [[nodiscard]] bool is_consistent() const { return 2 * agreeing > shared; }
};

Placement placement_at(std::int64_t lag, const SeenBoards& own, const SeenBoards& world) {
  constexpr std::size_t max_hypotheses = 8;
  std::vector<std::pair<const SeenBoard*, const SeenBoard*>> pairs;
  for (const auto& [moment, seen] : own) {
    if (const auto other = world.find(moment - lag); other != world.end())
      pairs.emplace_back(&seen, &other->second);
  }
  Placement best{lag};
  for (std::size_t i = 0; i < pairs.size(); i += 1 + pairs.size() / max_hypotheses) {
    for (const cv::Affine3d& pose : pairs[i].first->poses) {
      for (const cv::Affine3d& in_world : pairs[i].second->poses) {
        Placement tried{lag, pose * inverse_of(in_world), static_cast<int>(pairs.size()), 0, 0, 0, true};
        for (const auto& [seen, other] : pairs) {
          const double apart = difference_to(*seen, tried.from_world * other->poses.front()) / pose_spread;
          const double agreement = 1 / (1 + apart * apart) - 0.15;
          tried.agreeing += apart < 2.5 ? 1 : 0;
          tried.closeness += agreement;
          tried.support += std::min(seen->motion, other->motion) * agreement;
          if (apart < 2.5 && seen->poses.size() == 1 && other->poses.size() == 1) tried.is_ambiguous = false;
        }
        if (best.shared == 0 || tried.score() > best.score()) best = tried;
      }
    }
  }
  return best;
}

/// A lag other than 0 must be borne out by a board that moves.
Placement best_placement(const SeenBoards& own, const SeenBoards& world) {
  constexpr double min_support = 2;
  const std::int64_t first = own.begin()->first - world.rbegin()->first;
  std::vector<Placement> all(own.rbegin()->first - world.begin()->first - first + 1);
  parallel_for(static_cast<int>(all.size()), 16, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) all[i] = placement_at(first + i, own, world);
  });
  const Placement in_step = placement_at(0, own, world);
  const Placement best = std::ranges::max(all, {}, &Placement::score);
  const bool lags =
      best.support > min_support && best.support > 1.05 * in_step.support && best.is_consistent();
  return lags ? best : in_step;
}

[[noreturn]] void refuse_placement(const std::string& name, const Placement& placement) {
  if (placement.shared == 0) {
    throw Error(fmt::format(
        "'{}' never sees the board while another camera does; show it to two at once, or calibrate only the "
        "lenses with --only-lenses",
        name));
  }
  if (!placement.is_consistent()) {
    throw Error(
        fmt::format("'{}' and the other cameras agree on the board's poses at no lag; they must stand still "
                    "and record the "
                    "same showing of it, or else calibrate only the lenses with --only-lenses",
                    name));
  }
  throw Error(fmt::format(
      "'{}' cannot tell which way round it sees the board; move it about, or use a ChArUco board, or a "
      "chessboard with an odd number of corners one way and an even number the other",
      name));
}

}  // namespace

void place_roughly(const Board& board, std::vector<BoardCamera>& cameras) {
  std::map<std::size_t, SeenBoards> unplaced;
  for (std::size_t i = 0; i < cameras.size(); ++i)
    unplaced[i] = seen_boards(board, cameras[i], cameras.front().interval_s);

  SeenBoards world;
  const auto place = [&](std::size_t index, const Placement& placement) {
    cameras[index].from_world = Pose(placement.from_world);
    cameras[index].lag_s = static_cast<double>(placement.lag) * cameras.front().interval_s;
    for (auto& [moment, seen] : unplaced.at(index)) {
      for (cv::Affine3d& pose : seen.poses) pose = inverse_of(placement.from_world) * pose;
      world.try_emplace(moment - placement.lag, seen);
    }
    unplaced.erase(index);
  };

  // The camera that agrees best with those that are placed comes next, so a ring needs no common moment.
  place(0, {});
  while (!unplaced.empty()) {
    const auto is_usable = [](const Placement& one) {
      return one.is_consistent() && (!one.is_ambiguous || one.support > 1.2);
    };
    std::vector<std::pair<std::size_t, Placement>> candidates;
    for (const auto& [index, seen] : unplaced) candidates.emplace_back(index, best_placement(seen, world));
    const auto [index, placement] = std::ranges::max(candidates, {}, [&](const auto& one) {
      return std::pair(is_usable(one.second), one.second.score());
    });
    if (!is_usable(placement)) refuse_placement(cameras[index].name, placement);
    place(index, placement);
  }
}

}  // namespace marey::calibration
