#include "jobs/calls/routine.hpp"

#include <fmt/core.h>

namespace marey {

void RoutineJob::deliver(JobRun& run) {
  const io::Sources sources = open_for_routine(run);
  RoutineRunner runner(*this, run, sources);
  if (runner.routine().has_one_frame) run.limit_to_one_frame();
  const auto feed = run.feed(sources, runner.routine().reading);
  const auto deliver_oldest = [&] {
    auto result = runner.pop();
    if (!result) return false;
    run.deliver(std::move(*result));
    run.finish_frame(*sources.front());
    return true;
  };

  // The frames in flight come before an error of the input.
  std::exception_ptr broke_off;
  for (;;) {
    std::optional<io::Frames> frames;
    try {
      run.stop_if_asked();
      frames = feed->next();
    } catch (const Error&) {
      broke_off = std::current_exception();
    }
    if (!frames) break;
    runner.push(*frames);
    while (runner.is_due()) deliver_oldest();
  }
  while (deliver_oldest()) {
  }
  if (broke_off) std::rethrow_exception(broke_off);
  run.finish_stream(*sources.front(), feed->ended_early());
}

RoutineRunner::RoutineRunner(RoutineJob& job, JobRun& run, const io::Sources& sources)
    : job_(job), run_(run), sources_(sources) {
  build();
}

void RoutineRunner::build() {
  routine_ = job_.routine(run_, sources_);
  pipeline_ = &run_.compile(routine_.graph, routine_.outputs);
  if (routine_.before_first) routine_.before_first(*pipeline_);
}

Pending RoutineRunner::submit(const io::Frames& frames) {
  if (const auto graph = routine_.refit ? routine_.refit(frames) : std::nullopt) {
    pipeline_ = nullptr;
    pipeline_ = &run_.compile(*graph, routine_.outputs);
  }
  if (pipeline_ == nullptr) throw Error("an earlier frame has failed, so no more can be processed");
  if (routine_.submit) return routine_.submit(*pipeline_, frames);
  if (routine_.reading == Reading::floats)
    return sources_[0]->has_colour() ? pipeline_->submit(frames.floats_in_colour())
                                     : pipeline_->submit(frames.floats);
  if (routine_.reading == Reading::colour) return pipeline_->submit(frames.first_in_colour());
  return sources_.size() == 1 ? pipeline_->submit(frames.first())
                              : pipeline_->submit(frames.first(), frames.grey.view()[1]);
}

void RoutineRunner::push(const io::Frames& frames) {
  const Pending result = submit(frames);
  if (!routine_.after_first) return void(in_flight_.emplace_back(frames, result));
  if (!earlier_) routine_.after_first(*pipeline_);
  if (earlier_ && !frames.follows_loss) in_flight_.emplace_back(*earlier_, result);
  earlier_ = frames;
}

bool RoutineRunner::is_due() const {
  return !in_flight_.empty() && (pipeline_ == nullptr || std::ssize(in_flight_) >= pipeline_->depth() ||
                                 in_flight_.front().second.ready());
}

std::optional<JobResult> RoutineRunner::pop() {
  if (in_flight_.empty()) return std::nullopt;
  auto [frames, result] = std::move(in_flight_.front());
  in_flight_.pop_front();
  while (routine_.outgrows && routine_.outgrows(result)) {
    build();
    result = submit(frames);
    for (auto& later : in_flight_) later.second = submit(later.first);
  }
  return JobResult{frames.index, frames.time_s, routine_.read(frames, result)};
}

void require_one_size(const io::Sources& sources, const std::string& why) {
  const Size size = sources.front()->size(), other = sources.back()->size();
  if (other == size) return;
  throw io::file_error(sources.back()->name(),
                       fmt::format("it is {}x{}, but {} is {}x{}{}", other.width, other.height,
                                   sources.front()->name().string(), size.width, size.height, why));
}

}  // namespace marey
