#include "scheduler/runtime/timings.hpp"

#include "scheduler/runtime/traced_work.hpp"

namespace marey::detail {

Timings::Timings(const Machine& machine, const Work& work)
    : machine_(machine),
      work_(work),
      costs_(work, machine.traits),
      records_(work.graph.tasks.size(), std::vector<Record>(machine.traits.size())),
      knobs_(work.graph.tasks.size()) {}

std::string Timings::lane_of(Site site, const char* work, int queue) const {
  const std::string last_word = queue == 0 ? work : work + ("/" + std::to_string(queue + 1));
  if (machine_.devices.size() == 1) return "device " + last_word;
  return "device " + std::to_string(machine_.at(site).opencl->info().index) + " " + last_word;
}

void Timings::add_call(Step::Call call, Frame frame, double begin_us, double end_us, double own_us,
                       int queue) {
  const TaskNode& task = work_.graph.tasks[call.task];
  const Site site = call.part.site;
  {
    const std::lock_guard lock(mutex_);
    Record& record = records_[call.task][site];
    const double whole_us = own_us / share_of(task, call.part);
    if (frame.is_cold) {
      record.cold_us = whole_us;
    } else {
      if (!frame.is_dry_run) {
        record.measured_us.add(whole_us);
        if (costs_.is_measured(call.task, site)) record.predicted_us.add(costs_.task_us(call.task, site));
      }
      costs_.add_task(call, own_us);
    }
  }
  if (const auto& observer = machine_.options.observer; observer && !frame.is_dry_run) {
    observer->record({task.name, site == host_site ? Activity::host : Activity::compute,
                      site == host_site ? host_lane() : lane_of(site, "tasks", queue), frame.number, begin_us,
                      end_us});
  }
}

void Timings::add_step(Span::Kind kind, const Step& step, Frame frame, double begin_us, double end_us) {
  if (step.activity != Activity::compute && !frame.is_cold) {
    const std::lock_guard lock(mutex_);
    costs_.add_transfer(step, end_us - begin_us);
  }
  const auto& observer = machine_.options.observer;
  if (!observer || frame.is_dry_run) return;
  if (step.activity == Activity::compute) {
    std::string name = work_.graph.tasks[step.calls.front().task].name;
    if (step.calls.size() > 1) name += " to " + work_.graph.tasks[step.calls.back().task].name;
    return observer->record({name, step.activity, lane_of(step.site, "compute", step.queue), frame.number,
                             begin_us, end_us, 0, kind});
  }
  const std::string direction = step.activity == Activity::upload ? "upload" : "download";
  const bool is_copy = kind != Span::Kind::transfer;
  observer->record({(is_copy ? "copy" : direction) + " " + work_.graph.values[step.value].name,
                    is_copy ? Activity::compute : step.activity, lane_of(step.site, direction.c_str()),
                    frame.number, begin_us, end_us, step.bytes, kind});
}

void Timings::add_kernel(Span::Kind kind, const std::string& name, const Step& step, Frame frame,
                         double begin_us, double end_us) const {
  if (frame.is_dry_run) return;
  const bool is_call = kind == Span::Kind::launch;
  machine_.options.observer->record(
      {name, is_call ? Activity::host : Activity::compute,
       is_call ? lane_of(step.site, "launches") : lane_of(step.site, "kernels", step.queue), frame.number,
       begin_us, end_us, 0, kind});
}

void Timings::add_spared_upload(int value) {
  const std::lock_guard lock(mutex_);
  ++spared_uploads_[value];
}

std::int64_t Timings::spared_uploads(int value) const {
  const std::lock_guard lock(mutex_);
  return spared_uploads_.contains(value) ? spared_uploads_.at(value) : 0;
}

void Timings::add_launch(Site site, double us) {
  const std::lock_guard lock(mutex_);
  costs_.add_launch(site, us);
}

void Timings::describe_device_body(int task, int launches, const Knobs& knobs) {
  const std::lock_guard lock(mutex_);
  costs_.set_launches(task, launches);
  knobs_[task] = knobs;
}

void Timings::discard_times_outside(const Layout& layout) {
  const std::lock_guard lock(mutex_);
  costs_.discard_times_outside(layout);
}

Costs Timings::costs() const {
  const std::lock_guard lock(mutex_);
  return costs_;
}

Timings::MeanTimes Timings::mean_times(int task, Site site) const {
  const std::lock_guard lock(mutex_);
  const Record& record = records_[task][site];
  return {record.measured_us.value_or(record.cold_us), record.predicted_us.value_or(0)};
}

Timings::Knobs Timings::knobs(int task) const {
  const std::lock_guard lock(mutex_);
  return knobs_[task];
}

}  // namespace marey::detail
