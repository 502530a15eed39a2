#include "scheduler/recording.hpp"

#include "scheduler/runtime/supervisor.hpp"

namespace marey::detail {
namespace {

constexpr std::size_t max_recorded_bytes = 256 << 20;
constexpr std::size_t max_recorded_frames = 64;
constexpr std::size_t min_recorded_frames = 8;

}  // namespace

std::shared_ptr<Recording> Recording::attach_to(Pipeline& pipeline) {
  const Work& work = pipeline.supervisor_->work();
  if (pipeline.supervisor_->machine().options.queue != nullptr)
    throw UsageError("a pipeline on the caller's queue cannot be recorded");
  auto recording = std::make_shared<Recording>();
  recording->graph_ = work.graph;
  for (const int output : work.outputs) recording->outputs_.push_back({output});
  std::size_t frame_bytes = 1;
  for (const int input : work.inputs)
    frame_bytes += recording->input_bytes_.emplace_back(work.graph.values[input].bytes);
  recording->max_frames_ = std::clamp<std::size_t>(max_recorded_bytes / frame_bytes, 2, max_recorded_frames);
  pipeline.supervisor_->record_into(recording);
  return recording;
}

void Recording::add(const std::vector<Block>& inputs) {
  ++submitted_;
  if (frames_.size() < max_frames_) frames_.push_back(inputs);
}

void Recording::note_state_change() {
  if (frames_.size() >= std::min(min_recorded_frames, max_frames_)) {
    max_frames_ = frames_.size();
  } else {
    frames_.clear();
  }
}

Recording::Replay Recording::replay_on(const Engine& engine) const {
  if (frames_.empty()) throw Error("no frame was recorded");
  Replay replay{
      Pipeline(std::make_unique<Supervisor>(engine.machine_, Work(graph_, outputs_, engine.options().pins))),
      {}};
  replay.pipeline.supervisor_->set(start_);
  for (const auto& inputs : frames_) {
    auto& copies = replay.frames.emplace_back();
    for (std::size_t i = 0; i < inputs.size(); ++i)
      std::copy_n(inputs[i].get(), input_bytes_[i],
                  copies.emplace_back(engine.allocate_bytes(input_bytes_[i])).get());
  }
  return replay;
}

std::string Recording::bytes_of(const Pending& result) const {
  std::string bytes;
  for (const ValueId output : outputs_) {
    const ValueNode& value = graph_.values[output.index];
    const auto* memory = static_cast<const std::byte*>(result.memory_of(output, false));
    bytes += value.specified_bytes != nullptr
                 ? value.specified_bytes(memory)
                 : std::string(reinterpret_cast<const char*>(memory), value.bytes);
  }
  return bytes;
}

Pending Recording::Replay::submit(std::int64_t step) {
  const std::int64_t count = std::ssize(frames);
  const std::int64_t place = count == 1 ? 0 : step % (2 * count - 2);
  return pipeline.submit_frame({frames[place < count ? place : 2 * count - 2 - place]});
}

}  // namespace marey::detail
