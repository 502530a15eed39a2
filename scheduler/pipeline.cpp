#include "marey/pipeline.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include "marey/parallel.hpp"
#include "scheduler/runtime/supervisor.hpp"

namespace marey {
namespace {

std::string type_name(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

}  // namespace

std::size_t Snapshot::bytes() const {
  std::size_t sum = 0;
  for (const auto& [state, saved] : states_) sum += saved.size;
  return sum;
}

bool Pending::ready() const {
  return results_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void* Pending::memory_of(ValueId output, bool is_on_device) const {
  for (const detail::OutputMemory& result : results_.get()) {
    if (result.value == output.index && result.is_on_device == is_on_device) return result.memory.get();
  }
  throw Error(fmt::format("this value is not among the {}outputs that its graph was compiled with",
                          is_on_device ? "device " : ""));
}

Pipeline::Pipeline(std::unique_ptr<detail::Supervisor> supervisor) : supervisor_(std::move(supervisor)) {}
Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

int Pipeline::depth() const { return supervisor_->depth(); }

PipelineReport Pipeline::report() const { return supervisor_->report(); }

int Pipeline::check_input(const detail::FrameData& frame, const detail::InputType& given, std::size_t bytes) {
  const std::size_t input = frame.inputs.size();
  const auto& work = supervisor_->work();
  if (input >= work.inputs.size()) {
    throw Error(fmt::format("the graph takes only {} inputs", work.inputs.size()));
  }
  const auto& value = work.graph.values[work.inputs[input]];
  const auto refuse = [&](const std::string& found, const std::string& wanted) {
    throw Error(fmt::format("input '{}' {}, but its graph was built for {}", value.name, found, wanted));
  };
  const detail::InputType& wanted = value.input_type;
  if (given.view != nullptr && wanted.view != nullptr && *given.view != *wanted.view)
    refuse("is of type " + type_name(*given.view), type_name(*wanted.view));
  if (given.size && wanted.size && given.size != wanted.size) {
    refuse(fmt::format("has {} rows of {}", given.size->height, given.size->width),
           fmt::format("{} rows of {}", wanted.size->height, wanted.size->width));
  }
  if (bytes != value.bytes) refuse(fmt::format("has {} bytes", bytes), std::to_string(value.bytes));
  if (given.shape && given.are_equal == wanted.are_equal &&
      !wanted.are_equal(given.shape.get(), wanted.shape.get()))
    refuse("has the right number of bytes", "another shape");
  return work.inputs[input];
}

void Pipeline::stage(detail::FrameData& frame, DeviceOutput output) {
  const auto& work = supervisor_->work();
  if (std::ranges::count(work.device_outputs, output.value.index) == 0)
    throw Error("this value is not among the device outputs that its graph was compiled with");
  if (!frame.device_buffers.emplace(output.value.index, output.memory).second)
    throw Error(fmt::format("output '{}' is given two buffers", work.graph.values[output.value.index].name));
}

Block Pipeline::stage_rows(ImageView<const std::byte> rows) {
  Block block = supervisor_->machine().memory->take(rows.size.area());
  const ImageView<std::byte> staged{block.get(), rows.size};

  // One core copies a large frame more slowly than a GPU processes it.
  constexpr int bytes_per_thread = 1 << 18;
  supervisor_->machine().threads->execute([&] {
    parallel_for(rows.size.height, pieces(bytes_per_thread, std::max(rows.size.width, 1)),
                 [&](int begin, int end) {
                   for (int y = begin; y < end; ++y) std::copy_n(rows.row(y), rows.size.width, staged.row(y));
                 });
  });
  return block;
}

Pending Pipeline::submit_frame(detail::FrameData frame) {
  const std::size_t expected = supervisor_->work().inputs.size();
  if (frame.inputs.size() != expected) {
    throw Error(fmt::format("the graph takes {} inputs, not {}", expected, frame.inputs.size()));
  }
  return Pending(supervisor_->submit(std::move(frame)));
}

Snapshot Pipeline::save() {
  Snapshot snapshot;
  snapshot.states_ = supervisor_->save();
  return snapshot;
}

void Pipeline::restore(const Snapshot& snapshot) {
  const auto& work = supervisor_->work();
  detail::States states;
  for (const int state : work.states) {
    const auto saved = snapshot.states_.find(state);
    if (saved == snapshot.states_.end() || saved->second.size != work.graph.values[state].bytes) {
      throw Error(
          fmt::format("the snapshot is of another graph or other outputs: it has nothing that fits '{}'",
                      work.graph.values[state].name));
    }
    states.insert(*saved);
  }
  supervisor_->restore(states);
}

void Pipeline::clear() {
  const auto& work = supervisor_->work();
  detail::States states;
  for (const int state : work.states) {
    const std::size_t size = work.graph.values[state].bytes;
    std::fill_n((states[state] = {detail::make_block(size), size}).block.get(), size, std::byte{});
  }
  supervisor_->restore(states);
}

void Pipeline::set_bytes(ValueId state, std::span<const std::byte> bytes) {
  const auto& work = supervisor_->work();
  if (std::ranges::count(work.states, state.index) == 0 ||
      work.graph.values[state.index].bytes != bytes.size())
    throw Error("this value is not state that the pipeline uses");
  const Block copy = detail::make_block(bytes.size());
  std::ranges::copy(bytes, copy.get());
  supervisor_->set({{state.index, {copy, bytes.size()}}});
}

}  // namespace marey
