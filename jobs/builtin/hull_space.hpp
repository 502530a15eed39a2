// Where `hull` puts its grids. Lengths are in the rig's own unit.
#pragma once

#include "engine/multiview/box.hpp"
#include "jobs/builtin/footage_files.hpp"
#include "jobs/builtin/unit_setting.hpp"
#include "jobs/capture/look_ahead.hpp"

namespace marey::jobs {

struct HullSettings {
  enum class Fusion { bayesian, plain };
  enum class Outside { unknown, empty };

  FootageFiles files;
  std::string out;
  std::vector<std::string> box;
  int resolution = 128;
  Fusion fusion = Fusion::bayesian;
  int bad_views = 1;
  Outside outside = Outside::unknown;
  Unit unit = Unit::automatic;
  double height_m = 0;
  bool save_grid = false;

  [[nodiscard]] FusionRule rule() const {
    return {fusion == Fusion::bayesian ? 1 : 0, bad_views, outside == Outside::empty ? 1 : 0};
  }
};

class HullSpace {
 public:
  HullSpace(Run& run, HullSettings& settings);

  [[nodiscard]] io::Footage& footage() { return footage_; }
  [[nodiscard]] GridCounts counts() const;

  /// Settles the lags, the unit and the first grid.
  void survey();

  /// Looks for the subject in the next frames, and says where those end. It needs the footage's one feed.
  std::int64_t look_ahead(io::FrameRange range);

  /// The grid stays where it is while nobody is found.
  GridPlace place_at(std::int64_t frame);

  /// Of the first grid, in metres.
  [[nodiscard]] body::Ground ground() const;

 private:
  [[nodiscard]] std::optional<multiview::CoarseHull> coarse_hull_of(
      const multiview::StoredFrame& stored) const;
  multiview::CoarseHull first_hull(capture::FrameWindow window);
  void settle_unit();

  Run& run_;
  HullSettings& settings_;
  std::optional<multiview::Box> given_box_;  ///< In metres.
  io::Footage footage_;
  std::optional<Engine> engine_;
  std::optional<capture::LookAhead> reader_;
  std::optional<multiview::CoarseHull> first_;
  float longest_ = 0;  ///< Of the first hull and a few more of its window.
  std::optional<Unit> checked_unit_;
  std::map<std::int64_t, multiview::Box> boxes_;
  multiview::Box box_{};
};

}  // namespace marey::jobs
