#pragma once

#include <set>

#include "marey/engine.hpp"
#include "scheduler/opencl/device_choice.hpp"
#include "scheduler/opencl/device_probe.hpp"
#include "scheduler/policy/costs.hpp"
#include "scheduler/runtime/host_threads.hpp"
#include "scheduler/runtime/memory_pool.hpp"
#include "scheduler/runtime/uploader.hpp"

namespace marey::detail {

/// What an engine owns. Its pipelines share it, and so may outlive the engine.
struct Machine {
  struct Device {
    std::shared_ptr<OpenClDevice> opencl;
    Tuning tuning;
    Route route;
    DeviceAbilities abilities;  ///< With the speed that the profile states, if it does.

    /// The profile's value for a knob if it is among `values`, else the first of those.
    [[nodiscard]] std::string choose(const std::string& knob, const std::vector<std::string>& values) const;
  };

  /// Warns once per device and kind of fault.
  class Warnings {
   public:
    explicit Warnings(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

    /// The device is no longer used.
    void warn_of_failure(const OpenClDevice* device, const std::string& text);

    /// The device stays in use if it still responds. `without` names what the work must do without.
    void warn_of_minor_fault(const DeviceFault& fault, const std::string& without);

    /// The task runs on the host from now on.
    void warn_of_unfit_task(const UnfitTask& unfit);

   private:
    std::function<void(const std::string&)> warn_;
    std::mutex mutex_;
    std::set<const OpenClDevice*> failed_;
    std::set<const OpenClDevice*> with_minor_fault_;
    std::set<std::pair<const OpenClDevice*, std::string>> suspects_;
  };

  /// The names of the tasks of all graphs so far.
  class KnownTasks {
   public:
    /// Adds a graph's tasks, and throws if a pin still names none.
    void check_pins(const GraphNodes& graph, const std::map<std::string, Place>& pins);

   private:
    std::mutex mutex_;
    std::set<std::string> names_;
  };

  /// With a `parent` that runs on the host alone, this one adds a device for the tasks that have no host
  /// body.
  explicit Machine(EngineOptions engine_options, const Machine* parent = nullptr);

  /// The machine to run `work` on: this one, or a child with a device, which is made at the first need.
  static std::shared_ptr<Machine> for_work(const std::shared_ptr<Machine>& machine, const Work& work);
  /// That child if there is one, else this.
  [[nodiscard]] const Machine& latest() const;

  [[nodiscard]] const Device& at(Site site) const { return devices[site - 1]; }
  [[nodiscard]] Site site_of(const OpenClDevice* device) const;

  EngineOptions options;
  std::shared_ptr<HostThreads> threads;
  std::shared_ptr<Warnings> warnings;
  std::vector<Device> devices;
  std::vector<SiteTraits> traits;  ///< By site.
  std::shared_ptr<MemoryPool> memory;
  std::shared_ptr<Uploader> uploader;  ///< For the first device, unless that works in the host's memory.
  cl::CommandQueue callers_queue;      ///< `options.queue`, retained.
  std::string description;
  std::string why_no_device;  ///< If it has none, or has one only for the tasks that must run there.
  KnownTasks known_tasks;

 private:
  void open_devices(const DeviceChoice& choice);

  bool may_open_later_ = false;
  mutable std::mutex child_mutex_;
  std::shared_ptr<Machine> child_;
};

}  // namespace marey::detail
