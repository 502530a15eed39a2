// Plots of per-frame values over the clip.
#pragma once

#include "viewer/panels/frame_axis.hpp"
#include "viewer/session.hpp"

namespace marey::viewer {

class Plots {
 public:
  explicit Plots(Session& session) : session_(session) {}

  void show();

  /// Jumps to the frame of lowest quality. Called again, it goes to the next worst part of the clip.
  void jump_to_worst();

 private:
  [[nodiscard]] bool shows(const CurveInfo& curve) const;
  void show_choice();
  void show_lane(const std::vector<std::size_t>& curves, const FrameAxis& axis, ImRect lane);

  Session& session_;
  std::map<std::string, bool> chosen_;
  std::vector<std::int64_t> visited_;
};

}  // namespace marey::viewer
