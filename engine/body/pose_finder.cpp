#include "engine/body/pose_finder.hpp"

#include <numbers>

#include "cl_kernels/math/random.h"

namespace marey::body {
namespace {

/// The hips' height over the stature.
constexpr float hip_height = 0.53F;

/// A start takes about a hundred steps, so on the host each uses far fewer particles than tracking does.
TrackerOptions rough_options(const Engine& engine) {
  return {.search = BodySearch::crossover,
          .particles = suits_large_batches(engine) ? 1000 : 64,
          .layers = 7,
          .rows = 32};
}

TrackerOptions fine_options(const Engine& engine) {
  if (suits_large_batches(engine)) return {};
  return {.search = BodySearch::limbs, .particles = 96, .layers = 6, .rows = 56};
}

}  // namespace

PoseFinder::FrameTracker::FrameTracker(const Engine& engine, const multiview::CameraSetup& setup,
                                       const ImageSetShape& images, const Body& body,
                                       const TrackerOptions& options) {
  Graph graph;
  const auto silhouettes = graph.input<GreySet>("images", images);
  values = add_body_tracker(graph, {silhouettes}, setup, body, options);
  pipeline.emplace(engine.compile(graph, {values.found, values.counts}));
}

FittedPose PoseFinder::FrameTracker::step(const BodyState& state, const Buffer<GreySet>& images) {
  pipeline->set(values.state, state);
  const Pending result = pipeline->submit(images);
  return {result.get(values.found), Fit(result.get(values.counts))};
}

FittedPose PoseFinder::FrameTracker::refine(BodyState state, const Buffer<GreySet>& images, float boldness) {
  state.boldness = boldness;
  std::ranges::fill(state.step, 0.0F);
  FittedPose fitted = step(state, images);
  while (fitted.state.boldness > 0) fitted = step(fitted.state, images);
  return fitted;
}

PoseFinder::PoseFinder(const Engine& engine, const multiview::CameraSetup& setup, const ImageSetShape& images,
                       const Body& body, std::uint32_t seed)
    : up_(setup.up),
      seed_(seed),
      rough_(engine, setup, images, body, rough_options(engine)),
      fine_(engine, setup, images, body, fine_options(engine)) {}

FittedPose PoseFinder::track(const BodyState& state, const Buffer<GreySet>& images) {
  return fine_.step(state, images);
}

FittedPose PoseFinder::refine(BodyState state, const Buffer<GreySet>& images, float boldness) {
  return fine_.refine(state, images, boldness);
}

FittedPose PoseFinder::track_from_rest(const BodyState& state, const Buffer<GreySet>& images) {
  FittedPose moved = refine(state, images, 2);
  for (int i = root_position; i < root_turn; ++i)
    moved.state.step[i] = moved.state.values[i] - state.values[i];
  return moved;
}

std::vector<FittedPose> PoseFinder::rough_poses(const Buffer<GreySet>& images,
                                                const multiview::CoarseHull& hull, BodyState shape,
                                                bool upright) {
  // The spine lies along the hull's longest axis, unless the person sits or crouches.
  const auto [longest, widest, thinnest] = hull.axes();
  const float uprightness = dot(longest, up_);
  std::vector<Vec3> spines{up_};
  if (!upright) {
    const Vec3 along = (uprightness < 0 ? -1.0F : 1.0F) * longest;
    spines = {along, -1 * along};
    if (std::abs(uprightness) < 0.94F) spines.push_back(up_);
  }

  // Anneal a standing body from several headings about each spine.
  std::vector<FittedPose> poses;
  const Vec3 centre = hull.centre();
  const int headings = upright ? 8 : 4;
  for (const Vec3 spine : spines) {
    const auto [floor, extent] = hull.extent_along(spine);
    const Vec3 pelvis = centre + (floor + hip_height * extent - dot(centre, spine)) * spine;
    for (int heading = 0; heading < headings; ++heading) {
      const float angle =
          2 * std::numbers::pi_v<float> * static_cast<float>(heading) / static_cast<float>(headings);
      const Vec3 ahead = std::cos(angle) * thinnest + std::sin(angle) * cross(spine, thinnest);
      place_root(shape, pelvis, spine, ahead);
      shape.key = math::random_key(seed_, poses.size());
      poses.push_back(rough_.refine(shape, images, 4));
    }
  }
  std::ranges::sort(poses, {}, [](const FittedPose& pose) { return pose.fit.mismatch; });
  return poses;
}

}  // namespace marey::body
