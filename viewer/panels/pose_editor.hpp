// Correcting a paused pose by dragging its joints, in any view of it.
#pragma once

#include "viewer/draw/marks.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

class PoseEditor {
 public:
  /// Where the pointer puts a joint that was there.
  using Aim = std::function<Vec3(ImVec2 pointer, Vec3 joint)>;

  /// The joints as they should be drawn: while one is dragged, as they would become.
  [[nodiscard]] Joints joints_of(const Skeleton& skeleton) const;

  /// After a view's invisible button. Returns whether the pointer is on a joint, and so not for the view.
  bool edit(Session& session, const std::string& view, const Skeleton& skeleton, const JointPlaces& places,
            const Aim& aim);

  /// A draft stays until the engine has answered it.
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
