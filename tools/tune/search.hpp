// The tuner's search. A candidate counts only if the recorded frames give the very bytes that they did
// before.
#pragma once

#include <set>

#include "jobs/job_run.hpp"
#include "scheduler/recording.hpp"

namespace marey {

class TuningSearch {
 public:
  /// `device` names one device, and `start` is what a run without a candidate uses.
  TuningSearch(EngineOptions device, Tuning start, JobListener& listener);

  /// Times a launch, a crossing and the bus, for `auto`'s first guesses.
  void measure_costs();

  /// By the time of whole frames.
  void choose_route(const detail::Recording& recording);

  /// Each knob that the recording has and no earlier one had, by the time of the tasks that turn it.
  void choose_knobs(const detail::Recording& recording);

  [[nodiscard]] const Tuning& best() const { return best_; }

 private:
  using Measure = std::function<double(const Tuning&)>;
  struct Candidate {
    std::string name;
    Tuning tuning;
  };

  [[nodiscard]] Engine engine_for(const Tuning& tuning, std::shared_ptr<Observer> observer = nullptr) const;
  [[nodiscard]] std::string result_of(const detail::Recording& recording, const Tuning& tuning) const;
  [[nodiscard]] std::string reference_of(const detail::Recording& recording) const;
  [[nodiscard]] double task_us(const detail::Recording& recording, const Tuning& tuning,
                               const std::set<std::string>& tasks) const;

  /// The first candidate stays unless another is right, and faster in each of two timings.
  void choose(const std::string& what, const std::vector<Candidate>& candidates,
              const detail::Recording& recording, const std::string& reference, const Measure& measure);

  EngineOptions options_;
  Engine keeps_device_open_;
  Tuning best_;
  JobListener& listener_;
  std::set<std::string> tuned_;
};

}  // namespace marey
