#include "engine/body/keypoint_start.hpp"

#include "engine/geometry/median.hpp"
#include "marey/parallel.hpp"

namespace marey::body {
namespace {

Keyframe keyframe_from(const BodyState& state, const people::Track& track) {
  Keyframe keyframe(state);
  for (const people::Sighting& sighting : track.sightings) keyframe.rays.push_back(sighting.rays);
  return keyframe;
}

/// The median distance of the outlines' points from the body's, in aimed pixels.
float outline_misfit(const Body& body, std::span<const Keyframe> keyframes) {
  std::vector<float> distances{1};
  for (const Keyframe& keyframe : keyframes) {
    const auto spheres = spheres_of(body.model, keyframe.state);
    for (const auto& [aim, points] : keyframe.views) {
      const auto parts = project_parts(body.model, spheres, aim);
      for (const Vec2 point : points)
        distances.push_back(std::abs(NearestOutlinePoint(point, parts).distance));
    }
  }
  return std::max(median(distances), 0.01F);
}

/// Outlines show the sole, but hardly how far above it the ankle lies, and people differ little in that.
void hold_ankle_height(const Body& body, const BodyState& shape, KnownMeasures& known) {
  const auto measure = std::ranges::find(body.measures, "heel_height", &Measure::name);
  if (measure != body.measures.end())
    known.try_emplace(static_cast<int>(measure - body.measures.begin()),
                      measure->mean * shape.values[stature_value]);
}

/// Cameras hardly show a heel from the front, and a detector finds it well above the sole, so feet would all
/// point down a little. Feet that stand on the floor put that right, as a static trial does for markers.
void level_standing_feet(const Body& body, std::span<const ShapeSample> samples, const UpFinder& find_up,
                         std::span<Keyframe> keyframes) {
  // Over the stature: the speed of a standing foot, and its height above the lowest one.
  constexpr float max_speed = 0.2F, max_height = 0.02F;
  if (body.kind != BodyKind::capsules) return;  // The others have no feet.
  std::vector<BodyState> poses;
  std::ranges::transform(keyframes.first(samples.size()), std::back_inserter(poses), &Keyframe::state);
  const Vec3 up = find_up(poses);
  const auto height_of = [&](std::size_t sample, int side) {
    return dot(body.joints(poses[sample])[left_leg + 3 * side + 2], up);
  };
  std::vector<float> lowest;
  for (std::size_t i = 0; i < samples.size(); ++i)
    lowest.push_back(std::min(height_of(i, 0), height_of(i, 1)));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const people::Track& track = samples[i].track;
    for (const int side : {0, 1}) {
      const Vec3 velocity = track.velocity[side == 0 ? keypoints::left_ankle : keypoints::right_ankle];
      if (length(velocity) < max_speed * track.stature &&
          height_of(i, side) < quantile(lowest, 0.25) + max_height * track.stature)
        keyframes[i].sole_normals[side] = up;
    }
  }
}

}  // namespace

/// A wrong background makes much of a view foreground, or passes for noise that drowns half of the person. A
/// mask of someone else leaves the limbs bare.
void ShapeSample::take_silhouettes(GreyImage::ConstView aimed, std::span<const Aim> aims) {
  outlines = aimed_outlines(aimed, aims);
  for (int view = 0; view < std::ssize(aims); ++view) {
    const std::span pixels(aimed.row(view * aimed_side), std::size_t{aimed_side} * aimed_side);
    int seen = 0, covered = 0;
    for (const keypoints::Link& link : keypoints::links) {
      const Vec3 middle = 0.5F * (track.pose[link.from].at + track.pose[link.to].at);
      const Vec3 at = math::aimed_disc(&aims[view], {middle, 0}).centre;
      if (!(std::min(at.x, at.y) >= 0 && std::max(at.x, at.y) < float{aimed_side})) continue;
      const int value = pixels[static_cast<int>(at.y) * aimed_side + static_cast<int>(at.x)];
      seen += value != unseen_pixel ? 1 : 0;
      covered += value != unseen_pixel && value > 48 ? 1 : 0;
    }
    const auto background = std::ranges::count_if(pixels, [](int value) { return value <= 127; });
    const auto foreground = std::ssize(pixels) - background - std::ranges::count(pixels, unseen_pixel);
    are_outlined.push_back(seen < 6 ? std::nullopt
                                    : std::optional(5 * covered >= 3 * seen && 2 * foreground < background));
  }
}

BodyState aim_at(const people::Track& track) {
  BodyState state{.root = {1, 0, 0, 0}};
  set_root_position(state, people::pelvis_of(track.pose));
  state.values[stature_value] = track.stature;
  return state;
}

BodyState pose_from_keypoints(const Body& body, const BodyState& shape, const people::Track& track) {
  // Inverse kinematics on the triangulated joints, and then a robust fit to the rays themselves.
  Joints joints;
  joints.fill({NAN, NAN, NAN});
  for (int i = 0; i < keypoints::limb_keypoints; ++i) {
    if (track.pose[i].views > 0 || i % 3 == 0) joints[left_arm + i] = track.pose[i].at;
  }
  const KnownMeasures known = measures_of(body, shape);
  Keyframe keyframe = keyframe_from(fit_to_joints(body, joints, known), track);
  fit_shape(body, {&keyframe, 1}, known, 6);
  return keyframe.state;
}

std::vector<Keyframe> first_keyframes(const Body& body, std::span<const ShapeSample> samples,
                                      const KnownMeasures& known, const std::optional<Joints>& joints) {
  std::vector<float> statures;
  for (const ShapeSample& sample : samples) statures.push_back(sample.track.stature);
  const BodyState shape = body.standing(std::clamp(median(statures), 0.5F, 2.6F), known);
  std::vector<Keyframe> keyframes(samples.size(), Keyframe(shape));
  parallel_for(static_cast<int>(samples.size()), 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i)
      keyframes[i] = keyframe_from(pose_from_keypoints(body, shape, samples[i].track), samples[i].track);
  });
  if (joints) keyframes.emplace_back(fit_to_joints(body, *joints, known)).joints = joints;

  // The keypoints bring the body near enough to its outlines for each point of those to find its part.
  fit_shape(body, keyframes, known, 4);
  for (std::size_t i = 0; i < samples.size(); ++i) keyframes[i].views = samples[i].outlines;
  fit_shape(body, keyframes, known, 3);
  return keyframes;
}

FittedShape fit_person(const Body& body, std::span<const ShapeSample> samples, KnownMeasures known,
                       const std::optional<Joints>& joints, bool are_outlines_independent,
                       const UpFinder& find_up) {
  std::vector<Keyframe> keyframes = first_keyframes(body, samples, known, joints);

  // Outlines count by how closely the body can follow them, which loose clothes and shadows prevent. Where
  // they are clean and owe nothing to the detector, they also overrule its idea of where the joints lie.
  constexpr float ordinary_misfit = 0.6F;
  const float weight =
      std::clamp(std::pow(ordinary_misfit / outline_misfit(body, keyframes), 2.0F), 0.25F, 2.5F);
  for (Keyframe& keyframe : keyframes) keyframe.outline_weight = weight;
  level_standing_feet(body, samples, find_up, keyframes);
  fit_shape(body, keyframes, known, 4);
  if (are_outlines_independent && weight > 1) {
    for (Keyframe& keyframe : keyframes) keyframe.keypoint_weight = std::pow(weight, -4.0F);
    hold_ankle_height(body, keyframes.front().state, known);
    fit_shape(body, keyframes, known, 8);
  }
  if (limit_hand_reach(body, keyframes.front().state, known)) fit_shape(body, keyframes, known, 4);

  FittedShape fitted{
      {body.standing(1), markers_of(body, keyframes.front().state, fit_marker_shifts(body, keyframes))}};
  copy_shape(keyframes.front().state, fitted.model.shape);
  for (std::size_t i = 0; i < samples.size(); ++i) fitted.poses.push_back(keyframes[i].state);
  return fitted;
}

}  // namespace marey::body
