// When `auto` looks for a better layout, and whether it keeps one. A forecast only nominates: a layout stays
// if real frames end sooner under it. The caller brings the clock, so a simulated one serves as well.
#pragma once

#include "scheduler/policy/planner.hpp"

namespace marey::detail {

/// A pipeline's totals, as of the latest frame to end.
struct Odometer {
  std::int64_t frames = 0;
  double wall_us = 0;
  double busy_us = 0;  ///< With a frame in flight.
};

/// The search for one better layout. It holds copies, so that it can run beside the pipeline.
struct Review {
  Layout current;
  double current_us;
  std::map<Layout, double>
      bars_us;  ///< Layouts that have run, and what `current_us` must pass to recall each.
  int in_flight;
  double elapsed_us;
  double allowance_us;  ///< What is left of the time for learning.
  bool starts_afresh;   ///< Times that nothing has renewed are to be forgotten first.

  /// A layout that is worth a trial, if any. `rehearse` runs one on the side, which corrects the planner's
  /// costs, and returns whether it could. What is chosen is the last that was rehearsed.
  [[nodiscard]] std::optional<Layout> choose(const Planner& planner,
                                             const std::function<bool(const Layout&)>& rehearse) const;

  [[nodiscard]] std::optional<Layout> nominate(const Planner& planner) const;

  /// Within the allowance, or if it has surely cost more by now to do without the layout than to try it.
  [[nodiscard]] bool can_afford(const Planner& planner, const Layout& layout) const;

  /// Measured if it has run, else forecast, and with the margin that it must gain.
  [[nodiscard]] double expected_us(const Planner& planner, const Layout& layout) const;
};

class Learner {
 public:
  explicit Learner(Layout start) : kept_(std::move(start)) {}

  enum class Advice {
    carry_on,
    review,   ///< Call `begin_review`, and later `end_review`.
    keep,     ///< The layout on trial has won.
    go_back,  ///< It has lost.
  };

  /// Before each frame. `in_flight` counts that frame.
  Advice advise(double now_us, Odometer odometer, int in_flight);

  Review begin_review(double now_us, Odometer odometer);
  /// With a nominee, its trial begins at `odometer`.
  void end_review(double now_us, std::optional<Layout> nominee, Odometer odometer);

  /// Marks a layout as one that cannot be set up.
  void rule_out(const Layout& layout);

  /// After a review or a change of layout: the next few frames say nothing of the pace.
  void restart_gauge(Odometer odometer);

  [[nodiscard]] int in_flight() const { return in_flight_; }

 private:
  struct Pace {
    double busy_us;
    double wall_us;
  };
  struct Past {
    double busy_us = 0;  ///< 0 once it is forgotten.
    int losses = 0;
    double best_us = 0;  ///< While it was kept; 0 if it never was.
  };

  void gauge(Odometer odometer, int in_flight);
  [[nodiscard]] Pace pace() const;
  Advice judge_trial(double now_us, Odometer odometer);
  [[nodiscard]] double margin_for(const Layout& layout) const;

  Layout kept_;
  std::optional<Layout> on_trial_;
  std::map<Layout, Past> past_;
  std::optional<Odometer> review_start_;

  Odometer gauge_start_;
  std::optional<Odometer> window_start_;
  std::vector<Pace> windows_;  ///< The latest few.
  int window_in_flight_ = 1;
  int in_flight_ = 1;
  Pace to_beat_{};
  double reviewed_us_ = 0;  ///< The pace of the kept layout when it was last looked at.

  std::optional<double> start_us_;
  double trial_start_us_ = 0;
  double spent_us_ = 0;
  double next_review_us_ = 0;
  double next_fresh_start_us_ = 1e6;
};

}  // namespace marey::detail
