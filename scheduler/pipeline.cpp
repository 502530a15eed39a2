#include "scheduler/pipeline.hpp"

#include <fmt/core.h>

#include "scheduler/parallel.hpp"
#include "scheduler/runtime/executor.hpp"

namespace marey {

bool Pending::ready() const {
  return results_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

std::byte* Pending::memory_of(ValueId output) const {
  for (const auto& [value, block] : results_.get()) {
    if (value == output.index) return block.get();
  }
  throw Error("this value is not among the outputs that its graph was compiled with");
}

Pipeline::Pipeline(std::unique_ptr<detail::Executor> executor) : executor_(std::move(executor)) {}
Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

int Pipeline::depth() const { return executor_->depth(); }

PipelineReport Pipeline::report() const { return executor_->report(); }

void Pipeline::check_input(std::size_t input, std::size_t bytes) const {
  const auto& schedule = executor_->schedule();
  if (input >= schedule.inputs.size()) {
    throw Error(fmt::format("the graph takes only {} inputs", schedule.inputs.size()));
  }
  const auto& value = schedule.graph.values[schedule.inputs[input]];
  if (bytes != value.bytes) {
    throw Error(fmt::format("input '{}' has {} bytes, but its graph was built for {}", value.name, bytes,
                            value.bytes));
  }
}

Block Pipeline::stage_rows(std::size_t input, ImageView<const std::byte> rows) {
  check_input(input, rows.size.area());
  Block block = executor_->storage().fresh_block(executor_->schedule().inputs[input]);
  const ImageView<std::byte> staged{block.get(), rows.size};

  // One core copies a large frame more slowly than a GPU processes it.
  constexpr int bytes_per_thread = 1 << 18;
  executor_->machine().threads.execute([&] {
    parallel_for(rows.size.height, pieces(bytes_per_thread, std::max(rows.size.width, 1)),
                 [&](int begin, int end) {
                   for (int y = begin; y < end; ++y) std::copy_n(rows.row(y), rows.size.width, staged.row(y));
                 });
  });
  return block;
}

Pending Pipeline::submit_blocks(std::vector<Block> blocks) {
  const std::size_t expected = executor_->schedule().inputs.size();
  if (blocks.size() != expected) {
    throw Error(fmt::format("the graph takes {} inputs, not {}", expected, blocks.size()));
  }
  return Pending(executor_->submit(std::move(blocks)));
}

Snapshot Pipeline::save() {
  const std::int64_t frame = executor_->drain();
  executor_->rethrow_broken_state();
  Snapshot snapshot;
  for (const int state : executor_->schedule().states) {
    snapshot.states_[state] = executor_->storage().read_state(state, frame);
  }
  return snapshot;
}

void Pipeline::restore(const Snapshot& snapshot) {
  const auto& schedule = executor_->schedule();
  for (const int state : schedule.states) {
    const auto saved = snapshot.states_.find(state);
    if (saved == snapshot.states_.end() || saved->second.size() != schedule.graph.values[state].bytes) {
      throw Error(fmt::format("the snapshot is of another graph: it has nothing that fits '{}'",
                              schedule.graph.values[state].name));
    }
  }
  for (const int state : schedule.states) set_bytes({state}, snapshot.states_.at(state));
  executor_->forget_failure();
}

void Pipeline::set_bytes(ValueId state, std::span<const std::byte> bytes) {
  const auto& schedule = executor_->schedule();
  if (std::ranges::count(schedule.states, state.index) == 0 ||
      schedule.graph.values[state.index].bytes != bytes.size()) {
    throw Error("this value is not state that the pipeline uses");
  }
  executor_->storage().write_state(state.index, executor_->drain(), bytes);
}

}  // namespace marey
