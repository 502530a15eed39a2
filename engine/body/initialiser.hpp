// Proposes poses where there is none to track from. The first time, it also finds the subject's shape, and
// the rig's unit and floor.
//
// It makes a few candidate poses in one frame, keeps the one that tracks best, and tracks that one through
// all the frames that it was given.
#pragma once

#include "engine/body/pose_finder.hpp"
#include "engine/body/pose_row.hpp"
#include "engine/body/shape_fit.hpp"
#include "engine/multiview/stored_frames.hpp"
#include "engine/multiview/units.hpp"

namespace marey::body {

struct StartOptions {
  std::optional<float> metres_per_unit;  ///< Of the rig; inferred if not given.
  std::optional<Vec3> up;
  KnownMeasures known;
  std::optional<float> height_m;
  std::vector<JointsRow> first_poses;     ///< The row of the first frame is used, or else the first row.
  bool are_first_poses_from_trc = false;  ///< Then their axes have to be found.
  std::uint32_t seed = 0;
  bool tries_rivals = true;  ///< See `challenge_track`.

  /// Of the row of `first_poses` for that frame, or else of the first row.
  [[nodiscard]] std::optional<Joints> first_joints(std::int64_t frame) const {
    const auto own = std::ranges::find(first_poses, frame, &JointsRow::frame);
    return own != first_poses.end() ? own->joints
           : first_poses.empty()    ? std::nullopt
                                    : first_poses.front().joints;
  }
};

/// What the first start finds out, and later ones reuse.
struct Subject {
  float metres_per_unit;
  Ground ground;
  BodyState shape;
  std::string size_doubt{};  ///< A warning, if the unit or the height may be wrong.
  int number = 1;            ///< Of the person whose shape it is: the first to appear.

  /// From the rig's own unit, and with the up direction set.
  [[nodiscard]] multiview::CameraSetup in_metres(multiview::CameraSetup setup) const {
    setup.scale(metres_per_unit);
    setup.up = ground.up;
    return setup;
  }
};

class Initialiser {
 public:
  using Frames = std::span<const multiview::StoredFrame>;

  /// `whole_rig` includes the cameras that are not in use. `between_frames` may throw, to stop.
  Initialiser(const Engine& engine, const multiview::FramePacker& packer, std::vector<Camera> whole_rig,
              const Body& body, StartOptions options, std::function<void()> between_frames);

  /// Nothing if no person explains the silhouettes. Throws ViewsDisagree if a person does who is too small
  /// or too large in the rig's unit.
  std::optional<InitialTrack> start(Frames frames);

  /// For each view, the lag that this track shows: -1, 0 or 1 frames.
  [[nodiscard]] std::vector<int> remaining_lags(const InitialTrack& track, Frames frames) const;

  /// Known once a start has succeeded.
  [[nodiscard]] const std::optional<Subject>& subject() const { return subject_; }
  void forget_subject() { subject_.reset(); }

  /// After a first start has failed: the views that fitted worst.
  [[nodiscard]] const std::vector<int>& suspects() const { return suspects_; }

  /// The size of the visual hull in the latest first start. One view has no hull.
  [[nodiscard]] const std::optional<multiview::SubjectSize>& hull_size() const { return hull_size_; }

 private:
  struct Candidate {
    int index;  ///< Among the frames.
    FittedPose pose;
  };
  struct FrameHull {
    int index;
    multiview::CoarseHull hull;
  };

  [[nodiscard]] bool has_one_view() const { return packer_.cameras().size() == 1; }
  [[nodiscard]] std::vector<FrameHull> carve_hulls(Frames frames) const;
  bool estimate_unit_and_up(Frames frames);

  std::vector<Candidate> candidates_from_hulls(Frames frames);
  std::vector<Candidate> candidates_from_given_joints(Frames frames);
  Candidate best_when_tracked(const std::vector<Candidate>& candidates, Frames frames);

  InitialTrack track_both_ways(const Candidate& candidate, Frames frames);
  FittedPose track_with_either_leg(const BodyState& state, const Buffer<GreySet>& images);
  [[nodiscard]] Keyframe keyframe_of(const BodyState& state, const Buffer<GreySet>& images) const;
  void refit_shape(std::vector<Keyframe>& keyframes, int iterations, BodyState& state) const;

  bool adopt_subject(const InitialTrack& track);
  [[nodiscard]] std::string check_size(const InitialTrack& track) const;

  const Engine& engine_;
  const multiview::FramePacker& packer_;
  std::vector<Camera> whole_rig_;
  const Body& body_;
  StartOptions options_;
  std::function<void()> between_frames_;

  float metres_per_unit_ = 1;
  multiview::CameraSetup setup_;  ///< The packer's cameras, in metres.
  std::optional<multiview::SubjectSize> hull_size_;
  std::optional<PoseFinder> finder_;
  std::optional<Joints> first_joints_;
  std::optional<Subject> subject_;
  std::vector<int> suspects_;
};

}  // namespace marey::body
