// Images that measure something: masks, confidences, depths, and the images inside a graph.
#pragma once

#include "jobs/definition.hpp"
#include "jobs/rasters.hpp"
#include "marey/masks.hpp"

namespace marey::jobs {

/// Files are PNG. A mask tints the overlay.
OutputType image_type(const Value<GreyImage>& image, ImageKind kind,
                      Raster::Layout layout = Raster::Layout::views);

/// Files are PFM.
OutputType image_type(const Value<Image<float>>& image, ImageKind kind,
                      Raster::Layout layout = Raster::Layout::views);

// These are only for the viewer.
OutputType pyramid_type(const Value<Pyramid>& pyramid);
OutputType bit_mask_type(const Value<BitMask>& mask);

/// A layer of this image, for a type that has more to it.
template <class Pixel>
Raster raster_of(const Frame& frame, const Value<Image<Pixel>>& image, ImageKind kind,
                 Raster::Layout layout = Raster::Layout::views) {
  return measured({kind, layout, {{frame.get(image).data, image.shape}}, frame.owner()});
}

}  // namespace marey::jobs
