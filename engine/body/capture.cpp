#include "engine/body/capture.hpp"

#include <fmt/format.h>

#include "engine/geometry/vectors.hpp"
#include "engine/io/frame_stream.hpp"

namespace marey {
namespace {

constexpr int most_failed_first_starts = 4;
constexpr int frames_to_start_again = 30;

/// Doubt begins below one share of the usual overlap and ends above another, since a wrong pose soon fits
/// fairly well. So many doubtful frames in a row call for a new start.
constexpr std::size_t most_doubtful_frames = 5;
constexpr float doubtful_share = 0.85F;
constexpr float reassuring_share = 0.95F;

struct Tracked {
  PoseRow row;
  std::vector<DrawnPart> parts;
};

float farthest_apart(const Joints& a, const Joints& b) {
  float farthest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    farthest = std::max(farthest, length(math::vec3(a[i]) - math::vec3(b[i])));
  return farthest;
}

class Capture {
 public:
  Capture(const Engine& engine, Footage& footage, FrameRange range, const Body& body,
          const CaptureOptions& options, CaptureListener& listener)
      : engine_(engine),
        footage_(footage),
        range_(range),
        body_(body),
        options_(options),
        listener_(listener),
        scout_(engine, footage, [this] { listener_.between_frames(); }),
        starter_(engine, footage, scout_, body, options.start, [this] { listener_.between_frames(); }) {}

  CaptureEnd run() {
    try {
      while (!has_ended_) advance();
    } catch (const Error&) {
      release_held();
      throw;
    }
    release_held();
    if (!starter_.subject() && failed_starts_ > 0) throw disagreement();
    return {has_frames_, starter_.subject().has_value(), ended_early_};
  }

 private:
  /// Looks ahead from the first frame that has no row yet, and tracks as far as that start carries.
  void advance() {
    Stretch stretch = look_ahead();
    auto start = options_.finds_lags && !starter_.subject()
                     ? starter_.start_in_step(stretch, range_, options_.look_ahead)
                     : starter_.start(stretch.moments);
    if (!held_.empty() && !improves_on_held(start)) return resume();
    held_.clear();

    for (const auto* moments : {&stretch.skipped, &stretch.moments}) {
      for (const Moment& moment : *moments) {
        if (!start || moment.frame < start->frame) empty_.emplace_back(moment.frame, moment.time_s);
      }
    }
    if (!start) return pass_over(stretch);
    if (pipeline_ == nullptr) begin(start->frame);
    guide_ = std::move(*start);
    usual_overlap_ = 0;
    range_.begin = guide_.frame;
    track(guide_.state_before(guide_.frame, body_));
  }

  Stretch look_ahead() {
    Stretch stretch =
        starter_.subject()
            ? scout_.read(range_, std::min(options_.look_ahead, frames_to_start_again))
            : survey_footage(scout_, footage_, range_, options_.look_ahead, options_.finds_lags);
    has_frames_ = has_frames_ || !stretch.moments.empty() || !stretch.skipped.empty();
    return stretch;
  }

  void pass_over(const Stretch& stretch) {
    range_.begin = stretch.end;
    has_ended_ = stretch.is_last;
    ended_early_ = stretch.ended_early;
    if (starter_.subject()) release_empty();
    if (stretch.broke_off) std::rethrow_exception(stretch.broke_off);

    // Someone who is only walking in, or by, fits badly too, so later frames get their turn.
    if (starter_.subject() || stretch.moments.empty()) return;
    ++failed_starts_;
    const auto is_crowded = [](const Moment& moment) {
      return std::ranges::none_of(moment.blobs, &Blobs::empty);
    };
    crowded_frames_ += std::ranges::count_if(stretch.moments, is_crowded);
    if (crowded_frames_ >= std::int64_t{most_failed_first_starts} * CaptureOptions().look_ahead)
      throw disagreement();
  }

  [[nodiscard]] ViewsDisagree disagreement() const {
    std::vector<std::string> suspects;
    for (const int view : starter_.suspects())
      suspects.push_back(
          fmt::format("{} as '{}'", footage_.source(view).name().string(), footage_.names()[view]));
    return ViewsDisagree{fmt::format(
        "no one person explains the silhouettes{}{}; check their order, the calibration, and --unit and --up",
        suspects.empty() ? "" : ", least of all ", fmt::join(suspects, ", "))};
  }

  void begin(std::int64_t frame) {
    listener_.found(*starter_.subject(), frame);
    Graph graph;
    values_ = add_body_tracker(graph, footage_.add_inputs(graph, uses_edges()), starter_.studio(), body_,
                               options_.tracker);
    pipeline_ = &listener_.compile(graph, {values_.found, values_.counts, values_.drawn});
  }

  /// Until the clip ends, or the subject is lost or in doubt.
  void track(const BodyState& state) {
    release_empty();
    pipeline_->set(values_.state, state);
    const std::int64_t first = range_.begin;
    FrameFeed feed = footage_.feed(engine_, range_, uses_edges());
    FrameStream stream(
        feed, pipeline_->depth(),
        [this](const Frames& frames) { return Footage::submit(*pipeline_, frames); },
        [this] { listener_.between_frames(); });
    int lost_frames = 0;
    while (auto finished = stream.next()) {
      auto& [frames, result] = *finished;
      if (is_led_astray(frames.index, result)) {
        pipeline_->set(values_.state, guide_.state_before(frames.index, body_));
        result = Footage::submit(*pipeline_, frames);
        stream.resubmit();
      }
      const Fit fit(result.get(values_.counts));
      if (!fit.is_lost()) {
        const auto parts = result.get(values_.drawn);
        held_.push_back({{frames.index, frames.time_s, result.get(values_.found), fit.overlap, fit.limbs},
                         {parts.begin(), parts.end()}});
        if (!is_doubtful(fit.overlap)) release_held();
        if (held_.size() == most_doubtful_frames) return range_.begin = held_.front().row.frame, void();
        continue;
      }

      // Starting is dear, so after each start that does not last, more lost frames are let pass.
      release_held();
      if (frames.index - first > 10 + patience_) patience_ = 0;
      if (frames.index > first && lost_frames >= patience_) {
        patience_ = std::min(2 * patience_ + 1, 31);
        return range_.begin = frames.index, void();
      }
      ++lost_frames;
      listener_.row({frames.index, frames.time_s}, {});
    }
    has_ended_ = true;
    ended_early_ = feed.ended_early();
  }

  [[nodiscard]] bool uses_edges() const { return options_.tracker.likelihood == Likelihood::paper; }

  /// Only the tracker that starts are found with is corrected by them. The others are there to compare.
  [[nodiscard]] bool is_assisted() const {
    return !uses_edges() &&
           (options_.tracker.search == Search::crossover || options_.tracker.search == Search::limbs);
  }

  /// Whether the start has another pose for this frame, and a better one.
  [[nodiscard]] bool is_led_astray(std::int64_t frame, const Pending& result) const {
    if (!is_assisted() || frame - guide_.frame >= std::ssize(guide_.poses)) return false;
    const FittedPose& guide = guide_.poses[frame - guide_.frame];
    return guide.fit.mismatch < Fit(result.get(values_.counts)).mismatch &&
           farthest_apart(body_.joints(guide.state), body_.joints(result.get(values_.found))) > 0.12F;
  }

  bool is_doubtful(float overlap) {
    const float least_share = held_.size() > 1 ? reassuring_share : doubtful_share;
    if (is_assisted() && overlap < least_share * usual_overlap_) return true;
    usual_overlap_ = usual_overlap_ > 0 ? std::lerp(usual_overlap_, overlap, 0.02F) : overlap;
    return false;
  }

  [[nodiscard]] bool improves_on_held(const std::optional<Start>& start) const {
    if (!start || start->frame != held_.front().row.frame) return false;
    const std::size_t last = std::min(held_.size(), start->poses.size()) - 1;
    return start->poses[last].fit.overlap > held_[last].row.confidence + 0.03F;
  }

  /// The footage is to blame, not the tracker.
  void resume() {
    const PoseRow last = held_.back().row;
    release_held();
    usual_overlap_ = last.confidence;
    range_.begin = last.frame + 1;
    track(*last.state);
  }

  void release_held() {
    for (const auto& [row, parts] : std::exchange(held_, {})) listener_.row(row, parts);
  }

  void release_empty() {
    for (const auto& [frame, time_s] : std::exchange(empty_, {})) {
      if (frame >= footage_.first_frame()) listener_.row({frame, time_s}, {});
    }
  }

  const Engine& engine_;
  Footage& footage_;
  FrameRange range_;  ///< What is left.
  const Body& body_;
  const CaptureOptions& options_;
  CaptureListener& listener_;
  Scout scout_;
  Starter starter_;

  TrackerValues values_;
  Pipeline* pipeline_ = nullptr;
  Start guide_{};
  std::vector<Tracked> held_;                           ///< Doubtful rows, which a new start may replace.
  std::vector<std::pair<std::int64_t, double>> empty_;  ///< Frames with nobody in them, and their times.
  float usual_overlap_ = 0;
  int patience_ = 0;
  int failed_starts_ = 0;
  std::int64_t crowded_frames_ = 0;
  bool has_frames_ = false;
  bool has_ended_ = false;
  const FrameSource* ended_early_ = nullptr;
};

}  // namespace

CaptureEnd capture(const Engine& engine, Footage& footage, FrameRange range, const Body& body,
                   const CaptureOptions& options, CaptureListener& listener) {
  return Capture(engine, footage, range, body, options, listener).run();
}

}  // namespace marey
