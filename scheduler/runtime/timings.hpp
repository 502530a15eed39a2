#pragma once

#include "scheduler/runtime/machine.hpp"

namespace marey::detail {

/// Gathers how long a pipeline's tasks and transfers took, for the policy, the report and the observer.
class Timings {
 public:
  struct Frame {
    std::int64_t number = 0;
    bool is_cold =
        false;  ///< The first frame of its executor, which pays for page faults and lazy compilation.
    bool is_dry_run = false;  ///< Its times go to the policy, but not to the report or the observer.
  };

  /// Means for the whole of a task at one site.
  struct MeanTimes {
    double measured_us = 0;
    double predicted_us = 0;
  };
  using Knobs = std::map<std::string, std::vector<std::string>>;

  Timings(const Machine& machine, const Work& work);

  /// `own_us` is the part of the interval that is this call's, and not that of calls beside it.
  void add_call(Step::Call call, Frame frame, double begin_us, double end_us, double own_us, int queue = 0);
  void add_step(Span::Kind kind, const Step& step, Frame frame, double begin_us, double end_us);
  /// A kernel or its launch, which only the observer wants.
  void add_kernel(Span::Kind kind, const std::string& name, const Step& step, Frame frame, double begin_us,
                  double end_us) const;
  /// An input was on the device already, for another pipeline or frame.
  void add_spared_upload(int value);
  void add_launch(Site site, double us);
  void describe_device_body(int task, int launches, const Knobs& knobs);
  void discard_times_outside(const Layout& layout);

  [[nodiscard]] Costs costs() const;
  [[nodiscard]] MeanTimes mean_times(int task, Site site) const;
  [[nodiscard]] Knobs knobs(int task) const;
  [[nodiscard]] std::int64_t spared_uploads(int value) const;

 private:
  struct Mean {
    double total = 0;
    std::int64_t count = 0;
    void add(double value) {
      total += value;
      ++count;
    }
    [[nodiscard]] double value_or(double other) const {
      return count > 0 ? total / static_cast<double>(count) : other;
    }
  };
  struct Record {
    Mean measured_us;
    Mean predicted_us;
    double cold_us = 0;
  };

  [[nodiscard]] std::string lane_of(Site site, const char* work, int queue = 0) const;

  const Machine& machine_;
  const Work& work_;
  mutable std::mutex mutex_;
  Costs costs_;
  std::vector<std::vector<Record>> records_;  ///< By task and site.
  std::vector<Knobs> knobs_;
  std::map<int, std::int64_t> spared_uploads_;  ///< By value.
};

}  // namespace marey::detail
