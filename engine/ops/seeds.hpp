// Flow's matching stages. They work on both frames at once, since each frame's matches check the other's.
#pragma once

#include "engine/ops/fit_affine.hpp"
#include "host_tasks/seeds.hpp"

namespace marey::ops {

/// The first frame's features, and below them the second's, each within its margin.
using PixelFeatures = Image<int>;
using SeedMatches = Image<SeedMatch>;

SeedGrid seed_grid(Size frame, int level, int spacing_px);

/// Describes each pixel of a level by its gradients, in a way that does not depend on the light.
struct DescribePixels {
  static constexpr auto name = "describe";
  static constexpr auto agreement = Agreement::statistical(0, 0.995);

  int level = 0;

  [[nodiscard]] Plan<PixelFeatures> plan(PyramidShape first, PyramidShape second) const;
  void on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
               PixelFeatures::View features) const;
  void on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                 OnDevice<PixelFeatures> features) const;
};

/// Tries each seed at every whole pixel within reach.
struct ScanSeeds {
  static constexpr auto name = "scan_seeds";
  static constexpr auto agreement = Agreement::exact();

  SeedGrid grid;
  ScanReach reach{32, 16};

  [[nodiscard]] Plan<SeedMatches> plan(Size features) const;
  void on_host(HostContext& host, PixelFeatures::ConstView features, SeedMatches::View matches) const;
  void on_device(DeviceContext& device, OnDevice<PixelFeatures> features,
                 OnDevice<SeedMatches> matches) const;
};

/// Matches each seed to a fraction of a pixel, starting from the earlier seeds around it or from a hint.
struct SearchSeeds {
  static constexpr auto name = "search_seeds";
  static constexpr auto agreement = Agreement::statistical(1e-3, 0.995);

  SeedGrid grid;
  SeedGrid earlier;  ///< On the same level, or on a coarser one.

  [[nodiscard]] Plan<SeedMatches> plan(Size features, Size earlier_matches, Size earlier_models,
                                       FieldShape hint) const;
  void on_host(HostContext& host, PixelFeatures::ConstView features, SeedMatches::ConstView earlier_matches,
               AffineModels::ConstView earlier_models, FlowField::ConstView hint,
               SeedMatches::View matches) const;
  void on_device(DeviceContext& device, OnDevice<PixelFeatures> features,
                 OnDevice<SeedMatches> earlier_matches, OnDevice<AffineModels> earlier_models,
                 OnDevice<FlowField> hint, OnDevice<SeedMatches> matches) const;
};

/// Makes the matches into samples and links for `FitAffine`.
struct WeighSeeds {
  static constexpr auto name = "weigh_seeds";
  static constexpr auto agreement = Agreement::statistical(1e-3, 0.999);

  SeedGrid grid;
  int frames = 2;  ///< 1 leaves out the second frame's seeds.

  [[nodiscard]] Plan<Image<SampleSums>, Image<GridLinks>> plan(PyramidShape first, PyramidShape second,
                                                               Size matches) const;
  void on_host(HostContext& host, Pyramid::ConstView first, Pyramid::ConstView second,
               SeedMatches::ConstView matches, ImageView<SampleSums> samples,
               ImageView<GridLinks> links) const;
  void on_device(DeviceContext& device, OnDevice<Pyramid> first, OnDevice<Pyramid> second,
                 OnDevice<SeedMatches> matches, OnDevice<Image<SampleSums>> samples,
                 OnDevice<Image<GridLinks>> links) const;
};

/// Gives each pixel of the grid's level the flow of the model of the first frame's nearest seed.
struct ExpandSeeds {
  static constexpr auto name = "expand_seeds";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  Size frame;
  SeedGrid grid;

  [[nodiscard]] Plan<FlowField> plan(Size models) const;
  void on_host(HostContext& host, AffineModels::ConstView models, FlowField::View field) const;
  void on_device(DeviceContext& device, OnDevice<AffineModels> models, OnDevice<FlowField> field) const;
};

}  // namespace marey::ops
