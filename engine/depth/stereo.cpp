#include "marey/stereo.hpp"

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/stereo.hpp"
#include "engine/ops/surfaces.hpp"

namespace marey {
namespace {

Value<Image<float>> add_surfaces(Graph& graph, const StereoValues& matched, const Value<GreyImage>& left,
                                 const StereoOptions& options) {
  const auto [samples, links, greys, weights] =
      graph.add(ops::SampleSurfaces{}, matched.unsmoothed, matched.confidence, matched.disparity, left);
  const auto planes = graph.add(ops::FitAffine{math::surface_cell, 0.03F}, samples, links);
  const ops::SnapToSurfaces snap{static_cast<float>(options.min_disparity),
                                 static_cast<float>(options.max_disparity)};
  return graph.add(ops::MedianDisparity{1}, graph.add(snap, matched.disparity, left, weights, planes, greys),
                   left);
}

}  // namespace

StereoValues add_stereo(Graph& graph, const Value<GreyImage>& left, const Value<GreyImage>& right,
                        const StereoOptions& options) {
  require_range("stereo", "min_disparity", options.min_disparity, -max_image_side, max_image_side);
  require_range("stereo", "max_disparity", options.max_disparity, options.min_disparity,
                options.min_disparity + max_volume_levels - 1);
  require_range("stereo", "window", options.window, 0, 15);
  const bool is_best = options.preset == StereoPreset::best;
  const auto penalty = [](int given, int usual) {
    return given == StereoOptions::preset_penalty ? usual : given;
  };
  const int paths = ops::path_count(options.aggregation);
  const int side = options.window > 0              ? options.window
                   : paths == 0                    ? 9
                   : options.cost == CostKind::ncc ? 5
                                                   : 3;
  // Without paths, costs may use the range that their penalties would take.
  const StereoCost cost{
      is_best && options.cost == CostKind::census ? gradient_cost : static_cast<int>(options.cost),
      std::max(side / 2, options.cost == CostKind::ncc ? 1 : 0), options.min_disparity, paths == 0 ? 4 : 2};
  const ops::VolumeSearch search{options.max_disparity - options.min_disparity + 1,
                                 {paths, penalty(options.step_penalty, is_best ? 21 : 24),
                                  penalty(options.jump_penalty, is_best ? 127 : 110)},
                                 options.memory_mb};
  const auto [checked, confidence] = graph.add(ops::CheckDisparity{options.min_disparity},
                                               graph.add(ops::MatchStereo{cost, search}, left, right));
  StereoValues values{checked, graph.add(ops::MedianDisparity{}, checked, left), confidence};
  if (is_best) values.disparity = add_surfaces(graph, values, left, options);
  return values;
}

}  // namespace marey
