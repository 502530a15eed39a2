#pragma once

#include "scheduler/policy/placement.hpp"
#include "scheduler/runtime/journal.hpp"
#include "scheduler/runtime/layout_search.hpp"

namespace marey::detail {

/// Implements a `Pipeline`. It keeps one layout deployed, and moves the work to another when `auto` wants
/// to try one or a device has failed: state is read from the old, written to the new, and frames go on.
class Supervisor final : Executor::Listener {
 public:
  Supervisor(const std::shared_ptr<Machine>& machine, Work work);
  ~Supervisor() override;

  [[nodiscard]] const Work& work() const { return work_; }
  [[nodiscard]] Machine& machine() const { return *machine_; }
  [[nodiscard]] int depth() const;

  std::shared_future<Results> submit(FrameData frame);
  States save();
  void set(const States& states);
  void restore(const States& states);
  [[nodiscard]] PipelineReport report() const;

  void record_into(std::shared_ptr<Recording> recording) { recording_ = std::move(recording); }

 private:
  void frame_began() override;
  void frame_ended() override;
  void device_failed(const std::exception_ptr& fault) override;

  // These need `control_`.
  [[nodiscard]] std::vector<Site> working_devices() const;
  void deploy_by_rule();
  void make_current(std::shared_ptr<Deployment> deployment);
  void checkpoint();
  void with_recovery(const std::function<void()>& work);
  void finish_frames();
  bool recover();
  void avoid(const std::exception_ptr& fault);
  void keep_on_host(const UnfitTask& unfit);
  void disable_device(const DeviceFault& fault);
  void learn(const std::vector<Block>& next_inputs);
  void begin_review(const std::vector<Block>& next_inputs);
  void end_review();
  void stop_learning();
  bool move_to(std::shared_ptr<Deployment> deployment);
  [[nodiscard]] FrameCounters counters() const;

  void watch_for_faults(const std::stop_token& stop);

  std::shared_ptr<Machine> machine_;
  Work work_;
  Timings timings_;
  CallerQueue callers_queue_;

  /// Guards what executors' threads and `report` touch. No executor's lock may be taken under it.
  mutable std::mutex mutex_;
  FrameCounters counters_;
  int in_flight_ = 0;
  double busy_since_us_ = 0;
  std::exception_ptr fault_;
  std::condition_variable_any fault_seen_;
  std::vector<std::string> reasons_;
  std::map<int, std::string> unfit_reasons_;  ///< By task.
  std::map<Site, std::string> failures_;
  std::shared_ptr<Deployment> current_;
  int caller_in_flight_ = frames_in_flight;
  int trials_ = 0;
  int moves_ = 0;

  /// Held by the caller within every call, and by the watchdog while it recovers.
  std::mutex control_;
  Journal journal_;
  std::int64_t next_number_ = 0;
  std::exception_ptr fatal_error_;
  std::shared_ptr<Recording> recording_;
  std::optional<Learner> learner_;
  std::shared_ptr<Deployment> standby_;  ///< During a trial, the one to go back to.
  std::stop_source stop_review_;
  std::future<LayoutSearch::Result> review_;
  std::future<void> disposal_;

  /// Recovers from a fault even while the caller only waits for a result.
  std::jthread watchdog_;
};

}  // namespace marey::detail
