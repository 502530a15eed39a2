// Layers for the kinds of values that graphs hold.
#pragma once

#include "engine/motion/objects.hpp"
#include "jobs/graph_take.hpp"
#include "jobs/rasters.hpp"
#include "marey/tracking.hpp"

namespace marey {

template <class Pixel>
LayerRecipe image_layer(LayerInfo info, Raster::Kind kind, const Value<Image<Pixel>>& image,
                        Raster::Spread spread = Raster::Spread::views) {
  return {std::move(info), {image}, [=](const Pending& result, const Content* /*earlier*/) {
            return measured({kind, spread, {{result.get(image).data, image.shape}}, owner_of(result)});
          }};
}

LayerRecipe pyramid_layer(const Value<Pyramid>& pyramid);

/// Adds the task that gives it, which the detector itself has no need of.
LayerRecipe response_layer(Graph& graph, const Value<GreyImage>& frame, const DetectorOptions& options);

LayerRecipe corners_layer(const Value<Corners>& corners, bool is_shown);
LayerRecipe trails_layer(const Value<Tracks>& tracks, bool is_shown);
LayerRecipe inliers_layer(const Value<Tracks>& tracks, const Value<Record<CameraMotion>>& camera,
                          float inlier_px);

/// The evidence, the mask before and after its clean-up, and the boxes; and the curve of their number.
void add_object_layers(Recipe& recipe, const ObjectValues& values);

}  // namespace marey
