#include "scheduler/opencl/device_probe.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>
#include <sstream>
#include <thread>

#include "marey/trace.hpp"

namespace marey::detail {
namespace {

constexpr std::size_t probe_group = 64;
constexpr std::uint32_t word_mixer = 0x9e3779b1;

const cl::Program& probe_program(OpenClDevice& device) {
  static const Program program{"probe.cl", R"(
    kernel void fingerprint(global const uint* words, ulong first, ulong end, uint mixer, global uint* sum) {
      local uint of_group;
      if (get_local_id(0) == 0) of_group = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      uint own = 0;
      for (ulong i = first + get_global_id(0); i < end; i += get_global_size(0)) {
        const uint mixed = (words[i] + (uint)i) * mixer;
        own += (mixed ^ mixed >> 15) * mixer;
      }
      atomic_add(&of_group, own);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) atomic_add(sum, of_group);
    }
    kernel void multiply_add(float factor, int turns, global float* out) {
      float8 x = (float8)(1, 2, 3, 4, 5, 6, 7, 8) + (float)get_global_id(0);
      for (int i = 0; i < turns; ++i) x = mad(mad(mad(mad(x, factor, 1.0f), factor, 1.0f), factor, 1.0f), factor, 1.0f);
      const float4 four = x.lo + x.hi;
      if (four.x + four.y + four.z + four.w < 0.0f) *out = four.x;
    })",
                               "", true};
  return device.build(program, "devices").program;
}

std::uint32_t fingerprint_on_host(std::span<const std::uint32_t> words) {
  std::uint32_t sum = 0;
  for (std::uint32_t i = 0; i < words.size(); ++i) {
    const std::uint32_t mixed = (words[i] + i) * word_mixer;
    sum += (mixed ^ mixed >> 15) * word_mixer;
  }
  return sum;
}

/// Takes a write, a fill, a copy, local memory, barriers, atomics and a read.
void check_known_answer(OpenClDevice& device, const cl::CommandQueue& queue) {
  std::vector<std::uint32_t> words(1000);
  std::iota(words.begin(), words.end(), 7);
  const std::size_t bytes = sizeof(std::uint32_t) * words.size();
  const cl::Buffer written = device.make_buffer(bytes), copy = device.make_buffer(bytes);
  device.write(written, std::as_bytes(std::span(words)));
  queue.enqueueFillBuffer(written, std::uint32_t{5}, 0, bytes / 2);
  std::fill_n(words.begin(), words.size() / 2, 5);
  queue.enqueueCopyBuffer(written, copy, 0, 0, bytes);
  if (Fingerprinter(device).of(queue, copy, bytes) != fingerprint_on_host(words)) {
    throw DeviceFault(fmt::format("{} gets a simple sum wrong; update its driver", device.info().name),
                      &device);
  }
}

/// Units of work a microsecond. The work grows until it takes long enough to be timed, so that no command
/// holds up a slow device.
double best_rate(const cl::CommandQueue& queue, std::size_t units, std::size_t max_units,
                 const std::function<void(std::size_t)>& enqueue) {
  constexpr double long_enough_us = 3000;
  double best = 0;
  for (int timings = 0; timings < 3;) {
    const double begin_us = trace_clock_us();
    enqueue(units);
    queue.finish();
    const double us = trace_clock_us() - begin_us;
    best = std::max(best, static_cast<double>(units) / us);
    if (us < long_enough_us && units < max_units) {
      units *= 2;
      timings = 0;
    } else {
      ++timings;
    }
  }
  return best;
}

double measure_gflops(OpenClDevice& device, const cl::CommandQueue& queue) {
  constexpr int turns = 128, flops_each = turns * 8 * 4 * 2;
  cl::Kernel kernel(probe_program(device), "multiply_add");
  const cl::Buffer out = device.make_buffer(sizeof(float));
  kernel.setArg(0, 0.5F);
  kernel.setArg(1, turns);
  kernel.setArg(2, out);
  const auto launch = [&](std::size_t items) {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, probe_group);
  };
  return flops_each * best_rate(queue, probe_group, 1 << 26, launch) / 1e3;
}

double measure_memory_gb_s(const OpenClDevice& device, const cl::CommandQueue& queue) {
  constexpr std::size_t min_bytes = 1 << 16;
  const std::size_t max_bytes =
      std::bit_floor(std::clamp<std::size_t>(device.info().max_buffer_bytes / 2, min_bytes, 1 << 27));
  cl::Buffer from, to;
  std::size_t room = 0;
  const auto copy = [&](std::size_t bytes) {
    if (bytes > room) {
      room = bytes;
      from = device.make_buffer(room);
      to = device.make_buffer(room);
      queue.enqueueFillBuffer(from, word_mixer, 0, room);
    }
    queue.enqueueCopyBuffer(from, to, 0, 0, bytes);
  };
  return 2 * best_rate(queue, min_bytes, max_bytes, copy) / 1e3;
}

bool clock_runs(const OpenClDevice& device, const cl::CommandQueue& queue) try {
  const cl::Buffer buffer = device.make_buffer(sizeof(int));
  const auto end_ns = [&] {
    cl::Event event;
    queue.enqueueFillBuffer(buffer, 0, 0, sizeof(int), nullptr, &event);
    event.wait();
    return event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  };
  const cl_ulong before_ns = end_ns();
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return end_ns() > before_ns + 1'000'000;
} catch (const cl::Error&) {
  return false;
}

BinaryCache abilities_files(const std::filesystem::path& cache) {
  return BinaryCache(cache_folder(cache, "devices"), ".abilities");
}

std::string abilities_identity(const DeviceInfo& device) { return "version 1\n" + driver_identity(device); }

}  // namespace

Fingerprinter::Fingerprinter(OpenClDevice& device)
    : kernel_(probe_program(device), "fingerprint"), sum_(device.make_buffer(sizeof(std::uint32_t))) {}

std::uint32_t Fingerprinter::of(const cl::CommandQueue& queue, const cl::Buffer& buffer, std::size_t bytes) {
  const cl_ulong words = std::min(bytes + 3, buffer.getInfo<CL_MEM_SIZE>()) / 4;
  std::uint32_t sum = 0;
  queue.enqueueFillBuffer(sum_, sum, 0, sizeof sum);
  kernel_.setArg(0, buffer);
  kernel_.setArg(3, word_mixer);
  kernel_.setArg(4, sum_);
  constexpr cl_ulong words_at_once = 1 << 25;
  const std::size_t groups = std::clamp<std::size_t>(words / (8 * probe_group), 2, 1000);
  for (cl_ulong first = 0; first < words; first += words_at_once) {
    kernel_.setArg(1, first);
    kernel_.setArg(2, std::min(first + words_at_once, words));
    queue.enqueueNDRangeKernel(kernel_, cl::NullRange, groups * probe_group, probe_group);
  }
  queue.enqueueReadBuffer(sum_, CL_TRUE, 0, sizeof sum, &sum);
  return sum;
}

DeviceAbilities probe_device(OpenClDevice& device, const std::filesystem::path& cache) try {
  const cl::CommandQueue queue = device.make_queue();
  const std::string identity = abilities_identity(device.info());
  abilities_files(cache).erase("device", identity);
  check_known_answer(device, queue);
  DeviceAbilities found{.has_timestamps = clock_runs(device, queue)};
  if (device.info().type == DeviceType::gpu) {
    found.gflops = measure_gflops(device, queue);
    found.memory_gb_s = measure_memory_gb_s(device, queue);
  }
  abilities_files(cache).store_text(
      "device", identity, fmt::format("{} {} {:d}\n", found.gflops, found.memory_gb_s, found.has_timestamps));
  return found;
} catch (const cl::Error& error) {
  throw device.failure("running a simple sum", error);
}

std::optional<DeviceAbilities> stored_abilities(const DeviceInfo& device,
                                                const std::filesystem::path& cache) {
  std::istringstream text(abilities_files(cache).load_text("device", abilities_identity(device)));
  text.imbue(std::locale::classic());
  DeviceAbilities stored;
  text >> stored.gflops >> stored.memory_gb_s >> stored.has_timestamps;
  return text ? std::optional(stored) : std::nullopt;
}

DeviceAbilities abilities_of(OpenClDevice& device, const std::filesystem::path& cache) {
  const auto stored = stored_abilities(device.info(), cache);
  return stored ? *stored : probe_device(device, cache);
}

}  // namespace marey::detail
