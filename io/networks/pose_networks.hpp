#pragma once

#include "engine/keypoints/blazepose.hpp"
#include "io/files.hpp"

namespace marey::io {

/// The bytes of BlazePose's two files as they were when the library was built.
std::string_view built_in_detector();
std::string_view built_in_landmarker();

/// From `pose_detection.tflite` and `pose_landmark_full.tflite` in a folder; the built-in ones if it is
/// empty.
std::shared_ptr<const keypoints::BlazePose> read_pose_networks(const Path& folder = {});

}  // namespace marey::io
