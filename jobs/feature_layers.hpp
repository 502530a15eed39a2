// Layers for SIFT's values.
#pragma once

#include "engine/features/features.hpp"
#include "jobs/graph_take.hpp"

namespace marey {

LayerRecipe scale_space_layer(const Value<ScaleSpace>& space);

/// A list for each view.
LayerRecipe keypoints_layer(const std::vector<Value<Keypoints>>& views, bool is_shown);

}  // namespace marey
