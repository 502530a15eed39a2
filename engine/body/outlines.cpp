#include "engine/body/outlines.hpp"

#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/cuboids.h"
#include "engine/geometry/rotations.hpp"
#include "engine/opencv_views.hpp"
#include "engine/ops/body_cues.hpp"

namespace marey::body {
namespace {

/// Removes the regions of foreground, or fills those of background, that are smaller than `min_area`.
void drop_small(cv::Mat& mask, bool foreground, int min_area) {
  cv::Mat labels, sizes, centres;
  cv::connectedComponentsWithStats(foreground ? mask : ~mask, labels, sizes, centres, foreground ? 8 : 4);
  for (int i = 0; i < static_cast<int>(mask.total()); ++i) {
    const int label = labels.at<int>(i);
    if (label > 0 && sizes.at<int>(label, cv::CC_STAT_AREA) < min_area) mask.data[i] = foreground ? 0 : 255;
  }
}

/// The pixels along the subject's outline, without those around specks and small holes.
cv::Mat true_edges(GreyImage::ConstView aimed) {
  cv::Mat mask = as_mat(aimed) > 127;
  cv::morphologyEx(mask, mask, cv::MORPH_CLOSE, cv::Mat());
  drop_small(mask, true, 60);
  drop_small(mask, false, 200);
  cv::morphologyEx(mask, mask, cv::MORPH_GRADIENT, cv::Mat());
  return mask;
}

/// Where coverage crosses a half between neighbouring pixels, on every fourth row and column. Grey pixels may
/// be shadow or clothing, so a point counts only with clear background beyond it.
std::vector<Vec2> outline_of(GreyImage::ConstView aimed) {
  constexpr int beyond = 2, clear = 48;
  const cv::Mat edges = true_edges(aimed);
  std::vector<Vec2> points;
  const auto add_crossing = [&](int x, int y, int dx, int dy) {
    const int a = aimed(x, y), b = aimed(x + dx, y + dy);
    if (a == unseen_pixel || b == unseen_pixel || (a > 127) == (b > 127) || edges.at<uchar>(y, x) == 0)
      return;
    const int out = a > 127 ? beyond : 1 - beyond;
    if (aimed(x + out * dx, y + out * dy) > clear) return;
    const float t = (127.5F - static_cast<float>(a)) / static_cast<float>(b - a);
    points.push_back(
        {math::to_real(x) + 0.5F + t * math::to_real(dx), math::to_real(y) + 0.5F + t * math::to_real(dy)});
  };
  for (int line = 0; line < aimed_side; line += 4) {
    for (int i = beyond; i + beyond < aimed_side; ++i) {
      add_crossing(i, line, 1, 0);
      add_crossing(line, i, 0, 1);
    }
  }
  return points;
}

float cuboid_reach(const ProjectedPart& cuboid, Vec2 normal) {
  float reach = dot(normal, cuboid.points[0]);
  for (const int edge : {1, 2, 3}) reach += std::abs(dot(normal, cuboid.points.at(edge)));
  return reach;
}

}  // namespace

std::vector<AimedOutline> aimed_outlines(const GreySet::ConstView& silhouettes,
                                         const multiview::CameraSetup& setup, const BodyState& pose) {
  const int count = static_cast<int>(setup.cameras.size());
  const Size size{aimed_side, count * aimed_side};
  std::vector<std::uint8_t> pixels(size.area());
  std::vector<Aim> aims(count);
  detail::Scratch scratch;
  HostContext host(scratch, {});
  const GreyImage::View aimed{pixels.data(), size};
  ops::AimViews{setup.up}.on_host(host, silhouettes, setup.cameras, pose, aimed, aims);
  return aimed_outlines(aimed, aims);
}

std::vector<AimedOutline> aimed_outlines(GreyImage::ConstView aimed, std::span<const Aim> aims) {
  std::vector<AimedOutline> outlines;
  for (int view = 0; view < std::ssize(aims); ++view)
    outlines.push_back({aims[view], outline_of({aimed.row(view * aimed_side), {aimed_side, aimed_side}})});
  return outlines;
}

std::vector<math::Sphere> spheres_of(const BodyModel& model, const BodyState& state) {
  const math::Posed posed{&state, state.values, 1};
  std::array<Rigid, max_joints> frames{};
  world_from_joints(&model, posed, frames.data());
  std::vector<math::Sphere> spheres(math::ball_count(&model));
  for (std::size_t ball = 0; ball < spheres.size(); ++ball)
    spheres[ball] = ball_in_frames(&model.balls[ball], posed, frames.data());
  return spheres;
}

std::vector<ProjectedPart> project_parts(const BodyModel& model, std::span<const math::Sphere> spheres,
                                         const Aim& aim) {
  std::vector<ProjectedPart> parts(model.part_count);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const auto disc = [&](std::size_t pair, int end) { return aimed_disc(&aim, spheres[2 * pair + end]); };
    const math::Sphere a = disc(part, 0), b = disc(part, 1);
    if (model.cuboids == 0) {
      parts[part] = {false, {{{a.centre.x, a.centre.y}, {b.centre.x, b.centre.y}, {a.radius, b.radius}}}};
      continue;
    }
    const auto c = math::cuboid_between(a.centre, b.centre, disc(parts.size() + part, 0).centre,
                                        disc(parts.size() + part, 1).centre);
    parts[part] = {
        true,
        {{{c.x, c.y}, {c.edge_x[0], c.edge_y[0]}, {c.edge_x[1], c.edge_y[1]}, {c.edge_x[2], c.edge_y[2]}}}};
  }
  return parts;
}

NearestOutlinePoint::NearestOutlinePoint(Vec2 point, std::span<const ProjectedPart> parts) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const NearestOutlinePoint own =
        parts[i].is_cuboid ? on_cuboid(point, parts[i]) : on_capsule(point, parts[i]);
    if (own.distance < distance) {
      *this = own;
      part = i;
    }
  }
}

NearestOutlinePoint NearestOutlinePoint::on_capsule(Vec2 point, const ProjectedPart& capsule) {
  const auto& [a, b, radii, unused] = capsule.points;
  const Vec2 axis = b - a;
  const Vec2 to_point = point - a;
  const float length2 = dot(axis, axis) + 1e-6F;
  const float growth = radii.y - radii.x;
  const float lean = std::abs(to_point.x * axis.y - to_point.y * axis.x) * growth /
                     std::sqrt(std::max(length2 - growth * growth, 1e-6F));
  NearestOutlinePoint nearest;
  nearest.along_ = std::clamp((dot(to_point, axis) + lean) / length2, 0.0F, 1.0F);
  const Vec2 out = to_point - nearest.along_ * axis;
  const float from_axis = length(out) + 1e-6F;
  nearest.distance = from_axis - radii.x - nearest.along_ * growth;
  nearest.normal_ = {out.x / from_axis, out.y / from_axis};
  return nearest;
}

NearestOutlinePoint NearestOutlinePoint::on_cuboid(Vec2 point, const ProjectedPart& cuboid) {
  NearestOutlinePoint nearest;
  nearest.distance = -1e9F;
  const Vec2 to_point = point - cuboid.points[0];
  for (const int i : {1, 2, 3}) {
    const Vec2 edge = cuboid.points.at(i);
    const float size = length(edge) + 1e-6F;
    const float side = std::copysign(1 / size, dot(to_point, {edge.y, -edge.x}));
    const Vec2 normal{side * edge.y, -side * edge.x};
    if (const float beyond = dot(normal, point) - cuboid_reach(cuboid, normal); beyond > nearest.distance) {
      nearest.distance = beyond;
      nearest.normal_ = normal;
      nearest.edge_ = i;
      nearest.along_ = std::clamp(dot(to_point, edge) / (size * size), -1.0F, 1.0F);
    }
  }
  return nearest;
}

float NearestOutlinePoint::reach(const ProjectedPart& moved) const {
  if (moved.is_cuboid) {
    const float tilt = dot(normal_, moved.points.at(edge_));
    return cuboid_reach(moved, normal_) - std::abs(tilt) + along_ * tilt;
  }
  const auto& [a, b, radii, unused] = moved.points;
  return std::lerp(dot(normal_, a) + radii.x, dot(normal_, b) + radii.y, along_);
}

}  // namespace marey::body
