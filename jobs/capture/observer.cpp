#include "jobs/capture/observer.hpp"

#include <future>

namespace marey::capture {

/// While the caller tracks a frame, another thread observes the next one, so that the networks' transfers and
/// the host's work on their results hide behind the tracker.
class Observer::Reader final : public io::FrameReader {
 public:
  Reader(Observer& observer, std::unique_ptr<io::FrameFeed> feed)
      : observer_(observer), feed_(std::move(feed)) {}

  std::optional<io::Frames> next() override {
    std::optional<io::Frames> frames = ahead_.valid() ? ahead_.get() : feed_->next();
    if (!frames) return frames;
    std::deque<SharedObservation>& known = observer_.known_;
    if (frames->index > known.back()->frame)
      known.push_back(frames->attachment.has_value() ? std::any_cast<SharedObservation>(frames->attachment)
                                                     : observer_.observe(*frames, *known.back()));
    frames->attachment = known[frames->index - known.front()->frame];

    // Only a frame that is there already, since nothing could stop a thread that waits for a camera or a
    // pipe.
    if (frames->index == known.back()->frame && observer_.engine_->options().overlap && feed_->is_ready()) {
      ahead_ = std::async(std::launch::async, [this, before = known.back()] {
        std::optional<io::Frames> following = feed_->next();
        if (following) following->attachment = observer_.observe(*following, *before);
        return following;
      });
    }
    return frames;
  }
  bool is_ready() override { return ahead_.valid() || feed_->is_ready(); }
  [[nodiscard]] const io::FrameSource* ended_early() const override {
    return ahead_.valid() ? nullptr : feed_->ended_early();
  }

 private:
  Observer& observer_;
  std::unique_ptr<io::FrameFeed> feed_;
  std::future<std::optional<io::Frames>> ahead_;  ///< It uses the feed, so it comes last and ends first.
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
