// What `stereo` does with each frame besides matching it, alike for files, for memory and for the viewer.
#pragma once

#include "engine/depth/disparity_range.hpp"
#include "engine/depth/stereo_survey.hpp"
#include "jobs/run.hpp"
#include "marey/stereo.hpp"

namespace marey::jobs {

enum class RowHandling { correct, keep };

/// With less of its texture found again, a pair is none.
inline constexpr double usual_min_confirmed = 0.25;

struct StereoSettings {
  StereoOptions matching;  ///< Its range and its penalties are not used.
  std::optional<int> step_penalty, jump_penalty;
  std::optional<int> min_disparity, max_disparity;
  RowHandling rows = RowHandling::correct;
};

/// Surveys each frame, keeps the graph's range up with the scene, and tells the user what it finds.
class StereoClip {
 public:
  /// How a frame was matched.
  struct Outcome {
    depth::DisparityRange range;
    RowOffset offset;  ///< As it was measured, whether it was corrected or not.
    bool is_swapped;
    bool are_rows_lost;
    double confirmed_share;  ///< 0 if it is swapped.

    /// Upright edges match at any row offset, so it takes twice the share where that could not be measured.
    [[nodiscard]] bool is_pair(double min_confirmed = usual_min_confirmed) const {
      return confirmed_share >= (are_rows_lost ? 2 * min_confirmed : min_confirmed);
    }
  };

  /// Throws a UsageError for a range that cannot be.
  StereoClip(Run& run, const io::Sources& sources, const StereoSettings& settings);

  [[nodiscard]] depth::DisparityRange range() const { return follower_.range(); }

  /// Adds the matching to an empty graph. Its values are the same for every range.
  StereoValues add_to(Graph& graph) const;

  /// After a seek: takes the next frame for the first.
  void restart();

  /// Comes before each `submit`, and attaches its survey to the frame. Gives a graph if the frame needs
  /// another than the last.
  std::optional<Graph> prepare(io::Frames& frames);
  static Pending submit(Pipeline& pipeline, const io::Frames& frames);

  /// Checks a frame that was submitted.
  Outcome finish(const io::Frames& frames, ImageView<const float> disparity);

  void warn_if_doubtful(const Outcome& outcome);

  /// The report has the range of all frames that are added, and the largest of their offsets.
  void add_to_report(const Outcome& outcome);
  [[nodiscard]] depth::DisparityRange reported_range() const { return reported_range_.value(); }

  /// Why the images are no pair.
  [[nodiscard]] std::string describe_mismatch(const Outcome& outcome) const;

 private:
  struct Started {
    depth::PairSurvey survey;
    depth::DisparityRange range;
    bool is_swapped;
  };

  depth::PairSurvey survey(const io::Frames& frames);
  bool check_order(depth::PairOrder order);
  void tell_of_range(const io::Frames& frames, depth::DisparityRange scene);
  void tell_of_rows(const io::Frames& frames, const depth::PairSurvey& survey);
  void warn_once(const std::string& topic, const std::string& text);

  Run& run_;
  std::string left_name_, right_name_;
  Size size_;
  StereoSettings settings_;
  depth::RangeFollower follower_;
  std::optional<depth::StereoSurveyor> surveyor_;

  bool has_looked_converged_ = false;
  std::set<std::string> warned_of_;
  std::optional<depth::DisparityRange> told_range_, reported_range_;
  std::optional<RowOffset> told_offset_;
  float reported_offset_ = -1;
};

}  // namespace marey::jobs
