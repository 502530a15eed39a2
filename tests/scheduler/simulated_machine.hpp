// Devices and a clock that exist only as numbers, for testing the policy.
#pragma once

#include <random>

#include "scheduler/policy/learner.hpp"
#include "scheduler/policy/placement.hpp"

namespace marey::test {

/// What a device really does. The policy is told none of it.
struct SimulatedDevice {
  double speed;  ///< Over the host's, on a task that fills it.
  double launch_us;
  double bytes_per_us;
  bool is_cpu = false;
};

struct SimulatedTask {
  std::string name;
  double host_us;
  std::size_t output_bytes;
  std::int64_t dop = 1'000'000;
  bool splits = false;
};

/// Runs a chain of tasks under `auto`, as a pipeline's supervisor does. Frames are timed by playing their
/// steps through one queue for each resource, and not by the policy's own forecast.
class SimulatedRun {
 public:
  SimulatedRun(std::size_t input_bytes, std::vector<SimulatedTask> tasks,
               std::vector<SimulatedDevice> devices, bool carries_state = true);

  void run_for(double seconds);

  /// A letter for each task: h, the device's number, or s if it is split. Lanes are joined by +.
  [[nodiscard]] std::string places() const;

  [[nodiscard]] double frame_us() const { return frame_us(layout); }
  [[nodiscard]] double frame_us(const detail::Layout& other) const;
  [[nodiscard]] double fixed_frame_us(Placement placement) const;
  [[nodiscard]] double mean_frame_us() const {
    return counters_.wall_us / static_cast<double>(counters_.frames);
  }

  std::vector<SimulatedTask> tasks;
  std::vector<SimulatedDevice> devices;
  double noise = 0.02;       ///< Of every time, as a share.
  int slow_first_times = 0;  ///< So many of a task's first times on a device are 500 times too long.
  detail::Layout layout;
  int trials = 0;
  int moves = 0;

 private:
  [[nodiscard]] double step_us(const detail::Step& step) const;
  [[nodiscard]] double call_us(detail::Step::Call call) const;
  void measure(const detail::Layout& measured);
  void review();
  double jittered(double us);

  detail::Work work_;
  std::vector<detail::Site> sites_;
  detail::Costs costs_;
  std::optional<detail::Learner> learner_;
  detail::Layout standby_;
  detail::FrameCounters counters_;
  std::map<int, int> device_times_taken_;
  std::mt19937 random_{1};
};

}  // namespace marey::test
