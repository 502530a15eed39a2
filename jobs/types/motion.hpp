// Points that are followed, the camera's motion, and moving objects.
#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

inline constexpr auto camera_header = "frame,time_s,h11,h12,h13,h21,h22,h23,h31,h32,h33,inliers,status\n";

OutputType corners_type(const Value<Corners>& corners);

/// With `moved`, files and memory also get the tracks that ended in a frame.
OutputType tracks_type(const Value<Tracks>& alive, const std::optional<Value<Tracks>>& moved = {});

OutputType camera_motion_type(const Value<Record<CameraMotion>>& camera);

/// Each track's step, by whether it follows the camera. It is only drawn.
OutputType inliers_type(const Value<Tracks>& tracks, const Value<Record<CameraMotion>>& camera,
                        float inlier_px);

/// Those that are in view.
OutputType objects_type(const Value<MovingObjects>& objects);

}  // namespace marey::jobs
