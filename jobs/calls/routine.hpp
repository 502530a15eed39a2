// A job with one graph, for callers that take its results in memory.
#pragma once

#include "jobs/calls/tensors.hpp"
#include "jobs/job_run.hpp"

namespace marey {

using NamedTensors = std::map<std::string, Tensor>;

struct Routine {
  Graph graph{};
  std::vector<ValueId> outputs{};
  Reading reading = Reading::grey;  ///< In grey, each source is an input of the graph.
  bool has_one_frame = false;       ///< Of a file, only one is wanted.
  std::function<NamedTensors(const io::Frames&, const Pending&)> read{};
  std::function<void(Pipeline&)> before_first{};

  /// Set if a result takes two frames, and belongs to the earlier.
  std::function<void(Pipeline&)> after_first{};

  /// True if the job has made more room, so that a new routine must do the frame again.
  std::function<bool(const Pending&)> outgrows{};

  /// Sees each frame before it is submitted, and may give a graph with the same values to use from then on.
  std::function<std::optional<Graph>(const io::Frames&)> refit{};

  /// Set if the graph takes other inputs than `reading` says.
  std::function<Pending(Pipeline&, const io::Frames&)> submit{};
};

class RoutineJob : public Job {
 public:
  /// How many images a frame may have.
  [[nodiscard]] virtual Range image_counts() const { return {1, 2}; }
  virtual io::Sources open_for_routine(JobRun& run) = 0;
  virtual Routine routine(JobRun& run, const io::Sources& sources) = 0;

  void deliver(JobRun& run) final;
};

/// Keeps a routine's frames in flight.
class RoutineRunner {
 public:
  RoutineRunner(RoutineJob& job, JobRun& run, const io::Sources& sources);

  [[nodiscard]] const Routine& routine() const { return routine_; }
  void push(const io::Frames& frames);
  [[nodiscard]] bool is_due() const;
  std::optional<JobResult> pop();

 private:
  void build();
  Pending submit(const io::Frames& frames);

  RoutineJob& job_;
  JobRun& run_;
  const io::Sources& sources_;
  Routine routine_;
  Pipeline* pipeline_ = nullptr;
  std::optional<io::Frames> earlier_;
  std::deque<std::pair<io::Frames, Pending>> in_flight_;
};

/// Throws unless all sources have the first one's size.
void require_one_size(const io::Sources& sources, const std::string& why = "");

}  // namespace marey
