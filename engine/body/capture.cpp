#include "engine/body/capture.hpp"

#include <fmt/format.h>

#include "engine/body/correction.hpp"
#include "engine/body/doubts.hpp"
#include "engine/body/upright.hpp"

namespace marey {
namespace {

constexpr int max_failed_first_starts = 4;
constexpr int frames_to_start_again = 30;

/// Doubt begins below one share of the usual overlap and ends above another, since a wrong pose soon fits
/// fairly well.
constexpr float doubtful_share = 0.85F;
constexpr float reassuring_share = 0.95F;

float farthest_apart(const Joints& a, const Joints& b) {
  float farthest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) farthest = std::max(farthest, length(a[i] - b[i]));
  return farthest;
}

void give_pose(Capture::Frame& frame, const BodyState& state, const Fit& fit,
               std::span<const DrawnPart> parts) {
  frame.row = {frame.row.frame, frame.row.time_s, state, fit.overlap, fit.limbs};
  frame.parts.assign(parts.begin(), parts.end());
}

}  // namespace

Capture::Capture(Engine engine, Footage& footage, io::FrameRange range, const Body& body,
                 CaptureOptions options, CaptureListener& listener)
    : start_engine_(engine),
      engine_(std::move(engine)),
      footage_(footage),
      range_(range),
      body_(body),
      options_(std::move(options)),
      listener_(listener),
      scout_(start_engine_, footage, [this] { listener_.between_frames(); }),
      starter_(start_engine_, footage, scout_, body, options_.start, [this] { listener_.between_frames(); }) {
}

std::optional<Capture::Frame> Capture::next(bool runs_ahead) {
  while (released_.empty() && !has_ended_) {
    try {
      if (stream_) stream_->set_depth(runs_ahead ? pipeline_->depth() : 1);
      stream_ ? follow() : start_anew();
    } catch (const Error&) {
      broke_off_ = std::current_exception();
      has_ended_ = true;
    }
    if (has_ended_) stop_tracking(), release_held();
  }
  if (!released_.empty()) {
    Frame frame = std::move(released_.front());
    released_.pop_front();
    return frame;
  }
  if (broke_off_) std::rethrow_exception(broke_off_);
  if (!subject() && failed_starts_ > 0) throw disagreement();
  return std::nullopt;
}

void Capture::rewind(const std::optional<Progress>& progress) {
  if (!opening_) return;
  stop_tracking();
  empty_.clear();
  held_.clear();
  released_ = progress ? std::deque<Frame>() : opening_->first;
  progress_ = progress.value_or(opening_->second);
  has_ended_ = false;
  broke_off_ = nullptr;
  open_stream();
}

void Capture::retune(const Engine& engine, const TrackerOptions& tracker,
                     std::map<std::int64_t, Joints> corrections) {
  stop_tracking();
  engine_ = engine;
  options_.tracker = tracker;
  options_.corrections = std::move(corrections);
  if (opening_) compile();
}

// Starting.

/// Looks ahead from the first frame that has no row yet.
void Capture::start_anew() {
  Stretch stretch = look_ahead();
  auto start = options_.finds_lags && !subject()
                   ? starter_.start_in_step(stretch, range_, options_.look_ahead)
                   : starter_.start(stretch.moments);
  if (!held_.empty() && !improves_on_held(start)) return resume();
  held_.clear();
  for (const auto* moments : {&stretch.skipped, &stretch.moments}) {
    for (const Moment& moment : *moments) {
      if (!start || moment.frame < start->frame) empty_.push_back({{moment.frame, moment.time_s}});
    }
  }
  if (!start) return pass_over(stretch);

  if (!opening_) listener_.found(*subject(), start->frame), compile();
  progress_.guide = std::make_shared<const Start>(std::move(*start));
  progress_.usual_overlap = 0;
  const std::int64_t first = progress_.guide->frame;
  track_from(first, progress_.guide->state_before(first, body_));
  if (!opening_) opening_ = {released_, progress_};
}

Stretch Capture::look_ahead() {
  Stretch stretch = subject()
                        ? scout_.read(range_, std::min(options_.look_ahead, frames_to_start_again))
                        : survey_footage(scout_, footage_, range_, options_.look_ahead, options_.finds_lags);
  has_frames_ = has_frames_ || !stretch.moments.empty() || !stretch.skipped.empty();
  return stretch;
}

void Capture::pass_over(const Stretch& stretch) {
  range_.begin = stretch.end;
  has_ended_ = stretch.is_last;
  ended_early_ = stretch.ended_early;
  if (subject()) release_empty();
  if (stretch.broke_off) std::rethrow_exception(stretch.broke_off);

  // Someone who is only walking in, or by, fits badly too, so later frames get their turn.
  if (subject() || stretch.moments.empty()) return;
  ++failed_starts_;
  const auto is_crowded = [](const Moment& moment) {
    return std::ranges::none_of(moment.blobs, &Blobs::empty);
  };
  crowded_frames_ += std::ranges::count_if(stretch.moments, is_crowded);
  if (crowded_frames_ >= std::int64_t{max_failed_first_starts} * CaptureOptions().look_ahead)
    throw disagreement();
}

ViewsDisagree Capture::disagreement() const {
  if (const auto& size = starter_.sighted_size(); size && !size->is_plausible())
    return ViewsDisagree{size->describe_fault()};
  std::vector<std::string> suspects;
  for (const int view : starter_.suspects())
    suspects.push_back(
        fmt::format("{} as '{}'", footage_.source(view).name().string(), footage_.names()[view]));
  return ViewsDisagree{fmt::format(
      "no one person explains the silhouettes{}{}; check their order, the calibration, and --unit and --up",
      suspects.empty() ? "" : ", least of all ", fmt::join(suspects, ", "))};
}

bool Capture::improves_on_held(const std::optional<Start>& start) const {
  if (!start || start->frame != held_.front().row.frame) return false;
  const std::size_t last = std::min(held_.size(), start->poses.size()) - 1;
  return start->poses[last].fit.overlap > held_[last].row.confidence + 0.03F;
}

/// The footage is to blame, not the tracker.
void Capture::resume() {
  const PoseRow last = held_.back().row;
  release_held();
  progress_.usual_overlap = last.confidence;
  track_from(last.frame + 1, *last.state);
}

// Tracking.

void Capture::compile() {
  Graph graph;
  values_ = add_body_tracker(graph, footage_.add_inputs(graph, uses_edges()), starter_.studio(), body_,
                             options_.tracker);
  pipeline_ = &listener_.compile(graph, values_, {values_.found, values_.counts, values_.drawn});
}

void Capture::track_from(std::int64_t frame, const BodyState& state) {
  release_empty();
  progress_.frame = progress_.first_frame = frame;
  progress_.state = state;
  progress_.lost_frames = 0;
  open_stream();
}

void Capture::open_stream() {
  set_state(progress_.state);
  feed_ = footage_.feed(engine_, {progress_.frame, range_.end}, uses_edges());
  stream_.emplace(
      *feed_, 1, [this](const io::Frames& frames) { return Footage::submit(*pipeline_, frames); },
      [this] { listener_.between_frames(); });
}

void Capture::stop_tracking() {
  stream_.reset();
  feed_.reset();
}

void Capture::set_state(const BodyState& state) { pipeline_->set(values_.state, progress_.state = state); }

/// One frame. Tracking stops where the clip ends, or the subject is lost or in doubt.
void Capture::follow() {
  auto finished = stream_->next();
  if (!finished) {
    has_ended_ = true;
    ended_early_ = feed_->ended_early();
    return;
  }
  auto& [frames, result] = *finished;
  Frame frame{{frames.index, frames.time_s}};
  if (held_.empty()) frame.before = progress_;
  if (frames.is_lost) {  // To damage. The subject is looked for again where the footage goes on.
    release_held();
    range_.begin = frames.index;
    return stop_tracking();
  }
  if (is_led_astray(frames.index, result)) {
    set_state(progress_.guide->state_before(frames.index, body_));
    result = Footage::submit(*pipeline_, frames);
    stream_->resubmit();
  }
  frame.tracked = finished;
  progress_.frame = frames.index + 1;
  progress_.state = result.get(values_.found);

  if (options_.corrections.contains(frames.index))
    return correct(frame, options_.corrections.at(frames.index));
  const Fit fit(result.get(values_.counts));
  if (fit.is_lost()) return lose(std::move(frame));

  give_pose(frame, progress_.state, fit, result.get(values_.drawn));
  held_.push_back(std::move(frame));
  if (!is_doubtful(fit.overlap)) release_held();
  if (held_.size() < max_doubtful_frames) return;
  range_.begin = held_.front().row.frame;
  stop_tracking();
}

void Capture::correct(Frame& frame, const Joints& joints) {
  Graph graph;
  const auto values = add_pose_check(graph, footage_.add_inputs(graph, uses_edges()), starter_.studio(),
                                     body_, uses_edges() ? aimed_side : options_.tracker.rows);
  Pipeline check = engine_.compile(graph, {values.first, values.second});
  const auto posed_at = [&](const Joints& targets) {
    BodyState state{};
    engine_.execute([&] { state = posed_as(body_, progress_.state, targets); });
    const auto [record, pose] = pose_check_inputs(engine_, body_, state);
    const Pending result = Footage::submit(check, frame.tracked->first, record, pose);
    Frame posed = frame;
    give_pose(posed, state, Fit(result.get(values.first)), result.get(values.second));
    return posed;
  };
  frame = posed_at(joints);

  // Joints that miss the subject may come from one of our TRC files, which stand upright on the floor.
  if (frame.row.confidence < doubtful_confidence) {
    constexpr float clearly_more = 0.15F;
    Frame from_trc = posed_at(moved_joints(rig_from_y_up(subject()->ground), joints));
    if (from_trc.row.confidence > frame.row.confidence + clearly_more) frame = std::move(from_trc);
  }

  set_state(*frame.row.state);
  stream_->resubmit();
  progress_.guide = nullptr;  // The user knows better.
  progress_.usual_overlap = 0;
  held_.push_back(std::move(frame));
  release_held();
}

/// Starting is dear, so after each start that does not last, more lost frames are let pass.
void Capture::lose(Frame frame) {
  release_held();
  const std::int64_t tracked = frame.row.frame - progress_.first_frame;
  if (tracked > 10 + progress_.patience) progress_.patience = 0;
  if (tracked > 0 && progress_.lost_frames >= progress_.patience) {
    progress_.patience = std::min(2 * progress_.patience + 1, 31);
    range_.begin = frame.row.frame;
    return stop_tracking();
  }
  ++progress_.lost_frames;
  released_.push_back(std::move(frame));
}

/// Only the tracker that starts are found with is corrected by them. The others are there to compare.
bool Capture::is_assisted() const {
  return !uses_edges() &&
         (options_.tracker.search == Search::crossover || options_.tracker.search == Search::limbs);
}

/// Whether the start has another pose for this frame, and a better one.
bool Capture::is_led_astray(std::int64_t frame, const Pending& result) const {
  const Start* start = progress_.guide.get();
  if (!is_assisted() || start == nullptr || frame - start->frame >= std::ssize(start->poses)) return false;
  const FittedPose& guide = start->poses[frame - start->frame];
  return guide.fit.mismatch < Fit(result.get(values_.counts)).mismatch &&
         farthest_apart(body_.joints(guide.state), body_.joints(result.get(values_.found))) > 0.12F;
}

bool Capture::is_doubtful(float overlap) {
  float& usual = progress_.usual_overlap;
  const float min_share = held_.size() > 1 ? reassuring_share : doubtful_share;
  if (is_assisted() && overlap < min_share * usual) return true;
  usual = usual > 0 ? std::lerp(usual, overlap, 0.02F) : overlap;
  return false;
}

void Capture::release_held() {
  for (Frame& frame : std::exchange(held_, {})) released_.push_back(std::move(frame));
}

void Capture::release_empty() {
  for (Frame& frame : std::exchange(empty_, {})) {
    if (frame.row.frame >= footage_.first_frame()) released_.push_back(std::move(frame));
  }
}

}  // namespace marey
