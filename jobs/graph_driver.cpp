#include "jobs/graph_driver.hpp"

#include <fmt/format.h>

#include "io/pipe_input.hpp"

namespace marey::jobs {
namespace {

struct GraphState : SavedState {
  Snapshot snapshot;
  std::vector<int> structure;
};

bool carries_state(const PipelineReport& report) {
  return std::ranges::any_of(report.tasks, [](const TaskReport& task) {
    return std::ranges::any_of(task.inputs, &TaskReport::Input::is_carried);
  });
}

}  // namespace

std::unique_ptr<io::FrameReader> read_once(io::Frames frames) {
  struct Reader final : io::FrameReader {
    std::optional<io::Frames> left;
    std::optional<io::Frames> next() override { return std::exchange(left, std::nullopt); }
  };
  auto reader = std::make_unique<Reader>();
  reader->left = std::move(frames);
  return reader;
}

FrameInfo GraphDriver::start() {
  std::set<int> wanted;
  for (const ValueId value : job_.hooks.check_needs) wanted.insert(value.index);
  for (const ValueId value : job_.wanted_values) wanted.insert(value.index);
  for (const Output& output : job_.outputs) {
    for (const ValueId value : output.type.needs) {
      if (output.is_wanted) wanted.insert(value.index);
    }
  }
  for (const int index : wanted) wanted_.push_back({index});
  job_.run.drop_pipeline();
  if (!wanted_.empty()) pipeline_ = &job_.run.compile(job_, wanted_);
  has_state_ = carries_state(job_.run.report());

  FrameInfo info{job_.result_frames(), has_state_};
  if (!job_.hooks.before_first) info.warm_up = job_.pairs_frames ? 0 : 1;
  info.can_seek = job_.lead == nullptr || !io::is_pipe(job_.lead->name());
  return info;
}

bool GraphDriver::seek(const SeekPosition& position) {
  stream_.reset();
  reader_.reset();
  earlier_.reset();
  saved_.clear();
  if (has_state_ && !restore(position.state.get())) return false;
  if (job_.hooks.after_seek) job_.hooks.after_seek();
  wants_state_ = nullptr;

  if (job_.handed == nullptr) {
    const bool keeps_lost = job_.is_viewed() || job_.range.end - job_.range.begin == 1;
    reader_ = open_reader({position.frame, job_.range.end, job_.range.is_live, keeps_lost});
    if (job_.pairs_frames) earlier_ = reader_->next();
    if (earlier_ && !position.state && pipeline_ != nullptr) begin_pairs(*earlier_);
  }
  wants_state_ = position.wants_state;
  next_result_ = position.frame;
  if (pipeline_ != nullptr) {
    stream_.emplace(
        reader_.get(), pipeline_->depth(), [this](io::Frames& frames) { return submit(frames); },
        [this] { job_.run.stop_if_asked(); });
  }
  return true;
}

std::optional<Frame> GraphDriver::next(bool runs_ahead) {
  if (!stream_) {
    job_.run.stop_if_asked();
    std::optional<io::Frames> frames = reader_->next();
    if (frames && job_.pairs_frames) frames = std::exchange(earlier_, frames);
    return frames ? std::optional(Frame{*frames}) : std::nullopt;
  }
  stream_->set_depth(runs_ahead && pipeline_ != nullptr ? pipeline_->depth() : 1);
  while (auto finished = stream_->next()) {
    if (auto frame = finish(std::move(*finished))) return frame;
  }
  return std::nullopt;
}

void GraphDriver::push(io::Frames frames) {
  if (job_.pairs_frames && !earlier_) return begin_pairs(std::move(frames));
  stream_->push(std::move(frames));
}

std::optional<Frame> GraphDriver::pop() {
  while (auto finished = stream_->pop()) {
    if (auto frame = finish(std::move(*finished))) return frame;
  }
  return std::nullopt;
}

/// A snapshot goes by the numbers of its graph's values. The outputs come last, so if they have kept their
/// numbers, so has the state.
std::vector<int> GraphDriver::structure() const {
  std::vector<int> numbers;
  for (const Output& output : job_.outputs) {
    for (const ValueId value : output.type.needs) numbers.push_back(value.index);
  }
  return numbers;
}

std::shared_ptr<const SavedState> GraphDriver::save() {
  if (!has_state_ || !stream_) return nullptr;
  auto state = std::make_shared<GraphState>();
  state->frame = next_result_;
  state->snapshot = pipeline_->save();
  state->bytes = state->snapshot.bytes();
  state->structure = structure();
  return state;
}

/// With no state, goes back to before the first frame.
bool GraphDriver::restore(const SavedState* state) {
  const auto* own = static_cast<const GraphState*>(state);
  if (own == nullptr) {
    if (!is_state_blank_) pipeline_->clear();
    if (job_.hooks.before_first) job_.hooks.before_first(*pipeline_);
  } else {
    if (own->structure != structure()) return false;
    try {
      pipeline_->restore(own->snapshot);
    } catch (const Error&) {
      return false;  // A setting has changed the size of some state.
    }
  }
  is_state_blank_ = false;
  return true;
}

std::unique_ptr<io::FrameReader> GraphDriver::open_reader(io::FrameRange range) {
  if (job_.hooks.open_reader) return job_.hooks.open_reader(range);
  if (job_.sources == nullptr) return read_once({.index = range.begin});
  Run& run = job_.run;
  auto feed = std::make_unique<io::FrameFeed>(engine_.emplace(run.engine()), *job_.sources, range,
                                              job_.reads_colour ? static_cast<int>(job_.sources->size()) : 0,
                                              job_.reads_grey, job_.reads_yuv);
  if (job_.is_viewed()) return feed;  // It goes on with the same sources.
  feed->on_end = [&run, &ending = *feed] {
    run.inputs.stops_waiting = true;
    if (!run.options.live) return;
    run.add_figure("dropped_frames", static_cast<double>(ending.dropped()));
    if (ending.dropped() > 0)
      run.listener.warn(fmt::format("{} frames came too fast, and were dropped", ending.dropped()));
  };
  return feed;
}

/// The first frame has no result, and only leaves its state to the second.
void GraphDriver::begin_pairs(io::Frames first) {
  submit(first);
  if (job_.hooks.after_first) job_.hooks.after_first(*pipeline_);
  earlier_ = std::move(first);
}

Pending GraphDriver::submit(io::Frames& frames) {
  if (has_state_ && wants_state_ && wants_state_(next_result_)) saved_[next_result_] = save();
  next_result_ = frames.index + (job_.pairs_frames ? 0 : 1);
  if (const auto graph = job_.hooks.prepare ? job_.hooks.prepare(frames) : std::nullopt) {
    pipeline_ = nullptr;
    pipeline_ = &job_.run.compile(*graph, wanted_);
  }
  if (pipeline_ == nullptr) throw Error("an earlier frame has failed, so no more can be processed");
  if (job_.hooks.submit) return job_.hooks.submit(*pipeline_, frames);
  std::vector<Pipeline::Input> inputs;
  for (const auto& binding : job_.bindings) inputs.push_back(binding(frames));
  return pipeline_->submit_list(inputs);
}

/// Nothing for a pair of frames with a damaged stretch between them.
std::optional<Frame> GraphDriver::finish(io::FrameStream::Finished finished) {
  Frame frame{std::move(finished.first), std::move(finished.second)};
  if (frame.images.is_lost && !job_.is_viewed()) return frame;  // No sink takes it.
  while (job_.hooks.check && !job_.hooks.check(frame)) {
    frame.result = submit(frame.images);
    stream_->resubmit();
  }
  if (job_.pairs_frames) {
    std::swap(frame.images, *earlier_);
    if (earlier_->follows_loss) return std::nullopt;
  }
  if (const auto saved = saved_.extract(frame.images.index)) frame.state_before = saved.mapped();
  return frame;
}

}  // namespace marey::jobs
