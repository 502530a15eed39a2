#include "scheduler/opencl/opencl_device.hpp"

#include <fmt/core.h>

#include <limits>

#include "marey/trace.hpp"

namespace marey::detail {
namespace {

/// What a device's programs begin with, to make up for its quirks.
std::string preamble_for(const DeviceInfo& device) {
  if (device.type != DeviceType::cpu || !device.platform.starts_with("Intel")) return "";
  // Intel's CPU runtime miscompiles the a b - c d of `patch_match` when it may fuse it, and its native
  // functions are too coarse to project a point with.
  return "#pragma OPENCL FP_CONTRACT OFF\n"
         "#define native_recip(x) (1.0f / (x))\n"
         "#define native_rsqrt rsqrt\n"
         "#define native_sqrt sqrt\n"
         "#line 1\n";
}

}  // namespace

OpenClDevice::OpenClDevice(DeviceInfo info, const std::filesystem::path& cache)
    : info_(std::move(info)), cache_(cache_folder(cache, "programs")) {
  try {
    std::vector<std::string> notes;
    device_ = all_devices(notes).at(info_.index);
    context_ = cl::Context(device_);
    service_queue_ = make_queue();
  } catch (const cl::Error& error) {
    throw failure("starting", error);
  }
}

std::shared_ptr<OpenClDevice> OpenClDevice::open(const DeviceInfo& info, const std::filesystem::path& cache) {
  static std::mutex mutex;
  static std::map<std::pair<int, std::filesystem::path>, std::weak_ptr<OpenClDevice>> opened;
  const std::lock_guard lock(mutex);
  auto& entry = opened[{info.index, cache}];
  auto device = entry.lock();
  if (!device || device->has_failed_) entry = device = std::make_shared<OpenClDevice>(info, cache);
  return device;
}

DeviceFault OpenClDevice::failure(const std::string& doing, const cl::Error& error) const {
  has_failed_ = true;
  return {fmt::format("{}, {}: {}", info_.name, doing, explain(error)), this};
}

cl::Program OpenClDevice::build(const Program& program) {
  const std::lock_guard lock(programs_mutex_);
  cl::Program& built = programs_[program.options + '\n' + program.source];
  if (built() == nullptr) built = load_or_compile(program);
  return built;
}

cl::Program OpenClDevice::load_or_compile(const Program& program) const {
  const std::string options = "-cl-std=CL1.2 -w " + program.options;
  const std::string source = preamble_for(info_) + program.source;
  const std::string identity =
      fmt::format("{}\n{}\n{}\n{}\n{}", info_.platform, info_.name, info_.driver, options, source);

  if (const auto binary = cache_.load(program.name, identity); !binary.empty()) {
    try {
      cl::Program cached(context_, {device_}, cl::Program::Binaries{binary});
      cached.build(options.c_str());
      return cached;
    } catch (const cl::Error&) {
      // The driver has changed under the same version string. Compiling replaces the entry.
    }
  }

  cl::Program compiled(context_, source);
  try {
    compiled.build(options.c_str());
  } catch (const cl::BuildError& error) {
    const auto logs = error.getBuildLog();
    throw DeviceFault(
        fmt::format("{} cannot build {}:\n{}", info_.name, program.name, logs.empty() ? "" : logs[0].second),
        this);
  } catch (const cl::Error& error) {
    throw failure("building " + program.name, error);
  }
  cache_.store(program.name, identity, compiled.getInfo<CL_PROGRAM_BINARIES>().at(0));
  return compiled;
}

cl::CommandQueue OpenClDevice::make_queue(bool has_timestamps) const {
  return {context_, device_, cl_command_queue_properties{has_timestamps ? CL_QUEUE_PROFILING_ENABLE : 0U}};
}

cl::Buffer OpenClDevice::make_buffer(std::size_t bytes) const try {
  return {context_, CL_MEM_READ_WRITE, bytes + block_slack};
} catch (const cl::Error& error) {
  throw failure(fmt::format("allocating {} bytes", bytes), error);
}

cl::Buffer OpenClDevice::wrap(std::byte* memory, std::size_t bytes) const try {
  return {context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory};
} catch (const cl::Error& error) {
  throw failure(fmt::format("sharing {} bytes", bytes), error);
}

std::size_t OpenClDevice::largest_group(const cl::Kernel& kernel) const {
  return kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_);
}

cl::Image2D OpenClDevice::make_image(Size size) const {
  return {context_,
          CL_MEM_READ_WRITE,
          {CL_R, CL_UNSIGNED_INT8},
          static_cast<std::size_t>(size.width),
          static_cast<std::size_t>(size.height)};
}

Block OpenClDevice::make_pinned_block(std::size_t bytes) const {
  try {
    // Mapping a buffer that the driver allocated is the portable way to get page-locked memory.
    const cl::Buffer buffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
    void* memory = service_queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    return {static_cast<std::byte*>(memory), [buffer, queue = service_queue_](std::byte* mapped) {
              clEnqueueUnmapMemObject(queue(), buffer(), mapped, 0, nullptr, nullptr);
              clFinish(queue());
            }};
  } catch (const cl::Error& error) {
    throw failure(fmt::format("pinning {} bytes", bytes), error);
  }
}

void OpenClDevice::write(const cl::Buffer& buffer, std::span<const std::byte> bytes) const {
  if (bytes.empty()) return;
  try {
    service_queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    service_queue_.finish();  // A blocking write may return before the device has the bytes.
  } catch (const cl::Error& error) {
    throw failure("writing state", error);
  }
}

void OpenClDevice::read(const cl::Buffer& buffer, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  try {
    service_queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
  } catch (const cl::Error& error) {
    throw failure("reading state", error);
  }
}

double OpenClDevice::measure_clock_offset_us() const {
  // The host learns of a command's end only after it, so the least difference is the closest.
  const cl::Buffer buffer = make_buffer(sizeof(int));
  int word = 0;
  double offset = std::numeric_limits<double>::max();
  service_queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof word, &word);
  for (int attempt = 0; attempt < 8; ++attempt) {
    cl::Event event;
    service_queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof word, &word, nullptr, &event);
    event.wait();
    const double now = trace_clock_us();
    offset =
        std::min(offset, now - static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>()) / 1e3);
  }
  return offset;
}

}  // namespace marey::detail
