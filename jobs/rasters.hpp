// Images as layers hold them, and the values under a pointer.
#pragma once

#include "engine/images.hpp"
#include "io/frame_source.hpp"
#include "jobs/layers.hpp"
#include "marey/pipeline.hpp"

namespace marey::jobs {

/// Sets the usual range from a sample of the values.
Raster measured(Raster raster);

/// One pixel's value in words.
std::string describe_pixel(const Raster& raster, const Raster::Plane& plane, int x, int y);

/// The first `count` images of a set, which `owner` keeps alive.
template <class Images>
Raster raster_of(Raster::Kind kind, const Images& images, int count, std::shared_ptr<const void> owner) {
  Raster raster{.kind = kind, .owner = std::move(owner)};
  for (int i = 0; i < count; ++i) raster.planes.push_back({images[i].data, images[i].size});
  return raster;
}

inline Raster raster_of(const Buffer<ColourSet>& pictures) {
  return raster_of(Raster::Kind::colour, pictures.view(), pictures.shape.count(), pictures.block);
}

}  // namespace marey::jobs
