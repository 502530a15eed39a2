#include "jobs/runner.hpp"

#include <fmt/format.h>

#include "jobs/request.hpp"
#include "jobs/sinks.hpp"

namespace marey::jobs {

Runner::Runner(Job& job, Run& run, const io::Sources* handed)
    : definition_(job, run, cache_, handed),
      driver_(definition_.driver != nullptr ? *definition_.driver : graph_driver_) {
  sinks_.emplace_back("write results", open_file_sink(definition_));
  if (!run.options.overlay.empty()) sinks_.emplace_back("write overlay", open_overlay_sink(definition_));
  if (run.options.destination == Destination::memory)
    sinks_.emplace_back("hand over results", open_memory_sink(definition_));
  if (definition_.hooks.before_frames) definition_.hooks.before_frames();
  driver_.seek({driver_.start().frames.begin});
}

void Runner::write(const Frame& frame) {
  for (const auto& sink : sinks_)
    definition_.run.trace_writing(sink.first, job_writer_lane, frame.images.index - definition_.range.begin,
                                  [&] { sink.second(frame); });
}

void Runner::finish_writing() {
  for (Writer& writer : definition_.writers) writer.finish();
}

void Runner::run_to_end(std::int64_t& frames_done) try {
  write_all(frames_done);
} catch (const std::exception&) {
  for (Writer& writer : definition_.writers)
    frames_done = std::min(frames_done, writer.frames_before_failure().value_or(frames_done));
  finish_writing();  // A writer's failure came first.
  throw;
}

void Runner::write_all(std::int64_t& frames_done) {
  Definition& job = definition_;
  while (const auto frame = driver_.next(true)) {
    if (frame->images.is_lost && job.range.end - job.range.begin == 1)
      throw io::file_error(job.lead->name(), fmt::format("frame {} is damaged", frame->images.index));
    if (frame->images.is_lost) continue;
    write(*frame);
    const io::FrameRange all = job.result_frames();
    job.run.listener.progress(
        ++frames_done, all.end == io::FrameRange().end ? std::nullopt : std::optional(all.end - all.begin));
  }

  job.run.trace_writing("finish writing", job_writer_lane, frames_done, [&] { finish_writing(); });

  const io::FrameSource* shortest = driver_.ended_early();
  if (frames_done == 0 && job.pairs_frames) {
    throw io::file_error(job.lead->name(),
                         fmt::format("{} takes two frames, but there is none after frame {}", job.about.name,
                                     job.range.begin));
  }
  if (frames_done == 0) throw ends_before(shortest != nullptr ? *shortest : *job.lead, job.range.begin);
  if (shortest != nullptr) {
    job.run.listener.warn(fmt::format("{} ends first, so the other views' frames from {} on are not used",
                                      shortest->name().string(), job.range.begin + frames_done));
  }
  if (job.hooks.after_last) job.hooks.after_last();
}

void execute(Job& job, RunOptions options, JobListener& listener) {
  Run run(std::move(options), listener);
  for (const Path& input : named_inputs(job.parameters())) run.files.protect(input);
  std::int64_t frames_done = 0;
  try {
    Runner(job, run).run_to_end(frames_done);
  } catch (const std::exception&) {
    if (frames_done > 0) run.publish(job, frames_done);
    run.stop_if_asked();  // A pipe that was told to stop waiting looks cut short.
    throw;
  }
  run.publish(job, frames_done);
}

}  // namespace marey::jobs
