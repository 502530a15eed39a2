#include "jobs/capture/observer.hpp"

#include <future>

namespace marey::capture {

/// While the caller tracks a frame, other threads observe the next ones, each after the one before. So the
/// networks' transfers and the host's work on their results hide behind the tracker.
class Observer::Reader final : public io::FrameReader {
 public:
  Reader(Observer& observer, std::unique_ptr<io::FrameFeed> feed)
      : observer_(observer), feed_(std::move(feed)), known_(observer.known_) {}

  std::optional<io::Frames> next() override {
    const bool overlaps = observer_.engine_->options().overlap;
    while (ahead_.size() <= (overlaps ? frames_ahead : 0)) {
      ahead_.push_back(std::async(overlaps ? std::launch::async : std::launch::deferred,
                                  [this, before = ahead_.empty() ? Observed() : ahead_.back()]() mutable {
                                    // Its result is let go, or each frame would keep all earlier ones.
                                    const bool goes_on = !before.valid() || std::exchange(before, {}).get();
                                    return goes_on ? read_and_observe() : std::nullopt;
                                  }));
    }
    std::optional<io::Frames> frames = ahead_.front().get();
    ahead_.pop_front();
    has_ended_ = !frames;
    if (frames && frames->index > observer_.known_.back()->frame)
      observer_.known_.push_back(std::any_cast<SharedObservation>(frames->attachment));
    return frames;
  }

  [[nodiscard]] const io::FrameSource* ended_early() const override {
    return has_ended_ ? feed_->ended_early() : nullptr;
  }

 private:
  using Observed = std::shared_future<std::optional<io::Frames>>;
  static constexpr std::size_t frames_ahead = 2;

  std::optional<io::Frames> read_and_observe() {
    std::optional<io::Frames> frames = feed_->next();
    if (!frames) return frames;
    if (frames->index > known_.back()->frame) known_ = {observer_.observe(*frames, *known_.back())};
    frames->attachment = known_[frames->index - known_.front()->frame];
    return frames;
  }

  Observer& observer_;
  std::unique_ptr<io::FrameFeed> feed_;
  std::deque<SharedObservation> known_;  ///< The threads' own copy.
  bool has_ended_ = false;
  std::deque<Observed> ahead_;  ///< They use all the rest, so they come last and end first.
};

void Observer::use_engine(const Engine& engine, bool makes_masks, const keypoints::CompileNamed& compile) {
  engine_ = engine;
  if (source_.files.empty() || makes_masks)
    estimator_.emplace(engine, source_.networks, footage_.pictures_shape(), makes_masks, compile).compile();
}

std::unique_ptr<io::FrameReader> Observer::read_after(const SharedObservation& before, std::int64_t end,
                                                      bool in_colour) {
  if (before->frame < known_.front()->frame || before->frame > known_.back()->frame) known_ = {before};
  return std::make_unique<Reader>(*this, footage_.feed_views(*engine_, {before->frame + 1, end}, in_colour));
}

void Observer::forget_before(std::int64_t frame) {
  while (known_.size() > 1 && known_.front()->frame < frame) known_.pop_front();
}

SharedObservation Observer::observe(const io::Frames& frames, const Observation& before) {
  Observation next{frames.index, before.tracker, before.schedule};
  const double time_s = footage_.time_of(frames.index);
  const std::vector<float> lateness_s = footage_.lateness_s(frames.index);
  if (frames.is_lost) {
    next.tracker.step(time_s, lateness_s, {});
  } else if (source_.files.empty()) {
    people::step_with_networks(next.tracker, next.schedule, *estimator_, frames.colour, time_s, lateness_s);
  } else {
    std::vector<people::Sighting> sightings;
    for (int view = 0; view < std::ssize(source_.files); ++view) {
      const auto picture =
          frames.colour.block ? ColourImage::ConstView(frames.colour.view()[view]) : ColourImage::ConstView();
      std::ranges::move(source_.read(footage_, view, frames.index, picture), std::back_inserter(sightings));
    }
    next.tracker.step(time_s, lateness_s, std::move(sightings));
  }
  next.tracks = next.tracker.tracks();
  if (!source_.files.empty() && estimator_)
    people::add_masks(next.tracks, next.tracker, *estimator_, frames.colour);
  return std::make_shared<const Observation>(std::move(next));
}

}  // namespace marey::capture
