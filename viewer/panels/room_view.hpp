// The room in 3D: the floor, the cameras, and the frame's 3D results.
#pragma once

#include "viewer/draw/solid_painter.hpp"
#include "viewer/panels/pose_editor.hpp"

namespace marey::viewer {

class RoomView {
 public:
  RoomView(Session& session, SolidPainter& painter, PoseEditor& editor)
      : session_(session), painter_(painter), editor_(editor) {}

  void show(ImRect area);

  /// Resets the viewpoint.
  void fit() { fitted_to_.reset(); }

 private:
  void aim(const FrameResult& result);
  void steer();
  void draw_floor(const Room& room) const;
  void draw_cameras(const Room& room) const;
  bool show_skeletons(const FrameResult& result);

  Session& session_;
  SolidPainter& painter_;
  PoseEditor& editor_;
  Orbit orbit_;
  std::optional<Vec3> fitted_to_;  ///< The first camera's place, which tells one room from another.
  bool follows_ = true;
  std::int64_t followed_frame_ = -1;
  int followed_person_ = 1;
};

}  // namespace marey::viewer
