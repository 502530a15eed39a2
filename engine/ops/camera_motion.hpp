#pragma once

#include "cl_kernels/math/camera_motion.h"
#include "cl_kernels/records/motion.h"
#include "engine/ops/pyramid_pair.hpp"
#include "host_tasks/motion.hpp"
#include "marey/motion.hpp"

namespace marey::ops {

/// The camera's motion between two frames: the simplest model that the tracks of the largest area agree with.
/// The frames must bear it out. Takes how many tiles a mask allows, and takes and gives its history.
struct FitCameraMotion {
  static constexpr auto name = "camera";
  /// For the homography in pixels, the gain, the inliers and the status; then for the history.
  static constexpr std::array agreement{
      Agreement::bounded(0.01), Agreement::bounded(1e-4), Agreement::exact(),      Agreement::exact(),
      Agreement::bounded(0.05), Agreement::exact(),       Agreement::bounded(1e-4)};

  CameraModel model = CameraModel::homography;
  float inlier_px = 1.5F;
  std::uint32_t seed = 0;

  [[nodiscard]] Plan<Record<CameraMotion>, Record<CameraHistory>> plan(Capacity tracks, PyramidShape previous,
                                                                       PyramidShape current,
                                                                       NoShape /*allowed_tiles*/,
                                                                       NoShape /*history*/) const {
    require_same_size(name, previous.size, current.size);
    require_range(name, "the previous frame's levels", previous.levels, check_level(current),
                  BuildPyramid::most_levels);
    require_range(name, "the inlier distance", inlier_px, 0.05, 100);
    if (model == CameraModel::fixed) throw Error("camera: a fixed camera has no motion to fit");
    return {std::int64_t{math::camera_hypotheses} * tracks.capacity, {}};
  }

  void on_host(HostContext& host, Tracks::ConstView tracks, Pyramid::ConstView previous,
               Pyramid::ConstView current, const int& allowed_tiles, const CameraHistory& history,
               CameraMotion& camera, CameraHistory& next) const {
    const int level = check_level(current.shape);
    camera = ON_BEST_ISA(host::fit_camera_motion, host, tracks, fit(current.shape.size), previous[level],
                         current[level], level, allowed_tiles, history, next);
  }

  void on_device(DeviceContext& device, OnDevice<Tracks> tracks, OnDevice<Pyramid> previous,
                 OnDevice<Pyramid> current, OnDevice<Record<int>> allowed_tiles,
                 OnDevice<Record<CameraHistory>> history, OnDevice<Record<CameraMotion>> camera,
                 OnDevice<Record<CameraHistory>> next) const {
    const Program program = kernel_file("camera_motion.cl");
    const CameraFit settings = fit(current.shape.size);
    const int level = check_level(current.shape);
    const auto voters = device.scratch<math::Voter>(std::max(tracks.shape.capacity, 1));
    const auto hypotheses = device.scratch<Homography>(math::camera_hypotheses);
    const auto votes = device.scratch<int>(math::camera_hypotheses);
    device.launch(program, "weigh_tracks", Grid::of_groups(1, 256), tracks, settings, history, voters);
    device.launch(program, "score_hypotheses", Grid::of_groups(math::camera_hypotheses, 256), tracks, voters,
                  settings, history, hypotheses, votes);
    device.launch(program, "refine_winner", Grid::of_groups(1, 256), tracks, voters, settings, hypotheses,
                  votes, previous, current, level_of(current.shape, level), level, allowed_tiles, history,
                  camera, next);
  }

 private:
  /// The frames are compared at under 100 pixels a side, where parallax and noise hardly show.
  static int check_level(PyramidShape pyramid) {
    int level = 0;
    while (level < pyramid.levels && std::min(pyramid.size.width, pyramid.size.height) >> level >= 100)
      ++level;
    return level;
  }

  [[nodiscard]] CameraFit fit(Size frame) const {
    const auto width = static_cast<float>(frame.width);
    const auto height = static_cast<float>(frame.height);
    const float per_pixel = 2 / std::max(width, height);
    const float tolerance = inlier_px * per_pixel;
    return {width / 2, height / 2, per_pixel, tolerance * tolerance, model == CameraModel::homography ? 1 : 0,
            seed};
  }
};

/// The motion of a fixed camera: none, and unknown in the first frame, which has no predecessor.
/// It takes its own previous result to tell the two apart.
struct FixedCameraMotion {
  static constexpr auto name = "camera";

  [[nodiscard]] static Plan<Record<CameraMotion>> plan(NoShape /*previous*/) { return {1, {}}; }
  static void on_host(HostContext& /*host*/, const CameraMotion& previous, CameraMotion& camera) {
    const bool is_first = previous.gain == 0;  // State begins as zeros.
    camera = {math::shift_by(0, 0), 1, 0, is_first ? camera_unknown : camera_fixed};
  }
};

}  // namespace marey::ops
