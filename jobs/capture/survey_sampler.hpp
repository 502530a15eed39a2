// Each view's keypoints on its own, at evenly spaced times, for a survey.
#pragma once

#include <future>

#include "engine/keypoints/view_tracker.hpp"
#include "engine/people/survey.hpp"
#include "jobs/capture/capture.hpp"
#include "jobs/capture/keypoint_source.hpp"

namespace marey::capture {

/// Reads each view up to its own end, since a lag leaves the views with different ends.
class SurveySampler {
 public:
  SurveySampler(const Engine& engine, const io::Footage& footage, const KeypointSource& source,
                std::int64_t first_frame);

  [[nodiscard]] bool has_ended() const { return views_.empty(); }

  /// Of the first sample that is kept.
  [[nodiscard]] std::int64_t first_frame() const { return first_frame_; }

  /// The pictures of a sample are decoded while the networks look at the one before. Before
  /// `skips_until_s`, samples in which no view shows anyone yet are dropped.
  void sample_up_to(std::size_t count, double skips_until_s, const std::function<void()>& between_frames);

  [[nodiscard]] bool shows_someone(int view) const {
    return !std::ranges::all_of(samples.views[view], &std::vector<people::Sighting>::empty);
  }

  std::int64_t stride;
  people::SurveySamples samples;

 private:
  struct Pictures {
    Buffer<ColourSet> colours;
    std::map<int, std::future<bool>> are_read{};  ///< By view.
  };

  /// A view that breaks off has ended here. Tracking reports it, once it gets so far.
  Pictures begin_reading(std::int64_t frame);

  Buffer<ColourSet> finish(Pictures pictures);

  void drop_if_empty();
  void add_from_pictures(const Buffer<ColourSet>& colours, double time_s);
  void add_from_files(std::int64_t frame);

  const Engine& engine_;
  const io::Footage& footage_;
  const KeypointSource& source_;
  std::int64_t first_frame_;
  std::vector<int> views_;  ///< That have not ended.
  std::optional<keypoints::Estimator> estimator_;
  keypoints::ViewTracker tracker_;
};

}  // namespace marey::capture
