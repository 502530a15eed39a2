// What a particle costs. `CheckPoses` begins the sum, and each likelihood adds its term to it.
#pragma once

#include "engine/images.hpp"
#include "engine/ops/body_parts.hpp"
#include "marey/camera.h"
#include "marey/pyramid.hpp"

namespace marey {

/// Joint limits, limbs that pass through each other, and weak priors. The paper's "particle selection".
struct CheckPoses {
  static constexpr auto name = "check_poses";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  PosePrior prior{};
  int contacts = 0;  ///< As many as the model has.

  [[nodiscard]] Plan<Batch> plan(NoShape model, NoShape state, BatchShape poses, BatchShape spheres) const;
  void on_host(HostContext& host, const BodyModel& model, const BodyState& state, Batch::ConstView poses,
               Batch::ConstView spheres, Batch::View costs) const;
  void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Record<BodyState>> state,
                 OnDevice<Batch> poses, OnDevice<Batch> spheres, OnDevice<Batch> costs) const;
};

/// Adds the weighted area where body and silhouettes differ, over the silhouettes' area.
struct ScoreSpans {
  static constexpr auto name = "score_spans";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  bool cuboids = false;

  [[nodiscard]] static Plan<Batch> plan(BatchShape spheres, int aims, Size tables, BatchShape earlier);
  void on_host(HostContext& host, Batch::ConstView spheres, std::span<const Aim> aims,
               ImageView<const int> tables, Batch::ConstView earlier, Batch::View costs) const;
  void on_device(DeviceContext& device, OnDevice<Batch> spheres, OnDevice<Array<Aim>> aims,
                 OnDevice<Image<int>> tables, OnDevice<Batch> earlier, OnDevice<Batch> costs) const;
};

/// Rewards an arm in front of the trunk for edges along its sides, and charges it for their lack.
struct ScoreArmEdges {
  static constexpr auto name = "score_arm_edges";
  static constexpr auto agreement = Agreement::statistical(1e-5, 0.9);

  [[nodiscard]] static Plan<Batch> plan(NoShape model, BatchShape spheres, int cameras,
                                        const ImageSetShape& colours, BatchShape earlier);
  static void on_host(HostContext& host, const BodyModel& model, Batch::ConstView spheres,
                      std::span<const Camera> cameras, const ColourSet::ConstView& colours,
                      Batch::ConstView earlier, Batch::View costs);
  static void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Batch> spheres,
                        OnDevice<Array<Camera>> cameras, const OnDevice<ColourSet>& colours,
                        OnDevice<Batch> earlier, OnDevice<Batch> costs);
};

/// Adds the mean squared error of points sampled on the cones: with one "side", of points inside them
/// against the aimed silhouettes; with two, of points along their sides against the edge distances.
template <int Sides>
struct ScoreCones {
  static constexpr auto name = Sides == 1 ? "score_silhouettes" : "score_edges";
  static constexpr auto agreement = Agreement::bounded(5e-3);

  [[nodiscard]] static Plan<Batch> plan(BatchShape cones, Size cues, BatchShape earlier);
  static void on_host(HostContext& host, Batch::ConstView cones, GreyImage::ConstView cues,
                      Batch::ConstView earlier, Batch::View costs);
  static void on_device(DeviceContext& device, OnDevice<Batch> cones, OnDevice<GreyImage> cues,
                        OnDevice<Batch> earlier, OnDevice<Batch> costs);
};
using ScoreSilhouettes = ScoreCones<1>;
using ScoreEdges = ScoreCones<2>;

/// How a batch of one covers the aimed silhouettes: `fit_bands` sums for each view.
struct CountFit {
  static constexpr auto name = "count_fit";
  static constexpr auto agreement = Agreement::bounded(2);

  [[nodiscard]] static Plan<Array<FitCounts>> plan(NoShape model, BatchShape spheres, int aims, Size aimed);
  static void on_host(HostContext& host, const BodyModel& model, Batch::ConstView spheres,
                      std::span<const Aim> aims, GreyImage::ConstView aimed, std::span<FitCounts> bands);
  static void on_device(DeviceContext& device, OnDevice<Record<BodyModel>> model, OnDevice<Batch> spheres,
                        OnDevice<Array<Aim>> aims, OnDevice<GreyImage> aimed,
                        OnDevice<Array<FitCounts>> bands);
};

}  // namespace marey
