#include "jobs/types/solids.hpp"

#include <numbers>

#include "cl_kernels/math/kinematics.h"
#include "engine/body/drawing.hpp"
#include "engine/geometry/rotations.hpp"

namespace marey::jobs {
namespace {

using Ring = std::vector<Vec3>;

/// Joins each ring to the next. They have equally many points, anticlockwise about the way they follow.
void add_tube(Mesh& mesh, const std::vector<Ring>& rings) {
  const int around = static_cast<int>(rings.front().size());
  for (const Ring& ring : rings) {
    const int first = static_cast<int>(mesh.vertices.size());
    for (int i = 0; i < around; ++i) {
      mesh.vertices.push_back(ring[i]);
      if (&ring == &rings.front()) continue;
      const int own = first + i, next = first + (i + 1) % around;
      mesh.triangles.push_back({own - around, next - around, next});
      mesh.triangles.push_back({own - around, next, own});
    }
  }
}

void add_round_part(Mesh& mesh, const std::array<math::Sphere, 2>& ends, bool is_cone) {
  constexpr int around = 16, cap_rings = 4;
  constexpr float quarter_turn = std::numbers::pi_v<float> / 2;
  const Vec3 axis = ends[1].centre - ends[0].centre;
  const Quaternion turn = turn_from_z(length(axis) > 1e-5F ? normalised(axis) : Vec3{0, 0, 1});
  std::vector<Ring> rings;
  const auto add_ring = [&](const math::Sphere& end, float along, float out) {
    Ring& ring = rings.emplace_back();
    for (int i = 0; i < around; ++i) {
      const float angle = 4 * quarter_turn * static_cast<float>(i) / around;
      ring.push_back(end.centre +
                     end.radius * rotated(turn, {out * std::cos(angle), out * std::sin(angle), along}));
    }
  };
  for (const int end : {0, 1}) {
    for (int i = 0; i <= cap_rings; ++i) {
      const float latitude = quarter_turn * (static_cast<float>(i) / cap_rings + static_cast<float>(end - 1));
      add_ring(ends.at(end), is_cone ? (end == 0 ? -CONE_OVERHANG : CONE_OVERHANG) : std::sin(latitude),
               std::cos(latitude));
    }
  }
  add_tube(mesh, rings);
}

/// Each face has its own corners, so that it is shaded flat.
void add_cuboid(Mesh& mesh, Vec3 from, Vec3 to, Vec3 side, Vec3 front) {
  const std::array<Vec3, 3> halves{side, front, 0.5F * (to - from)};
  for (int face = 0; face < 6; ++face) {
    const Vec3 middle = from + halves[2] + (face < 3 ? 1.0F : -1.0F) * halves.at(face % 3);
    const Vec3 a = halves.at((face + 1) % 3), b = halves.at((face + 2) % 3);
    const int first = static_cast<int>(mesh.vertices.size());
    for (const Vec3 corner : {middle - a - b, middle + a - b, middle + a + b, middle - a + b})
      mesh.vertices.push_back(corner);
    mesh.triangles.push_back({first, first + 1, first + 2});
    mesh.triangles.push_back({first, first + 2, first + 3});
  }
}

}  // namespace

void add_surface(Surface& surface, const body::Body& body, const BodyState& state,
                 std::span<const DrawnPart> parts) {
  const int count = body.model.part_count;
  const auto ball = [&](int index) {
    return ball_in_world(&body.model, index, math::Posed{&state, state.values, 1});
  };
  for (int part = 0; part < count; ++part) {
    const std::array ends{ball(2 * part), ball(2 * part + 1)};
    if (body.kind == BodyKind::cuboids) {
      const auto reach = [&](int i) { return ball(2 * (count + part) + i).centre - ends[0].centre; };
      add_cuboid(surface.mesh, ends[0].centre, ends[1].centre, reach(0), reach(1));
    } else {
      add_round_part(surface.mesh, ends, body.kind == BodyKind::cones);
    }
  }

  surface.outlines.resize(parts.size() / count);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].radius[0] <= 0) continue;
    Surface::Polygon& polygon = surface.outlines[i / count].emplace_back();
    for (const cv::Point2f point : body::outline_of(body.kind, parts[i]))
      polygon.push_back({point.x, point.y});
  }
}

Cloud cloud_of(const body::Body& body, Batch::ConstView spheres) {
  constexpr int max_particles_shown = 500;
  Cloud cloud;
  for (int ball = 0; ball < 2 * body.model.part_count; ++ball) {
    for (int i = 0; i < spheres.count; i += pieces(spheres.count, max_particles_shown))
      cloud.points.push_back({spheres(i, 4 * ball), spheres(i, 4 * ball + 1), spheres(i, 4 * ball + 2)});
  }
  return cloud;
}

}  // namespace marey::jobs
