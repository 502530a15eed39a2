#include "jobs/builtin/body_driver.hpp"

#include <fmt/format.h>

#include "engine/multiview/view_check.hpp"
#include "jobs/types/keypoints.hpp"
#include "jobs/types/poses.hpp"

namespace marey::jobs {
namespace {

struct CaptureState : SavedState {
  capture::Capture::Progress progress;
};

/// All that the footage, the body and the first start follow from.
std::string foundation_of(const BodyFiles& files, BodySettings settings, std::uint32_t seed) {
  settings.resolve_method();
  return fmt::format("{} {} {} {} {} {} {} {} {}", files.footage.rig_name(),
                     static_cast<int>(settings.preset), static_cast<int>(settings.model),
                     static_cast<int>(settings.cost), settings.start_frames, settings.height_m,
                     static_cast<int>(settings.unit), static_cast<int>(settings.up), seed);
}

std::vector<ViewedPose> keypoints_in(const Frame& frame) {
  std::vector<ViewedPose> poses;
  for (int number = 0; const capture::PersonPose& person : frame.attached<PoseFrame>().people) {
    ++number;
    for (const auto& [view, pose] : person.keypoints) poses.push_back({view, {number, pose}});
  }
  return poses;
}

}  // namespace

void define_body(Definition& job, const BodyFiles& files, BodySettings& settings) {
  BodyDriver& driver = job.cache.keep(foundation_of(files, settings, job.seed()),
                                      [&] { return BodyDriver(open_body_inputs(job.run, files, settings)); });
  settings.resolve_method();
  driver.serve(job, files, settings);
  show_footage(job, files.footage, driver.footage());

  if (job.is_viewed()) add_tracker_layers(job, driver, settings.cost == BodySettings::Cost::paper);
  const bool are_numbered = !files.people.empty();
  job.add_output("model", body_model_type(driver.body), {.help = "the body in the pose that was found"});
  job.add_output(
      "joints",
      pose_type(driver.body, {job.rate, settings.angles, settings.limb_confidence, settings.max_gap_s > 0},
                are_numbered),
      {.files = files.outs,
       .help = "orange on the subject's left, and blue on their right",
       .label = "skeleton"});
  job.add_output("shape", shape_type(driver.body, are_numbered), {.files = {files.save_shape}});
  if (driver.has_keypoints())
    job.add_output("keypoints", keypoints_type(keypoints_in),
                   inner_layer("the detector's, for each person who is tracked"));
}

BodyDriver::BodyDriver(BodyInputs inputs)
    : body(std::make_shared<const body::Body>(inputs.body)), inputs_(std::move(inputs)) {
  compile_network = [this](const std::string& name, const Graph& graph,
                           const std::vector<ValueId>& outputs) -> Pipeline& {
    return job_->run.compile_beside(name, graph, outputs);
  };
}

void BodyDriver::serve(Definition& job, const BodyFiles& files, BodySettings& settings) {
  job.driver = this;
  job_ = &job;
  files_ = files;
  settings_ = &settings;
}

FrameInfo BodyDriver::start() try {
  Run& run = job_->run;
  const capture::CaptureOptions options = resolve_capture(run, files_, inputs_, *settings_);
  for (const auto& [frame, joints] : options.corrections) unused_corrections_.insert(frame);
  if (capture_ && capture_->subject()) {
    capture_->retune(run.engine(), options.tracker, options.corrections);
  } else {
    if (job_->is_viewed()) run.listener.note("looking for the subject");
    capture_ = open_capture(run, files_, inputs_, job_->range, options, *this);
  }

  // The viewer needs to know the frames at once, and they depend on the lags that the first start finds.
  if (job_->is_viewed()) {
    if (!capture_->subject()) next_of_capture(false);
    settings_->adopt(subject());
    job_->room = room_;
    job_->range.begin = std::max(job_->range.begin, footage().first_frame());
  }
  return {.frames = job_->result_frames(),
          .has_state = true,
          .look_ahead = capture::Capture::max_doubtful_frames};
} catch (const multiview::ViewsDisagree& disagreement) {
  throw files_.footage.misfit(disagreement.what());
}

void BodyDriver::found(const body::Subject& subject, std::int64_t frame) {
  announce_subject(job_->run, files_, inputs_, *settings_, subject, frame);
  job_->range.begin = std::max(job_->range.begin, footage().first_frame());
  job_->room = room_ = room_of(footage(), subject.metres_per_unit, subject.ground);
}

void BodyDriver::found_another(int number, const BodyState& shape, std::int64_t frame) {
  job_->run.listener.note(
      fmt::format("person {}, {:.2f} m tall, appears in frame {}", number, body->height(shape), frame));
  if (number == 1) job_->run.add_figure("height_m", body->height(shape));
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
  people_.clear();
  has_ended_ = false;
  broke_off_ = nullptr;
  return true;
}

std::optional<Frame> BodyDriver::next(bool runs_ahead) {
  while (!is_oldest_smoothed() && !has_ended_) {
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
  PoseFrame& pose = std::any_cast<PoseFrame&>(oldest.images.attachment);
  for (std::size_t i = 0; i < pose.people.size(); ++i) {
    pose.smoothed.push_back(people_[i].smoothed.front());
    people_[i].smoothed.pop_front();
  }
  return oldest;
}

bool BodyDriver::is_oldest_smoothed() const {
  if (held_.empty()) return false;
  const auto count = std::ssize(held_.front().attached<PoseFrame>().people);
  return std::none_of(people_.begin(), people_.begin() + count,
                      [](const PersonRows& one) { return one.smoothed.empty(); });
}

std::optional<capture::Capture::Frame> BodyDriver::next_of_capture(bool runs_ahead) try {
  auto captured = capture_->next(runs_ahead);
  if (!captured) require_subject(job_->run, inputs_, *capture_);
  return captured;
} catch (const multiview::ViewsDisagree& disagreement) {
  throw files_.footage.misfit(disagreement.what());
}

void BodyDriver::hold(const capture::Capture::Frame& captured) {
  const body::PoseRow& row = captured.row();
  PoseFrame pose{captured.people};
  Frame& frame = held_.emplace_back(Frame{{row.frame, row.time_s}});
  if (captured.tracked && row.state) unused_corrections_.erase(row.frame);

  // Only the viewer needs the images, which a run would otherwise hold while the smoother looks ahead.
  if (job_->is_viewed() && captured.tracked) frame = {captured.tracked->first, captured.tracked->second};
  if (job_->is_viewed() && captured.before) {
    auto state = std::make_shared<CaptureState>();
    state->frame = row.frame;
    state->bytes = sizeof(CaptureState);
    state->progress = *captured.before;
    frame.state_before = std::move(state);
  }

  while (people_.size() < pose.people.size()) {
    PersonRows& rows = people_.emplace_back();
    rows.smoother.emplace(*body, job_->is_viewed() ? 0 : settings_->smooth_hz,
                          [&rows](const body::PoseRow& smoothed) { rows.smoothed.push_back(smoothed); });
    rows.filler.emplace(*body, job_->is_viewed() ? 0 : settings_->max_gap_s,
                        [&rows](const body::PoseRow& filled) {
                          rows.doubts.add(filled);
                          rows.smoother->add(filled);
                        });
  }
  pose.people.resize(people_.size(), {{row.frame, row.time_s}});
  for (std::size_t i = 0; i < people_.size(); ++i) people_[i].filler->add(pose.people[i].row);
  frame.images.attachment = std::move(pose);
}

/// Also when the capture broke off, so that the frames so far reach the files.
void BodyDriver::finish() {
  has_ended_ = true;
  for (PersonRows& rows : people_) {
    rows.filler->finish();
    rows.smoother->finish();
  }
  if (job_->is_viewed()) return;
  JobListener& user = job_->run.listener;
  for (std::size_t i = 0; i < people_.size(); ++i) {
    for (const std::string& line : people_[i].doubts.describe())
      user.warn(files_.people.empty() ? line : fmt::format("person {}: {}", i + 1, line));
  }
  if (broke_off_) return;
  if (files_.people_wanted() > std::ssize(people_))
    user.warn(fmt::format("only {} of the {} people were found", people_.size(), files_.people_wanted()));
  for (const std::string& out : files_.outs) {
    const Path stale = numbered_path(out, people_.size() + 1);
    if (!files_.people.empty() && std::filesystem::exists(stale))
      user.warn(stale.string() + " and any with a higher number are from an earlier run");
  }
  for (const std::int64_t frame : unused_corrections_)
    user.warn(
        fmt::format("{}: frame {} is not tracked, so its correction is not used", files_.corrections, frame));
}

}  // namespace marey::jobs
