// Another detector's keypoints for one camera, and Marey's own as OpenPose writes them.
#pragma once

#include <memory>
#include <span>

#include "engine/keypoints/keypoints.hpp"
#include "io/files.hpp"

namespace marey::io {

/// It reads a frame when it is asked for it, so a long recording takes little memory.
class KeypointFiles {
 public:
  virtual ~KeypointFiles() = default;

  /// One more than the last frame's number.
  [[nodiscard]] virtual std::int64_t frame_count() const = 0;

  /// Everyone in a frame; nobody if the files lack it. Throws if its file or its row is damaged.
  [[nodiscard]] virtual std::vector<keypoints::Pose2D> read(std::int64_t frame) const = 0;

  /// All files that it may read.
  [[nodiscard]] virtual std::vector<Path> paths() const = 0;
};

/// The most frames of a recording, and people in a frame.
inline constexpr std::int64_t max_keypoint_frames = 10'000'000;
inline constexpr std::size_t max_people_in_file = 64;

/// A DeepLabCut CSV file, or else a folder or a glob of OpenPose's JSON files.
std::unique_ptr<KeypointFiles> open_keypoints(const Path& input);

std::unique_ptr<KeypointFiles> open_openpose(const Path& input);
std::unique_ptr<KeypointFiles> open_deeplabcut(const Path& path);

/// The people in one of OpenPose's files.
std::vector<keypoints::Pose2D> read_openpose_file(const Path& path);

struct NumberedPose {
  int id;
  keypoints::Pose2D pose;
};

inline constexpr int body_25_points = 25;

/// In OpenPose's order. The small toes are not found.
std::array<keypoints::ImagePoint, body_25_points> body_25_of(const keypoints::Pose2D& pose);

/// One frame as OpenPose's JSON, in the layout BODY_25.
std::string openpose_json(std::span<const NumberedPose> people);

/// A point as a file gives it. One that is not finite, or lies at (0, 0), was not found.
keypoints::ImagePoint point_from_file(double x, double y, double confidence);

}  // namespace marey::io
