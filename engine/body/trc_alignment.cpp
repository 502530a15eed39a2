#include "engine/body/trc_alignment.hpp"

#include "engine/body/fit.hpp"
#include "engine/body/ground.hpp"
#include "engine/body/shape_fit.hpp"
#include "engine/body/tracker.hpp"
#include "engine/geometry/rotations.hpp"
#include "engine/multiview/coarse_hull.hpp"

namespace marey::body {
namespace {

constexpr std::array<Vec3, 6> rig_axes{{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}, {0, 0, -1}, {0, -1, 0}, {-1, 0, 0}}};

/// Adjusting a motion to the silhouettes gains about this much overlap even when the motion is wrong.
constexpr float gain_by_adjusting = 0.05F;

struct Alignment {
  Rigid rig_from_file;
  float overlap = -1;
};

/// The lines from the cameras through the middles of the subject's silhouettes.
class LinesToSubject {
 public:
  LinesToSubject(const std::vector<multiview::Blobs>& views, const std::vector<Camera>& cameras) {
    const auto where = multiview::locate_subject(views, cameras);
    for (std::size_t view = 0; view < views.size(); ++view) {
      const int own = where ? where->blobs[view] : 0;
      if (own < 0 || views[view].empty()) continue;
      const multiview::Blob& blob = views[view][own];
      lines_.push_back({position_of(cameras[view]), ray_through(cameras[view], {blob.x, blob.y})});
    }
  }

  struct Floor {
    float height;
    float squared_miss;  ///< The mean over the lines.
  };

  /// The floor that brings the middle of a TRC's body nearest to the lines.
  [[nodiscard]] Floor floor_for(Vec3 middle, Vec3 up) const {
    const Vec3 point = moved_by(rig_from_y_up({up, 0}), middle);
    float slope = 0;
    float curvature = 1e-6F;
    float squared_miss = 0;
    for (const auto& [origin, direction] : lines_) {
      const Vec3 miss = cross(point - origin, direction);
      const Vec3 rise = cross(up, direction);
      slope += dot(miss, rise);
      curvature += dot(rise, rise);
      squared_miss += dot(miss, miss);
    }
    const auto count = static_cast<float>(std::max<std::size_t>(lines_.size(), 1));
    return {-slope / curvature, (squared_miss - slope * slope / curvature) / count};
  }

  /// The up direction near a guess for which that distance is smallest, by grid search.
  [[nodiscard]] Vec3 up_near(Vec3 guess, Vec3 middle) const {
    constexpr float step = 0.005F;
    constexpr int reach = 100;
    constexpr float metres_per_radian = 0.3F;  // The penalty for tilting away from the guess.
    Vec3 best = guess;
    float min_cost = INFINITY;
    for (int i = -reach; i <= reach; ++i) {
      for (int j = -reach; j <= reach; ++j) {
        const Vec3 tilt{step * static_cast<float>(i), step * static_cast<float>(j), 0};
        const Vec3 up = rotated(turn_from_z(guess), normalised(tilt + Vec3{0, 0, 1}));
        const float cost =
            floor_for(middle, up).squared_miss + metres_per_radian * metres_per_radian * dot(tilt, tilt);
        if (cost >= min_cost) continue;
        min_cost = cost;
        best = up;
      }
    }
    return best;
  }

 private:
  std::vector<std::array<Vec3, 2>> lines_;  ///< Origin and direction.
};

/// Measures how well a pose covers one frame's silhouettes after a rigid motion.
class AlignmentScorer {
 public:
  AlignmentScorer(const Engine& engine, const multiview::CameraSetup& setup, Buffer<GreySet> images,
                  const Body& body, const BodyState& pose)
      : engine_(engine), images_(std::move(images)), body_(body), pose_(pose) {
    Graph graph;
    const auto silhouettes = graph.input<GreySet>("images", images_.shape);
    counts_ = add_pose_check(graph, silhouettes, setup, body, TrackerOptions().rows).counts;
    pipeline_.emplace(engine.compile(graph, {counts_}));
  }

  /// Replaces `best` and returns true if this motion is better by `margin`.
  bool offer(const Rigid& motion, Alignment& best, float margin = 0) {
    BodyState moved = pose_;
    const Quaternion root = motion.turn * math::shared_quaternion(pose_.root);
    std::ranges::copy(std::array{root.w, root.v.x, root.v.y, root.v.z}, moved.root);
    set_root_position(moved, moved_by(motion, pelvis()));
    const auto [state, batch] = pose_check_inputs(engine_, body_, moved);
    const Pending result = pipeline_->submit(images_, state, batch);
    const float overlap = Fit(result.get(counts_)).overlap;
    if (overlap <= best.overlap + margin) return false;
    best = {motion, overlap};
    return true;
  }

  /// Shifts the body along these directions and, if it `may_turn`, turns it about them, in ever finer steps.
  void adjust(Alignment& alignment, std::span<const Vec3> directions, bool may_turn) {
    constexpr int max_rounds = 4;
    for (const float step : {0.04F, 0.02F, 0.01F}) {  // Metres, or radians.
      bool has_gained = true;
      for (int round = 0; round < max_rounds && has_gained; ++round) {
        has_gained = false;
        for (const Vec3& direction : directions) {
          const Vec3 move = step * direction;
          const Rigid& motion = alignment.rig_from_file;
          has_gained |= offer({motion.turn, motion.shift + move}, alignment);
          if (!may_turn) continue;
          const Quaternion turn = turn_by(move) * motion.turn;
          has_gained |= offer({turn, moved_by(motion, pelvis()) - rotated(turn, pelvis())}, alignment);
        }
      }
    }
  }

 private:
  [[nodiscard]] Vec3 pelvis() const { return root_position_of(pose_); }

  const Engine& engine_;
  Buffer<GreySet> images_;
  const Body& body_;
  BodyState pose_;
  Value<Array<FitCounts>> counts_;
  std::optional<Pipeline> pipeline_;
};

}  // namespace

Joints align_trc_joints(const Engine& engine, const multiview::FramePacker& packer,
                        const multiview::CameraSetup& setup, const multiview::StoredFrame& frame,
                        const Body& body, const KnownMeasures& known, const Joints& joints) {
  BodyState pose{};
  engine.execute([&] { pose = fit_to_joints(body, joints, known); });
  AlignmentScorer scorer(engine, setup, packer.unpack(frame), body, pose);

  // Most rigs have an axis up and their origin on the floor, and then one of a few turns is exact.
  Alignment best;
  for (const Vec3& up : rig_axes) scorer.offer(rig_from_y_up({up, 0}), best);
  constexpr Quaternion from_pose2sim{0.5F, {0.5F, 0.5F, 0.5F}};  // It writes (x, y, z) as (y, z, x).
  scorer.offer({from_pose2sim, {}}, best);

  // In other rigs, the height of the floor follows from where the cameras see the subject.
  const LinesToSubject lines(frame.blobs, setup.cameras);
  const Vec3 middle = 0.8F * joints[pelvis_joint] + 0.2F * joints[neck_joint];
  const auto offer_floor = [&](Vec3 up, bool is_exact) {
    Alignment alignment;
    scorer.offer(rig_from_y_up({up, lines.floor_for(middle, up).height}), alignment);
    if (is_exact || setup.cameras.size() == 1) {
      scorer.adjust(alignment, std::array{up, -1 * up}, false);
    } else {
      scorer.adjust(alignment, rig_axes, true);
    }
    scorer.offer(alignment.rig_from_file, best, gain_by_adjusting);
  };
  for (const Vec3& up : rig_axes) offer_floor(up, true);
  offer_floor(lines.up_near(setup.up, middle), false);
  return moved_joints(best.rig_from_file, joints);
}

}  // namespace marey::body
