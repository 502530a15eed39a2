#include "viewer/frame/fonts.hpp"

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

std::span<const char> regular_font_file() { return {marey_regular_font, marey_bold_font}; }
std::span<const char> bold_font_file() { return {marey_bold_font, marey_fonts_end}; }

}  // namespace marey::viewer
