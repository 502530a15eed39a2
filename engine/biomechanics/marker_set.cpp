#include "engine/biomechanics/marker_set.hpp"

#include "engine/biomechanics/rajagopal.hpp"
#include "engine/body/pelvis_tilt.hpp"

namespace marey::biomechanics {

MarkerPositions marker_positions(const body::Body& body, const BodyState& state) {
  MarkerPositions at{};
  std::ranges::copy(body.exported_points(state), at.begin());
  const body::SegmentFrames frames = body::anatomical_frames(body, state);
  const auto on_segment = [&](int segment, const cv::Vec3f& offset, bool is_left) {
    return moved_by(frames[segment], {offset[0], is_left ? offset[2] : -offset[2], offset[1]});
  };

  const Joints straight = body.joints(body.straightened(state));
  const double trunk =
      length(straight[body::neck_joint] - straight[body::pelvis_joint]) / rajagopal::trunk_length;
  const cv::Vec3d scale(trunk, trunk,
                        length(at[body::left_leg] - at[body::right_leg]) / (2 * rajagopal::hip[2]));
  const cv::Vec3d asis = scale.mul(rajagopal::asis - rajagopal::between_hips);
  at[left_asis] = on_segment(body::pelvis_segment, asis, true);
  at[right_asis] = on_segment(body::pelvis_segment, asis, false);
  at[sacrum] =
      on_segment(body::pelvis_segment, scale.mul(rajagopal::sacrum - rajagopal::between_hips), false);

  const cv::Vec3d small_toe = length(at[left_toe] - at[left_heel]) /
                              cv::norm(rajagopal::toe - rajagopal::heel) * rajagopal::small_toe;
  at[left_small_toe] = on_segment(body::segment_of(body::left_side, body::at_ankle), small_toe, true);
  at[right_small_toe] = on_segment(body::segment_of(body::right_side, body::at_ankle), small_toe, false);
  return at;
}

}  // namespace marey::biomechanics
