#include "scheduler/engine.hpp"

#include <fmt/core.h>

#include "scheduler/opencl/device_choice.hpp"
#include "scheduler/runtime/executor.hpp"
#include "scheduler/runtime/machine.hpp"

namespace marey {

namespace detail {

Machine::Machine(EngineOptions engine_options)
    : options(std::move(engine_options)), threads(options.threads) {
  const DeviceChoice choice = choose_device(options);
  const std::string host = fmt::format("{} host thread{}", threads.size(), threads.size() == 1 ? "" : "s");
  if (choice.device) {
    device = std::make_shared<OpenClDevice>(*choice.device, options.cache);
    description = fmt::format("{} and {}", choice.device->name, host);
  } else {
    description = fmt::format("the host alone, with {} ({})", host, choice.why_none);
  }
  memory = std::make_shared<MemoryPool>(device);
}

}  // namespace detail

Engine::Engine(EngineOptions options) : machine_(std::make_shared<detail::Machine>(std::move(options))) {}

const EngineOptions& Engine::options() const { return machine_->options; }

int Engine::threads() const { return machine_->threads.size(); }

std::optional<DeviceInfo> Engine::device() const {
  return machine_->device ? std::optional(machine_->device->info()) : std::nullopt;
}

const std::string& Engine::description() const { return machine_->description; }

Pipeline Engine::compile(const Graph& graph, const std::vector<ValueId>& outputs) const {
  auto schedule = detail::make_schedule(graph.nodes_, outputs, options(), machine_->device != nullptr);
  return Pipeline(std::make_unique<detail::Executor>(machine_, std::move(schedule)));
}

void Engine::execute(const std::function<void()>& work) const { machine_->threads.execute(work); }

Block Engine::allocate_bytes(std::size_t bytes) const { return machine_->memory->take(bytes); }

}  // namespace marey
