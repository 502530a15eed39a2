// Attaches to each frame of the footage the people that its keypoints show.
#pragma once

#include <deque>

#include "engine/people/crop_guide.hpp"
#include "jobs/capture/keypoint_source.hpp"

namespace marey::capture {

struct Observation {
  std::int64_t frame;
  people::PeopleTracker tracker;  ///< After this frame.
  keypoints::SearchSchedule schedule{};
  std::vector<people::Track> tracks{};  ///< In the rig's own unit.
};

using SharedObservation = std::shared_ptr<const Observation>;

/// It keeps what it has found in frames that are read ahead, so the networks see each frame once.
class Observer {
 public:
  /// `before` is where to go on from.
  Observer(const io::Footage& footage, const KeypointSource& source, SharedObservation before)
      : footage_(footage), source_(source), known_{std::move(before)} {}

  void use_engine(const Engine& engine, bool makes_masks, const keypoints::CompileNamed& compile);

  /// The frames after `before`, each with a `SharedObservation` attached. Only one reader may exist at a
  /// time.
  std::unique_ptr<io::FrameReader> read_after(const SharedObservation& before, std::int64_t end,
                                              bool in_colour);

  void forget_before(std::int64_t frame);

 private:
  class Reader;
  SharedObservation observe(const io::Frames& frames, const Observation& before);

  const io::Footage& footage_;
  const KeypointSource& source_;
  std::optional<Engine> engine_;
  std::optional<keypoints::Estimator> estimator_;
  std::deque<SharedObservation> known_;  ///< Of consecutive frames; at least one.
};

}  // namespace marey::capture
