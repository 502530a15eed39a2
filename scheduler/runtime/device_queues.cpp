#include "scheduler/runtime/device_queues.hpp"

#include <fmt/format.h>

#include <cmath>
#include <thread>

namespace marey::detail {
namespace {

int queues_in_use(const Schedule& schedule, Site site) {
  int count = 1;
  for (const Step& step : schedule.steps) {
    if (step.site == site) count = std::max(count, step.queue + 1);
  }
  return count;
}

}  // namespace

DeviceQueues::DeviceQueues(const Machine& machine, Site site, const Work& work, const Schedule& schedule,
                           const Storage& storage, Timings& timings) try
    : device_(*machine.at(site).opencl),
      site_(site),
      work_(work),
      storage_(storage),
      timings_(timings),
      times_steps_(machine.options.observer != nullptr),
      has_timestamps_(machine.at(site).abilities.has_timestamps),
      timed_(device_, machine.options.overlap, queues_in_use(schedule, site), true),
      plain_(times_steps_ || !machine.options.overlap
                 ? timed_
                 : Queues(device_, true, queues_in_use(schedule, site), false)),
      last_compute_(timed_.compute),
      mapping_(machine.at(site).route == Route::shared ? device_.make_queue(false) : cl::CommandQueue()) {
  for (const Step& step : schedule.steps) {
    if (step.site != site) continue;
    constexpr std::size_t large_list_bytes = 256 << 10;
    if (step.activity == Activity::download && step.bytes >= large_list_bytes &&
        work.graph.values[step.value].used_bytes != nullptr && !schedule.residences[step.value].is_split)
      list_bytes_[step.value] = step.bytes;
    for (const Step::Call call : step.calls) {
      const Launches& launches =
          launches_.try_emplace(call.task, machine, work, storage, call, images_[step.queue]).first->second;
      timings.describe_device_body(call.task, static_cast<int>(launches.by_slot.front().size()),
                                   launches.knobs);
      checks_.try_emplace(call.task, machine, work, storage, call, launches);
    }
  }
  if (times_steps_ && has_timestamps_) clock_offset_us_ = device_.measure_clock_offset_us();
} catch (const cl::Error& error) {
  throw machine.at(site).opencl->failure("making its queues", error);
}

DeviceQueues::Queues::Queues(const OpenClDevice& device, bool overlap, int compute_queues,
                             bool has_timestamps) {
  while (std::ssize(compute) < compute_queues) compute.push_back(device.make_queue(has_timestamps));
  upload = overlap ? device.make_queue(has_timestamps) : compute.front();
  download = overlap ? device.make_queue(has_timestamps) : compute.front();
}

const cl::CommandQueue& DeviceQueues::Queues::of(const Step& step) const {
  return step.activity == Activity::upload     ? upload
         : step.activity == Activity::download ? download
                                               : compute[step.queue];
}

bool DeviceQueues::share_queue(const Step& a, const Step& b) const {
  return timed_.of(a)() == timed_.of(b)();
}

DeviceQueues::Issued DeviceQueues::enqueue(const Step& step, std::int64_t frame, std::vector<cl::Event> after,
                                           bool times_tasks, const CallerBuffers& callers) try {
  const cl::CommandQueue& queue = (times_tasks ? timed_ : plain_).of(step);
  if (callers.ready() != nullptr) after.push_back(callers.ready);
  Issued issued;
  if (step.activity == Activity::compute) {
    issued = enqueue_tasks(queue, step, frame, after, times_tasks);
  } else if (step.activity == Activity::upload && step.device_outputs.empty() &&
             callers.by_value.contains(step.value)) {
    // The input is on the device already. If it is used in place, its readers wait for the caller themselves.
    const cl::Buffer& given = callers.by_value.at(step.value).buffer;
    issued.end = enqueue_copy(queue, step.value, given, storage_.on_device(step.value, site_, frame), after);
    if (issued.end() == nullptr) return issued;
  } else {
    const bool is_timed = step.bytes > 0 && (times_tasks || times_steps_);
    const double begin_us = is_timed ? host_stamp_us(queue, after) : 0;
    issued = enqueue_transfer(queue, step, frame, after);
    if (is_timed) {
      issued.timed.push_back({issued.is_copy ? Span::Kind::other : Span::Kind::transfer, 0, nullptr, begin_us,
                              host_stamp_us(queue), issued.end, issued.end});
    }
  }
  // A step with nothing to do still has to hold its place in the order.
  if (issued.end() == nullptr) queue.enqueueMarkerWithWaitList(&after, &issued.end);
  for (const int output : step.device_outputs) {
    const cl::Buffer& written = storage_.on_device(output, site_, frame);
    const cl::Event copied = enqueue_copy(queue, output, written, callers.by_value.at(output).buffer, {});
    if (copied() != nullptr) issued.end = copied;
  }
  queue.flush();
  return issued;
} catch (const cl::Error& error) {
  throw device_.failure(
      step.value >= 0 ? fmt::format("moving '{}'", work_.graph.values[step.value].name) : "starting a frame",
      error);
}

DeviceQueues::Issued DeviceQueues::enqueue_transfer(const cl::CommandQueue& queue, const Step& step,
                                                    std::int64_t frame, const std::vector<cl::Event>& after) {
  Issued issued;
  if (step.bytes == 0) return issued;
  const cl::Buffer& buffer = storage_.on_device(step.value, site_, frame);
  std::byte* memory = storage_.on_host(step.value, frame).get() + step.first_byte;
  if (step.activity == Activity::upload) {
    if (const auto ready = Uploader::take_copy(storage_.on_host(step.value, frame), step.bytes, device_)) {
      queue.enqueueCopyBuffer(*ready->buffer, buffer, 0, 0, step.bytes, &after, &issued.end);
      issued.is_copy = true;
      if (!ready->is_first_use) timings_.add_spared_upload(step.value);
      return issued;
    }
    // A shared buffer is written from its own memory, which tells the driver of the change and copies
    // nothing. But Intel's driver for Xe2 and later takes a write that waits for no event through a staging
    // buffer.
    std::vector<cl::Event> marker;
    if (after.empty() && storage_.is_shared(step.value, site_))
      queue.enqueueMarkerWithWaitList(nullptr, &marker.emplace_back());
    queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, step.bytes, memory, after.empty() ? &marker : &after,
                             &issued.end);
  } else if (storage_.is_shared(step.value, site_)) {
    // Intel's driver waits inside even a non-blocking map, so that is left to the thread that waits.
    issued.mapped_buffer = buffer;
    issued.mapped_bytes = step.bytes;
    queue.enqueueMarkerWithWaitList(&after, &issued.end);
  } else if (const auto list = list_bytes_.find(step.value); list != list_bytes_.end()) {
    issued.short_download = {step.value, list->second, buffer, memory};
    queue.enqueueReadBuffer(buffer, CL_FALSE, 0, issued.short_download->bytes, memory, &after, &issued.end);
  } else {
    queue.enqueueReadBuffer(buffer, CL_FALSE, step.first_byte, step.bytes, memory, &after, &issued.end);
  }
  return issued;
}

cl::Event DeviceQueues::enqueue_copy(const cl::CommandQueue& queue, int value, const cl::Buffer& from,
                                     const cl::Buffer& to, const std::vector<cl::Event>& after) {
  cl::Event end;
  const std::size_t bytes = work_.graph.values[value].bytes;
  if (from() != to() && bytes > 0) queue.enqueueCopyBuffer(from, to, 0, 0, bytes, &after, &end);
  return end;
}

DeviceQueues::Issued DeviceQueues::enqueue_tasks(const cl::CommandQueue& queue, const Step& step,
                                                 std::int64_t frame, std::vector<cl::Event>& after,
                                                 bool times_tasks) {
  if (cl::CommandQueue& last = last_compute_[step.queue]; queue() != last()) {
    last.enqueueMarkerWithWaitList(nullptr, &after.emplace_back());
    last.flush();
    last = queue;
  }

  // Pipelines on one device take turns, since a driver is far slower for several threads at once. No wait may
  // happen during a turn.
  std::unique_lock turn(device_.launch_mutex(), std::defer_lock);
  if (has_timestamps_) turn.lock();

  const double step_begin_us = times_steps_ ? host_stamp_us(queue, after) : 0, begin_us = trace_clock_us();
  Issued issued;
  cl::Event step_first;
  std::size_t count = 0, all_launches = 0;
  for (const Step::Call call : step.calls) all_launches += launches_.at(call.task).by_slot.front().size();
  if (times_steps_) issued.timed.reserve(all_launches + 1);
  bool has_waited = times_tasks || (times_steps_ && !has_timestamps_);
  for (int call = 0; call < std::ssize(step.calls); ++call) {
    const int task = step.calls[call].task;
    const std::size_t launches = launches_.at(task).by_slot.front().size();
    if (launches == 0) continue;
    Issued::Timed timed{};
    const auto launch = [&] {
      const double task_begin_us = times_tasks ? host_stamp_us(queue, after) : 0;
      const WantedEvents wanted{.first = times_tasks || (times_steps_ && count == 0),
                                .last = times_tasks || count + launches == all_launches,
                                .all = times_tasks && times_steps_};
      timed = launch_task(queue, step, call, frame, after, wanted, issued.timed);
      timed.begin_us = task_begin_us;
      timed.end_us = times_tasks ? host_stamp_us(queue) : 0;
    };
    try {
      if (TaskCheck& check = checks_.at(task); check.is_due()) {
        if (turn) turn.unlock();
        if (!after.empty()) cl::WaitForEvents(std::exchange(after, {}));
        check.run(queue, frame, launch);
        has_waited = true;
      } else {
        launch();
      }
    } catch (const cl::Error& error) {
      throw device_.failure(fmt::format("launching '{}'", work_.graph.tasks[task].name), error);
    }
    if (count == 0) step_first = timed.first;
    count += launches;
    issued.end = timed.last;
    if (times_tasks) issued.timed.push_back(std::move(timed));
  }
  if (times_steps_ && issued.end() != nullptr)
    issued.timed.push_back(
        {Span::Kind::step, 0, nullptr, step_begin_us, host_stamp_us(queue), step_first, issued.end});
  if (!has_waited && count > 0)
    timings_.add_launch(site_, (trace_clock_us() - begin_us) / static_cast<double>(count));
  return issued;
}

DeviceQueues::Issued::Timed DeviceQueues::launch_task(const cl::CommandQueue& queue, const Step& step,
                                                      int call, std::int64_t frame,
                                                      std::vector<cl::Event>& after, WantedEvents wanted,
                                                      std::vector<Issued::Timed>& launched) {
  Issued::Timed whole{Span::Kind::task, call};
  auto& launches = launches_.at(step.calls[call].task).by_slot[frame % storage_.ring_size()];
  for (Launches::Launch& launch : launches) {
    const bool is_first = wanted.first && &launch == &launches.front();
    const bool is_last = wanted.last && &launch == &launches.back();
    const double begin_us = times_steps_ ? trace_clock_us() : 0;
    for (const auto& [index, value] : launch.changing)
      launch.kernel.setArg(index, storage_.on_device(value, site_, frame));
    cl::Event event;
    queue.enqueueNDRangeKernel(launch.kernel, launch.offset, launch.global, launch.local, &after,
                               is_first || is_last || wanted.all ? &event : nullptr);
    after.clear();
    if (times_steps_) launched.push_back({Span::Kind::launch, call, launch.id, begin_us, trace_clock_us()});
    if (wanted.all)
      launched.push_back({Span::Kind::kernel, call, launch.id, begin_us, host_stamp_us(queue), event, event});
    if (is_first) whole.first = event;
    if (is_last) whole.last = std::move(event);
  }
  return whole;
}

double DeviceQueues::host_stamp_us(const cl::CommandQueue& queue, const std::vector<cl::Event>& after) const {
  if (!has_timestamps_ && !after.empty()) cl::WaitForEvents(after);
  if (!has_timestamps_) queue.finish();
  return trace_clock_us();
}

/// Fetches the rest if the list has grown, and expects a little more than this of the next.
void DeviceQueues::complete_download(const Issued::ShortDownload& download) {
  constexpr std::size_t spare_bytes = 32 << 10;
  const ValueNode& list = work_.graph.values[download.value];
  const std::size_t used = std::min(list.used_bytes(download.to), list.bytes);
  if (used > download.bytes)
    device_.read(download.from, {download.to + download.bytes, used - download.bytes}, download.bytes);
  list_bytes_.at(download.value) = std::min(used + used / 8 + spare_bytes, list.bytes);
}

/// NVIDIA's driver keeps a core busy while it waits. So there the thread sleeps through most of the time that
/// the step's last two waits took.
void DeviceQueues::wait_for_end(const Step& step, const cl::Event& end) {
  constexpr double slept_share = 0.75, waking_us = 150;
  auto& [last_us, earlier_us] = waits_us_[&step];
  const double begin_us = trace_clock_us(),
               sleep_us = slept_share * std::min(last_us, earlier_us) - waking_us;
  if (sleep_us > 0 && device_.info().platform == "NVIDIA CUDA" &&
      end.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE)
    std::this_thread::sleep_for(std::chrono::duration<double, std::micro>(sleep_us));
  end.wait();
  earlier_us = std::exchange(last_us, trace_clock_us() - begin_us);
}

void DeviceQueues::wait_for(const Step& step, const Issued& issued) try {
  wait_for_end(step, issued.end);
  if (issued.short_download) complete_download(*issued.short_download);
  if (issued.mapped_bytes == 0) return;
  void* mapped =
      mapping_.enqueueMapBuffer(issued.mapped_buffer, CL_TRUE, CL_MAP_READ, 0, issued.mapped_bytes);
  mapping_.enqueueUnmapMemObject(issued.mapped_buffer, mapped);
  mapping_.finish();
} catch (const cl::Error& error) {
  throw device_.failure("running a frame", error);
}

/// The two clocks drift apart by up to a millisecond in some seconds. So the offset follows what is certain:
/// no command begins before it is enqueued, and none ends after it is seen to have ended.
void DeviceQueues::read_timestamps(TimedSteps& steps) {
  const double now_us = trace_clock_us();
  std::vector<Issued::Timed*> stamped;
  double min_offset_us = -HUGE_VAL, max_offset_us = HUGE_VAL;
  for (auto& [step, all] : steps) {
    for (Issued::Timed& timed : all) {
      if (timed.first() == nullptr) continue;
      const double enqueued_us = timed.begin_us;
      timed.begin_us = static_cast<double>(timed.first.getProfilingInfo<CL_PROFILING_COMMAND_START>()) / 1e3;
      timed.end_us = static_cast<double>(timed.last.getProfilingInfo<CL_PROFILING_COMMAND_END>()) / 1e3;
      min_offset_us = std::max(min_offset_us, enqueued_us - timed.begin_us);
      max_offset_us = std::min(max_offset_us, now_us - timed.end_us);
      stamped.push_back(&timed);
    }
  }
  clock_offset_us_ = std::min(std::max(clock_offset_us_, min_offset_us), max_offset_us);
  for (Issued::Timed* timed : stamped) {
    timed->begin_us += clock_offset_us_;
    timed->end_us += clock_offset_us_;
  }
}

void DeviceQueues::record(TimedSteps steps, Timings::Frame frame) try {
  if (has_timestamps_) read_timestamps(steps);
  for (const auto& [step, all] : steps) {
    for (const Issued::Timed& timed : all) {
      if (timed.kernel != nullptr) {
        timings_.add_kernel(timed.kind, timed.kernel->name, *step, frame, timed.begin_us, timed.end_us);
      } else if (timed.kind == Span::Kind::task) {
        timings_.add_call(step->calls[timed.call], frame, timed.begin_us, timed.end_us,
                          timed.end_us - timed.begin_us, step->queue);
      } else {
        timings_.add_step(timed.kind, *step, frame, timed.begin_us, timed.end_us);
      }
    }
  }
} catch (const cl::Error&) {
  // If the driver gives no timestamps, only the sample is lost.
}

void DeviceQueues::finish() const {
  for (const Queues* set : {&timed_, &plain_}) {
    clFinish(set->upload());
    for (const cl::CommandQueue& queue : set->compute) clFinish(queue());
    clFinish(set->download());
  }
}

std::size_t DeviceQueues::image_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [queue, by_size] : images_) {
    for (const auto& [size, images] : by_size) bytes += images.size() * size.first * size.second;
  }
  return bytes;
}

std::size_t DeviceQueues::launch_count() const {
  std::size_t count = 0;
  for (const auto& [task, launches] : launches_) count += launches.by_slot.front().size();
  return count;
}

}  // namespace marey::detail
