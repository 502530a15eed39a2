#include "viewer/playback/playback.hpp"

namespace marey::viewer {
namespace {

constexpr int frames_between_checkpoints = 32;
constexpr double rest_before_catching_up_us = 3e5;
constexpr double longest_replay_us = 1e5;  ///< Of a seek; beyond it, an approximate result comes first.
constexpr double min_between_results_us = 8e3;
constexpr double measuring_period_us = 2.5e5;
constexpr double patience_us = 3e5;     ///< For the frame beside this one, while the user asks for more.
constexpr int min_frames_measured = 4;  ///< As many as can be in flight.

}  // namespace

void Playback::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    if (dynamic_cast<const Interrupted*>(&error) == nullptr) status_.error = error.what();
    status_.answered = status_.received;
    status_.is_playing = false;
    status_.passing_frame.reset();
    target_.reset();
    pass_.reset();
    unshown_.reset();
    is_settled_ = true;
  }
  status_.is_idle = !due_us();
  listener_.set_status(status_);
}

void Playback::receive(const PlayerRequest& request, std::int64_t count) {
  if (unshown_) attempt([&] { show(); });
  attempt([&] {
    received_us_ = trace_clock_us();
    status_.received = count;
    if (request.open) open(*request.open);
    if (request.change) request_ = request.change;
    if (request.layers) layers_ = *request.layers;
    if (request.loop) loop_ = *request.loop;
    if (request.speed) speed_ = *request.speed;
    if (request.beside) beside_ = *request.beside;
    if (request.beside) status_.beside = {};
    if (request_ && (request.open || request.change || request.layers)) update();
    if (!is_built_) {
      status_.answered = status_.received;
      return;
    }

    status_.is_playing = request.play.value_or(status_.is_playing);
    if (request.play && !*request.play && status_.result && target_ && target_->reason != Reason::retune)
      set_target(playhead_, Reason::seek);
    if (request.seek) {
      status_.error.clear();
      set_target(*request.seek, Reason::seek);
    } else if (request.play.value_or(false)) {
      status_.error.clear();
      const bool is_at_end = playhead_ + 1 >= info_.frames.end;
      if (!target_ || target_->reason == Reason::catch_up)
        set_target(is_at_end ? INT64_MIN : playhead_ + 1, Reason::seek);
    }
    if (!target_ || target_->reason == Reason::catch_up) status_.answered = status_.received;
    next_frame_us_ = 0;
  });
}

void Playback::open(const JobRequest& request) {
  request_ = request;
  layers_.clear();
  loop_.reset();
  beside_ = nullptr;
  target_.reset();
  playhead_ = 0;
  job_ = std::make_unique<OpenJob>(request, listener_);
  status_ = {.received = status_.received, .answered = status_.answered, .devices = status_.devices};
}

/// While frames are in flight, going on from where they end costs nothing.
void Playback::update() {
  std::int64_t frame = target_ && target_->reason != Reason::catch_up ? target_->frame : playhead_;
  if (pass_ && status_.is_playing) {
    if (const auto checkpoint = job_->session().halt()) {
      checkpoints_.add({*checkpoint, pass_->is_exact}, playhead_);
      if (pass_->next == frame) frame = checkpoint->state->frame;
    }
  }
  pass_.reset();
  is_built_ = false;
  status_.error.clear();
  status_.is_exact = false;
  status_.is_idle = false;
  listener_.set_status(status_);

  job_->update(*request_, layers_);
  info_ = job_->session().info();
  is_built_ = true;
  const auto [drops_checkpoints, first_changed] = job_->take_effect();
  if (drops_checkpoints) checkpoints_ = Checkpoints();
  if (drops_checkpoints || first_changed) {
    const std::int64_t first = drops_checkpoints ? -1 : std::max<std::int64_t>(*first_changed, -1);
    checkpoints_.outdate_after(first - info_.look_ahead);
    listener_.drop_readings_from(first);
    exact_readings_end_ = std::min(exact_readings_end_, first);
  }
  status_.info = std::make_shared<const SessionInfo>(info_);
  status_.chosen = std::make_shared<const std::map<std::string, Words>>(job_->settings());
  status_.runs_on = job_->run().engine().description();
  if (!status_.devices)
    status_.devices = std::make_shared<const std::vector<DeviceInfo>>(list_devices().devices);
  log_->take_busy_us();
  frames_unmeasured_ = 0;
  set_target(frame, Reason::retune);
}

void Playback::set_target(std::int64_t frame, Reason reason) {
  if (status_.is_playing && loop_ && info_.can_seek && (frame < loop_->begin || frame >= loop_->end))
    frame = loop_->begin;
  frame = std::max(std::min(frame, info_.frames.end - 1), info_.frames.begin);
  const bool is_shown = reason == Reason::seek && status_.result && frame == playhead_ &&
                        !status_.is_playing && (!target_ || target_->reason != Reason::retune);
  if (is_shown) {
    target_.reset();
    status_.passing_frame.reset();
    return;
  }
  if (target_ && target_->reason == Reason::retune)
    reason = Reason::retune;  // The result on show is still the old one.
  target_ = {frame, reason};
  job_->keep_frames_near(frame);
  const bool goes_on = pass_ && pass_->next == frame && (pass_->is_exact || reason != Reason::catch_up);
  if (!goes_on) pass_.reset();
}

void Playback::start_pass(Target target) {
  const std::int64_t begin = info_.frames.begin;
  if (!info_.has_state) {
    start_pass_at(target.frame, std::nullopt);
    return;
  }

  const auto is_near = [&](std::int64_t frame) {
    if (target.reason == Reason::catch_up || !info_.warm_up || target.frame - frame <= *info_.warm_up)
      return true;
    return target.reason == Reason::seek &&
           static_cast<double>(target.frame - frame) * step_us_ < longest_replay_us;
  };
  for (;;) {
    const auto entry = checkpoints_.latest_up_to(target.frame, target.reason == Reason::catch_up);
    if (!entry || !is_near(entry->checkpoint.state->frame)) break;
    if (start_pass_at(entry->checkpoint.state->frame, entry)) return;
    checkpoints_.drop(entry->checkpoint.state->frame);
  }
  start_pass_at(is_near(begin) ? begin : target.frame - *info_.warm_up, std::nullopt);
}

bool Playback::start_pass_at(std::int64_t frame, const std::optional<Checkpoints::Entry>& entry) {
  const bool is_exact = entry ? entry->is_exact : frame == info_.frames.begin || !info_.has_state;
  const auto wants_checkpoint = [this, is_exact](std::int64_t some_frame) {
    const bool is_stop = (!status_.is_playing && target_ && some_frame == target_->frame) ||
                         (loop_ && some_frame == loop_->begin) ||
                         some_frame % frames_between_checkpoints == 0;
    return is_stop && some_frame > info_.frames.begin && checkpoints_.lacks(some_frame, is_exact);
  };
  if (!job_->session().seek(frame, entry ? &entry->checkpoint : nullptr, wants_checkpoint)) return false;
  pass_ = {frame, is_exact};
  ran_ahead_ = false;
  return true;
}

std::optional<double> Playback::due_us() const {
  if (target_) return status_.is_playing && pass_ && pass_->next == target_->frame ? next_frame_us_ : 0;
  const bool wants_to_catch_up =
      is_built_ && !is_settled_ && !status_.is_playing && info_.has_state && info_.can_seek;
  return wants_to_catch_up ? std::optional(received_us_ + rest_before_catching_up_us) : std::nullopt;
}

void Playback::work() {
  attempt([&] {
    if (!target_) set_target(playhead_, Reason::catch_up);
    if (!pass_) start_pass(*target_);
    advance();
  });
}

void Playback::advance() {
  const double begin_us = trace_clock_us();
  std::optional<JobSession::Step> step;
  ran_ahead_ = ran_ahead_ || status_.is_playing;
  try {
    step = job_->session().next(status_.is_playing);
  } catch (const Error&) {
    if (unshown_) show();  // The last frame before the input broke off.
    throw;
  }
  if (!step) return reach_end();
  const double end_us = trace_clock_us();
  log_->record({std::to_string(step->frame), Activity::host, SpanLog::frames_lane, step->frame, begin_us,
                end_us, 0, Span::Kind::other});
  step_us_ = step_us_ > 0 ? std::lerp(step_us_, end_us - begin_us, 0.2) : end_us - begin_us;
  ++frames_unmeasured_;

  pass_->next = step->frame + 1;
  if (step->before) checkpoints_.add({*step->before, pass_->is_exact}, playhead_);
  if (pass_->is_exact) exact_readings_end_ = std::max(exact_readings_end_, pass_->next);
  if (pass_->is_exact || step->frame >= std::max(target_->frame, exact_readings_end_))
    listener_.add_readings(step->frame, std::move(step->readings));
  if (step->frame >= target_->frame) return arrive(std::move(*step));
  status_.passing_frame = step->frame;
  if (end_us - measured_us_ > measuring_period_us) measure();
}

void Playback::arrive(JobSession::Step step) {
  const double now_us = trace_clock_us();
  const bool was_catching_up = target_->reason == Reason::catch_up;
  playhead_ = step.frame;
  unshown_ = std::move(step);
  target_.reset();
  status_.passing_frame.reset();
  is_settled_ =
      was_catching_up ||
      (pass_->is_exact && (playhead_ == info_.frames.begin || !checkpoints_.lacks(playhead_, true)));

  const bool is_last = playhead_ + 1 >= info_.frames.end;
  if (status_.is_playing && is_last && !(loop_ && info_.can_seek)) status_.is_playing = false;
  if (!status_.is_playing || is_last || beside_ || status_.answered < status_.received ||
      now_us - shown_us_ > min_between_results_us)
    show();
  const bool has_enough =
      frames_unmeasured_ >= min_frames_measured && now_us - measured_us_ > measuring_period_us;
  if (!status_.is_playing || has_enough || !status_.report) measure();
  if (!status_.is_playing) return;

  const double period_us = speed_ > 0 ? 1e6 / (info_.frame_rate * speed_) : 0;
  next_frame_us_ =
      std::max(next_frame_us_ + period_us, next_frame_us_ == 0 ? now_us + period_us : now_us - period_us);
  if (unshown_ && loop_ && playhead_ + 1 >= loop_->end) show();
  set_target(is_last ? INT64_MIN : playhead_ + 1, Reason::seek);
}

/// The files have fewer frames than they said, or did not say.
void Playback::reach_end() {
  const std::int64_t last = pass_->next - 1;
  if (unshown_) show();
  if (last < info_.frames.begin) {
    throw Error("there is no frame " + std::to_string(info_.frames.begin) + " to show" +
                (info_.warm_up == 0 ? ", with another after it" : ""));
  }
  info_.frames.end = last + 1;
  status_.info = std::make_shared<const SessionInfo>(info_);
  pass_.reset();
  const Reason reason = std::exchange(target_, std::nullopt)->reason;
  status_.is_playing = status_.is_playing && loop_ && info_.can_seek;
  set_target(status_.is_playing ? INT64_MIN : last, reason);
  if (!target_) status_.answered = status_.received;
}

void Playback::show() {
  const JobSession::Step step = *std::exchange(unshown_, std::nullopt);
  status_.result = std::make_shared<const FrameResult>(step.show());
  if (beside_) {
    const auto gives_up = [&, until_us = trace_clock_us() + patience_us] {
      return listener_.wants_stop() || (trace_clock_us() > until_us && listener_.is_asked());
    };
    status_.beside = beside_(step.frame, gives_up);
  }
  status_.is_exact = pass_ && pass_->is_exact;
  status_.answered = status_.received;
  shown_us_ = trace_clock_us();
}

void Playback::measure() {
  const double now_us = trace_clock_us();
  const double frames = std::exchange(frames_unmeasured_, 0), busy_us = log_->take_busy_us();
  // Frames that were started ahead have had their work counted already.
  if (status_.is_playing || !ran_ahead_ || status_.frame_ms == 0) status_.frame_ms = busy_us / frames / 1e3;
  status_.frames_per_s =
      status_.is_playing ? frames * 1e6 / (now_us - std::max(measured_us_, received_us_)) : 0;
  status_.report = std::make_shared<const PipelineReport>(job_->run().report());
  measured_us_ = now_us;
}

}  // namespace marey::viewer
