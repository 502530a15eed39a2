// Reading ahead to fit the shape of people who have just appeared. The first of them also give the rig's unit
// and its floor.
#pragma once

#include "jobs/capture/keypoint_frames.hpp"

namespace marey::capture {

class Newcomers {
 public:
  Newcomers(const body::Body& body, const CaptureOptions& options, KeypointScene& scene,
            CaptureListener& listener)
      : body_(body), options_(options), scene_(scene), listener_(listener) {}

  /// Null until that person has appeared.
  [[nodiscard]] std::shared_ptr<const body::PersonModel> model_of(int number) const;

  /// Whether a frame locates someone who is wanted and has no model yet.
  [[nodiscard]] bool any_in(const Observation& observation) const;

  /// Fits a model for everyone who appears early in these frames, of which the first must show someone.
  /// `frames_left` is as far as the files tell.
  void learn(const Engine& engine, io::FrameReader& reader, std::int64_t frames_left);

  [[nodiscard]] const std::optional<body::Subject>& subject() const { return subject_; }

 private:
  struct Newcomer {
    std::int64_t first_frame;
    std::vector<body::ShapeSample> samples{};
  };

  [[nodiscard]] body::KnownMeasures known_of(int number) const;
  void infer_unit_and_up(const Observation& observation);
  std::map<int, Newcomer> sample(const Engine& engine, io::FrameReader& reader, std::int64_t frames_left);
  void check_silhouettes(std::span<const body::ShapeSample> samples);
  [[nodiscard]] Vec3 up_given(std::span<const BodyState> poses) const;
  void adopt_subject(const body::FittedShape& fitted, int number, std::int64_t frame);

  const body::Body& body_;
  const CaptureOptions& options_;
  KeypointScene& scene_;
  CaptureListener& listener_;
  std::map<int, std::shared_ptr<const body::PersonModel>> models_;
  std::optional<multiview::SubjectSize> size_;  ///< Of the first person's keypoints.
  std::optional<body::Subject> subject_;
};

}  // namespace marey::capture
