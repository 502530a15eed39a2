// Cutting one object out of an image.
#pragma once

#include "marey/graph.hpp"
#include "marey/images.hpp"

namespace marey {

enum class SegmentMethod {
  graph_cut,  ///< Colour histograms of object and background, and an outline that prefers edges.
  level_set,  ///< Chan and Vese's: one mean colour for each, and a short outline.
  snake,      ///< A geodesic active contour: edges alone.
};

struct SegmentOptions {
  SegmentMethod method = SegmentMethod::graph_cut;
  Region box{};          ///< All outside it is background. Its area is not used. Empty for the whole image.
  float smoothness = 1;  ///< A factor on the cost of the outline's length.
};

/// The object that fills most of the options' box, as 255 on 0.
Value<GreyImage> add_segmentation(Graph& graph, const Value<ColourImage>& image,
                                  const SegmentOptions& options = {});

/// The object that `marks` show: 255 on some of it, 0 on some of the background, and 128 elsewhere. They have
/// the image's size, and are copied.
Value<GreyImage> add_marked_segmentation(Graph& graph, const Value<ColourImage>& image,
                                         GreyImage::ConstView marks, const SegmentOptions& options = {});

}  // namespace marey
