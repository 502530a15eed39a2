// The threads and the devices that pipelines run on.
#pragma once

#include <filesystem>
#include <optional>

#include "marey/devices.hpp"
#include "marey/pipeline.hpp"
#include "marey/trace.hpp"
#include "marey/tuning.hpp"

namespace marey {

namespace detail {
struct Machine;
}

enum class Placement {
  automatic,  ///< Starts from `dop`, and moves tasks when that is measured to be faster.
  dop,        ///< Tasks with a high degree of parallelism on the device, the rest on the host.
  host,       ///< Every task that has a host body.
  device,     ///< Every task that has a device body.
};

struct EngineOptions {
  /// Each is "auto" for the best GPU, "all" for every GPU, "none", an index of `list_devices`, or part of a
  /// name.
  std::vector<std::string> devices{"auto"};
  Placement placement = Placement::automatic;
  std::map<std::string, Place> pins{};  ///< By task name; these override the placement.
  bool overlap = true;                  ///< Without it: one frame at a time, on one queue.
  int threads = 0;                      ///< 0: one for each core.
  std::filesystem::path cache{};   ///< For program binaries and profiles. Empty: the user's cache folder.
  std::optional<Tuning> tuning{};  ///< Overrides the devices' profiles.

  /// Whether the work of a device that fails is redone elsewhere. If not, its frames throw.
  bool falls_back = true;
  /// Called once for each device that fails, and for a profile that cannot be used. It may run on any thread.
  std::function<void(const std::string&)> warn{};

  std::shared_ptr<Observer> observer{};  ///< Receives the timings of every frame.
  bool times_every_task =
      false;  ///< If false, tasks and kernels on a fast device are timed in only some frames.

  /// For a program with several graphs. If false, `compile` throws for a pin that names no task of its graph
  /// or of an earlier one.
  bool allows_unused_pins = false;

  /// Your `cl_command_queue`. The engine then works in its context and on its device, whatever `devices`
  /// says, and pipelines take and give `cl_mem`. Since the data is on that device, `automatic` then means
  /// `device`, and `falls_back` is off.
  void* queue = nullptr;

  /// Told when `compile` has to build kernels from their source, which takes a while. It may run on any
  /// thread.
  std::function<void(const std::string&)> note{};
};

class Engine {
 public:
  explicit Engine(EngineOptions options = {});

  [[nodiscard]] const EngineOptions& options() const;
  [[nodiscard]] int threads() const;

  /// The devices in use, and the first of them; none when everything runs on the host.
  [[nodiscard]] std::vector<DeviceInfo> devices() const;
  [[nodiscard]] std::optional<DeviceInfo> device() const;

  /// One line that says what runs the work and, if that is the host alone, why.
  [[nodiscard]] const std::string& description() const;

  /// Places the tasks that the outputs need, allocates their memory and builds their kernels. A user's
  /// kernel that does not compile or does not fit its arguments is an error, whatever `falls_back` says.
  ///
  /// A task with no host body runs on a device under every placement. An engine that has not opened one,
  /// because its placement is `host` or there is no GPU, opens one now; with the device "none", this throws.
  ///
  /// `outputs` come to the host, for `Pending::get`. `device_outputs` stay on the device, for
  /// `Pending::on_device`, and need `EngineOptions::queue`. A value may be in both.
  [[nodiscard]] Pipeline compile(const Graph& graph, const std::vector<ValueId>& outputs,
                                 const std::vector<ValueId>& device_outputs = {}) const;

  /// Memory with unspecified contents that a pipeline takes as input without a copy. It is recycled.
  template <class Kind>
  [[nodiscard]] Buffer<Kind> allocate(const typename Kind::Shape& shape = {}) const {
    return {shape, allocate_bytes(Kind::bytes(shape))};
  }

  /// Copies an input to the device now, so that the pipelines that take the result need no upload each. The
  /// result has the same memory, which must not change while it is held.
  template <class Kind>
  [[nodiscard]] Buffer<Kind> upload(const Buffer<Kind>& input) const {
    return {input.shape, upload_bytes(input.block, Kind::bytes(input.shape))};
  }

  /// Runs `work` on the calling thread, with its `parallel_for` loops on this engine's threads.
  void execute(const std::function<void()>& work) const;

 private:
  friend struct detail::Recording;

  [[nodiscard]] Block allocate_bytes(std::size_t bytes) const;
  [[nodiscard]] Block upload_bytes(const Block& block, std::size_t bytes) const;

  std::shared_ptr<detail::Machine> machine_;
};

}  // namespace marey
