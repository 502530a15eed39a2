#pragma once

#include <map>

#include "jobs/capture/keypoint_frames.hpp"

namespace marey::capture {

/// The keypoints and the outlines of one person, at moments from all along their `path`, which has their
/// pelvis by frames. The rig is in metres, with z up. `between_frames` may throw, to stop.
std::vector<body::ShapeSample> sample_shapes(const Engine& engine, const io::Footage& footage,
                                             const KeypointSource& source,
                                             const std::map<std::int64_t, Vec3>& path, float stature_m,
                                             const std::function<void()>& between_frames);

}  // namespace marey::capture
