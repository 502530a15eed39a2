#include "jobs/capture/observer.hpp"

#include <future>

namespace marey::capture {

/// While the caller tracks a frame, other threads observe the next ones, each after the one before. So the
/// host's work on the networks' results hides behind the kernels.
class Observer::Reader final : public io::FrameReader {
 public:
  Reader(Observer& observer, std::unique_ptr<io::FrameFeed> feed)
      : observer_(observer), engine_(*observer.engine_), feed_(std::move(feed)) {}

  std::optional<io::Frames> next() override {
    while (!has_ended_ && ahead_.size() <= (engine_.options().overlap ? frames_ahead : 0)) read_ahead();
    if (ahead_.empty() && broke_off_) std::rethrow_exception(broke_off_);
    if (ahead_.empty()) return std::nullopt;

    io::Frames frames = ahead_.front().frames;
    const SharedObservation observation = ahead_.front().observation.get();
    ahead_.pop_front();
    if (frames.index > observer_.known_.back()->frame) observer_.known_.push_back(observation);
    frames.attachment = observation;
    return frames;
  }

  [[nodiscard]] const io::FrameSource* ended_early() const override {
    return ahead_.empty() ? feed_->ended_early() : nullptr;
  }

 private:
  static constexpr std::size_t frames_ahead = 2;

  struct Ahead {
    io::Frames frames;
    std::shared_future<SharedObservation> observation;
  };

  static std::shared_future<SharedObservation> at_hand(const SharedObservation& observation) {
    return std::async(std::launch::deferred, [observation] { return observation; });
  }

  void read_ahead() {
    std::optional<io::Frames> frames;
    try {
      frames = feed_->next();
    } catch (const Error&) {
      broke_off_ = std::current_exception();
    }
    has_ended_ = !frames;
    if (has_ended_) return;

    const std::deque<SharedObservation>& known = observer_.known_;
    if (frames->index <= known.back()->frame)
      return ahead_.push_back({*frames, at_hand(known[frames->index - known.front()->frame])});

    // The thread lets go of what it was given, or each frame would keep all earlier ones.
    auto observe = [&observer = observer_, own = *frames,
                    before = ahead_.empty() ? at_hand(known.back()) : ahead_.back().observation]() mutable {
      return observer.observe(std::exchange(own, {}), *std::exchange(before, {}).get());
    };
    ahead_.push_back({*frames, std::async(std::launch::async, std::move(observe))});
  }

  Observer& observer_;
  const Engine& engine_;
  std::unique_ptr<io::FrameFeed> feed_;
  bool has_ended_ = false;
  std::exception_ptr broke_off_;
  std::deque<Ahead> ahead_;
};

void Observer::use_engine(const Engine& engine, bool makes_masks, const keypoints::CompileNamed& compile) {
  if (engine_ && &engine_->options() == &engine.options()) return;  // The same engine, with its networks.
  engine_ = engine;
  if (source_.files.empty() || makes_masks)
    estimator_.emplace(engine, source_.networks, footage_.pictures_shape(), makes_masks, compile).compile();
}

std::unique_ptr<io::FrameReader> Observer::read_after(const SharedObservation& before, std::int64_t end,
                                                      bool in_colour) {
  if (before->frame < known_.front()->frame || before->frame > known_.back()->frame) known_ = {before};
  const io::FrameRange range{.begin = before->frame + 1, .end = end, .is_uploaded = estimator_.has_value()};
  return std::make_unique<Reader>(*this, footage_.feed_views(*engine_, range, in_colour));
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
