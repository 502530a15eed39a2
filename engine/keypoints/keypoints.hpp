// The points of a person that a 2D detector finds in one view.
#pragma once

#include <array>
#include <vector>

#include "marey/vectors.hpp"

namespace marey::keypoints {

/// The limbs' joints come first, in the order of `joint_names`.
enum Keypoint {
  left_shoulder,
  left_elbow,
  left_wrist,
  right_shoulder,
  right_elbow,
  right_wrist,
  left_hip,
  left_knee,
  left_ankle,
  right_hip,
  right_knee,
  right_ankle,
  left_heel,
  left_toe,
  right_heel,
  right_toe,
  nose,
  left_ear,
  right_ear,
  left_eye,
  right_eye,
  keypoint_count,
  limb_keypoints = left_heel,
};

/// The same point of the other side.
inline constexpr std::array<int, keypoint_count> opposite{
    right_shoulder, right_elbow, right_wrist, left_shoulder, left_elbow, left_wrist, right_hip,
    right_knee,     right_ankle, left_hip,    left_knee,     left_ankle, right_heel, right_toe,
    left_heel,      left_toe,    nose,        right_ear,     left_ear,   right_eye,  left_eye};

inline constexpr std::array trunk_keypoints{left_shoulder, right_shoulder, left_hip, right_hip};

constexpr bool is_on_leg(int keypoint) { return keypoint >= left_hip && keypoint <= right_toe; }

/// A line between two keypoints, with its length and its limb's radius as shares of an adult's stature.
struct Link {
  int from, to;
  float length, radius;
};

inline constexpr std::array<Link, 12> links{{{left_shoulder, left_hip, 0.29F, 0.06F},
                                             {right_shoulder, right_hip, 0.29F, 0.06F},
                                             {left_hip, left_knee, 0.24F, 0.05F},
                                             {right_hip, right_knee, 0.24F, 0.05F},
                                             {left_knee, left_ankle, 0.235F, 0.035F},
                                             {right_knee, right_ankle, 0.235F, 0.035F},
                                             {left_shoulder, left_elbow, 0.16F, 0.032F},
                                             {right_shoulder, right_elbow, 0.16F, 0.032F},
                                             {left_elbow, left_wrist, 0.145F, 0.026F},
                                             {right_elbow, right_wrist, 0.145F, 0.026F},
                                             {left_heel, left_toe, 0.1F, 0.028F},
                                             {right_heel, right_toe, 0.1F, 0.028F}}};

/// The links that are long enough to measure a person by.
inline constexpr int long_links = 10;

struct ImagePoint {
  Vec2 at{};
  float confidence = 0;  ///< From 0, for a point that was not found, to 1.
  float depth = 0;       ///< Behind the hips, in pixels; 0 if the detector does not tell.
};

using Pose2D = std::array<ImagePoint, keypoint_count>;

/// Less confident points are not used to find or measure a person.
inline constexpr float min_confidence = 0.2F;

/// With left and right exchanged in the legs, in the rest of the body, or in both.
template <class Point>
std::array<Point, keypoint_count> exchanged(std::array<Point, keypoint_count> points, bool legs = true,
                                            bool rest = true) {
  for (int i = 0; i < keypoint_count; ++i) {
    if (i < opposite[i] && (is_on_leg(i) ? legs : rest)) std::swap(points[i], points[opposite[i]]);
  }
  return points;
}

/// How many pixels tall the person would be if they stood straight; 0 if too little of them shows.
float apparent_stature(const Pose2D& pose);

/// The median distance between the limbs' joints that both have, over their apparent stature. Left and right
/// may be exchanged. It is infinite if they have too few in common.
float pose_distance(const Pose2D& a, const Pose2D& b);

}  // namespace marey::keypoints
