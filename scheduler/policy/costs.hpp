// What tasks and transfers cost at each site: measured where they have run, and estimated elsewhere.
#pragma once

#include <array>

#include "scheduler/policy/schedule.hpp"

namespace marey::detail {

/// The median of the latest few times, so that an outlier or two change nothing and a lasting change does.
class History {
 public:
  void add(double us);
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] double median_us() const { return median_us_; }
  /// The lowest median so far.
  [[nodiscard]] double best_us() const { return best_us_; }

 private:
  std::array<double, 5> latest_us_{};
  std::size_t count_ = 0;
  double median_us_ = 0;
  double best_us_ = 0;
};

/// Whether a frame's device tasks are timed one by one, which triples the cost of their launches.
inline bool is_sampled(std::int64_t frame, double us_since_last) {
  return frame < 5 || (frame % 32 == 0 && frame <= 160) || us_since_last > 100e3;
}

/// For a trace, further frames are timed: one in every so much time with frames in flight. That keeps the
/// cost of timing to a small share.
inline double us_between_traced_frames(std::size_t launches, bool uses_host_cores) {
  constexpr double share = 0.03;
  const double us_to_time_a_launch = uses_host_cores ? 0.5 : 10;
  return us_to_time_a_launch * static_cast<double>(launches) / share;
}

/// What is assumed of a site before anything has run there.
struct SiteTraits {
  std::string name;
  double speed = 1;  ///< On wide tasks, in host threads.
  bool uses_host_cores = false;
  double launch_us = 0;
  double crossing_us = 0;
  double bytes_per_us = 1;
  int compute_queues = 1;
};

/// For `Schedule`.
inline std::vector<int> compute_queues_of(const std::vector<SiteTraits>& sites) {
  std::vector<int> counts(sites.size());
  std::ranges::transform(sites, counts.begin(), &SiteTraits::compute_queues);
  return counts;
}

class Costs {
 public:
  Costs(const Work& work, std::vector<SiteTraits> sites);

  [[nodiscard]] const std::vector<SiteTraits>& sites() const { return sites_; }

  void add_task(Step::Call call, double us);
  void add_transfer(const Step& transfer, double us);
  /// The host's time to enqueue one launch.
  void add_launch(Site site, double us) { launch_times_[site].add(us); }
  void set_launches(int task, int launches) { launches_[task] = launches; }

  /// Discards each task's times at the sites where `layout` does not run it, since they have become stale.
  void discard_times_outside(const Layout& layout);

  /// A copy whose estimates for unmeasured sites are pessimistic.
  [[nodiscard]] Costs pessimistic() const;

  [[nodiscard]] bool is_measured(int task, Site site) const { return !history(task, site).empty(); }

  /// For the whole task. Estimates are optimistic, so that a site which may be better gets measured.
  [[nodiscard]] double task_us(int task, Site site) const;
  [[nodiscard]] double call_us(Step::Call call) const;
  [[nodiscard]] double transfer_us(Activity direction, Site site, std::size_t bytes) const;
  [[nodiscard]] double launching_us(int task, Site site) const;

 private:
  [[nodiscard]] const History& history(int task, Site site) const {
    return tasks_[task * sites_.size() + site];
  }

  [[nodiscard]] double overhead_us(int task, Site site) const;
  [[nodiscard]] double work_us(int task, Site site) const;
  /// The time at `site` over that at `other`, of the tasks that have run at both; infinite if that is
  /// unknown.
  [[nodiscard]] double seen_ratio(Site site, Site other) const;

  const Work* work_;
  double optimism_ = 2;  ///< Estimated times at an unmeasured site are divided by this.
  mutable std::map<std::pair<Site, Site>, double> seen_ratios_;
  std::vector<SiteTraits> sites_;
  std::vector<History> tasks_;
  std::vector<int> launches_;
  std::vector<History> launch_times_;
  std::map<std::pair<Activity, Site>, std::map<std::size_t, History>> transfers_;
};

}  // namespace marey::detail
