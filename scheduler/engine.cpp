#include "marey/engine.hpp"

#include "scheduler/runtime/supervisor.hpp"
#include "scheduler/runtime/traced_work.hpp"

namespace marey {

Engine::Engine(EngineOptions options) : machine_(std::make_shared<detail::Machine>(std::move(options))) {}

const EngineOptions& Engine::options() const { return machine_->options; }

int Engine::threads() const { return machine_->threads->size(); }

std::vector<DeviceInfo> Engine::devices() const {
  std::vector<DeviceInfo> devices;
  for (const auto& device : machine_->latest().devices) devices.push_back(device.opencl->info());
  return devices;
}

std::optional<DeviceInfo> Engine::device() const {
  return machine_->latest().devices.empty() ? std::nullopt : std::optional(devices().front());
}

const std::string& Engine::description() const { return machine_->latest().description; }

Pipeline Engine::compile(const Graph& graph, const std::vector<ValueId>& outputs,
                         const std::vector<ValueId>& device_outputs) const {
  if (!options().allows_unused_pins) machine_->known_tasks.check_pins(graph.nodes_, options().pins);
  if (!device_outputs.empty() && options().queue == nullptr)
    throw UsageError("outputs can stay on the device only if the engine is given a queue");
  return Pipeline(std::make_unique<detail::Supervisor>(
      machine_, detail::Work(graph.nodes_, outputs, options().pins, device_outputs)));
}

void Engine::execute(const std::function<void()>& work) const {
  Observer* const observer = machine_->options.observer.get();
  if (observer == nullptr || detail::TracedWork::current() != nullptr)
    return machine_->threads->execute(work);
  machine_->threads->execute([&] {
    const std::string name = "outside the graph";
    const detail::TracedWork traced;
    const double begin_us = trace_clock_us();
    work();
    observer->record(
        {name, Activity::host, detail::host_lane(), 0, begin_us, trace_clock_us(), 0, Span::Kind::other});
    traced.record_shares(*observer, name, 0);
  });
}

Block Engine::allocate_bytes(std::size_t bytes) const { return machine_->latest().memory->take(bytes); }

Block Engine::upload_bytes(const Block& block, std::size_t bytes) const {
  return machine_->uploader && block && bytes > 0 ? machine_->uploader->upload(block, bytes) : block;
}

}  // namespace marey
