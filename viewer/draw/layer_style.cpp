#include "viewer/draw/layer_style.hpp"

namespace marey::viewer {

LayerStyle& LayerStyles::of(const std::string& layer, const Content& content) {
  const auto [style, is_new] = styles_.try_emplace(layer);
  if (!is_new) return style->second;
  if (const auto* raster = std::get_if<Raster>(&content)) {
    const bool is_mask = raster->kind == Raster::Kind::mask;
    style->second.opacity = raster->layout != Raster::Layout::views ? 1 : is_mask ? 0.45F : 0.8F;
    if (raster->kind == Raster::Kind::validity) style->second.opacity = 0.6F;
    if (is_mask) style->second.tint = masks_++ % 2 == 0 ? colour::red : colour::accent;
  }
  if (std::holds_alternative<Cloud>(content)) style->second = {0.7F, colour::of_id(3 + 3 * clouds_++)};
  if (const auto* surface = std::get_if<Surface>(&content))
    style->second =
        surface->outlines.empty() ? LayerStyle{0.4F, colour::violet} : LayerStyle{1, colour::teal};
  return style->second;
}

}  // namespace marey::viewer
