#include "viewer/panels/canvas.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cl_kernels/math/projection.h"
#include "engine/geometry/rig.hpp"
#include "jobs/rasters.hpp"
#include "viewer/frame/widgets.hpp"

namespace marey::viewer {
namespace {

ImVec2 fitted(float proportions, ImVec2 room) {
  const float width = std::min(room.x, room.y * proportions);
  return {width, width / proportions};
}

/// The number of columns with which the pictures come out largest.
int best_columns(int count, float proportions, ImVec2 room) {
  const auto width_in = [&](int columns) {
    return fitted(proportions,
                  room / ImVec2(static_cast<float>(columns), static_cast<float>(pieces(count, columns))))
        .x;
  };
  int best = 1;
  for (int columns = 2; columns <= count; ++columns)
    best = width_in(columns) > width_in(best) ? columns : best;
  return best;
}

const Raster::Plane* plane_over(const Raster& raster, std::size_t view, const LayerStyle& style) {
  if (raster.layout == Raster::Layout::views)
    return view < raster.planes.size() ? &raster.planes[view] : nullptr;
  if (raster.layout == Raster::Layout::separate || view > 0) return nullptr;
  return &raster.planes[std::min<std::size_t>(style.level, raster.planes.size() - 1)];
}

ImageToWindow to_window_for(const Camera& camera, ImRect picture) {
  return {picture, {camera.width, camera.height}};
}

JointPositions places_in(const Camera& camera, ImRect picture, const Joints& joints) {
  JointPositions places;
  for (std::size_t i = 0; i < joints.size(); ++i) {
    if (const auto pixel = project(camera, joints[i]))
      places[i] = to_window_for(camera, picture)({pixel->x, pixel->y});
  }
  return places;
}

std::string side_title(const std::string& side, const ShownFrame& shown) {
  return fmt::format("{} · frame {}{}", side, shown.result->frame, shown.is_exact ? "" : " · preview");
}

}  // namespace

float Canvas::Tile::aspect_ratio() const {
  return raster->aspect_ratio > 0 ? raster->aspect_ratio
                                  : static_cast<float>(size().width) / static_cast<float>(size().height);
}

void Canvas::fit() {
  zooms_.clear();
  solo_.clear();
}

std::vector<Canvas::Tile> Canvas::tiles_of(const FrameResult& result) const {
  std::vector<Tile> tiles;
  for (std::size_t view = 0; view < result.pictures.planes.size(); ++view) {
    const std::string title = result.room ? result.room->names[view]
                              : view == 0 ? "input"
                                          : fmt::format("input {}", view + 1);
    tiles.push_back({title, &result.pictures, view, true});
  }
  for (const auto& [name, content] : result.layers) {
    const auto* raster = std::get_if<Raster>(content.get());
    if (raster == nullptr || raster->layout != Raster::Layout::separate) continue;
    for (std::size_t plane = 0; plane < raster->planes.size(); ++plane)
      tiles.push_back(
          {raster->planes.size() > 1 || result.room ? fmt::format("{} {}", name, plane + 1) : name, raster,
           plane, false});
  }
  return tiles;
}

void Canvas::show(ImRect area) {
  probe_.clear();
  const FrameResult& result = *session_.now().result;
  if (session_.compares() && session_.comparison == Comparison::side_by_side) {
    show_side_by_side(result, area);
  } else {
    show_tiles(result, area, "");
  }
  if (!probe_.empty()) {
    const bool is_in_the_way =
        ImGui::GetMousePos().x < area.Min.x + px(330) && ImGui::GetMousePos().y > area.GetCenter().y;
    chip({is_in_the_way ? area.Max.x - px(6) : area.Min.x + px(6), area.Max.y - px(6)},
         fmt::to_string(fmt::join(probe_, "\n")), {is_in_the_way ? 1.0F : 0.0F, 1});
  }
}

void Canvas::show_side_by_side(const FrameResult& result, ImRect area) {
  const auto tiles = tiles_of(result);
  const int count = solo_.empty() ? static_cast<int>(tiles.size()) : 1;
  const int axis = best_columns(2 * count, tiles.front().aspect_ratio(), area.GetSize()) > 1 ? 0 : 1;
  ImRect first = area, second = area;
  first.Max[axis] = std::floor(area.GetCenter()[axis] - px(2));
  second.Min[axis] = std::floor(area.GetCenter()[axis] + px(2));
  const auto show_side = [&](const std::string& side, const ShownFrame& shown, ImRect half) {
    show_tiles(*shown.result, half, side);
    chip({half.GetCenter().x, half.Min.y + px(5)}, side_title(side, shown), {0.5F, 0}, colour::yellow);
  };
  if (session_.kept()->shown().result) {
    show_side("A", session_.kept()->shown(), first);
  } else {
    chip(first.GetCenter(), session_.kept()->why_none(), {0.5F, 0.5F}, colour::yellow);
  }
  show_side("B", {session_.now().result, session_.now().is_exact}, second);
}

void Canvas::show_tiles(const FrameResult& result, ImRect area, const std::string& side) {
  std::vector<Tile> tiles = tiles_of(result);
  const bool has_several = tiles.size() > 1;
  if (const auto solo = std::ranges::find(tiles, solo_, &Tile::title); solo != tiles.end()) tiles = {*solo};
  const int count = static_cast<int>(tiles.size());
  const int columns = best_columns(count, tiles.front().aspect_ratio(), area.GetSize());
  const ImVec2 grid(static_cast<float>(columns), static_cast<float>(pieces(count, columns)));

  // Several pictures lie close together; one may be zoomed over the whole area.
  const ImVec2 gap = count > 1 ? ImFloor(ImVec2(px(3), px(3))) : ImVec2();
  const ImVec2 pitch =
      ImFloor(count > 1 ? fitted(tiles.front().aspect_ratio(), area.GetSize() / grid) : area.GetSize());
  const ImVec2 corner = ImFloor(area.GetCenter() - (pitch * grid - gap) / 2);
  if (pitch.x < gap.x + 8 || pitch.y < gap.y + 8) return;

  ImGui::PushID(side.c_str());
  for (int i = 0; i < count; ++i) {
    const auto [row, column] = std::div(i, columns);
    const ImVec2 from = corner + pitch * ImVec2(static_cast<float>(column), static_cast<float>(row));
    const ImRect cell(from, from + pitch - gap);
    const std::string& title = tiles[i].title;
    ImGui::PushID(i);
    ImGui::PushClipRect(cell.Min, cell.Max, true);

    // The title's button is added first, so that it gets the pointer, and its text is drawn last.
    const ImVec2 title_at = cell.Min + ImVec2(px(5), px(5));
    bool is_title_hovered = false;
    if (has_several) {
      ImGui::SetCursorScreenPos(title_at);
      if (ImGui::InvisibleButton("title", ImGui::CalcTextSize(title.c_str()) + ImVec2(px(12), px(4))))
        solo_ = count == 1 ? "" : title;
      name_item("title " + title);
      is_title_hovered = ImGui::IsItemHovered();
      tooltip(count == 1 ? "Show all pictures" : "Show this picture alone");
    }
    show_tile(result, tiles[i], cell, side);
    if (has_several) chip(title_at, title, {}, is_title_hovered ? colour::accent : colour::text);
    ImGui::PopClipRect();
    ImGui::PopID();
  }
  ImGui::PopID();
}

void Canvas::show_tile(const FrameResult& result, const Tile& tile, ImRect cell, const std::string& side) {
  // Cameras each have their own zoom; pictures of one scene share theirs.
  Zoom& zoom = zooms_[result.room ? tile.title : ""];
  const ImVec2 size = fitted(tile.aspect_ratio(), cell.GetSize()) * zoom.factor;
  for (const int axis : {0, 1}) {
    const float margin = std::min(0.5F * cell.GetSize()[axis] / size[axis], 0.5F);
    zoom.middle[axis] = std::clamp(zoom.middle[axis], margin, 1 - margin);
  }
  const ImVec2 corner = ImFloor(cell.GetCenter() - zoom.middle * size);
  const ImRect picture(corner, corner + size);
  const bool is_live = side != "A";
  named_places()[(is_live ? "picture " : "A picture ") + tile.title] = picture;

  draw_layers(result, tile, picture, is_live);
  const bool takes_drawing = is_live && tile.is_view && tile.plane == 0;
  if (takes_drawing) tools_.draw_over(painter_, {picture, tile.size()});
  const bool wipes =
      session_.compares() && session_.comparison == Comparison::wipe && session_.kept()->shown().result;
  if (wipes) show_wipe(tile, cell, picture);

  ImGui::SetCursorScreenPos(cell.Min);
  ImGui::InvisibleButton("picture", cell.GetSize(), ImGuiButtonFlags_MouseButtonMask_);
  const bool is_drawing = takes_drawing && tools_.take_pointer({picture, tile.size()});
  if (!is_live || !edit_pose(result, tile, picture)) steer(zoom, tile, cell, picture, is_drawing);
  if (zoom.factor > 1) {
    chip({cell.Max.x - px(5), cell.Min.y + px(5)},
         fmt::format("{:.0f}%", 100 * size.x / static_cast<float>(tile.size().width)), {1, 0}, colour::dim);
  }
  if (!ImGui::IsItemHovered()) return;
  if (!wipes || ImGui::GetMousePos().x > ImLerp(cell.Min.x, cell.Max.x, wipe_))
    return take_probe(result, tile, picture);
  const FrameResult& kept_result = *session_.kept()->shown().result;
  for (const Tile& kept : tiles_of(kept_result)) {
    if (kept.title == tile.title) take_probe(kept_result, kept, picture);
  }
}

void Canvas::show_wipe(const Tile& tile, ImRect cell, ImRect picture) {
  const FrameResult& result = *session_.kept()->shown().result;
  const float x = std::floor(ImLerp(cell.Min.x, cell.Max.x, wipe_));
  ImGui::PushClipRect(cell.Min, {x, cell.Max.y}, true);
  for (const Tile& kept : tiles_of(result)) {
    if (kept.title == tile.title) draw_layers(result, kept, picture, false);
  }
  ImGui::PopClipRect();
  ImGui::GetWindowDrawList()->AddRectFilled({x - px(1), cell.Min.y}, {x + px(1), cell.Max.y}, colour::yellow);
  chip({x - px(5), cell.Min.y + px(30)}, side_title("A", session_.kept()->shown()), {1, 0}, colour::yellow);
  chip({x + px(5), cell.Min.y + px(30)}, "B", {}, colour::yellow);

  invisible_button("wipe", {x - px(5), cell.Min.y}, {px(10), cell.GetHeight()});
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  if (ImGui::IsItemActive())
    wipe_ = std::clamp((ImGui::GetMousePos().x - cell.Min.x) / cell.GetWidth(), 0.01F, 0.99F);
}

void Canvas::steer(Zoom& zoom, const Tile& tile, ImRect cell, ImRect picture, bool is_drawing) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemActive() && !(is_drawing && io.MouseDown[ImGuiMouseButton_Left]))
    zoom.middle -= io.MouseDelta / picture.GetSize();
  if (ImLengthSqr(io.MouseDelta) > 0) zoom.held.reset();
  if (!ImGui::IsItemHovered()) return;
  if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && !is_drawing) zoom = {};
  if (io.MouseWheel == 0) return;

  // The pixel that was under the pointer at the first turn of the wheel stays there.
  if (!zoom.held) zoom.held = (io.MousePos - picture.Min) / picture.GetSize();
  const ImVec2 whole = picture.GetSize() / zoom.factor;
  const float max_factor = std::max(px(64) * static_cast<float>(tile.size().width) / whole.x, 1.0F);
  zoom.factor = std::clamp(zoom.factor * std::pow(1.3F, io.MouseWheel), 1.0F, max_factor);
  zoom.middle = *zoom.held + (cell.GetCenter() - io.MousePos) / (whole * zoom.factor);
}

void Canvas::draw_layers(const FrameResult& result, const Tile& tile, ImRect picture, bool is_live) {
  if (tile.is_view) painter_.paint(result.pictures, result.pictures.planes[tile.plane], picture, {});
  const Camera* camera = tile.is_view && result.room ? &result.room->cameras[tile.plane] : nullptr;
  for (const auto& [name, content] : result.layers) {
    const LayerStyle& style = session_.styles.of(name, *content);
    const auto* raster = std::get_if<Raster>(content.get());
    if (raster == tile.raster) painter_.paint(*raster, raster->planes[tile.plane], picture, style);
    if (!tile.is_view) continue;

    if (const auto* plane = raster != nullptr ? plane_over(*raster, tile.plane, style) : nullptr) {
      const bool is_flow = raster->kind == Raster::Kind::flow;
      if (!is_flow || style.flow_as != LayerStyle::FlowAs::arrows)
        painter_.paint(*raster, *plane, picture, style);
      if (is_flow && style.flow_as != LayerStyle::FlowAs::colour)
        draw_flow_arrows(*plane, picture, style.range > 0 ? style.range : raster->usual_max, style);
    }
    draw_marks(*content, tile.plane,
               camera != nullptr ? to_window_for(*camera, picture) : ImageToWindow{picture, tile.size()},
               style);
    const auto* skeletons = camera != nullptr ? std::get_if<Skeletons>(content.get()) : nullptr;
    if (skeletons == nullptr) continue;
    for (const Skeleton& skeleton : skeletons->items) {
      const Joints joints = is_live ? editor_.joints_of(skeleton) : skeleton.body->joints(skeleton.state);
      draw_bones(places_in(*camera, picture, joints), skeleton, style, skeletons->are_numbered);
    }
  }
}

bool Canvas::edit_pose(const FrameResult& result, const Tile& tile, ImRect picture) {
  const Skeleton* skeleton = result.skeleton_of(1);
  if (skeleton == nullptr || !tile.is_view) return false;
  const Camera& camera = result.room->cameras[tile.plane];
  return editor_.edit(session_, tile.title, *skeleton,
                      places_in(camera, picture, editor_.joints_of(*skeleton)),
                      [&](ImVec2 pointer, Vec3 joint) {
                        // One view cannot tell depth, so the joint keeps its distance.
                        const PixelPoint spot = to_window_for(camera, picture).spot_at(pointer);
                        const Vec3 centre = position_of(camera);
                        return centre + length(joint - centre) * ray_through(camera, {spot.x, spot.y});
                      });
}

void Canvas::take_probe(const FrameResult& result, const Tile& tile, ImRect picture) {
  const ImVec2 pointer = ImGui::GetMousePos();
  if (!picture.Contains(pointer)) return;
  const auto pixel_in = [&](Size size) {
    const PixelPoint spot = ImageToWindow{picture, size}.spot_at(pointer);
    return std::pair{std::clamp<int>(static_cast<int>(std::lround(spot.x)), 0, size.width - 1),
                     std::clamp<int>(static_cast<int>(std::lround(spot.y)), 0, size.height - 1)};
  };
  const auto describe = [&](const Raster& raster, const Raster::Plane& plane) {
    const auto [x, y] = pixel_in(plane.size);
    return jobs::describe_pixel(raster, plane, x, y);
  };
  const ImageToWindow to_window{picture, tile.size()};
  const auto [x, y] = pixel_in(tile.size());
  probe_ = {fmt::format("({}, {}): {}", x, y, describe(*tile.raster, tile.raster->planes[tile.plane]))};
  if (to_window.pixel().x >= px(6)) {
    const ImVec2 middle = to_window({static_cast<float>(x), static_cast<float>(y)});
    ImGui::GetWindowDrawList()->AddRect(middle - to_window.pixel() / 2, middle + to_window.pixel() / 2,
                                        colour::yellow);
  }
  if (!tile.is_view) return;

  for (const auto& [name, content] : result.layers) {
    const auto* raster = std::get_if<Raster>(content.get());
    const auto* plane =
        raster != nullptr ? plane_over(*raster, tile.plane, session_.styles.of(name, *content)) : nullptr;
    const ImageToWindow to_marks =
        result.room ? to_window_for(result.room->cameras[tile.plane], picture) : to_window;
    const std::string text = plane != nullptr ? describe(*raster, *plane)
                                              : describe_mark(*content, tile.plane, to_marks.spot_at(pointer),
                                                              px(7) / to_marks.pixel().x);
    if (!text.empty()) probe_.push_back(fmt::format("{}: {}", name, text));
  }
}

}  // namespace marey::viewer
