#include "viewer/draw/marks.hpp"

#include <fmt/format.h>

#include <utility>

#include "cl_kernels/records/flow.h"
#include "viewer/frame/widgets.hpp"

namespace marey::viewer {
namespace {

/// Draws plain quads, since thousands of Dear ImGui's lines and circles would take most of a frame's time.
class Pen {
 public:
  Pen(const ImageToWindow& to_window, const LayerStyle& style)
      : list_(*ImGui::GetWindowDrawList()),
        origin_(to_window({0, 0})),
        pixel_(to_window.pixel()),
        visible_(list_.GetClipRectMin(), list_.GetClipRectMax()),
        width_(std::clamp(static_cast<int>(std::lround(px(style.size))), 1, 16)),
        radius_(px(style.size) * std::clamp(0.9F + 0.5F * pixel_.x, 1.25F, 3.0F)),
        opacity_(style.opacity) {
    visible_.Expand(px(40));
  }

  /// Whether to draw a mark. Only the first 8000 visible ones are drawn: the strongest or the oldest.
  bool accepts(PixelPoint spot) { return visible_.Contains(place(spot)) && ++accepted_ <= 8000; }

  void dot(PixelPoint spot, ImU32 tint) {
    const ImVec2 middle = place(spot);
    tint = colour::faded(tint, opacity_);
    if (radius_ >= 2.5F && accepted_ < 1000) return list_.AddCircleFilled(middle, radius_ + 0.5F, tint, 8);
    list_.PrimReserve(6, 4);
    list_.PrimRect(middle - ImVec2(radius_, radius_), middle + ImVec2(radius_, radius_), tint);
  }

  /// Antialiased by the line textures in the font atlas. Returns false if it is too short to see.
  bool line(PixelPoint from, PixelPoint to, ImU32 tint, float strength = 1) {
    const ImVec2 a = place(from), b = place(to), along = b - a;
    const float length2 = ImLengthSqr(along);
    if (length2 < 4) return false;
    const ImVec2 out =
        ImVec2(along.y, -along.x) * ((0.5F * static_cast<float>(width_) + 1) / std::sqrt(length2));
    const ImVec4 uv = list_._Data->TexUvLines[width_];
    list_.PrimReserve(6, 4);
    list_.PrimQuadUV(a + out, b + out, b - out, a - out, {uv.x, uv.y}, {uv.x, uv.y}, {uv.z, uv.w},
                     {uv.z, uv.w}, colour::faded(tint, opacity_ * strength));
    return true;
  }

  /// A circle with a spoke at `angle`. A very small one is drawn as a dot.
  void ring(PixelPoint middle, float radius, float angle, ImU32 tint) {
    if (radius * pixel_.x < px(4)) return dot(middle, tint);
    const int sides = radius * pixel_.x < px(12) ? 10 : 24;
    PixelPoint last = middle;
    for (int i = 0; i <= sides; ++i) {
      const float turn = angle + 2 * IM_PI * static_cast<float>(i) / static_cast<float>(sides);
      const PixelPoint next{middle.x + radius * std::cos(turn), middle.y + radius * std::sin(turn)};
      line(std::exchange(last, next), next, tint);
    }
  }

 private:
  [[nodiscard]] ImVec2 place(PixelPoint spot) const { return origin_ + ImVec2(spot.x, spot.y) * pixel_; }

  ImDrawList& list_;
  ImVec2 origin_, pixel_;
  ImRect visible_;
  int width_;
  float radius_, opacity_;
  int accepted_ = 0;
};

void draw_trails(const Paths& paths, Pen pen, int max_steps) {
  for (const auto& [id, length, spots] : paths.items) {
    if (!pen.accepts(spots[0])) continue;
    for (int from = 0, to = 1; to < length && to <= max_steps; ++to) {
      const float strength = 1 - 0.7F * static_cast<float>(from) / static_cast<float>(max_steps);
      if (pen.line(spots[from], spots[to], colour::of_id(id), strength)) from = to;
    }
    pen.dot(spots[0], colour::of_id(id));
  }
}

void draw_matches(const MatchLines& matches, std::size_t view, Pen pen, bool shows_inliers) {
  for (const auto& [from, to, is_inlier] : matches.items) {
    const PixelPoint own = matches.spans_views && view == 0 ? from : to;
    if ((is_inlier && !shows_inliers) || !pen.accepts(own)) continue;
    if (!matches.spans_views) pen.line(from, to, is_inlier ? colour::green : colour::orange);
    pen.dot(own, is_inlier ? colour::green : colour::orange);
  }
}

void draw_boxes(const Boxes& boxes, const ImageToWindow& to_window, const LayerStyle& style) {
  const auto corner = [&](int x, int y) {
    return to_window({static_cast<float>(x) - 0.5F, static_cast<float>(y) - 0.5F});
  };
  for (const auto& [id, x, y, width, height] : boxes.items) {
    const ImU32 tint = colour::faded(colour::of_id(id), style.opacity);
    ImGui::GetWindowDrawList()->AddRect(corner(x, y), corner(x + width, y + height), tint, 0, 0,
                                        px(2 * style.size));
    const bool has_room_above = corner(x, y).y - px(22) > ImGui::GetWindowDrawList()->GetClipRectMin().y;
    chip(corner(x, y), std::to_string(id), {0, has_room_above ? 1.1F : 0}, tint);
  }
}

void draw_outlines(const std::vector<Surface::Polygon>& polygons, const ImageToWindow& to_window,
                   const LayerStyle& style) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const Surface::Polygon& polygon : polygons) {
    for (const PixelPoint spot : polygon) {
      if (list._Path.empty() || ImLengthSqr(to_window(spot) - list._Path.back()) > 2)
        list.PathLineTo(to_window(spot));
    }
    list.PathStroke(colour::faded(style.tint, 0.85F * style.opacity), ImDrawFlags_Closed, px(style.size));
  }
}

/// Each person has a colour, and a point is the fainter the less sure the detector is of it.
void draw_figure(const StickFigures::Figure& figure, const ImageToWindow& to_window,
                 const LayerStyle& style) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const keypoints::Pose2D& pose = figure.pose;
  const auto place = [&](int point) { return to_window({pose[point].at.x, pose[point].at.y}); };
  const auto tint = [&](float confidence) {
    return colour::faded(colour::of_person(figure.number), style.opacity * ImSaturate(0.25F + confidence));
  };
  for (const keypoints::Link& link : keypoints::links) {
    const float confidence = std::min(pose[link.from].confidence, pose[link.to].confidence);
    if (confidence >= keypoints::min_confidence)
      list.AddLine(place(link.from), place(link.to), tint(confidence), px(1.5F * style.size));
  }
  for (int point = 0; point < keypoints::keypoint_count; ++point) {
    const float confidence = pose[point].confidence;
    if (confidence >= keypoints::min_confidence) {
      list.AddCircleFilled(place(point), px(2.5F * style.size), tint(confidence), 8);
    } else if (confidence > 0) {
      list.AddCircle(place(point), px(2.5F * style.size), tint(confidence), 8);
    }
  }
}

void draw_residuals(const Residuals& residuals, std::size_t view, Pen pen) {
  for (const auto& [own_view, seen, error] : residuals.items) {
    if (std::cmp_not_equal(own_view, view) || !pen.accepts(seen)) continue;
    const bool is_large = std::hypot(error.x, error.y) > residuals.large_px;
    pen.line(seen, {seen.x + residuals.magnification * error.x, seen.y + residuals.magnification * error.y},
             is_large ? colour::orange : colour::accent);
  }
}

template <class Items, class Where>
auto nearest_to(PixelPoint spot, float reach, const Items& items, const Where& where) {
  const typename Items::value_type* nearest = nullptr;
  float min_distance2 = reach * reach;
  for (const auto& item : items) {
    const float distance2 = ImLengthSqr(ImVec2(where(item).x - spot.x, where(item).y - spot.y));
    if (distance2 <= min_distance2) {
      nearest = &item;
      min_distance2 = distance2;
    }
  }
  return nearest;
}

}  // namespace

void draw_marks(const Content& content, std::size_t view, const ImageToWindow& to_window,
                const LayerStyle& style) {
  if (const auto* surface = std::get_if<Surface>(&content);
      surface != nullptr && view < surface->outlines.size())
    draw_outlines(surface->outlines[view], to_window, style);
  Pen pen(to_window, style);
  if (const auto* points = std::get_if<Points>(&content)) {
    for (const Points::Point& point : points->items) {
      if (std::cmp_equal(point.view, view) && pen.accepts(point.at))
        pen.ring(point.at, point.radius, point.angle, style.tint);
    }
  }
  if (const auto* matches = std::get_if<MatchLines>(&content);
      matches != nullptr && view <= (matches->spans_views ? 1U : 0U))
    draw_matches(*matches, view, pen, style.shows_inliers);
  if (const auto* residuals = std::get_if<Residuals>(&content)) draw_residuals(*residuals, view, pen);
  if (const auto* figures = std::get_if<StickFigures>(&content)) {
    for (const StickFigures::Figure& figure : figures->items) {
      if (std::cmp_equal(figure.view, view)) draw_figure(figure, to_window, style);
    }
  }
  if (view > 0) return;
  if (const auto* paths = std::get_if<Paths>(&content)) draw_trails(*paths, pen, style.trail_length);
  if (const auto* boxes = std::get_if<Boxes>(&content)) draw_boxes(*boxes, to_window, style);
}

/// Arrows lie on a grid that moves with the picture. A flow of `range` pixels is drawn one grid step long.
void draw_flow_arrows(const Raster::Plane& flow, ImRect area, float range, const LayerStyle& style) {
  const ImageToWindow to_window{area, flow.size};
  const ImDrawList& list = *ImGui::GetWindowDrawList();
  const int step = std::max(1, static_cast<int>(px(28 * style.size) / to_window.pixel().x));
  const PixelPoint first = to_window.spot_at(list.GetClipRectMin()),
                   last = to_window.spot_at(list.GetClipRectMax());
  const auto start = [&](float at) { return std::max(static_cast<int>(at), 0) / step * step + step / 2; };
  const ImU32 tint =
      style.flow_as == LayerStyle::FlowAs::both && style.opacity > 0.4F ? colour::backdrop : colour::yellow;
  const ImageView<const FlowVector> vectors{static_cast<const FlowVector*>(flow.data), flow.size};
  Pen pen(to_window, {});
  for (int y = start(first.y); y < std::min(static_cast<int>(last.y) + step, flow.size.height); y += step) {
    for (int x = start(first.x); x < std::min(static_cast<int>(last.x) + step, flow.size.width); x += step) {
      const float stretch = static_cast<float>(step) / range;
      const float u = stretch * vectors(x, y).u, v = stretch * vectors(x, y).v;
      const PixelPoint tip{static_cast<float>(x) + u, static_cast<float>(y) + v};
      if (!pen.line({tip.x - u, tip.y - v}, tip, tint)) continue;
      for (const float side : {-0.17F, 0.17F})
        pen.line(tip, {tip.x - 0.3F * u + side * v, tip.y - 0.3F * v - side * u}, tint);
    }
  }
}

void draw_bones(const JointPositions& joints, const Skeleton& skeleton, const LayerStyle& style,
                bool is_numbered) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  constexpr std::array tints{colour::yellow, colour::orange, colour::accent};
  for (const auto& [from, to, side] : body::bones) {
    if (!joints[from] || !joints[to]) continue;
    const bool is_doubtful = skeleton.is_doubtful || (to > body::left_arm && (to - body::left_arm) % 3 > 0 &&
                                                      skeleton.doubtful_limbs.at((to - body::left_arm) / 3));
    const ImU32 tint = colour::faded(skeleton.is_lost ? colour::dim
                                     : is_doubtful    ? colour::doubt
                                                      : tints.at(side),
                                     style.opacity);
    list.AddLine(*joints[from], *joints[to], tint, px(2 * style.size));
    list.AddCircleFilled(*joints[to] + ImVec2(0.5F, 0.5F), px(2.5F * style.size), tint, 10);
  }
  if (const auto& head = joints[body::head_top_joint]; head && is_numbered)
    chip(*head - ImVec2(0, px(5)), std::to_string(skeleton.number), {0.5F, 1},
         colour::of_person(skeleton.number));
}

std::string describe_mark(const Content& content, std::size_t view, PixelPoint spot, float reach) {
  const auto in_view = [&](int own, PixelPoint at) {
    return std::cmp_equal(own, view) ? at : PixelPoint{INFINITY, 0};
  };
  if (const auto* points = std::get_if<Points>(&content)) {
    if (const auto* point = nearest_to(spot, reach, points->items,
                                       [&](const auto& item) { return in_view(item.view, item.at); }))
      return fmt::format("({:.2f}, {:.2f}), score {:.4g}", point->at.x, point->at.y, point->score);
  }
  if (const auto* residuals = std::get_if<Residuals>(&content)) {
    if (const auto* one = nearest_to(spot, reach, residuals->items,
                                     [&](const auto& item) { return in_view(item.view, item.seen); }))
      return fmt::format("off by {:.2f} px", std::hypot(one->error.x, one->error.y));
  }
  if (const auto* figures = std::get_if<StickFigures>(&content)) {
    for (const StickFigures::Figure& figure : figures->items) {
      const auto* point = nearest_to(spot, reach, figure.pose, [&](const keypoints::ImagePoint& item) {
        return in_view(item.confidence > 0 ? figure.view : -1, {item.at.x, item.at.y});
      });
      if (point != nullptr)
        return fmt::format("person {}, confidence {:.2f}", figure.number, point->confidence);
    }
  }
  if (view > 0) return "";
  if (const auto* paths = std::get_if<Paths>(&content)) {
    if (const auto* trail =
            nearest_to(spot, reach, paths->items, [](const auto& item) { return item.points[0]; }))
      return fmt::format("id {} at ({:.2f}, {:.2f})", trail->id, trail->points[0].x, trail->points[0].y);
  }
  if (const auto* matches = std::get_if<MatchLines>(&content)) {
    if (const auto* match = nearest_to(spot, reach, matches->items, [&](const auto& item) {
          return matches->spans_views ? item.from : item.to;
        }))
      return fmt::format("{}, moved {:+.2f}, {:+.2f} px", match->is_inlier ? "inlier" : "outlier",
                         match->to.x - match->from.x, match->to.y - match->from.y);
  }
  if (const auto* boxes = std::get_if<Boxes>(&content)) {
    for (const auto& [id, x, y, width, height] : boxes->items) {
      const long column = std::lround(spot.x) - x, row = std::lround(spot.y) - y;
      if (column >= 0 && column < width && row >= 0 && row < height)
        return fmt::format("id {}, {}×{} at ({}, {})", id, width, height, x, y);
    }
  }
  return "";
}

std::optional<std::size_t> count_of(const Content& content) {
  return std::visit(
      [](const auto& typed) -> std::optional<std::size_t> {
        if constexpr (requires { typed.items; }) return typed.items.size();
        return std::nullopt;
      },
      content);
}

}  // namespace marey::viewer
