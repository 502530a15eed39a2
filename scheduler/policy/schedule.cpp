#include "scheduler/policy/schedule.hpp"

#include "scheduler/policy/stages.hpp"

namespace marey::detail {
namespace {

class StepBuilder {
 public:
  StepBuilder(const Work& work, const Assignment& assignment, const std::vector<int>& compute_queues,
              Schedule& schedule)
      : work_(work),
        graph_(work.graph),
        assignment_(assignment),
        compute_queues_(compute_queues),
        schedule_(schedule),
        steps_of_task_(graph_.tasks.size()) {}

  void build() {
    group_tasks();
    for (const int input : work_.inputs) reside(input, host_site).is_shared_with_caller = true;
    for (const int task : work_.tasks) {
      const Parts& parts = assignment_[task];
      for (std::size_t i = 0; i < parts.size(); ++i) {
        for (const int output : graph_.tasks[task].outputs())
          reside(output, parts[i].site).is_split = parts.size() > 1;
        for (const int input : graph_.tasks[task].inputs())
          read(input, task, parts[i].site, steps_of_task_[task][i]);
      }
    }
    for (const int output : work_.outputs) {
      schedule_.residences[output].is_shared_with_caller = true;
      providers(output, host_site, -1);
    }
    for (const int output : work_.device_outputs) {
      const int step = providers(output, callers_site, work_.writer_of(output)).front();
      schedule_.steps[step].device_outputs.push_back(output);
      schedule_.residences[output].leaves_its_step = true;
    }
    for (Step& step : schedule_.steps) {
      const bool is_last = std::ranges::count(step.feeds, 0, &Step::Link::lag) == 0;
      step.awaited = step.activity == Activity::download || (step.activity != Activity::host && is_last);
    }
  }

 private:
  Residence& reside(int value, Site site) {
    schedule_.residences[value].sites |= std::uint64_t{1} << site;
    return schedule_.residences[value];
  }

  [[nodiscard]] bool is_wholly_at(int task, Site site) const {
    return assignment_[task].size() == 1 && assignment_[task].front().site == site;
  }

  int add_step(Step step) {
    schedule_.steps.push_back(std::move(step));
    return static_cast<int>(schedule_.steps.size()) - 1;
  }

  /// A device's tasks form one step if they are of one stage, and their inputs have crossed between sites
  /// equally often.
  void group_tasks() {
    std::vector<int> crossings(graph_.tasks.size());
    std::map<std::tuple<Site, int, int>, int> device_steps;
    const std::vector<int> stages =
        pipeline_stages(work_, compute_queues_.empty() ? 1 : std::ranges::max(compute_queues_));
    for (const int task : work_.tasks) {
      for (const Part part : assignment_[task]) {
        int behind = 0;
        for (const int input : graph_.tasks[task].inputs()) {
          if (graph_.values[input].origin != Origin::task) continue;
          const int writer = graph_.values[input].source;
          behind = std::max(behind, crossings[writer] + (is_wholly_at(writer, part.site) ? 0 : 1));
        }
        crossings[task] = std::max(crossings[task], behind);

        const int queue = part.site < std::ssize(compute_queues_)
                              ? std::min(stages[task], compute_queues_[part.site] - 1)
                              : 0;
        const auto [entry, is_new] = device_steps.try_emplace({part.site, behind, queue});
        if (is_new || part.site == host_site) {
          entry->second = add_step({.activity = part.site == host_site ? Activity::host : Activity::compute,
                                    .site = part.site,
                                    .queue = queue});
        }
        schedule_.steps[entry->second].calls.push_back({task, part});
        steps_of_task_[task].push_back(entry->second);
      }
    }
  }

  void link(int from, int to, int lag) {
    auto& needs = schedule_.steps[to].needs;
    if (std::ranges::count(needs, Step::Link{from, lag}) > 0) return;
    needs.push_back({from, lag});
    schedule_.steps[from].feeds.push_back({to, lag});
  }

  int add_transfer(Step transfer, const std::vector<int>& after) {
    schedule_.residences[transfer.value].leaves_its_step = true;
    const int step = add_step(std::move(transfer));
    for (const int earlier : after) link(earlier, step, 0);
    return step;
  }

  /// Brings each part of a task's output to the host.
  std::vector<int> gather(int value, int writer) {
    const Split& split = graph_.tasks[writer].split;
    std::vector<int> steps = steps_of_task_[writer];
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const auto [site, pieces] = assignment_[writer][i];
      if (site == host_site) continue;
      const std::size_t first = pieces.begin == 0 ? 0 : split.first_byte(pieces.begin);
      const std::size_t end =
          pieces.end == split.pieces ? graph_.values[value].bytes : split.first_byte(pieces.end);
      steps[i] = add_transfer({Activity::download, site, {}, value, first, end - first, writer}, {steps[i]});
    }
    return steps;
  }

  /// The steps after which `value` lies at `site`. Devices pass values to each other through the host.
  const std::vector<int>& providers(int value, Site site, int reader) {
    reside(value, site);
    const auto [entry, is_new] = providers_.try_emplace({value, site});
    std::vector<int>& steps = entry->second;
    const ValueNode& node = graph_.values[value];
    if (!is_new || (node.origin != Origin::task && node.origin != Origin::input)) return steps;

    const int writer = work_.writer_of(value);
    if (writer >= 0 && is_wholly_at(writer, site)) {
      steps = steps_of_task_[writer];
    } else if (site != host_site) {
      steps = {add_transfer({Activity::upload, site, {}, value, 0, node.bytes, reader},
                            providers(value, host_site, reader))};
    } else if (writer >= 0) {
      steps = gather(value, writer);
    }
    return steps;
  }

  void read(int input, int task, Site site, int step) {
    const auto [value, lag] = work_.source_of(input);
    Residence& residence = schedule_.residences[value];
    ++residence.reads;
    if (site == host_site) residence.host_reader = task;
    residence.is_carried |= lag > 0;
    for (const int from : providers(value, site, task)) {
      if (from == step && lag == 0) continue;
      link(from, step, lag);
      residence.leaves_its_step = true;
    }
  }

  const Work& work_;
  const GraphNodes& graph_;
  const Assignment& assignment_;
  const std::vector<int>& compute_queues_;
  Schedule& schedule_;
  std::vector<std::vector<int>> steps_of_task_;  ///< One for each part.
  std::map<std::pair<int, Site>, std::vector<int>> providers_;
};

}  // namespace

Schedule::Schedule(const Work& work, const Assignment& assignment, const std::vector<int>& compute_queues)
    : residences(work.graph.values.size()) {
  StepBuilder(work, assignment, compute_queues, *this).build();
}

}  // namespace marey::detail
