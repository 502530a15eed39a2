#pragma once

#include "scheduler/engine.hpp"
#include "scheduler/opencl/opencl_device.hpp"
#include "scheduler/runtime/host_threads.hpp"
#include "scheduler/runtime/memory_pool.hpp"

namespace marey::detail {

/// What an engine owns. Its pipelines share it, and so may outlive the engine.
struct Machine {
  explicit Machine(EngineOptions engine_options);

  EngineOptions options;
  HostThreads threads;
  std::shared_ptr<OpenClDevice> device;  ///< Null on the host alone.
  std::shared_ptr<MemoryPool> memory;
  std::string description;
};

}  // namespace marey::detail
