#pragma once

#include <map>
#include <mutex>

#include "scheduler/devices.hpp"
#include "scheduler/opencl/api.hpp"
#include "scheduler/opencl/binary_cache.hpp"
#include "scheduler/operation.hpp"

namespace marey::detail {

/// An open device: its context, programs and memory. All pipelines of an engine share it.
class OpenClDevice {
 public:
  OpenClDevice(DeviceInfo info, const std::filesystem::path& cache_folder);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }

  /// The program from memory, else from the disk cache, else from its source.
  cl::Program build(const Program& program);

  [[nodiscard]] cl::CommandQueue make_queue() const;
  [[nodiscard]] cl::Buffer make_buffer(std::size_t bytes) const;
  [[nodiscard]] cl::Image2D make_image(Size size) const;

  /// Host memory that the device copies at full speed while it computes.
  [[nodiscard]] Block make_pinned_block(std::size_t bytes) const;

  /// Blocking copies, for state and constants.
  void write(const cl::Buffer& buffer, std::span<const std::byte> bytes) const;
  void read(const cl::Buffer& buffer, std::span<std::byte> bytes) const;

  /// What to add to a profiling time, in microseconds, to bring it onto the trace's clock.
  [[nodiscard]] double measure_clock_offset_us() const;

  [[nodiscard]] Error failure(const std::string& doing, const cl::Error& error) const;

 private:
  [[nodiscard]] cl::Program load_or_compile(const Program& program) const;

  DeviceInfo info_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue service_queue_;
  BinaryCache cache_;
  std::mutex programs_mutex_;
  std::map<std::string, cl::Program> programs_;
};

}  // namespace marey::detail
