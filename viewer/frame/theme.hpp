// Colours, sizes and fonts.
#pragma once

#define IMGUI_DEFINE_MATH_OPERATORS
#include <imgui.h>
#include <imgui_internal.h>

#include <array>

namespace marey::viewer {

namespace colour {
constexpr ImU32 rgb(unsigned hex) { return IM_COL32(hex >> 16, hex >> 8 & 255, hex & 255, 255); }

constexpr ImU32 backdrop = rgb(0x0f1115), panel = rgb(0x1a1d23), well = rgb(0x14161b);
constexpr ImU32 line = rgb(0x343a45), text = rgb(0xdfe3ea), dim = rgb(0x8b93a1), accent = rgb(0x4c9aff);
constexpr ImU32 green = rgb(0x5ae65a), orange = rgb(0xff961e), yellow = rgb(0xffd75a), red = rgb(0xff5c5c);
constexpr ImU32 teal = rgb(0x3fd0c0), violet = rgb(0xb68cff), white = rgb(0xffffff);

constexpr ImU32 of_id(int id) {
  constexpr std::array palette{rgb(0xffdc50), rgb(0x3cbeff), rgb(0x78ff78),
                               rgb(0xff78e6), rgb(0xff963c), rgb(0x78ffff)};
  return palette.at(static_cast<unsigned>(id) % palette.size());
}

constexpr ImU32 doubt = rgb(0xff2d6f);

/// None of them is that of a side of the body.
constexpr ImU32 of_person(int number) {
  constexpr std::array palette{white, green, violet, teal, yellow};
  return palette.at(static_cast<unsigned>(number) % palette.size());
}

constexpr ImU32 faded(ImU32 colour, float opacity) {
  return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(opacity * 255) << IM_COL32_A_SHIFT;
}
}  // namespace colour

/// `scale` is of the layout, and `density` is the screen's pixels for each of the window's units.
void apply_theme(float scale, float density);

/// Converts a length in unscaled layout pixels to the window's units.
float px(float length);

ImFont* bold_font();

}  // namespace marey::viewer
