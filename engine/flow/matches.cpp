#include "engine/flow/matches.hpp"

#include "engine/ops/flow.hpp"
#include "engine/ops/seeds.hpp"
#include "marey/filters.hpp"

namespace marey::flow {
namespace {

/// A frame's own pixels have noise and aliasing, which the levels above have lost. This gives them with a
/// slight blur, as a pyramid with no more levels. A pyramid's first level has the layout of an image.
Value<Pyramid> add_softened(Graph& graph, const Value<Pyramid>& pyramid) {
  const Size frame = pyramid.shape.size;
  return {graph.add(GaussianBlur<std::uint8_t>{0.5F}, Value<GreyImage>{pyramid, frame}), {frame, 0}};
}

}  // namespace

int top_match_level(Size frame, int finest) {
  const auto shorter_side = [&](int level) {
    const Size size = PyramidShape{frame}.size_at(level);
    return std::min(size.width, size.height);
  };
  int top = finest;
  while (top < flow_levels(frame) && shorter_side(top + 1) >= 40) ++top;
  return top;
}

Value<FlowField> add_matches(Graph& graph, const Value<Pyramid>& first, const Value<Pyramid>& second,
                             int finest, const Value<FlowField>& hint, const MatchEffort& effort) {
  const Size frame = first.shape.size;
  const int top = top_match_level(frame, finest);
  const ScanReach reach = frame.width >= frame.height ? ScanReach{effort.reach_px, effort.reach_px / 2}
                                                      : ScanReach{effort.reach_px / 2, effort.reach_px};

  struct Seeds {
    SeedGrid grid;
    Value<ops::PixelFeatures> features;
    Value<ops::SeedMatches> matches;
    Value<ops::AffineModels> models;
  };
  const int repeats = effort.is_top_thorough || top == finest ? 1 : 0, rounds = top - finest + 1 + repeats;
  const auto add_round = [&](int round, const Seeds& earlier) {
    const int level = top - std::max(round - repeats, 0);
    Seeds seeds{.grid = ops::seed_grid(frame, level, level == top ? 2 : 3), .features = earlier.features};
    if (round == 0 || level < top) seeds.features = graph.add(ops::DescribePixels{level}, first, second);
    seeds.matches = round == 0 ? graph.add(ops::ScanSeeds{seeds.grid, reach}, seeds.features)
                               : graph.add(ops::SearchSeeds{seeds.grid, earlier.grid}, seeds.features,
                                           earlier.matches, earlier.models, hint);
    const auto [samples, links] =
        graph.add(ops::WeighSeeds{seeds.grid, round + 1 < rounds ? 2 : 1}, first, second, seeds.matches);
    seeds.models = graph.add(ops::FitAffine{.spacing_px = seeds.grid.spacing,
                                            .rounds = round > 0 || effort.is_top_thorough ? 2 : 1},
                             samples, links);
    return seeds;
  };
  const Seeds seeds = graph.repeat("level", rounds, Seeds{}, add_round);
  return graph.add(ops::ExpandSeeds{frame, seeds.grid}, seeds.models);
}

Value<FlowField> add_refinement(Graph& graph, const Value<Pyramid>& first, const Value<Pyramid>& second,
                                const Value<FlowField>& rough, int warps, float smoothness) {
  const bool is_full_size = rough.shape.level == 0;
  const int medians = std::max(warps / 4, 1);
  const ops::RefineFlow refine{
      {.brightness = 0.15F, .gradient = 1, .smoothness = 1.3F * smoothness, .robust = 1},
      warps,
      warps / medians,
      is_full_size ? 4 : 3};
  if (!is_full_size) return graph.add(refine, first, second, rough);
  const auto soft_first = add_softened(graph, first);
  return graph.add(refine, soft_first, add_softened(graph, second), rough);
}

}  // namespace marey::flow
