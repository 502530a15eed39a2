#include "scheduler/policy/learner.hpp"

#include <limits>

namespace marey::detail {
namespace {

constexpr double min_gain = 0.04;
constexpr int max_dry_runs = 3;

/// Reviews and lost trials may take this share of the run's time, plus a fixed amount.
constexpr double learning_share = 0.015;
constexpr double first_budget_us = 3000;

// A frame time is the median of three windows. Frames end in bursts, so each window is longer than a burst.
constexpr int settling_frames = 6;
constexpr int window_frames = 12;
constexpr double window_us = 4000;
constexpr std::size_t window_count = 3;

// Slow frames vary less, so fewer of them are measured.
constexpr double long_us = 100e3;
constexpr int slow_settling_frames = 2;
constexpr int slow_window_frames = 4;

}  // namespace

double Review::expected_us(const Planner& planner, const Layout& layout) const {
  if (const auto threshold = thresholds_us.find(layout); threshold != thresholds_us.end())
    return threshold->second;
  // Scale the forecast by the current layout's error, which similar layouts share. A forecast for the host
  // alone has hardly any.
  const double forecast_us = planner.frame_us(layout);
  const double scaled_us = forecast_us * current_us / planner.frame_us(current);
  return (1 + min_gain) * (uses_a_device(layout) ? scaled_us : std::min(scaled_us, forecast_us));
}

bool Review::can_afford(const Planner& planner, const Layout& layout) const {
  const auto threshold = thresholds_us.find(layout);
  const double at_worst = threshold != thresholds_us.end()
                              ? threshold->second / current_us
                              : planner.pessimistic_frame_us(layout) / planner.frame_us(current);
  const double sure_gain = std::max(1 - 1.25 * at_worst, 0.0);
  return planner.dry_run_us(layout) <= budget_us + sure_gain * elapsed_us;
}

std::optional<Layout> Review::propose(const Planner& planner) const {
  const auto best_of = [&](const std::vector<Layout>& layouts) {
    std::optional<Layout> best;
    double best_us = current_us;
    for (const Layout& layout : layouts) {
      if (const double us = expected_us(planner, layout);
          layout != current && us < best_us && can_afford(planner, layout)) {
        best = layout;
        best_us = us;
      }
    }
    return best;
  };

  // Single-site layouts come first: their forecasts are the most reliable, and `auto` must be no slower than
  // they are.
  std::vector<Layout> plain;
  for (const Assignment& lane : planner.one_site_each(current.front())) plain.push_back({lane});
  if (auto best = best_of(plain)) return best;
  std::vector<Layout> others = planner.candidates(current);
  for (const auto& [layout, threshold_us] : thresholds_us) others.push_back(layout);
  if (auto best = best_of(others)) return best;

  // An estimate can be far off, so each site gets measured once there is time to spare.
  constexpr double short_run_us = 0.6e6;
  for (const Layout& layout : plain) {
    if (elapsed_us < short_run_us && planner.frame_us(layout) > 3 * current_us) continue;
    if (layout != current && !thresholds_us.contains(layout) && planner.is_mostly_estimated(layout.front()) &&
        planner.frame_us(layout) < long_us && can_afford(planner, layout)) {
      return layout;
    }
  }
  return std::nullopt;
}

std::optional<Layout> Review::choose(const Planner& planner,
                                     const std::function<bool(const Layout&)>& dry_run) const {
  Review rest = *this;
  for (int attempt = 0; attempt < max_dry_runs; ++attempt) {
    auto proposal = rest.propose(planner);
    if (!proposal) break;
    rest.budget_us -= planner.dry_run_us(*proposal);
    if (!dry_run(*proposal)) break;
    if (expected_us(planner, *proposal) < current_us) return proposal;
  }
  return std::nullopt;
}

void Learner::restart_measuring(FrameCounters counters) {
  measuring_start_ = counters;
  window_start_.reset();
  windows_.clear();
}

void Learner::measure(FrameCounters counters, int in_flight) {
  const bool has_waited_long = counters.busy_us - measuring_start_.busy_us > long_us;
  if (counters.frames < measuring_start_.frames + (has_waited_long ? slow_settling_frames : settling_frames))
    return;
  if (!window_start_) window_start_ = counters;
  window_in_flight_ = std::max(window_in_flight_, in_flight);
  const auto frames = static_cast<double>(counters.frames - window_start_->frames);
  const double busy_us = counters.busy_us - window_start_->busy_us;
  // Windows grow with the run's age, for more accuracy.
  const double min_us = std::clamp((counters.wall_us - *start_us_) / 100, window_us, long_us / 2);
  if (frames < (busy_us > long_us ? slow_window_frames : window_frames) || busy_us < min_us) return;
  if (windows_.size() == window_count) windows_.erase(windows_.begin());
  windows_.push_back({busy_us / frames, (counters.wall_us - window_start_->wall_us) / frames});
  in_flight_ = std::exchange(window_in_flight_, 1);
  window_start_ = counters;
}

Learner::FrameTime Learner::frame_time() const {
  const auto median = [&](double FrameTime::*time) {
    std::vector<FrameTime> sorted = windows_;
    std::ranges::sort(sorted, {}, time);
    return sorted[(sorted.size() - 1) / 2].*time;
  };
  return {median(&FrameTime::busy_us), median(&FrameTime::wall_us)};
}

/// Each loss raises what a layout must gain, so that two similar layouts stop alternating.
double Learner::margin_for(const Layout& layout) const {
  const auto record = records_.find(layout);
  return 1 + min_gain * (record == records_.end() ? 1 : 1 << std::min(record->second.losses, 4));
}

Learner::Advice Learner::advise(double now_us, FrameCounters counters, int in_flight) {
  if (!start_us_) start_us_ = now_us;
  measure(counters, in_flight);
  if (on_trial_) return judge_trial(now_us, counters);
  if (!review_start_ && last_reviewed_us_ > 0 && windows_.size() == window_count &&
      frame_time().busy_us > 3 * last_reviewed_us_) {
    // Something has changed, such as another program taking the device. What was learnt no longer holds.
    records_.clear();
    last_reviewed_us_ = spent_us_ = next_review_us_ = 0;
  }
  const double elapsed_us = now_us - *start_us_;
  const bool is_due = !windows_.empty() && elapsed_us >= next_review_us_;
  return is_due && !review_start_ ? Advice::review : Advice::none;
}

Learner::Advice Learner::judge_trial(double now_us, FrameCounters counters) {
  const auto frames = static_cast<double>(counters.frames - measuring_start_.frames);
  const double busy_us = counters.busy_us - measuring_start_.busy_us;
  const bool is_far_behind =
      frames >= 3 && busy_us > window_us + 2 * (frames + in_flight_) * to_beat_.busy_us;
  const bool is_behind = !windows_.empty() && frame_time().busy_us > 1.15 * to_beat_.busy_us;
  if (!is_far_behind && !is_behind && windows_.size() < window_count) return Advice::none;

  // Compare wall time too: a layout that takes cores from the caller's decoding can have less busy time and
  // still be slower.
  const FrameTime found = windows_.empty() ? FrameTime{busy_us / frames, busy_us / frames} : frame_time();
  const bool wins = found.busy_us * margin_for(*on_trial_) < to_beat_.busy_us &&
                    found.wall_us < to_beat_.wall_us * (1 + min_gain);
  if (wins) {
    std::swap(kept_, *on_trial_);
    last_reviewed_us_ = found.busy_us;
    spent_us_ = 0;  // A win resets the budget.
  } else {
    spent_us_ +=
        std::max(now_us - trial_start_us_ - frames * to_beat_.wall_us, 0.0) + in_flight_ * found.busy_us;
    restart_measuring(counters);
  }
  LayoutRecord& loser = records_[*std::exchange(on_trial_, std::nullopt)];
  loser = {std::max(found.busy_us, to_beat_.busy_us), loser.losses + 1, loser.best_us};
  return wins ? Advice::keep : Advice::revert;
}

Review Learner::begin_review(double now_us, FrameCounters counters) {
  review_start_ = counters;
  const double elapsed_us = now_us - *start_us_;
  const bool discards_stale_times = elapsed_us >= next_discard_us_;
  if (discards_stale_times) {
    next_discard_us_ = 3 * elapsed_us;
    // A stale timing is discarded after 1 s, then at 3 s, 9 s and so on. A layout that was once faster than
    // the current one keeps its best time, and so is tried again.
    for (auto& [layout, record] : records_)
      record.busy_us = record.best_us * margin_for(layout) < frame_time().busy_us ? record.best_us : 0;
  }
  // A review slows the running frames, so the time to beat is measured before it.
  to_beat_ = frame_time();
  last_reviewed_us_ = to_beat_.busy_us;
  double& best_us = records_[kept_].best_us;
  best_us = best_us > 0 ? std::min(best_us, last_reviewed_us_) : last_reviewed_us_;
  Review review{kept_,
                to_beat_.busy_us,
                {},
                in_flight_,
                elapsed_us,
                first_budget_us + learning_share * elapsed_us - spent_us_,
                discards_stale_times};
  for (const auto& [layout, record] : records_) {
    if (record.busy_us > 0 && layout != kept_)
      review.thresholds_us[layout] = record.busy_us * margin_for(layout);
  }
  return review;
}

void Learner::end_review(double now_us, std::optional<Layout> proposal, FrameCounters counters) {
  const FrameCounters start = *std::exchange(review_start_, std::nullopt);
  const auto frames = static_cast<double>(counters.frames - start.frames);
  const double busy_us = counters.busy_us - start.busy_us;
  spent_us_ += std::max(busy_us - frames * to_beat_.busy_us, 0.0);
  // Frames that were faster even during the review show that those before it had stalled, as for a kernel's
  // first check.
  if (frames >= window_frames && busy_us < frames * to_beat_.busy_us) {
    to_beat_ = {busy_us / frames, (counters.wall_us - start.wall_us) / frames};
    last_reviewed_us_ = to_beat_.busy_us;
  }
  const double elapsed_us = now_us - *start_us_;
  // A review halts the frames for a moment, so fewer are held while the budget is overdrawn.
  const bool is_overdrawn = spent_us_ > learning_share * elapsed_us;
  next_review_us_ = proposal ? elapsed_us : elapsed_us + std::min(elapsed_us * (is_overdrawn ? 3 : 0.5), 2e6);
  on_trial_ = std::move(proposal);
  trial_start_us_ = now_us;
  restart_measuring(counters);
}

void Learner::rule_out(const Layout& layout) {
  LayoutRecord& record = records_[layout];
  record = {std::numeric_limits<double>::infinity(), record.losses + 1};
}

}  // namespace marey::detail
