// Draws results as lines and dots over a picture, and describes the mark under the pointer.
#pragma once

#include <optional>

#include "viewer/draw/layer_style.hpp"

namespace marey::viewer {

/// Maps a picture's pixels to window coordinates.
struct ImageToWindow {
  ImRect area;  ///< Of the whole picture, which may reach beyond what is visible.
  Size size;

  [[nodiscard]] ImVec2 pixel() const {
    return area.GetSize() / ImVec2(static_cast<float>(size.width), static_cast<float>(size.height));
  }
  [[nodiscard]] ImVec2 operator()(PixelPoint spot) const {
    return area.Min + ImVec2(spot.x + 0.5F, spot.y + 0.5F) * pixel();
  }
  [[nodiscard]] PixelPoint spot_at(ImVec2 place) const {
    const ImVec2 spot = (place - area.Min) / pixel();
    return {spot.x - 0.5F, spot.y - 0.5F};
  }
};

/// Draws the marks of `content` that lie in this view.
void draw_marks(const Content& content, std::size_t view, const ImageToWindow& to_window,
                const LayerStyle& style);

void draw_flow_arrows(const Raster::Plane& flow, ImRect area, float range, const LayerStyle& style);

/// Each joint's position in the window; empty for one that is out of view.
using JointPositions = std::array<std::optional<ImVec2>, joint_names.size()>;

/// What is to be distrusted is red, and a lost person grey.
void draw_bones(const JointPositions& joints, const Skeleton& skeleton, const LayerStyle& style,
                bool is_numbered);

/// Describes the mark nearest to `spot`, within `reach` pixels; empty if there is none.
std::string describe_mark(const Content& content, std::size_t view, PixelPoint spot, float reach);

/// How many items it has, for types that have items.
std::optional<std::size_t> count_of(const Content& content);

}  // namespace marey::viewer
