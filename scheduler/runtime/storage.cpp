#include "scheduler/runtime/storage.hpp"

#include <fmt/format.h>

#include "scheduler/policy/buffer_plan.hpp"
#include "scheduler/runtime/kernel_check.hpp"

namespace marey::detail {
namespace {

constexpr std::size_t min_pooled_bytes = 256 << 10;

template <class Ring>
auto& slot_of(Ring& ring, std::int64_t frame) {
  const std::int64_t size = std::ssize(ring);
  return ring[(frame + size) % size];  // Frame 0 finds its state at frame -1.
}

bool is_per_frame(const ValueNode& node) {
  return node.origin == Origin::task || node.origin == Origin::input;
}

UnfitTask too_large(const OpenClDevice& device, const Work& work, int task, const char* what,
                    std::size_t bytes, std::size_t max_bytes) {
  return {fmt::format("with '{}', {} would take {} MB, and {} allows {} MB", work.graph.tasks[task].name,
                      what, (bytes >> 20) + 1, device.info().name, max_bytes >> 20),
          &device,
          task,
          {lack_of_memory}};
}

}  // namespace

Storage::Storage(const Machine& machine, const Work& work, const Schedule& schedule, int ring_size)
    : machine_(machine),
      work_(work),
      schedule_(schedule),
      ring_size_(ring_size),
      rings_(work.graph.values.size()) {
  for (Site site = 1; site <= std::ssize(machine_.devices); ++site) allocate_on_device(site);
  for (int value = 0; value < std::ssize(rings_); ++value) {
    allocate_on_host(value);
    const ValueNode& node = work.graph.values[value];
    if (node.origin == Origin::constant) write_state(value, 0, node.contents);
  }
  for (const int state : work.states)
    write_state(state, 0, std::vector<std::byte>(work.graph.values[state].bytes));
}

cl::Buffer Storage::make_buffer(Site site, std::size_t bytes) {
  device_bytes_ += bytes;
  return machine_.at(site).opencl->make_buffer(bytes);
}

/// Drivers allocate lazily, and then fail in mid-run or swap over the bus, so the sum is checked beforehand.
void Storage::claim_memory(Site site, std::size_t bytes, const std::map<int, std::size_t>& bytes_by_task) {
  const std::shared_ptr<OpenClDevice>& device = machine_.at(site).opencl;
  const std::size_t others = device->claimed_bytes().fetch_add(bytes);
  claims_.emplace_back(nullptr, [device, bytes](void* /*nothing*/) { device->claimed_bytes() -= bytes; });

  // The rest is for the display and the driver.
  const std::size_t memory = device->info().memory_bytes;
  const std::size_t usable = memory - std::min<std::size_t>(memory / 4, 1 << 30);
  if (bytes == 0 || others + bytes <= usable) return;
  const auto hungriest = std::ranges::max_element(bytes_by_task, {}, [&](const auto& entry) {
    return std::pair(bool(work_.graph.tasks[entry.first].on_host), entry.second);
  });
  throw too_large(*device, work_, hungriest->first, "the work", others + bytes, usable);
}

void Storage::allocate_on_device(Site site) {
  const OpenClDevice& device = *machine_.at(site).opencl;
  std::map<int, std::size_t> bytes_by_task;
  const auto note_buffer = [&](int task, std::size_t bytes, int copies) {
    if (!device.allows_buffer(bytes))
      throw too_large(device, work_, task, "one buffer", bytes, device.info().max_buffer_bytes);
    bytes_by_task[task] += copies * bytes;
  };
  std::vector<BufferRequest> requests;
  std::vector<std::span<cl::Buffer>> targets;  // Where each request's buffers go.

  // Find where each value is used, and request each task's scratch.
  std::vector<std::vector<BufferRequest::Use>> uses(rings_.size());
  for (int index = 0; index < std::ssize(schedule_.steps); ++index) {
    const Step& step = schedule_.steps[index];
    if (step.site != site) continue;
    if (step.value >= 0) uses[step.value].push_back({index, 0});
    for (int call = 0; call < std::ssize(step.calls); ++call) {
      const auto [task, part] = step.calls[call];
      const DeviceNeeds needs = find_device_needs(machine_.at(site), work_.graph.tasks[task], part.pieces);
      for (const int port : work_.graph.tasks[task].ports) {
        uses[port].push_back({index, call});
        rings_[port].needs_slack |= needs.needs_slack;
        const Residence& residence = schedule_.residences[work_.source_of(port).value];
        note_buffer(task, work_.graph.values[port].bytes, residence.leaves_its_step ? ring_size_ : 1);
      }
      std::vector<cl::Buffer>& scratch = scratch_[{task, site}];
      scratch.resize(needs.scratch_bytes.size());
      for (std::size_t i = 0; i < scratch.size(); ++i) {
        note_buffer(task, needs.scratch_bytes[i], 1);
        requests.push_back({needs.scratch_bytes[i], false, {{index, call}}});
        targets.emplace_back(&scratch[i], 1);
      }
    }
  }

  // A value that outlives its frame has buffers of its own. The others are requested too.
  struct Allocation {
    std::size_t bytes;
    std::vector<std::span<cl::Buffer>> rings;
  };
  std::vector<Allocation> allocations;
  for (int value = 0; value < std::ssize(rings_); ++value) {
    const ValueNode& node = work_.graph.values[value];
    const Residence& residence = schedule_.residences[value];
    if (!residence.at(site)) continue;
    auto& ring = rings_[value].devices[site];
    ring.resize(is_per_frame(node) && residence.leaves_its_step ? ring_size_ : 1);
    if (is_shared(value, site) || changes_buffer(value, site)) {
      // Launches are bound before such a value has memory, so it needs a placeholder.
      allocations.push_back({0, {ring}});
    } else if (residence.is_carried || !is_per_frame(node)) {
      allocations.push_back({node.bytes, {ring}});
    } else {
      requests.push_back({node.bytes, ring.size() > 1, uses[value]});
      targets.emplace_back(ring);
    }
  }
  for (const std::vector<int>& group : share_buffers(schedule_, requests)) {
    allocations.push_back({requests[group.front()].bytes, {}});
    for (const int request : group) allocations.back().rings.push_back(targets[request]);
  }

  std::size_t total = 0;
  for (const Allocation& allocation : allocations)
    total += allocation.bytes * allocation.rings.front().size();
  claim_memory(site, total, bytes_by_task);
  for (const Allocation& allocation : allocations) {
    for (std::size_t slot = 0; slot < allocation.rings.front().size(); ++slot) {
      const cl::Buffer buffer = make_buffer(site, allocation.bytes);
      for (const std::span<cl::Buffer> ring : allocation.rings) ring[slot] = buffer;
    }
  }
}

void Storage::allocate_on_host(int value) {
  const ValueNode& node = work_.graph.values[value];
  const Residence& residence = schedule_.residences[value];
  Rings& rings = rings_[value];
  if (!residence.at(host_site)) return;
  rings.host.resize(is_per_frame(node) ? ring_size_ : 1);
  if (residence.is_shared_with_caller) return;
  if (node.origin == Origin::task && node.bytes >= min_pooled_bytes && !residence.on_a_device() &&
      !residence.is_carried) {
    rings.reads_left.resize(ring_size_);
    return;
  }
  for (int slot = 0; slot < std::ssize(rings.host); ++slot)
    replace_block(value, slot,
                  residence.on_a_device() ? machine_.memory->take(node.bytes) : make_block(node.bytes));
}

bool Storage::is_shared(int value, Site site) const {
  const int source = work_.source_of(value).value;
  const Residence& residence = schedule_.residences[source];
  // A device's part of a split may write past its pieces, so it needs memory of its own.
  return machine_.at(site).route == Route::shared && residence.at(host_site) && !residence.is_split &&
         is_per_frame(work_.graph.values[source]);
}

/// Carried values are copied instead, since the caller may reuse a buffer as soon as its frame has ended.
bool Storage::may_be_callers(int value) const {
  const Residence& residence = schedule_.residences[value];
  return machine_.options.queue != nullptr && residence.at(callers_site) && !residence.is_carried &&
         (work_.graph.values[value].origin == Origin::input ||
          std::ranges::count(work_.device_outputs, value) > 0);
}

bool Storage::changes_buffer(int value, Site site) const {
  if (may_be_callers(value)) return true;
  return is_shared(value, site) && schedule_.residences[work_.source_of(value).value].is_shared_with_caller;
}

void Storage::replace_block(int value, std::int64_t frame, Block block) {
  for (auto& [site, ring] : rings_[value].devices) {
    if (is_shared(value, site))
      slot_of(ring, frame) =
          machine_.memory->share(*machine_.at(site).opencl, block, work_.graph.values[value].bytes);
  }
  slot_of(rings_[value].host, frame) = std::move(block);
}

const Block& Storage::on_host(int value, std::int64_t frame) const {
  const auto source = work_.source_of(value);
  return slot_of(rings_[source.value].host, frame - source.lag);
}

const cl::Buffer& Storage::on_device(int value, Site site, std::int64_t frame) const {
  const auto source = work_.source_of(value);
  return slot_of(rings_[source.value].devices.at(site), frame - source.lag);
}

void Storage::bind_callers_buffer(int value, std::int64_t frame, const CallerBuffers& buffers) {
  if (!may_be_callers(value)) return;
  Rings& rings = rings_[value];
  cl::Buffer& bound = slot_of(rings.devices.at(callers_site), frame);
  const auto given = buffers.by_value.find(value);
  if (given != buffers.by_value.end() && given->second.is_accessible &&
      (given->second.has_slack || !rings.needs_slack)) {
    bound = given->second.buffer;
    return;
  }
  rings.copies.resize(ring_size_);
  cl::Buffer& copy = slot_of(rings.copies, frame);
  if (copy() == nullptr) copy = make_buffer(callers_site, work_.graph.values[value].bytes);
  bound = copy;
}

Block Storage::download_input(int value, const CallerBuffers& buffers) {
  const ValueNode& node = work_.graph.values[value];
  Block block = machine_.memory->take(node.bytes);
  const std::vector after{buffers.ready};
  try {
    if (node.bytes > 0)
      buffers.queue.enqueueReadBuffer(buffers.by_value.at(value).buffer, CL_TRUE, 0, node.bytes, block.get(),
                                      &after);
  } catch (const cl::Error& error) {
    throw machine_.at(callers_site).opencl->failure("downloading '" + node.name + "'", error);
  }
  return block;
}

void Storage::begin_frame(std::int64_t frame, const FrameRequest& request) {
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const int input = work_.inputs[i];
    const bool is_on_device = request.on_device.by_value.contains(input);
    const bool needs_download = is_on_device && schedule_.residences[input].host_reader >= 0;
    replace_block(input, frame,
                  needs_download ? download_input(input, request.on_device) : request.inputs[i]);
    bind_callers_buffer(input, frame, request.on_device);
    rings_[input].came_on_device = is_on_device;
  }
  for (const int output : work_.device_outputs) bind_callers_buffer(output, frame, request.on_device);
  for (const int output : work_.outputs) {
    slot_of(rings_[output].host, frame).reset();
    replace_block(output, frame, machine_.memory->take(work_.graph.values[output].bytes));
  }
}

void Storage::end_frame(std::int64_t frame) {
  for (const int input : work_.inputs) {
    if (schedule_.residences[input].is_carried || rings_[input].host.empty()) continue;
    for (auto& [site, ring] : rings_[input].devices) {
      if (is_shared(input, site)) slot_of(ring, frame) = cl::Buffer();
    }
    slot_of(rings_[input].host, frame).reset();
  }
}

void Storage::begin_task(int task, std::int64_t frame) {
  for (const int output : work_.graph.tasks[task].outputs()) {
    Rings& rings = rings_[output];
    if (rings.reads_left.empty()) continue;
    slot_of(rings.host, frame) = short_lived_pool_->take(work_.graph.values[output].bytes);
    slot_of(rings.reads_left, frame) = schedule_.residences[output].reads + 1;
  }
}

void Storage::end_task(int task, std::int64_t frame) {
  for (const int port : work_.graph.tasks[task].ports) {
    Rings& rings = rings_[port];
    if (!rings.reads_left.empty() && --slot_of(rings.reads_left, frame) == 0)
      slot_of(rings.host, frame).reset();
  }
}

StateBytes Storage::read_state(int state, std::int64_t frame) const {
  const std::size_t size = work_.graph.values[state].bytes;
  const Block block = machine_.memory->take(size);
  if (const Rings& rings = rings_[work_.source_of(state).value];
      !rings.host.empty() && on_host(state, frame)) {
    std::copy_n(on_host(state, frame).get(), size, block.get());
  } else {
    const Site site = rings.devices.begin()->first;
    machine_.at(site).opencl->read(on_device(state, site, frame), {block.get(), size});
  }
  return {block, size};
}

void Storage::write_state(int state, std::int64_t frame, std::span<const std::byte> bytes) {
  const auto [value, lag] = work_.source_of(state);
  if (!rings_[value].host.empty()) {
    // The old block may be a result that the caller holds.
    if (schedule_.residences[value].is_shared_with_caller)
      replace_block(value, frame - lag, machine_.memory->take(bytes.size()));
    std::ranges::copy(bytes, on_host(state, frame).get());
    bytes = {on_host(state, frame).get(), bytes.size()};
  }
  for (const auto& [site, ring] : rings_[value].devices)
    machine_.at(site).opencl->write(slot_of(ring, frame - lag), bytes);
}

}  // namespace marey::detail
