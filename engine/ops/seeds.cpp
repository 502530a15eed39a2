#include "engine/ops/seeds.hpp"

#include "engine/ops/pyramid_pair.hpp"

namespace marey::ops {
namespace {

Size both_frames_seeds(SeedGrid grid) { return {grid.columns, 2 * grid.rows}; }

Size features_of(Size level) {
  return {level.width + 2 * feature_margin, 2 * (level.height + 2 * feature_margin)};
}

Program seeds_program(DeviceContext& device) {
  return with_instructions(device, kernel_file(device, "match_seeds.cl"));
}

Plan<SeedMatches> plan_matches(const char* task, SeedGrid grid, Size features, int trials) {
  require_same_size(task, features, features_of({grid.width, grid.height}));
  return {both_frames_seeds(grid).area() * trials, {both_frames_seeds(grid)}};
}

}  // namespace

SeedGrid seed_grid(Size frame, int level, int spacing_px) {
  const auto [width, height] = PyramidShape{frame}.size_at(level);
  return {width, height, level, spacing_px, pieces(width, spacing_px), pieces(height, spacing_px)};
}

Plan<PixelFeatures> DescribePixels::plan(PyramidShape first, PyramidShape second) const {
  const Size size = require_pair(name, first, second, level);
  return {2 * size.area(), {features_of(size)}};
}

void DescribePixels::on_host(HostContext& /*host*/, Pyramid::ConstView first, Pyramid::ConstView second,
                             PixelFeatures::View features) const {
  ON_BEST_ISA(host::describe_pixels, {first[level], second[level]}, features);
}

void DescribePixels::on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                               OnDevice<PixelFeatures> features) const {
  const math::PyramidLevel at = level_of(first.shape, level);
  device.launch(seeds_program(device), "describe_pixels",
                {{pieces(at.width, 32), 2 * pieces(at.height, 16)}, {32, 8}}, first, second, at, features);
}

Plan<SeedMatches> ScanSeeds::plan(Size features) const {
  require_range(name, "the number of places", (2 * reach.x + 1) * (2 * reach.y + 1), 1, 4096);
  return plan_matches(name, grid, features, 64);
}

void ScanSeeds::on_host(HostContext& /*host*/, PixelFeatures::ConstView features,
                        SeedMatches::View matches) const {
  ON_BEST_ISA(host::scan_seeds, features.data, grid, reach, matches);
}

void ScanSeeds::on_device(DeviceContext& device, OnDevice<PixelFeatures> features,
                          OnDevice<SeedMatches> matches) const {
  device.launch(seeds_program(device), "scan_seeds",
                Grid{matches.shape, {64, 1}}.costing(1000 + 10.0 * (2 * reach.x + 1) * (2 * reach.y + 1)),
                features, grid, reach, matches);
}

Plan<SeedMatches> SearchSeeds::plan(Size features, Size earlier_matches, Size earlier_models,
                                    FieldShape /*hint*/) const {
  for (const Size size : {earlier_matches, earlier_models})
    require_same_size(name, size, both_frames_seeds(earlier));
  require_range(name, "the earlier level", earlier.level, grid.level, BuildPyramid::most_levels);
  return plan_matches(name, grid, features, 1);
}

void SearchSeeds::on_host(HostContext& /*host*/, PixelFeatures::ConstView features,
                          SeedMatches::ConstView earlier_matches, AffineModels::ConstView earlier_models,
                          FlowField::ConstView hint, SeedMatches::View matches) const {
  ON_BEST_ISA(host::search_seeds, features.data, grid, earlier_matches.data, earlier_models.data, earlier,
              hint, matches);
}

void SearchSeeds::on_device(DeviceContext& device, OnDevice<PixelFeatures> features,
                            OnDevice<SeedMatches> earlier_matches, OnDevice<AffineModels> earlier_models,
                            OnDevice<FlowField> hint, OnDevice<SeedMatches> matches) const {
  device.launch(seeds_program(device), "search_seeds",
                Grid::in_any_groups(matches.shape, {16, 4}).costing(40e3), features, grid, earlier_matches,
                earlier_models, earlier, hint, hint.shape.layout(), matches);
}

Plan<Image<SampleSums>, Image<GridLinks>> WeighSeeds::plan(PyramidShape first, PyramidShape second,
                                                           Size matches) const {
  require_same_size(name, require_pair(name, first, second, grid.level), {grid.width, grid.height});
  require_same_size(name, matches, both_frames_seeds(grid));
  require_range(name, "the number of frames", frames, 1, 2);
  const Size seeds{grid.columns, frames * grid.rows};
  return {seeds.area(), {seeds, seeds}};
}

void WeighSeeds::on_host(HostContext& /*host*/, Pyramid::ConstView first, Pyramid::ConstView second,
                         SeedMatches::ConstView matches, ImageView<SampleSums> samples,
                         ImageView<GridLinks> links) const {
  ON_BEST_ISA(host::weigh_seeds, {first[grid.level], second[grid.level]}, matches, grid, samples, links);
}

void WeighSeeds::on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                           OnDevice<SeedMatches> matches, OnDevice<Image<SampleSums>> samples,
                           OnDevice<Image<GridLinks>> links) const {
  device.launch(kernel_file("weigh_seeds.cl"), "weigh_seeds",
                {{pieces(grid.columns, 16), frames * pieces(grid.rows, 8)}, {16, 8}}, first, second,
                level_of(first.shape, grid.level), matches, grid, samples, links);
}

Plan<FlowField> ExpandSeeds::plan(Size models) const {
  const FieldShape field{frame, grid.level};
  require_same_size(name, field.size(), {grid.width, grid.height});
  require_same_size(name, models, {grid.columns, grid.rows});
  return {field.size().area(), {field}};
}

void ExpandSeeds::on_host(HostContext& /*host*/, AffineModels::ConstView models,
                          FlowField::View field) const {
  ON_BEST_ISA(host::expand_seeds, models.data, grid, field);
}

void ExpandSeeds::on_device(DeviceContext& device, OnDevice<AffineModels> models,
                            OnDevice<FlowField> field) const {
  device.launch(seeds_program(device), "expand_seeds", per_pixel(field.shape.size()), models, grid, field,
                field.shape.layout());
}

}  // namespace marey::ops
