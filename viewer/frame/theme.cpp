#include "viewer/frame/theme.hpp"

#include <cmath>
#include <span>

// The font Inter, as its files were when the program was built.
asm(".section .rodata\n"
    "marey_regular_font: .incbin \"" MAREY_FONT_FOLDER
    "/Inter-Regular.otf\"\n"
    "marey_bold_font: .incbin \"" MAREY_FONT_FOLDER
    "/Inter-SemiBold.otf\"\n"
    "marey_fonts_end:\n"
    ".previous");

extern "C" [[gnu::visibility("hidden")]] const char marey_regular_font[], marey_bold_font[],
    marey_fonts_end[];

namespace marey::viewer {
namespace {

constexpr float font_height = 16;

void load_fonts(float pixels) {
  // Latin, Greek, Cyrillic, punctuation and arrows.
  static constexpr std::array<ImWchar, 11> letters{0x20,   0x24f,  0x370,  0x52f,  0x1e00,
                                                   0x1eff, 0x2010, 0x2027, 0x2190, 0x2193};
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = 2;
  config.RasterizerMultiply = 1.15F;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  const std::span<const char> regular{marey_regular_font, marey_bold_font};
  const std::span<const char> bold{marey_bold_font, marey_fonts_end};
  for (const auto file : {regular, bold})
    atlas.AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()), pixels, &config,
                               letters.data());
}

void set_colours(ImGuiStyle& style) {
  using namespace colour;
  const auto set = [&](ImU32 to, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImColor(to);
  };
  set(text, {ImGuiCol_Text});
  set(dim, {ImGuiCol_TextDisabled});
  set(backdrop, {ImGuiCol_WindowBg, ImGuiCol_MenuBarBg});
  set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_TableRowBg});
  set(rgb(0x22262e), {ImGuiCol_PopupBg, ImGuiCol_TableHeaderBg});
  set(line, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab, ImGuiCol_TableBorderLight,
             ImGuiCol_TableBorderStrong, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
  set(rgb(0x2f3540), {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(rgb(0x3d4553),
      {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered});
  set(rgb(0x2f5c9c),
      {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg});
  set(rgb(0x3a6fbd), {ImGuiCol_SliderGrab});
  set(accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram, ImGuiCol_PlotLines});
  set(faded(white, 0.025F), {ImGuiCol_TableRowBgAlt});
  set(faded(0, 0.55F), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

void apply_theme(float scale, float density) {
  load_fonts(std::round(font_height * scale * density));
  ImGui::GetIO().FontGlobalScale = 1 / density;

  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  set_colours(style);
  style.WindowPadding = {10, 8};
  style.FramePadding = {7, 3};
  style.ItemSpacing = {7, 5};
  style.CellPadding = {5, 1};
  style.WindowRounding = style.PopupRounding = 5;
  style.FrameRounding = style.GrabRounding = 3;
  style.WindowBorderSize = style.ChildBorderSize = 0;
  style.ScrollbarSize = 10;
  style.GrabMinSize = 8;
  style.IndentSpacing = 14;
  style.ScaleAllSizes(scale);
}

float px(float length) {
  const ImGuiIO& io = ImGui::GetIO();
  return length * io.Fonts->Fonts[0]->FontSize * io.FontGlobalScale / font_height;
}

ImFont* bold_font() { return ImGui::GetIO().Fonts->Fonts[1]; }

}  // namespace marey::viewer
