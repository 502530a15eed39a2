#include "scheduler/policy/planner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <limits>
#include <set>

namespace marey::detail {

Planner::Planner(const Work& work, const Costs& costs, std::vector<Site> devices, int in_flight)
    : work_(work), costs_(costs), sites_(std::move(devices)), in_flight_(in_flight) {
  sites_.insert(sites_.begin(), host_site);
}

double Planner::frame_us(const Layout& layout) const {
  return forecast(work_, costs_, layout, in_flight_).frame_us;
}

double Planner::pessimistic_frame_us(const Layout& layout) const {
  return forecast(work_, costs_.pessimistic(), layout, in_flight_).frame_us;
}

double Planner::dry_run_us(const Layout& layout) const {
  // Drivers stop a device's queues while they allocate, pin and free. The rates are those of NVIDIA's.
  constexpr double device_set_up_us = 30e3, pinned_bytes_per_us = 1e3;
  constexpr int frames = 5;
  double us = frames * pessimistic_frame_us(layout) * (uses_a_device(layout) ? 1 : 0.1);
  for (const Assignment& lane : layout) {
    std::uint64_t sites = 0;
    const Schedule schedule(work_, lane);
    for (std::size_t value = 0; value < schedule.residences.size(); ++value) {
      const Residence& residence = schedule.residences[value];
      sites |= residence.sites;
      if (work_.graph.values[value].origin == Origin::task && residence.at(host_site) &&
          (residence.is_shared_with_caller || residence.on_a_device()))
        us += frames * static_cast<double>(work_.graph.values[value].bytes) / pinned_bytes_per_us;
    }
    us += device_set_up_us * std::popcount(sites >> 1);
  }
  return us;
}

/// Latency breaks ties, and leads the search across layouts that share one bottleneck.
double Planner::score(const Layout& layout) const {
  const Forecast expected = forecast(work_, costs_, layout, in_flight_);
  return expected.frame_us + 0.02 * expected.latency_us;
}

bool Planner::may_run(int task, Site site) const {
  if (site == host_site)
    return work_.graph.tasks[task].on_host && work_.fixed_place(task).value_or(Place::host) == Place::host;
  return work_.graph.tasks[task].on_device &&
         work_.fixed_place(task).value_or(Place::device) == Place::device;
}

Assignment Planner::moved(Assignment assignment, const std::vector<int>& tasks, Site site) const {
  for (const int task : tasks) {
    if (may_run(task, site)) assignment[task] = whole_at(work_.graph.tasks[task], site);
  }
  return assignment;
}

/// Divides each task in proportion to the sites' speeds, rounded to sixteenths so that noise gives no new
/// layout.
Assignment Planner::split(Assignment assignment, const std::vector<int>& tasks, double host_bias) const {
  for (const int task : tasks) {
    if (!work_.can_split(task) || work_.fixed_place(task)) continue;
    std::vector<std::pair<Site, double>> shares;
    double total = 0;
    for (const Site site : sites_) {
      if (!may_run(task, site)) continue;
      shares.emplace_back(site,
                          (site == host_site ? host_bias : 1) / std::max(costs_.task_us(task, site), 1.0));
      total += shares.back().second;
    }
    for (auto& [site, share] : shares) share = std::round(16 * share / total);
    assignment[task] = divided(work_.graph.tasks[task], shares);
  }
  return assignment;
}

/// Takes the tasks in order, and gives each to the site where it would end first, given what that site has
/// to do already and where the task's inputs lie.
Assignment Planner::by_earliest_finish(Assignment assignment) const {
  const auto& graph = work_.graph;
  std::map<Site, double> free_us;
  std::vector<double> finish_us(graph.tasks.size());
  const auto moving_us = [&](Activity direction, Site site, int value) {
    if (site == host_site) return 0.0;
    return costs_.sites()[site].crossing_us + costs_.transfer_us(direction, site, graph.values[value].bytes);
  };
  const auto resource = [&](Site site) { return costs_.sites()[site].uses_host_cores ? host_site : site; };

  for (const int task : work_.tasks) {
    const auto finish_at = [&](Site site) {
      double start_us = free_us[resource(site)];
      for (const int input : graph.tasks[task].inputs()) {
        const Origin origin = graph.values[input].origin;
        if (origin != Origin::task && origin != Origin::input) continue;
        const int writer = work_.writer_of(input);
        const Site from = writer < 0 ? host_site : assignment[writer].front().site;
        const double way_us = from == site ? 0
                                           : moving_us(Activity::download, from, input) +
                                                 moving_us(Activity::upload, site, input);
        start_us = std::max(start_us, (writer < 0 ? 0 : finish_us[writer]) + way_us);
      }
      return start_us + std::max(costs_.task_us(task, site), costs_.launching_us(task, site));
    };
    Site best = assignment[task].front().site;
    for (const Site site : sites_) {
      if (may_run(task, site) && finish_at(site) < finish_at(best)) best = site;
    }
    if (may_run(task, best)) assignment[task] = whole_at(graph.tasks[task], best);
    finish_us[task] = finish_at(best);
    free_us[resource(best)] = finish_us[task];
  }
  return assignment;
}

/// Moving one task adds transfers on both of its sides, so each also moves with all before or all after it.
/// In a large graph, the iterations of a loop move together.
std::vector<std::vector<int>> Planner::groups_to_move() const {
  constexpr std::size_t max_single_tasks = 32;
  std::map<std::pair<std::string, int>, std::set<int>> seeds;
  for (const int task : work_.tasks)
    seeds[{work_.graph.tasks[task].name, work_.tasks.size() <= max_single_tasks ? task : 0}].insert(task);

  const auto writers_of = [&](int task) {
    std::vector<int> writers;
    for (const int input : work_.graph.tasks[task].inputs()) {
      if (work_.graph.values[input].origin == Origin::task) writers.push_back(work_.writer_of(input));
    }
    return writers;
  };
  std::set<std::vector<int>> groups;
  for (const auto& [key, seed] : seeds) {
    std::set<int> after = seed, before = seed;
    for (const int task : work_.tasks) {
      if (std::ranges::any_of(writers_of(task), [&](int writer) { return after.contains(writer); }))
        after.insert(task);
    }
    for (auto task = work_.tasks.rbegin(); task != work_.tasks.rend(); ++task) {
      if (!before.contains(*task)) continue;
      for (const int writer : writers_of(*task)) before.insert(writer);
    }
    for (const std::set<int>& group : {seed, after, before}) groups.emplace(group.begin(), group.end());
  }
  return {groups.begin(), groups.end()};
}

Assignment Planner::improved(Assignment assignment, const std::vector<std::vector<int>>& groups) const {
  constexpr int max_moves = 4;
  double best_score = score({assignment});
  for (int move = 0; move < max_moves; ++move) {
    const Assignment before = assignment;
    // A move must gain 2%, to cover overheads that the forecast leaves out.
    best_score *= 0.98;
    const auto consider = [&](Assignment other) {
      if (other == before) return;
      if (const double found = score({other}); found < best_score) {
        best_score = found;
        assignment = std::move(other);
      }
    };
    for (const std::vector<int>& group : groups) {
      for (const Site site : sites_) consider(moved(before, group, site));
      for (const double host_bias : {0.0, 0.5, 1.0, 2.0}) consider(split(before, group, host_bias));
    }
    if (assignment == before) break;
  }
  return assignment;
}

Layout Planner::one_site_each(const Assignment& current) const {
  Layout lanes;
  for (const Site site : sites_)
    lanes.push_back(moved(moved(current, work_.tasks, host_site), work_.tasks, site));
  return lanes;
}

bool Planner::is_mostly_estimated(const Assignment& assignment) const {
  // Half is enough, since a task with nothing to launch is never timed.
  const auto is_estimated = [&](int task) {
    return !costs_.is_measured(task, assignment[task].front().site);
  };
  return 2 * std::ranges::count_if(work_.tasks, is_estimated) >= std::ssize(work_.tasks);
}

std::vector<Layout> Planner::candidates(const Layout& current) const {
  std::set<Layout> found;
  const Layout lanes = one_site_each(current.front());
  for (const Assignment& lane : lanes) found.insert({lane});
  found.insert({by_earliest_finish(current.front())});

  const auto groups = groups_to_move();
  const auto by_score = [&](const Layout& layout) { return score(layout); };
  const Layout obvious = *std::ranges::min_element(found, {}, by_score);
  found.insert({improved(obvious.front(), groups)});
  if (obvious != current) found.insert({improved(current.front(), groups)});

  if (!work_.carries_state && in_flight_ > 1) {
    found.insert(lanes);
    found.emplace(lanes.begin() + 1, lanes.end());
  }
  found.erase(current);
  found.erase(Layout());
  return {found.begin(), found.end()};
}

std::string Planner::explain(const Layout& layout, const std::vector<int>& tasks) const {
  std::vector<std::string> times;
  double other_us = std::numeric_limits<double>::infinity();
  Site other = host_site;
  for (const Site site : sites_) {
    if (!may_run(tasks.front(), site)) continue;
    double us = 0;
    for (const int task : tasks) us += costs_.task_us(task, site);
    times.push_back(fmt::format("{}{:.3f} ms on {}",
                                costs_.is_measured(tasks.front(), site) ? "" : "at best ", us / 1e3,
                                costs_.sites()[site].name));
    const Layout instead{moved(layout.front(), tasks, site)};
    if (instead != layout && frame_us(instead) < other_us) {
      other_us = frame_us(instead);
      other = site;
    }
  }
  const std::string costs = fmt::format("{}", fmt::join(times, ", "));
  if (std::isinf(other_us)) return costs;
  const double now_us = frame_us(layout);
  return fmt::format("{}; a frame is predicted to take {:.3f} ms, and {:.3f} with this wholly on {}{}", costs,
                     now_us / 1e3, other_us / 1e3, costs_.sites()[other].name,
                     other_us < now_us ? ", a gain that no trial has confirmed" : "");
}

}  // namespace marey::detail
