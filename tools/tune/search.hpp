// The tuner's search. A candidate is accepted only if it gives exactly the same bytes on the recorded frames.
#pragma once

#include <set>

#include "jobs/request.hpp"
#include "scheduler/recording.hpp"

namespace marey::tools {

class TuningSearch {
 public:
  /// `device` names one device, and `start` is what a run without a candidate uses.
  TuningSearch(EngineOptions device, Tuning start, jobs::JobListener& listener);

  /// Measures a launch, a host-device crossing and the bus, for the first estimates of `auto` placement.
  void measure_costs();

  /// Chooses the transfer route that gives the shortest frame time.
  void choose_route(const detail::Recording& recording);

  /// Chooses the number of compute queues in the same way. It matters only for a graph with state.
  void choose_queues(const detail::Recording& recording);

  /// Tunes each knob of the recording that is not tuned yet, by the time of the tasks that use it.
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
  [[nodiscard]] double frame_us(const detail::Recording& recording, const Tuning& tuning) const;
  [[nodiscard]] double task_us(const detail::Recording& recording, const Tuning& tuning,
                               const std::set<std::string>& tasks) const;

  /// Keeps the first candidate unless another gives the correct result, and is faster in each of two timings.
  void choose(const std::string& what, const std::vector<Candidate>& candidates,
              const detail::Recording& recording, const std::string& reference, const Measure& measure);

  EngineOptions options_;
  Engine keeps_device_open_;
  Tuning best_;
  std::map<std::string, std::string> vendor_choices_;
  jobs::JobListener& listener_;
  std::set<std::string> tuned_;
};

}  // namespace marey::tools
