// The take of a job whose frames are each computed on their own, in more steps than one graph.
#pragma once

#include "jobs/job_session.hpp"

namespace marey {

struct StillRecipe {
  SessionInfo outline;
  std::function<FrameResult(std::int64_t frame)> compute;
  std::function<PipelineReport()> report = [] { return PipelineReport(); };
};

class StillTake final : public JobSession {
 public:
  explicit StillTake(std::function<StillRecipe(const LayerChoices&)> write_recipe)
      : write_recipe_(std::move(write_recipe)) {}

  SessionInfo build(const LayerChoices& choices) override {
    recipe_ = {};
    recipe_ = write_recipe_(choices);
    return recipe_.outline;
  }

  bool cue(const SeekPosition& cue) override {
    next_ = cue.frame;
    return true;
  }

  std::optional<Step> next(bool /*runs_ahead*/) override {
    if (next_ >= recipe_.outline.frames.end) return std::nullopt;
    const FrameResult still = recipe_.compute(next_);
    return Step{.frame = next_++, .show = [still] { return still; }};
  }

  [[nodiscard]] PipelineReport report() const override { return recipe_.report(); }

 private:
  std::function<StillRecipe(const LayerChoices&)> write_recipe_;
  StillRecipe recipe_;
  std::int64_t next_ = 0;
};

}  // namespace marey
