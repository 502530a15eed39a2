// The least time that each benchmark could take on an H100 or H200, whatever its kernels.
#pragma once

#include <string>

#include "engine/body/tracker.hpp"
#include "marey/flow.hpp"

namespace marey::bench {

/// What a frame cannot avoid. All four can go on at once, so the slowest counts, after one launch and wait.
struct Floor {
  double upload_bytes = 0;
  double download_bytes = 0;
  double device_bytes = 0;  ///< Inputs and state read once, and results and state written once.
  double operations = 0;    ///< A multiply-add counts as one.

  [[nodiscard]] double ms() const;
  /// Which of the four is the slowest.
  [[nodiscard]] std::string bound() const;
};

// From host memory to host memory.
Floor corners_floor(Size frame, int corners);
Floor tracking_floor(Size frame, int points, int passes);
Floor motion_floor(Size frame, int corners);
Floor body_floor(const body::TrackerOptions& options, const body::Body& body, int views, double frame_bytes);
Floor occupancy_floor(int side, double frame_bytes);
Floor sift_floor(Size frame, int features);
Floor matching_floor(int first, int second);
Floor stereo_floor(Size frame, int disparities, int paths);

// From the device to the device.
Floor flow_floor(Size frame, FlowPreset preset);
Floor background_floor(Size frame);
Floor segment_floor(Size frame);
Floor filter_floor(Size frame, double bytes_a_pixel, double operations_a_pixel);

}  // namespace marey::bench
