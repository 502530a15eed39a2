#include "scheduler/policy/stages.hpp"

#include <limits>
#include <set>

namespace marey::detail {
namespace {

/// Tasks that depend on each other through state, or one that is in no such loop.
struct TaskCluster {
  std::vector<int> tasks;
  bool is_loop = false;
};

/// Tarjan's strongly connected components. Each comes after those that it reads from.
class ClusterFinder {
 public:
  explicit ClusterFinder(const Work& work) : work_(work), depth_(work.graph.tasks.size(), unseen) {
    for (const int task : work.tasks) visit(task);
  }

  std::vector<TaskCluster> clusters;

 private:
  static constexpr int unseen = -1, done = std::numeric_limits<int>::max();

  /// Returns the lowest place on the stack that the task reads from.
  int visit(int task) {
    if (depth_[task] != unseen) return depth_[task];
    const int own = depth_[task] = static_cast<int>(stack_.size());
    stack_.push_back(task);
    int lowest = done;
    for (const int input : work_.graph.tasks[task].inputs()) {
      if (const int writer = work_.writer_of(input); writer >= 0) lowest = std::min(lowest, visit(writer));
    }
    if (lowest < own) return lowest;
    clusters.push_back({{stack_.begin() + own, stack_.end()}, lowest == own});
    for (const int member : clusters.back().tasks) depth_[member] = done;
    stack_.resize(own);
    return done;
  }

  const Work& work_;
  std::vector<int> depth_, stack_;
};

/// Of the values that would need a buffer for each frame in flight, and have only one now.
std::size_t bytes_between(const Work& work, const std::vector<int>& stages) {
  std::set<int> crossing;
  for (const int task : work.tasks) {
    for (const int input : work.graph.tasks[task].inputs()) {
      if (const int writer = work.writer_of(input); writer >= 0 && stages[writer] != stages[task])
        crossing.insert(work.source_of(input).value);
    }
  }
  for (const int state : work.states) crossing.erase(work.source_of(state).value);
  std::size_t bytes = 0;
  for (const int value : crossing) bytes += work.graph.values[value].bytes;
  return bytes;
}

}  // namespace

std::vector<int> pipeline_stages(const Work& work, int max_stages) {
  // A change of queue delays a frame by some 30 us. And large frames fill a device by themselves.
  constexpr int min_tasks = 4;
  constexpr std::size_t max_bytes_between = 32 << 20;
  std::vector<int> stages(work.graph.tasks.size());
  if (max_stages <= 1 || !work.carries_state) return stages;

  // A stage ends after a loop, or before its first.
  int stage = 0, tasks = 0, left = static_cast<int>(work.tasks.size());
  bool has_loop = false, follows_loop = false;
  for (const TaskCluster& cluster : ClusterFinder(work).clusters) {
    const bool is_border = follows_loop || (cluster.is_loop && !has_loop);
    if (is_border && tasks >= min_tasks && left >= min_tasks && stage + 1 < max_stages) {
      ++stage;
      tasks = 0;
      has_loop = false;
    }
    for (const int task : cluster.tasks) stages[task] = stage;
    tasks += static_cast<int>(cluster.tasks.size());
    left -= static_cast<int>(cluster.tasks.size());
    follows_loop = cluster.is_loop && tasks > 1;
    has_loop = has_loop || follows_loop;
  }
  if (bytes_between(work, stages) > max_bytes_between) std::ranges::fill(stages, 0);
  return stages;
}

}  // namespace marey::detail
