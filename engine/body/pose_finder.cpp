#include "engine/body/pose_finder.hpp"

#include <numbers>

#include "cl_kernels/math/random.h"
#include "engine/body/shape_fit.hpp"
#include "engine/geometry/vectors.hpp"

namespace marey {
namespace {

constexpr int headings = 8;

/// The hips' height over the stature.
constexpr float hip_height = 0.53F;

math::Vec3 facing(const BodyState& state) { return rotated(math::shared_quaternion(state.root), {1, 0, 0}); }

}  // namespace

PoseFinder::PoseFinder(const Engine& engine, const Studio& studio, const Body& body, Search search,
                       std::uint32_t seed)
    : engine_(engine),
      studio_(studio),
      body_(body),
      seed_(seed),
      values_(add_body_tracker(graph_, graph_.input<GreySet>("images", studio.images), studio, body,
                               {.search = search})),
      pipeline_(engine.compile(graph_, {values_.found, values_.mismatch})) {}

FittedPose PoseFinder::follow(const BodyState& state, const Buffer<GreySet>& images) {
  pipeline_.set(values_.state, state);
  const Pending result = pipeline_.submit(images);
  return {result.get(values_.found), result.get(values_.mismatch)(0)};
}

FittedPose PoseFinder::settle(BodyState state, const Buffer<GreySet>& images, float boldness) {
  state.boldness = boldness;
  FittedPose fitted{state, 0};
  while (fitted.state.boldness > 0) fitted = follow(fitted.state, images);  // Each step halves it.
  return fitted;
}

std::vector<FittedPose> PoseFinder::find(const Buffer<GreySet>& images, const Sighting& sighting,
                                         const BodyState* known) {
  // Stand a body in the hull.
  const math::Vec3 up = math::vec3(studio_.up);
  const math::Vec3 centre = math::vec3(sighting.centre());
  const auto [floor, stature] = sighting.extent_along(studio_.up);
  BodyState standing = body_.standing(std::clamp(stature, 0.6F, 2.2F));
  if (known != nullptr) copy_shape(*known, standing);
  const float hips = floor + hip_height * std::min(stature, standing.values[stature_value]);
  std::ranges::copy(point3(centre + (hips - dot3(centre, up)) * up), standing.values + root_position);

  // Let it find the limbs from each heading.
  std::vector<FittedPose> tried;
  for (int heading = 0; heading < headings; ++heading) {
    const float angle = 2 * std::numbers::pi_v<float> * (static_cast<float>(heading) / headings - 0.5F);
    const math::Quaternion root = product(turn_from_z(up), math::turn_about({0, 0, angle}));
    std::ranges::copy(std::array{root.w, root.v.x, root.v.y, root.v.z}, standing.root);
    standing.key = math::random_key(seed_, heading);
    tried.push_back(settle(standing, images, 4));
  }
  std::ranges::sort(tried, {}, &FittedPose::mismatch);
  std::vector<FittedPose> best{tried.front()};
  const auto opposite = std::ranges::find_if(tried, [&](const FittedPose& other) {
    return dot3(facing(other.state), facing(best.front().state)) < -0.3F;
  });
  if (opposite != tried.end()) best.push_back(*opposite);

  // Polish those two, fitting shape and pose in turn.
  for (FittedPose& candidate : best) {
    for (const float boldness : {4.0F, 1.0F}) {
      if (known == nullptr) {
        engine_.execute([&] {
          Keyframe keyframe(candidate.state, images.view(), studio_);
          fit_shape(body_, {&keyframe, 1}, 8);
          candidate.state = keyframe.state;
        });
      }
      candidate = settle(candidate.state, images, boldness);
    }
  }
  std::ranges::sort(best, {}, &FittedPose::mismatch);
  return best;
}

}  // namespace marey
