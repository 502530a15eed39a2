#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "marey/devices.hpp"
#include "marey/operation.hpp"
#include "scheduler/opencl/api.hpp"
#include "scheduler/opencl/binary_cache.hpp"
#include "scheduler/opencl/signatures.hpp"

namespace marey::detail {

class OpenClDevice;

/// A `DeviceError` that identifies the device, so that the work can move off it.
struct DeviceFault : DeviceError {
  DeviceFault(const std::string& message, const OpenClDevice* failed)
      : DeviceError(message), device(failed) {}
  const OpenClDevice* device;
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

  struct BuiltProgram {
    cl::Program program;
    Signatures signatures;  ///< Of a user's program.
  };

  /// The program from memory, else from the disk cache, else from its source. A user's that the compiler
  /// rejects throws a plain `DeviceError`, which causes no fallback.
  const BuiltProgram& build(const Program& program);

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
  void read(const cl::Buffer& buffer, std::span<std::byte> bytes) const;

  /// What to add to a profiling time, in microseconds, to bring it onto the trace's clock.
  [[nodiscard]] double measure_clock_offset_us() const;

  [[nodiscard]] DeviceFault failure(const std::string& doing, const cl::Error& error) const;

 private:
  [[nodiscard]] BuiltProgram load_or_compile(const Program& program) const;

  DeviceInfo info_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue service_queue_;
  BinaryCache cache_;
  mutable std::atomic<bool> has_failed_ = false;
  std::mutex programs_mutex_;
  std::map<std::string, BuiltProgram> programs_;
};

}  // namespace marey::detail
