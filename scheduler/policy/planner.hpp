// Placement by cost: the layout with the earliest predicted finish.
#pragma once

#include "scheduler/policy/forecast.hpp"

namespace marey::detail {

class Planner {
 public:
  /// `in_flight` is how many frames the caller keeps in the pipeline.
  Planner(const Work& work, const Costs& costs, std::vector<Site> devices, int in_flight);

  [[nodiscard]] double frame_us(const Layout& layout) const;

  /// The same with pessimistic estimates.
  [[nodiscard]] double pessimistic_frame_us(const Layout& layout) const;

  /// The time that running frames may lose to the layout's set-up, dry run and removal.
  [[nodiscard]] double dry_run_us(const Layout& layout) const;

  /// The best few that a search from `current` and from the obvious layouts finds.
  [[nodiscard]] std::vector<Layout> candidates(const Layout& current) const;

  /// For each site, the assignment that puts as many tasks there as possible.
  [[nodiscard]] Layout one_site_each(const Assignment& current) const;

  [[nodiscard]] bool is_mostly_estimated(const Assignment& assignment) const;

  /// The report's reason for tasks that share a placement: their times, and the predicted effect of moving
  /// them.
  [[nodiscard]] std::string explain(const Layout& layout, const std::vector<int>& tasks) const;

 private:
  [[nodiscard]] bool may_run(int task, Site site) const;
  [[nodiscard]] double score(const Layout& layout) const;
  [[nodiscard]] Assignment moved(Assignment assignment, const std::vector<int>& tasks, Site site) const;
  [[nodiscard]] Assignment split(Assignment assignment, const std::vector<int>& tasks,
                                 double host_bias) const;
  [[nodiscard]] Assignment by_earliest_finish(Assignment assignment) const;
  [[nodiscard]] std::vector<std::vector<int>> groups_to_move() const;
  [[nodiscard]] Assignment improved(Assignment assignment, const std::vector<std::vector<int>>& groups) const;

  const Work& work_;
  const Costs& costs_;
  std::vector<Site> sites_;  ///< The host, then the devices.
  int in_flight_;
};

}  // namespace marey::detail
