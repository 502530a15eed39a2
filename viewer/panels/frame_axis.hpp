#pragma once

#include "io/frame_feed.hpp"
#include "viewer/frame/theme.hpp"

namespace marey::viewer {

/// Maps frame numbers to x in the window. The transport and the plots share it.
struct FrameAxis {
  io::FrameRange frames;
  float left, right;

  /// An axis across the current panel, to the right of the transport's buttons.
  static FrameAxis in_panel(io::FrameRange frames) {
    const float left = ImGui::GetWindowPos().x + px(304);
    return {frames, left, std::max(ImGui::GetWindowPos().x + ImGui::GetWindowWidth() - px(16), left + 1)};
  }

  [[nodiscard]] float steps() const {
    return static_cast<float>(std::max<std::int64_t>(frames.end - frames.begin - 1, 1));
  }
  [[nodiscard]] float x_of(std::int64_t frame) const {
    return ImLerp(left, right, static_cast<float>(frame - frames.begin) / steps());
  }
  [[nodiscard]] std::int64_t frame_at(float x) const {
    return std::min<std::int64_t>(
        frames.begin + std::lround(ImSaturate((x - left) / (right - left)) * steps()), frames.end - 1);
  }
};

}  // namespace marey::viewer
