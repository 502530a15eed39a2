#include "scheduler/runtime/storage.hpp"

namespace marey::detail {
namespace {

constexpr std::size_t min_lent_bytes = 256 << 10;

template <class Ring>
auto& place_of(Ring& ring, std::int64_t frame) {
  const std::int64_t size = std::ssize(ring);
  return ring[(frame + size) % size];  // Frame 0 finds its state at frame -1.
}

bool is_per_frame(const ValueNode& node) {
  return node.origin == Origin::task || node.origin == Origin::input;
}

}  // namespace

Storage::Storage(const Machine& machine, const Work& work, const Schedule& schedule, int ring_size)
    : machine_(machine),
      work_(work),
      schedule_(schedule),
      ring_size_(ring_size),
      rings_(work.graph.values.size()) {
  for (int value = 0; value < std::ssize(rings_); ++value) {
    allocate(value);
    const ValueNode& node = work.graph.values[value];
    if (node.origin == Origin::constant) write_state(value, 0, node.contents);
  }
  for (const int state : work.states)
    write_state(state, 0, std::vector<std::byte>(work.graph.values[state].bytes));
}

void Storage::allocate(int value) {
  const ValueNode& node = work_.graph.values[value];
  const Residence& residence = schedule_.residences[value];
  Rings& rings = rings_[value];
  for (Site site = 1; site <= std::ssize(machine_.devices); ++site) {
    if (!residence.at(site)) continue;
    auto& ring = rings.devices[site];
    ring.resize(is_per_frame(node) && residence.leaves_its_step ? ring_size_ : 1);
    // Launches are bound before a shared value has memory, so it needs a stand-in.
    const std::size_t bytes = is_shared(value, site) ? 0 : node.bytes;
    for (cl::Buffer& buffer : ring) buffer = machine_.at(site).opencl->make_buffer(bytes);
    device_bytes_ += bytes * ring.size();
  }

  if (!residence.at(host_site)) return;
  rings.host.resize(is_per_frame(node) ? ring_size_ : 1);
  if (residence.escapes) return;
  if (node.origin == Origin::task && node.bytes >= min_lent_bytes && !residence.on_a_device() &&
      !residence.is_carried) {
    rings.reads_left.resize(ring_size_);
    return;
  }
  for (int place = 0; place < std::ssize(rings.host); ++place)
    replace_block(value, place,
                  residence.on_a_device() ? machine_.memory->take(node.bytes) : make_block(node.bytes));
}

bool Storage::is_shared(int value, Site site) const {
  const int source = work_.source_of(value).value;
  const Residence& residence = schedule_.residences[source];
  // A device's part of a split may write past its pieces, so it needs memory of its own.
  return machine_.at(site).route == Route::shared && residence.at(host_site) && !residence.is_pieced &&
         is_per_frame(work_.graph.values[source]);
}

bool Storage::changes_buffer(int value, Site site) const {
  return is_shared(value, site) && schedule_.residences[work_.source_of(value).value].escapes;
}

void Storage::replace_block(int value, std::int64_t frame, Block block) {
  for (auto& [site, ring] : rings_[value].devices) {
    if (is_shared(value, site))
      place_of(ring, frame) =
          machine_.memory->share(*machine_.at(site).opencl, block, work_.graph.values[value].bytes);
  }
  place_of(rings_[value].host, frame) = std::move(block);
}

const Block& Storage::on_host(int value, std::int64_t frame) const {
  const auto source = work_.source_of(value);
  return place_of(rings_[source.value].host, frame - source.lag);
}

const cl::Buffer& Storage::on_device(int value, Site site, std::int64_t frame) const {
  const auto source = work_.source_of(value);
  return place_of(rings_[source.value].devices.at(site), frame - source.lag);
}

void Storage::begin_frame(std::int64_t frame, const std::vector<Block>& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) replace_block(work_.inputs[i], frame, inputs[i]);
  for (const int output : work_.outputs) {
    place_of(rings_[output].host, frame).reset();
    replace_block(output, frame, machine_.memory->take(work_.graph.values[output].bytes));
  }
}

void Storage::begin_task(int task, std::int64_t frame) {
  for (const int output : work_.graph.tasks[task].outputs()) {
    Rings& rings = rings_[output];
    if (rings.reads_left.empty()) continue;
    place_of(rings.host, frame) = lender_->take(work_.graph.values[output].bytes);
    place_of(rings.reads_left, frame) = schedule_.residences[output].reads + 1;
  }
}

void Storage::end_task(int task, std::int64_t frame) {
  for (const int port : work_.graph.tasks[task].ports) {
    Rings& rings = rings_[port];
    if (!rings.reads_left.empty() && --place_of(rings.reads_left, frame) == 0)
      place_of(rings.host, frame).reset();
  }
}

StateBytes Storage::read_state(int state, std::int64_t frame) const {
  const std::size_t size = work_.graph.values[state].bytes;
  const Block block = machine_.memory->take(size);
  if (const Rings& rings = rings_[work_.source_of(state).value]; !rings.host.empty()) {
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
    if (schedule_.residences[value].escapes)
      replace_block(value, frame - lag, machine_.memory->take(bytes.size()));
    std::ranges::copy(bytes, on_host(state, frame).get());
    bytes = {on_host(state, frame).get(), bytes.size()};
  }
  for (const auto& [site, ring] : rings_[value].devices)
    machine_.at(site).opencl->write(place_of(ring, frame - lag), bytes);
}

}  // namespace marey::detail
