// Small controls that the panels share.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "viewer/frame/theme.hpp"

namespace marey::viewer {

/// Where this frame's controls lie, by name, for `--status`.
std::map<std::string, ImRect>& named_places();

/// Names the last item, if it can be seen.
void name_item(const std::string& name);

/// Shows a tooltip while the last item is hovered.
void tooltip(const std::string& text);

void label(const std::string& text, ImU32 tint = colour::text);
void wrapped_label(const std::string& text, ImU32 tint = colour::text);
void bold_label(const std::string& text);
void heading(const std::string& text);

/// A button, which `named_places` lists under its label.
bool button(const std::string& text, const std::string& help = "", bool is_enabled = true);

/// A button that is lit while it is on.
bool toggle_button(const std::string& text, bool is_on, const std::string& help,
                   const std::string& name = "");

/// Goes on in the same line if an item of this text fits there.
void same_line_if_it_fits(const std::string& text);

/// A heading that folds what stands below it. Returns whether it was clicked. `aside` follows it, dimmed.
bool fold_heading(const std::string& text, bool is_open, bool is_bold, const std::string& aside = "");

/// Its value stands clear, above a thin bar that takes the place of a handle.
bool slider(const std::string& id, ImGuiDataType type, void* value, const void* low, const void* high,
            const std::string& format, ImGuiSliderFlags flags);

template <class Number>
bool slider(const std::string& id, Number& value, Number low, Number high, const std::string& format,
            ImGuiSliderFlags flags = 0) {
  constexpr ImGuiDataType type = std::is_same_v<Number, int>     ? ImGuiDataType_S32
                                 : std::is_same_v<Number, float> ? ImGuiDataType_Float
                                                                 : ImGuiDataType_Double;
  return slider("##" + id, type, &value, &low, &high, format, flags | ImGuiSliderFlags_AlwaysClamp);
}

/// An area that takes the pointer, and that `named_places` lists.
void invisible_button(const char* name, ImVec2 corner, ImVec2 size, ImGuiButtonFlags flags = 0);

enum class Icon { play, pause, back, forth, first, last, loop, reset, close };
bool icon_button(const std::string& name, Icon icon, const std::string& help, bool is_lit = false);

/// A drop-down list. Returns the index of the entry that is picked. Entries are named "name: choice".
std::optional<std::size_t> choose(const std::string& name, const std::string& shown,
                                  const std::vector<std::string>& choices);

constexpr ImGuiWindowFlags scrolled = 0;
constexpr ImGuiWindowFlags unscrolled = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

/// Fills an area of the window, and runs `contents` within it.
void panel(const char* name, ImRect area, ImGuiWindowFlags flags, const std::function<void()>& contents);

/// Takes a strip off one side of `rest`. With a name, its edge can be dragged to change `size`, which is in
/// unscaled layout pixels.
ImRect cut(ImRect& rest, ImGuiDir side, float& size, const char* name = nullptr);

/// Text on a dark box, to draw over pictures. `anchor` (0 to 1) is the point of the box that lies at `at`.
ImRect chip(ImVec2 at, const std::string& text, ImVec2 anchor = {}, ImU32 tint = colour::text);

/// A count, with three significant digits, and k or M.
std::string short_number(double number);

}  // namespace marey::viewer
