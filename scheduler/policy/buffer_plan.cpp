#include "scheduler/policy/buffer_plan.hpp"

#include <numeric>

namespace marey::detail {
namespace {

class Lifetimes {
 public:
  explicit Lifetimes(const Schedule& schedule) : steps_(schedule.steps), ancestors_(steps_.size()) {}

  bool overlap(const BufferRequest& a, const BufferRequest& b) {
    if (const int first = a.uses.front().step, second = b.uses.front().step; !a.is_ring && first != second)
      return steps_[first].queue != steps_[second].queue;
    return !ends_before(a, b) && !ends_before(b, a);
  }

 private:
  bool ends_before(const BufferRequest& a, const BufferRequest& b) {
    for (const BufferRequest::Use early : a.uses) {
      for (const BufferRequest::Use late : b.uses) {
        const bool is_ordered =
            early.step == late.step ? early.call < late.call : ancestors_of(late.step)[early.step];
        if (!is_ordered) return false;
      }
    }
    return true;
  }

  /// By step: whether it always ends before `step` of the same frame begins.
  const std::vector<bool>& ancestors_of(int step) {
    std::vector<bool>& ancestors = ancestors_[step];
    if (!ancestors.empty()) return ancestors;
    ancestors.resize(steps_.size());
    for (const auto [needed, lag] : steps_[step].needs) {
      if (lag > 0) continue;
      const std::vector<bool>& earlier = ancestors_of(needed);
      std::transform(earlier.begin(), earlier.end(), ancestors.begin(), ancestors.begin(), std::logical_or{});
      ancestors[needed] = true;
    }
    return ancestors;
  }

  const std::vector<Step>& steps_;
  std::vector<std::vector<bool>> ancestors_;
};

}  // namespace

std::vector<std::vector<int>> share_buffers(const Schedule& schedule,
                                            const std::vector<BufferRequest>& requests) {
  // Greedy by size: each request joins the smallest buffer that is free for all of its lifetime.
  std::vector<int> by_size(requests.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater{}, [&](int index) { return requests[index].bytes; });

  Lifetimes lifetimes(schedule);
  std::vector<std::vector<int>> groups;
  for (const int index : by_size) {
    const auto conflicts = [&](int other) {
      return requests[other].is_ring != requests[index].is_ring ||
             lifetimes.overlap(requests[other], requests[index]);
    };
    const auto free = std::find_if(groups.rbegin(), groups.rend(),
                                   [&](const auto& group) { return std::ranges::none_of(group, conflicts); });
    (free == groups.rend() ? groups.emplace_back() : *free).push_back(index);
  }
  return groups;
}

}  // namespace marey::detail
