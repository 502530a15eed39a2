#include "engine/calibrate/rig_fit.hpp"

#include <fmt/core.h>

#include <opencv2/calib3d.hpp>

#include "marey/error.hpp"

namespace marey::calibration {
namespace {

using Pose = cv::Affine3d;
using BoardPoses = std::map<std::int64_t, Pose>;

/// One numbering of a detection's corners, and the camera pose that follows from it.
struct PoseCandidate {
  std::int64_t frame;
  BoardCorners corners;
  Pose from_world;
  double distance;
};

bool agree(const PoseCandidate& a, const PoseCandidate& b) {
  const Pose apart = a.from_world * b.from_world.inv();
  return cv::trace(apart.rotation()) > 1 + 2 * std::cos(0.07) &&
         cv::norm(apart.translation()) < 0.07 * a.distance;
}

/// A board looks the same upside down, so each shared frame gives several poses for the camera. Only the
/// true one recurs from frame to frame.
std::vector<PoseCandidate> consistent_candidates(const Board& board, const BoardCamera& camera,
                                                 const BoardPoses& boards) {
  std::vector<PoseCandidate> all, best;
  for (const auto& [frame, found] : camera.detections) {
    if (!boards.contains(frame)) continue;
    for (const BoardCorners& corners : board.numberings(found)) {
      const Pose seen = camera.lens.pose_of(board, corners);
      all.push_back({frame, corners, seen * boards.at(frame).inv(), cv::norm(seen.translation())});
    }
  }
  // A board that is held still agrees with itself in any numbering, so support counts by how far the board
  // moved.
  double max_support = -1;
  for (const PoseCandidate& one : all) {
    std::vector<PoseCandidate> group{one};
    double support = 0;
    for (const PoseCandidate& other : all) {
      if (other.frame == one.frame || !agree(one, other)) continue;
      group.push_back(other);
      const Pose &here = boards.at(one.frame), &there = boards.at(other.frame);
      support += std::min(cv::norm(here.rotation() - there.rotation()) +
                              cv::norm(here.translation() - there.translation()) / one.distance,
                          0.3);
    }
    if (support > max_support) {
      max_support = support;
      best = group;
    }
  }
  return max_support < 0.3 ? std::vector<PoseCandidate>() : best;
}

struct Observation {
  int camera;
  int board;
  BoardCorners corners;
};

/// Gauss-Newton on all poses but the first camera's. Cameras come first in `poses`, and then boards.
void adjust(const Board& board, const std::vector<BoardCamera>& cameras, const std::vector<Observation>& all,
            std::vector<Pose>& poses) {
  const int count = static_cast<int>(poses.size());
  for (int iteration = 0; iteration < 10; ++iteration) {
    cv::Mat normal = cv::Mat::eye(6 * count, 6 * count, CV_64F) * 1e-9;
    cv::Mat right = cv::Mat::zeros(6 * count, 1, CV_64F);
    for (const auto& [camera, place, corners] : all) {
      // A step moves points within the camera's frame, so projection is differentiated at no motion.
      std::vector<cv::Point3f> points = board.points();
      for (cv::Point3f& point : points) point = poses[camera] * poses[place] * point;
      BoardCorners expected;
      cv::Mat jacobian, errors;
      const LensFit& lens = cameras[camera].lens;
      cv::projectPoints(points, cv::Vec3d(), cv::Vec3d(), lens.matrix, lens.distortion, expected, jacobian);
      cv::subtract(cv::Mat(corners).reshape(1, jacobian.rows), cv::Mat(expected).reshape(1, jacobian.rows),
                   errors, {}, CV_64F);

      // A step of the board is one in the world, which this carries into the camera's frame.
      const cv::Matx33d rotation = poses[camera].rotation();
      const cv::Vec3d t = poses[camera].translation();
      cv::Mat carried = cv::Mat::zeros(6, 6, CV_64F);
      cv::Mat(rotation).copyTo(carried({0, 3}, {0, 3}));
      cv::Mat(rotation).copyTo(carried({3, 6}, {3, 6}));
      cv::Mat(cv::Matx33d(0, -t[2], t[1], t[2], 0, -t[0], -t[1], t[0], 0) * rotation)
          .copyTo(carried({3, 6}, {0, 3}));

      const double weight = 1 / std::max(cv::norm(errors) / std::sqrt(corners.size()), 0.5);
      const cv::Mat own = jacobian.colRange(0, 6);
      const std::array<std::pair<int, cv::Mat>, 2> parts{
          {{camera, own * (camera == 0 ? 0.0 : 1.0)}, {place, own * carried}}};
      for (const auto& [i, a] : parts) {
        right.rowRange(6 * i, 6 * i + 6) += weight * a.t() * errors;
        for (const auto& [j, b] : parts) normal({6 * j, 6 * i, 6, 6}) += weight * a.t() * b;
      }
    }
    cv::Mat step;
    cv::solve(normal, right, step, cv::DECOMP_CHOLESKY);
    for (int i = 1; i < count; ++i)
      poses[i] = Pose(cv::Vec3d(step.ptr<double>(6 * i)), cv::Vec3d(step.ptr<double>(6 * i + 3))) * poses[i];
    if (cv::norm(step, cv::NORM_INF) < 1e-6) return;
  }
}

}  // namespace

BoardPoses place_cameras(const Board& board, std::vector<BoardCamera>& cameras) {
  BoardPoses boards;
  std::map<std::int64_t, std::vector<Observation>> seen;
  std::vector<bool> is_placed(cameras.size());
  const auto place = [&](int index, const std::vector<PoseCandidate>& candidates) {
    BoardCamera& camera = cameras[index];
    is_placed[index] = true;
    if (!candidates.empty()) camera.from_world = candidates.front().from_world;
    for (const PoseCandidate& candidate : candidates)
      seen[candidate.frame].push_back({index, 0, candidate.corners});
    for (const auto& [frame, corners] : camera.detections) {
      if (boards.try_emplace(frame, camera.from_world.inv() * camera.lens.pose_of(board, corners)).second)
        seen[frame].push_back({index, 0, corners});
    }
  };

  // The camera that shares most with those that are placed comes next, so a ring needs no common frame.
  place(0, {});
  for (std::size_t placed = 1; placed < cameras.size(); ++placed) {
    const auto shared_by = [&](int i) {
      return is_placed[i] ? -1 : std::ranges::count_if(cameras[i].detections, [&](const auto& one) {
        return boards.contains(one.first);
      });
    };
    int next = 0;
    for (int i = 1; i < std::ssize(cameras); ++i) next = shared_by(i) > shared_by(next) ? i : next;
    const auto candidates = consistent_candidates(board, cameras[next], boards);
    if (shared_by(next) < 2 || 2 * std::ssize(candidates) <= shared_by(next)) {
      throw Error(
          shared_by(next) < 2
              ? fmt::format("'{}' sees the board in {} of the frames in which the others do; show it to two "
                            "cameras at once, in several poses",
                            cameras[next].name, shared_by(next))
              : fmt::format("'{}' shares {} frames with the others, but they do not agree on where it "
                            "stands; the views must be in step, the cameras still, and the board moved",
                            cameras[next].name, shared_by(next)));
    }
    place(next, candidates);
  }
  if (cameras.size() == 1) return boards;

  std::vector<Pose> poses;
  std::vector<Observation> all;
  std::erase_if(seen, [](const auto& frame) { return frame.second.size() < 2; });
  for (const BoardCamera& camera : cameras) poses.push_back(camera.from_world);
  for (auto& [frame, views] : seen) {
    for (Observation& view : views) {
      view.board = static_cast<int>(poses.size());
      all.push_back(view);
    }
    poses.push_back(boards.at(frame));
  }
  adjust(board, cameras, all, poses);

  for (const auto& [index, own, corners] : all) {
    cameras[index].rms_in_rig_px +=
        cameras[index].lens.mean_square_px(board, corners, poses[index] * poses[own]);
    ++cameras[index].shared_frames;
  }
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    cameras[i].from_world = poses[i];
    cameras[i].rms_in_rig_px = std::sqrt(cameras[i].rms_in_rig_px / cameras[i].shared_frames);
  }
  for (const auto& [frame, views] : seen) boards[frame] = poses[views.front().board];
  return boards;
}

}  // namespace marey::calibration
