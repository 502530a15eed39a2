// Layers for SIFT's values.
#pragma once

#include "jobs/graph_take.hpp"
#include "marey/features.hpp"

namespace marey {

LayerRecipe scale_space_layer(const Value<ScaleSpace>& space);

/// A list for each view.
LayerRecipe keypoints_layer(const std::vector<Value<Keypoints>>& views, bool is_shown);

}  // namespace marey
