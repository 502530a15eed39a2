#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "marey/devices.hpp"
#include "marey/operation.hpp"
#include "scheduler/opencl/api.hpp"
#include "scheduler/opencl/binary_cache.hpp"
#include "scheduler/opencl/signatures.hpp"
#include "scheduler/opencl/verdicts.hpp"

namespace marey::detail {

class OpenClDevice;

/// A `DeviceError` that identifies the device, so that the work can move off it.
struct DeviceFault : DeviceError {
  DeviceFault(const std::string& message, const OpenClDevice* failed)
      : DeviceError(message), device(failed) {}
  const OpenClDevice* device;
};

/// One task cannot run on a device that otherwise works: its kernels are wrong there, or it does not fit.
struct UnfitTask : DeviceFault {
  UnfitTask(const std::string& message, const OpenClDevice* on, int unfit, std::set<std::string> blamed)
      : DeviceFault(message, on), task(unfit), suspects(std::move(blamed)) {}
  int task;
  std::set<std::string> suspects;  ///< Tasks that have one of these in common get one warning.
};

/// An open device: its context, programs and memory.
class OpenClDevice {
 public:
  OpenClDevice(DeviceInfo info, const std::filesystem::path& cache);
  /// In the context and on the device of the caller's queue.
  OpenClDevice(cl_command_queue queue, const std::filesystem::path& cache);

  /// A context takes up to half a second to make, so engines share one for as long as it has not failed.
  static std::shared_ptr<OpenClDevice> open(const DeviceInfo& info, const std::filesystem::path& cache);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }

  [[nodiscard]] const cl::Context& context() const { return context_; }

  [[nodiscard]] Verdicts& verdicts() { return verdicts_; }

  /// The memory that all pipelines have on the device.
  [[nodiscard]] std::atomic<std::size_t>& claimed_bytes() { return claimed_bytes_; }

  /// Whether one buffer can have so many bytes.
  [[nodiscard]] bool allows_buffer(std::size_t bytes) const {
    return bytes + 2 * block_slack <= info_.max_buffer_bytes;
  }

  struct BuiltProgram {
    cl::Program program;
    Signatures signatures;       ///< Of a user's program.
    std::uint64_t identity = 0;  ///< A digest of all that its binary depends on.
  };

  /// The program from memory, else from the disk cache, else from its source. A user's that the compiler
  /// rejects throws a plain `DeviceError`, which causes no fallback.
  const BuiltProgram& build(const Program& program, const char* cache_kind = "programs");

  /// Builds on so many threads or processes. `on_compile` is called first, if any program has to be built
  /// from its source.
  void build_all(std::vector<Program> programs, int threads, const std::function<void()>& on_compile);

  /// Compiles those programs that are not in the cache, and that no other process is at.
  void fill_cache(const std::vector<Program>& programs);

  [[nodiscard]] cl::CommandQueue make_queue(bool has_timestamps = true) const;
  [[nodiscard]] cl::Buffer make_buffer(std::size_t bytes) const;
  [[nodiscard]] cl::Image2D make_image(Size size) const;

  /// A buffer that lies in the host's memory, which must outlast it.
  [[nodiscard]] cl::Buffer wrap(std::byte* memory, std::size_t bytes) const;

  /// The most work-items that a group of this kernel can have.
  [[nodiscard]] std::size_t largest_group(const cl::Kernel& kernel) const;

  /// Host memory that the device copies at full speed while it computes.
  [[nodiscard]] Block make_pinned_block(std::size_t bytes) const;

  /// Blocking copies, for state and constants.
  void write(const cl::Buffer& buffer, std::span<const std::byte> bytes) const;
  void read(const cl::Buffer& buffer, std::span<std::byte> bytes, std::size_t first = 0) const;

  /// What to add to a profiling time, in microseconds, to bring it onto the trace's clock.
  [[nodiscard]] double measure_clock_offset_us() const;

  /// Held by the thread that is launching a run of tasks.
  [[nodiscard]] std::mutex& launch_mutex() { return launch_mutex_; }

  [[nodiscard]] DeviceFault failure(const std::string& doing, const cl::Error& error) const;

 private:
  struct ProgramSlot {
    std::mutex mutex;
    BuiltProgram built;
    std::atomic<bool> is_built = false;
  };

  ProgramSlot& slot_of(const Program& program);
  [[nodiscard]] std::string identity_of(const Program& program) const;
  [[nodiscard]] bool is_cached(const Program& program) const;
  [[nodiscard]] bool is_free_to_build(const Program& program) const;
  [[nodiscard]] BuiltProgram load_or_compile(const Program& program, const BinaryCache& cache) const;

  DeviceInfo info_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue service_queue_;
  std::filesystem::path cache_;
  Verdicts verdicts_;
  std::atomic<std::size_t> claimed_bytes_ = 0;
  mutable std::atomic<bool> has_failed_ = false;
  std::mutex launch_mutex_, programs_mutex_;
  std::map<std::string, ProgramSlot> programs_;
};

}  // namespace marey::detail
