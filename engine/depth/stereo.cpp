#include "engine/depth/stereo.hpp"

#include <cmath>

namespace marey {

int path_count(Aggregation aggregation) {
  return aggregation == Aggregation::window ? 0 : aggregation == Aggregation::four_paths ? 4 : 8;
}

StereoValues add_stereo(Graph& graph, const Value<GreyImage>& left, const Value<GreyImage>& right,
                        const StereoOptions& options) {
  const int paths = path_count(options.aggregation);
  const int side = options.window > 0              ? options.window
                   : paths == 0                    ? 9
                   : options.cost == CostKind::ncc ? 5
                                                   : 3;
  // Without paths, costs may use the range that their penalties would take.
  const StereoCost cost{static_cast<int>(options.cost),
                        std::max(side / 2, options.cost == CostKind::ncc ? 1 : 0), options.least_disparity,
                        paths == 0 ? 4 : 2};
  const VolumeSearch search{options.most_disparity - options.least_disparity + 1,
                            {paths, options.step_penalty, options.jump_penalty},
                            options.memory_mb};
  const auto [checked, confidence] =
      graph.add(CheckDisparity{options.least_disparity}, graph.add(MatchStereo{cost, search}, left, right));
  return {checked, graph.add(MedianDisparity{}, checked, left), confidence};
}

double confirmed_share(GreyImage::ConstView left, GreyImage::ConstView right,
                       ImageView<const float> disparity) {
  constexpr int radius = 7, pixels = (2 * radius + 1) * (2 * radius + 1);
  const auto [width, height] = left.size;
  const int spacing = std::max(1, static_cast<int>(std::sqrt(static_cast<double>(left.size.area()) / 1500)));
  int textured = 0, confirmed = 0;
  for (int y = spacing / 2; y < height; y += spacing) {
    for (int x = spacing / 2; x < width; x += spacing) {
      const int partner = x - static_cast<int>(std::lround(disparity(x, y)));
      double aa = 0, bb = 0, ab = 0;
      for (int j = -radius; j <= radius; ++j) {
        const auto slope = [&, row = std::clamp(y + j, 0, left.size.height - 1)](GreyImage::ConstView image,
                                                                                 int at) {
          const int last = image.size.width - 1;
          return image(std::clamp(at + 1, 0, last), row) - image(std::clamp(at - 1, 0, last), row);
        };
        for (int i = -radius; i <= radius; ++i) {
          const int a = slope(left, x + i), b = slope(right, partner + i);
          aa += a * a, bb += b * b, ab += a * b;
        }
      }
      if (aa < 4 * pixels) continue;
      ++textured;
      confirmed += ab > 0.7 * std::sqrt(aa * bb) ? 1 : 0;
    }
  }
  return static_cast<double>(confirmed) / std::max(textured, 1);
}

}  // namespace marey
