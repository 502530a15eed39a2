#pragma once

#include "cl_kernels/math/scene_area.h"
#include "engine/ops/binding.hpp"

namespace marey::ops {

/// Where the camera's motion and the light are measured, and how many of the camera's tiles that is. It is
/// what the user's mask allows, or the whole picture if that is under `min_tiles`: one object can fill a
/// small zone, and would be taken for the scene.
struct FindSceneArea {
  static constexpr auto name = "scene_area";
  static constexpr auto agreement = Agreement::exact();

  int min_tiles = camera_tiles / 3;

  [[nodiscard]] static Plan<GreyImage, Record<int>> plan(Size mask) {
    require_sides(name, mask);
    return {mask.area(), {mask, {}}};
  }

  void on_host(HostContext& /*host*/, GreyImage::ConstView mask, GreyImage::View area, int& tiles) const {
    tiles = 0;
    for (int tile = 0; tile < camera_tiles; ++tile)
      tiles += math::is_tile_allowed(mask.data, mask.size.width, mask.size.height, tile);
    if (tiles >= min_tiles) {
      std::copy_n(mask.data, mask.size.area(), area.data);
      return;
    }
    std::fill_n(area.data, mask.size.area(), 255);
    tiles = camera_tiles;
  }

  void on_device(DeviceContext& device, OnDevice<GreyImage> mask, OnDevice<GreyImage> area,
                 OnDevice<Record<int>> tiles) const {
    device.launch(kernel_file("scene_area.cl"), "find_scene_area",
                  Grid::of_groups(mask.shape.height, camera_tiles), mask, mask.shape, min_tiles, area, tiles);
  }
};

}  // namespace marey::ops
