#pragma once

#include <deque>
#include <functional>

#include "engine/body/body.hpp"
#include "engine/body/pose_row.hpp"

namespace marey::body {

/// A low-pass filter without lag: each pose is read off a parabola that is fitted to its neighbours in
/// time, with Gaussian weights. Rows come out in order, each once its later neighbours are in.
class PoseSmoother {
 public:
  /// A cutoff of 0 passes rows through at once.
  PoseSmoother(const Body& body, double cutoff_hz, std::function<void(const PoseRow&)> emit);

  void add(const PoseRow& row);

  /// Emits the rows that are held back.
  void finish();

 private:
  struct Sample {
    PoseRow row;

    /// The root's turn is the sum of its steps so far, which stays smooth through any number of turns.
    std::array<double, pose_slots> values;
  };

  void emit_next();
  [[nodiscard]] std::vector<double> weights_at(double time_s) const;

  BodyModel model_;
  double deviation_s_;
  std::function<void(const PoseRow&)> emit_;
  std::deque<Sample> window_;
  std::size_t next_ = 0;  ///< The first of `window_` that has not been emitted.
};

}  // namespace marey::body
