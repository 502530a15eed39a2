// Correcting a paused pose by dragging its joints, in any view of it.
#pragma once

#include "viewer/draw/marks.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

class PoseEditor {
 public:
  /// Gives a joint's new position in 3D, from the pointer and its old position.
  using Aim = std::function<Vec3(ImVec2 pointer, Vec3 joint)>;

  /// The joints as they should be drawn: while one is dragged, as they would become.
  [[nodiscard]] Joints joints_of(const Skeleton& skeleton) const;

  /// Call it after a view's invisible button. True if a joint has the pointer, so the view must ignore it.
  bool edit(Session& session, const std::string& view, const Skeleton& skeleton, const JointPositions& places,
            const Aim& aim);

  /// Drops the dragged pose once the engine has returned the corrected result.
  void begin_frame(const Session& session);

 private:
  struct Drag {
    std::string view;
    int joint;
    ImVec2 grip;  ///< From the pointer to the joint.
  };
  std::optional<Drag> drag_;
  std::optional<Joints> draft_;
};

/// The buttons and the list of corrections.
void show_pose_controls(Session& session);

}  // namespace marey::viewer
