#include "scheduler/runtime/storage.hpp"

namespace marey::detail {
namespace {

constexpr std::size_t least_lent_bytes = 256 << 10;

template <class Ring>
auto& place_of(Ring& ring, std::int64_t frame) {
  const std::int64_t size = std::ssize(ring);
  return ring[(frame + size) % size];  // Frame 0 finds its state at frame -1.
}

}  // namespace

Storage::Storage(const Machine& machine, const Schedule& schedule, int ring_size)
    : machine_(machine), schedule_(schedule), ring_size_(ring_size), rings_(schedule.graph.values.size()) {
  for (int value = 0; value < std::ssize(rings_); ++value) {
    const ValueNode& node = schedule.graph.values[value];
    const Residence& residence = schedule.residences[value];
    const bool per_frame = node.origin == Origin::task || node.origin == Origin::input;
    const bool is_lent = residence.host && node.origin == Origin::task && node.bytes >= least_lent_bytes &&
                         !residence.device && !residence.escapes && !residence.is_carried;
    if (is_lent) rings_[value].reads_left.resize(ring_size);
    if (residence.host) {
      rings_[value].host.resize(per_frame ? ring_size : 1);
      for (Block& block : rings_[value].host) {
        if (!residence.escapes && !is_lent) block = fresh_block(value);
      }
    }
    if (residence.device) {
      rings_[value].device.resize(per_frame && residence.leaves_its_step ? ring_size : 1);
      for (cl::Buffer& buffer : rings_[value].device) buffer = machine.device->make_buffer(node.bytes);
      device_bytes_ += node.bytes * rings_[value].device.size();
    }
    if (node.origin == Origin::constant) write_state(value, 0, node.contents);
  }
  for (const int state : schedule.states) {
    write_state(state, 0, std::vector<std::byte>(schedule.graph.values[state].bytes));
  }
}

const Block& Storage::on_host(int value, std::int64_t frame) const {
  const auto source = schedule_.source_of(value);
  return place_of(rings_[source.value].host, frame - source.lag);
}

const cl::Buffer& Storage::on_device(int value, std::int64_t frame) const {
  const auto source = schedule_.source_of(value);
  return place_of(rings_[source.value].device, frame - source.lag);
}

Block Storage::fresh_block(int value) const {
  const std::size_t bytes = schedule_.graph.values[value].bytes;
  const Residence& residence = schedule_.residences[value];
  return residence.escapes || residence.device ? machine_.memory->take(bytes) : make_block(bytes);
}

void Storage::begin_frame(std::int64_t frame, std::vector<Block> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    place_of(rings_[schedule_.inputs[i]].host, frame) = std::move(inputs[i]);
  }
  for (const int output : schedule_.outputs) {
    Block& block = place_of(rings_[output].host, frame);
    block.reset();
    block = fresh_block(output);
  }
}

void Storage::begin_task(int task, std::int64_t frame) {
  for (const int output : schedule_.graph.tasks[task].outputs()) {
    Rings& rings = rings_[output];
    if (rings.reads_left.empty()) continue;
    place_of(rings.host, frame) = lender_->take(schedule_.graph.values[output].bytes);
    place_of(rings.reads_left, frame) = schedule_.residences[output].reads + 1;
  }
}

void Storage::end_task(int task, std::int64_t frame) {
  for (const int port : schedule_.graph.tasks[task].ports) {
    Rings& rings = rings_[port];
    if (!rings.reads_left.empty() && --place_of(rings.reads_left, frame) == 0)
      place_of(rings.host, frame).reset();
  }
}

std::vector<std::byte> Storage::read_state(int state, std::int64_t frame) const {
  std::vector<std::byte> bytes(schedule_.graph.values[state].bytes);
  if (schedule_.residences[schedule_.source_of(state).value].host) {
    std::copy_n(on_host(state, frame).get(), bytes.size(), bytes.begin());
  } else {
    machine_.device->read(on_device(state, frame), bytes);
  }
  return bytes;
}

void Storage::write_state(int state, std::int64_t frame, std::span<const std::byte> bytes) {
  const auto [value, lag] = schedule_.source_of(state);
  if (schedule_.residences[value].host) {
    Block& block = place_of(rings_[value].host, frame - lag);
    block = fresh_block(value);  // The old one may be a result that the caller holds.
    std::ranges::copy(bytes, block.get());
  }
  if (schedule_.residences[value].device) machine_.device->write(on_device(state, frame), bytes);
}

}  // namespace marey::detail
