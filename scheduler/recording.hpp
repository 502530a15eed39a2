// Consecutive frames of a pipeline, kept so that other engines can be timed on the same work.
#pragma once

#include <atomic>

#include "marey/engine.hpp"

namespace marey::detail {

struct Recording {
  /// A pipeline of the recorded graph, in the recorded state.
  struct Replay {
    /// Plays the frames forwards and backwards in turn, which gives an endless clip with no jump.
    Pending submit(std::int64_t step);
    Pipeline pipeline;
    std::vector<std::vector<Block>> frames;
  };

  /// Records the first run of frames during which the caller does not set the state, up to a memory limit.
  static std::shared_ptr<Recording> attach_to(Pipeline& pipeline);

  [[nodiscard]] Replay replay_on(const Engine& engine) const;
  [[nodiscard]] int frame_count() const { return static_cast<int>(frames_.size()); }
  /// All frames so far, also those that are not kept. Any thread may ask.
  [[nodiscard]] std::int64_t submitted() const { return submitted_; }

  /// A replayed frame's outputs, concatenated.
  [[nodiscard]] std::string bytes_of(const Pending& result) const;

  // Called by the pipeline.
  [[nodiscard]] bool wants_start() const { return frames_.empty(); }
  void start_from(States states) { start_ = std::move(states); }
  void add(const std::vector<Block>& inputs);
  void note_state_change();

 private:
  GraphNodes graph_;
  std::vector<ValueId> outputs_;
  std::vector<std::size_t> input_bytes_;
  std::size_t max_frames_ = 0;
  std::atomic<std::int64_t> submitted_ = 0;
  States start_;
  std::vector<std::vector<Block>> frames_;
};

}  // namespace marey::detail
