#include "engine/body/keypoint_cues.hpp"

#include <cstring>

#include "cl_kernels/math/person_cues.h"
#include "engine/body/segments.hpp"
#include "engine/multiview/stored_frames.hpp"

namespace marey::body {
namespace {

/// Over the stature: for loose clothes, and for the error in someone else's keypoints.
constexpr float obstacle_margin = 0.02F;

/// Of one sure keypoint's loss in all views together, against the span cost.
float keypoint_weight(SilhouetteSource silhouettes) {
  return silhouettes == SilhouetteSource::footage ? 0.014F : 0.02F;
}

MaskPlace place_of(const keypoints::CropFrame& frame) {
  MaskPlace place{1};
  for (const int row : {0, 1}) {
    const Vec2 side = row == 0 ? frame.across : frame.down;
    const Vec2 along = float{landmark_side} / dot(side, side) * side;
    std::ranges::copy(std::array{along.x, along.y, 0.5F * (landmark_side - 1) - dot(along, frame.centre)},
                      place.rows[row]);
  }
  return place;
}

void add_obstacles(PersonCues& cues, const people::Track& other) {
  using namespace keypoints;
  const auto add = [&](Vec3 from, Vec3 to, float radius) {
    if (cues.obstacle_count == max_obstacles) return;
    cues.obstacles[cues.obstacle_count++] = {
        {from.x, from.y, from.z}, {to.x, to.y, to.z}, (radius + obstacle_margin) * other.stature};
  };
  const people::Pose3D& pose = other.pose;
  for (const auto& [from, to, length, radius] : links) {
    const float reach = to == left_wrist || to == right_wrist ? 1.5F : 1;
    add(pose[from].at, pose[from].at + reach * (pose[to].at - pose[from].at), radius);
  }
  const Vec3 neck = people::neck_of(pose), head = 0.5F * (pose[left_ear].at + pose[right_ear].at);
  add(people::pelvis_of(pose), neck, 0.06F);
  add(neck, head + 0.2F * (head - neck), 0.06F);
}

}  // namespace

people::Track scaled(people::Track track, float factor) {
  track.stature *= factor;
  for (people::WorldPoint& point : track.pose) point.at = factor * point.at;
  for (Vec3& velocity : track.velocity) velocity = factor * velocity;
  for (people::Sighting& sighting : track.sightings) {
    for (people::Ray& ray : sighting.rays) ray.origin = factor * ray.origin;
  }
  return track;
}

void fill_cues(PersonCues& cues, const people::Track* own, std::span<const people::Track> tracks,
               const Markers& markers, float stature_m, SilhouetteSource silhouettes) {
  std::memset(&cues, 0, sizeof cues);
  cues.spread = marker_spread * stature_m;
  std::ranges::copy(markers, cues.markers);

  for (const people::Track& other : tracks) {
    if (&other != own && other.is_confirmed()) add_obstacles(cues, other);
  }
  if (own == nullptr) return;

  const auto views = static_cast<float>(std::max<std::size_t>(own->sightings.size(), 2));
  for (const people::Sighting& sighting : own->sightings) {
    if (sighting.mask) cues.masks[sighting.view] = place_of(sighting.mask->frame);
    for (int i = 0; i < marker_count; ++i) {
      const auto& [origin, direction, confidence] = sighting.rays[i];
      cues.rays[sighting.view][i] = {
          {origin.x, origin.y, origin.z},
          {direction.x, direction.y, direction.z},
          keypoint_weight(silhouettes) / views * marker_weight(i) * confidence * confidence};
    }
  }
}

void fill_masks(GreyImage::View masks, const people::Track* own) {
  std::fill_n(masks.data, masks.size.area(), 0);
  if (own == nullptr) return;
  for (const people::Sighting& sighting : own->sightings) {
    if (sighting.mask) multiview::decode_runs(sighting.mask->runs, masks.row(sighting.view * landmark_side));
  }
}

float keypoint_cost(const Body& body, const PersonCues& cues, const BodyState& state) {
  const SegmentFrames frames = segment_frames(body, state);
  float cost = 0;
  for (int i = 0; i < marker_count; ++i)
    cost += math::marker_cost(&cues, max_cue_views, i, frames[cues.markers[i].joint]);
  return cost;
}

}  // namespace marey::body
