#include "marey/stereo.hpp"

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/stereo.hpp"

namespace marey {

StereoValues add_stereo(Graph& graph, const Value<GreyImage>& left, const Value<GreyImage>& right,
                        const StereoOptions& options) {
  require_range("stereo", "min_disparity", options.min_disparity, -max_image_side, max_image_side);
  require_range("stereo", "max_disparity", options.max_disparity, options.min_disparity,
                options.min_disparity + max_volume_levels - 1);
  require_range("stereo", "window", options.window, 0, 15);
  const int paths = ops::path_count(options.aggregation);
  const int side = options.window > 0              ? options.window
                   : paths == 0                    ? 9
                   : options.cost == CostKind::ncc ? 5
                                                   : 3;
  // Without paths, costs may use the range that their penalties would take.
  const StereoCost cost{static_cast<int>(options.cost),
                        std::max(side / 2, options.cost == CostKind::ncc ? 1 : 0), options.min_disparity,
                        paths == 0 ? 4 : 2};
  const ops::VolumeSearch search{options.max_disparity - options.min_disparity + 1,
                                 {paths, options.step_penalty, options.jump_penalty},
                                 options.memory_mb};
  const auto [checked, confidence] = graph.add(ops::CheckDisparity{options.min_disparity},
                                               graph.add(ops::MatchStereo{cost, search}, left, right));
  return {checked, graph.add(ops::MedianDisparity{}, checked, left), confidence};
}

}  // namespace marey
