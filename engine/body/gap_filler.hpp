#pragma once

#include <deque>
#include <functional>

#include "engine/body/body.hpp"
#include "engine/body/pose_row.hpp"

namespace marey::body {

/// Gives poses to the rows of short gaps, on cubic curves that meet the poses and the speeds at both ends.
/// Rows come out in order, and those in and just after a gap are held back until it is settled.
class GapFiller {
 public:
  /// `max_gap_s` is the most that the missing rows may last; 0 passes rows through at once.
  GapFiller(const Body& body, double max_gap_s, std::function<void(const PoseRow&)> emit)
      : model_(body.model), max_gap_s_(max_gap_s), emit_(std::move(emit)) {}

  void add(const PoseRow& row);

  /// Emits the rows that are held back.
  void finish();

 private:
  void emit(const PoseRow& row);
  void fill();

  BodyModel model_;
  double max_gap_s_;
  std::function<void(const PoseRow&)> emit_;
  std::deque<PoseRow> before_;  ///< The last few rows with poses, which have been emitted.
  std::vector<PoseRow> gap_, after_;
};

}  // namespace marey::body
