#include "scheduler/runtime/machine.hpp"

#include <fmt/format.h>

#include "scheduler/pins.hpp"
#include "scheduler/profiles.hpp"

namespace marey::detail {
namespace {

/// Rough, and only for the first guess at a task that has not run there.
double speed_in_threads(const Machine::Device& device, int host_threads) {
  constexpr double gflops_for_a_thread = 380;
  if (device.opencl->info().type == DeviceType::cpu) return 0.3 * host_threads;
  return std::clamp(device.abilities.gflops / gflops_for_a_thread, 4.0, 160.0);
}

SiteTraits traits_of(const Machine::Device& device, bool needs_index, int host_threads, bool overlap) {
  const DeviceInfo& info = device.opencl->info();
  return {.name = needs_index ? fmt::format("{} ({})", info.name, info.index) : info.name,
          .speed = speed_in_threads(device, host_threads),
          .uses_host_cores = info.type == DeviceType::cpu,
          .launch_us = device.tuning.launch_us,
          .crossing_us = device.tuning.crossing_us,
          .bytes_per_us = device.route == Route::shared ? 1e6 : device.tuning.transfer_gb_s * 1e3,
          .compute_queues = overlap ? std::clamp(device.tuning.compute_queues, 1, max_compute_queues) : 1};
}

}  // namespace

std::string Machine::Device::choose(const std::string& knob, const std::vector<std::string>& values) const {
  const auto chosen = tuning.choices.find(knob);
  const bool is_offered = chosen != tuning.choices.end() && std::ranges::count(values, chosen->second) > 0;
  return is_offered ? chosen->second : values.at(0);
}

void Machine::Warnings::warn_of_failure(const OpenClDevice* device, const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (failed_.insert(device).second && warn_) warn_(text);
}

void Machine::Warnings::warn_of_minor_fault(const DeviceFault& fault, const std::string& without) {
  try {
    const std::array<std::byte, 1> probe{};
    fault.device->write(fault.device->make_buffer(probe.size()), probe);
  } catch (const DeviceFault&) {
    return warn_of_failure(fault.device,
                           fmt::format("a device failed, so the work goes on without it: {}", fault.what()));
  }
  const std::lock_guard lock(mutex_);
  if (!failed_.contains(fault.device) && with_minor_fault_.insert(fault.device).second && warn_)
    warn_(fmt::format("the work goes on without {}: {}", without, fault.what()));
}

void Machine::Warnings::warn_of_unfit_task(const UnfitTask& unfit) {
  const std::lock_guard lock(mutex_);
  bool is_new = true;
  for (const std::string& suspect : unfit.suspects) is_new &= suspects_.emplace(unfit.device, suspect).second;
  if (is_new && warn_) warn_(fmt::format("{}; that task runs on the host", unfit.what()));
}

void Machine::KnownTasks::check_pins(const GraphNodes& graph, const std::map<std::string, Place>& pins) {
  const std::lock_guard lock(mutex_);
  for (const TaskNode& task : graph.tasks) names_.insert(task.name);
  require_pinned_tasks(pins, names_);
}

void Machine::open_devices(const DeviceChoice& choice) {
  const auto add = [&](const std::shared_ptr<OpenClDevice>& opencl) {
    const DeviceInfo& info = opencl->info();
    const Tuning tuning = options.tuning ? *options.tuning : find_tuning(info, options.cache, options.warn);
    DeviceAbilities abilities = abilities_of(*opencl, options.cache);
    constexpr double slowest_gpu_gflops = 100;  // A lower figure comes from a busy GPU, or from a simulator.
    abilities.gflops =
        tuning.gflops.value_or(abilities.gflops > 0 ? std::max(abilities.gflops, slowest_gpu_gflops) : 0);
    devices.push_back({opencl, tuning,
                       tuning.route.value_or(info.shares_host_memory ? Route::shared : Route::pinned),
                       abilities});
  };
  if (options.queue != nullptr) {
    add(std::make_shared<OpenClDevice>(static_cast<cl_command_queue>(options.queue), options.cache));
    callers_queue = cl::CommandQueue(static_cast<cl_command_queue>(options.queue), true);
    // A value's device buffer may be the caller's, so it cannot also be a view of a host block.
    if (devices.front().route == Route::shared) devices.front().route = Route::pinned;
  }
  for (const DeviceInfo& info : choice.devices) {
    try {
      add(OpenClDevice::open(info, options.cache));
    } catch (const DeviceError& error) {
      if (!options.falls_back) throw;
      if (options.warn)
        options.warn(fmt::format("a device failed, so the work goes on without it: {}", error.what()));
      why_no_device = info.name + " did not start";
    }
  }
}

Machine::Machine(EngineOptions engine_options, const Machine* parent)
    : options(std::move(engine_options)), warnings(std::make_shared<Warnings>(options.warn)) {
  DeviceChoice choice;
  if (options.queue == nullptr) {
    choice = choose_devices(options, survey_devices(options.cache), parent != nullptr);
  } else {
    options.falls_back = false;
    if (options.placement == Placement::automatic) options.placement = Placement::device;
  }
  // After the choice, which may fork: a thread that is just starting could hold a lock that the child needs.
  threads = parent != nullptr ? parent->threads : std::make_shared<HostThreads>(options.threads);
  why_no_device = choice.why_none;
  may_open_later_ = choice.may_open_later;
  open_devices(choice);
  if (choice.is_only_for_pins) {
    options.placement = Placement::host;
  } else if (!devices.empty()) {
    why_no_device = parent != nullptr ? parent->why_no_device : "";
  }

  // Memory that one driver has pinned is not safe for another to work in.
  const auto pinning = std::ranges::find(devices, Route::pinned, &Device::route);
  for (Device& device : devices) {
    if (pinning != devices.end() && device.route == Route::shared) device.route = Route::pageable;
  }
  const auto on_failure = [warnings = warnings, falls_back = options.falls_back](const DeviceFault& fault) {
    if (!falls_back) throw DeviceError(fault.what());
    warnings->warn_of_minor_fault(fault, "more pinned memory");
  };
  memory = std::make_shared<MemoryPool>(pinning != devices.end() ? pinning->opencl : nullptr, on_failure);
  if (!devices.empty() && devices.front().route != Route::shared)
    uploader = std::make_shared<Uploader>(devices.front().opencl, options.observer);

  traits.push_back({.name = "host", .speed = static_cast<double>(threads->size())});
  for (const Device& device : devices) {
    const bool shares_its_name =
        std::ranges::count(choice.devices, device.opencl->info().name, &DeviceInfo::name) > 1;
    traits.push_back(traits_of(device, shares_its_name, threads->size(), options.overlap));
    description += traits.back().name + (&device == &devices.back() ? " and " : ", ");
  }
  description += fmt::format("{} host thread{}", threads->size(), threads->size() == 1 ? "" : "s");
  if (devices.empty()) description = fmt::format("the host alone, with {} ({})", description, why_no_device);
}

std::shared_ptr<Machine> Machine::for_work(const std::shared_ptr<Machine>& machine, const Work& work) {
  const TaskNode* task = work.kernel_only_task();
  if (task == nullptr || !machine->devices.empty()) return machine;
  const std::lock_guard lock(machine->child_mutex_);
  if (machine->may_open_later_ && !machine->child_) {
    EngineOptions options = machine->options;
    options.placement = Placement::host;
    machine->child_ = std::make_shared<Machine>(options, machine.get());
  }
  if (machine->child_ && !machine->child_->devices.empty()) return machine->child_;
  throw Error(fmt::format("task '{}' has only a kernel, so it needs an OpenCL device: {}", task->name,
                          (machine->child_ ? machine->child_ : machine)->why_no_device));
}

const Machine& Machine::latest() const {
  const std::lock_guard lock(child_mutex_);
  return child_ && !child_->devices.empty() ? *child_ : *this;
}

Site Machine::site_of(const OpenClDevice* device) const {
  const auto found =
      std::ranges::find_if(devices, [&](const Device& own) { return own.opencl.get() == device; });
  return static_cast<Site>(found - devices.begin()) + 1;
}

}  // namespace marey::detail
