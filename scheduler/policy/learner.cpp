#include "scheduler/policy/learner.hpp"

#include <limits>

namespace marey::detail {
namespace {

constexpr double min_gain = 0.04;
constexpr int max_rehearsals = 3;

/// Of the run's time, what reviews and lost trials may take, beyond a start.
constexpr double learning_share = 0.015;
constexpr double first_allowance_us = 3000;

// A pace is the median of three windows, each longer than the bursts in which frames end.
constexpr int settling_frames = 6;
constexpr int window_frames = 12;
constexpr double window_us = 4000;
constexpr std::size_t window_count = 3;

// Slow frames are steadier, and too dear to count so many of.
constexpr double long_us = 100e3;
constexpr int slow_settling_frames = 2;
constexpr int slow_window_frames = 4;

}  // namespace

double Review::expected_us(const Planner& planner, const Layout& layout) const {
  if (const auto bar = bars_us.find(layout); bar != bars_us.end()) return bar->second;
  // A forecast misses the same things in layouts that are alike, but next to nothing on the host alone.
  const double forecast_us = planner.frame_us(layout);
  const double scaled_us = forecast_us * current_us / planner.frame_us(current);
  return (1 + min_gain) * (uses_a_device(layout) ? scaled_us : std::min(scaled_us, forecast_us));
}

bool Review::can_afford(const Planner& planner, const Layout& layout) const {
  const auto bar = bars_us.find(layout);
  const double at_worst = bar != bars_us.end() ? bar->second / current_us
                                               : planner.wary_frame_us(layout) / planner.frame_us(current);
  const double sure_gain = std::max(1 - 1.25 * at_worst, 0.0);
  return planner.rehearsal_us(layout) <= allowance_us + sure_gain * elapsed_us;
}

std::optional<Layout> Review::nominate(const Planner& planner) const {
  const auto best_of = [&](const std::vector<Layout>& layouts) {
    std::optional<Layout> best;
    double best_us = current_us;
    for (const Layout& layout : layouts) {
      if (const double us = expected_us(planner, layout);
          layout != current && us < best_us && can_afford(planner, layout))
        best = layout, best_us = us;
    }
    return best;
  };

  // The plain layouts come first: their forecasts are the surest, and they are what `auto` must not lose to.
  std::vector<Layout> plain;
  for (const Assignment& lane : planner.one_site_each(current.front())) plain.push_back({lane});
  if (auto best = best_of(plain)) return best;
  std::vector<Layout> others = planner.candidates(current);
  for (const auto& [layout, bar_us] : bars_us) others.push_back(layout);
  if (auto best = best_of(others)) return best;

  // A guess can be far out, so each site gets measured once there is time to spare.
  for (const Layout& layout : plain) {
    if (layout != current && !bars_us.contains(layout) && planner.rests_on_guesses(layout.front()) &&
        planner.frame_us(layout) < long_us && can_afford(planner, layout)) {
      return layout;
    }
  }
  return std::nullopt;
}

std::optional<Layout> Review::choose(const Planner& planner,
                                     const std::function<bool(const Layout&)>& rehearse) const {
  Review rest = *this;
  for (int attempt = 0; attempt < max_rehearsals; ++attempt) {
    auto nominee = rest.nominate(planner);
    if (!nominee) break;
    rest.allowance_us -= planner.rehearsal_us(*nominee);
    if (!rehearse(*nominee)) break;
    if (expected_us(planner, *nominee) < current_us) return nominee;
  }
  return std::nullopt;
}

void Learner::restart_gauge(Odometer odometer) {
  gauge_start_ = odometer;
  window_start_.reset();
  windows_.clear();
}

void Learner::gauge(Odometer odometer, int in_flight) {
  const bool has_waited_long = odometer.busy_us - gauge_start_.busy_us > long_us;
  if (odometer.frames < gauge_start_.frames + (has_waited_long ? slow_settling_frames : settling_frames))
    return;
  if (!window_start_) window_start_ = odometer;
  window_in_flight_ = std::max(window_in_flight_, in_flight);
  const auto frames = static_cast<double>(odometer.frames - window_start_->frames);
  const double busy_us = odometer.busy_us - window_start_->busy_us;
  // An older run can afford a closer look.
  const double min_us = std::clamp((odometer.wall_us - *start_us_) / 100, window_us, long_us / 2);
  if (frames < (busy_us > long_us ? slow_window_frames : window_frames) || busy_us < min_us) return;
  if (windows_.size() == window_count) windows_.erase(windows_.begin());
  windows_.push_back({busy_us / frames, (odometer.wall_us - window_start_->wall_us) / frames});
  in_flight_ = std::exchange(window_in_flight_, 1);
  window_start_ = odometer;
}

Learner::Pace Learner::pace() const {
  const auto median = [&](double Pace::*time) {
    std::vector<Pace> sorted = windows_;
    std::ranges::sort(sorted, {}, time);
    return sorted[(sorted.size() - 1) / 2].*time;
  };
  return {median(&Pace::busy_us), median(&Pace::wall_us)};
}

/// Each loss raises what a layout must gain, so two that are alike stop taking turns.
double Learner::margin_for(const Layout& layout) const {
  const auto past = past_.find(layout);
  return 1 + min_gain * (past == past_.end() ? 1 : 1 << std::min(past->second.losses, 4));
}

Learner::Advice Learner::advise(double now_us, Odometer odometer, int in_flight) {
  if (!start_us_) start_us_ = now_us;
  gauge(odometer, in_flight);
  if (on_trial_) return judge_trial(now_us, odometer);
  if (!review_start_ && reviewed_us_ > 0 && windows_.size() == window_count &&
      pace().busy_us > 3 * reviewed_us_) {
    // Something has changed, such as another program taking the device. What was learnt no longer holds.
    past_.clear();
    reviewed_us_ = spent_us_ = next_review_us_ = 0;
  }
  const double elapsed_us = now_us - *start_us_;
  const bool is_due = !windows_.empty() && elapsed_us >= next_review_us_;
  return is_due && !review_start_ ? Advice::review : Advice::carry_on;
}

Learner::Advice Learner::judge_trial(double now_us, Odometer odometer) {
  const auto frames = static_cast<double>(odometer.frames - gauge_start_.frames);
  const double busy_us = odometer.busy_us - gauge_start_.busy_us;
  const bool is_hopeless = frames >= 3 && busy_us > window_us + 2 * (frames + in_flight_) * to_beat_.busy_us;
  const bool is_behind = !windows_.empty() && pace().busy_us > 1.15 * to_beat_.busy_us;
  if (!is_hopeless && !is_behind && windows_.size() < window_count) return Advice::carry_on;

  // A layout that takes cores from the caller's decoding can be busy for less, and still end later.
  const Pace found = windows_.empty() ? Pace{busy_us / frames, busy_us / frames} : pace();
  const bool wins = found.busy_us * margin_for(*on_trial_) < to_beat_.busy_us &&
                    found.wall_us < to_beat_.wall_us * (1 + min_gain);
  if (wins) {
    std::swap(kept_, *on_trial_);
    reviewed_us_ = found.busy_us;
    spent_us_ = 0;  // What it saves pays for the search.
  } else {
    spent_us_ +=
        std::max(now_us - trial_start_us_ - frames * to_beat_.wall_us, 0.0) + in_flight_ * found.busy_us;
    restart_gauge(odometer);
  }
  Past& loser = past_[*std::exchange(on_trial_, std::nullopt)];
  loser = {std::max(found.busy_us, to_beat_.busy_us), loser.losses + 1, loser.best_us};
  return wins ? Advice::keep : Advice::go_back;
}

Review Learner::begin_review(double now_us, Odometer odometer) {
  review_start_ = odometer;
  const double elapsed_us = now_us - *start_us_;
  const bool starts_afresh = elapsed_us >= next_fresh_start_us_;
  if (starts_afresh) {
    next_fresh_start_us_ = 3 * elapsed_us;
    // A layout may have lost in a bad moment, so one that has been faster than today's gets another turn.
    for (auto& [layout, past] : past_)
      past.busy_us = past.best_us * margin_for(layout) < pace().busy_us ? past.best_us : 0;
  }
  // A review disturbs the frames beside it, so the pace to beat is that before it.
  to_beat_ = pace();
  reviewed_us_ = to_beat_.busy_us;
  double& best_us = past_[kept_].best_us;
  best_us = best_us > 0 ? std::min(best_us, reviewed_us_) : reviewed_us_;
  Review review{kept_,        to_beat_.busy_us, {},
                in_flight_,   elapsed_us,       first_allowance_us + learning_share * elapsed_us - spent_us_,
                starts_afresh};
  for (const auto& [layout, past] : past_) {
    if (past.busy_us > 0 && layout != kept_) review.bars_us[layout] = past.busy_us * margin_for(layout);
  }
  return review;
}

void Learner::end_review(double now_us, std::optional<Layout> nominee, Odometer odometer) {
  const Odometer start = *std::exchange(review_start_, std::nullopt);
  const auto frames = static_cast<double>(odometer.frames - start.frames);
  spent_us_ += std::max(odometer.busy_us - start.busy_us - frames * to_beat_.busy_us, 0.0);
  const double elapsed_us = now_us - *start_us_;
  next_review_us_ = nominee ? elapsed_us : elapsed_us + std::min(elapsed_us / 2, 2e6);
  on_trial_ = std::move(nominee);
  trial_start_us_ = now_us;
  restart_gauge(odometer);
}

void Learner::rule_out(const Layout& layout) {
  Past& past = past_[layout];
  past = {std::numeric_limits<double>::infinity(), past.losses + 1};
}

}  // namespace marey::detail
