// People's keypoints in views.
#pragma once

#include "io/keypoints/keypoint_files.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

struct ViewedPose {
  int view;
  io::NumberedPose person;
};

/// Files are a folder of OpenPose's JSON, for a job with one view.
OutputType keypoints_type(std::function<std::vector<ViewedPose>(const Frame&)> poses_of);

}  // namespace marey::jobs
