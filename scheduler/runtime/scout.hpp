#pragma once

#include "scheduler/policy/learner.hpp"
#include "scheduler/runtime/deployment.hpp"

namespace marey::detail {

/// Carries out a review beside the running pipeline. It sets each nominee up and rehearses it on copies of
/// recent frames, which replaces guesses with measurements and delays no real frame if they were wrong.
struct Scout {
  struct Finding {
    std::shared_ptr<Deployment> promising;  ///< Set up and warm, if any.
    std::optional<Layout> unfit;            ///< It could not be set up or run.
  };

  [[nodiscard]] Finding search(const std::stop_token& stop) const;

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
