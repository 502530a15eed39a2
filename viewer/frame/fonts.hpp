// The font Inter, as its files were when the program was built.
#pragma once

#include <span>

namespace marey::viewer {

std::span<const char> regular_font_file();
std::span<const char> bold_font_file();

}  // namespace marey::viewer
