#include "engine/depth/neighbours.hpp"

#include "cl_kernels/math/sweep.h"
#include "engine/geometry/rig.hpp"
#include "marey/features.hpp"

namespace marey::depth {
namespace {

SharedFeatures overlap_of(const Camera& reference, const Camera& other, Keypoints::ConstView from,
                          Keypoints::ConstView to, FeatureMatches::ConstView matches) {
  constexpr float full_parallax = 0.1F;  // Radians.
  const float tolerance_px = std::max(2.0F, static_cast<float>(other.width + other.height) / 1500);
  const Vec3 shift{other.translation[0], other.translation[1], other.translation[2]};
  SharedFeatures overlap;
  for (const Match& match : matches) {
    const Keypoint &start = from[match.from], &end = to[match.to];
    const Vec3 ray = math::camera_direction(&other, math::ray_of(&reference, start.x, start.y));
    const Vec3 seen = math::ray_of(&other, end.x, end.y), across = cross(seen, shift);
    const float inverse_depth =
        std::max(-dot(across, cross(seen, ray)) / (dot(across, across) + 1e-30F), 0.0F);
    const Vec3 point = ray + inverse_depth * shift;
    const math::Pixel pixel = math::pixel_of(&other, point);
    if (match.is_mutual == 0 || pixel.valid == 0 ||
        !(std::hypot(pixel.x - end.x, pixel.y - end.y) < tolerance_px))
      continue;
    overlap.inverse_depths.push_back(inverse_depth);
    overlap.score += std::min(length(cross(normalised(ray), normalised(point))) / full_parallax, 1.0F);
  }
  // Some wrong matches lie on their epipolar lines by chance.
  const bool is_chance = std::ssize(overlap.inverse_depths) < std::max(8, matches.size() / 20);
  return is_chance ? SharedFeatures() : overlap;
}

}  // namespace

Camera seen_from(const Camera& reference, Camera camera) {
  const Vec3 origin = math::camera_point(&camera, position_of(reference));
  std::ranges::copy(std::array{origin.x, origin.y, origin.z}, camera.translation);
  for (float* row = camera.rotation; row < camera.rotation + 9; row += 3) {
    const Vec3 ray = math::camera_direction(&reference, {row[0], row[1], row[2]});
    std::ranges::copy(std::array{ray.x, ray.y, ray.z}, row);
  }
  return camera;
}

std::vector<int> cameras_near(const std::vector<Camera>& cameras, int reference) {
  const auto relative = [&](int i) { return seen_from(cameras[reference], cameras[i]); };
  std::vector<int> near;
  for (int i = 0; i < std::ssize(cameras); ++i) {
    if (i != reference && relative(i).rotation[8] > 0.2F) near.push_back(i);
  }
  std::ranges::stable_sort(near, {}, [&](int i) {
    const Camera camera = relative(i);
    return length(position_of(camera));
  });
  return near;
}

std::vector<SharedFeatures> find_overlaps(const Engine& engine, GreySet::ConstView views,
                                          const std::vector<Camera>& cameras,
                                          const std::function<void()>& stop_if_asked) {
  // Faint features are wanted too, since the rig weeds out wrong matches.
  const SiftOptions options{
      .most = 4096,
      .contrast = 0.01F,
      .first_octave = views[0].size.area() < 1'000'000 ? FirstOctave::doubled : FirstOctave::original,
      .descriptor = DescriptorKind::root};
  Graph first;
  const FeatureValues own = add_features(first, first.input<GreyImage>("view", views[0].size), options);
  const Pending reference = engine.compile(first, {own.keypoints, own.descriptors}).submit(views[0]);

  std::vector<SharedFeatures> overlaps(cameras.size());
  std::optional<Pipeline> pipeline;
  FeatureValues other;
  Value<FeatureMatches> matches;
  for (int view = 1; view < std::ssize(cameras); ++view) {
    stop_if_asked();
    if (!pipeline || views[view].size != other.space.shape.image) {
      Graph graph;
      other = add_features(graph, graph.input<GreyImage>("view", views[view].size), options);
      matches = graph.add(
          MatchDescriptors{},
          graph.constant<Descriptors>("reference", own.descriptors.shape, reference.get(own.descriptors)),
          other.descriptors);
      pipeline.reset();
      pipeline.emplace(engine.compile(graph, {other.keypoints, matches}));
    }
    const Pending result = pipeline->submit(views[view]);
    overlaps[view] = overlap_of(cameras[0], cameras[view], reference.get(own.keypoints),
                                result.get(other.keypoints), result.get(matches));
  }
  return overlaps;
}

float parallax_px(const Camera& reference, const Camera& other, float farthest, float nearest) {
  const Vec3 shift{other.translation[0], other.translation[1], other.translation[2]};
  float most = 0;
  for (const float share : {0.25F, 0.75F}) {
    const Vec3 ray =
        math::camera_direction(&other, math::ray_of(&reference, share * math::to_real(reference.width),
                                                    share * math::to_real(reference.height)));
    const Vec3 far = ray + farthest * shift, near = ray + nearest * shift;
    most = std::max(most, other.fx * length(normalised(near) - normalised(far)));
  }
  return most;
}

}  // namespace marey::depth
