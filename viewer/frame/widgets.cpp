#include "viewer/frame/widgets.hpp"

#include <fmt/format.h>

namespace marey::viewer {
namespace {

/// Icons are defined in a square from -1 to 1, which is scaled by `reach` around `middle`.
void draw_icon(Icon icon, ImVec2 middle, float reach, ImU32 tint) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float way = icon == Icon::back || icon == Icon::first || icon == Icon::reset ? -1 : 1;
  const auto at = [&](float x, float y) { return middle + ImVec2(way * x, way * y) * reach; };
  const auto bar = [&](float from, float to) {
    draw.AddRectFilled(ImFloor(ImMin(at(from, -0.9F), at(to, 0.9F))),
                       ImFloor(ImMax(at(from, -0.9F), at(to, 0.9F))), tint);
  };
  const auto triangle = [&](float from, float to) {
    draw.AddTriangleFilled(at(from, -1), at(to, 0), at(from, 1), tint);
  };
  switch (icon) {
    case Icon::play:
      return triangle(-0.7F, 1);
    case Icon::pause:
      bar(-0.8F, -0.2F);
      return bar(0.3F, 0.9F);
    case Icon::back:
    case Icon::forth:
      bar(-0.9F, -0.5F);
      return triangle(-0.2F, 1);
    case Icon::first:
    case Icon::last:
      triangle(-1.2F, -0.1F);
      triangle(-0.2F, 0.9F);
      return bar(0.8F, 1.2F);
    case Icon::loop:
    case Icon::reset: {
      const auto mirrored = [&](float x, float y) { return middle + ImVec2(way * x, y) * reach; };
      for (int i = 1; i <= 12; ++i)
        draw.PathLineTo(
            mirrored(std::cos(0.45F * static_cast<float>(i)), std::sin(0.45F * static_cast<float>(i))));
      draw.PathStroke(tint, 0, px(1.5F));
      return draw.AddTriangleFilled(mirrored(1.2F, -1.3F), mirrored(1.2F, -0.1F), mirrored(0, -0.1F), tint);
    }
    case Icon::close:
      draw.AddLine(at(-0.8F, -0.8F), at(0.8F, 0.8F), tint, px(1.5F));
      return draw.AddLine(at(0.8F, -0.8F), at(-0.8F, 0.8F), tint, px(1.5F));
  }
}

}  // namespace

std::map<std::string, ImRect>& named_places() {
  static std::map<std::string, ImRect> places;
  return places;
}

void name_item(const std::string& name) {
  if (ImGui::IsItemVisible()) named_places()[name] = {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
}

void tooltip(const std::string& text) {
  if (text.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsItemActive())
    return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(380));
  label(text);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void label(const std::string& text, ImU32 tint) {
  ImGui::PushStyleColor(ImGuiCol_Text, tint);
  ImGui::TextUnformatted(text.c_str());
  ImGui::PopStyleColor();
}

void wrapped_label(const std::string& text, ImU32 tint) {
  ImGui::PushTextWrapPos();
  label(text, tint);
  ImGui::PopTextWrapPos();
}

void bold_label(const std::string& text) {
  ImGui::PushFont(bold_font());
  label(text);
  ImGui::PopFont();
}

void heading(const std::string& text) {
  if (ImGui::GetCursorPosY() > px(20)) ImGui::Dummy({0, px(6)});
  ImGui::AlignTextToFramePadding();
  bold_label(text);
}

bool button(const std::string& text, const std::string& help, bool is_enabled) {
  ImGui::BeginDisabled(!is_enabled);
  const bool is_pressed = ImGui::Button(text.c_str());
  ImGui::EndDisabled();
  name_item(text);
  tooltip(help);
  return is_pressed;
}

bool toggle_button(const std::string& text, bool is_on, const std::string& help, const std::string& name) {
  ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(is_on ? ImGuiCol_ButtonActive : ImGuiCol_Button));
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                        ImGui::GetColorU32(is_on ? ImGuiCol_SliderGrab : ImGuiCol_ButtonHovered));
  const bool is_pressed = ImGui::Button(text.c_str());
  ImGui::PopStyleColor(2);
  name_item(name.empty() ? text : name);
  tooltip(help);
  return is_pressed;
}

void same_line_if_it_fits(const std::string& text) {
  ImGui::SameLine(0, px(3));
  if (ImGui::GetContentRegionAvail().x <
      ImGui::CalcTextSize(text.c_str()).x + 2 * ImGui::GetStyle().FramePadding.x)
    ImGui::NewLine();
}

bool fold_heading(const std::string& text, bool is_open, bool is_bold, const std::string& aside) {
  if (is_bold && ImGui::GetCursorPosY() > px(20)) ImGui::Dummy({0, px(2)});
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  ImGui::PushFont(is_bold ? bold_font() : ImGui::GetFont());
  const ImVec2 size(ImGui::CalcTextSize(text.c_str()).x + px(22), ImGui::GetFrameHeight());
  const bool is_clicked = ImGui::InvisibleButton(("fold " + text).c_str(), size);
  name_item("fold " + text);
  const ImU32 tint = ImGui::IsItemHovered() ? colour::accent : is_bold ? colour::text : colour::dim;
  const float top = corner.y + ImGui::GetStyle().FramePadding.y;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  ImGui::RenderArrow(&draw, {corner.x - px(3), top + px(3)}, tint, is_open ? ImGuiDir_Down : ImGuiDir_Right,
                     0.62F);
  draw.AddText({corner.x + px(14), top}, tint, text.c_str());
  ImGui::PopFont();
  draw.AddText({corner.x + size.x, top}, colour::accent, aside.c_str());
  return is_clicked;
}

bool slider(const std::string& id, ImGuiDataType type, void* value, const void* low, const void* high,
            const std::string& format, ImGuiSliderFlags flags) {
  ImGui::PushStyleColor(ImGuiCol_SliderGrab, 0);
  ImGui::PushStyleColor(ImGuiCol_SliderGrabActive, 0);
  const bool has_changed = ImGui::SliderScalar(id.c_str(), type, value, low, high, format.c_str(), flags);
  ImGui::PopStyleColor(2);

  // An idle slider only says where its handle would be.
  const ImRect frame(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  ImRect handle;
  ImGui::SliderBehavior(frame, ImGui::GetID("idle slider"), type, value, low, high, format.c_str(), flags,
                        &handle);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float top = frame.Max.y - std::round(px(3));
  draw.AddRectFilled({frame.Min.x + px(1), top}, {handle.GetCenter().x + px(2), frame.Max.y},
                     ImGui::IsItemHovered() || ImGui::IsItemActive()
                         ? colour::accent
                         : ImGui::GetColorU32(ImGuiCol_SliderGrab),
                     px(1));
  return has_changed;
}

void invisible_button(const char* name, ImVec2 corner, ImVec2 size, ImGuiButtonFlags flags) {
  ImGui::SetCursorScreenPos(corner);
  ImGui::InvisibleButton(name, size, flags);
  name_item(name);
}

bool icon_button(const std::string& name, Icon icon, const std::string& help, bool is_lit) {
  const float side = ImGui::GetFrameHeight();
  const bool is_bare = icon == Icon::reset || icon == Icon::close;
  ImGui::PushStyleColor(ImGuiCol_Button,
                        is_bare ? 0 : ImGui::GetColorU32(is_lit ? ImGuiCol_ButtonActive : ImGuiCol_Button));
  const bool is_pressed = ImGui::Button(("##" + name).c_str(), {is_bare ? side : 1.3F * side, side});
  ImGui::PopStyleColor();
  draw_icon(icon, (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) / 2, 0.22F * side,
            ImGui::GetColorU32(icon == Icon::reset ? colour::accent : colour::text));
  name_item(name);
  tooltip(help);
  return is_pressed;
}

std::optional<std::size_t> choose(const std::string& name, const std::string& shown,
                                  const std::vector<std::string>& choices) {
  if (!ImGui::BeginCombo(("##" + name).c_str(), shown.c_str(), ImGuiComboFlags_HeightLarge)) {
    name_item(name);
    return std::nullopt;
  }
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (ImGui::Selectable(choices[i].c_str(), choices[i] == shown)) chosen = i;
    name_item(name + ": " + choices[i]);
  }
  ImGui::EndCombo();
  return chosen;
}

void panel(const char* name, ImRect area, ImGuiWindowFlags flags, const std::function<void()>& contents) {
  if (area.GetWidth() < 1 || area.GetHeight() < 1) return;
  ImGui::SetCursorScreenPos(area.Min);
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::panel);
  const bool is_visible =
      ImGui::BeginChild(name, area.GetSize(), false, flags | ImGuiWindowFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleColor();
  named_places()[name] = area;
  if (is_visible) contents();
  ImGui::EndChild();
}

ImRect cut(ImRect& rest, ImGuiDir side, float& size, const char* name) {
  const int axis = side == ImGuiDir_Left || side == ImGuiDir_Right ? 0 : 1;
  const bool is_first = side == ImGuiDir_Left || side == ImGuiDir_Up;
  const float gap = std::round(px(name != nullptr ? 4 : 1));
  const float length = std::round(std::min(px(size), 0.6F * rest.GetSize()[axis]));
  ImRect strip = rest, edge = rest;
  if (is_first) {
    strip.Max[axis] = edge.Min[axis] = rest.Min[axis] + length;
    rest.Min[axis] = edge.Max[axis] = edge.Min[axis] + gap;
  } else {
    strip.Min[axis] = edge.Max[axis] = rest.Max[axis] - length;
    rest.Max[axis] = edge.Min[axis] = edge.Max[axis] - gap;
  }
  if (name == nullptr || edge.GetWidth() < 1 || edge.GetHeight() < 1) return strip;

  invisible_button(name, edge.Min, edge.GetSize());
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
    ImGui::SetMouseCursor(axis == 0 ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
    ImGui::GetWindowDrawList()->AddRectFilled(edge.Min, edge.Max, colour::accent);
  }
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) {
    const float pointer = ImGui::GetMousePos()[axis];
    size = std::max((is_first ? pointer - strip.Min[axis] : strip.Max[axis] - pointer) / px(1), 60.0F);
  }
  return strip;
}

ImRect chip(ImVec2 at, const std::string& text, ImVec2 anchor, ImU32 tint) {
  const ImVec2 padding{px(6), px(2)}, size = ImGui::CalcTextSize(text.c_str()) + padding * 2;
  const ImVec2 corner = ImFloor(at - size * anchor);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, corner + size, colour::faded(colour::backdrop, 0.78F), px(3));
  draw.AddText(ImFloor(corner + padding), tint, text.c_str());
  return {corner, corner + size};
}

std::string short_number(double number) {
  if (std::abs(number) >= 999.5e6) return fmt::format("{:.3g} G", number / 1e9);
  if (std::abs(number) >= 999500) return fmt::format("{:.3g} M", number / 1e6);
  return std::abs(number) >= 9995    ? fmt::format("{:.3g} k", number / 1e3)
         : std::abs(number) >= 999.5 ? fmt::format("{:.0f}", number)
                                     : fmt::format("{:.3g}", number);
}

}  // namespace marey::viewer
