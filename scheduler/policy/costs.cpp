#include "scheduler/policy/costs.hpp"

#include <cmath>

namespace marey::detail {
namespace {

/// What a device takes to start any command, and a kernel that does nothing.
constexpr double min_command_us = 3;

/// A device needs thousands of items to reach its speed; a host thread, one.
double speed_at(const SiteTraits& traits, Site site, std::int64_t dop) {
  const double items_per_thread = site == host_site ? 1 : 64;
  return std::min(traits.speed, std::max(static_cast<double>(dop) / items_per_thread, 0.1));
}

}  // namespace

void History::add(double us) {
  latest_us_.at(count_++ % latest_us_.size()) = us;
  auto sorted = latest_us_;
  const std::size_t count = std::min(count_, sorted.size());
  // With an even count, take the lower median, since noise only adds time.
  auto* const middle = sorted.begin() + (count - 1) / 2;
  std::nth_element(sorted.begin(), middle, sorted.begin() + count);
  median_us_ = *middle;
  best_us_ = count_ == 1 ? us : std::min(best_us_, median_us_);
}

Costs::Costs(const Work& work, std::vector<SiteTraits> sites)
    : work_(&work),
      sites_(std::move(sites)),
      tasks_(work.graph.tasks.size() * sites_.size()),
      launches_(work.graph.tasks.size(), 1),
      launch_times_(sites_.size()) {}

void Costs::add_task(Step::Call call, double us) {
  seen_ratios_.clear();
  tasks_[call.task * sites_.size() + call.part.site].add(us /
                                                         share_of(work_->graph.tasks[call.task], call.part));
}

Costs Costs::pessimistic() const {
  Costs pessimistic = *this;
  pessimistic.optimism_ = 0.4;
  return pessimistic;
}

void Costs::add_transfer(const Step& transfer, double us) {
  transfers_[{transfer.activity, transfer.site}][transfer.bytes].add(us);
}

void Costs::discard_times_outside(const Layout& layout) {
  seen_ratios_.clear();
  for (const int task : work_->tasks) {
    for (Site site = 0; site < std::ssize(sites_); ++site) {
      const bool is_used = std::ranges::any_of(layout, [&](const Assignment& lane) {
        return std::ranges::count(lane[task], site, &Part::site) > 0;
      });
      if (!is_used) tasks_[task * sites_.size() + site] = {};
    }
  }
}

double Costs::overhead_us(int task, Site site) const {
  return site == host_site ? 1 : min_command_us * launches_[task];
}

/// Uses the best time, since one site slowing down does not mean that the others have.
double Costs::work_us(int task, Site site) const {
  return std::max(history(task, site).best_us() - overhead_us(task, site), 0.0);
}

double Costs::seen_ratio(Site site, Site other) const {
  const auto [entry, is_new] = seen_ratios_.try_emplace({site, other}, HUGE_VAL);
  if (!is_new) return entry->second;
  double us = 0, other_us = 0;
  for (const int task : work_->tasks) {
    if (is_measured(task, site) && is_measured(task, other)) {
      us += work_us(task, site);
      other_us += work_us(task, other);
    }
  }
  // Times that are mostly launch overhead do not predict those of other tasks.
  if (std::max(us, other_us) > 200 && other_us > 0) entry->second = us / other_us;
  return entry->second;
}

double Costs::task_us(int task, Site site) const {
  if (is_measured(task, site)) return history(task, site).median_us();
  const std::int64_t dop = work_->graph.tasks[task].dop;
  for (Site known = 0; known < std::ssize(sites_); ++known) {
    if (!is_measured(task, known)) continue;
    const double by_traits = speed_at(sites_[known], known, dop) / speed_at(sites_[site], site, dop);
    return overhead_us(task, site) +
           work_us(task, known) * std::min(by_traits, seen_ratio(site, known)) / optimism_;
  }
  return overhead_us(task, site);
}

double Costs::call_us(Step::Call call) const {
  return task_us(call.task, call.part.site) * share_of(work_->graph.tasks[call.task], call.part);
}

double Costs::transfer_us(Activity direction, Site site, std::size_t bytes) const {
  const auto size = static_cast<double>(bytes);
  const auto measured = transfers_.find({direction, site});
  if (measured == transfers_.end()) return min_command_us + size / sites_[site].bytes_per_us;

  // Interpolate from the next larger measured transfer. If there is none, extrapolate from the largest, at
  // its own rate only if it is large enough to show one.
  const auto larger = measured->second.lower_bound(bytes);
  if (larger != measured->second.end()) {
    const double us = larger->second.median_us(), min_us = std::min(us, min_command_us);
    return min_us + (us - min_us) * size / std::max(static_cast<double>(larger->first), 1.0);
  }
  const auto& [largest, times] = *measured->second.rbegin();
  const double bytes_per_us = largest >= 1 << 18
                                  ? static_cast<double>(largest) / std::max(times.median_us(), 1.0)
                                  : sites_[site].bytes_per_us;
  return times.median_us() + (size - static_cast<double>(largest)) / bytes_per_us;
}

double Costs::launching_us(int task, Site site) const {
  return launches_[task] *
         (launch_times_[site].empty() ? sites_[site].launch_us : launch_times_[site].median_us());
}

}  // namespace marey::detail
