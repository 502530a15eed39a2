#include <fmt/format.h>

#include "viewer/draw/marks.hpp"
#include "viewer/draw/raster_painter.hpp"
#include "viewer/frame/widgets.hpp"
#include "viewer/panels/panels.hpp"

namespace marey::viewer {
namespace {

void style_slider(const std::string& layer, const char* what, float& value, float low, float high,
                  const std::string& format) {
  ImGui::SetNextItemWidth(-1);
  slider(what, value, low, high, what + (" " + format));
  name_item(layer + " " + what);
}

void draw_legend(const Raster& raster, float range) {
  const ImVec2 corner = ImGui::GetCursorScreenPos(), size{ImGui::GetContentRegionAvail().x, px(6)};
  constexpr int steps = 20;
  const auto colour_at = [&](int step) {
    const float share = static_cast<float>(step) / steps;
    return scale_colour(raster.kind == Raster::Kind::depth       ? 1 - 0.9F * share
                        : raster.kind == Raster::Kind::disparity ? 0.1F + 0.9F * share
                        : raster.kind == Raster::Kind::response  ? std::pow(share, 0.4F)
                                                                 : share);
  };
  for (int step = 0; step < steps; ++step) {
    const ImVec2 from = corner + ImVec2(size.x * static_cast<float>(step) / steps, 0);
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(from, from + ImVec2(size.x / steps, size.y),
                                                        colour_at(step), colour_at(step + 1),
                                                        colour_at(step + 1), colour_at(step));
  }
  ImGui::Dummy(size);
  tooltip(fmt::format("From {:.3g} to {:.3g}", raster.usual_min, range));
}

void raster_controls(const std::string& layer, const Raster& raster, LayerStyle& style) {
  if (raster.layout == Raster::Layout::levels) {
    const int last = static_cast<int>(raster.planes.size()) - 1;
    style.level = std::min(style.level, last);
    const Size size = raster.planes[style.level].size;
    ImGui::SetNextItemWidth(-1);
    slider("level", style.level, 0, last, fmt::format("level %d, {}×{}", size.width, size.height));
    name_item(layer + " level");
  }
  if (raster.kind == Raster::Kind::flow) {
    const Words ways{"colour", "arrows", "colour and arrows"};
    ImGui::SetNextItemWidth(-1);
    if (const auto way = choose(layer + " as", ways.at(static_cast<std::size_t>(style.flow_as)), ways))
      style.flow_as = static_cast<LayerStyle::FlowAs>(*way);
  }
  if (raster.kind < Raster::Kind::heat) return;

  bool follows_data = style.range == 0;
  if (ImGui::Checkbox("##follows", &follows_data)) style.range = follows_data ? 0 : raster.usual_max;
  tooltip("The scale follows each frame's values");
  ImGui::SameLine();
  float range = follows_data ? raster.usual_max : style.range;
  const float before = range;
  ImGui::SetNextItemWidth(-1);
  ImGui::DragFloat("##range", &range, range / 100, 1e-12F, 1e12F,
                   raster.kind == Raster::Kind::flow ? "up to %.3g px" : "up to %.3g",
                   ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat);
  if (range != before) style.range = range;
  if (raster.kind != Raster::Kind::flow) draw_legend(raster, range);
}

void style_controls(const std::string& layer, const Content& content, LayerStyle& style) {
  style_slider(layer, "opacity", style.opacity, 0, 1, "%.2f");
  if (const auto* raster = std::get_if<Raster>(&content)) return raster_controls(layer, *raster, style);
  style_slider(layer, "size", style.size, 0.5F, 4, "%.1f");
  if (std::holds_alternative<Paths>(content)) {
    ImGui::SetNextItemWidth(-1);
    slider("steps", style.trail_length, 1, static_cast<int>(Paths::Trail().points.size()) - 1, "%d steps");
  }
  if (std::holds_alternative<MatchLines>(content)) ImGui::Checkbox("inliers too", &style.shows_inliers);
}

bool has_tint(const Content& content) {
  const auto* raster = std::get_if<Raster>(&content);
  return std::holds_alternative<Points>(content) || std::holds_alternative<Surface>(content) ||
         std::holds_alternative<Cloud>(content) || (raster != nullptr && raster->kind == Raster::Kind::mask);
}

void show_layer(Session& session, const LayerInfo& layer, const Content* content) {
  if (bool is_shown = session.shows(layer); ImGui::Checkbox("##shown", &is_shown))
    session.show_layer(layer.name, is_shown);
  name_item("show " + layer.name);
  ImGui::SameLine();
  ImGui::PushStyleColor(ImGuiCol_Text, content != nullptr ? colour::text : colour::dim);
  const auto* raster = std::get_if<Raster>(content);
  // Controls that explain the picture (a colour scale or a pyramid level) start open.
  if (raster != nullptr && (raster->kind >= Raster::Kind::heat || raster->layout == Raster::Layout::levels))
    ImGui::SetNextItemOpen(true, ImGuiCond_Once);
  const bool is_open =
      ImGui::TreeNodeEx(layer.name.c_str(), ImGuiTreeNodeFlags_NoTreePushOnOpen |
                                                (content != nullptr ? 0 : ImGuiTreeNodeFlags_Leaf));
  ImGui::PopStyleColor();
  name_item("layer " + layer.name);
  tooltip(layer.help);
  if (content == nullptr) return;

  LayerStyle& style = session.styles.of(layer.name, *content);
  if (const auto count = count_of(*content)) {
    ImGui::SameLine();
    label(std::to_string(*count), colour::dim);
  }
  if (has_tint(*content)) {
    ImGui::SameLine(ImGui::GetContentRegionMax().x - ImGui::GetFrameHeight());
    ImVec4 tint = ImColor(style.tint);
    if (ImGui::ColorEdit3("##tint", &tint.x, ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip))
      style.tint = ImColor(tint);
  }
  if (!is_open) return;
  ImGui::Indent(ImGui::GetFrameHeight() + ImGui::GetStyle().ItemSpacing.x);
  style_controls(layer.name, *content, style);
  ImGui::Unindent(ImGui::GetFrameHeight() + ImGui::GetStyle().ItemSpacing.x);
}

}  // namespace

void show_layers(Session& session) {
  const PlayerStatus& now = session.now();
  if (!now.info || now.info->layers.empty() || !section(session, "Layers")) return;
  for (auto topmost = now.info->layers.rbegin(); topmost != now.info->layers.rend(); ++topmost) {
    const LayerInfo& layer = *topmost;
    ImGui::PushID(layer.name.c_str());
    show_layer(session, layer, now.result ? now.result->content_of(layer.name) : nullptr);
    ImGui::PopID();
  }
}

}  // namespace marey::viewer
