#include "marey/pyramid.hpp"

#include "cl_kernels/math/pyramid.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/motion.hpp"

namespace marey {

Size PyramidShape::size_at(int level) const {
  const auto at = math::pyramid_level(size.width, size.height, level);
  return {at.width, at.height};
}

int PyramidShape::offset_of(int level) const {
  return math::pyramid_level(size.width, size.height, level).offset;
}

Plan<Pyramid> BuildPyramid::plan(Size size) const {
  require_sides(name, size);
  require_range(name, "levels", levels, 0, most_levels);
  return {size.area() / 4, {{size, std::max(levels, 1)}}};
}

void BuildPyramid::on_host(HostContext& /*host*/, GreyImage::ConstView image, Pyramid::View pyramid) {
  ON_BEST_ISA(host::halve, image, pyramid[1], pyramid.data);
  for (int level = 2; level <= pyramid.shape.levels; ++level)
    ON_BEST_ISA(host::halve, pyramid[level - 1], pyramid[level], nullptr);
}

void BuildPyramid::on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Pyramid> pyramid) {
  const Program program = kernel_file("pyramid.cl");
  const auto level = [&](int number) {
    return math::pyramid_level(image.shape.width, image.shape.height, number);
  };
  device.launch(program, "halve", Grid::covering({level(1).width, pieces(level(1).height, 2)}, {32, 8}),
                image, level(0), pyramid, level(1));
  for (int from = 1; from < pyramid.shape.levels; from += 3) {
    const int count = std::min(pyramid.shape.levels - from, 3);
    const math::PyramidLevel top = level(from + count);
    device.launch(program, "halve_further", {{pieces(top.width, 16), pieces(top.height, 4)}, {32, 8}},
                  pyramid, level(from), count);
  }
}

}  // namespace marey
