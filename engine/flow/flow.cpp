#include "marey/flow.hpp"

#include <array>
#include <cmath>

#include "engine/flow/matches.hpp"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/flow.hpp"

namespace marey {
namespace {

constexpr int warps_per_median = 4;

struct Effort {
  int finest_level;
  PatchSearch search;
  int warps;
};

Effort effort_of(const FlowOptions& options) {
  constexpr std::array<Effort, 3> presets{{{2, {10, 4}, 4}, {1, {10, 4}, 4}, {0, {14, 12}, 12}}};
  Effort effort = presets.at(static_cast<std::size_t>(options.preset));
  effort.finest_level = options.finest_level.value_or(effort.finest_level);
  if (options.method == FlowMethod::match && options.preset != FlowPreset::best) effort.warps = 6;
  if (options.warps > 0) effort.warps = options.warps;
  return effort;
}

FlowEnergy energy_of(const FlowOptions& options) {
  if (options.method == FlowMethod::hs) return {.brightness = 1, .smoothness = 50 * options.smoothness};
  return {.brightness = 0.3F, .gradient = 1, .smoothness = 2 * options.smoothness, .robust = 1};
}

int window_radius(const FlowOptions& options) {
  return std::clamp<int>(static_cast<int>(std::lround(7 * std::sqrt(options.smoothness))), 1,
                         max_window_radius);
}

struct FramePair {
  Value<Pyramid> first, second;
};

Value<FlowField> add_matched_flow(Graph& graph, const FramePair& frames, const FlowOptions& options,
                                  int finest, const Value<FlowField>& hint) {
  const auto rough = flow::add_matches(graph, frames.first, frames.second, finest, hint);
  const auto field = flow::add_refinement(graph, frames.first, frames.second, rough, effort_of(options).warps,
                                          options.smoothness);
  if (options.keeps_hint)
    graph.carry(hint,
                field.shape == hint.shape ? field : graph.add(ops::ResampleFlow{hint.shape.level}, field));
  return field;
}

/// The methods that refine the flow on every level.
Value<FlowField> add_pyramid_flow(Graph& graph, const FramePair& frames, const FlowOptions& options,
                                  int finest, const Value<FlowField>& hint) {
  const Effort effort = effort_of(options);
  const int coarsest = flow_levels(frames.first.shape.size);

  // DIS tests the hint at every patch. The others cannot, so they limit it to the 1 px that they can correct.
  const bool searches = options.method == FlowMethod::dis;
  const auto start = graph.add(ops::ResampleFlow{coarsest, searches ? 0.0F : 1.0F}, hint);

  const auto add_level = [&](int done, const Value<FlowField>& coarser) {
    const auto& [first, second] = frames;
    const int level = coarsest - done;
    const auto rough =
        searches
            ? graph.add(ops::Densify{level}, first, second,
                        graph.add(ops::SearchPatches{level, effort.search}, first, second, coarser, hint))
        : done > 0 ? graph.add(ops::ResampleFlow{level}, coarser)
                   : coarser;
    const auto refined =
        options.method == FlowMethod::lk
            ? graph.add(ops::SolveWindows{window_radius(options), effort.warps}, first, second, rough)
            : graph.add(ops::RefineFlow{energy_of(options), effort.warps, warps_per_median}, first, second,
                        rough);
    if (options.keeps_hint && refined.shape == hint.shape) graph.carry(hint, refined);
    return refined;
  };
  return graph.repeat("level", coarsest - finest + 1, start, add_level);
}

}  // namespace

int flow_levels(Size frame) {
  int levels = 0;
  while (levels < BuildPyramid::most_levels && std::min(frame.width, frame.height) >> (levels + 1) >= 12)
    ++levels;
  return levels;
}

FlowValues add_flow(Graph& graph, const Value<GreyImage>& first, const Value<GreyImage>& second,
                    const FlowOptions& options) {
  const BuildPyramid build{flow_levels(first.shape)};
  const auto first_pyramid = graph.add(build, first);
  return add_flow(graph, first_pyramid, graph.add(build, second), options);
}

FlowValues add_flow(Graph& graph, const Value<Pyramid>& first, const Value<Pyramid>& second,
                    const FlowOptions& options) {
  const Size frame = first.shape.size;
  require_sides("flow", frame, patch_side);
  require_same_size("flow", frame, second.shape.size);
  require_range("flow", "the pyramids' number of levels", std::min(first.shape.levels, second.shape.levels),
                flow_levels(frame), BuildPyramid::most_levels);
  require_range("flow", "smoothness", options.smoothness, 0.01F, 100);
  require_range("flow", "warps", options.warps, 0, max_warps);
  require_range("flow", "finest_level", options.finest_level.value_or(0), 0, BuildPyramid::most_levels);
  const int coarsest = flow_levels(frame), finest = std::min(effort_of(options).finest_level, coarsest);
  const auto hint = graph.state<FlowField>("flow hint", {frame, std::min(2, coarsest)});
  const auto field = options.method == FlowMethod::match
                         ? add_matched_flow(graph, {first, second}, options, finest, hint)
                         : add_pyramid_flow(graph, {first, second}, options, finest, hint);
  return {field, graph.add(ops::ExpandFlow{}, field), hint};
}

}  // namespace marey
