#include "engine/body/markers.hpp"

#include "engine/body/segments.hpp"

namespace marey::body {

Markers markers_of(const Body& body, const BodyState& shape, const MarkerShifts& shifts) {
  // A detector sees better where a limb is than where along it a joint lies, most of all under trousers. If
  // that counted fully, a leg that looks 2% short would bend its knee by 20 degrees.
  constexpr std::array<float, keypoints::nose> slides{0, 2, 2, 0, 2, 2, 20, 20, 6, 20, 20, 6};
  Markers markers{};
  for (int i = 0; i < keypoints::nose; ++i) {
    const Ball& ball = i < keypoints::limb_keypoints ? body.landmarks[left_arm + i]
                                                     : body.foot_landmarks[i - keypoints::limb_keypoints];
    const auto [x, y, z] = math::term_vector(ball.centre, math::Posed{&shape, shape.values, 1});
    markers[i] = {ball.joint, {x, y, z}, slides[i]};
  }
  const float stature = shape.values[stature_value];
  markers[keypoints::nose] = {head_segment, {0.06F * stature, 0, 0.075F * stature}};
  markers[keypoints::left_ear] = {head_segment, {0, 0.042F * stature, 0.08F * stature}};
  markers[keypoints::right_ear] = {head_segment, {0, -0.042F * stature, 0.08F * stature}};
  for (int i = 0; i < marker_count; ++i) {
    for (int axis = 0; axis < 3; ++axis) markers[i].offset[axis] += shifts[i][axis];
  }
  return markers;
}

MarkerPoints marker_points(const Body& body, const Markers& markers, const BodyState& state) {
  const SegmentFrames frames = segment_frames(body, state);
  MarkerPoints points{};
  for (int i = 0; i < marker_count; ++i)
    points[i] = moved_by(frames[markers[i].joint], offset_of(markers[i]));
  return points;
}

}  // namespace marey::body
