#include "engine/body/keyframe_equations.hpp"

namespace marey::body {
namespace {

constexpr float epsilon = 2e-3F;

void add_outlines(const Body& body, const Keyframe& keyframe, std::span<const BodyState> perturbed,
                  NormalEquations& equations) {
  const auto spheres = spheres_of(body.model, keyframe.state);
  std::vector<std::vector<math::Sphere>> perturbed_spheres;
  for (const BodyState& state : perturbed) perturbed_spheres.push_back(spheres_of(body.model, state));

  constexpr double far = 8 * 8 * 8 * 8;
  std::vector<std::pair<int, double>> derivatives;
  for (const AimedOutline& view : keyframe.views) {
    // Only a few values move each part.
    const auto parts = project_parts(body.model, spheres, view.aim);
    std::vector<std::vector<std::pair<int, ProjectedPart>>> moved(parts.size());
    for (int value = 0; value < std::ssize(perturbed); ++value) {
      const auto others = project_parts(body.model, perturbed_spheres[value], view.aim);
      for (std::size_t part = 0; part < parts.size(); ++part) {
        if (others[part] != parts[part]) moved[part].emplace_back(value, others[part]);
      }
    }

    // Weights make the loss grow like the distance itself, which is the area between the outlines, and
    // then level off for points that belong to something else.
    for (const Vec2& point : view.points) {
      const NearestOutlinePoint nearest(point, parts);
      const double d2 = nearest.distance * nearest.distance;
      if (d2 > 400) continue;
      const float reach = nearest.reach(parts[nearest.part]);
      derivatives.clear();
      for (const auto& [value, part] : moved[nearest.part])
        derivatives.emplace_back(value, (reach - nearest.reach(part)) / epsilon);
      equations.add(derivatives, nearest.distance,
                    keyframe.outline_weight * 4.0 / static_cast<double>(keyframe.views.size()) /
                        std::sqrt(1 + d2) / (1 + d2 * d2 / far));
    }
  }
}

void add_joints(const Body& body, const Keyframe& keyframe, std::span<const BodyState> perturbed,
                NormalEquations& equations) {
  constexpr double weight = 1 / (0.002 * 0.002);
  const Joints joints = body.joints(keyframe.state);
  std::vector<Joints> moved;
  for (const BodyState& state : perturbed) moved.push_back(body.joints(state));
  for (std::size_t i = 0; i < 3 * joints.size(); ++i) {
    const auto of = [i](const Joints& some) { return some[i / 3][i % 3]; };
    if (std::isnan(of(*keyframe.joints))) continue;
    std::vector<std::pair<int, double>> derivatives;
    for (int value = 0; value < std::ssize(moved); ++value) {
      if (const float step = of(moved[value]) - of(joints); step != 0)
        derivatives.emplace_back(value, step / epsilon);
    }
    equations.add(derivatives, of(joints) - of(*keyframe.joints), weight);
  }
}

void add_keypoints(const Body& body, const Keyframe& keyframe, std::span<const BodyState> perturbed,
                   NormalEquations& equations) {
  const auto points_of = [&](const BodyState& state) {
    return marker_points(body, markers_of(body, state), state);
  };
  const MarkerPoints points = points_of(keyframe.state);
  std::vector<MarkerPoints> moved;
  std::ranges::transform(perturbed, std::back_inserter(moved), points_of);

  // Against the outlines, of which a frame has some 1500 points.
  constexpr double all_views_weight = 36;
  const double share = keyframe.keypoint_weight * all_views_weight /
                       static_cast<double>(std::max<std::size_t>(keyframe.rays.size(), 2));
  std::vector<std::pair<int, double>> derivatives;
  for (int marker = 0; marker < marker_count; ++marker) {
    for (const people::Rays& rays : keyframe.rays) {
      const people::Ray& ray = rays[marker];
      const Vec3 offset = ray.offset_to(points[marker]);
      const double weight = share * ray_weight(ray, marker, offset, keyframe.state.values[stature_value]);
      for (int axis = 0; axis < 3 && ray.confidence > 0; ++axis) {
        derivatives.clear();
        for (int value = 0; value < std::ssize(moved); ++value) {
          const Vec3 step = moved[value][marker] - points[marker];
          if (step != Vec3{})
            derivatives.emplace_back(value,
                                     (step - dot(step, ray.direction) * ray.direction)[axis] / epsilon);
        }
        equations.add(derivatives, offset[axis], weight);
      }
    }
  }
}

/// A foot that stands still is level, unless it is far from that, as on tiptoe.
void add_soles(const Body& body, const Keyframe& keyframe, std::span<const BodyState> perturbed,
               NormalEquations& equations) {
  constexpr double weight = 1e5, far_from_level = 0.3;
  const auto slopes_of = [&](const BodyState& state) {
    const Feet feet = body.feet(state);
    return std::array{dot(normalised(feet[1] - feet[0]), keyframe.sole_normals[0]),
                      dot(normalised(feet[3] - feet[2]), keyframe.sole_normals[1])};
  };
  const auto slopes = slopes_of(keyframe.state);
  std::array<std::vector<std::pair<int, double>>, 2> derivatives;
  for (int value = 0; value < body.model.dof_count; ++value) {
    const auto moved = slopes_of(perturbed[value]);
    for (const int side : {0, 1})
      derivatives[side].emplace_back(value, (moved[side] - slopes[side]) / epsilon);
  }
  for (const int side : {0, 1})
    equations.add(derivatives[side], slopes[side],
                  weight * std::exp(-std::pow(slopes[side] / far_from_level, 4)));
}

}  // namespace

double ray_weight(const people::Ray& ray, int marker, Vec3 offset, float stature) {
  const double spread = marker_spread * stature;
  return ray.confidence * marker_weight(marker) / (spread * spread + dot(offset, offset));
}

NormalEquations data_equations(const Body& body, const Keyframe& keyframe, bool is_shape_known) {
  std::vector<BodyState> perturbed(pose_slots + (is_shape_known ? 0 : body.measures.size()), keyframe.state);
  for (std::size_t value = 0; value < perturbed.size(); ++value) perturbed[value].values[value] += epsilon;
  NormalEquations equations;
  if (!keyframe.views.empty()) add_outlines(body, keyframe, perturbed, equations);
  if (!keyframe.rays.empty()) add_keypoints(body, keyframe, perturbed, equations);
  if (keyframe.sole_normals != std::array<Vec3, 2>{}) add_soles(body, keyframe, perturbed, equations);
  if (keyframe.joints) add_joints(body, keyframe, perturbed, equations);
  return equations;
}

void add_pose_priors(const Body& body, const BodyState& state, NormalEquations& equations) {
  for (int dof = 0; dof < pose_slots; ++dof) {
    const bool exists = dof < body.model.dof_count;
    const Dof& d = body.model.dofs[dof];
    if (exists) equations.add_prior(dof, state.values[dof] - d.neutral, 400 * d.stiffness);
    equations.add_prior(dof, 0, exists ? 0.5 / (d.spread * d.spread) : 1);
  }
}

NormalEquations proportion_equations(const Body& body, const BodyState& state, const KnownMeasures& known) {
  NormalEquations equations;
  const double stature = state.values[stature_value];
  for (int i = 0; i < shape_slots; ++i) {
    equations.add_prior(pose_slots + i, 0, known.contains(i) ? 1e14 : 1e3);
    if (i == 0 || i >= std::ssize(body.measures)) continue;
    const Measure& measure = body.measures[i];
    equations.add(
        std::array<std::pair<int, double>, 2>{{{pose_slots + i, 1}, {stature_value, -measure.mean}}},
        state.values[pose_slots + i] - measure.mean * stature, std::pow(measure.deviation * stature, -2));
  }
  return equations;
}

}  // namespace marey::body
