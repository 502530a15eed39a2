#include "viewer/playback/playback.hpp"

namespace marey {
namespace {

constexpr int frames_between_marks = 32;
constexpr double rest_before_catching_up_us = 3e5;
constexpr double longest_replay_us = 1e5;  ///< For a seek; beyond it, a likeness comes first.
constexpr double min_between_stills_us = 8e3;
constexpr double measuring_period_us = 2.5e5;
constexpr int min_frames_measured = 4;  ///< As many as can be in flight.

}  // namespace

void Playback::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    if (dynamic_cast<const Interrupted*>(&error) == nullptr) standing_.error = error.what();
    standing_.answered = standing_.heard;
    standing_.is_playing = false;
    standing_.passing.reset();
    goal_.reset();
    pass_.reset();
    unshown_.reset();
    is_settled_ = true;
  }
  publish();
}

void Playback::hear(const PlayerRequest& wishes, std::int64_t count) {
  if (unshown_) attempt([&] { show(); });
  attempt([&] {
    heard_us_ = trace_clock_us();
    standing_.heard = count;
    if (wishes.open) open(*wishes.open);
    if (wishes.change) request_ = wishes.change;
    if (wishes.layers) layers_ = *wishes.layers;
    if (wishes.loop) loop_ = *wishes.loop;
    if (wishes.speed) speed_ = *wishes.speed;
    if (request_ && (wishes.open || wishes.change || wishes.layers)) update();
    if (!is_built_) return void(standing_.answered = standing_.heard);

    standing_.is_playing = wishes.play.value_or(standing_.is_playing);
    if (wishes.play && !*wishes.play && standing_.still && goal_ && goal_->way != Way::retune)
      aim_at(playhead_, Way::seek);
    if (wishes.seek) {
      standing_.error.clear();
      aim_at(*wishes.seek, Way::seek);
    } else if (wishes.play.value_or(false)) {
      standing_.error.clear();
      const bool is_at_end = playhead_ + 1 >= outline_.frames.end;
      if (!goal_ || goal_->way == Way::catch_up) aim_at(is_at_end ? INT64_MIN : playhead_ + 1, Way::seek);
    }
    if (!goal_ || goal_->way == Way::catch_up) standing_.answered = standing_.heard;
    next_frame_us_ = 0;
  });
}

void Playback::open(const JobRequest& request) {
  request_ = request;
  layers_.clear();
  loop_.reset();
  goal_.reset();
  playhead_ = 0;
  job_ = std::make_unique<OpenJob>(request.make, audience_, log_);
  standing_ = {.heard = standing_.heard, .answered = standing_.answered, .devices = standing_.devices};
}

/// While frames are in flight, going on from where they end costs nothing.
void Playback::update() {
  std::int64_t frame = goal_ && goal_->way != Way::catch_up ? goal_->frame : playhead_;
  if (pass_ && standing_.is_playing) {
    if (const auto memory = job_->take().halt()) {
      marks_.add({memory, pass_->is_exact}, playhead_);
      if (pass_->next == frame) frame = memory->frame;
    }
  }
  pass_.reset();
  is_built_ = false;
  standing_.error.clear();
  standing_.is_exact = false;
  standing_.is_idle = false;
  audience_.stands(standing_);

  outline_ = job_->update(*request_, layers_);
  is_built_ = true;
  const auto [is_new_take, first_changed] = job_->take_effect();
  if (is_new_take) marks_ = Bookmarks();
  if (is_new_take || first_changed) {
    const std::int64_t first = is_new_take ? -1 : std::max<std::int64_t>(*first_changed, -1);
    marks_.outdate_after(first - outline_.foresight);
    audience_.forgets_readings_from(first);
    exact_readings_end_ = std::min(exact_readings_end_, first);
  }
  standing_.outline = std::make_shared<const SessionInfo>(outline_);
  standing_.chosen = std::make_shared<const std::map<std::string, Words>>(job_->settings());
  standing_.runs_on = job_->runs_on();
  if (!standing_.devices)
    standing_.devices = std::make_shared<const std::vector<DeviceInfo>>(list_devices().devices);
  log_->take_busy_us();
  frames_unmeasured_ = 0;
  aim_at(frame, Way::retune);
}

void Playback::aim_at(std::int64_t frame, Way way) {
  if (standing_.is_playing && loop_ && outline_.can_seek && (frame < loop_->begin || frame >= loop_->end))
    frame = loop_->begin;
  frame = std::max(std::min(frame, outline_.frames.end - 1), outline_.frames.begin);
  const bool is_shown = way == Way::seek && standing_.still && frame == playhead_ && !standing_.is_playing &&
                        (!goal_ || goal_->way != Way::retune);
  if (is_shown) {
    goal_.reset();
    standing_.passing.reset();
    return;
  }
  if (goal_ && goal_->way == Way::retune) way = Way::retune;  // The still on show is still the old one.
  goal_ = {frame, way};
  job_->keep_frames_near(frame);
  const bool goes_on = pass_ && pass_->next == frame && (pass_->is_exact || way != Way::catch_up);
  if (!goes_on) pass_.reset();
}

void Playback::cue(Goal goal) {
  const std::int64_t begin = outline_.frames.begin;
  if (!outline_.remembers) return void(cue_from(goal.frame, std::nullopt));

  const auto is_near = [&](std::int64_t frame) {
    if (goal.way == Way::catch_up || !outline_.lead_in || goal.frame - frame <= *outline_.lead_in)
      return true;
    return goal.way == Way::seek && static_cast<double>(goal.frame - frame) * step_us_ < longest_replay_us;
  };
  for (;;) {
    const auto mark = marks_.latest_up_to(goal.frame, goal.way == Way::catch_up);
    if (!mark || !is_near(mark->memory->frame)) break;
    if (cue_from(mark->memory->frame, mark)) return;
    marks_.drop(mark->memory->frame);
  }
  cue_from(is_near(begin) ? begin : goal.frame - *outline_.lead_in, std::nullopt);
}

bool Playback::cue_from(std::int64_t frame, const std::optional<Bookmarks::Mark>& mark) {
  const bool is_exact = mark ? mark->is_exact : frame == outline_.frames.begin || !outline_.remembers;
  const auto wants_memory = [this, is_exact](std::int64_t some_frame) {
    const bool is_stop = (!standing_.is_playing && goal_ && some_frame == goal_->frame) ||
                         (loop_ && some_frame == loop_->begin) || some_frame % frames_between_marks == 0;
    return is_stop && some_frame > outline_.frames.begin && marks_.lacks(some_frame, is_exact);
  };
  if (!job_->take().cue({frame, mark ? mark->memory : nullptr, wants_memory})) return false;
  pass_ = {frame, is_exact};
  ran_ahead_ = false;
  return true;
}

bool Playback::wants_to_catch_up() const {
  return is_built_ && !is_settled_ && !standing_.is_playing && outline_.remembers && outline_.can_seek;
}

std::optional<double> Playback::due_us() const {
  if (goal_) return standing_.is_playing && pass_ && pass_->next == goal_->frame ? next_frame_us_ : 0;
  return wants_to_catch_up() ? std::optional(heard_us_ + rest_before_catching_up_us) : std::nullopt;
}

void Playback::work() {
  attempt([&] {
    if (!goal_) aim_at(playhead_, Way::catch_up);
    if (!pass_) cue(*goal_);
    advance();
  });
}

void Playback::advance() {
  const double begin_us = trace_clock_us();
  std::optional<JobSession::Step> step;
  ran_ahead_ = ran_ahead_ || standing_.is_playing;
  try {
    step = job_->take().next(standing_.is_playing);
  } catch (const Error&) {
    if (unshown_) show();  // The last frame before the input broke off.
    throw;
  }
  if (!step) return reach_end();
  const double end_us = trace_clock_us();
  log_->record(
      {std::to_string(step->frame), Activity::host, SpanLog::frames_lane, step->frame, begin_us, end_us});
  step_us_ = step_us_ > 0 ? std::lerp(step_us_, end_us - begin_us, 0.2) : end_us - begin_us;
  ++frames_unmeasured_;

  pass_->next = step->frame + 1;
  if (step->before) marks_.add({step->before, pass_->is_exact}, playhead_);
  if (pass_->is_exact) exact_readings_end_ = std::max(exact_readings_end_, pass_->next);
  if (pass_->is_exact || step->frame >= std::max(goal_->frame, exact_readings_end_))
    audience_.reads(step->frame, std::move(step->readings));
  if (step->frame >= goal_->frame) return arrive(std::move(*step));
  standing_.passing = step->frame;
  if (end_us - measured_us_ > measuring_period_us) measure();
}

void Playback::arrive(JobSession::Step step) {
  const double now_us = trace_clock_us();
  const bool was_catching_up = goal_->way == Way::catch_up;
  playhead_ = step.frame;
  unshown_ = std::move(step);
  goal_.reset();
  standing_.passing.reset();
  is_settled_ = was_catching_up ||
                (pass_->is_exact && (playhead_ == outline_.frames.begin || !marks_.lacks(playhead_, true)));

  const bool is_last = playhead_ + 1 >= outline_.frames.end;
  if (standing_.is_playing && is_last && !(loop_ && outline_.can_seek)) standing_.is_playing = false;
  if (!standing_.is_playing || is_last || standing_.answered < standing_.heard ||
      now_us - shown_us_ > min_between_stills_us)
    show();
  const bool has_enough =
      frames_unmeasured_ >= min_frames_measured && now_us - measured_us_ > measuring_period_us;
  if (!standing_.is_playing || has_enough || !standing_.report) measure();
  if (!standing_.is_playing) return;

  const double period_us = speed_ > 0 ? 1e6 / (outline_.frame_rate * speed_) : 0;
  next_frame_us_ =
      std::max(next_frame_us_ + period_us, next_frame_us_ == 0 ? now_us + period_us : now_us - period_us);
  if (unshown_ && loop_ && playhead_ + 1 >= loop_->end) show();
  aim_at(is_last ? INT64_MIN : playhead_ + 1, Way::seek);
}

/// The files have fewer frames than they said, or did not say.
void Playback::reach_end() {
  const std::int64_t last = pass_->next - 1;
  if (unshown_) show();
  if (last < outline_.frames.begin) {
    throw Error("there is no frame " + std::to_string(outline_.frames.begin) + " to show" +
                (outline_.lead_in == 0 ? ", with another after it" : ""));
  }
  outline_.frames.end = last + 1;
  standing_.outline = std::make_shared<const SessionInfo>(outline_);
  pass_.reset();
  const Way way = std::exchange(goal_, std::nullopt)->way;
  standing_.is_playing = standing_.is_playing && loop_ && outline_.can_seek;
  aim_at(standing_.is_playing ? INT64_MIN : last, way);
  if (!goal_) standing_.answered = standing_.heard;
}

void Playback::show() {
  const JobSession::Step step = *std::exchange(unshown_, std::nullopt);
  standing_.still = std::make_shared<const FrameResult>(step.show());
  standing_.is_exact = pass_ && pass_->is_exact;
  standing_.answered = standing_.heard;
  shown_us_ = trace_clock_us();
}

void Playback::measure() {
  const double now_us = trace_clock_us();
  const double frames = std::exchange(frames_unmeasured_, 0), busy_us = log_->take_busy_us();
  // Frames that were started ahead have had their work counted already.
  if (standing_.is_playing || !ran_ahead_ || standing_.frame_ms == 0)
    standing_.frame_ms = busy_us / frames / 1e3;
  standing_.frames_per_s =
      standing_.is_playing ? frames * 1e6 / (now_us - std::max(measured_us_, heard_us_)) : 0;
  standing_.report = std::make_shared<const PipelineReport>(job_->take().report());
  measured_us_ = now_us;
}

void Playback::publish() {
  standing_.is_idle = !due_us();
  audience_.stands(standing_);
}

}  // namespace marey
