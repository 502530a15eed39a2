#include "jobs/rasters.hpp"

#include <fmt/format.h>

#include "cl_kernels/records/flow.h"
#include "engine/geometry/median.hpp"

namespace marey::jobs {
namespace {

template <class Pixel>
const Pixel& pixel_at(const Raster::Plane& plane, int x, int y) {
  return ImageView<const Pixel>{static_cast<const Pixel*>(plane.data), plane.size}(x, y);
}

}  // namespace

Raster measured(Raster raster) {
  using enum Raster::Kind;
  if (raster.kind < heat || raster.planes.empty()) return raster;
  const Raster::Plane& plane = raster.planes.front();
  const int step = std::max(1, static_cast<int>(std::sqrt(static_cast<double>(plane.size.area()) / 16000)));
  std::vector<float> values;
  for (int y = 0; y < plane.size.height; y += step) {
    for (int x = 0; x < plane.size.width; x += step) {
      const float value = raster.kind == heat   ? static_cast<float>(pixel_at<std::uint8_t>(plane, x, y))
                          : raster.kind == flow ? std::hypot(pixel_at<FlowVector>(plane, x, y).u,
                                                             pixel_at<FlowVector>(plane, x, y).v)
                                                : pixel_at<float>(plane, x, y);
      if (std::isfinite(value) && (raster.kind != depth || value > 0)) values.push_back(value);
    }
  }
  // Below these, a frame in which nothing happens would show its noise in full colour.
  const float least = raster.kind == heat ? 32 : raster.kind == flow ? 1 : 1e-12F;
  raster.usual_max = values.empty() ? least : std::max(quantile(values, 0.995), least);
  if (!values.empty() && (raster.kind == depth || raster.kind == disparity))
    raster.usual_min = quantile(values, 0.005);
  return raster;
}

std::string describe_pixel(const Raster& raster, const Raster::Plane& plane, int x, int y) {
  using enum Raster::Kind;
  switch (raster.kind) {
    case colour: {
      const Bgr pixel = pixel_at<Bgr>(plane, x, y);
      return fmt::format("R {}  G {}  B {}", pixel.red, pixel.green, pixel.blue);
    }
    case flow: {
      const auto [u, v] = pixel_at<FlowVector>(plane, x, y);
      return fmt::format("{:+.2f}, {:+.2f} px", u, v);
    }
    case depth:
      return pixel_at<float>(plane, x, y) > 0 ? fmt::format("{:.4g}", pixel_at<float>(plane, x, y))
                                              : "unknown";
    case disparity:
    case response:
      return fmt::format("{:.4g}", pixel_at<float>(plane, x, y));
    default:
      return std::to_string(pixel_at<std::uint8_t>(plane, x, y));
  }
}

}  // namespace marey::jobs
