// What the two ways of `calibrate` have in common.
#pragma once

#include "engine/body/pose_row.hpp"
#include "engine/calibrate/lens_fit.hpp"
#include "jobs/run.hpp"

namespace marey::jobs {

struct CalibrationSettings {
  enum class Origin { automatic, camera, board };

  std::vector<std::string> views;
  std::vector<std::string> lenses;

  std::string board;
  double square_m = 0;
  calibration::LensModel lens = calibration::LensModel::automatic;
  Origin origin = Origin::automatic;
  int samples = 0;
  bool only_lenses = false;

  bool from_person = false;
  double height_m = 0;
  std::vector<std::string> keypoints;
  std::string networks;
};

struct CalibrationViews {
  std::vector<std::string> names;
  io::Sources sources;
  std::vector<std::vector<Path>> photographs;  ///< For each camera its frames' files, if they have any.
  std::vector<Intrinsics> lenses;              ///< Those of `--lenses`, at the views' sizes; or none.
};

/// Without `--views`, the sources are blank, and named after the keypoint files that have these lengths.
CalibrationViews open_calibration_views(Run& run, const CalibrationSettings& settings,
                                        const std::vector<std::int64_t>& keypoint_frames = {});

/// A corner of the board or a keypoint of the person, as one camera saw it.
struct SeenPoint {
  cv::Vec2d at_px;
  cv::Vec2d error_px;  ///< From there to where the calibration puts it.
  std::int64_t frame;
};

struct Calibration {
  Rig rig;
  std::vector<Vec3> points{};  ///< What it was made from: the board's corners, or the person's path.
  bool has_floor = false;      ///< Then z is up, and the floor at 0.
  std::vector<std::vector<SeenPoint>> seen{};  ///< By camera; only for the viewer.
  std::vector<double> rms_in_rig_px{};         ///< By camera, if a board has placed them.
};

/// A line of the result. The viewer has no output, and shows it as a note.
inline void tell_result(const Run& run, const std::string& line) {
  run.options.destination == Destination::viewer ? run.listener.note(line) : run.listener.say(line + "\n");
}

/// Such as "; a lag of 12.3 frames", or nothing for a lag that is too small to matter.
std::string describe_lag(double frames);

}  // namespace marey::jobs
