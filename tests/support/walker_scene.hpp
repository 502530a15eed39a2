// The generated walker on disk, as a user would have them, and ways to spoil the files.
#pragma once

#include <opencv2/core/affine.hpp>

#include "engine/body/joint_error.hpp"
#include "engine/demo/stage.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

/// Four cameras: the masks cam1/..., the videos cam1.mp4... and empty1.mp4..., calibration.toml and
/// truth.csv.
struct WalkerScene : Folder {
  static constexpr int frames = 30;
  static constexpr auto masks = "--silhouettes cam1 cam2 cam3 cam4";
  static constexpr auto videos = "--views cam?.mp4 --backgrounds empty?.mp4";

  WalkerScene();

  static demo::Stage stage() { return {4, {400, 300}}; }

  /// `marey body` into out.csv, on the host unless the options name a device.
  [[nodiscard]] Outcome track(const std::string& options, const std::string& inputs = masks) const;

  /// The same, which must succeed, over the frames that it wrote.
  [[nodiscard]] body::JointError error_of_run(const std::string& options,
                                              const std::string& inputs = masks) const;

  [[nodiscard]] std::vector<body::JointsRow> rows(const char* name = "out.csv") const;

  /// Of out.csv, over the frames that it has.
  [[nodiscard]] body::JointError error() const;

  /// The command must succeed. Gives what it printed.
  std::string run(const std::string& command) const;  // NOLINT(modernize-use-nodiscard)

  /// Rewrites the rig and the truth for a world that is turned and measured in another unit.
  void move_world(const cv::Affine3d& new_from_old, double units_per_metre) const;

  /// Empties these frames of all masks.
  void blank(int begin, int end) const;
};

inline void check_tracked(const body::JointError& error, double max_mm = 30) {
  CHECK(error.frames > 0);
  CHECK(error.limbs_mm < max_mm);
  CHECK(error.lost_share == 0);
}

}  // namespace marey::test
