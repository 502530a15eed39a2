#include "scheduler/runtime/device_queues.hpp"

#include <fmt/core.h>

namespace marey::detail {

class DeviceQueues::Recorder final : public DeviceContext {
 public:
  Recorder(DeviceQueues& queues, Recording& recording) : queues_(queues), recording_(recording) {}

 private:
  void record(const Program& program, const char* name, Grid grid,
              std::span<const Argument> arguments) override {
    if (grid.groups.area() == 0) return;
    cl::Kernel kernel(queues_.device_.build(program), name);
    if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() != arguments.size()) {
      throw Error(fmt::format("kernel {} takes {} arguments, not {}", name,
                              kernel.getInfo<CL_KERNEL_NUM_ARGS>(), arguments.size()));
    }
    for (cl_uint i = 0; i < arguments.size(); ++i) kernel.setArg(i, arguments[i].bytes, arguments[i].data);
    const auto range = [](std::size_t x, std::size_t y) { return cl::NDRange(x, y); };
    const std::size_t width = grid.group.width;
    const std::size_t height = grid.group.height;
    recording_.launches.back().push_back(
        {kernel, range(grid.groups.width * width, grid.groups.height * height), range(width, height)});
  }

  // Frames pass through the compute queue one after another, so all of them share a task's scratch.
  template <class Make>
  DeviceMemory shared_scratch(std::size_t bytes, const Make& make) {
    if (used_ == recording_.scratch.size()) {
      recording_.scratch.push_back(make());
      queues_.scratch_bytes_ += bytes;
    }
    return {recording_.scratch[used_++]()};
  }
  DeviceMemory scratch_bytes(std::size_t bytes) override {
    return shared_scratch(bytes, [&] { return queues_.device_.make_buffer(bytes); });
  }
  DeviceMemory scratch_image(Size size) override {
    return shared_scratch(size.area(), [&] { return queues_.device_.make_image(size); });
  }

  DeviceQueues& queues_;
  Recording& recording_;
  std::size_t used_ = 0;
};

DeviceQueues::DeviceQueues(const Machine& machine, const Schedule& schedule, const Storage& storage)
    : device_(*machine.device),
      schedule_(schedule),
      storage_(storage),
      compute_(device_.make_queue()),
      upload_(machine.options.overlap ? device_.make_queue() : compute_),
      download_(machine.options.overlap ? device_.make_queue() : compute_),
      recordings_(schedule.graph.tasks.size()),
      times_steps_(machine.options.observer != nullptr) {
  for (const int task : schedule.tasks) {
    if (schedule.decisions[task].place == Place::device) record(task);
  }
  if (times_steps_) clock_offset_us_ = device_.measure_clock_offset_us();
}

void DeviceQueues::record(int task) {
  const TaskNode& node = schedule_.graph.tasks[task];
  for (int frame = 0; frame < storage_.ring_size(); ++frame) {
    std::vector<DeviceMemory> ports;
    ports.reserve(node.ports.size());
    for (const int value : node.ports) ports.push_back({storage_.on_device(value, frame)()});
    recordings_[task].launches.emplace_back();
    Recorder recorder(*this, recordings_[task]);
    try {
      node.on_device(recorder, ports.data());
    } catch (const cl::Error& error) {
      throw device_.failure(fmt::format("preparing '{}'", node.name), error);
    }
  }
}

const cl::CommandQueue& DeviceQueues::queue_of(const Step& step) const {
  return step.activity == Activity::upload     ? upload_
         : step.activity == Activity::download ? download_
                                               : compute_;
}

bool DeviceQueues::share_queue(const Step& a, const Step& b) const { return queue_of(a)() == queue_of(b)(); }

DeviceQueues::Issued DeviceQueues::enqueue(const Step& step, std::int64_t frame,
                                           const std::vector<cl::Event>& after, bool times_tasks) {
  try {
    Issued issued = step.activity == Activity::compute ? enqueue_tasks(step, frame, after, times_tasks)
                                                       : enqueue_transfer(step, frame, after);
    // A step with nothing to do still has to hold its place in the order.
    if (issued.end() == nullptr) queue_of(step).enqueueMarkerWithWaitList(&after, &issued.end);
    queue_of(step).flush();
    return issued;
  } catch (const cl::Error& error) {
    throw device_.failure(fmt::format("frame {}", frame), error);
  }
}

DeviceQueues::Issued DeviceQueues::enqueue_transfer(const Step& step, std::int64_t frame,
                                                    const std::vector<cl::Event>& after) {
  Issued issued;
  const std::size_t bytes = schedule_.graph.values[step.value].bytes;
  if (bytes == 0) return issued;
  const cl::Buffer& buffer = storage_.on_device(step.value, frame);
  std::byte* memory = storage_.on_host(step.value, frame).get();
  if (step.activity == Activity::upload) {
    upload_.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, memory, &after, &issued.end);
  } else {
    download_.enqueueReadBuffer(buffer, CL_FALSE, 0, bytes, memory, &after, &issued.end);
  }
  if (times_steps_) issued.timed.push_back({-1, issued.end, issued.end});
  return issued;
}

DeviceQueues::Issued DeviceQueues::enqueue_tasks(const Step& step, std::int64_t frame,
                                                 const std::vector<cl::Event>& after, bool times_tasks) {
  Issued issued;
  cl::Event step_first;
  const std::vector<cl::Event>* wait_for = &after;
  for (const int task : step.tasks) {
    const auto& launches = recordings_[task].launches[frame % storage_.ring_size()];
    cl::Event first;
    for (const Launch& launch : launches) {
      const bool is_first = &launch == &launches.front();
      const bool is_last = &launch == &launches.back();
      const bool needs_event = (is_last && task == step.tasks.back()) ||
                               (times_tasks && (is_first || is_last)) ||
                               (times_steps_ && wait_for != nullptr);
      issued.end = cl::Event();
      try {
        compute_.enqueueNDRangeKernel(launch.kernel, cl::NullRange, launch.global, launch.local,
                                      std::exchange(wait_for, nullptr), needs_event ? &issued.end : nullptr);
      } catch (const cl::Error& error) {
        throw device_.failure(fmt::format("launching '{}'", schedule_.graph.tasks[task].name), error);
      }
      if (step_first() == nullptr) step_first = issued.end;
      if (times_tasks && is_first) first = issued.end;
      if (times_tasks && is_last) issued.timed.push_back({task, first, issued.end});
    }
  }
  if (times_steps_ && issued.end() != nullptr) issued.timed.push_back({-1, step_first, issued.end});
  return issued;
}

std::pair<double, double> DeviceQueues::interval_us(const Issued::Timed& timed) const {
  return {
      static_cast<double>(timed.first.getProfilingInfo<CL_PROFILING_COMMAND_START>()) / 1e3 +
          clock_offset_us_,
      static_cast<double>(timed.last.getProfilingInfo<CL_PROFILING_COMMAND_END>()) / 1e3 + clock_offset_us_};
}

void DeviceQueues::finish() const {
  for (const cl::CommandQueue* queue : {&upload_, &compute_, &download_}) clFinish((*queue)());
}

}  // namespace marey::detail
