// Starting on a stretch of frames: which way the subject faces and, the first time, their shape and
// the rig's unit and ground.
#pragma once

#include "engine/body/pose_finder.hpp"
#include "engine/body/pose_row.hpp"
#include "engine/body/shape_fit.hpp"
#include "engine/studio/stretch.hpp"
#include "engine/studio/units.hpp"

namespace marey {

struct StartOptions {
  std::optional<float> metres_per_unit;  ///< Of the rig; inferred if not given.
  std::optional<Vec3> up;
  KnownMeasures known;
  std::optional<float> height_m;
  std::vector<JointsRow> first_poses;     ///< That of the first frame is taken, or else the first.
  bool are_first_poses_from_trc = false;  ///< Then their axes have to be found.
  std::uint32_t seed = 0;
};

/// What the first start finds out, and later ones go by.
struct Subject {
  float metres_per_unit;
  Ground ground;
  BodyState shape;
  std::string size_doubt{};  ///< Why the unit or the height may be wrong, if they may.
};

/// Poses for consecutive frames, found by tracking both ways from the clearest of them.
struct Start {
  std::int64_t frame;  ///< The first.
  std::vector<FittedPose> poses;

  /// The state from which the tracker predicts that frame's pose.
  [[nodiscard]] BodyState state_before(std::int64_t some_frame, const Body& body) const;
};

class Starter {
 public:
  Starter(const Engine& engine, Footage& footage, LookAhead& scout, const Body& body, StartOptions options,
          std::function<void()> between_frames);

  /// Nothing if no person explains the silhouettes. Throws ViewsDisagree if one does who is too small or too
  /// large in the rig's unit.
  std::optional<Start> start(std::span<const Moment> moments);

  /// A first start. If it shows a view to be out of step, that lag is taken out, and the stretch is read
  /// and started on again.
  std::optional<Start> start_in_step(Stretch& stretch, io::FrameRange range, int max_frames);

  /// Once a start has been found.
  [[nodiscard]] const std::optional<Subject>& subject() const { return subject_; }

  /// The footage's cameras in metres, with the up direction.
  [[nodiscard]] Studio studio() const;

  /// The views that fitted worst when a first start last failed.
  [[nodiscard]] const std::vector<int>& suspects() const { return suspects_; }

  /// Of the hulls from which a first start last set out. There is none in one view.
  [[nodiscard]] const std::optional<SubjectSize>& sighted_size() const { return sighted_size_; }

 private:
  /// A pose in one of the moments.
  struct Anchor {
    int place;
    FittedPose pose;
  };
  struct Sighted {
    int place;
    Sighting sighting;
  };

  [[nodiscard]] bool has_one_view() const { return footage_.names().size() == 1; }
  [[nodiscard]] std::vector<Sighted> sight_some(std::span<const Moment> moments) const;
  bool set_up(std::span<const Moment> moments);
  std::vector<Anchor> find_anchors(std::span<const Moment> moments);
  std::vector<Anchor> given_anchor(std::span<const Moment> moments);
  Anchor best_in_trial(const std::vector<Anchor>& anchors, std::span<const Moment> moments);
  FittedPose follow_either_leg(const BodyState& state, const Buffer<GreySet>& images);
  Start sweep(const Anchor& anchor, std::span<const Moment> moments);
  void refit(std::vector<Keyframe>& keyframes, int iterations, BodyState& state) const;
  [[nodiscard]] Keyframe keyframe_of(const BodyState& state, const Buffer<GreySet>& images) const;
  [[nodiscard]] std::vector<int> lags_left(const Start& start, std::span<const Moment> moments) const;
  [[nodiscard]] std::string check_size(const Start& start) const;
  bool adopt(Start& start);

  const Engine& engine_;
  Footage& footage_;
  LookAhead& scout_;
  const Body& body_;
  StartOptions options_;
  std::function<void()> between_frames_;

  float metres_per_unit_ = 1;
  Studio reduced_;  ///< In metres.
  std::optional<SubjectSize> sighted_size_;
  std::optional<PoseFinder> finder_;
  std::optional<Joints> first_joints_;
  std::optional<Subject> subject_;
  std::vector<int> suspects_;
};

}  // namespace marey
