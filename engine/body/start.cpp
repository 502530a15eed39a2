#include "engine/body/start.hpp"

#include <cmath>
#include <numeric>

#include "engine/body/shape_fit.hpp"

namespace marey {
namespace {

/// A fitted body's outline lies about 5 mm from the silhouette's; one in the wrong view, far more.
constexpr float most_outline_distance_m = 0.05F;

constexpr int most_attempts = 8;
constexpr int frames_between_attempts = 8;
constexpr std::size_t most_keyframes = 32;

/// Metres, centimetres or millimetres: whichever makes the subject the size of a person.
float infer_metres_per_unit(const Sighting& sighting) {
  const float size = sighting.extent_along(sighting.long_axis()).stature;
  return std::ranges::min(std::array{1.0F, 0.01F, 0.001F}, {},
                          [size](float unit) { return std::abs(std::log(unit * size / 1.7F)); });
}

class FirstPass {
 public:
  FirstPass(const Engine& engine, const Sources& sources, FrameRange range, const Body& body,
            const StartOptions& options)
      : engine_(engine), body_(body), options_(options), feed_(engine, sources, range) {}

  std::optional<Start> run(const Studio& studio) {
    std::optional<std::vector<int>> suspects;
    int attempts = 0;
    std::int64_t next_attempt = 0;
    while (attempts < most_attempts) {
      options_.between_frames();
      const auto frames = feed_.next();
      if (!frames) break;
      if (frames->index < next_attempt) continue;
      const Sighting sighting = sight_subject(frames->grey.view(), studio.cameras);
      if (sighting.views_with_foreground < 2) continue;

      std::vector<int> disagreeing = sighting.disagreeing;
      if (!sighting.points.empty()) {
        const auto candidates = try_frame(*frames, studio, sighting);
        disagreeing = misfitting_views(candidates.front(), *frames);
        if (disagreeing.empty() && overlap_of(candidates.front().mismatch) >= least_overlap) {
          learn_shape(settle_direction(*frames, candidates));
          return start_;
        }
      }
      // Someone who is only walking in fits badly too, so a later frame gets its turn, after ever longer
      // waits.
      suspects = disagreeing;
      next_attempt = frames->index + std::int64_t{frames_between_attempts} * ++attempts;
    }
    if (suspects) throw ViewsDisagree(*suspects);
    return std::nullopt;
  }

 private:
  std::vector<FittedPose> try_frame(const Frames& frames, const Studio& studio, const Sighting& sighting) {
    start_ = {studio, options_.metres_per_unit.value_or(infer_metres_per_unit(sighting)), frames.index};
    start_.studio.up = options_.up.value_or(infer_up(studio.cameras, sighting));
    scale_world(start_.studio.cameras, start_.metres_per_unit);
    scale_world(start_.studio.grey_cameras, start_.metres_per_unit);
    finder_.emplace(engine_, start_.studio, body_, options_.search, options_.seed);
    return finder_->find(frames.grey, sight_subject(frames.grey.view(), start_.studio.cameras));
  }

  [[nodiscard]] Keyframe keyframe_of(const BodyState& state, const Frames& frames) const {
    std::optional<Keyframe> keyframe;
    engine_.execute([&] { keyframe.emplace(state, frames.grey.view(), start_.studio); });
    return *keyframe;
  }

  [[nodiscard]] std::vector<int> misfitting_views(const FittedPose& pose, const Frames& frames) const {
    std::vector<int> views;
    const auto distances = outline_distances_m(body_, keyframe_of(pose.state, frames));
    for (int view = 0; view < std::ssize(distances); ++view) {
      if (distances[view] > most_outline_distance_m) views.push_back(view);
    }
    return views;
  }

  /// Input that breaks off ends this pass quietly. The main pass reports it when it gets there.
  std::optional<Frames> next_frames() {
    options_.between_frames();
    try {
      return feed_.next();
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// Follows each candidate for a moment, in which knees and elbows give the wrong one away. Then
  /// follows the winner back to the first frame, which mends limbs that were hidden there.
  BodyState settle_direction(const Frames& first, const std::vector<FittedPose>& candidates) {
    const std::size_t held = std::clamp<std::size_t>((256U << 20) / first.grey.shape.pixels(), 4, 24);
    opening_ = {first};
    while (opening_.size() < held) {
      const auto frames = next_frames();
      if (!frames) break;
      opening_.push_back(*frames);
    }

    FittedPose best{candidates.front().state, std::numeric_limits<float>::max()};
    for (FittedPose candidate : candidates) {
      float total = 0;
      BodyState last_good = candidate.state;
      std::size_t reached = 0;
      for (; reached < opening_.size(); ++reached) {
        candidate = finder_->follow(last_good, opening_[reached].grey);
        if (overlap_of(candidate.mismatch) < least_overlap) break;
        last_good = candidate.state, total += candidate.mismatch;
      }
      total += static_cast<float>(opening_.size() - reached);
      std::ranges::fill(last_good.step, 0.0F);
      while (reached-- > 0) last_good = finder_->follow(last_good, opening_[reached].grey).state;
      if (total < best.mismatch) best = {last_good, total};
    }
    std::ranges::fill(best.state.step, 0.0F);
    return best.state;
  }

  /// Tracks on, keeping evenly spread keyframes, and refits the shape whenever the frames have doubled.
  void learn_shape(BodyState state) {
    std::vector<Keyframe> keyframes;
    const auto refit = [&] {
      engine_.execute([&] { fit_shape(body_, keyframes, 10); });
      copy_shape(keyframes.front().state, state);
    };
    int stride = 2;
    for (int i = 0; i < options_.shape_frames; ++i) {
      const auto frames = i < std::ssize(opening_) ? opening_[i] : next_frames();
      if (!frames) break;
      const FittedPose pose = finder_->follow(state, frames->grey);
      if (i > 0 && overlap_of(pose.mismatch) < least_overlap) break;
      state = pose.state;
      if (i % stride != 0) continue;
      if (keyframes.size() == most_keyframes) {
        for (std::size_t k = 1; k < most_keyframes / 2; ++k) keyframes[k] = keyframes[2 * k];
        keyframes.erase(keyframes.begin() + most_keyframes / 2, keyframes.end());
        stride *= 2;
      }
      keyframes.push_back(keyframe_of(state, *frames));
      if (i == 16 || i == 64) refit();
    }
    refit();
    start_.state = keyframes.front().state;
    std::ranges::fill(start_.state.step, 0.0F);
  }

  const Engine& engine_;
  const Body& body_;
  const StartOptions& options_;
  FrameFeed feed_;
  Start start_;
  std::optional<PoseFinder> finder_;
  std::vector<Frames> opening_;
};

}  // namespace

std::optional<Start> find_start(const Engine& engine, const Sources& sources, FrameRange range,
                                const Studio& studio, const Body& body, const StartOptions& options) {
  return FirstPass(engine, sources, range, body, options).run(studio);
}

}  // namespace marey
