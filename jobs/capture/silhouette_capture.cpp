#include "jobs/capture/silhouette_capture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/body/correction.hpp"
#include "engine/body/ground.hpp"

namespace marey::capture {
namespace {

using body::Person;
using body::thresholds;

void set_pose(Capture::Frame& frame, const body::FittedPose& pose, std::span<const DrawnPart> parts) {
  PersonPose& own = frame.people.front();
  own.row = {own.row.frame, own.row.time_s, pose.state, pose.fit.overlap, pose.fit.limbs};
  own.parts.assign(parts.begin(), parts.end());
}

/// The initialiser may overrule only the trackers that it uses itself. The papers' are left as published.
bool may_overrule(const body::TrackerOptions& tracker) {
  return tracker.cost == BodyCost::spans &&
         (tracker.search == BodySearch::crossover || tracker.search == BodySearch::limbs);
}

}  // namespace

SilhouetteCapture::SilhouetteCapture(Engine engine, io::Footage& footage, io::FrameRange range,
                                     const body::Body& body, CaptureOptions options,
                                     CaptureListener& listener)
    : search_engine_(engine),
      engine_(std::move(engine)),
      footage_(footage),
      range_(range),
      body_(body),
      options_(std::move(options)),
      listener_(listener),
      look_ahead_(search_engine_, footage, [this] { listener_.between_frames(); }),
      initialiser_(search_engine_, look_ahead_.packer(), footage.whole_rig(), body, options_.start,
                   [this] { listener_.between_frames(); }),
      person_(range.begin) {}

std::optional<Capture::Frame> SilhouetteCapture::next(bool runs_ahead) {
  while (ready_.empty() && !has_ended_) {
    try {
      if (person_.status() == Person::Status::searching) {
        close_stream();
        search();
      } else {
        if (!stream_) open_stream();
        stream_->set_depth(runs_ahead ? pipeline_->depth() : 1);
        track();
      }
    } catch (const Error&) {
      error_ = std::current_exception();
      has_ended_ = true;
    }
  }
  if (has_ended_) {
    close_stream();
    release(held_);
  }
  if (!ready_.empty()) {
    Frame frame = std::move(ready_.front());
    ready_.pop_front();
    return frame;
  }
  if (error_) std::rethrow_exception(error_);
  if (!subject() && unexplained_frames_) throw disagreement();
  return std::nullopt;
}

void SilhouetteCapture::rewind(const std::optional<Progress>& progress) {
  if (!beginning_) return;
  close_stream();
  empty_.clear();
  held_.clear();
  ready_ = progress ? std::deque<Frame>() : beginning_->first;
  person_ = progress ? std::any_cast<Person>(*progress) : beginning_->second;
  has_ended_ = false;
  error_ = nullptr;
}

void SilhouetteCapture::retune(const Engine& engine, const body::TrackerOptions& tracker,
                               std::map<std::int64_t, Joints> corrections) {
  close_stream();
  engine_ = engine;
  options_.tracker = tracker;
  options_.corrections = std::move(corrections);
  if (beginning_) compile();
}

void SilhouetteCapture::search() {
  // Look for the person. The first search also checks the views and finds their lags.
  io::FrameRange range = range_;
  range.begin = person_.search_from();
  const int length = options_.look_ahead;
  FrameWindow window = subject()
                           ? look_ahead_.read(range, std::min(length, thresholds.later_search_frames))
                           : read_checked_window(look_ahead_, footage_, range, length, options_.finds_lags);
  has_frames_ = has_frames_ || !window.frames.empty() || !window.skipped.empty();
  auto found = options_.finds_lags && !subject()
                   ? start_synchronised(initialiser_, look_ahead_, footage_, window, range, length)
                   : initialiser_.start(window.frames);

  const Person::SearchOutcome outcome = person_.on_search(std::move(found), window.end, body_);
  if (outcome == Person::SearchOutcome::resumed) return release(held_);
  held_.clear();

  // The frames before the person appears have empty rows.
  for (const auto* frames : {&window.skipped, &window.frames}) {
    for (const multiview::StoredFrame& stored : *frames) {
      if (stored.frame < person_.frame()) empty_.push_back(Frame::empty(stored.frame, stored.time_s));
    }
  }
  if (outcome == Person::SearchOutcome::nobody) return pass_over(window);

  if (!beginning_) {
    listener_.found(*subject(), person_.frame());
    compile();
  }
  release(empty_);
  if (!beginning_) beginning_ = {ready_, person_};
}

void SilhouetteCapture::pass_over(const FrameWindow& window) {
  has_ended_ = window.is_last;
  ended_early_ = window.ended_early;
  if (subject()) release(empty_);
  if (window.broke_off) std::rethrow_exception(window.broke_off);
  if (subject() || window.frames.empty()) return;

  const auto fills_all_views = [](const multiview::StoredFrame& stored) {
    return std::ranges::none_of(stored.blobs, &multiview::Blobs::empty);
  };
  unexplained_frames_ =
      unexplained_frames_.value_or(0) + std::ranges::count_if(window.frames, fills_all_views);
  if (*unexplained_frames_ >= thresholds.max_unexplained_frames) throw disagreement();
}

multiview::ViewsDisagree SilhouetteCapture::disagreement() const {
  if (const auto& size = initialiser_.hull_size(); size && !size->is_plausible())
    return multiview::ViewsDisagree{size->describe_fault()};
  std::vector<std::string> suspects;
  for (const int view : initialiser_.suspects())
    suspects.push_back(
        fmt::format("{} as '{}'", footage_.source(view).name().string(), footage_.names()[view]));
  return multiview::ViewsDisagree{fmt::format(
      "no one person explains the silhouettes{}{}; check their order, the calibration, and --unit and --up",
      suspects.empty() ? "" : ", least of all ", fmt::join(suspects, ", "))};
}

void SilhouetteCapture::compile() {
  Graph graph;
  values_ = body::add_body_tracker(graph, footage_.add_inputs(graph, uses_edges()),
                                   subject()->in_metres(footage_.setup()), body_, options_.tracker);
  pipeline_ = &listener_.compile(graph, values_, {values_.found, values_.counts, values_.drawn});
}

void SilhouetteCapture::open_stream() {
  pipeline_->set(values_.state, person_.state());
  feed_ = footage_.feed(engine_, {person_.frame(), range_.end}, uses_edges());
  stream_.emplace(
      feed_.get(), 1, [this](const io::Frames& frames) { return footage_.submit(*pipeline_, frames); },
      [this] { listener_.between_frames(); });
}

void SilhouetteCapture::close_stream() {
  stream_.reset();
  feed_.reset();
}

void SilhouetteCapture::track() {
  auto finished = stream_->next();
  if (!finished) {
    has_ended_ = true;
    ended_early_ = feed_->ended_early();
    return;
  }
  auto& [frames, result] = *finished;
  if (frames.is_lost) {
    person_.on_damaged();
    return release(held_);
  }
  Frame frame = Frame::empty(frames.index, frames.time_s);
  if (held_.empty()) frame.before = person_;

  // Track this frame again if the initial track knows better, and those in flight after it too.
  const bool is_overruled = may_overrule(options_.tracker);
  body::FittedPose pose{result.get(values_.found), body::Fit(result.get(values_.counts))};
  if (const auto better = is_overruled ? person_.better_start(pose, body_) : std::nullopt) {
    pipeline_->set(values_.state, *better);
    result = footage_.submit(*pipeline_, frames);
    stream_->resubmit();
    pose = {result.get(values_.found), body::Fit(result.get(values_.counts))};
  }
  frame.tracked = finished;
  frame.people.front().last_tried = pose.state;

  auto verdict = Person::Verdict::accept;
  if (options_.corrections.contains(frames.index)) {
    correct(frame, options_.corrections.at(frames.index));
  } else {
    verdict = person_.on_tracked(pose, is_overruled);
    if (!pose.fit.is_lost()) set_pose(frame, pose, result.get(values_.drawn));
    if (!pose.fit.is_lost() && is_overruled)
      frame.people.front().row.confidence = person_.confidence_of(pose.fit.overlap);
  }
  if (verdict != Person::Verdict::retry) held_.push_back(std::move(frame));
  if (verdict != Person::Verdict::hold) release(held_);
}

/// Gives a tracked frame the user's pose, and has the tracker go on from that.
void SilhouetteCapture::correct(Frame& frame, const Joints& joints) {
  Graph graph;
  const body::FitValues values =
      body::add_pose_check(graph, footage_.add_inputs(graph, uses_edges()).silhouettes,
                           subject()->in_metres(footage_.setup()), body_, options_.tracker.aimed_rows());
  Pipeline check = engine_.compile(graph, {values.counts, values.drawn});
  const BodyState tracked = frame.tracked->second.get(values_.found);
  const auto posed_at = [&](const Joints& targets) {
    BodyState state{};
    engine_.execute([&] { state = body::pose_from_joints(body_, tracked, targets); });
    const auto [record, batch] = body::pose_check_inputs(engine_, body_, state);
    const Pending result = footage_.submit(check, frame.tracked->first, record, batch);
    Frame posed = frame;
    set_pose(posed, {state, body::Fit(result.get(values.counts))}, result.get(values.drawn));
    return posed;
  };
  frame = posed_at(joints);

  // Joints that miss the person may come from one of our TRC files, which stand upright on the floor.
  if (frame.row().confidence < thresholds.poor_overlap) {
    Frame from_trc = posed_at(body::moved_joints(body::rig_from_y_up(subject()->ground), joints));
    if (from_trc.row().confidence > frame.row().confidence + thresholds.min_trc_gain)
      frame = std::move(from_trc);
  }

  person_.on_corrected(*frame.row().state);
  pipeline_->set(values_.state, person_.state());
  stream_->resubmit();
}

/// Leaves out frames that some camera lacks, which were read before the lags were known.
void SilhouetteCapture::release(std::vector<Frame>& frames) {
  for (Frame& frame : std::exchange(frames, {})) {
    if (frame.tracked || frame.row().frame >= footage_.first_frame()) ready_.push_back(std::move(frame));
  }
}

}  // namespace marey::capture
