#include "scheduler/runtime/timings.hpp"

#include <atomic>

namespace marey::detail {
namespace {

const std::string& host_lane() {
  static std::atomic<int> threads{0};
  thread_local const std::string lane = "host " + std::to_string(threads++);
  return lane;
}

}  // namespace

Timings::Timings(const Schedule& schedule, std::shared_ptr<Observer> observer)
    : schedule_(schedule), observer_(std::move(observer)), means_(schedule.graph.tasks.size()) {}

bool Timings::samples(std::int64_t frame) { return frame < 3 || frame % 32 == 0; }

void Timings::add_task(int task, std::int64_t frame, double begin_us, double end_us) {
  {
    // The first frame pays for page faults and lazy compilation, so it counts only if it is the only one.
    const std::lock_guard lock(mutex_);
    Mean& mean = means_[task];
    if (mean.is_of_first_frame) mean = {};
    if (frame > 0 || mean.count == 0) mean = {mean.total_us + end_us - begin_us, mean.count + 1, frame == 0};
  }
  if (!observer_) return;
  const bool on_host = schedule_.decisions[task].place == Place::host;
  observer_->record({schedule_.graph.tasks[task].name, on_host ? Activity::host : Activity::compute,
                     on_host ? host_lane() : "device tasks (sampled)", frame, begin_us, end_us});
}

void Timings::add_step(const Step& step, std::int64_t frame, double begin_us, double end_us) {
  if (!observer_) return;
  if (step.activity == Activity::compute) {
    const auto& tasks = schedule_.graph.tasks;
    const std::string name = tasks[step.tasks.front()].name + " to " + tasks[step.tasks.back()].name;
    return observer_->record({name, step.activity, "device compute", frame, begin_us, end_us});
  }
  const ValueNode& value = schedule_.graph.values[step.value];
  const std::string direction = step.activity == Activity::upload ? "upload" : "download";
  observer_->record({direction + " " + value.name, step.activity, "device " + direction, frame, begin_us,
                     end_us, value.bytes});
}

PipelineReport Timings::report() const {
  const std::lock_guard lock(mutex_);
  PipelineReport report;
  for (const int task : schedule_.tasks) {
    const TaskNode& node = schedule_.graph.tasks[task];
    const Decision& decision = schedule_.decisions[task];
    auto row = std::ranges::find_if(report.tasks, [&](const TaskReport& other) {
      return other.name == node.name && other.placed == decision.place;
    });
    if (row == report.tasks.end())
      row = report.tasks.insert(row, {node.name, 0, decision.place, decision.reason});
    row->dop = std::max(row->dop, node.dop);
    ++row->calls;
    if (const Mean& mean = means_[task]; mean.count > 0) {
      row->ms += mean.total_us / static_cast<double>(mean.count) / 1e3;
    }
  }
  for (const Step& step : schedule_.steps) {
    if (step.activity == Activity::upload) report.upload_bytes += schedule_.graph.values[step.value].bytes;
    if (step.activity == Activity::download)
      report.download_bytes += schedule_.graph.values[step.value].bytes;
  }
  return report;
}

}  // namespace marey::detail
