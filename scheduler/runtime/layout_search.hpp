#pragma once

#include "scheduler/policy/learner.hpp"
#include "scheduler/runtime/deployment.hpp"

namespace marey::detail {

/// Carries out a review in the background. It sets each proposed layout up and gives it a dry run on copies
/// of recent frames. That replaces estimates with measurements, and no real frame waits for it.
struct LayoutSearch {
  struct Result {
    std::shared_ptr<Deployment> candidate;  ///< Set up and warm, if any.
    std::optional<Layout> failed;           ///< It could not be set up or run.
    std::optional<UnfitTask> wrong_task;    ///< Why, if a device computes one of its tasks wrongly.
  };

  [[nodiscard]] Result run(const std::stop_token& stop) const;

  Machine& machine;
  const Work& work;
  Timings& timings;
  Executor::Listener& listener;
  std::vector<Site> devices;
  Review review;
  States states;
  std::vector<std::vector<Block>> frames;
};

}  // namespace marey::detail
