#include "jobs/builtin/body_driver.hpp"

#include <fmt/format.h>

#include "io/shape_file.hpp"
#include "jobs/types/poses.hpp"
#include "jobs/types/tables.hpp"

namespace marey::jobs {
namespace {

struct CaptureState : SavedState {
  capture::Capture::Progress progress;
};

/// All that the footage, the body and the first start follow from.
std::string foundation_of(const BodyFiles& files, BodySettings settings, std::uint32_t seed) {
  settings.resolve_method();
  return fmt::format("{} {} {} {} {} {} {} {}", files.footage.rig_name(), static_cast<int>(settings.model),
                     static_cast<int>(settings.cost), settings.start_frames, settings.height_m,
                     static_cast<int>(settings.unit), static_cast<int>(settings.up), seed);
}

}  // namespace

void define_body(Definition& job, const BodyFiles& files, BodySettings& settings) {
  BodyDriver& driver = job.cache.keep(foundation_of(files, settings, job.seed()),
                                      [&] { return BodyDriver(open_body_inputs(job.run, files, settings)); });
  settings.resolve_method();
  driver.serve(job, files, settings);
  show_footage(job, files.footage, driver.footage());

  if (job.is_viewed()) add_tracker_layers(job, driver, settings.cost == BodySettings::Cost::paper);
  job.add_output("model", body_model_type(driver.body), {.help = "the body in the pose that was found"});
  job.add_output("joints", pose_type(driver.body, {job.rate, settings.angles, settings.limb_confidence}),
                 {.files = files.outs,
                  .help = "orange on the subject's left, and blue on their right",
                  .label = "skeleton"});
  job.add_output("shape",
                 text_type("", [&driver] { return io::shape_as_toml(*driver.body, driver.subject().shape); }),
                 {.files = {files.save_shape}});
}

BodyDriver::BodyDriver(BodyInputs inputs)
    : body(std::make_shared<const body::Body>(inputs.body)), inputs_(std::move(inputs)) {}

void BodyDriver::serve(Definition& job, const BodyFiles& files, BodySettings& settings) {
  job.driver = this;
  job_ = &job;
  files_ = files;
  settings_ = &settings;
}

FrameInfo BodyDriver::start() {
  Run& run = job_->run;
  const capture::CaptureOptions options = resolve_capture(run, files_, inputs_, *settings_);
  for (const auto& [frame, joints] : options.corrections) unused_corrections_.insert(frame);
  if (capture_ && capture_->subject()) {
    capture_->retune(run.engine(), options.tracker, options.corrections);
  } else {
    capture_.emplace(run.engine(), inputs_.footage, job_->range, inputs_.body, options,
                     static_cast<capture::CaptureListener&>(*this));
  }

  // The viewer needs to know the frames at once, and they depend on the lags that the first start finds.
  if (job_->is_viewed()) {
    if (!capture_->subject()) {
      run.listener.note("looking for the subject");
      next_of_capture(false);
    }
    settings_->adopt(subject());
    job_->room = room_;
    job_->range.begin = std::max(job_->range.begin, footage().first_frame());
  }
  return {.frames = job_->result_frames(),
          .has_state = true,
          .look_ahead = capture::Capture::max_doubtful_frames};
}

void BodyDriver::found(const body::Subject& subject, std::int64_t frame) {
  announce_subject(job_->run, files_, inputs_, *settings_, subject, frame);
  job_->range.begin = std::max(job_->range.begin, footage().first_frame());
  job_->room = room_ = room_of(footage(), subject.metres_per_unit, subject.ground);
}

Pipeline& BodyDriver::compile(const Graph& graph, const body::TrackerValues& tracker,
                              std::vector<ValueId> outputs) {
  values = tracker;
  if (wanted_values) std::ranges::copy(wanted_values(), std::back_inserter(outputs));
  return job_->run.compile(graph, outputs);
}

bool BodyDriver::seek(const SeekPosition& position) {
  const auto* state = static_cast<const CaptureState*>(position.state.get());
  capture_->rewind(state != nullptr ? std::optional(state->progress) : std::nullopt);
  held_.clear();
  smoothed_ = 0;
  has_ended_ = false;
  broke_off_ = nullptr;
  smoother_.emplace(*body, job_->is_viewed() ? 0 : settings_->smooth_hz, [this](const body::PoseRow& row) {
    std::any_cast<PoseFrame&>(held_[smoothed_++].images.attachment).smoothed = row;
  });
  return true;
}

std::optional<Frame> BodyDriver::next(bool runs_ahead) {
  while (smoothed_ == 0 && !has_ended_) {
    std::optional<capture::Capture::Frame> captured;
    try {
      captured = next_of_capture(runs_ahead);
    } catch (const Error&) {
      broke_off_ = std::current_exception();
    }
    if (captured) {
      hold(*captured);
    } else {
      finish();
    }
  }
  if (held_.empty() && broke_off_) std::rethrow_exception(broke_off_);
  if (held_.empty()) return std::nullopt;
  Frame oldest = std::move(held_.front());
  held_.pop_front();
  --smoothed_;
  return oldest;
}

std::optional<capture::Capture::Frame> BodyDriver::next_of_capture(bool runs_ahead) try {
  auto captured = capture_->next(runs_ahead);
  if (!captured) require_subject(job_->run, footage(), *capture_);
  return captured;
} catch (const multiview::ViewsDisagree& disagreement) {
  throw files_.footage.misfit(disagreement.what());
}

void BodyDriver::hold(const capture::Capture::Frame& captured) {
  const body::PoseRow& row = captured.row;
  PoseFrame pose{row, captured.parts};
  Frame& frame = held_.emplace_back(Frame{{row.frame, row.time_s}});
  if (captured.tracked) unused_corrections_.erase(row.frame);

  // Only the viewer needs the images, which a run would otherwise hold while the smoother looks ahead.
  if (job_->is_viewed() && captured.tracked) {
    frame = {captured.tracked->first, captured.tracked->second};
    pose.last_tried = frame.get(values.found);
  }
  if (job_->is_viewed() && captured.before) {
    auto state = std::make_shared<CaptureState>();
    state->frame = row.frame;
    state->bytes = sizeof(CaptureState);
    state->progress = *captured.before;
    frame.state_before = std::move(state);
  }
  frame.images.attachment = std::move(pose);
  if (!job_->is_viewed()) doubts_.add(row);
  smoother_->add(row);
}

/// Also when the capture broke off, so that the frames so far reach the files.
void BodyDriver::finish() {
  has_ended_ = true;
  smoother_->finish();
  if (job_->is_viewed()) return;
  JobListener& user = job_->run.listener;
  for (const std::string& line : doubts_.describe()) user.warn(line);
  if (broke_off_) return;
  for (const std::int64_t frame : unused_corrections_)
    user.warn(
        fmt::format("{}: frame {} is not tracked, so its correction is not used", files_.corrections, frame));
}

}  // namespace marey::jobs
