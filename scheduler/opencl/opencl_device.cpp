#include "scheduler/opencl/opencl_device.hpp"

#include <fmt/format.h>

#include <future>
#include <limits>

#include "marey/trace.hpp"
#include "scheduler/opencl/build_helpers.hpp"
#include "scheduler/opencl/build_lock.hpp"

namespace marey::detail {
namespace {

/// What a device's programs begin with, to say what it is and to make up for its quirks.
std::string preamble_for(const DeviceInfo& device, const cl::Device& handle) {
  if (device.platform == "NVIDIA CUDA") {
    constexpr cl_device_info major_capability = 0x4000;  // Of cl_nv_device_attribute_query.
    cl_uint major = 0;
    clGetDeviceInfo(handle(), major_capability, sizeof major, &major, nullptr);
    return fmt::format("#define MAREY_NVIDIA_ARCH {}\n#line 1\n", 10 * major);
  }
  // Mesa 25 drops a store to a struct that is copied and then stored to again in one basic block, as in an
  // unrolled loop. So each turn of a loop begins with a branch. Its condition is known to be false only after
  // that pass, and then the branch goes. Mesa 22 has no need of this, and gets `descriptors` wrong with it.
  if (device.platform == "rusticl" && !device.driver.starts_with("22.")) {
    return "static inline void marey_split_block(void) {\n"
           "  char anchor;\n"
           "  if ((size_t)&anchor == (size_t)-1) mem_fence(CLK_LOCAL_MEM_FENCE);\n"
           "}\n"
           "#define for(...) for (__VA_ARGS__) if (marey_split_block(), 0) {} else\n"
           "#line 1\n";
  }
  if (device.type != DeviceType::cpu || !device.platform.starts_with("Intel")) return "";
  // Intel's CPU runtime miscompiles the a b - c d of `patch_match` when it may fuse it, and its native
  // functions are too coarse to project a point with.
  return "#pragma OPENCL FP_CONTRACT OFF\n"
         "#define MAREY_INTEL_CPU\n"
         "#define native_recip(x) (1.0f / (x))\n"
         "#define native_rsqrt rsqrt\n"
         "#define native_sqrt sqrt\n"
         "#line 1\n";
}

std::string build_options(const Program& program) {
  return (program.is_built_in ? "-cl-std=CL1.2 -w " : "-cl-std=CL1.2 -w -cl-kernel-arg-info ") +
         program.options;
}

bool is_blank(const std::string& log) {
  return std::ranges::all_of(log, [](unsigned char letter) { return letter <= ' '; });
}

std::size_t position_among(const std::vector<cl::Device>& devices, const cl::Device& wanted) {
  return std::ranges::find(devices, wanted(), [](const cl::Device& device) { return device(); }) -
         devices.begin();
}

}  // namespace

OpenClDevice::OpenClDevice(DeviceInfo info, const std::filesystem::path& cache)
    : info_(std::move(info)), cache_(cache), verdicts_(cache_folder(cache, "programs")) {
  if (!info_.why_unusable.empty())
    throw DeviceError(fmt::format("{} cannot be used: {}", info_.name, info_.why_unusable));
  try {
    std::vector<std::string> notes;
    device_ = all_devices(notes).at(info_.index);
    context_ = cl::Context(device_);
    service_queue_ = make_queue();
  } catch (const cl::Error& error) {
    throw failure("starting", error);
  }
}

OpenClDevice::OpenClDevice(cl_command_queue queue, const std::filesystem::path& cache)
    : cache_(cache), verdicts_(cache_folder(cache, "programs")) {
  try {
    const cl::CommandQueue callers(queue, true);
    device_ = callers.getInfo<CL_QUEUE_DEVICE>();
    context_ = callers.getInfo<CL_QUEUE_CONTEXT>();
    std::vector<std::string> notes;
    const std::vector<cl::Device> listed = all_devices(notes);
    const std::size_t index = position_among(listed, device_);
    info_ = describe(device_,
                     index < listed.size() ? static_cast<int>(index) : -1);  // Sub-devices are not listed.
    service_queue_ = make_queue();
  } catch (const cl::Error& error) {
    throw DeviceError("cannot use the queue that the engine was given: " + explain(error));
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

OpenClDevice::ProgramSlot& OpenClDevice::slot_of(const Program& program) {
  const std::lock_guard lock(programs_mutex_);
  return programs_[build_options(program) + '\n' + program.source];
}

const OpenClDevice::BuiltProgram& OpenClDevice::build(const Program& program, const char* cache_kind) {
  ProgramSlot& slot = slot_of(program);
  const std::lock_guard lock(slot.mutex);
  if (!slot.is_built) slot.built = load_or_compile(program, BinaryCache(cache_folder(cache_, cache_kind)));
  slot.is_built = true;
  return slot.built;
}

std::string OpenClDevice::identity_of(const Program& program) const {
  return fmt::format("{}\n{}\n{}{}", driver_identity(info_), build_options(program),
                     preamble_for(info_, device_), program.source);
}

bool OpenClDevice::is_cached(const Program& program) const {
  return BinaryCache(cache_folder(cache_, "programs")).contains(program.name, identity_of(program));
}

bool OpenClDevice::is_free_to_build(const Program& program) const {
  return BuildLock(cache_folder(cache_, "builds.lock"), digest(identity_of(program)), {}).is_held() &&
         !is_cached(program);
}

void OpenClDevice::fill_cache(const std::vector<Program>& programs) {
  for (const Program& program : programs) {
    if (!is_free_to_build(program)) continue;
    build(program);
    // NVIDIA's driver compiles a binary once more when it first loads it, and keeps that in a cache of its
    // own.
    std::ignore = load_or_compile(program, BinaryCache(cache_folder(cache_, "programs")));
  }
}

void OpenClDevice::build_all(std::vector<Program> programs, int threads,
                             const std::function<void()>& on_compile) {
  std::erase_if(programs, [&](const Program& program) { return slot_of(program).is_built.load(); });
  if (std::ranges::any_of(programs, [&](const Program& program) { return !is_cached(program); }))
    on_compile();

  // A helper takes a context, with its start and its memory. The longest programs go first.
  constexpr std::size_t programs_each = 3, bytes_each = std::size_t{2} << 30, max_helpers = 7;
  std::ranges::stable_sort(programs, std::greater{},
                           [](const Program& program) { return program.source.size(); });
  std::vector<Program> missing;
  std::ranges::copy_if(programs, std::back_inserter(missing), [&](const Program& program) {
    return program.is_built_in && !is_cached(program) && is_free_to_build(program);
  });
  const std::size_t useful =
      std::min({missing.size() / programs_each, info_.memory_bytes / bytes_each, max_helpers});
  const BuildHelpers helpers(info_, cache_, missing, std::min(static_cast<int>(useful), threads - 1));
  for (const Program& program : missing) {
    if (!helpers.empty() && is_free_to_build(program)) build(program);
  }

  std::atomic<std::size_t> next = 0;
  const auto build_the_rest = [&] {
    try {
      for (std::size_t i = next++; i < programs.size(); i = next++) build(programs[i]);
    } catch (...) {
      next = programs.size();
      throw;
    }
  };
  std::vector<std::future<void>> others(std::clamp<std::size_t>(programs.size(), 1, threads) - 1);
  for (auto& other : others) other = std::async(std::launch::async, build_the_rest);
  build_the_rest();
  for (auto& other : others) other.get();
}

OpenClDevice::BuiltProgram OpenClDevice::load_or_compile(const Program& program,
                                                         const BinaryCache& cache) const {
  const std::string options = build_options(program), identity = identity_of(program);
  const BuildLock lock(cache_folder(cache_, "builds.lock"), digest(identity));
  // Oclgrind crashes when two threads build at once.
  static std::mutex oclgrind_mutex;
  std::unique_lock turn(oclgrind_mutex, std::defer_lock);
  if (info_.platform == "Oclgrind") turn.lock();

  // OpenCL reports the kernels' parameters only of a program that was built from source. So the entry of a
  // user's program has them as a first line, before the binary.
  if (auto entry = cache.load(program.name, identity); !entry.empty()) {
    Signatures signatures;
    if (!program.is_built_in) {
      const auto line_end = std::ranges::find(entry, '\n');
      signatures = parse_signatures({entry.begin(), line_end});
      entry.erase(entry.begin(), std::next(line_end));
    }
    try {
      cl::Program cached(context_, {device_}, cl::Program::Binaries{entry});
      cached.build({device_}, options.c_str());
      return {cached, signatures, digest(identity)};
    } catch (const cl::Error&) {
      // The driver has changed under the same version string. Compiling replaces the entry.
    }
  }

  BuiltProgram built{
      cl::Program(context_, preamble_for(info_, device_) + program.source), {}, digest(identity)};
  try {
    built.program.build({device_}, options.c_str());
  } catch (const cl::BuildError& error) {
    const std::string log = built.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
    const std::string message = fmt::format("{} cannot build {}:\n{}", info_.name, program.name,
                                            is_blank(log) ? explain(error) : log);
    // If the compiler reports no error in the source or the options, the driver itself has failed.
    const bool is_rejected = error.err() == CL_INVALID_BUILD_OPTIONS ||
                             (error.err() == CL_BUILD_PROGRAM_FAILURE && !is_blank(log));
    if (is_rejected && !program.is_built_in) throw DeviceError(message);
    throw DeviceFault(message, this);
  } catch (const cl::Error& error) {
    throw failure("building " + program.name, error);
  }

  // The caller's context may have other devices too.
  BinaryCache::Binary entry = built.program.getInfo<CL_PROGRAM_BINARIES>().at(
      position_among(built.program.getInfo<CL_PROGRAM_DEVICES>(), device_));
  if (!program.is_built_in) built.signatures = query_signatures(built.program);
  if (!program.is_built_in && !entry.empty()) {
    const std::string line = format_signatures(built.signatures) + '\n';
    entry.insert(entry.begin(), line.begin(), line.end());
  }
  cache.store(program.name, identity, entry);
  return built;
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

void OpenClDevice::read(const cl::Buffer& buffer, std::span<std::byte> bytes, std::size_t first) const {
  if (bytes.empty()) return;
  try {
    service_queue_.enqueueReadBuffer(buffer, CL_TRUE, first, bytes.size(), bytes.data());
  } catch (const cl::Error& error) {
    throw failure("reading state", error);
  }
}

double OpenClDevice::measure_clock_offset_us() const {
  // The host learns of a command's end only after it, so the smallest difference is the most accurate.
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
