// When `auto` looks for a better layout, and whether it keeps one. A forecast only proposes a layout, which
// stays if real frames are faster under it. The caller passes in the time, so tests can simulate it.
#pragma once

#include "scheduler/policy/planner.hpp"

namespace marey::detail {

/// A pipeline's totals, as of the latest frame to end.
struct FrameCounters {
  std::int64_t frames = 0;
  double wall_us = 0;
  double busy_us = 0;  ///< Time with at least one frame in flight.
};

/// The search for one better layout. It holds copies, so that it can run beside the pipeline.
struct Review {
  Layout current;
  double current_us;
  std::map<Layout, double>
      thresholds_us;  ///< Each layout that has run is tried again if `current_us` exceeds this.
  int in_flight;
  double elapsed_us;
  double budget_us;           ///< What is left of the time for learning.
  bool discards_stale_times;  ///< Stale timings are discarded first.

  /// A layout that is worth a trial, if any. `dry_run` runs one in the background, which corrects the
  /// planner's costs, and returns whether it could. The result is the layout of the last dry run.
  [[nodiscard]] std::optional<Layout> choose(const Planner& planner,
                                             const std::function<bool(const Layout&)>& dry_run) const;

  [[nodiscard]] std::optional<Layout> propose(const Planner& planner) const;

  /// Whether a dry run fits the budget, plus the time that the layout would certainly have saved by now.
  [[nodiscard]] bool can_afford(const Planner& planner, const Layout& layout) const;

  /// Measured if it has run, else forecast, and with the margin that it must gain.
  [[nodiscard]] double expected_us(const Planner& planner, const Layout& layout) const;
};

class Learner {
 public:
  explicit Learner(Layout start) : kept_(std::move(start)) {}

  enum class Advice {
    none,
    review,  ///< Call `begin_review`, and later `end_review`.
    keep,    ///< The layout on trial has won.
    revert,  ///< It has lost.
  };

  /// Before each frame. `in_flight` counts that frame.
  Advice advise(double now_us, FrameCounters counters, int in_flight);

  Review begin_review(double now_us, FrameCounters counters);
  /// If there is a proposal, its trial begins at `counters`.
  void end_review(double now_us, std::optional<Layout> proposal, FrameCounters counters);

  /// Marks a layout as one that cannot be set up.
  void rule_out(const Layout& layout);

  /// Call after a review or a change of layout, since the next few frames are not typical.
  void restart_measuring(FrameCounters counters);

  [[nodiscard]] int in_flight() const { return in_flight_; }

 private:
  struct FrameTime {
    double busy_us;
    double wall_us;
  };
  struct LayoutRecord {
    double busy_us = 0;  ///< 0 once it is discarded.
    int losses = 0;
    double best_us = 0;  ///< While it was kept; 0 if it never was.
  };

  void measure(FrameCounters counters, int in_flight);
  [[nodiscard]] FrameTime frame_time() const;
  Advice judge_trial(double now_us, FrameCounters counters);
  [[nodiscard]] double margin_for(const Layout& layout) const;

  Layout kept_;
  std::optional<Layout> on_trial_;
  std::map<Layout, LayoutRecord> records_;
  std::optional<FrameCounters> review_start_;

  FrameCounters measuring_start_;
  std::optional<FrameCounters> window_start_;
  std::vector<FrameTime> windows_;  ///< The latest few.
  int window_in_flight_ = 1;
  int in_flight_ = 1;
  FrameTime to_beat_{};
  double last_reviewed_us_ = 0;  ///< The frame time of the kept layout at its last review.

  std::optional<double> start_us_;
  double trial_start_us_ = 0;
  double spent_us_ = 0;
  double next_review_us_ = 0;
  double next_discard_us_ = 1e6;
};

}  // namespace marey::detail
